"""The derivatives at some keys that change a track's motion least.

The change within a segment is the polynomial that is zero at both keys and has the change of their
derivatives. Its squared integral is quadratic in those, so one banded solve minimises it: exactly
for paths, and to first order for rotations.
"""

import numpy as np

from ..arrays import Array, Flags, Indices
from .banded import number_unknowns, solve_blocks
from .bezier import bernstein
from .blocks import blocks
from .segments import Segments, by_segment


def least_change(shapes: Segments, before: Array, after: Array, free: Flags, loop: bool) -> Array:
    """Rates by key, side and derivative: `after`, with one best value for both sides where `free`.

    `shapes` says how the new segments are built, and `before` holds the old motion's rates.
    """
    unknown = np.repeat(free[:, None], 2, axis=1)
    if not unknown.any():
        return after
    numbers = number_unknowns(unknown, free, loop)
    slots = by_segment(numbers).reshape(-1, 4)
    touched: Indices = np.flatnonzero(slots.max(axis=1) >= 0)
    # Solving for a correction to the mean of the two sides keeps rounding small.
    start = np.where(unknown[..., None], before.mean(axis=1, keepdims=True), after)
    changes = by_segment(start - before)[touched].reshape(len(touched), 4, -1)
    overlaps = np.concatenate([_overlaps(shapes.select(touched[b])) for b in blocks(len(touched))])
    start[unknown] += solve_blocks(slots[touched], overlaps, overlaps @ changes)[numbers[unknown]]
    return start


def _overlaps(shapes: Segments) -> Array:
    """For each segment, the integrals of the products of what its four end rates each add."""
    overlaps = np.empty((len(shapes.durations), 4, 4))
    for members, points in shapes.responses().groups():
        nodes, weights = np.polynomial.legendre.leggauss(points.shape[1])
        basis = bernstein(points.shape[1] - 1, (nodes + 1) / 2)
        overlaps[members] = points.swapaxes(1, 2) @ (basis * weights / 2 @ basis.T) @ points
    return overlaps * shapes.durations[:, None, None]
