"""The `.splat` format: 32 bytes for each splat, with no header and no view-dependent colour."""

from pathlib import Path

import numpy as np

from ...errors import WeldlineError
from ...scene.geometry import Geometry
from .decoding import Block, decode_splats, from_colours

_RECORD = np.dtype([("centre", "<f4", 3), ("scale", "<f4", 3), ("rgba", "u1", 4), ("q", "u1", 4)])
_SAMPLED = 1000  # splats that are looked at to tell whether the file holds any
_USUAL_LENGTHS = (0.9, 1.1)  # of a unit quaternion, with room for careless rounding


def read_splats(data: bytes, _path: Path, notes: list[str], /) -> Geometry:
    """The splats in a file. With no signature to go by, most rotations must be of unit length."""
    if len(data) % _RECORD.itemsize:
        size = f"its {len(data):,} bytes are not a multiple of {_RECORD.itemsize}"
        raise WeldlineError(f"it is cut short or is not a .splat file, as {size}")
    records = np.frombuffer(data, _RECORD)
    lengths = np.linalg.norm(records["q"][:: 1 + len(records) // _SAMPLED] / 127.5 - 1, axis=1)
    if len(lengths) and not np.histogram(lengths, _USUAL_LENGTHS)[0][0] >= 0.75 * len(lengths):
        raise WeldlineError("it is not a .splat file, as its bytes hold no rotations")

    def decode(rows: slice) -> Block:
        own, rgba = records[rows], records["rgba"][rows] / 255
        rotations, harmonics = own["q"] / 127.5 - 1, from_colours(rgba[:, :3])
        return Block(own["centre"], np.abs(own["scale"]), rotations, rgba[:, 3], harmonics)

    return decode_splats(len(records), decode, notes)
