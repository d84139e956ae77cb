"""The moments at which a channel may jolt, measured as it plays in the world.

A channel is judged on its own motion, so that a jolt is listed once, on the object that causes it.
Its size is the one that the parents and the pivot make of it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..arrays import EPSILON, Array, Flags, Indices, angle_between, lengths
from ..curves.jets import Jet
from ..curves.knots import Side
from ..curves.sampling_grids import knots_between, subdivided
from ..evaluation.scene import Scene
from ..rotation import quaternion
from ..scene.objects import TrackId
from .continuity import TOLERANCE, Continuity, Smoothness, continuity
from .sources import (
    is_aimed,
    is_layered,
    keys_at,
    lap_of,
    own_jet,
    resolution,
    sources,
    timelines_of,
    world_jet,
)

MOST_JOINTS = 4_000_000
# Timing and aiming solve equations, so they are a little less exact than tracks.
_LAYERED_TOLERANCE = 1e-5
_SCALE_SAMPLES = 4000

Sampler = Callable[[Array, Side], Jet]


@dataclass(frozen=True)
class Joints:
    """One row for each moment at which a channel's rates may jump."""

    times: Array
    measured: Continuity
    plays: Flags  # the scene reaches it, and it is not the repeat of a loop's seam
    keys: dict[TrackId, Indices]  # for each track behind the channel, its key there or -1
    intended: Flags
    mendable: Flags  # it lies at a key of the channel's own track that is rough itself
    open_seam: int | None  # the row at which a loop does not close

    @property
    def worst(self) -> Smoothness:
        """The lowest class that plays."""
        return Smoothness(self.measured.classes[self.plays].min(initial=Smoothness.C2))

    def failing(self, required: Smoothness) -> Indices:
        """The rows that play and are less smooth than required, intended or not."""
        return np.flatnonzero((self.measured.classes < required) & self.plays)


def joints_of(scene: Scene, which: TrackId) -> Joints | None:
    """A channel's joints, or None if it has no motion of its own."""
    if is_layered(scene, which):
        joints = _layered(scene, which)
    else:
        joints = _keyed(scene, which) if sources(scene, which) else None
    posed = which.channel in ("position", "rotation") and not is_aimed(scene, which)
    if joints and posed and (scene[which.name].parent or any(scene[which.name].pivot)):
        return _resized(joints, partial(world_jet, scene, which))
    return joints


def jumps_in_world(scene: Scene, which: TrackId, times: Array, order: int) -> Flags:
    """Whether a position or rotation, or a rate of it below `order`, jumps at some times."""
    sample = partial(world_jet, scene, which)
    before, after = _around(sample, times, scene.duration)
    usual = sample(np.linspace(scene.start, scene.stop, 64), "right")
    # The two sides are a moment apart, in which even a smooth motion moves on.
    speed = np.maximum(lengths(before[1]), lengths(usual[1]).max())
    acceleration = np.maximum(lengths(before[2]), lengths(usual[2]).max())
    scales = speed * scene.duration + TOLERANCE * lengths(before[0]), speed, acceleration
    jumps = zip(_jumps(before, after)[:order], scales, strict=False)
    return np.any([jump > TOLERANCE * scale for jump, scale in jumps], axis=0)


def _blur(scene: Scene) -> float:
    """Times that are this close differ by rounding alone."""
    return 1e-10 * scene.duration + 8 * EPSILON * abs(scene.stop)


def _within(scene: Scene, times: Array) -> Flags:
    return (times > scene.start + _blur(scene)) & (times < scene.stop - _blur(scene))


def _as_played(
    scene: Scene, times: Array, measured: Continuity, lap: tuple[float, float] | None
) -> tuple[Array, Flags]:
    """When each joint plays, and whether it does: a set duration may cut the keys short."""
    first, last = scene.start + _blur(scene), scene.stop + _blur(scene)
    if lap is None:
        # Nothing follows the last moment, so only a jump of the pose itself shows there.
        at_stop = (measured.classes == Smoothness.GAP) & (times > first) & (times <= last)
        return times, _within(scene, times) | at_stop
    laps = np.floor((times - first) / (lap[1] - lap[0])) * ((times <= first) | (times > last))
    times = times - laps * (lap[1] - lap[0])
    return times, times <= last


def _keyed(scene: Scene, which: TrackId) -> Joints:
    track = scene.track(which)
    measured = continuity(track)
    if not track.loop:
        ends = np.array([0, len(track) - 1])
        measured = measured.with_standstill_beyond(ends[_within(scene, track.times[ends])])
    times, plays = _as_played(scene, track.times, measured, lap_of(scene, which))
    plays[0] &= not track.loop
    seam = len(track) - 1 if track.loop and not track.closed else None
    keys, mendable = {which: np.arange(len(track))}, np.ones(len(track), bool)
    return Joints(times, measured, plays, keys, track.intended, mendable, seam)


def _layered(scene: Scene, which: TrackId) -> Joints | None:
    lap = lap_of(scene, which)
    span = lap or (scene.start, scene.stop)
    if (events := knots_between(timelines_of(scene, which), *span, MOST_JOINTS)) is None:
        return None
    # An intended corner of the path excuses what it does to the object's other channels.
    behind = dict.fromkeys(sources(scene, which) + sources(scene, TrackId(which.name, "position")))
    keys = {each: keys_at(scene, each, events[1:]) for each in behind}
    intended, mendable = np.zeros((2, len(events) - 1), bool)
    outside = np.zeros((len(events) - 1, 2), bool)
    for each, found in keys.items():
        track = scene.track(each)
        intended |= track.intended[found] & (found >= 0)
        if not track.loop:
            ends = np.argsort(scene.played(each.name).scene_times(track.times[[0, -1]]))
            outside |= found[:, None] == ends * (len(track) - 1)
        if each == which:
            own = continuity(track)
            rough = own.with_standstill_beyond(np.flatnonzero(own.ends)).classes < Smoothness.C2
            mendable = rough[found] & (found >= 0)
    measured = _measured(partial(own_jet, scene, which), events, outside)
    times, plays = _as_played(scene, events[1:], measured, lap)
    return Joints(times, measured, plays, keys, intended, mendable, len(times) - 1 if lap else None)


def _moment(times: Array, interval: float) -> Array:
    """A time that is too short for rates to change in, but longer than rounding."""
    return 1e-9 * interval + 8 * EPSILON * np.abs(times)


def _around(sample: Sampler, times: Array, interval: float) -> tuple[Jet, Jet]:
    """The motion a moment before and a moment after some times."""
    moment = _moment(times, interval)
    jet = sample(np.append(times - moment, times + moment), "right")
    return [part[: len(times)] for part in jet], [part[len(times) :] for part in jet]


def _jumps(before: Jet, after: Jet) -> list[Array]:
    turning = before[0].shape[1] == 4
    gaps = (
        quaternion.angle_between(before[0], after[0]) if turning else lengths(after[0] - before[0])
    )
    return [gaps, *(lengths(b - a) for a, b in zip(before[1:], after[1:], strict=True))]


def _resized(joints: Joints, in_world: Sampler) -> Joints:
    """The channel's own verdicts, with the sizes that they have in the world."""
    own, rows = joints.measured, joints.failing(Smoothness.C2)
    if not len(rows):
        return joints
    before, after = _around(in_world, joints.times[rows], np.ptp(joints.times) / len(joints.times))
    # Where it stands still for a moment, its velocity has no direction to compare.
    speeds, angles = lengths(np.stack([before[1], after[1]])), angle_between(before[1], after[1])
    moving, kinks = speeds.min(axis=0) > TOLERANCE * speeds.max(axis=0), own.kinks.copy()
    kinked = (angles > TOLERANCE) & (own.velocity_jumps[rows] > 0)
    kinks[rows] = np.where(moving, angles * kinked, kinks[rows])
    sizes = [each.copy() for each in (own.gaps, own.velocity_jumps, own.acceleration_jumps)]
    for size, jump in zip(sizes, _jumps(before, after), strict=True):
        size[rows] = np.where((size[rows] > 0) & (jump > 0), jump, size[rows])
    measured = replace(
        own, kinks=kinks, gaps=sizes[0], velocity_jumps=sizes[1], acceleration_jumps=sizes[2]
    )
    return replace(joints, measured=measured)


def _measured(sample: Sampler, events: Array, outside: Flags) -> Continuity:
    """The continuity at each event but the first, against the motion's usual rates.

    `outside` marks the sides of each that lie beyond the end of a track.
    """
    probes = subdivided(events, 7)[1:-1]
    usual = sample(probes[:: 1 + len(probes) // _SCALE_SAMPLES], "right")
    speed, acceleration = (np.quantile(lengths(part), 0.9) for part in usual[1:])
    interval = float(np.median(np.diff(events)))
    least = resolution(usual[0])
    scales = (
        speed * interval + least,
        speed + least / interval,
        acceleration + (speed + least / interval) / interval,
    )
    # At its very ends a track gives its inner rates on both sides, so the outer one is taken apart.
    away = _moment(events[1:], interval)[:, None] * outside
    before, after = (
        sample(events[1:] - away[:, 0], "left"),
        sample(events[1:] + away[:, 1], "right"),
    )
    floors = [
        _LAYERED_TOLERANCE * (scale + bool(k) * lengths(after[k])) + least / interval**k
        for k, scale in enumerate(scales)
    ]
    jumps = [
        np.where(jump > floor, jump, 0.0)
        for jump, floor in zip(_jumps(before, after), floors, strict=True)
    ]
    speeds, accelerations = (
        np.column_stack(
            [lengths(side[k]) * (lengths(side[k]) > floors[k]) for side in (before, after)]
        )
        for k in (1, 2)
    )
    moving, angles = speeds.all(axis=1), angle_between(before[1], after[1])
    kinks = np.where(moving & (jumps[1] > 0) & (angles > _LAYERED_TOLERANCE), angles, 0.0)
    turned = (kinks > 0) | (~moving & (jumps[1] > 0))
    return Continuity.of(jumps, kinks, turned, speeds, accelerations, outside[:, 0] | outside[:, 1])
