"""What a table's header and separator say for or against a format with fixed columns."""

from ..exchange import Source
from .grid import Grid, opening_grid
from .headings import heading
from .layout import SPACES
from .naming import roles_named


def is_bare(source: Source, width: int) -> bool:
    """Whether a table has this many columns, and is split as programs write plain numbers."""
    grid = source.parsed_once(opening_grid)
    # Tabs in a .csv come from a spreadsheet, which does not vouch for the order of its columns.
    tabbed = grid.separator == "\t" and source.path.suffix.lower() != ".csv"
    plain = grid.separator == SPACES or (tabbed and (grid.commented or not any(grid.headers)))
    return plain and len(grid.headers) == width


def allows_columns(grid: Grid, columns: tuple[str, ...]) -> bool:
    """Whether the header, if there is one, says nothing against this order."""
    roles = roles_named(grid.headers)
    if any(grid.headers) and not grid.commented:
        return roles[: len(columns)] == columns
    return all(
        role == fixed or not (role or heading(name).role)
        for name, role, fixed in zip(grid.headers, roles, columns, strict=False)
    )


def names_a_pose(grid: Grid) -> bool:
    """Whether the header names a time or a quaternion, or is a row of its own."""
    roles = roles_named(grid.headers)
    return "t" in roles or "qx" in roles or (any(grid.headers) and not grid.commented)
