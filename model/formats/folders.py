"""Opening a folder, which stands for the one file in it that leads to the rest."""

import os
from pathlib import Path

from ..errors import WeldlineError

_COLMAP_PLACES = ("", "0/", "sparse/", "sparse/0/", "colmap/sparse/0/")
# In order of preference. COLMAP itself takes a binary model before one in text.
_ENTRIES = (
    *(f"{place}images.{suffix}" for place in _COLMAP_PLACES for suffix in ("bin", "txt")),
    "meta.json",
    "metadata.yaml",
)


def entry_file(path: Path) -> Path:
    """A file as it is, or the file by which a COLMAP model, SOG splats or a ROS 2 bag is read."""
    if not os.path.isdir(path):  # noqa: PTH112 (it never raises)
        return path
    if found := next(filter(os.path.isfile, (path / each for each in _ENTRIES)), None):
        return found
    raise WeldlineError("it is a directory, with no COLMAP model, SOG splats or ROS 2 bag in it")
