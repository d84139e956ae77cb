"""Repairing jolts by least squares: with the least change, or with the least acceleration."""

from collections.abc import Iterable
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from ..analysis.channel_motion import ChannelMotion, dependency_delays
from ..analysis.continuity import Smoothness, SmoothnessName, continuity
from ..analysis.problem import Problem
from ..analysis.problem_search import count_repaired, repairable, required_class
from ..arrays import Array, Flags, Indices, dot, lengths, unit
from ..curves.bundle import bundle_up
from ..curves.key_modes import uneased_rates_at
from ..curves.knots import Side
from ..curves.least_acceleration import least_acceleration
from ..curves.least_change import least_change
from ..curves.modes import SOLVED_TOGETHER, Mode, among
from ..curves.neighbours import per_side
from ..curves.segments import Segments, no_inner_points
from ..curves.spline import Spline
from ..curves.spline_edits import with_inner_points_of
from ..curves.track import OUT, Track
from ..errors import WeldlineError
from ..evaluation.bare_tracks import SceneOrSpline, edit_of_track
from ..evaluation.scene import Scene
from ..fitting.trial_keys import still_segments
from ..rotation.spline import QuaternionSpline
from ..scene.names import unique_names
from ..scene.objects import SceneObject, TrackId
from .easing_ends import needs_timing_ease, with_straight_end, with_timing_eases

RepairMethod = Literal["least-change", "gentlest"]

# For each class: the mode that keeps it, and how many derivatives that takes.
_MODE_FOR = np.array([Mode.CORNER, Mode.CORNER, Mode.ALIGNED, Mode.C1, Mode.C2], np.uint8)
_COUNT_FOR = np.array([0, 0, 1, 1, 2])
_MOST_ROUNDS = 8  # a safeguard: a second round is already rare


def repair(
    scene: SceneOrSpline,
    to: Smoothness | SmoothnessName = Smoothness.C2,
    problems: Iterable[Problem] | None = None,
    method: RepairMethod = "least-change",
) -> SceneOrSpline:
    """Repair these problems, or all, up to the continuity class `to`.

    Keys keep their times and poses. Gaps stay, as closing one would move a key. The `method`
    "least-change" stays nearest to the old motion, and "gentlest" accelerates least.
    Given a bare spline, it returns one.
    """
    if isinstance(scene, Spline | QuaternionSpline):
        return edit_of_track(scene, lambda alone: repair(alone, to, problems, method))
    if method not in get_args(RepairMethod):
        raise WeldlineError(f"the method must be least-change or gentlest, not {method!r}")
    to = Smoothness.of(to)
    found = repairable(scene, to) if problems is None else _with_causes(scene, to, list(problems))
    scene, keyed = _timing_eased(scene, to, found)
    chosen: dict[TrackId, Flags] = {}
    for problem in (each for each in keyed if len(each.keys)):
        keys = chosen.setdefault(problem.track, np.zeros(len(scene.track(problem.track)), bool))
        keys[problem.keys] = True
    objects, timed = dict(scene.by_name), dict[TrackId, Track]()
    for which, track in _repaired(scene, chosen, to, method).items():
        if which.channel == "position" and (aim := scene[which.name].aim) and aim.follows_path:
            # The aim is C2 only where the path is C3, which a pinned neighbour would not be.
            neighbours = (scene.track(which).modes == Mode.MIN_JERK) & ~chosen[which]
            track = track.updated(np.flatnonzero(neighbours), modes=Mode.MIN_JERK)
        if scene.played(which.name).warp:
            timed[which] = track
        else:
            objects[which.name] = objects[which.name].with_track(which.channel, track)
    if len(timed) < len(chosen):
        scene = scene.with_objects(objects.values())
    for which, track in timed.items():
        scene = _if_better(scene, scene.with_track(which, track), which.name, to)
    for name in dict.fromkeys(each.track.name for each in found if each.standstill):
        for last in False, True:
            scene = _if_better(scene, with_straight_end(scene, name, last), name, to)
    return _leaders_eased(scene, to, found, method)


def _leaders_eased(
    scene: Scene, to: Smoothness, problems: list[Problem], method: RepairMethod
) -> Scene:
    """Ease the start of a leader that is in motion as the scene starts, if a follower feels that.

    It is no problem of the leader's own, so it is repaired in a scene that starts earlier.
    """
    leaders = [
        name
        for each in problems
        if each.standstill and scene.played(each.track.name).constraints
        for name, delay in dependency_delays(scene, each.track.name).items()
        if delay and np.isclose(each.time - delay, scene.start)
    ]
    if not leaders:
        return scene
    (name,) = unique_names(["Earlier"], scene.by_name)
    earlier = scene.with_object(SceneObject(name, Spline.through([scene.start - 1], [(0, 0, 0)])))
    starts = [
        each for each in repairable(earlier, to, leaders) if np.isclose(each.time, scene.start)
    ]
    eased = repair(earlier, to, starts, method)
    return eased.with_objects(each for each in eased if each.name != name)


def _timing_eased(
    scene: Scene, to: Smoothness, problems: list[Problem]
) -> tuple[Scene, list[Problem]]:
    """The scene with the eases that its constant speeds need, and the problems that are left."""
    sides: dict[str, set[Side]] = {}
    eased = set[tuple[str, float]]()
    for each in problems:
        if each.standstill and needs_timing_ease(scene, each):
            sides.setdefault(each.track.name, set()).add(each.standstill)
            eased.add((each.track.name, each.time))
    for name, wanted in sides.items():
        changed = with_timing_eases(scene, name, wanted)
        reverse = bool((timing := changed[name].timing) and timing.reverse)
        for side in wanted:
            changed = with_straight_end(changed, name, (side == "right") != reverse)
        scene = _if_better(scene, changed, name, to)
    # The object's other tracks come to rest with the one that sets its pace.
    return scene, [
        each for each in problems if not (each.standstill and (each.track.name, each.time) in eased)
    ]


def _with_causes(scene: Scene, to: Smoothness, problems: list[Problem]) -> list[Problem]:
    """An aim starts or stops dead, and a follower jolts, because something else does.

    That cause is repaired too.
    """
    caused = [
        each
        for each in problems
        if (each.standstill or scene[each.track.name].follow)
        and ChannelMotion(scene, each.track).constraint
    ]
    times = np.array(
        [
            each.time - delay
            for each in caused
            for delay in set(dependency_delays(scene, each.track.name).values())
        ]
    )
    behind = repairable(scene, to, [each.track.name for each in caused]) if caused else []
    return problems + [each for each in behind if np.isclose(each.time, times, 1e-12).any()]


def _if_better(scene: Scene, changed: Scene, name: str, to: Smoothness) -> Scene:
    """The changed scene if it mends a problem: under a timing or an aim, a change may not."""
    if changed is scene:
        return scene
    before, after = (repairable(each, to, [name]) for each in (scene, changed))
    return changed if count_repaired(before, after) else scene


def _classes(track: Track, chosen: Flags) -> NDArray[np.uint8]:
    """Each key's class, where a chosen end must also join the standstill beyond it."""
    return continuity(track).with_standstill_beyond(chosen).classes


def _repaired(
    scene: Scene, chosen: dict[TrackId, Flags], to: Smoothness, method: RepairMethod
) -> dict[TrackId, Track]:
    """Some tracks with their chosen keys repaired. Each round measures them all together."""
    tracks, wanted = {which: scene.track(which) for which in chosen}, dict[TrackId, Indices]()
    for which, track in tracks.items():
        before = _classes(track, keys := chosen[which])
        if track.loop:
            keys[[0, -1]] = keys[0] | keys[-1]
        raised = np.maximum(before, required_class(scene, which, to))
        wanted[which] = np.where(keys & (before > Smoothness.GAP), raised, before)
        wanted[which][track.intended] = np.minimum(before, Smoothness.C0)[track.intended]
    # One round nearly always does it. More are for a key that was smooth only by chance, and for
    # one that turns right back, which has no direction to share.
    for attempt in range(_MOST_ROUNDS):
        bundle_up(tracks[which] for which in wanted)
        for which, levels in list(wanted.items()):
            failing = _classes(track := tracks[which], chosen[which]) < levels
            if not failing.any():
                del wanted[which]
                continue
            if attempt or not isinstance(track, Spline):
                levels = np.maximum(levels, Smoothness.C1)
            tracks[which] = _with_rates_joined(track, failing, levels, method == "gentlest")
    return tracks


def _with_rates_joined(track: Track, failing: Flags, levels: Indices, gentlest: bool) -> Track:
    """Give the failing keys the modes and the rates that reach their `levels` of continuity."""
    keys, changing = np.arange(len(track)), (failing[:-1] | failing[1:]) & ~track.holds
    before = np.stack([uneased_rates_at(track, keys, order) for order in (1, 2)], axis=2)
    pinned, kept = _neighbours_to_pin(track, changing, failing)
    levels = np.where(failing, levels, kept)
    # A hold stays still, so the motion eases into it and out of it. So it does at an end.
    still = track.holds | still_segments(track)
    resting = failing & per_side(still, track.loop, True).any(axis=1)
    modes = np.where(failing | pinned, _MODE_FOR[levels], track.modes)
    modes[resting] = Mode.REST
    modes[track.modes == Mode.STEP] = Mode.STEP

    edited = np.flatnonzero(failing | pinned)
    after = np.where(resting[:, None, None, None], 0.0, before)
    draft = _with_rates(track.updated(edited, modes=modes[edited]), edited, after)
    if isinstance(draft, Spline) and isinstance(track, Spline):
        released = np.flatnonzero(changing & ~still)
        draft = with_inner_points_of(draft.updated(released, straight=False), track, released)
    free = (failing & ~resting)[:, None] & (np.arange(2) < _COUNT_FOR[levels][:, None])
    if gentlest:
        after = least_acceleration(_shapes(draft), after, free, track.loop)
    else:
        after = least_change(_shapes(draft), before, after, free, track.loop)
    aligned = free[:, 0] & (levels == Smoothness.G1)
    after[aligned, :, 0] = _own_speeds(before[aligned, :, 0], after[aligned, :, 0])
    return _with_rates(draft, edited, after)


def _neighbours_to_pin(track: Track, changing: Flags, failing: Flags) -> tuple[Flags, Indices]:
    """The neighbours that must store their derivatives to stay as they are, and their classes."""
    measured, sides = continuity(track), per_side(changing, track.loop, False)
    derived = among(track.modes, *SOLVED_TOGETHER)
    if isinstance(track, Spline):
        beside_line = (per_side(track.straight[:-1], track.loop, False) & sides).any(axis=1)
        derived |= beside_line & ~among(track.modes, Mode.CORNER, Mode.LINEAR, Mode.STEP)
    # An intended corner keeps its two velocities, and with them its angle.
    intended = track.intended & (measured.classes > Smoothness.GAP)
    # An end is free to follow, unless the other end comes to rest: it would then set off faster.
    free = measured.ends & (len(track) > 2)
    needed = np.maximum(_COUNT_FOR[measured.classes], intended) * ~free
    loose = (sides & (track.derivatives.counts < needed[:, None])).any(axis=1)
    classes = np.where(
        derived & (measured.classes == Smoothness.GAP), Smoothness.C2, measured.classes
    )
    storable = among(_MODE_FOR[classes], *track.MODES)
    return (loose | (derived & sides.any(axis=1))) & storable & ~failing, classes


def _shapes(track: Track) -> Segments:
    """The segments whose change is to be least. A rotation's are those of its summed turns."""
    if isinstance(track, Spline):
        return track.segments
    inner = no_inner_points(track.chords)
    return Segments.between(track.derivatives, track.durations, track.chords, inner)


def _own_speeds(before: Array, shared: Array) -> Array:
    """Along the shared direction, each side keeps what it can of its speed."""
    speeds = np.maximum(dot(before, unit(shared)), lengths(shared) / 4)
    return unit(shared) * speeds[..., None]


def _with_rates(track: Track, keys: Indices, rates: Array) -> Track:
    return track.updated(keys, velocities=rates[keys, :, 0], accelerations=rates[keys, OUT, 1])
