"""Calming the tracks of a scene, in the scene's own time, and levelling horizons in the world."""

from collections.abc import Collection
from functools import partial
from itertools import groupby
from math import inf

import numpy as np

from ..analysis.channel_motion import without_shake
from ..arrays import Array, cross
from ..denoising.calm import Span, calmed
from ..denoising.horizon import levelling_rolls
from ..denoising.recordings import CLEAN
from ..evaluation.scene import Scene
from ..fitting.error_budget import track_tolerances
from ..rotation import quaternion
from ..rotation.spline import QuaternionSpline
from ..scene.channels import Channel
from ..scene.objects import TrackId
from .baking import with_timing_baked
from .loop_unrolling import repeats_at, unroll

_UNMOVED = 1e-6  # metres, radians or seconds, outside a range
_PROBES = 100


def calm_objects(
    scene: Scene,
    seconds: float,
    names: list[str],
    channels: Collection[Channel],
    span: Span | None = None,
    level: bool = False,
) -> Scene:
    """Calm some channels of some objects, of which parents come first, within a span."""
    if span and span[0] <= scene.start and max(scene.stop, scene.last_key_time) <= span[1]:
        span = None
    if level and "rotation" in channels:
        scene = _with_keys_to_level(scene, names)
    tracks = [TrackId(name, c) for name in names for c in channels if scene[name].animates(c)]
    tolerances = track_tolerances(scene, set(tracks), CLEAN)
    for name, own in groupby(tracks, lambda which: which.name):
        chosen = {which: tolerances[which] for which in own}
        calm = partial(_calm_tracks, tolerances=chosen, seconds=seconds, span=span, level=level)
        if span is None or (warp := scene.played(name).warp) is None:
            scene = calm(scene)
            continue
        simple = scene[name].pace == "keys" and not warp.loop
        if simple and _keeps_time(scene, result := calm(scene), name):
            scene = result
        else:
            scene = calm(_untimed(scene, name))
    return scene


def _with_keys_to_level(scene: Scene, names: list[str]) -> Scene:
    """Give rotation keys to the cameras that have none, if they are ever off level."""
    for obj in (scene[name] for name in names):
        if not obj.traits.has_lens or obj.aim or obj.animates("rotation") or not scene.duration:
            continue
        times = np.array(obj.span if obj.animated else (scene.start, scene.stop))
        keyed = QuaternionSpline.through(times, [obj.value("rotation", times[0])] * 2, "rest")
        changed = scene.with_object(obj.with_track("rotation", keyed))
        probes = np.linspace(times[0], times[1], _PROBES)
        level = _levelled(changed, obj.name, 0.0, probes, keyed(probes))
        if keyed.distance(level, keyed(probes)).max() > CLEAN.angle:
            scene = changed
    return scene


def _keeps_time(before: Scene, after: Scene, name: str) -> bool:
    """Whether an object's timing plays each time of its keys when it did."""
    times = np.linspace(*before[name].span, _PROBES)
    old, new = (each.played(name).scene_times(times) for each in (before, after))
    return bool(abs(new - old).max() < _UNMOVED)


def _untimed(scene: Scene, name: str) -> Scene:
    """Bake a timing that goes by the whole of a motion, as any change would move all of that."""
    baked = {
        each: with_timing_baked(scene, each, _UNMOVED, _UNMOVED)[each]
        for each in scene.in_step_with(name)
    }
    return scene.with_objects({**scene.by_name, **baked}.values())


def _calm_tracks(
    scene: Scene, tolerances: dict[TrackId, float], seconds: float, span: Span | None, level: bool
) -> Scene:
    for which, tolerance in tolerances.items():
        if span and not scene.played(which.name).warp:
            ends = scene.start, scene.stop
            if any(repeats_at(scene.track(which), time) for time in ends):
                scene = unroll(scene, which, *np.clip(span, *ends))
        track, played = scene.track(which), scene.played(which.name)
        # The seconds and the span are the scene's, but a timing gives the keys their own clock.
        pace = np.ptp(track.times) / (np.ptp(played.key_times(which.channel)) or 1.0)
        own = (-inf, inf)
        if span is not None:
            times = played.key_jet(np.array(span, float), 0, "right", which.channel)[0]
            own = times.min(), times.max()
        levelled = level and which.channel == "rotation"
        correct = partial(_levelled, scene, which.name, seconds * pace) if levelled else None
        scene = scene.with_track(which, calmed(track, seconds * pace, own, tolerance, correct))
    return scene


def _levelled(scene: Scene, name: str, seconds: float, key_times: Array, rotations: Array) -> Array:
    """Values for an object's rotation track, rolled about its line of sight until it is level."""
    obj, world = scene[name], rotations
    if obj.parent or obj.aim or obj.follow:
        track = scene.track(TrackId(name, "rotation"))
        within = key_times if track.loop else key_times.clip(*track.times[[0, -1]])
        # A shake that is added on purpose is no part of what is levelled.
        posed = without_shake(scene).pose(name, scene.played(name).scene_times(within))[1]
        world = quaternion.multiply(posed, quaternion.relative(track(within), rotations))
    up, backwards = scene.up_vector, quaternion.unrotate(obj.facing, np.eye(3)[2])
    ups = quaternion.rotate(obj.facing, quaternion.unrotate(world, up))
    across = cross(up, np.eye(3)[abs(up).argmin()])
    sights = quaternion.rotate(world, backwards) @ np.column_stack([across, cross(up, across)])
    rolls = levelling_rolls(key_times, ups, sights, seconds)
    return quaternion.multiply(rotations, quaternion.from_axis_angle(backwards, rolls))
