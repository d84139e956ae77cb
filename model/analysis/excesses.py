"""Where an object goes over its limits, found from true peaks and not from samples."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..arrays import Array, lengths
from ..curves.blocks import in_blocks
from ..curves.jets import Jet
from ..curves.knots import Side
from ..curves.sampling_grids import SAMPLE_BUDGET, distinct, knots_between, probe_count, subdivided
from ..evaluation.scene import Scene
from ..scene.objects import TrackId
from ..timing.peaks import both_sides, peaks_over
from ..timing.settings import LIMITED, Limit
from .continuity import TOLERANCE, Smoothness
from .joints import MOST_JOINTS, joints_of, jumps_in_world
from .problem import MOST_LISTED, Jolt, Problem
from .sources import carriers, lap_of, own_jet, sources, world_jet

# A peak within this share of its limit is at it.
ALLOWANCE = 1e-4
# The class that a motion needs, for its derivative of each order to be finite.
_BOUNDED_BY = {1: Smoothness.C0, 2: Smoothness.C1, 3: Smoothness.C2}


def excesses(scene: Scene, name: str, limits: list[Limit]) -> Iterator[Problem]:
    """The stretches in which an object's origin or its rotation is over a limit."""
    if not limits or (times := _samples(scene, name)) is None:
        return
    for limit in limits:
        which = _limited(name, limit)
        yield from _unbounded(scene, which, limit)
        size_at = partial(_sizes, scene, which, limit.order)
        peaks = peaks_over(size_at, times, size_at(times), limit.most * (1 + ALLOWANCE))
        yield from _stretches(which, limit, *peaks)


def peak_of(scene: Scene, name: str, limit: str) -> float:
    """About the most that a limited quantity reaches, for choosing a limit by."""
    if (times := _samples(scene, name)) is None:
        return 0.0
    measure = Limit(limit, *LIMITED[limit], 1.0)
    return float(np.quantile(_sizes(scene, _limited(name, measure), measure.order, times), 0.98))


def _limited(name: str, limit: Limit) -> TrackId:
    return TrackId(name, "rotation" if limit.turning else "position")


def _samples(scene: Scene, name: str) -> Array | None:
    obj, start, stop = scene.played(name), scene.start, scene.stop
    lines = obj.world_timelines
    if not lines or stop <= start:
        return None
    if (events := knots_between(lines, start, stop, MOST_JOINTS)) is None:
        return np.linspace(start, stop, SAMPLE_BUDGET)
    grids = [subdivided(events, probe_count(events, 24))]
    for each in obj.lineage:
        grids += [each.warp.grid] if each.warp else []
        grids += [subdivided(constraint.grid, 3) for constraint in each.constraints]
    # A rate may be at its highest just before it jumps. What follows the last moment never plays.
    return both_sides(distinct(np.concatenate(grids).clip(start, stop)), events)[:-1]


def _sizes(scene: Scene, which: TrackId, order: int, times: Array) -> Array:
    return lengths(
        in_blocks(lambda block: world_jet(scene, which, block, "right", order)[order], times)
    )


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
    """A jump is an infinite rate of the next order. Only at a start or an end can it be meant."""
    found = [np.array(list(_ends_in_motion(scene, which, limit.order)))]
    for carrier in carriers(scene, which):
        if joints := joints_of(scene, carrier):
            rows = joints.failing(_BOUNDED_BY[limit.order])
            moments = joints.times[rows[~(joints.intended & joints.measured.ends)[rows]]]
            # A turn does not move a point on its axis, and a parent's turn does not move an aim.
            if carrier != which and len(moments):
                moments = moments[jumps_in_world(scene, which, moments, limit.order)]
            found.append(moments)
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


def _ends_in_motion(scene: Scene, which: TrackId, order: int) -> Iterator[float]:
    """The scene's first and last moment, if a rate below `order` must jump from or to rest there.

    Motion that comes only of loops, or of tracks whose end is marked as intended, is excused.
    """
    if order == 1:
        return
    behind = [each for carrier in carriers(scene, which) for each in sources(scene, carrier)]
    edges: tuple[tuple[float, Side], ...] = ((scene.start, "right"), (scene.stop, "left"))
    for last, (time, side) in enumerate(edges):
        times = np.append(time, np.linspace(scene.start, scene.stop, 64))
        if _moves_at_first(world_jet(scene, which, times, side), order):
            moving = [
                each for each in behind if _moves_at_first(own_jet(scene, each, times, side), order)
            ]
            if not all(_is_excused(scene, each, bool(last)) for each in moving or behind):
                yield time


def _moves_at_first(jet: Jet, order: int) -> bool:
    """Whether a rate below `order` is more than rounding at the first sample, beside the others."""
    # The others may all miss a short move in a long scene, and be as still.
    return any(each[0] > max(TOLERANCE * each.max(), 1e-12) for each in map(lengths, jet[1:order]))


def _is_excused(scene: Scene, which: TrackId, last: bool) -> bool:
    track, warp = scene.track(which), scene.played(which.name).warp
    key = -1 if last != bool(warp and warp.reverse) else 0
    return track.loop or lap_of(scene, which) is not None or bool(track.intended[key])
