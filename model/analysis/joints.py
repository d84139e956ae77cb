"""The moments at which a channel may jolt, measured as it plays in the world."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, Flags, Indices, angle_between, lengths
from ..curves.grids import knots_between, subdivided
from ..curves.jets import Jet
from ..curves.knots import SIDES, Side
from ..curves.track import Track
from ..rotation import quaternion
from ..scene.motion import Motion
from ..scene.objects import TrackId
from ..scene.played import Played
from ..scene.scene import Scene
from .continuity import TOLERANCE, Continuity, Smoothness, continuity

MOST_JOINTS = 4_000_000
# Timing and aiming solve equations, so they are a little less exact than tracks.
_LAYERED_TOLERANCE = 1e-5
_SCALE_SAMPLES = 4000


@dataclass(frozen=True)
class Joints:
    times: Array
    measured: Continuity
    keys: Indices  # the track's key at each, or -1
    passed: Flags  # intended, or the first end of a loop, which is reported at its last
    mendable: Flags  # it lies at a key that is rough itself
    open_seam: int | None  # the joint at which a loop does not close


def joints_of(scene: Scene, which: TrackId) -> Joints | None:
    holder, track = scene.played(which.name), scene[which.name].track(which.channel)
    if isinstance(holder, Played) and which.channel != "scale":
        aimed = holder.aimer is not None and which.channel == "rotation"
        if aimed or (holder.warp and track and len(track) > 1):
            return _layered(scene, which, holder, track)
    if track is None:
        return None
    measured, passed = continuity(track), track.intended.copy()
    passed[0] |= track.loop
    rough = np.flatnonzero(measured.classes < Smoothness.C2)
    if len(rough) and holder.parent and which.channel != "scale":
        measured = _resized(
            measured, rough, *(_rates(scene, which, track.times[rough], side) for side in SIDES)
        )
    seam = len(track) - 1 if track.loop and not track.closed else None
    return Joints(
        holder.scene_times(track.times),
        measured,
        np.arange(len(track)),
        passed,
        np.ones(len(track), bool),
        seam,
    )


def _rates(scene: Scene, which: TrackId, times: Array, side: Side) -> Jet:
    motion = Motion(scene.pivot_lineage(which.name), times, 2, side)
    return motion.angular if which.channel == "rotation" else motion.linear


def _jumps(before: Jet, after: Jet) -> list[Array]:
    turning = before[0].shape[1] == 4
    gaps = (
        quaternion.angle_between(before[0], after[0]) if turning else lengths(after[0] - before[0])
    )
    return [gaps, *(lengths(b - a) for a, b in zip(before[1:], after[1:], strict=True))]


def _resized(own: Continuity, keys: Indices, before: Jet, after: Jet) -> Continuity:
    """The track's own verdicts, with the sizes that its parents make of them."""
    # Where it stands still for a moment, its velocity has no direction to compare.
    speeds, angles = lengths(np.stack([before[1], after[1]])), angle_between(before[1], after[1])
    moving, kinks = speeds.min(axis=0) > TOLERANCE * speeds.max(axis=0), own.kinks.copy()
    kinked = (angles > TOLERANCE) & (own.velocity_jumps[keys] > 0)
    kinks[keys] = np.where(moving, angles * kinked, kinks[keys])
    sizes = [each.copy() for each in (own.gaps, own.velocity_jumps, own.acceleration_jumps)]
    for size, jump in zip(sizes, _jumps(before, after), strict=True):
        size[keys] = np.where((size[keys] > 0) & (jump > 0), jump, size[keys])
    return replace(
        own, kinks=kinks, gaps=sizes[0], velocity_jumps=sizes[1], acceleration_jumps=sizes[2]
    )


def _layered(scene: Scene, which: TrackId, holder: Played, track: Track | None) -> Joints | None:
    aimer = holder.aimer if which.channel == "rotation" else None
    span, loop = holder.extent(which.channel)
    lines = holder.timelines if aimer else replace(holder, aimer=None).timelines
    events = knots_between(lines, *span, MOST_JOINTS)
    if events is None:
        return None
    times = events[1:] if loop else events[1:-1]
    measured = _measured(scene, which, events, times)
    keys, passed, mendable = (
        np.full(len(times), -1),
        np.zeros(len(times), bool),
        np.zeros(len(times), bool),
    )
    if holder.position:
        passed[
            _at(times, holder.scene_times(holder.position.times[holder.position.intended]))[0]
        ] = True
    if track:
        rows, found = _at(times, holder.scene_times(track.times))
        keys[rows], mendable[rows] = found, continuity(track).classes[found] < Smoothness.C2
        passed[rows] |= track.intended[found]
    # To start or end in motion is no problem, for it or for what it aims at.
    others = [
        (each, own)
        for each in ((holder, *aimer.target) if aimer else ())
        for own in each.tracks.values()
    ]
    for each, own in [*others, (holder, track)]:
        if own and not own.loop:
            passed[_at(times, each.scene_times(own.times[[0, -1]]))[0]] = True
    return Joints(times, measured, keys, passed, mendable, len(times) - 1 if loop else None)


def _at(times: Array, wanted: Array) -> tuple[Indices, Indices]:
    """The times that are among those wanted, and which of them each is."""
    if not len(times):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    nearest = np.interp(wanted, times, np.arange(len(times))).round().astype(np.intp)
    found = np.flatnonzero(np.abs(times[nearest] - wanted) <= 1e-11 * np.abs(times).max())
    return nearest[found], found


def _measured(scene: Scene, which: TrackId, events: Array, times: Array) -> Continuity:
    probes = subdivided(events, 7)[1:-1]
    usual = _rates(scene, which, probes[:: 1 + len(probes) // _SCALE_SAMPLES], "right")
    speed, push = (np.quantile(lengths(part), 0.9) for part in usual[1:])
    interval = np.median(np.diff(events))
    extent = 1e-10 * np.abs(usual[0]).max()
    scales = (
        speed * interval + extent,
        speed + extent / interval,
        push + (speed + extent / interval) / interval,
    )
    before, after = (_rates(scene, which, times, side) for side in SIDES)
    floors = [
        _LAYERED_TOLERANCE * (scale + bool(k) * lengths(after[k])) + extent / interval**k
        for k, scale in enumerate(scales)
    ]
    gaps, velocity, acceleration = (
        np.where(jump > floor, jump, 0.0)
        for jump, floor in zip(_jumps(before, after), floors, strict=True)
    )
    moving, angles = (
        np.minimum(lengths(before[1]), lengths(after[1])) > floors[1],
        angle_between(before[1], after[1]),
    )
    kinks = np.where(moving & (velocity > 0) & (angles > _LAYERED_TOLERANCE), angles, 0.0)
    return Continuity.of(
        gaps,
        kinks,
        (kinks > 0) | (~moving & (velocity > 0)),
        velocity,
        acceleration,
        np.zeros(len(times), bool),
    )
