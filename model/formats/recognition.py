"""Which format a file is in, from what it holds."""

import re

import msgspec

from ..errors import WeldlineError
from .cameras.common import from_json
from .exchange import Source
from .tables.euroc import EUROC
from .tables.grid import SPACES, Grid
from .tables.headings import heading, roles_named
from .tables.kitti import WIDTH
from .tables.tum import TUM
from .text import opening

_JSON_KEYS = {
    "camera_path": "nerfstudio",
    "frames": "transforms",
    "asset": "gltf",
    "objects": "weld",
    "format": "weld",
}
# Binary files that have no signature.
_KNOWN_BY_NAME = {
    r"(images|cameras|points3d|rigs|frames)\.bin": (
        "part of a binary COLMAP model; convert it with colmap model_converter --output_type TXT"
    ),
    r".*\.k?splat": "a file of Gaussian splats; export it as PLY",
    r".*\.bin": "raw binary data; if it is the buffer of a glTF model, open the .gltf file",
}
_COLMAP_IMAGE = re.compile(r"^\d+(?: [-+.\deE]+){7} \d+ \S*[^-+.\deE\s]", re.MULTILINE)


def recognised(source: Source) -> str:
    for pattern, what in _KNOWN_BY_NAME.items():
        if re.fullmatch(pattern, source.path.name.lower()) and b"\0" in source.data[:4096]:
            raise WeldlineError(f"it is {what}")
    text = opening(source.data)
    if text.lstrip().startswith("{") or source.path.suffix.lower() == ".json":
        keys = from_json(source.data, dict[str, msgspec.Raw])
        for key, name in _JSON_KEYS.items():
            if key in keys:
                return name
        raise WeldlineError('its JSON is no scene, and has neither "camera_path" nor "frames"')
    if re.search(r"^# (Camera|3D point|Rig|Frame) list with", text, re.MULTILINE):
        raise WeldlineError("this part of a COLMAP model has no images; open its images.txt")
    if "IMAGE_ID, QW" in text or _COLMAP_IMAGE.match(_first_row(text)):
        return "colmap"
    return _table(Grid.of(text), source)


def _first_row(text: str) -> str:
    return next((line for line in text.split("\n") if line and line[0] != "#"), "")


def _table(grid: Grid, source: Source) -> str:
    named, width = any(grid.headers), len(grid.headers)
    # Tabs in a .csv come from a spreadsheet, which does not vouch for the order of its columns.
    tabbed = grid.separator == "\t" and source.path.suffix.lower() != ".csv"
    if grid.separator == SPACES or (tabbed and (grid.commented or not named)):
        if width == len(TUM.columns) and _agrees(grid, TUM.columns):
            return "tum"
        if width == WIDTH and not source.options.columns and not _names_a_pose(grid):
            return "kitti"
    if width >= len(EUROC.columns) and _agrees(grid, EUROC.columns):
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
