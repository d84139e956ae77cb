"""What every mesh reader needs: a check of the parts that it makes, and the files beside it."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...arrays import LARGEST, numbers
from ...errors import WeldlineError
from ...scene.capacity import check_size
from ...scene.geometry import MOST_VERTICES, Part

MOST_TRIANGLES = 2 * MOST_VERTICES


def file_beside(owner: Path, link: str) -> Path:
    """The file that another one names. Only a relative path to a plain file is followed."""
    link = link.replace("\\", "/")
    if re.match(r"[a-zA-Z][\w+.-]*:|/", link):
        raise WeldlineError(f"{link[:80]!r} is not a path relative to the file")
    if not os.path.isfile(owner.parent / link):  # noqa: PTH113 (Path's raises on a long name)
        raise WeldlineError(f"{link[:80]!r} is missing")
    return (owner.parent / link).resolve()


def checked_part(part: Part) -> Part:
    """The part with its arrays in the types that drawing expects, or an error if it is unsound."""
    check_size(len(part.positions), MOST_VERTICES, "vertices")
    positions, triangles = numbers(part.positions, "vertices"), part.triangles
    if positions.shape[1:] != (3,):
        raise WeldlineError("a vertex needs three numbers")
    for name in ("normals", "colours", "uvs"):
        if (rows := getattr(part, name)) is not None and len(rows) != len(positions):
            raise WeldlineError(f"there are {len(rows)} {name} for {len(positions)} vertices")
    if triangles is not None:
        if not 0 <= triangles.min(initial=0) <= triangles.max(initial=0) < len(positions):
            face, corner = np.argwhere((triangles < 0) | (triangles >= len(positions)))[0]
            used = f"face {face} uses vertex {triangles[face, corner]}"
            raise WeldlineError(f"{used}, but there are {len(positions)}")
        triangles = np.ascontiguousarray(triangles, np.uint32)
    textured = part.texture is not None and part.uvs is not None
    return replace(
        part,
        positions=positions,
        triangles=triangles,
        normals=None if part.normals is None else as_float32(part.normals),
        uvs=as_float32(part.uvs) if part.uvs is not None and textured else None,
        texture=part.texture if textured else None,
        base_colour=tuple(numbers(part.base_colour, "a colour").clip(0, 1).tolist()),
    )


def as_float32(rows: NDArray[Any]) -> NDArray[np.float32]:
    """Rows as finite numbers of the size that the GPU takes."""
    return np.nan_to_num(rows).clip(-LARGEST, LARGEST).astype(np.float32)
