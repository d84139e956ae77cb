"""Spikes: brief accelerations far above the rest of a move.

A move is a stretch of motion between two holds, and each is judged by itself. Every term of the
rule is a ratio of like quantities, so scaling space or time changes no verdict. The constants are
empirical: they pass eased moves and paths drawn by hand, and catch a key that is out of step.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise, starmap

import numpy as np

from ..arrays import Array, Flags, Indices, lengths, runs_of
from ..curves.bundle import FEWEST_TRACKS, Bundle, bundle_up, member_of
from ..curves.jets import Jet
from ..curves.modes import Mode
from ..curves.resampling import FixedTimes, resampled, same_knots_between
from ..curves.sampling_grids import distinct, with_peaks
from ..curves.spline import Spline
from ..curves.track import Track
from ..evaluation.scene import Scene
from ..runtime.jobs import interruptible
from ..scene.objects import TrackId
from ..timing.settings import Limits
from .channel_motion import ChannelMotion, resolution, without_shake
from .continuity import TOLERANCE, Smoothness
from .decimation import peak_times
from .limit_excesses import ALLOWANCE
from .problem import MOST_LISTED, Problem, ProblemType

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
# A move that is far below its peak for no more of its time than this has no spike, which shows with
# no sorting for the median. A tie is left to that closer look.
_NEARLY_HALF = 0.499

# Each interval is sampled at its start, to find stops, and in the middles of equal cells.
# Two cells come close to a quintic's two peaks. More are cheap where there are few intervals.
_CELLS, _FEW_CELLS, _FEW_INTERVALS = 6, 2, 100
# Beyond the first of these, keys are not all looked at, and the rest is sampled evenly.
_MOST_INTERVALS, _EVEN_INTERVALS = 2000, 200
_PLACES = {cells: np.append(0, (np.arange(cells) + 0.5) / cells) for cells in (_CELLS, _FEW_CELLS)}
_STRAIGHT = frozenset((Mode.LINEAR, Mode.STEP))

# Some times, the seconds that each stands for, and a channel's own values and rates.
_Samples = tuple[Array, Array, Jet]


def spikes(scene: Scene, which: TrackId, limits: Limits | None = None) -> list[Problem]:
    """The spikes of a position or rotation, less those that are intended or within a limit.

    `limits` replace like ones of the object.
    """
    return SpikeSearch(scene, [which]).spikes(which, limits)


class SpikeSearch:
    """Looks for the spikes of many channels, and samples their short tracks together."""

    def __init__(self, scene: Scene, channels: Iterable[TrackId]) -> None:
        self._scene = without_shake(scene)
        self._motions = {each: ChannelMotion(self._scene, each) for each in channels}
        many = len(self._motions) >= FEWEST_TRACKS
        self._unsampled = _by_bundle(self._motions.values()) if many else {}
        # What was found with the bundle: the samples to look into, or None if it has no spike.
        self._sampled: dict[TrackId, _Samples | None] = {}

    def spikes(self, which: TrackId, limits: Limits | None = None) -> list[Problem]:
        """What the function `spikes` gives, for one of its channels."""
        motion, scene = self._motions[which], self._scene

        def search() -> list[Problem]:
            samples = self._samples(motion)
            return _unintended_spikes(motion, *samples) if samples else []

        if motion.keyed and not (motion.layered or motion.enclosed):
            # They depend on this track alone, so an edit to any other need not look for them again.
            found = motion.track.latest("spikes", (which, scene.start, scene.stop), search)
        else:
            found = search()
        limit = "turn_acceleration" if which.channel == "rotation" else "acceleration"
        allowed = getattr(limits, limit, None) or getattr(scene[which.name].limits, limit) or 0.0
        found = [spike for spike in found if spike.size > allowed * (1 + ALLOWANCE)]
        if len(found) <= MOST_LISTED:
            return found
        worst = max(found, key=lambda spike: spike.size)
        return [replace(worst, span=(found[0].span[0], found[-1].span[1]), count=len(found))]

    def _samples(self, motion: ChannelMotion) -> _Samples | None:
        if motion.keyed and (member := member_of(motion.track)):
            self._sample_bundle(member.bundle)
        if motion.which in self._sampled:
            return self._sampled.pop(motion.which)
        if (knots := _knots(motion)) is None:
            return None
        if motion.layered:
            times, weights = _grid(knots, _CELLS)
            return times, weights, motion.own_jet(times)
        if len(track := motion.track) < _MOST_INTERVALS:
            fixed, weights = _fixed_grid(knots.tobytes())
            times, jet = fixed.times, fixed.jet(track, 2)
        else:
            times, weights = _grid(knots)
            jet = resampled(track, times, 2, "spikes")
        return times, weights, [track.values, *track.rates_of(jet)]

    def _sample_bundle(self, bundle: Bundle) -> None:
        found = []
        for motion, number in self._unsampled.pop(bundle, ()):
            self._sampled[motion.which] = None
            if (knots := _knots(motion)) is not None:
                found.append((motion, number, *_grid(knots)))
        if not found:
            return
        motions, numbers, times, weights = zip(*found, strict=True)
        counts = np.array([len(each) for each in times])
        rates = bundle.rates(np.repeat(numbers, counts), np.concatenate(times))
        uneven = _are_uneven(counts, np.concatenate(weights), *map(lengths, rates)).tolist()
        for place, rows in enumerate(starmap(slice, pairwise([0, *counts.cumsum().tolist()]))):
            if uneven[place] or _is_stretched(motions[place]):
                jet = [motions[place].track.values, *(each[rows] for each in rates)]
                self._sampled[motions[place].which] = times[place], weights[place], jet


def _by_bundle(motions: Iterable[ChannelMotion]) -> dict[Bundle, list[tuple[ChannelMotion, int]]]:
    """Bundle the tracks of some channels, and list the channels in each with their numbers."""
    keyed = [each for each in interruptible(motions) if each.keyed and not each.layered]
    bundle_up(each.track for each in keyed)
    members = defaultdict(list)
    for motion in interruptible(keyed):
        if member := member_of(motion.track):
            members[member.bundle].append((motion, member.number))
    return members


def _are_uneven(counts: Indices, weights: Array, speeds: Array, accelerations: Array) -> Flags:
    """Which of some tracks have a move whose peak may be `FACTOR` times its median acceleration.

    Their samples lie end to end. This needs no sorting, and spares most tracks a closer look.
    """
    firsts = counts.cumsum() - counts
    moving = _in_moves(speeds, np.maximum.reduceat(speeds, firsts).repeat(counts), weights)
    borders = np.append(True, moving[1:] != moving[:-1])
    borders[firsts] = True
    starts, runs = borders.nonzero()[0], borders.cumsum() - 1
    low = FACTOR * accelerations < np.maximum.reduceat(accelerations, starts)[runs]
    mostly_low = np.bincount(runs, weights * low) > _NEARLY_HALF * np.bincount(runs, weights)
    return np.logical_or.reduceat(mostly_low & moving[starts], runs[firsts])


def _in_moves(speeds: Array, top_speeds: Array, weights: Array) -> Flags:
    """Which samples belong to a move. A stop that takes no time does not end one."""
    return (speeds > TOLERANCE * top_speeds) | (weights == 0)


@lru_cache(4)
def _fixed_grid(knots: bytes) -> tuple[FixedTimes, Array]:
    """A `_grid` that is kept, as a drag asks for the same one at each step."""
    times, weights = _grid(np.frombuffer(knots))
    return FixedTimes(times), weights


def _grid(knots: Array, fewest_cells: int = _FEW_CELLS) -> tuple[Array, Array]:
    """The times to sample, and the seconds that each stands for."""
    steps = np.zeros((len(knots), 1))  # The last knot is sampled too, and stands for no time.
    steps[:-1, 0] = knots[1:] - knots[:-1]
    cells = _CELLS if len(knots) - 1 <= _FEW_INTERVALS else fewest_cells
    times, weights = knots[:, None] + steps * _PLACES[cells], steps * (_PLACES[cells] > 0) / cells
    return times.ravel()[:-cells], weights.ravel()[:-cells]


def _unintended_spikes(
    motion: ChannelMotion, times: Array, weights: Array, jet: Jet
) -> list[Problem]:
    plain = not (motion.layered or motion.enclosed)
    values, speeds, accelerations = _own_motion(motion, times, jet)
    if not (bursts := list(_bursts(times, weights, values, speeds, accelerations))):
        return []

    def size_at(moments: Array) -> Array:
        return lengths(motion.track.rates(moments)[1] if plain else motion.world_jet(moments)[2])

    in_world = size_at(times) if motion.enclosed else accelerations
    floors = np.full(len(times), np.inf)
    for _, burst in bursts:
        floors[burst] = in_world[burst].max() / 2
    moments, peaks = with_peaks(size_at, times, in_world, floors)
    found = []
    for move, burst in bursts:
        top = burst.start + int(peaks[burst].argmax())
        # Its parents may move it so much more that it is lost among the rest.
        if motion.enclosed and peaks[top] <= FACTOR * _quantile(in_world[move], weights[move], 0.5):
            continue
        span = float(times[burst][0]), float(times[burst][-1])
        time, size = float(moments[top]), float(peaks[top])
        spike = Problem(motion.which, ProblemType.SPIKE, time, size, Smoothness.C2, span)
        if unintended := _with_cause(motion, spike):
            found.append(unintended)
    return found


def _knots(motion: ChannelMotion) -> Array | None:
    """Times between which no spike can hide, or None if the channel never accelerates."""
    if not (motion.sources if motion.layered else motion.keyed and _is_curved(motion.track)):
        return None
    start, stop = motion.scene.start, motion.scene.stop
    if lap := motion.lap:
        stop = min(stop, start + lap[1] - lap[0])
    if stop <= start:
        return None
    knots = same_knots_between(motion.timelines, start, stop, _MOST_INTERVALS)
    if knots is not None and not motion.constraint:
        return knots
    if knots is None:
        # Among very many keys, only those round the sharpest bends are looked at closely.
        knots = np.linspace(start, stop, _EVEN_INTERVALS + 1)
        for each in motion.sources:
            keys = np.sort(each.key_times)
            bends = peak_times(each.obj, each.which.channel, (start, stop), 2)
            near = np.append(keys.searchsorted(bends), [0, len(keys)])[:, None] + np.arange(-1, 3)
            knots = np.append(knots, keys[near.clip(0, len(keys) - 1)])
    if motion.constraint:
        grid = motion.constraint.grid
        knots = np.append(knots, grid[:: 1 + len(grid) // _MOST_INTERVALS])
    return distinct(knots.clip(start, stop))


def _is_curved(track: Track) -> bool:
    """False for straight lines and steps, as in a recording, which only jolt at their keys."""
    raised = isinstance(track, Spline) and track.inner.size > 0
    return raised or track.retimed or not track.used_modes <= _STRAIGHT


def _own_motion(motion: ChannelMotion, times: Array, jet: Jet) -> tuple[Array, Array, Array]:
    """The channel's own values, and the sizes of its velocities and accelerations."""
    if _is_stretched(motion):
        matrix = motion.obj.parent_transform(times[len(times) // 2]).matrix
        jet = [part @ matrix.T for part in jet]
    return jet[0], lengths(jet[1]), lengths(jet[2])


def _is_stretched(motion: ChannelMotion) -> bool:
    """Whether it is a path that a parent may scale more along one axis than along another."""
    if motion.obj.parent is None or motion.which.channel != "position":
        return False
    parents = [each.authored for each in motion.obj.lineage[1:]]
    return any(each.scale or len(set(each.rest.scale)) > 1 for each in parents)


def _quantile(values: Array, weights: Array, share: float) -> float:
    """The value that is not exceeded for a share of the total weight."""
    order = values.argsort()
    passed = weights[order].cumsum()
    return float(values[order[passed.searchsorted(share * passed[-1])]])


def _bursts(
    times: Array, weights: Array, values: Array, speeds: Array, accelerations: Array
) -> Iterator[tuple[slice, slice]]:
    """The samples of a move and those of a spike within it, for each spike."""
    top_speed = speeds.max()
    least, stops = None, None
    for first, end in runs_of(_in_moves(speeds, top_speed, weights)).tolist():
        move = slice(first, end)
        duration = weights[move].sum()
        low = weights[move].dot(FACTOR * accelerations[move] < accelerations[move].max())
        if low <= _NEARLY_HALF * duration:
            continue
        least = resolution(values) if least is None else least
        if speeds[move] @ weights[move] <= least:
            continue
        over = accelerations[move] > FACTOR * _quantile(accelerations[move], weights[move], 0.5)
        if stops is None:
            stops = np.concatenate([[-np.inf], times[speeds <= TOLERANCE * top_speed], [np.inf]])
        following = stops.searchsorted(times[move])
        to_stop = np.minimum(stops[following] - times[move], times[move] - stops[following - 1])
        gains = accelerations[move] * np.minimum(to_stop, _HORIZON * duration)
        rows = np.flatnonzero(
            over & (gains > _GAIN * _quantile(speeds[move], weights[move], _CRUISE))
        )
        if not len(rows) or weights[first + rows].sum() > _BRIEF * duration:
            continue
        apart = np.diff(times[first + rows]) > _BRIEF / 4 * duration
        for burst in np.split(first + rows, np.flatnonzero(apart) + 1):
            yield move, slice(max(burst[0] - 1, 0), burst[-1] + 2)


def _with_cause(motion: ChannelMotion, spike: Problem) -> Problem | None:
    """The spike with the nearest key as its cause, or None if that or one within it is intended."""
    nearest = []
    for source in motion.sources:
        away, track = source.key_times - spike.time, source.track
        if track.loop and (period := np.ptp(away)):
            away = (away + period / 2) % period - period / 2
        key, marked = int(np.abs(away).argmin()), spike.time + away[track.intended]
        if track.intended[key] or ((marked >= spike.span[0]) & (marked <= spike.span[1])).any():
            return None
        nearest.append((abs(away[key]), source.which, key))
    _, cause, key = min(nearest, key=lambda entry: entry[0])
    return replace(spike, key=key if cause == spike.track else None, cause=(cause, np.array([key])))
