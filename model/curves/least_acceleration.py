"""The derivatives at some keys that make a track's motion gentlest.

The least squared acceleration is the natural cubic's, which has a sharp peak at each key. A higher
power flattens those peaks for little more in all. Iteratively reweighted least squares minimises
it, with one banded solve a round: exactly for paths, and to first order for rotations.
"""

from dataclasses import replace

import numpy as np

from ..arrays import Array, Flags
from ..runtime.jobs import stop_if_cancelled
from .banded import number_unknowns, solve_blocks
from .bezier import bernstein
from .segments import Segments, by_segment

# Empirical: at this power a corner peaks lower than with `auto`, and its RMS is within 5%.
_POWER = 4
_ROUNDS = 8  # Each leaves about half of the way to go.
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)


def least_acceleration(shapes: Segments, rates: Array, free: Flags, loop: bool) -> Array:
    """Rates by key, side and derivative: as given, with the gentlest shared value where `free`."""
    unknown = np.repeat(free[:, None], 2, axis=1)
    if not unknown.any():
        return rates
    numbers = number_unknowns(unknown, free, loop)
    slots = by_segment(numbers).reshape(-1, 4)
    touched = np.flatnonzero(slots.max(axis=1) >= 0)
    start = np.where(unknown[..., None], rates.mean(axis=1, keepdims=True), rates)
    shapes, slots = replace(shapes, rates=by_segment(start)).select(touched), slots[touched]
    added, present = _accelerations(shapes.responses()), _accelerations(shapes)
    # The last row serves the known slots, and stays zero.
    changes = np.zeros((numbers.max() + 2, rates.shape[-1]))
    emphasis, stride = np.ones(present.shape[:2]), 1.0
    for _ in range(_ROUNDS + 1):
        stop_if_cancelled()
        weighted = added.mT * (emphasis * _WEIGHTS * shapes.durations[:, None])[:, None]
        best = solve_blocks(slots, weighted @ added, weighted @ present)
        changes[:-1] += stride * (best - changes[:-1])
        squares = ((present + added @ changes[slots]) ** 2).sum(axis=2)
        # The small terms keep the weights of a steady stretch above zero.
        squares += 1e-3 * squares.max(axis=1, keepdims=True)
        emphasis = (squares / (squares.max() or 1.0) + 1e-6) ** (_POWER / 2 - 1)
        stride = 2 / _POWER  # A longer one could overshoot.
    return start + changes[numbers]


def _accelerations(shapes: Segments) -> Array:
    """Each segment's acceleration at the nodes."""
    found = np.zeros((len(shapes.durations), len(_NODES), shapes.chords.shape[1]))
    for members, points in shapes.groups():
        if (degree := points.shape[1] - 1) > 1:
            bends = np.diff(points, 2, axis=1) * degree * (degree - 1)
            found[members] = bernstein(degree - 2, (_NODES + 1) / 2).T @ bends
    return found / shapes.durations[:, None, None] ** 2
