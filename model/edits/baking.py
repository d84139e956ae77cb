"""Turns timing and constraints into plain keys, as many as a tolerance and the limits need."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from math import radians

import numpy as np

from ..analysis.limit_excesses import ALLOWANCE, excesses
from ..arrays import Array, lengths
from ..curves.bundle import bundle_up
from ..curves.jets import Jet
from ..curves.knots import Side
from ..curves.modes import Mode
from ..curves.sampling_grids import knots_between
from ..curves.spline import Spline
from ..curves.track import Track
from ..errors import WeldlineError
from ..evaluation.sampling import EvaluatedObject
from ..evaluation.scene import Scene
from ..fitting.error_budget import Tolerance, sources, tighten, track_tolerances
from ..fitting.hermite import MOST_KEYS, SHORTEST_SEGMENT, Hermite
from ..fitting.refinement import refine
from ..rotation import rates
from ..rotation.spline import QuaternionSpline
from ..scene.channels import CHANNELS, Channel
from ..scene.objects import TrackId
from ..timing.settings import Limit

# Where in each segment rates are held against the limits. They often peak just beside a key.
_LIMIT_PROBES = np.linspace(0.001, 0.999, 7)
# Empirical: limits seldom double the keys. Far more is a sign that rounding is what breaks them.
_MOST_GROWTH, _SPARE_KEYS = 10, 5000
_OUTSIDE = 1e-13  # of a time: beyond its rounding, but too little to move anything


def bake(
    scene: Scene, name: str, tolerance: float = 1e-4, angle_tolerance: float = radians(0.05)
) -> Scene:
    """Replace an object's timing and constraints by keys, which keep every limit that it kept.

    The tolerances are metres and radians, and hold for everything in the world. Another object is
    baked too if it would play differently beside the new keys.
    """
    total, names = Tolerance(tolerance, angle_tolerance), {*scene.in_step_with(name)}
    while True:
        allowed = _budget(scene, names, total)
        baked, overruns = tighten(scene, partial(_baked, scene), allowed, total)
        moved = scene.only(each.name for each in overruns)
        more = {each.name for each in moved if _layered_channels(scene.played(each.name))} - names
        if not more:
            return baked
        names |= more


def with_timing_baked(scene: Scene, name: str, *tolerances: float) -> Scene:
    """A scene in which an object's keys play as its timing does. Its constraints stay."""
    obj = scene[name]
    # Limits may be planned with the constraints, which are then baked as well.
    kept = {} if obj.pace == "limits" else obj.constraints
    baked = bake(scene.with_settings(name, **dict.fromkeys(kept)), name, *tolerances)
    return baked.with_settings(name, timing=None, **kept)


def bake_all(scene: Scene, tolerance: float, angle_tolerance: float) -> Scene:
    """Bake every object, for a writer that goes on to measure its result and to keep limits."""
    total = Tolerance(tolerance, angle_tolerance)
    return _baked(scene, _budget(scene, scene.by_name, total), keep_limits=False)


def _budget(scene: Scene, names: Collection[str], total: Tolerance) -> dict[TrackId, float]:
    layered = [TrackId(name, c) for name in names for c in _layered_channels(scene.played(name))]
    bundle_up(track for name in names for track in scene[name].tracks.values())
    return track_tolerances(scene, layered, total) if layered else {}


def _baked(scene: Scene, budget: dict[TrackId, float], keep_limits: bool = True) -> Scene:
    """The scene with these channels as keys, each within its own tolerance."""
    if not budget:
        return scene
    interpolators, tracks = dict[TrackId, Hermite](), dict[TrackId, Track]()
    for which, allowed in budget.items():
        obj, channel = scene.played(which.name), which.channel
        span, loop = obj.extent(channel)
        if (events := knots_between(obj.timelines, *span, MOST_KEYS)) is None:
            raise WeldlineError(f"{obj.name!r} would need over {MOST_KEYS:,} keys")
        kind = QuaternionSpline if channel == "rotation" else Spline
        interpolators[which] = Hermite(kind, partial(_sampled, obj, channel), allowed, loop)
        tracks[which] = interpolators[which].track(events)
    limits = _kept_limits(scene, list(budget)) if keep_limits else {}
    most_keys = _SPARE_KEYS + _MOST_GROWTH * sum(map(len, tracks.values()))

    def split_where_over(baked: Scene) -> Scene | None:
        for (name, limit), causes in limits.items():
            if len(times := _times_over(baked, name, limit)):
                before = sum(map(len, tracks.values()))
                for which in causes:
                    keys = _split(tracks[which], scene.played(which.name), which.channel, times)
                    tracks[which] = replace(interpolators[which], exact_jumps=True).track(keys)
                if not before < sum(map(len, tracks.values())) <= most_keys:
                    raise WeldlineError(
                        f"keys cannot keep {name!r} within its limit on {limit.title}"
                    )
                return _with_baked_tracks(scene, tracks)
        return None

    return refine(_with_baked_tracks(scene, tracks), split_where_over)


def _with_baked_tracks(scene: Scene, tracks: dict[TrackId, Track]) -> Scene:
    """The scene with these tracks, and without the timing and constraints that they stand for."""
    objects = dict(scene.by_name)
    for (name, channel), track in tracks.items():
        if not track.loop and _follows_a_loop(scene, name, channel):
            # Only the scene's ends cut the loop short, so it is meant to be moving there.
            track = track.updated([0, len(track) - 1], intended=True)
        if scene[name].shake and channel in scene[name].constrained_channels:
            # The shake is still meant, now that it is keys. Corners among them are not.
            track = track.updated(np.flatnonzero(track.modes == Mode.C2), intended=True)
        timing = None if scene.played(name).warp else scene[name].timing
        objects[name] = replace(objects[name].unconstrained(), timing=timing).with_track(
            channel, track
        )
    return scene.with_objects(objects.values())


def _follows_a_loop(scene: Scene, name: str, channel: Channel) -> bool:
    """Whether a channel's track loops, or the path that steers its aim does, or its leader."""
    obj = scene[name]
    if obj.follow and any(loop for _, loop in scene.played(obj.follow.target).world_timelines):
        return True
    tracks = obj.track(channel), obj.position if obj.aim and channel == "rotation" else None
    return any(track and track.loop for track in tracks)


def _layered_channels(obj: EvaluatedObject) -> list[Channel]:
    """The channels that a timing or a constraint makes play differently from their keys."""
    timed = filter(obj.authored.animates, CHANNELS) if obj.warp else ()
    return list(dict.fromkeys([*timed, *(each.channel for each in obj.constraints)]))


def _sampled(obj: EvaluatedObject, channel: Channel, times: Array, side: Side) -> Jet:
    """At the ends of an open track both sides give its inner rates, so it looks just outside."""
    end, outwards = (-1, _OUTSIDE) if side == "right" else (0, -_OUTSIDE)
    inner = {keys[end] for keys, loop in obj.timelines if not loop} - {*obj.extent(channel)[0]}
    if inner:
        times = times + np.isin(times, [*inner]) * outwards * np.maximum(np.abs(times), 1)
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
