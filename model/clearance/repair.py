"""Bending paths clear of all that they come too close to."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..analysis.problem import Problem, ProblemType
from ..analysis.problem_search import motion_problems
from ..arguments import checked
from ..arrays import Array, Flags, lengths
from ..curves.displacement import QuinticBasis, displaced
from ..curves.modes import Mode, among
from ..curves.spline import Spline, is_polyline
from ..curves.track import Track
from ..evaluation.sampling import EvaluatedObject, Sampler
from ..evaluation.scene import Scene
from ..evaluation.timed_object import Span
from ..fitting.recordings import is_recording
from ..runtime.jobs import report_progress
from ..scene.objects import TrackId
from .detour import Detour
from .obstacles import origins
from .surroundings import Surroundings
from .too_close import too_close

# How long before and after a stretch a detour may last, as multiples of the stretch. Each is tried
# until one is gentle: it adds no spike, breaks no limit, and adds no more acceleration than the
# path has there already, or than a little.
_LEAD_INS = (1.5, 3.0, 6.0, 15.0, 40.0, 150.0, 1000.0)
_GENTLE_ACCELERATION = 2.5  # m/s²
_SAMPLES, _MOST_LAPS, _MOST_NODES = 160, 12, 60
_SAME_TIME = 1e-3  # seconds
_MOST_PASSES = 4  # A timed path plays a little differently once it is bent, and needs another.


class Bent(NamedTuple):
    """A scene with its paths bent clear, and the problems that could not be mended."""

    scene: Scene
    remaining: list[Problem]


@checked
def bend_clear(
    scene: Scene,
    problems: Iterable[Problem] | None = None,
    *,
    separation: float | None = None,
    clearance: float | None = None,
) -> Bent:
    """Bend paths by the least C2 change, so that these problems, or all, are no longer too close.

    Keys that are clear keep their times and places, and locked objects stay as they are.
    """
    chosen = None if problems is None else [x for x in problems if x.needed is not None]

    def found(around: Surroundings, names: list[str] | None = None) -> list[Problem]:
        close = (x for x in too_close(around, names) if x.type == ProblemType.TOO_CLOSE)
        return [x for x in close if chosen is None or any(_alike(x, each) for each in chosen)]

    around = Surroundings(scene, separation, clearance)
    for _ in range(_MOST_PASSES):
        before, close = around, found(around)
        parties = [each.track.name for each in close] + [str(each.other) for each in close]
        names = [name for name in dict.fromkeys(parties) if name in around.movers]
        for done, name in enumerate(names):
            report_progress(done / len(names), name)
            for span in _joined(each.span for each in found(around, [name])):
                around = _bent(around, scene, name, span)
        if around is before:
            return Bent(around.scene, close)
    return Bent(around.scene, found(around))


def _alike(problem: Problem, other: Problem) -> bool:
    """Whether two problems are of the same two things, at overlapping times."""
    same = {problem.track.name, problem.other} == {other.track.name, other.other}
    return same and problem.span[0] <= other.span[1] and other.span[0] <= problem.span[1]


def _joined(spans: Iterable[Span]) -> list[Span]:
    """Spans in order, with those that overlap or nearly meet made one."""
    joined: list[Span] = []
    for start, stop in sorted(spans):
        if joined and start - joined[-1][1] <= stop - start:
            start, stop = joined[-1][0], max(stop, joined.pop()[1])
        joined.append((start, stop))
    return joined


def _overlap(around: Surroundings, name: str) -> float:
    """How much an object is too close in all: the sum of each stretch's depth times its length."""
    return sum(x.severity * (x.span[1] - x.span[0] + 1e-9) for x in too_close(around, [name]))


def _bent(around: Surroundings, original: Scene, name: str, span: Span) -> Surroundings:
    """The scene with a detour round one stretch, if one is found that truly helps."""
    lineage = around.evaluator[name].lineage
    carrier = next((each for each in lineage if each.authored.animates("position")), None)
    if carrier is None or carrier.authored.locked or lineage[0].authored.locked:
        return around
    track, best, before = carrier.authored.position, around, _overlap(around, name)
    assert track is not None
    spikes = _spikes(around.scene, name)
    for draft in _detours(around, name, carrier, span) if before else ():
        # The welds that earlier detours have added may move again.
        detour = _keeping_clear_keys(draft, original.track(TrackId(carrier.name, "position")))
        if (solved := _solved(around, carrier, track, detour)) is None:
            continue
        scene, change = solved
        changed = Surroundings(scene, around.separation, around.clearance)
        if _overlap(changed, name) < before:
            best = changed
            if _is_gentle(detour, change, track) and _spikes(scene, name) <= spikes:
                break
    return best


def _solved(
    around: Surroundings, carrier: EvaluatedObject, track: Spline, detour: Detour
) -> tuple[Scene, Array] | None:
    """The scene with a detour, and the change to the path.

    A timed path that is bent passes each place at another time, so it is solved again with those.
    """
    which, first, solved = TrackId(carrier.name, "position"), detour, None
    for _ in range(_MOST_PASSES if carrier.warp else 1):
        if (change := detour.solve()) is None:
            break
        path = _with_change(track, detour.basis, change)
        solved = around.scene.with_track(which, path), change
        bent = solved[0].played(carrier.name)
        later = bent.scene_times(first.key_times) - carrier.scene_times(first.key_times)
        if np.abs(first.times + later - detour.times).max() < _SAME_TIME:
            break
        detour = first.played_at(first.times + later)
    return solved


def _spikes(scene: Scene, name: str) -> int:
    """How many spikes and excesses over limits an object has."""
    found = motion_problems(scene, names=[name])
    return sum(each.type in (ProblemType.SPIKE, ProblemType.EXCESS) for each in found)


def _with_change(track: Spline, basis: QuinticBasis, change: Array) -> Spline:
    if not _is_samples(track):
        return displaced(track, basis, change)
    within = np.flatnonzero((track.times >= basis.nodes[0]) & (track.times <= basis.nodes[-1]))
    return track.shifted(within, basis.at(track.times[within]) @ change)


def _is_samples(track: Track) -> bool:
    """Whether its keys are only the samples of a recording, which all bend with the path."""
    return is_polyline(track) and is_recording(track)


def _is_gentle(detour: Detour, change: Array, track: Spline) -> bool:
    times = np.linspace(detour.basis.nodes[0], detour.basis.nodes[-1], _SAMPLES)
    added, own = (lengths(x).max() for x in (detour.basis.at(times, 2) @ change, track(times, 2)))
    return bool(added <= max(own, _GENTLE_ACCELERATION))


def _detours(
    around: Surroundings, name: str, carrier: EvaluatedObject, span: Span
) -> Iterator[Detour]:
    """Ever longer detours round a stretch, on the path of an object or of one that carries it."""
    track, close = carrier.authored.position, np.linspace(*span, _SAMPLES // 2)
    assert track is not None
    obstacles, keyed = list(around.obstacles_of(name)), _key_times(carrier, close)
    first, last, tried = float(keyed.min()), float(keyed.max()), set[Span]()
    for multiple in _LEAD_INS:
        lead = multiple * max(last - first, 1e-4 * float(np.ptp(track.times)))
        nodes = _nodes(track, first, last, lead)
        inner = track.holds[(track.times[:-1] < nodes[-1]) & (track.times[1:] > nodes[0])]
        if (window := (nodes[0], nodes[-1])) in tried or inner.any() or len(nodes) > _MOST_NODES:
            continue
        tried.add(window)
        near = np.linspace(
            max(2 * first - last, nodes[0]), min(2 * last - first, nodes[-1]), _SAMPLES
        )
        wanted = np.concatenate([np.linspace(*window, _SAMPLES), near, nodes])
        times = np.union1d(close, _when_played(around, carrier, wanted, span))
        key_times, sampler = _key_times(carrier, times), Sampler(times, 0)
        matrices = sampler.transform(carrier.parent).matrix if carrier.parent else np.eye(3)
        yield Detour(
            QuinticBasis(nodes),
            _free(track, nodes, (nodes >= first) & (nodes <= last)),
            min(lead, (nodes[-1] - nodes[0]) / 2) / 5,
            key_times.clip(*window),
            times,
            origins(around.evaluator[name], times),
            np.broadcast_to(matrices, (len(times), 3, 3)),
            (key_times >= first) & (key_times <= last),
            [each for each in obstacles if each[1] > 0 or each[0] in around.bounds],
        )


def _key_times(obj: EvaluatedObject, times: Array) -> Array:
    """The times within its position keys that play at some times of the scene."""
    track, keyed = obj.authored.position, obj.key_jet(times, 0, "right", "position")[0]
    assert track is not None
    return track.knots.wrapped(keyed, "right") if track.loop else keyed.clip(*track.times[[0, -1]])


def _when_played(around: Surroundings, obj: EvaluatedObject, keyed: Array, span: Span) -> Array:
    """When some times of an object's keys play: in a loop, in each of the laps nearest a span."""
    times = obj.scene_times(keyed)
    if lap := obj.lap("position"):
        period = lap[1] - lap[0]
        laps = (span[0] - lap[0]) // period + np.arange(_MOST_LAPS) - _MOST_LAPS // 2
        times = (times + period * laps[:, None]).ravel()
    return times[(times >= around.span[0]) & (times <= around.span[1])]


def _nodes(track: Spline, first: float, last: float, lead: float) -> Array:
    """Where a detour's pieces join: at the keys, and wherever it needs more freedom."""
    keys = track.times[[0, -1]] if _is_samples(track) else track.times
    ends = []
    for end in np.clip([first - lead, last + lead], keys[0], keys[-1]):
        outside = keys[(keys < first) if end < first else (keys > last)]
        snaps = len(outside) and np.abs(outside - end).min() < lead / 2
        ends.append(outside[np.abs(outside - end).argmin()] if snaps else end)
    nodes = np.union1d(ends, keys[(keys > ends[0]) & (keys < ends[1])])
    for time in (first + last) / 2, first, last:
        if np.abs(nodes - time).min() > max(0.3 * (last - first), 0.1 * min(lead, np.ptp(ends))):
            nodes = np.union1d(nodes, time)
    if track.retimed:
        # A cut turns a segment's eases into its shape, to which a change can be added.
        whole = np.isin(nodes[:-1], keys) & np.isin(nodes[1:], keys)
        nodes = np.union1d(nodes, (nodes[:-1] + nodes[1:])[whole] / 2)
    return nodes


def _free(track: Spline, nodes: Array, within: Flags) -> Flags:
    """Which of the value, velocity and acceleration at each node may change."""
    free = np.ones((len(nodes), 3), bool)
    resting = among(track.modes, Mode.REST, Mode.STEP) | (track.eases == 1)
    free[np.isin(nodes, track.times[resting]), 1:] = False
    free[[0, -1]] = False
    free[[0, -1], 0] = within[[0, -1]] & (not track.loop)
    return free.ravel()


def _keeping_clear_keys(detour: Detour, track: Track) -> Detour:
    """The detour, with no change of place at any key that is clear already."""
    close = detour.too_close(detour.times)
    nodes, free = detour.basis.nodes, detour.free.copy()
    at_node = np.abs(detour.key_times - nodes[:, None]) <= 1e-6 * np.ptp(nodes)
    keys = np.isin(nodes, track.times[[0, -1]] if _is_samples(track) else track.times)
    free[::3] &= ~keys | (at_node & close).any(axis=1)
    return replace(detour, free=free, to_clear=detour.to_clear & close)
