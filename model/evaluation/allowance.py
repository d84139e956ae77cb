"""Slows a plan by as much as the world demands, where its own path cannot tell.

A lean, a delay, and a parent or target with a clock of its own all depend on the scene's time, and
so on the plan itself. So the plan is played, its true peaks are measured, and it is stretched.
"""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from ..arrays import Array, lengths
from ..curves.blocks import in_blocks
from ..curves.sampling_grids import (
    SAMPLE_BUDGET,
    both_sides,
    distinct,
    knots_between,
    peaks_over,
    probe_count,
    subdivided,
)
from ..runtime.jobs import stop_if_cancelled
from .sampling import EvaluatedObject

_MOST_EVENTS = 4_000_000
_LONGEST = 100.0  # times the plan; a limit that needs more is broken by the others' motion alone
_CLOSE_ENOUGH = 1.01  # of the least stretch
_LEAST_STEP, _STEP_GROWTH = 0.002, 3.0  # Empirical: steps grow, as others' motion does not slow.


def probe_times(obj: EvaluatedObject, start: float, stop: float) -> Array | None:
    """Times between which no peak of an object's rates can hide, or None if it never moves."""
    if not (lines := obj.world_timelines) or stop <= start:
        return None
    if (events := knots_between(lines, start, stop, _MOST_EVENTS)) is None:
        return np.linspace(start, stop, SAMPLE_BUDGET)
    grids = [subdivided(events, probe_count(events, 24))]
    grids += [each.warp.grid for each in obj.lineage if each.warp]
    grids += [subdivided(step.grid, 3) for each in obj.lineage for step in each.constraints]
    # A rate may be at its highest just before it jumps. What follows the last moment never plays.
    return both_sides(distinct(np.concatenate(grids).clip(start, stop)), events)[:-1]


def excess(objects: Iterable[EvaluatedObject], start: float, stop: float) -> float:
    """How many times as slowly the whole world would have to play, for these to keep their limits.

    Under 1 they have room to spare.
    """
    worst = 0.0
    for obj in objects:
        if (times := probe_times(obj, start, stop)) is not None:
            at = partial(_stretches, obj)
            sampled = at(times)
            worst = max(worst, peaks_over(at, times, sampled, sampled.max())[1].max())
    return float(worst)


def _stretches(obj: EvaluatedObject, times: Array) -> Array:
    limits = obj.authored.limits.given

    def needed(block: Array) -> Array:
        motion, most = obj.motion(block, max((x.order for x in limits), default=0)), 0 * block
        for limit in limits:
            rate = (motion.angular if limit.turning else motion.linear)[limit.order]
            most = np.maximum(most, limit.stretch_for(lengths(rate)))
        return most[:, None]

    return in_blocks(needed, times)[:, 0]


def least_stretch(excess_at: Callable[[float], float]) -> float:
    """About the least stretch from 1 up that leaves no excess, by growing steps and bisection.

    If none does, it is the least that comes as near as any.
    """
    tried, step = {1.0: excess_at(1.0)}, _LEAST_STEP
    while tried[high := max(tried)] > 1 + 1e-6 and high < _LONGEST:
        stop_if_cancelled()
        stretch = min(high * max(tried[high], 1 + step), high * 4)
        tried[stretch], step = excess_at(stretch), step * _STEP_GROWTH
    if tried[high] > 1 + 1e-6:
        return min(each for each in tried if tried[each] <= min(tried.values()) * _CLOSE_ENOUGH)
    low = max((each for each in tried if each < high), default=high)
    while high > low * _CLOSE_ENOUGH:
        middle = float(np.sqrt(low * high))
        tried[middle] = excess_at(middle)
        low, high = (middle, high) if tried[middle] > 1 + 1e-6 else (low, middle)
    return high
