"""The active object's limits."""

from functools import partial

from ....model import Scene, SceneObject, edits
from ....model.analysis.limit_excesses import typical_peak
from ....model.timing.settings import LIMITED
from ...state.workspace import Workspace
from ...widgets.form import button, check_box, side_by_side
from ...widgets.text import label, sentence
from ...widgets.units import DEGREES, METRES, rate_of
from ...wording import rough_number, stops_text
from .page import Page


class LimitsPage(Page):
    """Sets an object's limits, and retimes it to keep them."""

    ADVICE = "Select an object to limit how it may move."

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._rows = {}
        for name, (turning, order) in LIMITED.items():
            title = sentence(name.replace("_", " "))
            switch = check_box(title, partial(self._switch, name))
            switch.setFixedWidth(150)
            unit = rate_of(DEGREES if turning else METRES, order)
            most = self.numbers(f"{title} limit", self.setter(edits.set_limits, name), unit, "")
            self.form.addRow(side_by_side(switch, most, stretched=(1,)))
            self._rows[name] = switch, most
        tip = "The fastest motion along the same path, from rest to rest"
        self._retime = button("Retime to Limits", tip, self._retime_now)
        self._retime.setProperty("primary", True)
        self._together = button(
            "Retime the Selected in Step",
            "One clock for all the selected objects, so that they come no closer. "
            "Those with no limits get these",
            self._retime_together,
        )
        self._choose = button(
            "Choose Times and Shape",
            "The quickest flight through the welds. It moves them in time, and reshapes the path",
            self._choose_times,
        )
        self._in_step = label("", "quiet", wrap=True)
        self._bend_warning = label(
            "With no limit on acceleration, it takes every bend at full speed.", "quiet", wrap=True
        )
        for row in (self._retime, self._together, self._choose, self._in_step, self._bend_warning):
            self.form.addRow(row)

    def show_object(self, obj: SceneObject) -> None:
        """Show each limit, and whether the object is timed by them."""
        self.heading.setText(f"Limits of {obj.name}")
        for name, (switch, most) in self._rows.items():
            limit = getattr(obj.limits, name)
            switch.setChecked(limit is not None)
            most.show_values(limit or 0.0)
            most.fields[0].show_blank(limit is None, "none")
        timed = obj.pace == "limits"
        unbraked = obj.limits.speed and not (obj.limits.acceleration or obj.limits.jerk)
        self._bend_warning.setVisible(bool(unbraked))
        self._retime.setText("Timed by These Limits" if timed else "Retime to Limits")
        self._retime.setEnabled(bool(obj.limits.given) and obj.animated and not timed)
        several = len(self.workspace.selection.names) > 1
        self._retime.setVisible(not several)
        self._together.setVisible(several)
        self._together.setEnabled(bool(obj.limits.given))
        self._choose.setVisible(not several)
        travel = any(not each.turning for each in obj.limits.given)
        self._choose.setEnabled(travel and obj.animates("position"))
        others = len(self.workspace.scene.in_step_with(obj.name)) - 1
        self._in_step.setVisible(others > 0)
        self._in_step.setText(f"On one clock with {others} more, whose limits count too.")

    def _switch(self, limit: str, on: bool) -> None:
        """Switch a limit on or off. It starts at 80% of the motion's peak, to have an effect."""

        def switch(scene: Scene, name: str) -> Scene:
            most = (float(f"{0.8 * typical_peak(scene, name, limit):.2g}") or 1.0) if on else None
            return edits.set_limits(scene, name, **{limit: most})

        self.edit_active("Set limit", switch)

    def _retime_together(self) -> None:
        names, limits = self.workspace.selection.names, self.workspace.scene[self.name].limits

        def retime(scene: Scene) -> Scene:
            for name in names:
                if not scene[name].limits.given:
                    scene = scene.with_settings(name, limits=limits)
            return edits.retime_together(scene, names)

        self.workspace.apply("Retime in step", retime)

    def _choose_times(self) -> None:
        if self.edit_active("Choose times", edits.choose_times):
            start, stop = self.workspace.evaluator[self.name].span
            self.workspace.status_message.emit(f"The flight takes {rough_number(stop - start)} s.")

    def _retime_now(self) -> None:
        if self.edit_active("Retime to limits", edits.set_timing, pace="limits", duration=None):
            self.workspace.status_message.emit(stops_text(self.workspace.evaluator[self.name]))
