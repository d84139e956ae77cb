"""What the active object looks at."""

from dataclasses import replace
from functools import partial
from typing import Any, get_args

from ....model import Aim, Scene, SceneObject, edits
from ....model.arrays import Array
from ....model.rotation.look_at import Twist
from ....model.scene.constraints import Axis
from ...state.baking import bake
from ...state.keying import aim_active
from ...state.workspace import Workspace
from ...widgets.text import label
from ...widgets.units import METRES, SECONDS, Unit
from .page import Page

_FIXED = ("Nothing: as keyed", "Along its path", "At a point")
_TWISTS: dict[str, Twist] = {"Level": "level", "Least twist": "least"}
_AXES: dict[str, Axis] = {axis.upper(): axis for axis in get_args(Axis)}
_PERCENT = Unit("%", 1, 0, 100)
_ON_TOP = "Its rotation keys add to the aim, and may turn it away."


class AimPage(Page):
    """Sets what an object looks at, how it keeps its horizon, and how far it banks."""

    ADVICE = "Select an object to aim it."

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        add = self.form.add
        self._targets: list[str] = []
        self._kind = self.form.choice("Looks")
        self._kind.activated.connect(self._choose)
        self._point = self.add_numbers("Point", self.setter(_change_aim, "point"), METRES)
        self._twist = self.form.choice("Horizon", list(_TWISTS))
        self._twist.textActivated.connect(
            lambda text: self.apply("Set horizon", _change_aim, name=self.name, twist=_TWISTS[text])
        )
        set_banking = self.setter(partial(_change_aim, flat_peaks=False), "banking")
        self._banking = self.add_numbers("Banking", set_banking, _PERCENT, "")
        self._banking.fields[0].setToolTip("100% leans into a bend as far as a bicycle would")
        self._place = self.add_numbers("In frame", self._set_place, _PERCENT, ("across", "up"))
        for field, ends in zip(self._place.fields, ("left to right", "bottom to top"), strict=True):
            field.setToolTip(f"Where the subject sits: −100% to 100% is {ends}, and 33% a third")
        self._lag = self.add_numbers("Lag", self.setter(_change_aim, "lag", least=0), SECONDS, "")
        self._lag.fields[0].setToolTip("It trails its target smoothly, by about this long")
        self._forward = self.form.choice("Nose", list(_AXES))
        self._top_axis = self.form.choice("Top", list(_AXES))
        for choice in (self._forward, self._top_axis):
            choice.setToolTip("Which of its own axes this is, for aiming and following")
            choice.activated.connect(partial(self._set_axes, choice is self._top_axis))
        self._on_top = add("", label(_ON_TOP, "quiet", wrap=True))
        self._clear = self.add_button(
            "Delete the Rotation Keys", "Leave the aim alone to turn it", self._clear_keys
        )
        tip = "Replace its aim, rig and timing by plain keys"
        self._bake = self.add_button("Bake to Keys", tip, lambda: bake(workspace, self.name))

    def show_object(self, obj: SceneObject) -> None:
        """Offer every object that it could look at, and show its present aim."""
        show_row, aim = self.form.show_row, obj.aim
        self.heading.setText(f"Aim of {obj.name}")
        self._targets = [each.name for each in self.workspace.scene.outside_family(obj.name)]
        self._kind.offer([*_FIXED, *(f"At {name}" for name in self._targets)])
        fixed = 0 if aim is None else 1 if aim.follows_path else 2
        self._kind.setCurrentIndex(
            len(_FIXED) + self._targets.index(aim.target) if aim and aim.target else fixed
        )
        show_row(self._point, aim and aim.point)
        if aim and aim.point:
            self._point.show_values(aim.point)
        for control in (self._twist, self._banking, self._bake):
            show_row(control, aim)
        for part in (self._on_top, self._clear):
            show_row(part, aim and obj.rotation)
        if aim:
            self._twist.setCurrentIndex(list(_TWISTS.values()).index(aim.twist))
            self._banking.show_values(aim.banking)
            self._place.show_values(aim.place)
            self._lag.show_values(aim.lag)
        show_row(self._place, aim and obj.has_perspective)
        show_row(self._lag, aim and aim.target)
        for choice, axis in ((self._forward, obj.forward), (self._top_axis, obj.top)):
            show_row(choice, not obj.traits.has_lens)
            choice.setCurrentText(axis.upper())

    def _choose(self, index: int) -> None:
        scene = self.workspace.scene
        aim = replace(scene[self.name].aim or Aim(), target=None, point=None)
        if index >= len(_FIXED):
            aim = replace(aim, target=self._targets[index - len(_FIXED)])
        elif index == 2:
            aim = replace(aim, point=edits.point_to_look_at(scene, self.name, self.time))
        aim_active(self.workspace, aim if index else None)
        self.mark_stale()

    def _set_place(self, scene: Scene, values: Array) -> Scene:
        return _change_aim(scene, self.name, place=tuple(values.clip(-1, 1)))

    def _set_axes(self, with_top: bool, _: int) -> None:
        forward, top = (_AXES[each.currentText()] for each in (self._forward, self._top_axis))
        axes = {"forward": forward, "top": top if with_top else None}
        self.apply("Set forward axis", edits.set_forward, name=self.name, **axes)

    def _clear_keys(self) -> None:
        self.apply("Delete rotation keys", edits.clear_rotation, name=self.name)


def _change_aim(scene: Scene, name: str, **changes: Any) -> Scene:
    return edits.set_aim(scene, name, replace(scene[name].aim or Aim(), **changes))
