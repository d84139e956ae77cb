"""Derivatives at `natural` and `min-jerk` welds, from one banded solve.

Every unknown derivative brings one equation: some higher derivative is continuous at its weld, or
zero if the unknown serves one side alone. These are the conditions for least acceleration and for
least jerk, so open ends, clamped ends, loops and mixed modes need no cases of their own.
"""

from dataclasses import replace
from math import perm

import numpy as np

from ..arrays import Array, Flags, Indices
from .neighbours import Neighbours, per_side
from .segments import Segments, by_segment
from .track import IN, OUT, Derivatives

# The order of the derivative whose continuity settles each kind of unknown.
NATURAL_VELOCITY, LEAST_JERK_ACCELERATION, LEAST_JERK_VELOCITY = 2, 3, 4


def solve_welds(
    chosen: Derivatives,
    around: Neighbours,
    natural: Flags,
    min_jerk: Flags,
    shapes: Segments,
    curved: Flags,
) -> None:
    """Fill in `chosen`. `shapes` gives the chords and inner points; `curved` segments may bend."""
    orders = _equation_orders(chosen, around.loop, natural, min_jerk, curved)
    unknowns = _numbered(orders > 0, natural, min_jerk, around.loop)
    if (unknowns < 0).all():
        return
    shapes = replace(shapes, counts=by_segment(chosen.counts), rates=by_segment(chosen.rates))
    solution = _solve(shapes, by_segment(unknowns), by_segment(orders))
    chosen.rates[unknowns >= 0] = solution[unknowns[unknowns >= 0]]


def _equation_orders(
    chosen: Derivatives, loop: bool, natural: Flags, min_jerk: Flags, curved: Flags
) -> Indices:
    """By key, side and derivative: the order of its equation, or 0 where it is known."""
    least_jerk = np.array([LEAST_JERK_VELOCITY, LEAST_JERK_ACCELERATION])
    orders = np.zeros((len(natural), 2, 2), np.intp)
    orders[natural, :, 0] = NATURAL_VELOCITY
    orders[min_jerk] = least_jerk
    # A segment beside a min-jerk weld is a quintic: what its far end leaves open is solved too.
    quintic = per_side(curved & (min_jerk[:-1] | min_jerk[1:]), loop, False)
    left_open = quintic[..., None] & (chosen.counts[..., None] <= np.arange(2))
    orders = np.where(left_open, least_jerk, orders) * per_side(curved, loop, False)[..., None]
    chosen.counts[quintic] = 2
    # A lone segment with two free ends has many curves of no jerk: take the line.
    both_sides = min_jerk & (orders[:, IN, 0] > 0) & (orders[:, OUT, 0] > 0)
    free = (orders[..., 0] == LEAST_JERK_VELOCITY) & ~both_sides[:, None]
    lone = per_side(free[:-1, OUT] & free[1:, IN], loop, False)
    orders[lone], chosen.counts[lone] = 0, 0
    return orders


def _numbered(unknown: Flags, natural: Flags, min_jerk: Flags, loop: bool) -> Indices:
    """Number the unknowns so that neighbours are close, which makes the matrix banded."""
    shared = np.stack([natural | min_jerk, min_jerk], axis=1) & unknown[:, IN] & unknown[:, OUT]
    fresh = unknown.copy()
    fresh[:, OUT] &= ~shared
    keys = np.arange(len(unknown) - loop)
    if loop:
        # Going round both ways at once brings the two sides of the seam together.
        keys = np.stack([keys, keys[::-1]], axis=1).ravel()[: len(keys)]
    numbers = np.full(unknown.shape, -1, np.intp)
    numbers[keys] = np.cumsum(fresh[keys]).reshape(-1, 2, 2) - 1
    numbers[:, OUT] = np.where(shared, numbers[:, IN], numbers[:, OUT])
    if loop:
        numbers[-1] = numbers[0]
    return np.where(unknown, numbers, -1)


def _solve(shapes: Segments, unknowns: Indices, orders: Indices) -> Array:
    from scipy.linalg import solve_banded  # Slow to import, and most scenes never need it.

    count, size = len(unknowns), int(unknowns.max()) + 1
    # End derivatives are linear in the four rates, so unit rates give the coefficients.
    unit_rates = np.broadcast_to(np.eye(4).reshape(2, 2, 4), (count, 2, 2, 4))
    no_inner = np.repeat(shapes.inner[..., :1] * 0, 4, axis=2)
    probes = replace(shapes, chords=np.zeros((count, 4)), rates=unit_rates, inner=no_inner)
    coefficients = _signed_end_derivatives(probes, orders).reshape(count, 4, 4)
    known = _signed_end_derivatives(shapes, orders).reshape(count, 4, -1)

    numbers = unknowns.reshape(count, 4)
    rows, columns = np.broadcast_arrays(numbers[:, :, None], numbers[:, None, :])
    used = (rows >= 0) & (columns >= 0)
    rows, columns, entries = rows[used], columns[used], coefficients[used]
    # Rows of very different size would mislead the pivoting when key times are uneven.
    scales = 1 / np.bincount(rows, np.abs(entries), size)
    width = int(np.abs(rows - columns).max())
    places = (width + rows - columns) * size + columns
    bands = np.bincount(places, entries * scales[rows], (2 * width + 1) * size).reshape(-1, size)
    totals = [np.bincount(numbers[numbers >= 0], part, size) for part in known[numbers >= 0].T]
    return solve_banded((width, width), bands, -(np.array(totals) * scales).T)


def _signed_end_derivatives(shapes: Segments, orders: Indices) -> Array:
    """The derivatives of the given orders at both ends, negated at the far one."""
    result = np.zeros((*orders.shape, shapes.chords.shape[1]))
    for members, points in shapes.groups():
        degree, block = points.shape[1] - 1, result[members]
        for order in range(1, min(degree, LEAST_JERK_VELOCITY) + 1):
            points = np.diff(points, axis=1)
            scale = perm(degree, order) / shapes.durations[members] ** order
            ends = np.stack([points[:, 0], -points[:, -1]], axis=1) * scale[:, None, None]
            block += (orders[members] == order)[..., None] * ends[:, :, None]
        result[members] = block
    return result
