"""The scene that programs use: what was authored, with methods that ask its evaluator."""

from dataclasses import fields
from typing import TYPE_CHECKING, Self

from numpy.typing import ArrayLike

from ..arrays import Array, numbers
from ..curves.jets import MAX_JET_ORDER
from ..curves.knots import Side
from ..curves.piecewise import check_sampling
from ..curves.track import Track, values_of_both
from ..errors import WeldlineError
from ..rotation.quaternion import to_rotation
from ..scene.authored import AuthoredScene
from ..scene.markers import PlayRange
from ..scene.objects import TrackId
from .evaluator import evaluate, hand_over
from .sampling import EvaluatedObject, Motion
from .transform import Transform

if TYPE_CHECKING:
    from scipy.spatial.transform import Rotation


class Scene(AuthoredScene):
    """Objects and settings, as one immutable value. Equal scenes play alike."""

    def _succeeded_by(self, copy: Self) -> Self:
        hand_over(self, copy)
        return copy

    def with_track(self, which: TrackId, track: Track | None) -> Self:
        """A copy with one track replaced, or removed if it is None."""
        return self.with_object(self[which.name].with_track(which.channel, track)).grown_from(self)

    def grown_from(self, before: "Scene") -> Self:
        """A set duration grows when keys are put beyond it, so that none is out of sight."""
        outgrown = self.end is not None and self.last_key_time > max(self.end, before.last_key_time)
        return self.changed(end=self.last_key_time) if outgrown else self

    @property
    def start(self) -> float:
        """When the scene starts: at zero, unless a key or a timing comes earlier."""
        return evaluate(self).start

    @property
    def stop(self) -> float:
        """When the scene ends: with its motion, unless `end` is set."""
        return evaluate(self).stop

    @property
    def duration(self) -> float:
        """The seconds from `start` to `stop`."""
        return evaluate(self).duration

    @property
    def play_span(self) -> tuple[float, float]:
        """The start and stop of the play range, which are the scene's own unless they are set."""
        return self.play_range.within(self.start, self.stop)

    @property
    def last_key_time(self) -> float:
        """When the last of the timed motions ends."""
        return evaluate(self).last_key_time

    def played(self, name: str) -> EvaluatedObject:
        """An object with its timing, its constraints and its parents applied, for sampling."""
        return evaluate(self)[name]

    def transform(self, name: str | None, time: float) -> Transform:
        """From an object's own space to the world, at one moment. None is the world itself."""
        return evaluate(self).transform(name, time)

    def parent_transform(self, name: str, time: float) -> Transform:
        """From the space of an object's keys to the world, at one moment."""
        return self.transform(self[name].parent, time)

    def motion(self, name: str, times: ArrayLike, order: int = 2, side: Side = "right") -> Motion:
        """An object's pose in the world and its derivatives, with a row for each time.

        Its `angular` rates are in the world frame, and its `body_angular` ones in the object's.
        """
        check_sampling(order, MAX_JET_ORDER, side)
        return self.played(name).motion(numbers(times, "times").reshape(-1), order, side)

    def pose(self, name: str, t: ArrayLike, side: Side = "right") -> tuple[Array, Array]:
        """An object's position and quaternion in the world, at a time or an array of times."""
        obj = self[name]
        plain = not (obj.parent or obj.active_timing or obj.constraints or any(obj.pivot))
        if plain and obj.position and obj.rotation:
            # Its tracks are its motion in the world, and they sample themselves quickest.
            return values_of_both(obj.position, obj.rotation, t, side)
        check_sampling(0, MAX_JET_ORDER, side)
        return evaluate(self).pose(name, numbers(t, "times"), side)

    def as_rotation(self, name: str, t: ArrayLike, side: Side = "right") -> "Rotation":
        """An object's orientation in the world, as a SciPy `Rotation`."""
        return to_rotation(self.pose(name, t, side)[1])

    def poses(self, times: ArrayLike, side: Side = "right") -> tuple[Array, Array]:
        """Every object's pose in the world, in the scene's order.

        The positions have the shape (objects, times, 3) and the quaternions (objects, times, 4).
        """
        check_sampling(0, MAX_JET_ORDER, side)
        return evaluate(self).poses(numbers(times, "times").reshape(-1), side)


class Excerpt(Scene):
    """A scene that starts and stops with its play range, as a writer is given it.

    Its motion is that of the whole scene, on the same clock.
    """

    @property
    def start(self) -> float:
        """The start of the play range."""
        return self.play_span[0]

    @property
    def stop(self) -> float:
        """The stop of the play range."""
        return self.play_span[1]

    @property
    def duration(self) -> float:
        """The length of the play range."""
        return self.stop - self.start

    @property
    def play_span(self) -> tuple[float, float]:
        """Both ends are set, so they stay if a writer bakes objects or leaves some out."""
        assert self.play_range.start is not None and self.play_range.stop is not None
        return self.play_range.start, self.play_range.stop


def excerpt(scene: Scene, start: float, stop: float) -> Excerpt:
    """The part of a scene between two times. It is an error if none of the scene lies there."""
    asked = PlayRange(start, stop)
    if stop <= scene.start or start >= scene.stop or scene.duration <= 0:
        raise WeldlineError(
            f"the range from {start:g} s to {stop:g} s lies outside the scene, which runs from"
            f" {scene.start:g} s to {scene.stop:g} s"
        )
    settings = {each.name: getattr(scene, each.name) for each in fields(scene)}
    settings["play_range"] = PlayRange(*asked.within(scene.start, scene.stop))
    part = Excerpt(**settings)
    hand_over(scene, part)
    return part
