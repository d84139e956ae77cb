"""Spikes: brief accelerations far above the rest of a move.

A move is a stretch of motion between two holds, and each is judged by itself. Every term of the
rule is a ratio of like quantities, so scaling space or time changes no verdict. The constants are
empirical: they pass eased moves and paths drawn by hand, and catch a key that is out of step.
"""

from collections.abc import Iterator

import numpy as np

from ..arrays import Array, Flags, Indices, lengths
from ..curves.grids import knots_between, with_peaks
from ..curves.modes import Mode, among
from ..curves.spline import Spline
from ..scene.objects import TrackId
from ..scene.played import Played
from ..scene.scene import Scene
from ..timing.settings import Limits
from .continuity import TOLERANCE, Smoothness
from .excesses import ALLOWANCE
from .extremes import key_times, telling_times
from .problem import Jolt, Problem
from .sources import (
    is_aimed,
    is_layered,
    lap_of,
    own_jet,
    resolution,
    sources,
    timelines_of,
    world_jet,
)

# A spike is this many times the move's median acceleration,
FACTOR = 10.0
# and would gain this many times its cruising speed in the time to the nearest stop. An ease
# gains at most 1.6 times, however short it is.
_GAIN = 4.0
# That time counts as at most this share of the move, which sets the bar where nothing stops.
_HORIZON = 0.1
# The cruising speed is the one that the move stays under for this share of its time.
_CRUISE = 0.8
# A spike lasts at most this share of the move. Bursts a quarter as far apart are one spike.
_BRIEF = 0.25

# Each interval is sampled at its start, to find stops, and in the middles of equal cells.
_CELLS = 6
_PLACES = np.append(0, (np.arange(_CELLS) + 0.5) / _CELLS)
_MOST_INTERVALS, _EVEN_INTERVALS = 2000, 200


def spikes(scene: Scene, which: TrackId, limits: Limits | None = None) -> list[Problem]:
    """The spikes of a position or rotation, less those that are intended or within a limit.

    `limits` replace like ones of the object.
    """
    if (knots := _knots(scene, which)) is None:
        return []
    steps = np.diff(knots)[:, None]
    times = np.append(knots[:-1, None] + steps * _PLACES, knots[-1])
    weights = np.append(steps * (_PLACES > 0) / _CELLS, 0)
    speeds, accelerations, least = _sizes(scene, which, times)
    name = "turn_acceleration" if which.channel == "rotation" else "acceleration"
    allowed = getattr(limits, name, None) or getattr(scene[which.name].limits, name) or 0.0
    found = []
    for move, burst in _bursts(times, weights, speeds, accelerations, least):
        if spike := _in_world(scene, which, times, weights, move, burst):
            found += [spike] * (spike.size > allowed * (1 + ALLOWANCE))
    return found


def _knots(scene: Scene, which: TrackId) -> Array | None:
    """Times between which no spike can hide, or None if the channel never accelerates."""
    behind, played = sources(scene, which), scene.played(which.name)
    if not behind or not (is_layered(scene, which) or _curves(scene, which)):
        return None
    start, stop = scene.start, scene.stop
    if lap := lap_of(scene, which):
        stop = min(stop, start + lap[1] - lap[0])
    if stop <= start:
        return None
    knots = knots_between(timelines_of(scene, which), start, stop, _MOST_INTERVALS)
    found = [np.linspace(start, stop, _EVEN_INTERVALS + 1) if knots is None else knots]
    # Among very many keys, only those round the sharpest bends are looked at closely.
    for each in behind if knots is None else ():
        obj = scene.played(each.name)
        keys = np.sort(key_times(obj, each.channel))
        sharpest = keys.searchsorted(telling_times(obj, each.channel, (start, stop), 2))
        near = np.append(sharpest, [0, len(keys)])[:, None] + np.arange(-1, 3)
        found.append(keys[near.clip(0, len(keys) - 1)].ravel())
    if isinstance(played, Played) and played.aimer and is_aimed(scene, which):
        found.append(played.aimer.grid[:: 1 + len(played.aimer.grid) // _MOST_INTERVALS])
    return np.unique(np.concatenate(found).clip(start, stop))


def _curves(scene: Scene, which: TrackId) -> bool:
    """False for straight lines and steps, as in a recording, which only jolt at their keys."""
    track = scene.track(which)
    raised = isinstance(track, Spline) and track.inner.size > 0
    return raised or not among(track.modes, Mode.LINEAR, Mode.STEP).all()


def _sizes(scene: Scene, which: TrackId, times: Array) -> tuple[Array, Array, float]:
    """The channel's own speeds and accelerations, and the least move that counts."""
    jet, parents = own_jet(scene, which, times, "right"), scene.ancestry(which.name)[1:]
    stretched = any(each.scale or len(set(each.rest.scale)) > 1 for each in parents)
    if stretched and which.channel == "position":
        matrix = scene.frame(parents[0].name, times[len(times) // 2]).matrix
        jet = [part @ matrix.T for part in jet]
    return lengths(jet[1]), lengths(jet[2]), resolution(jet[0])


def _runs(flags: Flags) -> Indices:
    """The first index and the end of each run of set flags."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def _quantile(values: Array, weights: Array, share: float) -> float:
    order = values.argsort()
    passed = weights[order].cumsum()
    return float(values[order[passed.searchsorted(share * passed[-1])]])


def _bursts(
    times: Array, weights: Array, speeds: Array, accelerations: Array, least: float
) -> Iterator[tuple[slice, slice]]:
    """The samples of a move and those of a spike within it, for each spike."""
    stopped = speeds <= TOLERANCE * speeds.max()
    stops = np.concatenate([[-np.inf], times[stopped], [np.inf]])
    following = stops.searchsorted(times)
    to_stop = np.minimum(stops[following] - times, times - stops[following - 1])
    for first, end in _runs(~stopped | (weights == 0)):
        move = slice(first, end)
        duration = weights[move].sum()
        if speeds[move] @ weights[move] <= least:
            continue
        over = accelerations[move] > FACTOR * _quantile(accelerations[move], weights[move], 0.5)
        if not over.any():
            continue
        gains = accelerations[move] * np.minimum(to_stop[move], _HORIZON * duration)
        rows = np.flatnonzero(
            over & (gains > _GAIN * _quantile(speeds[move], weights[move], _CRUISE))
        )
        if not len(rows) or weights[first + rows].sum() > _BRIEF * duration:
            continue
        apart = np.diff(times[first + rows]) > _BRIEF / 4 * duration
        for burst in np.split(first + rows, np.flatnonzero(apart) + 1):
            yield move, slice(burst[0], burst[-1] + 1)


def _in_world(
    scene: Scene, which: TrackId, times: Array, weights: Array, move: slice, burst: slice
) -> Problem | None:
    """The spike with its true peak, unless it is intended or lost in its parents' motion."""

    def size_at(moments: Array) -> Array:
        return lengths(world_jet(scene, which, moments, "right")[2])

    around = times[max(burst.start - 1, 0) : burst.stop + 1]
    sizes = size_at(around)
    moments, sizes = with_peaks(size_at, around, sizes, sizes.max() / 2)
    time, size = float(moments[sizes.argmax()]), float(sizes.max())
    if scene[which.name].parent and size <= FACTOR * _quantile(
        size_at(times[move]), weights[move], 0.5
    ):
        return None
    nearest = []
    for each in sources(scene, which):
        played = key_times(scene.played(each.name), each.channel)
        away, track = played - time, scene.track(each)
        if track.loop and (period := np.ptp(played)):
            away = (away + period / 2) % period - period / 2
        key = int(np.abs(away).argmin())
        during = (time + away >= around[0]) & (time + away <= around[-1])
        if track.intended[key] or track.intended[during].any():
            return None
        nearest.append((abs(away[key]), each, key))
    _, cause, key = min(nearest, key=lambda entry: entry[0])
    span = float(around[0]), float(around[-1])
    own_key = key if cause == which else None
    return Problem(
        which,
        Jolt.SPIKE,
        time,
        size,
        Smoothness.C2,
        span,
        key=own_key,
        cause=(cause, np.array([key])),
    )
