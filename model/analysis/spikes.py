"""Spikes: brief accelerations far above the rest of a move.

A move is a stretch of motion between two holds, and each is judged by itself. Every term of the
rule is a ratio of like quantities, so scaling space or time changes no verdict. The constants are
empirical: they pass eased moves and paths drawn by hand, and catch a key that is out of step.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..arrays import Array, Flags, Indices, lengths
from ..curves.modes import Mode, among
from ..curves.sampling_grids import knots_between, with_peaks
from ..curves.spline import Spline
from ..evaluation.scene import Scene
from ..scene.objects import TrackId
from ..timing.settings import Limits
from .continuity import TOLERANCE, Smoothness
from .excesses import ALLOWANCE
from .extremes import key_times, telling_times
from .problem import MOST_LISTED, Jolt, Problem
from .sources import (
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
# Two cells come close to a quintic's two peaks. More are cheap where there are few intervals.
_CELLS, _FEW_CELLS, _FEW_INTERVALS = 6, 2, 100
_MOST_INTERVALS, _EVEN_INTERVALS = 2000, 200


def spikes(scene: Scene, which: TrackId, limits: Limits | None = None) -> list[Problem]:
    """The spikes of a position or rotation, less those that are intended or within a limit.

    `limits` replace like ones of the object.
    """
    if (knots := _knots(scene, which)) is None:
        return []
    steps = np.diff(knots)[:, None]
    cells = _CELLS if len(steps) <= _FEW_INTERVALS or is_layered(scene, which) else _FEW_CELLS
    places = np.append(0, (np.arange(cells) + 0.5) / cells)
    times = np.append(knots[:-1, None] + steps * places, knots[-1])
    weights = np.append(steps * (places > 0) / cells, 0)
    speeds, accelerations, least = _sizes(scene, which, times)
    if not (bursts := list(_bursts(times, weights, speeds, accelerations, least))):
        return []

    def size_at(moments: Array) -> Array:
        return lengths(world_jet(scene, which, moments, "right")[2])

    in_world, floors = size_at(times), np.full(len(times), np.inf)
    for _, burst in bursts:
        floors[burst] = in_world[burst].max() / 2
    moments, peaks = with_peaks(size_at, times, in_world, floors)
    limit = "turn_acceleration" if which.channel == "rotation" else "acceleration"
    allowed = getattr(limits, limit, None) or getattr(scene[which.name].limits, limit) or 0.0
    found = []
    for move, burst in bursts:
        top = burst.start + int(peaks[burst].argmax())
        # Its parents may move it so much more that it is lost among the rest.
        usual = _quantile(in_world[move], weights[move], 0.5)
        if peaks[top] > max(FACTOR * usual, allowed * (1 + ALLOWANCE)):
            first, last = times[burst][[0, -1]].tolist()
            found.append(
                Problem(
                    which,
                    Jolt.SPIKE,
                    float(moments[top]),
                    float(peaks[top]),
                    Smoothness.C2,
                    (first, last),
                )
            )
    return _unintended(scene, which, found)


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
    if constraint := played.constraint_on(which.channel):
        found.append(constraint.grid[:: 1 + len(constraint.grid) // _MOST_INTERVALS])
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
        matrix = scene.transform(parents[0].name, times[len(times) // 2]).matrix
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
            yield move, slice(max(burst[0] - 1, 0), burst[-1] + 2)


def _unintended(scene: Scene, which: TrackId, found: list[Problem]) -> list[Problem]:
    """The spikes with no intended key within or nearest to them. The nearest is their cause."""
    played = {
        each: key_times(scene.played(each.name), each.channel) for each in sources(scene, which)
    }
    kept = []
    for spike in found:
        nearest, meant = [], False
        for each, times in played.items():
            away, track = times - spike.time, scene.track(each)
            if track.loop and (period := np.ptp(times)):
                away = (away + period / 2) % period - period / 2
            key, marked = int(np.abs(away).argmin()), spike.time + away[track.intended]
            meant |= bool(
                track.intended[key] or ((marked >= spike.span[0]) & (marked <= spike.span[1])).any()
            )
            nearest.append((abs(away[key]), each, key))
        _, cause, key = min(nearest, key=lambda entry: entry[0])
        if not meant:
            kept.append(
                replace(spike, key=key if cause == which else None, cause=(cause, np.array([key])))
            )
    if len(kept) <= MOST_LISTED:
        return kept
    worst = max(kept, key=lambda spike: spike.size)
    return [replace(worst, span=(kept[0].span[0], kept[-1].span[1]), count=len(kept))]
