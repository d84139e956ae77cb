"""Turns timing and aiming into plain keys, as many as a tolerance and the limits need."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from math import radians

import numpy as np

from ..analysis.excesses import ALLOWANCE, excesses
from ..arrays import Array, lengths
from ..curves.jets import Jet
from ..curves.knots import Side
from ..curves.sampling_grids import knots_between
from ..curves.spline import Spline
from ..curves.track import Track
from ..errors import WeldlineError
from ..evaluation.sampling import EvaluatedObject
from ..evaluation.scene import Scene
from ..fitting.error_budget import Tolerance, track_tolerances
from ..fitting.hermite import MOST_KEYS, SHORTEST_SEGMENT, Hermite
from ..fitting.tightening import sources, tighten
from ..rotation import rates
from ..rotation.spline import QuaternionSpline
from ..scene.objects import CHANNELS, Channel, SceneObject, TrackId
from ..timing.settings import Limit

# Each round halves the segments that are over a limit. A rate often peaks just beside a key.
_LIMIT_ROUNDS, _LIMIT_PROBES = 24, np.linspace(0.001, 0.999, 7)


def bake(
    scene: Scene, name: str, tolerance: float = 1e-4, angle_tolerance: float = radians(0.05)
) -> Scene:
    """Replace an object's timing and aim by keys, which keep every limit that the motion kept.

    The tolerances are metres and radians, and hold for everything in the world. Another object's
    timing or aim is baked too if it would play differently beside the new keys.
    """
    total, names = Tolerance(tolerance, angle_tolerance), {name}
    while True:
        allowed = _budget(scene, names, total)
        baked, overruns = tighten(scene, partial(_baked, scene), allowed, total)
        moved = scene.only(each.name for each in overruns)
        more = {each.name for each in moved if _layered_channels(scene.played(each.name))} - names
        if not more:
            return baked
        names |= more


def bake_all(scene: Scene, tolerance: float, angle_tolerance: float) -> Scene:
    """Bake every object, for a writer that goes on to measure its result and to keep limits."""
    total = Tolerance(tolerance, angle_tolerance)
    return _baked(scene, _budget(scene, [each.name for each in scene], total), keep_limits=False)


def _budget(scene: Scene, names: Collection[str], total: Tolerance) -> dict[TrackId, float]:
    layered = [TrackId(name, c) for name in names for c in _layered_channels(scene.played(name))]
    return track_tolerances(scene, layered, total) if layered else {}


def _baked(scene: Scene, budget: dict[TrackId, float], keep_limits: bool = True) -> Scene:
    """The scene with these channels as keys, each within its own tolerance."""
    played = {name: obj for name, _ in budget if (obj := scene.played(name)).layered}
    if not played:
        return scene
    makers, tracks = dict[TrackId, Hermite](), dict[TrackId, Track]()
    for which, allowed in budget.items():
        obj, channel = played[which.name], which.channel
        span, loop = obj.extent(channel)
        if (events := knots_between(obj.timelines, *span, MOST_KEYS)) is None:
            raise WeldlineError(f"{obj.name!r} would need over {MOST_KEYS:,} keys")
        kind = QuaternionSpline if channel == "rotation" else Spline
        makers[which] = Hermite(kind, partial(_sampled, obj, channel), allowed, loop)
        tracks[which] = makers[which].track(events)

    def with_keys(obj: SceneObject) -> SceneObject:
        if obj.name not in played:
            return obj
        plain = replace(obj, aim=None, timing=None if played[obj.name].warp else obj.timing)
        for which in (TrackId(obj.name, c) for c in CHANNELS if (obj.name, c) in tracks):
            track = tracks[which]
            if not track.loop and _follows_a_loop(obj, which.channel):
                # Only the scene's ends cut the loop short, so it is meant to be moving there.
                track = track.updated([0, len(track) - 1], intended=True)
            plain = plain.with_track(which.channel, track)
        return plain

    kept = _kept_limits(scene, list(budget)) if keep_limits else {}
    for _ in range(_LIMIT_ROUNDS):
        baked = scene.changed(objects=tuple(map(with_keys, scene)))
        over = {(name, limit): _times_over(baked, name, limit) for name, limit in kept}
        if not (over := {broken: times for broken, times in over.items() if len(times)}):
            return baked
        for which, maker in makers.items():
            asked = [times for broken, times in over.items() if which in kept[broken]]
            if asked and len(tracks[which]) < MOST_KEYS:
                more = _split(
                    tracks[which], played[which.name], which.channel, np.concatenate(asked)
                )
                tracks[which] = replace(maker, exact_jumps=True).track(more)
    name, limit = next(iter(over))
    raise WeldlineError(f"keys cannot keep {name!r} within its limit on {limit.title}")


def _follows_a_loop(obj: SceneObject, channel: Channel) -> bool:
    """Whether a channel's track loops, or the path that steers its aim does."""
    tracks = obj.track(channel), obj.position if obj.aim and channel == "rotation" else None
    return any(track and track.loop for track in tracks)


def _layered_channels(obj: EvaluatedObject) -> list[Channel]:
    timed = [
        channel for channel, track in obj.authored.tracks.items() if obj.warp and len(track) > 1
    ]
    return list(dict.fromkeys([*timed, "rotation"])) if obj.constraint_on("rotation") else timed


def _sampled(obj: EvaluatedObject, channel: Channel, times: Array, side: Side) -> Jet:
    jet = obj.jet(channel, times, 2, side)
    return [jet[0], *rates.angular_rates(jet)] if channel == "rotation" else jet


def _kept_limits(scene: Scene, baked: list[TrackId]) -> dict[tuple[str, Limit], list[TrackId]]:
    """The limits that objects keep before the bake, each with the baked tracks that bear on it."""
    kept = {}
    for each in scene:
        for limit in each.limits.given:
            found = sources(scene, TrackId(each.name, "position"), baked)
            if limit.turning:
                found = [which for which in found if which.channel == "rotation"]
            elif not any(each.pivot):
                found = [w for w in found if w.name != each.name or w.channel == "position"]
            if found and not any(excesses(scene, each.name, [limit])):
                kept[each.name, limit] = found
    return kept


def _times_over(scene: Scene, name: str, limit: Limit) -> Array:
    """Times at which a limit is broken: all that probes find, or else the worst true peaks."""
    lines = scene.played(name).world_timelines
    knots = knots_between(lines, scene.start, max(scene.stop, scene.last_key_time), MOST_KEYS)
    if knots is not None:
        probes = (knots[:-1] + np.outer(_LIMIT_PROBES, np.diff(knots))).ravel()
        motion = scene.motion(name, probes, limit.order)
        sizes = lengths((motion.angular if limit.turning else motion.linear)[limit.order])
        if len(found := probes[sizes > limit.most * (1 + ALLOWANCE / 2)]):
            return found
    return np.array([each.time for each in excesses(scene, name, [limit])])


def _split(track: Track, obj: EvaluatedObject, channel: Channel, times: Array) -> Array:
    """The track's times, with one more in each segment that plays at any of some times."""
    times = track.knots.wrapped(times, "right") if track.loop else times
    keys = track.times[np.append(~track.holds, True)]  # The steps before gaps are made anew.
    segments = np.unique(keys.searchsorted(times, "right").clip(1, len(keys) - 1))
    starts, ends = keys[segments - 1], keys[segments]
    cuts = (starts + ends) / 2
    if obj.warp:
        # A plan's jerk jumps between its pieces, and no polynomial follows a jump without ringing.
        nearest = obj.clocks.get(channel, obj.warp).nearest_joints(cuts)
        cuts = np.where(np.abs(nearest - cuts) < 0.499 * (ends - starts), nearest, cuts)
    return np.union1d(keys, cuts[ends - starts > SHORTEST_SEGMENT])
