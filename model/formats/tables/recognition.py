"""Which of the formats of tables a file is in."""

import re

from ..exchange import Source
from .euroc import EUROC
from .grid import Grid
from .headings import heading
from .kitti import WIDTH
from .layout import SPACES
from .naming import roles_named
from .sections import opening_grid
from .tum import TUM


def table_format(source: Source) -> str:
    """The name of the format: tum, kitti, euroc, tsv or csv."""
    grid = opening_grid(source.data)
    named, width = any(grid.headers), len(grid.headers)
    tum, euroc = TUM.defaults.columns or (), EUROC.defaults.columns or ()
    # Tabs in a .csv come from a spreadsheet, which does not vouch for the order of its columns.
    tabbed = grid.separator == "\t" and source.path.suffix.lower() != ".csv"
    if grid.separator == SPACES or (tabbed and (grid.commented or not named)):
        if width == len(tum) and _agrees(grid, tum):
            return "tum"
        if width == WIDTH and not source.options.columns and not _names_a_pose(grid):
            return "kitti"
    if width >= len(euroc) and _agrees(grid, euroc):
        stamp = re.fullmatch(r"\d{18,19}", grid.first_rows[0][0])
        if "_rs_" in grid.headers[1].lower() and (
            stamp or heading(grid.headers[0]).unit in ("", "ns")
        ):
            return "euroc"
        if stamp and (grid.commented if named else width == 17) and _names_a_pose(grid) == named:
            return "euroc"
    return "tsv" if grid.separator == "\t" else "csv"


def _agrees(grid: Grid, columns: tuple[str, ...]) -> bool:
    """Whether the header, if there is one, says nothing against this order."""
    roles = roles_named(grid.headers)
    if any(grid.headers) and not grid.commented:
        return roles[: len(columns)] == columns
    return all(
        role == fixed or not (role or heading(name).role)
        for name, role, fixed in zip(grid.headers, roles, columns, strict=False)
    )


def _names_a_pose(grid: Grid) -> bool:
    roles = roles_named(grid.headers)
    return "t" in roles or "qx" in roles or (any(grid.headers) and not grid.commented)
