"""Where a track's clock leaves its object's warp: beside a hold, and at the warp's two ends."""

from dataclasses import replace

import numpy as np

from ..arrays import Array, Flags
from ..curves.grids import distinct
from ..curves.knots import SIDES, Side
from .blends import Blend
from .clock import Clock
from .steady import PAUSE_EASE
from .warp import Warp

# The share of the time between two keys that a blend takes. Two of them must not meet.
_BLEND_SHARE = 0.45
_MOVING, _HELD, _PAUSED = range(3)


def hold_blends(warp: Warp, changing: Flags) -> list[Blend]:
    """Blends into and out of the holds among the course's intervals that are marked as `changing`.

    A hold plays as it was keyed, so the move beside it gives way. A hold gives way to a pause.
    """
    if warp.course.velocities is None or not (changing & warp.course.still).any():
        return []
    bounds = _cell_bounds(warp)
    keys, (_, rates), key_side = warp.key_times((bounds[:-1] + bounds[1:]) / 2, 1, "right")
    intervals = warp.course.intervals(keys, key_side)
    states = np.where(rates == 0, _PAUSED, np.where(warp.course.still[intervals], _HELD, _MOVING))
    wanted = (states == _HELD) & changing[intervals]
    clock, blends = Clock(warp), []
    side: Side
    edges = (states != np.roll(states, 1)) & (wanted | np.roll(wanted, 1))
    edges[0] &= warp.loop
    for cell in np.flatnonzero(edges):
        if states[cell] < states[cell - 1]:
            edge, far, side = bounds[cell], bounds[cell + 1], "left"
        else:
            before = (cell - 1) % len(states)
            edge, far, side = bounds[before + 1], bounds[before], "right"
        blends.append(_giving_way(warp, edge, far, clock.reading(edge, side)))
    return blends


def running_on(warp: Warp, laps: list[Warp]) -> list[Warp]:
    """Places looping warps just before and just after a warp, with time to reach their rate."""
    placed = []
    for end, lap in enumerate(laps):
        edge, inside, ramp = warp.span[end], *_end_of(warp, end)
        lap = replace(lap, time_origin=lap.time_origin + edge - lap.span[1 - end])
        if _needs_ramp(warp, end, Clock(lap)):
            # A smooth change of rate covers as much as a sudden one halfway through it.
            mean = np.ptp(lap.course.knots) / np.ptp(lap.span)
            lap = replace(lap, time_origin=lap.time_origin + ramp / 2 * (1 - abs(inside[1]) / mean))
        placed.append(lap)
    return placed


def end_blends(warp: Warp, beyond: tuple[Clock, ...], measured: bool) -> list[Blend]:
    """Blends between a warp and the clocks beyond it. A `measured` track sets the warp's pace."""
    blends = []
    for end, clock in enumerate(beyond):
        edge, (inside, ramp) = warp.span[end], _end_of(warp, end)
        if _stands_still(warp, end) and not measured:
            # The keys pass infinitely fast at a standstill, so that is no rate to start from.
            far = _cell_bounds(warp)[-2 if end else 1]
            blends.append(_giving_way(warp, edge, far, clock.reading(edge, SIDES[end])))
        elif _needs_ramp(warp, end, clock):
            outside = clock.reading(edge + ramp, "right")
            blends.append(_in_order([edge, edge + ramp], [inside, outside]))
    return blends


def _end_of(warp: Warp, end: int) -> tuple[Array, float]:
    """The reading at a warp's start (0) or stop (1), and the signed length of a ramp beyond it."""
    return Clock(warp).reading(warp.span[end], SIDES[1 - end]), PAUSE_EASE * (1 if end else -1)


def _stands_still(warp: Warp, end: int) -> bool:
    return bool(warp.course.standing[(-1, 1) if end != warp.reverse else (0, 0)])


def _needs_ramp(warp: Warp, end: int, clock: Clock) -> bool:
    inside, outside = _end_of(warp, end)[0], clock.reading(warp.span[end], SIDES[end])
    # A lap that is planned under limits starts from rest by itself.
    smooth = clock.warp.planned or np.allclose(inside, outside, 1e-9, 1e-9)
    return not (smooth or _stands_still(warp, end))


def _cell_bounds(warp: Warp) -> Array:
    """The times at which a key is reached, and at which a pause starts or ends."""
    points = warp.turning_points
    paused = warp.progress.jet((points[:-1] + points[1:]) / 2, 1)[1] == 0
    pauses = warp.in_scene(np.append(points[:-1][paused], points[1:][paused]))
    keys = warp.times_of(warp.course.knots + warp.key_origin)
    return distinct(np.concatenate([warp.span, keys, pauses]))


def _giving_way(warp: Warp, edge: float, far: float, reading: Array) -> Blend:
    """Leaves the warp on the way from `far`, so as to reach `edge` with a given reading."""
    inner = edge + _BLEND_SHARE * (far - edge)
    return _in_order([edge, inner], [reading, Clock(warp).reading(inner, "right")])


def _in_order(times: list[float], readings: list[Array]) -> Blend:
    order = np.argsort(times)
    return Blend(np.array(times)[order], np.array(readings)[order])
