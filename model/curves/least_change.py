"""The derivatives at some keys that change a track's motion least, or make it gentlest.

The change within a segment is the polynomial that is zero at both keys and has the change of their
derivatives. Its squared integral is quadratic in those, so one banded solve minimises it: exactly
for paths, and to first order for rotations. The same goes for the integral of squared acceleration.
"""

from dataclasses import replace

import numpy as np

from ..arrays import Array, Flags, Indices
from .banded import number_unknowns, solve_blocks
from .bezier import bernstein
from .blocks import blocks
from .segments import Segments, by_segment


def least_change(
    shapes: Segments, before: Array, after: Array, free: Flags, loop: bool, gentlest: bool = False
) -> Array:
    """Rates by key, side and derivative: `after`, with one best value for both sides where `free`.

    `shapes` says how the new segments are built, and `before` holds the old motion's rates. With
    `gentlest`, it is the acceleration that is least, and not the change.
    """
    unknown = np.repeat(free[:, None], 2, axis=1)
    if not unknown.any():
        return after
    numbers = number_unknowns(unknown, free, loop)
    slots = by_segment(numbers).reshape(-1, 4)
    touched: Indices = np.flatnonzero(slots.max(axis=1) >= 0)
    # Solving for a correction to the mean of the two sides keeps rounding small.
    start = np.where(unknown[..., None], before.mean(axis=1, keepdims=True), after)
    if gentlest:
        overlaps, known = _acceleration_terms(
            replace(shapes, rates=by_segment(start)).select(touched)
        )
    else:
        parts = [_overlaps(shapes.select(touched[each])) for each in blocks(len(touched))]
        overlaps = np.concatenate(parts)
        known = overlaps @ by_segment(start - before)[touched].reshape(len(touched), 4, -1)
    start[unknown] += solve_blocks(slots[touched], overlaps, known)[numbers[unknown]]
    return start


def _overlaps(shapes: Segments) -> Array:
    """For each segment, the integrals of the products of what its four end rates each add."""
    overlaps = np.empty((len(shapes.durations), 4, 4))
    for members, points in shapes.responses().groups():
        overlaps[members] = _integrated_products(points, points)
    return overlaps * shapes.durations[:, None, None]


def _acceleration_terms(shapes: Segments) -> tuple[Array, Array]:
    """The overlaps of the accelerations that the end rates add, and those with the present one."""
    terms = np.empty((len(shapes.durations), 4, 4 + shapes.chords.shape[1]))
    groups = zip(shapes.responses().groups(), shapes.groups(), strict=True)
    for (members, added), (_, points) in groups:
        degree = points.shape[1] - 1
        bends = np.diff(np.concatenate([added, points], axis=2), 2, axis=1) * degree * (degree - 1)
        terms[members] = _integrated_products(bends[..., :4], bends)
    terms /= shapes.durations[:, None, None] ** 3
    return terms[..., :4], terms[..., 4:]


def _integrated_products(a: Array, b: Array) -> Array:
    """The integrals from 0 to 1 of each component of some Bezier curves times each of others'."""
    nodes, weights = np.polynomial.legendre.leggauss(a.shape[1])
    basis = bernstein(a.shape[1] - 1, (nodes + 1) / 2)
    return a.mT @ (basis * weights / 2 @ basis.T) @ b
