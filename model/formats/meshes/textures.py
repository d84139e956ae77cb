"""Pictures decoded by Pillow, within limits on their size."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...errors import WeldlineError, within
from ...scene.capacity import TooLargeError, check_size
from ..signatures import refuse_known_binary
from .colours import Pixels

MOST_PIXELS = 8192**2
MOST_PIXELS_IN_A_FILE = 6 * MOST_PIXELS
# Some of Pillow's other formats start an outside program.
_PICTURE_FORMATS = ("PNG", "JPEG", "WEBP", "AVIF", "BMP", "TGA", "TIFF", "GIF", "PPM")
# Pictures that glTF's extensions allow and that are known here only by how they start.
_COMPRESSED = {
    b"\xabKTX 20\xbb\r\n\x1a\n": "image/ktx2",
    b"DDS |\0\0\0": "image/vnd-ms.dds",
}


class Picture(NamedTuple):
    """The bytes of a picture's file."""

    data: bytes
    mime_type: str


@dataclass
class TextureDecoder:
    """Decodes the textures of one model, and counts their pixels against the limit for a file."""

    pixels: int = 0

    def decode(self, data: bytes | memoryview) -> Pixels:
        """A picture as rows of sRGB and alpha bytes, with the top row first."""
        with _opened(BytesIO(data), data) as picture:
            self.pixels += picture.width * picture.height
            check_size(picture.width * picture.height, MOST_PIXELS, "pixels in a picture")
            check_size(self.pixels, MOST_PIXELS_IN_A_FILE, "pixels in all its pictures")
            return np.asarray(picture.convert("RGBA"))


def checked_picture(data: bytes) -> Picture:
    """A picture's own bytes, once they prove to be one. A kind that glTF lacks becomes a PNG."""
    for start, mime_type in _COMPRESSED.items():
        if data.startswith(start):
            return Picture(data, mime_type)
    with _opened(BytesIO(data), data) as picture:
        check_size(picture.width * picture.height, MOST_PIXELS, "pixels in a picture")
        picture.load()
        if (kind := picture.format.replace("MPO", "JPEG")) in ("PNG", "JPEG", "WEBP", "AVIF"):
            return Picture(data, f"image/{kind.lower()}")
        picture.convert("RGBA").save(png := BytesIO(), "PNG", compress_level=3)
        return Picture(png.getvalue(), "image/png")


def picture_size(path: Path) -> tuple[int, int]:
    """A picture's width and height, from its header."""
    with _opened(path) as picture:
        return picture.size


@contextmanager
def _opened(file: Path | BytesIO, data: bytes | memoryview = b"") -> Iterator[Any]:
    """Pillow's picture. Its errors, which may also come while decoding, become Weldline's."""
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"):
            picture = Image.open(file, formats=_PICTURE_FORMATS)
        with picture:
            yield picture
    except Image.DecompressionBombError:
        raise TooLargeError(f"a picture is over the limit of {MOST_PIXELS:,} pixels") from None
    except TooLargeError:
        raise
    except (OSError, ValueError, SyntaxError):
        with within("it cannot be decoded"):
            refuse_known_binary(bytes(data))
        raise WeldlineError("it is damaged, or not a picture") from None
