"""Derivatives at `natural` and `min-jerk` welds, from one banded solve.

Every unknown derivative brings one equation: some higher derivative is continuous at its weld, or
zero if the unknown serves one side alone. These are the conditions for least acceleration and for
least jerk, so open ends, clamped ends, loops and mixed modes need no cases of their own.
"""

from dataclasses import replace
from math import perm

import numpy as np

from ..arrays import Array, Flags, Indices
from .banded import number_unknowns, solve_blocks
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
    """Solve for the rates of the `natural` and `min_jerk` welds, and write them into `chosen`.

    `shapes` gives the chords and inner points, and only `curved` segments may bend.
    """
    orders = _equation_orders(chosen, around.loop, natural, min_jerk, curved)
    unknowns = number_unknowns(
        orders > 0, np.stack([natural | min_jerk, min_jerk], axis=1), around.loop
    )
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


def _solve(shapes: Segments, unknowns: Indices, orders: Indices) -> Array:
    count = len(unknowns)
    coefficients = _signed_end_derivatives(shapes.responses(), orders).reshape(count, 4, 4)
    known = _signed_end_derivatives(shapes, orders).reshape(count, 4, -1)
    return solve_blocks(unknowns.reshape(count, 4), coefficients, known)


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
