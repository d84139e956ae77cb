"""Where an object goes over its limits, found from true peaks and not from samples."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..arrays import Array, lengths
from ..curves.blocks import in_blocks
from ..curves.grids import SAMPLE_BUDGET, distinct, knots_between, probe_count, subdivided
from ..scene.motion import Lineage, Motion
from ..scene.objects import Channel, TrackId
from ..scene.played import Played
from ..scene.scene import Scene
from ..timing.peaks import both_sides, peaks_over
from ..timing.settings import LIMITED, Limit
from .continuity import Smoothness
from .joints import MOST_JOINTS, joints_of
from .problem import MOST_LISTED, Jolt, Problem

# A peak within this share of its limit is at it.
ALLOWANCE = 1e-4
# The class that a motion needs, for its derivative of each order to be finite.
_BOUNDED_BY = {1: Smoothness.C0, 2: Smoothness.C1, 3: Smoothness.C2}


def excesses(scene: Scene, name: str, limits: list[Limit]) -> Iterator[Problem]:
    if not limits or (times := _samples(scene, name)) is None:
        return
    for limit in limits:
        which = TrackId(name, "rotation" if limit.turning else "position")
        yield from _unbounded(scene, which, limit)
        size_at = partial(_sizes, scene.pivot_lineage(name), limit)
        peaks = peaks_over(size_at, times, size_at(times), limit.most * (1 + ALLOWANCE))
        yield from _stretches(which, limit, *peaks)


def peak_of(scene: Scene, name: str, limit: str) -> float:
    """About the most that a limited quantity reaches, for choosing a limit by."""
    times, measure = _samples(scene, name), Limit(limit, *LIMITED[limit], 1.0)
    return (
        0.0
        if times is None
        else float(np.quantile(_sizes(scene.pivot_lineage(name), measure, times), 0.98))
    )


def _samples(scene: Scene, name: str) -> Array | None:
    lineage = scene.lineage(name)
    lines = [line for each in lineage for line in each.timelines]
    stop = max(scene.stop, scene.last_key_time)
    events = knots_between(lines, scene.start, stop, MOST_JOINTS) if lines else None
    if events is None:
        return np.linspace(scene.start, stop, SAMPLE_BUDGET) if lines else None
    grids = [subdivided(events, probe_count(events, 24))]
    for each in (each for each in lineage if isinstance(each, Played)):
        grids += [each.warp.grid] if each.warp else []
        grids += [subdivided(each.aimer.grid, 3)] if each.aimer else []
    # A rate may be at its highest just before it jumps.
    return both_sides(distinct(np.concatenate(grids)), events)


def _sizes(lineage: Lineage, limit: Limit, times: Array) -> Array:
    def rates(block: Array) -> Array:
        motion = Motion(lineage, block, limit.order, "right")
        return (motion.angular if limit.turning else motion.linear)[limit.order]

    return lengths(in_blocks(rates, times))


def _stretches(which: TrackId, limit: Limit, times: Array, sizes: Array) -> Iterator[Problem]:
    over = sizes > limit.most * (1 + ALLOWANCE)
    runs = np.flatnonzero(np.diff(over, prepend=False, append=False)).reshape(-1, 2)
    count = len(runs) if len(runs) > MOST_LISTED else 1
    for first, end in [(runs[0, 0], runs[-1, 1])] if count > 1 else runs:
        worst = first + sizes[first:end].argmax()
        span = float(times[first]), float(times[end - 1])
        yield Problem(
            which,
            Jolt.EXCESS,
            float(times[worst]),
            float(sizes[worst]),
            Smoothness.C2,
            span,
            count,
            limit=limit,
        )


def _unbounded(scene: Scene, which: TrackId, limit: Limit) -> Iterator[Problem]:
    """A jump is an infinite rate of the next order, even if it is intended."""
    found = [np.empty(0)]
    for each in scene.ancestry(which.name):
        own = limit.turning or each.name == which.name
        channels: tuple[Channel, ...] = (
            (which.channel,) if own else ("position", "rotation", "scale")
        )
        for joints in filter(
            None, (joints_of(scene, TrackId(each.name, channel)) for channel in channels)
        ):
            found.append(joints.times[joints.measured.classes < _BOUNDED_BY[limit.order]])
    if len(times := np.unique(np.concatenate(found)).tolist()):
        yield Problem(
            which,
            Jolt.EXCESS,
            times[0],
            np.inf,
            Smoothness.C2,
            (times[0], times[-1]),
            len(times),
            limit=limit,
        )
