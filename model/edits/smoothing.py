"""Smoothing: the true motion of recordings, calm for shaky motion, and then repair."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import partial
from math import inf, radians

import numpy as np

from ..analysis.channel_motion import POSE_CHANNELS
from ..analysis.continuity import Smoothness, SmoothnessName
from ..analysis.problem import Problem
from ..analysis.problem_search import repairable
from ..analysis.shake import shake_of
from ..arrays import Array, dot, number, vector
from ..curves.spline import Spline
from ..denoising.calm import Span, calmed
from ..denoising.estimate import Estimate
from ..denoising.keys import with_run_out
from ..denoising.recordings import CLEAN, estimates, with_tracks
from ..denoising.samples import DROPOUT
from ..errors import WeldlineError
from ..evaluation.bare_tracks import SceneOrSpline, edit_of_track
from ..evaluation.scene import Scene
from ..fitting.error_budget import track_tolerances
from ..fitting.recordings import recordings_in
from ..rotation import quaternion
from ..rotation.spline import QuaternionSpline
from ..scene.channels import CHANNELS, Channel
from ..scene.names import listed
from ..scene.objects import TrackId
from .repair import RepairMethod, repair

LEAST_CALM = 0.01  # seconds
# The calming time that removes what is listed as shake, and leaves deliberate motion.
_SHAKE_CALM = 0.25
# A camera that looks straight up or down has no horizon. Levelling fades out between these angles.
_NO_HORIZON, _CLEAR_HORIZON = radians(3), radians(12)


@dataclass(frozen=True)
class Denoised:
    """A scene with no noise or shake, and what was found on the way."""

    scene: Scene
    estimates: dict[TrackId, Estimate]
    shakes: list[Problem]  # of keyed motion


def smooth(
    scene: SceneOrSpline,
    calm: float | None = None,
    *,
    names: Iterable[str] | None = None,
    span: Span | None = None,
    only: Channel | None = None,
    level: bool = False,
    to: Smoothness | SmoothnessName = Smoothness.C2,
    method: RepairMethod = "least-change",
) -> SceneOrSpline:
    """What `weldline smooth` does, to these objects or to all.

    Each recording becomes the estimate of its true motion, and shake is removed. With `calm`, so is
    all motion that is quicker than that many seconds, as by `edits.calm` with `span` and `level`.
    The jolts that are left are repaired, as by `edits.repair` with `to` and `method`. With `only`,
    which is "position" or "rotation", nothing else changes.
    Given a bare spline, it returns one.
    """
    if isinstance(scene, Spline | QuaternionSpline):
        return edit_of_track(
            scene,
            lambda alone: smooth(
                alone, calm, names=names, span=span, only=only, level=level, to=to, method=method
            ),
        )
    names, to = listed(names), Smoothness.of(to)
    scene = denoise_and_calm(scene, calm, names, span, only, level).scene
    return repair(scene, to, jolts_in(scene, to, names, only), method)


def denoise_and_calm(
    scene: Scene,
    seconds: float | None,
    names: list[str] | None,
    span: Span | None = None,
    only: Channel | None = None,
    level: bool = False,
) -> Denoised:
    """All that `smooth` does before it repairs."""
    if seconds is None and (span is not None or level):
        raise WeldlineError("a range of time and a level horizon are for calming: give its seconds")
    needed = list((scene.without_references() if names is None else scene.only(names)).by_name)
    done = denoise(scene, needed, _channels(only, CHANNELS), keyed=seconds is None)
    if seconds is None:
        return done
    result = calm(done.scene, seconds, names=names, span=span, only=only, level=level)
    rest = denoise(result, needed, _channels(only, CHANNELS))
    return Denoised(rest.scene, done.estimates, rest.shakes)


def jolts_in(
    scene: Scene, to: Smoothness, names: list[str] | None, only: Channel | None
) -> list[Problem]:
    """The jolts that `smooth` goes on to repair."""
    return [each for each in repairable(scene, to, names) if only in (None, each.track.channel)]


def denoise(
    scene: Scene, names: list[str], channels: Collection[Channel] = CHANNELS, keyed: bool = True
) -> Denoised:
    """Replace some objects' recordings by their estimates, and rid `keyed` motion of shake."""
    recordings = [which for which in recordings_in(scene, names) if which.channel in channels]
    posing = [TrackId(name, each) for name in names for each in POSE_CHANNELS if each in channels]
    shakes = [each for which in posing if keyed for each in shake_of(scene, which)]
    # Keys that are as even as samples most likely were samples, before a spline went through them.
    steps = {each.track: scene.track(each.track).durations for each in shakes}
    sampled = [which for which, own in steps.items() if own.mean() < DROPOUT / 2 * np.median(own)]
    found = estimates(scene, recordings + sampled)
    found = {which: each for which, each in found.items() if each.noise or which in recordings}
    tracks = {which: each.track for which, each in found.items()}
    for which in recordings:
        if not (scene[which.name].active_timing or tracks[which].loop):
            tracks[which] = with_run_out(tracks[which], scene.start, scene.stop)
    scene = with_tracks(scene, tracks)
    for shake in (each for which in steps for each in shake_of(scene, which)):
        around = shake.span[0] - 2 * _SHAKE_CALM, shake.span[1] + 2 * _SHAKE_CALM
        for span in around, None:
            if shake_of(scene, shake.track):
                name, channel = shake.track
                scene = calm(scene, _SHAKE_CALM, names=[name], span=span, only=channel)
    return Denoised(scene, found, shakes)


def calm(
    scene: SceneOrSpline,
    seconds: float,
    *,
    names: Iterable[str] | None = None,
    span: Span | None = None,
    only: Channel | None = None,
    level: bool = False,
) -> SceneOrSpline:
    """Remove the motion that is quicker than `seconds`, with no lag, from these objects or all.

    `span` limits that to a range of the scene's time, and `only` to "position" or "rotation".
    `level` takes out the roll about the line of sight. A recording is first freed of its noise.
    Given a bare spline, it returns one.
    """
    if isinstance(scene, Spline | QuaternionSpline):
        return edit_of_track(
            scene,
            lambda alone: calm(alone, seconds, names=names, span=span, only=only, level=level),
        )
    if (seconds := number(seconds, "the calming time")) < LEAST_CALM:
        raise WeldlineError(f"the calming time must be at least {LEAST_CALM:g} s, not {seconds:g}")
    if level and only == "position":
        raise WeldlineError("levelling the horizon changes the rotation, not only the position")
    if span is not None:
        start, stop = vector(span, 2, "the range")
        if not max(start, scene.start) < min(stop, scene.last_key_time):
            motion = f"the motion runs from {scene.start:g} to {scene.last_key_time:g} s"
            raise WeldlineError(f"there is nothing to calm from {start:g} to {stop:g} s: {motion}")
    chosen, channels = listed(names), _channels(only, POSE_CHANNELS)
    wanted = set(
        scene.without_references().by_name
        if chosen is None
        else (scene[name].name for name in chosen)
    )
    # Parents go first, as a child is levelled against their calm motion.
    order = [each.name for each in scene.family(None) if each.name in wanted]
    scene = denoise(scene, order, channels, keyed=False).scene
    tracks = [TrackId(name, each) for name in order for each in channels]
    tolerances = track_tolerances(
        scene, [w for w in tracks if scene[w.name].animates(w.channel)], CLEAN
    )
    for which, tolerance in tolerances.items():
        track, played = scene.track(which), scene.played(which.name)
        # The seconds and the span are the scene's, but a timing gives the keys their own clock.
        pace = np.ptp(track.times) / (np.ptp(played.key_times(which.channel)) or 1.0)
        own = (-inf, inf)
        if span is not None:
            ends = played.key_jet(np.array(span, float), 0, "right", which.channel)[0]
            own = ends.min(), ends.max()
        levelled = level and which.channel == "rotation"
        correct = partial(_levelled, scene, which.name) if levelled else None
        scene = scene.with_track(which, calmed(track, seconds * pace, own, tolerance, correct))
    return scene


def _channels(only: Channel | None, usual: Collection[Channel]) -> Collection[Channel]:
    if only not in (None, *POSE_CHANNELS):
        raise WeldlineError(f'only must be "position" or "rotation", not {only!r}')
    return usual if only is None else (only,)


def _levelled(scene: Scene, name: str, key_times: Array, rotations: Array) -> Array:
    """Values for an object's rotation track, rolled about its line of sight until it is level."""
    obj = scene[name]
    world = rotations
    if obj.parent or obj.aim or obj.follow:
        # A shake that is added on purpose is no part of what is levelled.
        posed = scene.with_settings(name, shake=None).pose(
            name, scene.played(name).scene_times(key_times)
        )[1]
        keyed = scene.track(TrackId(name, "rotation"))(key_times)
        world = quaternion.multiply(posed, quaternion.relative(keyed, rotations))
    # In the axes of a camera that looks along -Z, with +Y at the top of its picture.
    up = quaternion.rotate(obj.facing, quaternion.unrotate(world, scene.up_vector))
    rolls = np.arctan2(-up[:, 0], up[:, 1])
    pitches = np.arcsin(np.sqrt(dot(up[:, :2], up[:, :2])).clip(0, 1))
    shares = np.interp(pitches, (_NO_HORIZON, _CLEAR_HORIZON), (0, 1))
    shares = shares * shares * (3 - 2 * shares)
    rolled = quaternion.from_axis_angle(
        quaternion.unrotate(obj.facing, np.eye(3)[2]), rolls * shares
    )
    return quaternion.multiply(rotations, rolled)
