"""A rotation as a quaternion, an axis and angle, or Euler angles, each of which can be typed.

Each form has many spellings of one rotation. What was typed is shown for as long as the track is
the one that it made: tidied at once, a row could not be typed a number at a time.
"""

from weakref import WeakKeyDictionary

import numpy as np

from ...model import Scene, TrackId, edits, quaternion
from ...model.arrays import Array
from ...model.curves.track import Track
from ...model.edits.angles import usual_order

_NO_TURN = 1e-9


def _keyed(scene: Scene, name: str, time: float) -> Array:
    """Without its aim, at a time of the scene."""
    return scene[name].value("rotation", scene.played(name).key_time(time))


class RotationForms:
    def __init__(self, scene: Scene) -> None:
        self.order = usual_order(scene)
        self._typed: WeakKeyDictionary[Track, dict[tuple[str, float], Array]] = WeakKeyDictionary()

    def quaternion(self, scene: Scene, name: str, time: float) -> Array:
        typed = self._recall("quaternion", scene, name, time)
        return _keyed(scene, name, time) if typed is None else typed

    def axis_angle(self, scene: Scene, name: str, time: float) -> Array:
        """Four numbers: the axis, then the angle."""
        if (typed := self._recall("axis", scene, name, time)) is not None:
            return typed
        axis, angle = quaternion.to_axis_angle(_keyed(scene, name, time))
        return np.append(axis if angle > _NO_TURN else scene.up_vector, angle)

    def euler(self, scene: Scene, name: str, time: float) -> Array:
        typed = self._recall(self.order, scene, name, time)
        return edits.euler_angles(scene, name, time, self.order) if typed is None else typed

    def with_quaternion(self, scene: Scene, name: str, time: float, values: Array) -> Scene:
        """All zeros are no rotation, but may lie on the way to one, so they change nothing."""
        edited = edits.turn_to(
            scene, name, time, values if values.any() else _keyed(scene, name, time)
        )
        return self._remember("quaternion", scene, edited, name, time, values)

    def with_axis_angle(self, scene: Scene, name: str, time: float, values: Array) -> Scene:
        if values[:3].any():
            before = self.axis_angle(scene, name, time)[3]
            edited = edits.set_axis_angle(scene, name, time, values[:3], values[3], before)
        else:
            edited = edits.turn_to(scene, name, time, _keyed(scene, name, time))
        return self._remember("axis", scene, edited, name, time, values)

    def with_euler(self, scene: Scene, name: str, time: float, values: Array) -> Scene:
        before = self.euler(scene, name, time)
        edited = edits.set_euler(scene, name, time, values, self.order, before)
        return self._remember(self.order, scene, edited, name, time, values)

    def _recall(self, form: str, scene: Scene, name: str, time: float) -> Array | None:
        track = scene[name].rotation
        return self._typed.get(track, {}).get((form, time)) if track else None

    def _remember(
        self, form: str, scene: Scene, edited: Scene, name: str, time: float, values: Array
    ) -> Scene:
        # An equal scene would be thrown away, and what was typed with it.
        kept = scene if edited == scene else edited
        self._typed.setdefault(kept.track(TrackId(name, "rotation")), {})[form, time] = values
        return kept
