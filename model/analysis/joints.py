"""The moments at which a channel may jolt, measured as it plays in the world.

A joint is where two pieces of a motion meet, usually at a key; it is not a joint of a skeleton.
Whether it jolts is decided from the channel's own motion, so that a jolt is listed once, on the
object that causes it. Its size is measured in the world, after the parents and the pivot.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import EPSILON, Array, Flags, Indices, angle_between, lengths
from ..curves.jets import Jet
from ..curves.sampling_grids import knots_between, subdivided
from ..curves.track import IN, OUT
from ..evaluation.aim import Samplers
from ..evaluation.evaluator import evaluate
from ..evaluation.scene import Scene
from ..rotation import quaternion
from ..scene.objects import TrackId
from .channel_motion import POSE_CHANNELS, ChannelMotion, resolution, without_shake
from .continuity import TOLERANCE, Continuity, Smoothness, continuity
from .float32_keys import continuity_beyond_rounding

# A channel that plays more keys than this, through all its laps, is not looked at one by one.
MOST_JOINTS = 4_000_000
# Timing and aiming solve equations, so they are a little less exact than tracks.
_LAYERED_TOLERANCE = 1e-5
_SCALE_SAMPLES = 4000  # enough to tell the usual rates, against which jumps are measured
_Edges = tuple[float, float, float]


@dataclass(frozen=True)
class Joints:
    """One row for each moment at which a channel's rates may jump."""

    times: Array
    measured: Continuity
    plays: Flags  # the scene reaches it, and it is not the repeat of a loop's seam
    keys: dict[TrackId, Indices]  # for each track behind the channel, its key there or -1
    intended: Flags
    mendable: Flags  # a repair can mend it, as a key of the channel's own track causes it
    open_seam: int | None  # the row at which a loop does not close

    @property
    def worst(self) -> Smoothness:
        """The lowest continuity class among the joints that the scene reaches."""
        return Smoothness(int(self.measured.classes[self.plays].min(initial=Smoothness.C2.value)))

    def failing(self, required: Smoothness) -> Indices:
        """The rows that play and are less smooth than required, intended or not."""
        return ((self.measured.classes < int(required)) & self.plays).nonzero()[0]


def joints_of(scene: Scene, which: TrackId) -> Joints | None:
    """A channel's joints, or None if it has no motion of its own."""
    motion = ChannelMotion(without_shake(scene), which)
    if not (motion.keyed or motion.layered):
        return None
    joints = _layered_joints(motion) if motion.layered else _keyed_joints(motion)
    if joints and motion.enclosed and which.channel in POSE_CHANNELS:
        return _with_world_sizes(joints, motion)
    return joints


def cannot_jolt(scene: Scene, which: TrackId) -> bool:
    """Whether a channel's modes show at once that none of its joints can fail."""
    varying = scene.played(which.name).varying
    if which.channel not in varying:
        return True
    if (track := varying[which.channel]) is None or not track.is_seamless:
        return False
    started, stopping, _ = _edges(scene)
    return track.loop or bool(track.times[0] <= started and stopping <= track.times[-1])


def jumps_in_world(motion: ChannelMotion, times: Array, order: int) -> Flags:
    """Whether a position or rotation, or a rate of it below `order`, jumps at some times."""
    scene = motion.scene
    before, after = _around(motion, times, scene.duration)
    usual = motion.world_jet(np.linspace(scene.start, scene.stop, 64))
    speed, acceleration = (np.maximum(lengths(before[k]), lengths(usual[k]).max()) for k in (1, 2))
    # The two sides are a moment apart, in which even a smooth motion moves on.
    scales = speed * scene.duration + TOLERANCE * lengths(before[0]), speed, acceleration
    jumps = zip(_jumps(before, after)[:order], scales, strict=False)
    return np.any([jump > TOLERANCE * scale for jump, scale in jumps], axis=0)


def _edges(scene: Scene) -> _Edges:
    """Just after the scene's start, and just before and after its stop, allowing for rounding."""
    start, stop = scene.start, scene.stop
    rounding = 1e-10 * (stop - start) + 8 * EPSILON * abs(stop)
    return start + rounding, stop - rounding, stop + rounding


def _as_played(
    motion: ChannelMotion, times: Array, measured: Continuity, edges: _Edges
) -> tuple[Array, Flags]:
    """When each joint plays, and whether it does: a set duration may cut the keys short."""
    started, stopping, stopped = edges
    outside = (times <= started) | (times > stopped)
    if lap := motion.lap:
        period = lap[1] - lap[0]
        times = np.where(outside, times - np.floor((times - started) / period) * period, times)
        return times, times <= stopped
    # Nothing follows the last moment, so only a jump of the pose itself shows there.
    return times, ~outside & ((times < stopping) | (measured.classes == Smoothness.GAP.value))


def _keyed_joints(motion: ChannelMotion) -> Joints:
    """The joints of a track that plays as it is keyed, which are its keys."""
    track = motion.track
    started, stopping, _ = edges = _edges(motion.scene)
    inside = (track.times > started) & (track.times < stopping)
    measured = continuity_beyond_rounding(track).with_standstill_beyond(inside)
    times, plays = _as_played(motion, track.times, measured, edges)
    plays[0] &= not track.loop
    seam = len(track) - 1 if track.loop and not track.closed else None
    keys, mendable = {motion.which: np.arange(len(track))}, np.ones(len(track), bool)
    return Joints(times, measured, plays, keys, track.intended, mendable, seam)


def _layered_joints(motion: ChannelMotion) -> Joints | None:
    """The joints of a channel under a timing or a constraint, measured by sampling both sides."""
    span = motion.lap or (motion.scene.start, motion.scene.stop)
    if (events := knots_between(motion.timelines, *span, MOST_JOINTS)) is None:
        return None
    keys, outside = {}, np.zeros((len(events) - 1, 2), bool)
    intended, mendable = np.zeros((2, len(events) - 1), bool)
    # An intended corner of the path excuses what it does to the object's other channels.
    for source in motion.sources + motion.of(motion.obj.name, "position").sources:
        track = source.track
        found = keys[source.which] = source.keys_at(events[1:])
        intended |= track.intended[found] & (found >= 0)
        if not track.loop:
            outside |= found[:, None] == np.argsort(source.key_times[[0, -1]]) * (len(track) - 1)
        if source is motion:
            rough = continuity(track).with_standstill_beyond(True).classes < Smoothness.C2
            mendable = rough[found] & (found >= 0)
    measured = _sampled_continuity(motion, events, outside)
    times, plays = _as_played(motion, events[1:], measured, _edges(motion.scene))
    seam = len(times) - 1 if motion.lap else None
    return Joints(times, measured, plays, keys, intended, mendable, seam)


def _moment(times: Array, interval: float) -> Array:
    """A time that is too short for rates to change in, but longer than rounding."""
    return 1e-9 * interval + 8 * EPSILON * np.abs(times)


def _around(motion: ChannelMotion, times: Array, interval: float) -> tuple[Jet, Jet]:
    """The motion in the world a moment before and a moment after some times."""
    moment = _moment(times, interval)
    shared: Samplers = evaluate(motion.scene).cached("samplers of joints", dict)
    jet = motion.world_jet(np.append(times - moment, times + moment), shared=shared)
    return [part[: len(times)] for part in jet], [part[len(times) :] for part in jet]


def _jumps(before: Jet, after: Jet) -> list[Array]:
    """The size of the jump in the value, and in each of its rates."""
    jumps = [lengths(b - a) for a, b in zip(before, after, strict=True)]
    if before[0].shape[1] == 4:
        jumps[0] = quaternion.angle_between(before[0], after[0])
    return jumps


def _with_world_sizes(joints: Joints, motion: ChannelMotion) -> Joints:
    """The same joints and classes, with each jump's size measured in the world."""
    own, rows = joints.measured, joints.failing(Smoothness.C2)
    if not len(rows):
        return joints
    before, after = _around(motion, joints.times[rows], np.ptp(joints.times) / len(joints.times))
    # Where it stands still for a moment, its velocity has no direction to compare.
    speeds, angles = lengths(np.stack([before[1], after[1]])), angle_between(before[1], after[1])
    moving, kinks = speeds.min(axis=0) > TOLERANCE * speeds.max(axis=0), own.kinks.copy()
    kinked = (angles > TOLERANCE) & (own.jumps[rows, 1] > 0)
    kinks[rows] = np.where(moving, angles * kinked, kinks[rows])
    jumps, in_world = own.jumps.copy(), np.column_stack(_jumps(before, after))
    jumps[rows] = np.where((jumps[rows] > 0) & (in_world > 0), in_world, jumps[rows])
    return replace(joints, measured=replace(own, kinks=kinks, jumps=jumps))


def _sampled_continuity(motion: ChannelMotion, events: Array, outside: Flags) -> Continuity:
    """The continuity at each event but the first, against the motion's usual rates.

    `outside` marks the sides of each that lie beyond the end of a track.
    """
    probes = subdivided(events, 7)[1:-1]
    usual = motion.own_jet(probes[:: 1 + len(probes) // _SCALE_SAMPLES])
    speed, acceleration = (np.quantile(lengths(part), 0.9) for part in usual[1:])
    interval = float(np.median(np.diff(events)))
    # At its very ends a track gives its inner rates on both sides, so the outer one is taken apart.
    away = _moment(events[1:], interval)[:, None] * outside
    before = motion.own_jet(events[1:] - away[:, 0], "left")
    after = motion.own_jet(events[1:] + away[:, 1], "right")

    # By event, then velocity and acceleration, then side.
    rates = np.array([[lengths(rate) for rate in side[1:]] for side in (before, after)]).T
    scales = np.tile([speed * interval, speed, acceleration + speed / interval], (len(rates), 1))
    scales[:, 1:] += rates[:, :, OUT]
    floors = _LAYERED_TOLERANCE * scales + resolution(usual[0]) / interval ** np.arange(3)
    jumps = np.column_stack(_jumps(before, after))
    jumps[jumps <= floors] = 0.0
    still = (rates[:, 0] <= floors[:, 1:2]) & (rates[:, 1] <= floors[:, 2:3])
    moving, jolted = (rates[:, 0] > floors[:, 1:2]).all(axis=1), jumps[:, 1] > 0
    angles = angle_between(before[1], after[1])
    kinks = np.where(moving & jolted & (angles > _LAYERED_TOLERANCE), angles, 0.0)
    turned = (kinks > 0) | (jolted & ~moving)
    return Continuity.of(jumps, kinks, turned, still, outside[:, IN] | outside[:, OUT])
