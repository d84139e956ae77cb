"""PlayCanvas's SOG, versions 2 and 3: a `meta.json` and lossless pictures, zipped or in a folder.

Each picture has a pixel for each splat. Most of its bytes are indices into a codebook.
"""

import zipfile
import zlib
from collections.abc import Callable
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

import numpy as np
from msgspec import Meta, Struct

from ... import storage
from ...errors import WeldlineError, within
from ...scene.capacity import check_size
from ...scene.geometry import Geometry
from ..json_text import parsed
from ..meshes.parts import file_beside
from ..meshes.textures import TextureDecoder
from ..text import decoded
from .decoding import TERM_COUNTS, Block, Values, check_count, decode_splats, from_smallest_three

OneFile = Annotated[list[str], Meta(min_length=1, max_length=1)]
TwoFiles = Annotated[list[str], Meta(min_length=2, max_length=2)]
Codebook = Annotated[list[float | None], Meta(min_length=1, max_length=256)]
_OPAQUE_BYTE = 204  # Version 3 stores the root of the opacity, with room above 1.
_LARGEST_MEMBER = 2**27  # bytes; the largest picture that the limit on splats calls for has 40 MB


class Means(Struct):
    """The centres, as the low and the high bytes of their logarithms."""

    mins: tuple[float, float, float]
    maxs: tuple[float, float, float]
    files: TwoFiles


class Plain(Struct):
    """A picture whose bytes are the values."""

    files: OneFile


class Coded(Plain):
    """A picture whose red, green and blue index a codebook."""

    codebook: Codebook


class Palette(Struct):
    """The higher harmonics: a picture of all that occur, and one of each splat's choice."""

    files: TwoFiles
    codebook: Codebook
    bands: Annotated[int, Meta(ge=1, le=4)] | None = None


class Description(Struct):
    """The fields of `meta.json` that are read."""

    version: int
    count: int
    means: Means
    scales: Coded
    quats: Plain
    sh0: Coded
    shN: Palette | None = None  # noqa: N815
    model: str = ""


def read_splats(data: bytes, path: Path, notes: list[str], /) -> Geometry:
    """The splats of a `.sog` archive, or of a `meta.json` with its pictures beside it."""
    if not data.startswith(b"PK"):
        return _decoded(data, lambda name: storage.read_bytes(file_beside(path, name)), notes)
    try:
        archive = zipfile.ZipFile(BytesIO(data))
        members = {PurePosixPath(each.filename).name: each for each in archive.infolist()}

        def member(name: str) -> bytes:
            if (found := members.get(PurePosixPath(name).name)) is None:
                raise WeldlineError(f"{name[:80]!r} is missing from the archive")
            check_size(found.file_size, _LARGEST_MEMBER, "bytes in one of its pictures")
            with archive.open(found) as stream:
                return stream.read(found.file_size)

        return _decoded(member("meta.json"), member, notes)
    except WeldlineError:
        raise
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError):
        raise WeldlineError("its archive is cut short, damaged or encrypted") from None


def _decoded(text: bytes, fetch: Callable[[str], bytes], notes: list[str]) -> Geometry:
    text = decoded(text).encode()
    if (version := parsed(text, dict[str, Any]).get("version", 1)) not in (2, 3):
        advice = "versions 2 and 3 are read, and splat-transform converts others"
        raise WeldlineError(f"it is SOG version {str(version)[:20]}; {advice}")
    meta: Description = parsed(text, Description)
    check_count(meta.count)
    decoder = TextureDecoder()

    def picture(name: str) -> Values:
        data = fetch(name)
        with within(name[:80]):
            return decoder.decode(data)

    def pixels(name: str) -> Values:
        if len(found := picture(name).reshape(-1, 4)) < meta.count:
            raise WeldlineError(f"{name[:80]!r} has fewer pixels than the {meta.count:,} splats")
        return found

    low, high = map(pixels, meta.means.files)
    scales, turns, colours = (pixels(x.files[0]) for x in (meta.scales, meta.quats, meta.sh0))
    sizes, levels = np.exp(_table(meta.scales.codebook)), _table(meta.sh0.codebook)
    if meta.shN:
        palette, labels = _palette(meta.shN, picture(meta.shN.files[0])), pixels(meta.shN.files[1])

    def decode(rows: slice) -> Block:
        shares = (low[rows, :3] + 256.0 * high[rows, :3]) / 65535
        logarithms = meta.means.mins + shares * np.subtract(meta.means.maxs, meta.means.mins)
        harmonics, alphas = levels[colours[rows, :3, None]], colours[rows, 3]
        if meta.shN:
            chosen = labels[rows, :3] @ np.array([1, 256, 65536 * (version == 3)])
            harmonics = np.concatenate([harmonics, palette.take(chosen, 0, mode="clip")], axis=2)
        return Block(
            np.sign(logarithms) * np.expm1(np.abs(logarithms)),
            sizes[scales[rows, :3]],
            _rotations(turns[rows], version),
            alphas / 255 if version == 2 else (alphas / _OPAQUE_BYTE) ** 2,
            harmonics,
        )

    return decode_splats(meta.count, decode, notes, meta.model == "antialiased")


def _table(codebook: Codebook) -> Values:
    """A value for every byte. JSON has null for the logarithm of zero."""
    values = np.array([-np.inf if each is None else each for each in codebook], np.float32)
    return values.take(np.arange(256), mode="clip")


def _palette(described: Palette, picture: Values) -> Values:
    """(choices, 3, terms). Each row of the picture holds 64 choices, a pixel for each term."""
    terms = TERM_COUNTS[described.bands] - 1 if described.bands else picture.shape[1] // 64
    if terms + 1 not in TERM_COUNTS[1:] or picture.shape[1] != 64 * terms:
        raise WeldlineError(f"{described.files[0][:80]!r} is not as wide as its harmonics need")
    return np.ascontiguousarray(_table(described.codebook)[picture.reshape(-1, terms, 4).mT[:, :3]])


def _rotations(pixels: Values, version: int) -> Values:
    if version == 2:
        return from_smallest_three((pixels[:, :3] / 255 - 0.5) * np.sqrt(2), pixels[:, 3] & 3)
    # The quaternion's logarithm, in quarter turns.
    halves = (pixels[:, :3] - 128.0) / 127 * (np.pi / 2)
    angles = np.linalg.norm(halves, axis=1, keepdims=True)
    return np.hstack([np.cos(angles), halves * np.sinc(angles / np.pi)])
