"""The `level` rule: the rates of `auto`, with their upward parts limited so that no leg overshoots.

A Bezier curve stays within the range of its control points. Each key therefore keeps its own two
control points on each side between the heights of that leg, which needs nothing from the key at
the other end, and so is local. It is the Fritsch-Carlson limiter, carried on to quintics.
"""

import numpy as np

from ..arrays import Array, Flags
from .neighbours import Neighbours, per_side
from .track import IN, OUT, Derivatives

# How much of a leg's rise the second control point may take, and the first half as much. Above
# 2/3, steady keys stay steady even on a cubic. Much more, and a climb could dip on its way.
_MOST_RISE = 0.7


def limit_heights(
    chosen: Derivatives, around: Neighbours, level: Flags, up: Array, automatic: Array
) -> None:
    """Limit the rates of the `level` keys in `chosen` along the unit vector `up`.

    `automatic` holds the velocity that `auto` gives each key.
    """
    degrees = per_side(1 + chosen.counts[:-1, OUT] + chosen.counts[1:, IN], around.loop, 5)[level]
    present, durations = around.present[level], around.durations[level]
    velocities, accelerations = chosen.rates[level, OUT, 0], chosen.rates[level, OUT, 1]
    climbs, bends = velocities @ up, accelerations @ up
    # The rates of climb that would put the second control point as far along as it may be.
    reaches = _MOST_RISE * degrees * (around.slopes[level] @ up)
    wanted = climbs + _end_corrections(around, automatic @ up, up)[level]
    limited = _within(wanted, np.zeros_like(reaches), reaches / 2, present)
    paces = (degrees - 1) / durations * (-1, 1)
    used = 2 * limited[:, None]
    bent = _within(bends, -used * paces, (reaches - used) * paces, present)
    chosen.rates[level, :, 0] = (velocities + np.outer(limited - climbs, up))[:, None]
    chosen.rates[level, :, 1] = (accelerations + np.outer(bent - bends, up))[:, None]


def _end_corrections(around: Neighbours, climbs: Array, up: Array) -> Array:
    """What each open end must climb faster, to make up for the limit on its neighbour.

    As in `auto`, the neighbour's own mode does not count, so changing it leaves the end alone.
    """
    most = _MOST_RISE * 5 / 2 * (around.slopes @ up)
    lost = climbs - _within(climbs, np.zeros_like(most), most, around.present)
    return (np.add(*around.beside(lost)) - lost) / 2 * ~around.interior


def _within(values: Array, bounds: Array, other_bounds: Array, present: Flags) -> Array:
    """Clip each value to lie between two bounds, on each side that is present."""
    lowest = np.where(present, np.minimum(bounds, other_bounds), -np.inf).max(axis=1)
    highest = np.where(present, np.maximum(bounds, other_bounds), np.inf).min(axis=1)
    return np.clip(values, lowest, highest)
