"""A rotation as a quaternion, an axis and angle, or Euler angles, each of which can be typed.

Each form has many spellings of one rotation. What was typed is shown for as long as the track is
the one that it made: tidied at once, a row could not be typed a number at a time. The inspector,
the tables and the graph all read their Euler angles here.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...model import Scene, TrackId, edits, euler, quaternion
from ...model.analysis.component_curves import components_at, to_xyz_order
from ...model.arrays import Array, Indices
from ...model.curves.keying import time_within
from ...model.curves.track import Track
from ...model.edits.loop_unrolling import ready_to_key, time_played
from ...model.edits.rotation_angles import usual_order
from ...model.evaluation.sampling import EvaluatedObject

_NO_TURN = _SAME_TIME = 1e-9


def _keyed(obj: EvaluatedObject, time: float) -> Array:
    """Without its aim, at a time of the scene."""
    return obj.authored.value("rotation", time_played(obj, time, "rotation"))


class _Spelling(NamedTuple):
    """From the Euler angles that count on along a track to others of the same orientations."""

    signs: Array  # the middle angle of an orientation's second set runs the other way
    offsets: Array  # multiples of half a turn

    @classmethod
    def between(cls, counted: Array, typed: Array, order: str) -> "_Spelling":
        """In gimbal lock the outer angles trade freely, and the offsets can be any angles."""
        signs, middle = np.ones(3), "xyz".index(order[1])
        if np.cos(typed[middle]) * np.cos(counted[middle]) < -_NO_TURN:
            signs[middle] = -1
        return cls(signs, typed - signs * counted)


class RotationForms:
    """Reads and edits rotations in the forms that a person types."""

    def __init__(self, scene: Scene) -> None:
        self.order, self._up = usual_order(scene), scene.up_vector
        self._typed: WeakKeyDictionary[Track, dict[tuple[str, float], Array]] = WeakKeyDictionary()
        # For each Euler order, the keys whose angles were typed. Later ones count on from them.
        self._spellings = WeakKeyDictionary[Track, dict[str, dict[int, _Spelling]]]()

    def quaternion(self, obj: EvaluatedObject, time: float) -> Array:
        """An object's keyed rotation at a time of the scene, as typed if it was typed there."""
        typed = self._recall("quaternion", obj, time)
        return _keyed(obj, time) if typed is None else typed

    def axis_angle(self, obj: EvaluatedObject, time: float) -> Array:
        """Like `quaternion`, as four numbers: the axis, then the angle."""
        if (typed := self._recall("axis", obj, time)) is not None:
            return typed
        axis, angle = quaternion.to_axis_angle(_keyed(obj, time))
        return np.append(axis if angle > _NO_TURN else self._up, angle)

    def euler(self, obj: EvaluatedObject, time: float) -> Array:
        """The angles about X, Y and Z at a time of the scene."""
        if (track := obj.authored.rotation) is None:
            return to_xyz_order(euler.to_euler(_keyed(obj, time), self.order), self.order)
        return self.components(track, np.array([time_played(obj, time, "rotation")]))[0]

    def components(self, track: Track, key_times: Array) -> Array:
        """The values of any track at some of its own times. A rotation's are Euler angles."""
        return self.as_typed(track, key_times, components_at(track, key_times, self.order))

    def as_typed(self, track: Track, key_times: Array, counted: Array) -> Array:
        """Respell the components at some times, so that each typed key reads as it was typed."""
        shown = counted.copy()
        if spellings := self._spellings_of(track):
            within = np.array([time_within(track, time) for time in key_times.tolist()])
            keys = np.maximum(track.times.searchsorted(within + _SAME_TIME, "right") - 1, 0)
            for key, (signs, offsets) in sorted(spellings.items()):
                exact = np.allclose(np.sin(offsets), 0, atol=1e-6)
                rows = keys >= key if exact else np.abs(within - track.times[key]) < _SAME_TIME
                shown[rows] = signs * counted[rows] + offsets
        return shown

    def signs(self, track: Track, keys: Indices) -> Array:
        """-1 for each component of some keys that `as_typed` turns round, or else 1."""
        signs = np.ones((len(keys), track.rate_dimensions))
        for key, spelling in sorted(self._spellings_of(track).items()):
            signs[keys >= key] = spelling.signs
        return signs

    def shifted(
        self, scene: Scene, which: TrackId, keys: Indices, component: int, amount: float
    ) -> Scene:
        """Add to one component of some keys, as it is shown."""
        edited, signs = scene, self.signs(scene.track(which), keys)[:, component]
        for sign in np.unique(signs):
            alike = keys[signs == sign]
            edited = edits.shift_component(
                edited, which, alike, component, sign * amount, self.order
            )
        return self.carried(scene, edited, which.name)

    def carried(self, before: Scene, after: Scene, name: str) -> Scene:
        """Keep the typed angles of an object through an edit that adds and removes no keys."""
        old, new = before[name].rotation, after[name].rotation
        if old and new and old in self._spellings:
            self._spellings[new] = self._spellings[old]
        return after

    def _spellings_of(self, track: Track) -> dict[int, _Spelling]:
        return self._spellings.get(track, {}).get(self.order, {})

    def with_quaternion(self, scene: Scene, name: str, time: float, values: Array) -> Scene:
        """Key a quaternion. All zeros may lie on the way to a rotation, so they change nothing."""
        edited = edits.turn_to(
            scene, name, time, values if values.any() else _keyed(scene.played(name), time)
        )
        return self._remember("quaternion", scene, edited, name, time, values)

    def with_axis_angle(self, scene: Scene, name: str, time: float, values: Array) -> Scene:
        """Key an axis and an angle. An axis of all zeros changes nothing."""
        if values[:3].any():
            before = self.axis_angle(scene.played(name), time)[3]
            edited = edits.set_axis_angle(scene, name, time, values[:3], values[3], before)
        else:
            edited = edits.turn_to(scene, name, time, _keyed(scene.played(name), time))
        return self._remember("axis", scene, edited, name, time, values)

    def with_euler(self, scene: Scene, name: str, time: float, values: Array) -> Scene:
        """Key angles about X, Y and Z, which then read as they were typed."""
        before, old = self.euler(scene.played(name), time), scene[name].rotation
        edited = edits.set_euler(scene, name, time, values, self.order, before)
        # An equal scene would be thrown away, and what was typed with it.
        edited = scene if edited == scene else edited
        track = edited.track(TrackId(name, "rotation"))
        key = int(np.abs(track.times - ready_to_key(scene, name, time, "rotation")[1]).argmin())
        counted = components_at(track, track.times[[key]], self.order)[0]
        earlier = self._spellings_of(old) if old else {}
        spellings = {each: spelling for each, spelling in earlier.items() if each < key}
        spellings[key] = _Spelling.between(counted, values, self.order)
        self._spellings[track] = {self.order: spellings}
        return edited

    def _recall(self, form: str, obj: EvaluatedObject, time: float) -> Array | None:
        track = obj.authored.rotation
        return self._typed.get(track, {}).get((form, time)) if track else None

    def _remember(
        self, form: str, scene: Scene, edited: Scene, name: str, time: float, values: Array
    ) -> Scene:
        # An equal scene would be thrown away, and what was typed with it.
        kept = scene if edited == scene else edited
        self._typed.setdefault(kept.track(TrackId(name, "rotation")), {})[form, time] = values
        return kept
