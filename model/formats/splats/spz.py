"""Niantic's SPZ: versions 2 and 3 in gzip, and version 4 in streams of Zstandard.

The numbers are kept as they are. Writers differ on whether Y points up or down in them.
"""

import gzip
import struct
import sys
import zlib
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...errors import WeldlineError
from ...scene.geometry import Geometry
from .decoding import (
    TERM_COUNTS,
    Block,
    Values,
    bit_fields,
    check_count,
    decode_splats,
    from_smallest_three,
)

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_HEADER = struct.Struct("<4sIIBBBB")
_CUT_SHORT = "it is cut short or damaged"
_COLOUR_SCALE = 0.15  # by which the format shrinks the constant harmonic, to fit it in a byte


class Header(NamedTuple):
    """The first 16 bytes."""

    magic: bytes
    version: int
    splats: int
    degree: int
    fraction_bits: int
    flags: int
    streams: int  # in version 4


def read_splats(data: bytes, _path: Path, notes: list[str], /) -> Geometry:
    """The splats in a file. No more is unpacked than its header calls for."""
    try:
        header, arrays = _unpacked(data)
    except (OSError, EOFError, OverflowError, zlib.error, zstd.ZstdError, struct.error):
        raise WeldlineError(_CUT_SHORT) from None

    def decode(rows: slice) -> Block:
        centres, opacities, colours, scales, rotations, *higher = (each[rows] for each in arrays)
        low, middle, high = centres.reshape(-1, 3, 3).transpose(2, 0, 1)
        fixed = low + middle * 256.0 + high.view(np.int8) * 65536.0
        terms = [(colours / np.float32(255) - 0.5) / _COLOUR_SCALE]
        terms += [each / np.float32(128) - 1 for each in higher]
        return Block(
            fixed / 2.0**header.fraction_bits,
            np.exp(scales / np.float32(16) - 10),
            np.roll(_xyzw(rotations), 1, axis=1),
            opacities[:, 0] / 255,
            np.hstack(terms).reshape(len(fixed), -1, 3).mT,
        )

    return decode_splats(header.splats, decode, notes, antialiased=bool(header.flags & 1))


def _unpacked(data: bytes) -> tuple[Header, list[Values]]:
    """The header, and each array as bytes with a row for each splat."""
    stream = BytesIO(data) if data.startswith(b"NGSP") else gzip.GzipFile(fileobj=BytesIO(data))
    header = Header(*_HEADER.unpack(stream.read(_HEADER.size)))
    if header.magic != b"NGSP":
        raise WeldlineError("it is not an SPZ file")
    if header.version not in (2, 3, 4):
        raise WeldlineError(f"it is SPZ version {header.version}; versions 2 to 4 are read")
    if header.degree >= len(TERM_COUNTS):
        raise WeldlineError(f"its harmonics are of degree {header.degree}, and the most is 4")
    check_count(header.splats)
    higher = [3 * (TERM_COUNTS[header.degree] - 1)] if header.degree else []
    widths = [9, 1, 3, 3, 3 if header.version == 2 else 4, *higher]
    streams = _zstd_streams(data) if header.version == 4 else None
    arrays = []
    for width in widths:
        size = header.splats * width
        if len(unpacked := (next(streams) if streams else stream).read(size)) < size:
            raise WeldlineError(_CUT_SHORT)
        arrays.append(np.frombuffer(unpacked, np.uint8).reshape(-1, width))
    return header, arrays


def _zstd_streams(data: bytes) -> Iterator[zstd.ZstdFile]:
    """The streams follow a table of their packed and unpacked sizes."""
    count = Header(*_HEADER.unpack_from(data)).streams
    (table,) = struct.unpack_from("<I", data, _HEADER.size)
    start = table + 16 * count
    for size in struct.unpack_from(f"<{2 * count}Q", data, table)[::2]:
        yield zstd.ZstdFile(BytesIO(data[start : start + size]))
        start += size
    raise WeldlineError(_CUT_SHORT)


def _xyzw(packed: Values) -> Values:
    """Three bytes leave out w. Four hold the smallest three, each as a sign and a magnitude."""
    if packed.shape[1] == 3:
        return from_smallest_three(packed / 127.5 - 1, np.full(len(packed), 3))
    fields = bit_fields(packed.view("<u4")[:, 0], 2, 1, 9, 1, 9, 1, 9)
    three = (1 - 2.0 * fields[:, 1::2]) * fields[:, 2::2] / (511 * np.sqrt(2))
    return from_smallest_three(three, fields[:, 0])
