"""What the readers of splats share: usual encodings, and the check of what they decode."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import WeldlineError
from ...runtime.jobs import report_progress
from ...scene.capacity import check_size
from ...scene.geometry import Geometry, Part
from ...scene.splats import CONSTANT_HARMONIC, MOST_SPLATS, Splats
from ..text import counted

Values = NDArray[Any]
TERM_COUNTS = (1, 4, 9, 16, 25)  # of spherical harmonics, by their degree
_BLOCK = 8192  # splats to decode at once, so that the work stays in the processor's cache
# Past these, squares would overflow a float32 and harmonics a float16.
_LARGEST_LENGTH, _LARGEST_HARMONIC = 1e9, 6e4
_MOST_OPAQUE = 1.5625  # splat-transform's limit for the splats that it merges
# For each component that a quaternion may omit, where the other three and then that one belong.
_ORDERS = np.array([(3, 0, 1, 2), (0, 3, 1, 2), (0, 1, 3, 2), (0, 1, 2, 3)])


class Block(NamedTuple):
    """Some splats as a file has them, in any type of number. The fields are those of `Splats`."""

    centres: Values
    scales: Values
    rotations: Values  # of any length
    opacities: Values
    harmonics: Values


def check_count(count: int) -> None:
    """Refuse a file with no splats, or with too many, before anything is unpacked."""
    if count <= 0:
        raise WeldlineError("it has no splats")
    check_size(count, MOST_SPLATS, "splats")


def decode_splats(
    count: int, decode: Callable[[slice], Block], notes: list[str], antialiased: bool = False
) -> Geometry:
    """A scan from a function that decodes some of its rows. Its centres are also its one cloud.

    Training leaves a few splats that are not finite. They are left out, with a note.
    """
    check_count(count)
    columns, kept = list[Values](), 0
    for block in _sound_blocks(count, decode):
        kinds = np.float64, np.float32, np.float32, np.float32, np.float16
        columns = columns or [
            np.empty((count, *each.shape[1:]), kind)
            for each, kind in zip(block, kinds, strict=True)
        ]
        for column, values in zip(columns, block, strict=True):
            column[kept : kept + len(values)] = values
        kept += len(block.centres)
    if not kept:
        raise WeldlineError("none of its splats has finite numbers and a rotation")
    if kept < count:
        notes.append(f"Left out {counted(count - kept, 'splat')} with numbers that are not finite.")
    splats = Splats(*Block(*(each[:kept] for each in columns)), antialiased)
    return Geometry((Part(splats.centres, colours=splats.colours),), splats=splats)


def _sound_blocks(count: int, decode: Callable[[slice], Block]) -> Iterator[Block]:
    for start in range(0, count, _BLOCK):
        report_progress(start / count)
        block = decode(slice(start, min(start + _BLOCK, count)))
        lengths = np.sqrt(np.einsum("ij,ij->i", block.rotations, block.rotations))
        block = block._replace(
            rotations=block.rotations / lengths[:, None],
            opacities=block.opacities.clip(0, _MOST_OPAQUE),
        )
        limits = _LARGEST_LENGTH, _LARGEST_LENGTH, 2, 2, _LARGEST_HARMONIC
        sound = (lengths > 0) & (lengths < np.inf)
        for values, limit in zip(block, limits, strict=True):
            if not -limit <= values.min() <= values.max() <= limit:
                sound &= (np.abs(values) <= limit).reshape(len(values), -1).all(axis=1)
        yield block if sound.all() else Block(*(each[sound] for each in block))


def from_smallest_three(three: Values, omitted: Values) -> Values:
    """Unit quaternions from three components in order, and the index of the positive fourth."""
    fourth = np.sqrt((1 - np.einsum("ij,ij->i", three, three)).clip(0))
    return np.take_along_axis(np.column_stack([three, fourth]), _ORDERS[omitted], axis=1)


def bit_fields(words: Values, *widths: int) -> Values:
    """A column for each field of some words, from the highest bits that are used to the lowest."""
    shifts = np.cumsum(widths[::-1])[::-1] - widths
    return (words[:, None] >> shifts.astype(np.uint32)) & (2 ** np.array(widths, np.uint32) - 1)


def from_colours(colours: Values) -> Values:
    """The harmonics, of one term, that give these colours from every side."""
    return ((colours - 0.5) / CONSTANT_HARMONIC)[:, :, None]


def sigmoid(logits: Values) -> Values:
    """Opacities from the logits that training works on. Infinite ones give 0 and 1."""
    return 1 / (1 + np.exp(-logits))
