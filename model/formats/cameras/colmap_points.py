"""The sparse points of a COLMAP model, as a point cloud."""

import re
from pathlib import Path

import numpy as np

from ...errors import WeldlineError
from ...scene.capacity import check_size
from ...scene.geometry import MOST_VERTICES, Part
from ..meshes.parts import checked_part
from ..text import as_utf8
from . import colmap_binary

_DATA_LINE = re.compile(rb"(?m)^[ \t]*[^#\s]")


def has_points(file: Path) -> bool:
    """Whether a model's list of points is there and is not empty, going by its first bytes."""
    try:
        with file.open("rb") as stream:
            opening = stream.read(4096)
    except OSError:
        return False
    return any(opening[:8]) if file.suffix == ".bin" else bool(_DATA_LINE.search(opening))


def read_parts(data: bytes, path: Path, _notes: list[str], /) -> list[Part]:
    """The one part of points3D.bin or points3D.txt."""
    part = colmap_binary.points(data) if path.suffix.lower() == ".bin" else _from_text(data)
    return [checked_part(part)] if len(part.positions) else []


def _from_text(data: bytes) -> Part:
    """Each line has an id, X, Y, Z, R, G and B, and then an error and a track that are skipped."""
    check_size(data.count(b"\n") - data.count(b"#"), MOST_VERTICES, "points")
    lines = [each for each in as_utf8(data).splitlines() if _DATA_LINE.match(each)]
    try:
        table = np.loadtxt(lines, usecols=range(1, 7), ndmin=2) if lines else np.empty((0, 6))
    except ValueError:
        raise WeldlineError("each of its lines must begin POINT3D_ID X Y Z R G B") from None
    colours = np.nan_to_num(table[:, 3:]).clip(0, 255).astype(np.uint8)
    return Part(table[:, :3], colours=np.insert(colours, 3, 255, axis=1))
