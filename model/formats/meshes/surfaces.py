"""What every kind of mesh file needs: files beside it, pictures, colours and checked parts."""

import os
import re
import warnings
from dataclasses import dataclass, replace
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...arrays import Array, numbers
from ...errors import WeldlineError, within
from ...scene.capacity import TooLargeError, check_size
from ...scene.geometry import MOST_VERTICES, Part
from ..signatures import refuse_known_binary

Pixels = NDArray[np.uint8]

MOST_TRIANGLES = 2 * MOST_VERTICES
MOST_PIXELS = 8192**2
MOST_PIXELS_IN_A_FILE = 6 * MOST_PIXELS
# Some of Pillow's other formats start an outside program.
_PICTURE_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TGA", "TIFF", "GIF", "PPM")


def beside(owner: Path, link: str) -> Path:
    """The file that another one names. Only a relative path to a plain file is followed."""
    link = link.replace("\\", "/")
    if re.match(r"[a-zA-Z][\w+.-]*:|/", link):
        raise WeldlineError(f"{link[:80]!r} is not a path relative to the file")
    if not os.path.isfile(owner.parent / link):  # noqa: PTH113 (Path's raises on a long name)
        raise WeldlineError(f"{link[:80]!r} is missing")
    return (owner.parent / link).resolve()


@dataclass
class Pictures:
    """Decodes the pictures of one file, within its allowance."""

    pixels: int = 0

    def decode(self, data: bytes | memoryview) -> Pixels:
        from PIL import Image

        try:
            with warnings.catch_warnings(action="ignore"):
                picture = Image.open(BytesIO(data), formats=_PICTURE_FORMATS)
            self.pixels += picture.width * picture.height
            check_size(picture.width * picture.height, MOST_PIXELS, "pixels in a picture")
            check_size(self.pixels, MOST_PIXELS_IN_A_FILE, "pixels in all its pictures")
            return np.asarray(picture.convert("RGBA"))
        except Image.DecompressionBombError:
            raise TooLargeError(f"a picture is over the limit of {MOST_PIXELS:,} pixels") from None
        except TooLargeError:
            raise
        except (OSError, ValueError, SyntaxError):
            with within("it cannot be decoded"):
                refuse_known_binary(bytes(data))
            raise WeldlineError("it is damaged, or not a picture") from None


def picture_size(path: Path) -> tuple[int, int]:
    """A picture's width and height, from its header."""
    from PIL import Image

    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(path, formats=_PICTURE_FORMATS) as picture,
        ):
            return picture.size
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise WeldlineError("it is damaged, or not a picture") from None


def to_srgb(linear: ArrayLike) -> Array:
    """Colours along the last axis. A fourth number is alpha, which has no curve."""
    result = np.clip(np.asarray(linear, np.float64), 0, 1)
    rgb = result[..., :3]
    rgb[...] = np.where(rgb <= 0.0031308, rgb * 12.92, 1 + 1.055 * (rgb ** (1 / 2.4) - 1))
    return result


def to_linear(srgb: ArrayLike) -> Array:
    result = np.clip(np.asarray(srgb, np.float64), 0, 1)
    rgb = result[..., :3]
    rgb[...] = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return result


def linear_slope(srgb: Array) -> Array:
    """The derivative of `to_linear`, which carries a colour's rate of change across."""
    curved = 2.4 / 1.055 * ((srgb.clip(0, 1) + 0.055) / 1.055) ** 1.4
    return np.where(srgb <= 0.04045, 1 / 12.92, curved)


def as_bytes(colours: NDArray[Any]) -> Pixels:
    """Four bytes a row, from three or four fractions."""
    result = np.full((len(colours), 4), 255, np.uint8)
    result[:, : colours.shape[1]] = np.round(np.nan_to_num(colours).clip(0, 1) * 255)
    return result


def colour_bytes(rows: Array, whole: bool = False) -> Pixels:
    """Colours on an unstated scale, of 1, 255 or 65,535. `whole` numbers rule out the first."""
    highest = np.nan_to_num(rows).max()
    # The margins are for fractions that overshoot, as blended ones do.
    return as_bytes(rows / (65535 if highest > 256 else 255 if whole or highest > 2 else 1))


def checked(part: Part) -> Part:
    """The part with its arrays in their promised types, and nothing that would upset a drawing."""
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
        normals=_singles(part.normals),
        uvs=_singles(part.uvs) if textured else None,
        texture=part.texture if textured else None,
        base_colour=tuple(numbers(part.base_colour, "a colour").clip(0, 1).tolist()),
    )


def _singles(rows: NDArray[Any] | None) -> NDArray[np.float32] | None:
    return None if rows is None else np.nan_to_num(rows).clip(-1e30, 1e30).astype(np.float32)
