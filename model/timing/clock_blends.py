"""Where a track's clock leaves its object's warp: beside a hold, and at the warp's two ends."""

from dataclasses import replace

import numpy as np

from ..arrays import Array, Flags, midpoints, ratio
from ..curves.knots import SIDES
from ..curves.sampling_grids import distinct
from .monotone_blend import Blend
from .time_warp import TimeWarp
from .track_clock import TrackClock

# The share of the time between two keys that a blend takes. Two of them must not meet.
_BLEND_SHARE = 0.45
# Where two of these meet, the lower one gives way.
_MOVING, _HELD, _PAUSED = range(3)


def hold_blends(warp: TimeWarp, changing: Flags) -> list[Blend]:
    """Blends for a track that goes on through a hold, wherever the warp's rate jumps.

    `changing` marks the intervals of the path in which the track changes. A hold plays as it was
    keyed, so the move beside it gives way. Two moves meet at the harmonic mean of their rates.
    """
    if not (changing & warp.path.holds).any():
        return []
    clock, bounds = TrackClock(warp), _cell_bounds(warp)
    leaving, arriving = clock.readings(bounds[:-1], "right"), clock.readings(bounds[1:], "left")
    keys, (_, rates), side = warp.key_times(midpoints(bounds), 1, "right")
    intervals = warp.path.intervals(keys, side)
    states = np.where(rates == 0, _PAUSED, np.where(warp.path.still[intervals], _HELD, _MOVING))
    means = (arriving[:, 0] - leaving[:, 0]) / np.diff(bounds)

    # The cells before and after each jump, and the reading that both must have where they meet.
    after = np.arange(0 if warp.loop else 1, len(states))
    jumps = ~np.isclose(arriving[after - 1, 1:], leaving[after, 1:], 1e-6, 1e-9).all(axis=1)
    if warp.planned:
        # A plan under limits comes to rest between two moves by itself.
        jumps &= states[after - 1] != states[after]
    after = after[jumps]
    before = (after - 1) % len(states)
    shared = np.where((states[before] > states[after])[:, None], arriving[before], leaving[after])
    both = states[before] == states[after]
    shared[both, 1] = ratio(2 * means[before] * means[after], means[before] + means[after])[both]
    shared[both, 2] = 0.0

    blends = []
    for cells, others, end in (before, after, 1), (after, before, 0):
        yields = (states[cells] <= states[others]) & (states[cells] != _PAUSED)
        cells, readings = cells[yields], shared[yields]
        readings[:, 0] = (arriving if end else leaving)[cells, 0]
        if len(cells):
            blends.append(
                _blend_to_edge(warp, bounds[cells + end], bounds[cells + 1 - end], readings)
            )
    return blends


def placed_beyond(warp: TimeWarp, laps: list[TimeWarp]) -> list[TimeWarp]:
    """Place looping warps just before and after a warp, with time to ramp to their rate."""
    placed = []
    for end, lap in enumerate(laps):
        lap = replace(lap, time_origin=lap.time_origin + warp.span[end] - lap.span[1 - end])
        if _needs_ramp(warp, end, TrackClock(lap)):
            # A smooth change of rate covers as much as a sudden one halfway through it.
            share = (
                abs(_reading_inside(warp, end)[0, 1]) * np.ptp(lap.span) / np.ptp(lap.path.knots)
            )
            delay = (warp.ramp if end else -warp.ramp) / 2 * (1 - share)
            lap = replace(lap, time_origin=lap.time_origin + delay)
        placed.append(lap)
    return placed


def end_blends(warp: TimeWarp, beyond: tuple[TrackClock, ...], measured: bool) -> list[Blend]:
    """Blends between a warp and the clocks beyond it. A `measured` track sets the warp's pace."""
    blends = []
    for end, clock in enumerate(beyond):
        edge = np.array([warp.span[end]])
        if _stands_still(warp, end) and not measured:
            # The keys pass infinitely fast at a standstill, so that is no rate to start from.
            far = _cell_bounds(warp)[[-2 if end else 1]]
            blends.append(_blend_to_edge(warp, edge, far, clock.readings(edge, SIDES[end])))
        elif _needs_ramp(warp, end, clock):
            far = edge + (warp.ramp if end else -warp.ramp)
            blends.append(
                _blend_between(edge, far, _reading_inside(warp, end), clock.readings(far, "right"))
            )
    return blends


def _reading_inside(warp: TimeWarp, end: int) -> Array:
    """The reading just inside a warp's start (0) or stop (1)."""
    return TrackClock(warp).readings(np.array([warp.span[end]]), SIDES[1 - end])


def _stands_still(warp: TimeWarp, end: int) -> bool:
    return bool(warp.path.standing[(-1, 1) if end != warp.reverse else (0, 0)])


def _needs_ramp(warp: TimeWarp, end: int, clock: TrackClock) -> bool:
    outside = clock.readings(np.array([warp.span[end]]), SIDES[end])
    # A lap that is planned under limits starts from rest by itself.
    smooth = clock.warp.planned or np.allclose(_reading_inside(warp, end), outside, 1e-9, 1e-9)
    return not (smooth or _stands_still(warp, end))


def _cell_bounds(warp: TimeWarp) -> Array:
    """The times at which a key is reached, and at which a pause starts or ends."""
    points = warp.phase_times
    paused = warp.progress.jet(midpoints(points), 1)[1] == 0
    pauses = warp.in_scene(np.append(points[:-1][paused], points[1:][paused]))
    keys = warp.times_of(warp.path.knots + warp.key_origin)
    return distinct(np.concatenate([warp.span, keys, pauses]))


def _blend_to_edge(warp: TimeWarp, edges: Array, far: Array, readings: Array) -> Blend:
    """Leave the warp on the way from each `far`, so as to reach its edge with a given reading."""
    inner = edges + _BLEND_SHARE * (far - edges)
    return _blend_between(edges, inner, readings, TrackClock(warp).readings(inner, "right"))


def _blend_between(times: Array, others: Array, readings: Array, other_readings: Array) -> Blend:
    step = 1 if times[0] < others[0] else -1
    spans, ends = [times, others][::step], [readings, other_readings][::step]
    return Blend(np.stack(spans, axis=1), np.stack(ends, axis=1))
