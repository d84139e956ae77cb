"""Whom the active object follows, and how it shakes."""

from functools import partial
from typing import Any

from ....model import Scene, SceneObject, edits
from ....model.arrays import Array
from ...state.baking import bake
from ...state.rigging import follow_leader, set_shaking
from ...state.workspace import Workspace
from ...widgets.form import check_box
from ...widgets.text import label
from ...widgets.units import DEGREES, METRES, SECONDS, Unit
from .page import Page

_ON_TOP = "Its position keys add to its leader's place."
# The caption, the unit and the tooltip of each number of a shake.
_SHAKE_ROWS = {
    "angle": ("Sway", Unit("°", 0.01, 2, DEGREES.factor), "How far it usually pans and tilts"),
    "distance": ("Drift", Unit("mm", 0.2, 1, 1000), "How far it usually moves along each axis"),
    "frequency": ("Frequency", Unit("Hz", 0.02, 2), "About how often it sways"),
    "seed": ("Seed", Unit("", 0.2, 0), "Another number gives another take"),
}


class RigPage(Page):
    """Sets an object's leader, with a delay and an offset, and its handheld shake."""

    ADVICE = "Select an object to make it follow another, or shake."

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        add = self.form.add
        self._leaders: list[str | None] = []
        self._leader = self.form.choice("Follows")
        self._leader.activated.connect(self._choose)
        self._delay = self.add_numbers("Delay", self._set_delay, SECONDS, "")
        self._offset = self.add_numbers("Offset", self._set_offset, METRES)
        self._turns = add("", check_box("Turns with its leader", self._set_turns))
        self._turns.setToolTip("If not, the offset keeps to the world's axes")
        self._on_top = add("", label(_ON_TOP, "quiet", wrap=True))
        self._shakes = add("", check_box("Handheld shake", partial(set_shaking, workspace)))
        self._shake_rows = {}
        for field, (title, unit, tip) in _SHAKE_ROWS.items():
            row = self.add_numbers(title, partial(self._set_shake, field), unit, "")
            row.fields[0].setToolTip(tip)
            self._shake_rows[field] = row
        self._bake = self.add_button(
            "Bake to Keys",
            "Replace its rig, aim and timing by plain keys",
            lambda: bake(workspace, self.name),
        )

    def show_object(self, obj: SceneObject) -> None:
        """Offer every object that it could follow, and show its settings."""
        show_row, follow = self.form.show_row, obj.follow
        self.heading.setText(f"Rig of {obj.name}")
        self._leaders = [None, *(x.name for x in self.workspace.scene.outside_family(obj.name))]
        self._leader.offer([name or "Nothing" for name in self._leaders])
        self._leader.setCurrentIndex(self._leaders.index(obj.targets.get("follow")))
        for control in (self._delay, self._offset, self._turns):
            show_row(control, follow)
        show_row(self._on_top, follow and obj.position)
        if follow:
            self._delay.show_values(follow.delay)
            self._offset.show_values(follow.offset)
            self._turns.setChecked(follow.turns)
        self._shakes.setChecked(obj.shake is not None)
        for field, row in self._shake_rows.items():
            if show_row(row, obj.shake):
                row.show_values(getattr(obj.shake, field))
        show_row(self._bake, follow or obj.shake)

    def _choose(self, index: int) -> None:
        follow_leader(self.workspace, self._leaders[index])
        self.mark_stale()

    def _with(self, scene: Scene, **changes: Any) -> Scene:
        settings = vars(scene[self.name].follow) | changes
        return edits.follow(scene, self.name, settings.pop("target"), **settings)

    def _set_delay(self, scene: Scene, values: Array) -> Scene:
        return self._with(scene, delay=max(values[0], 0.0))

    def _set_offset(self, scene: Scene, values: Array) -> Scene:
        return self._with(scene, offset=values)

    def _set_turns(self, turns: bool) -> None:
        self.apply("Set follow", self._with, turns=turns)

    def _set_shake(self, field: str, scene: Scene, values: Array) -> Scene:
        value = max(values[0], 0.0)
        changes: dict[str, Any] = {field: round(value) if field == "seed" else value}
        return edits.set_shake(scene, self.name, **changes)
