"""The `auto` rule: a velocity and an acceleration for each key, from the keys near it.

They start as those of the parabola through the key and its neighbours. Only their lengths are
then limited, never their components, so no axis is favoured.
"""

import numpy as np

from ..arrays import Array, lengths, ratio, unit
from .bezier import bernstein
from .neighbours import Neighbours, per_side
from .track import IN, OUT

# The largest multiples of the slower chord at which a quintic on a line does not turn back.
SPEED_LIMIT = 1.8
ACCELERATION_LIMIT = 4.0
# How much longer than its chord a segment may be.
DETOUR_LIMIT = 0.19

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(7)
_VELOCITY_BASIS = bernstein(4, (_NODES + 1) / 2)


def auto_derivatives(around: Neighbours) -> tuple[Array, Array]:
    speeds = lengths(around.slopes)
    directions = unit(around.slopes)
    half_turn_cosine = lengths(directions[:, IN] + directions[:, OUT]) / 2
    fastest = SPEED_LIMIT * speeds.min(axis=1) * np.minimum(1, 3 * half_turn_cosine)
    velocities = _no_longer_than(around.blend(), fastest)
    velocities = around.with_relaxed_ends(np.stack([velocities, velocities], axis=1))[:, OUT]

    bend = 2 * (around.slopes[:, OUT] - around.slopes[:, IN]) / around.durations.sum(1)[:, None]
    hardest = ACCELERATION_LIMIT * (speeds / around.durations).min(axis=1)
    accelerations = _no_longer_than(bend, hardest)

    calm = _detour_scales(around, velocities, accelerations)[:, None]
    return velocities * calm, accelerations * calm


def _no_longer_than(vectors: Array, limits: Array) -> Array:
    sizes = lengths(vectors)
    return vectors * ratio(np.minimum(sizes, limits), sizes)[:, None]


def _detour_scales(around: Neighbours, velocities: Array, accelerations: Array) -> Array:
    """How far to shrink each key's derivatives so that no segment swings wide.

    A segment's length is convex in the scales at its two ends, and is its chord's when both are
    zero. So the worst of the other three corners bounds it for every smaller pair of scales.
    """
    durations, slopes = around.durations[:-1, OUT, None], around.slopes[:-1, OUT]
    leaving, arriving = velocities[:-1], velocities[1:]
    second = leaving + accelerations[:-1] * durations / 4
    fourth = arriving - accelerations[1:] * durations / 4
    chord_speeds = lengths(slopes)
    travelled = np.zeros((3, len(slopes)))
    for basis, weight in zip(_VELOCITY_BASIS.T, _WEIGHTS / 2, strict=True):
        along = 5 * basis[2] * slopes
        from_start = (basis[0] - basis[2]) * leaving + (basis[1] - basis[2]) * second
        from_end = (basis[4] - basis[2]) * arriving + (basis[3] - basis[2]) * fourth
        for row, swing in enumerate((from_start, from_end, from_start + from_end)):
            travelled[row] += weight * lengths(along + swing)
    detours = ratio(travelled.max(axis=0), chord_speeds, 1.0) - 1
    scales = DETOUR_LIMIT / np.maximum(detours * around.present[:-1, OUT], DETOUR_LIMIT)
    return per_side(scales, around.loop, 1.0).min(axis=1)
