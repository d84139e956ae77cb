"""The position, rotation and scale at the playhead, with the rotation key that is there."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ....model import QuaternionSpline, Scene, SceneObject, edits, euler
from ....model.arrays import Array, lengths
from ....model.curves.modes import ROTATION_MODES
from ....model.curves.track import OUT
from ....model.edits.pose import turn_axis
from ...state.keying import key_at_playhead
from ...state.selection import NO_KEYS
from ...state.workspace import Workspace
from ...widgets.form import Choice, Disclosure, button, side_by_side
from ...widgets.text import label
from ...widgets.units import DEGREES, PLAIN, rate_of
from ...wording import counted
from .channel_row import ChannelRow
from .page import KeyPage

_AIMED, _FOLLOWING = "This rotation adds to its aim.", "This pose adds to its leader's."


class TransformPage(KeyPage):
    """Edits the pose at the playhead, and the rotation key and the turn that lead there."""

    CHANNEL, UNIT = "rotation", DEGREES
    ADVICE = "Select an object to move, turn or scale it."

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, workspace.clock.moved)
        self._segment = 0
        add = self.form.add
        angles = self.numbers("Euler angle", self._set_euler, DEGREES)
        self._position = add("Position", ChannelRow(workspace, "position"))
        self._euler = add("Rotation", ChannelRow(workspace, "rotation", angles))
        self._scale = add("Scale", ChannelRow(workspace, "scale"))
        self._added = add("", label(role="quiet", wrap=True))
        self._forms = add("", Disclosure("Quaternion and axis"))
        self._forms.toggled.connect(self.mark_stale)
        self._quaternion = self.add_numbers("Quaternion", self._set_quaternion, PLAIN, "WXYZ")
        self._axis = self.add_numbers("Axis", partial(self._set_axis_angle, slice(3)), PLAIN)
        self._angle = self.numbers("Angle", partial(self._set_axis_angle, slice(3, 4)), DEGREES, "")
        self._order = Choice("Euler order", [order.upper() for order in euler.ORDERS])
        self._order.setToolTip("The order of the Euler angles. The first is outermost.")
        self._order.textActivated.connect(self._set_order)
        order_caption = label("Euler order", "quiet")
        order_caption.setIndent(12)
        row = side_by_side(self._angle, order_caption, self._order, stretched=(0, 1, 2))
        self._other_forms = self._quaternion, self._axis, add("Angle", row)
        self._key_title = self.add_key_heading()
        self._turn = self.numbers("Turn", self._set_turn, DEGREES, "")
        self._turn.fields[0].setToolTip("How far it turns on the way from the key before")
        unwind, wind = (partial(edits.add_turns, count=count) for count in (-1, 1))
        turn_buttons = (
            button("Flip", "Go round the other way", self._winding("Flip turn", edits.flip_turn)),
            button("−360", "Take away a whole turn", self._winding("Unwind a turn", unwind)),
            button("+360", "Add a whole turn", self._winding("Add a turn", wind)),
        )
        self._turn_row = add("Turn", side_by_side(self._turn, *turn_buttons))
        self.add_mode_row(ROTATION_MODES)
        velocity = self.numbers("Angular velocity", self._set_velocity, rate_of(DEGREES, 1))
        self._velocity = add("Velocity", velocity)
        self.add_jump_rows()

    def show_object(self, obj: SceneObject) -> None:
        """Show the pose, and the rotation key under the playhead."""
        track, selected = obj.rotation, self.workspace.selection.keys_of("rotation")
        playing = self.workspace.clock.playing
        key = None if playing else key_at_playhead(self.workspace, "rotation")
        keys = selected if len(selected) > 1 else NO_KEYS if key is None else np.array([key])
        self.show_keys(track, keys)
        self.heading.setText(obj.name)
        if self.form.show_row(self._added, obj.follow or obj.aim):
            self._added.setText(_FOLLOWING if obj.follow else _AIMED)
        self._position.refresh()
        self._scale.refresh()
        self.form.show_row(self._key_heading, len(keys) or obj.animates("rotation"))
        if len(keys) > 1:
            self._key_title.setText(counted(len(keys), "rotation key"))
        elif key is None:
            self._key_title.setText("Between rotation keys")
        else:
            self._key_title.setText(f"Rotation key {key + 1:,} of {len(track or ()):,}")
        self._show_orientation()
        moves, on_one_key = obj.animates("rotation"), key is not None and len(keys) == 1
        if self.form.show_row(self._velocity, moves and on_one_key) and track:
            self._velocity.show_values(track(self.key_time, 1))
        if self.form.show_row(self._turn_row, moves) and track:
            self._show_turn(track, key)

    def _show_orientation(self) -> None:
        forms, where = self.workspace.rotations, (self.workspace.evaluator[self.name], self.time)
        self._euler.refresh(forms.euler(*where))
        for row in self._other_forms:
            self.form.show_row(row, self._forms.isChecked())
        if not self._forms.isChecked():
            return
        axis_angle = forms.axis_angle(*where)
        self._quaternion.show_values(forms.quaternion(*where))
        self._axis.show_values(axis_angle[:3])
        self._angle.show_values(axis_angle[3])
        self._order.setCurrentText(forms.order.upper())
        if not (axis_angle[:3].any() and forms.quaternion(*where).any()):
            self.heading.setText("All zero is no rotation: type the rest")

    def _show_turn(self, track: QuaternionSpline, key: int | None) -> None:
        self._segment = track.segment_at(self.key_time) if key is None else max(key - 1, 0)
        self._turn.show_values(lengths(track.turns[self._segment]))
        keys = f" {self._segment + 1}→{self._segment + 2}"  # Longer numbers would not fit.
        self.form.caption(self._turn_row).setText(f"Turn{keys}" if self._segment < 98 else "Turn")

    def _set_quaternion(self, scene: Scene, values: Array) -> Scene:
        return self.workspace.rotations.with_quaternion(scene, self.name, self.time, values)

    def _set_axis_angle(self, part: slice, scene: Scene, values: Array) -> Scene:
        both = self.workspace.rotations.axis_angle(scene.played(self.name), self.time).copy()
        both[part] = values
        return self.workspace.rotations.with_axis_angle(scene, self.name, self.time, both)

    def _set_euler(self, scene: Scene, values: Array) -> Scene:
        return self.workspace.rotations.with_euler(scene, self.name, self.time, values)

    def _set_order(self, order: str) -> None:
        self.workspace.set_euler_order(order.lower())

    def _set_turn(self, scene: Scene, values: Array) -> Scene:
        turn = turn_axis(scene, self.name, self._segment) * values[0]
        return edits.set_turn(scene, self.name, self._segment, turn)

    def _winding(self, title: str, edit: Callable[[Scene, str, int], Scene]) -> Callable[[], None]:
        """What a button does that changes the turn of the segment on show."""
        return lambda: self.apply(title, lambda scene: edit(scene, self.name, self._segment))

    def _set_velocity(self, scene: Scene, values: Array) -> Scene:
        return edits.set_velocity(scene, self.which, self.key, OUT, values)
