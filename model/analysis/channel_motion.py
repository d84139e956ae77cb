"""One channel of one object as it plays: what moves it, when its keys fall, and its rates."""

from dataclasses import replace

import numpy as np

from ..arrays import EPSILON, Array, Indices, nearest_rows
from ..curves.jets import Jet
from ..curves.knots import Side
from ..curves.sampling_grids import Timeline
from ..curves.track import Track
from ..evaluation.aim import Samplers, analysed_motion
from ..evaluation.evaluator import evaluate
from ..evaluation.scene import Scene
from ..rotation import rates
from ..runtime.caching import cached_property
from ..scene.channels import TRANSFORM, Channel
from ..scene.dependencies import needs_of
from ..scene.objects import TrackId
from ..timing.saved_plan import SavedPlan

POSE_CHANNELS: tuple[Channel, ...] = ("position", "rotation")


class ChannelMotion:
    """The view of a scene that every check of one channel works from. Times are the scene's."""

    def __init__(self, scene: Scene, which: TrackId, delay: float = 0.0) -> None:
        """`delay` is how much later its keys reach the follower whose source it is."""
        self.delay = delay
        self.scene, self.which, self.obj = scene, which, scene.played(which.name)
        self.constraint = self.obj.constraint_on(which.channel)
        self._track = self.obj.authored.track(which.channel)
        self.keyed = self._track is not None and len(self._track.times) > 1
        # Whether a timing or a constraint makes it play differently from its keys.
        self.layered = bool(self.constraint or (self.keyed and self.obj.warp))

    @property
    def enclosed(self) -> bool:
        """Whether a parent or a pivot makes its motion in the world differ from its own."""
        return bool(self.obj.parent or any(self.obj.authored.pivot)) and not self.constraint

    @property
    def track(self) -> Track:
        """Its track, which it must have."""
        return self.scene.track(self.which) if self._track is None else self._track

    @property
    def key_times(self) -> Array:
        """When its keys play."""
        return self.obj.key_times(self.which.channel) + self.delay

    @property
    def timelines(self) -> list[Timeline]:
        """The times at which its own rates may jump."""
        if self.constraint:
            return self.obj.world_timelines
        return self.obj.timelines if self.layered else [(self.track.times, self.track.loop)]

    @property
    def lap(self) -> tuple[float, float] | None:
        """The start and end of one lap, if it repeats."""
        if not self.layered:
            return self.obj.lap(self.which.channel)
        span, repeats = self.obj.extent(self.which.channel)
        return span if repeats else None

    @property
    def carriers(self) -> list["ChannelMotion"]:
        """A position or rotation, and the channels that move it through a pivot or a parent."""
        channels = ("rotation",) if self.which.channel == "rotation" else TRANSFORM
        own = channels if any(self.obj.authored.pivot) else (self.which.channel,)
        parents = [self.of(obj.name, each) for obj in self.obj.lineage[1:] for each in channels]
        return [self.of(self.obj.name, each) for each in own] + parents

    @property
    def sources(self) -> list["ChannelMotion"]:
        """The keyed channels behind it: itself first, then all that its constraint depends on."""
        return [self, *self._other_sources] if self.keyed else self._other_sources

    @cached_property
    def _other_sources(self) -> list["ChannelMotion"]:
        """Keeping itself among them would be a cycle, which would keep the whole scene alive."""
        found = []
        if self.constraint:
            found.append(self.of(self.obj.name, "position"))
            found += [
                ChannelMotion(self.scene, TrackId(name, channel), delay)
                for name, delay in list(dependency_delays(self.scene, self.obj.name).items())[1:]
                for channel in TRANSFORM
            ]
        return [each for each in found if each.keyed]

    def of(self, name: str, channel: Channel) -> "ChannelMotion":
        """Another channel of the same scene."""
        return ChannelMotion(self.scene, TrackId(name, channel))

    def keys_at(self, times: Array) -> Indices:
        """The key that plays at each time, in any lap, or -1 where none does."""
        order = np.argsort(self.key_times, kind="stable")
        rising = self.key_times[order]
        first, last = rising[[0, -1]]
        rounding = 1e-11 * (last - first) + 64 * EPSILON * np.abs(times)
        if self.track.loop and first < last:
            outside = (times < first - rounding) | (times > last + rounding)
            times = np.where(outside, first + (times - first) % (last - first), times)
        nearest = nearest_rows(rising, times)
        return np.where(np.abs(rising[nearest] - times) <= rounding, order[nearest], -1)

    def keyed_jet(self, times: Array, side: Side = "right") -> Jet:
        """The value, velocity and acceleration that its track gives through its timing."""
        jet = self.obj.keyed_jet(self.which.channel, times - self.delay, 2, side)
        return [jet[0], *rates.angular_rates(jet)] if self.which.channel == "rotation" else jet

    def own_jet(self, times: Array, side: Side = "right") -> Jet:
        """Its motion without its parents'. A constraint acts in the world, so is taken there."""
        return self.world_jet(times, side) if self.constraint else self.keyed_jet(times, side)

    def world_jet(
        self, times: Array, side: Side = "right", order: int = 2, shared: Samplers | None = None
    ) -> Jet:
        """The position or rotation that `sample` reports, with its rates."""
        motion = analysed_motion(self.obj, times, order, side, shared)
        return motion.angular if self.which.channel == "rotation" else motion.linear


def dependency_delays(scene: Scene, name: str) -> dict[str, float]:
    """An object, then its parent and its targets, then theirs, each with how late it is felt."""
    names, delays = [name], {name: 0.0}
    for each in names:
        follow = scene[each].follow
        for need in (need for need in needs_of(scene[each]) if need not in delays):
            later = follow.delay if follow and follow.target == need else 0.0
            delays[need] = delays[each] + later
            names.append(need)
    return delays


def without_shake(scene: Scene) -> Scene:
    """The scene that is searched for jolts and spikes. A shake is intended, and would hide them."""

    def steadied() -> Scene | None:
        if not any(each.shake for each in scene):
            return None  # The evaluator must keep no hold on its own scene.
        limited = {x.name: scene.played(x.name).warp for x in scene if x.pace == "limits"}
        steady = scene.with_objects(
            replace(x, shake=None) if x.shake or x.name in limited else x for x in scene
        )
        # A plan under limits allows for a shake, and must not be made anew without it.
        plans = {name: SavedPlan.of(x) for name, x in limited.items() if x and x.planned}
        evaluate(steady).restore(plans)
        return steady

    return evaluate(scene).cached("without shake", steadied) or scene


def resolution(values: Array) -> float:
    """The smallest move among some played values that is more than rounding.

    An aim divides by speeds that are close to zero, so rotations get the wider margin.
    """
    return 1e-7 if values.shape[1] == 4 else 1e-10 * float(np.abs(values).max())
