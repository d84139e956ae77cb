"""The list of every jolt and spike in a scene, and of every excess over a limit."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain

import numpy as np

from ..arrays import Indices
from ..curves.bundle import bundle_up
from ..curves.knots import SIDES
from ..evaluation.evaluator import evaluate
from ..evaluation.scene import Scene
from ..runtime.garbage import collection_paused
from ..runtime.jobs import interruptible
from ..scene.channels import CHANNELS
from ..scene.names import listed
from ..scene.objects import SceneObject, TrackId
from ..timing.settings import Limits
from .channel_motion import POSE_CHANNELS
from .continuity import Smoothness, SmoothnessName
from .joints import Joints, cannot_jolt, joints_of
from .limit_excesses import excesses
from .problem import MOST_LISTED, Problem, ProblemType
from .shake import shake_of
from .spikes import SpikeSearch

# For a gap, and for the classes C0, G1 and C1: the lowest derivative that jumps.
_JUMPING_ORDERS = np.array([0, 1, 1, 2])
_NO_LIMITS = Limits()
_RANKS = {kind: rank for rank, kind in enumerate(ProblemType)}


@collection_paused()
def motion_problems(
    scene: Scene,
    require: Smoothness | SmoothnessName = Smoothness.C2,
    names: Iterable[str] | None = None,
    limits: Limits | None = None,
) -> list[Problem]:
    """What plays less smoothly than required, spikes or is over a limit, worst first."""
    require, evaluator, span = Smoothness.of(require), evaluate(scene), (scene.start, scene.stop)
    judged, parents = list(_checked_objects(scene, listed(names), limits)), scene.outline.children

    def inputs(obj: SceneObject, asked: Limits) -> object:
        """All that an object's problems depend on, apart from how it plays."""
        return require, asked, span, obj.name in parents

    def search_for(obj: SceneObject, asked: Limits) -> list[Problem]:
        found = [*_jolts_of(scene, obj, require), *_excesses_of(scene, obj, asked)]
        for which in (TrackId(obj.name, channel) for channel in POSE_CHANNELS):
            # Each peak of a shake would be a spike too.
            found += shake_of(scene, which) or search.spikes(which, asked)
        return found

    known = {
        obj.name: evaluator.known("problems", obj.name, inputs(obj, asked))
        for obj, asked in interruptible(judged)
    }
    fresh = [(obj, asked) for obj, asked in judged if known[obj.name] is None]
    search = SpikeSearch(
        scene, (TrackId(x.name, c) for x, _ in interruptible(fresh) for c in POSE_CHANNELS)
    )
    for obj, asked in interruptible(fresh):
        work = partial(search_for, obj, asked)
        known[obj.name] = evaluator.derived("problems", obj.name, inputs(obj, asked), work)
    return worst_first(chain.from_iterable(known.values()))


def find_excesses(scene: Scene, names: list[str] | None, limits: Limits) -> list[Problem]:
    """Those of `motion_problems` that are over a limit."""
    judged = _checked_objects(scene, names, limits)
    return worst_first(each for obj, asked in judged for each in _excesses_of(scene, obj, asked))


def repairable(
    scene: Scene, to: Smoothness = Smoothness.C2, names: Iterable[str] | None = None
) -> list[Problem]:
    """Every jolt, with those that a motion timed by its limits hides by stopping at them."""
    names = listed(names)
    objects = scene.without_references() if names is None else scene.only(names)
    bundle_up(track for obj in objects for track in obj.tracks.values())
    problems = worst_first(each for obj in objects for each in _jolts_of(scene, obj, to))
    for name in scene.by_name if names is None else names:
        if (warp := scene.played(name).warp) and len(warp.corners):
            plain = replace(scene[name].unconstrained(), timing=None)
            keyed = scene.with_object(plain).changed(end=None)
            problems += [
                replace(each, standstill=None)
                for each in _jolts_of(keyed, plain, to)
                if len(each.keys) and each.smoothness > Smoothness.GAP and not _at_end(keyed, each)
            ]
    return problems


def count_repaired(before: Iterable[Problem], after: Iterable[Problem]) -> int:
    """How many problems have gone. New ones on another track do not count against that."""
    counts = Counter[TrackId]()
    for sign, problems in ((1, before), (-1, after)):
        for each in problems:
            counts[each.track] += sign * each.count
    return (+counts).total()


def worst_first(problems: Iterable[Problem]) -> list[Problem]:
    """Problems in the order of their kinds, and then of their sizes."""
    # One sort by all four would hold the interpreter for long, as tuples are slow to compare.
    ranked = sorted(problems, key=lambda p: p.time)
    ranked.sort(key=lambda p: -p.severity)
    ranked.sort(key=lambda p: p.track.channel)
    ranked.sort(key=lambda p: _RANKS[p.type])
    return ranked


def _at_end(scene: Scene, problem: Problem) -> bool:
    track = scene.track(problem.track)
    return not track.loop and problem.key in (0, len(track) - 1)


def _checked_objects(
    scene: Scene, names: list[str] | None, limits: Limits | None
) -> Iterator[tuple[SceneObject, Limits]]:
    """Each object to check, with those of the given limits that apply to it."""
    for obj in scene.without_references() if names is None else scene.only(names):
        yield obj, limits if limits and _takes_given_limits(obj, names) else _NO_LIMITS


def _excesses_of(scene: Scene, obj: SceneObject, asked: Limits) -> list[Problem]:
    if not (obj.limits.given or asked.given):
        return []
    applying = {limit.name: limit for limit in (*obj.limits.given, *asked.given)}
    return list(excesses(scene, obj.name, list(applying.values())))


def _takes_given_limits(obj: SceneObject, names: list[str] | None) -> bool:
    """Whether limits that are given for the whole check apply to an object.

    Unless it is named, a child that sits still on its parent would only repeat its excesses.
    """
    if names is not None:
        return obj.name in names
    if obj.parent is None or obj.tracks or obj.constraints:
        return True
    return any(obj.rest.position) or any(obj.pivot)


def _jolts_of(scene: Scene, obj: SceneObject, require: Smoothness) -> Iterator[Problem]:
    """The jolts of all of an object's channels.

    A scale that moves no other object, nor its own origin, need only start and end at rest.
    """
    for channel in (c for c, traits in CHANNELS.items() if traits.checked and obj.has_channel(c)):
        which = TrackId(obj.name, channel)
        if not cannot_jolt(scene, which) and (joints := joints_of(scene, which)):
            rows = joints.failing(required_class(scene, which, require))
            rows = rows[~joints.intended[rows]]
            if channel == "scale" and not (scene.children(obj.name) or any(obj.pivot)):
                rows = rows[joints.measured.ends[rows] & (joints.measured.gaps[rows] == 0)]
            if len(rows):
                yield from _jolts(which, joints, rows)


def required_class(scene: Scene, which: TrackId, require: Smoothness) -> Smoothness:
    """The class that a track needs, for the world to see `require`.

    A parent's own velocity makes a kink out of a mere change of speed.
    """
    if require != Smoothness.G1:
        return require
    carried = scene.played(which.name).carried
    return Smoothness.C1 if carried or which.channel not in POSE_CHANNELS else require


def _jolts(which: TrackId, joints: Joints, failing: Indices) -> Iterator[Problem]:
    """A problem for each failing joint, or one for all of a kind where there are too many."""
    measured = joints.measured
    kinds = 2 * _JUMPING_ORDERS[measured.classes[failing]] + ~measured.ends[failing]
    for kind in np.bincount(kinds).nonzero()[0].tolist():
        if len(rows := failing[kinds == kind]) > MOST_LISTED:
            yield _problem(which, joints, rows, int(rows[measured.jumps[rows, kind // 2].argmax()]))
        else:
            yield from (_problem(which, joints, np.array([row]), row) for row in rows.tolist())


def _problem(which: TrackId, joints: Joints, run: Indices, worst: int) -> Problem:
    """The row that stands for some joints, named and sized by the worst of them."""
    measured = joints.measured
    smoothness, (gap, velocity, acceleration) = measured[worst], measured.jumps[worst].tolist()
    # Of a row that stands for many jolts, one standstill says nothing.
    still = measured.still[worst].tolist() if len(run) == 1 and smoothness > Smoothness.GAP else []
    kink, times = measured.kinks[worst], joints.times[run]
    if gap:
        kind, size = ProblemType.OPEN_LOOP if worst == joints.open_seam else ProblemType.GAP, gap
    elif velocity and any(still):
        kind, size = ProblemType.DEAD_START if still[0] else ProblemType.DEAD_STOP, velocity
    elif kink and which.channel in POSE_CHANNELS:
        kind, size = ProblemType.KINK, kink
    elif velocity:
        kind, size = ProblemType.VELOCITY, velocity
    else:
        kind, size = ProblemType.ACCELERATION, acceleration
    causes = {track: keys[run] for track, keys in joints.keys.items() if keys[worst] >= 0}
    own = joints.keys[which][run] if which in joints.keys else np.full(len(run), -1)
    return Problem(
        which,
        kind,
        float(joints.times[worst]),
        float(size),
        smoothness,
        (float(times[times.argmin()]), float(times[times.argmax()])),
        len(run),
        int(joints.keys[which][worst]) if which in causes else None,
        np.sort(own[joints.mendable[run] & (own >= 0)]),
        cause=next(((track, keys[keys >= 0]) for track, keys in causes.items()), None),
        standstill=SIDES[still.index(True)] if any(still) else None,
    )
