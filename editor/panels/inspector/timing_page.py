"""The active object's timing layer."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from ....model import Scene, SceneObject, Timing, edits
from ....model.arrays import Array
from ....model.timing.settings import Pace
from ...state.workspace import Workspace
from ...widgets.form import button, check_box, side_by_side
from ...widgets.text import label
from ...widgets.units import SECONDS, Unit
from ...wording import stops_at_every_sample, stops_text
from ..number_row import NumberRow
from .page import Page

_PACES: dict[str, Pace] = {
    "As keyed": "keys",
    "Constant speed, or the speed graph": "constant",
    "Fastest within its limits": "limits",
}
_GRAPH = "Drag the points on the velocity plot to shape the speed. A double click adds one."
_PAUSE = 1.0  # seconds


class TimingPage(Page):
    """Sets an object's pace, duration, eases, pauses and direction."""

    ADVICE = "Give an object a path or a turn first. Then its timing can change here."

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        add = self.form.add
        self._pace = self.form.choice("Pace", list(_PACES))
        set_pace = partial(self.edit_active, "Set pace", edits.set_pace, duration=None)
        self._pace.textActivated.connect(lambda text: set_pace(pace=_PACES[text]))
        change = partial(self.edit_active, edit=edits.set_timing)
        set_duration = self.setter(edits.set_timing, "duration")
        self._duration = self.numbers("Timed duration", set_duration, SECONDS, "")
        automatic = partial(change, "Set duration", duration=None)
        self._auto_duration = button("Auto", "Let the keys or the limits decide", automatic)
        scalings = (
            button("÷2", "Play it twice as fast", partial(self._scale, 0.5)),
            button("×2", "Play it twice as slowly", partial(self._scale, 2)),
        )
        add("Duration", side_by_side(self._duration, *scalings, self._auto_duration))
        self._eases = add(
            "Ease in, out", self.numbers("Ease", self._set_eases, Unit("s", 0.01, 2), ("in", "out"))
        )
        self._reverse = check_box("Reverse", lambda on: change("Reverse", reverse=on))
        self._enabled = check_box("Timing on", lambda on: change("Switch timing", enabled=on))
        pause = button("Add Pause", "Stop for a second where it is now", self._add_pause)
        add("", side_by_side(self._enabled, self._reverse, pause, stretched=(0, 1)))
        self._pauses: list[tuple[QWidget, NumberRow]] = []
        self._note = add("", label(role="quiet", wrap=True))
        self._repair = self.add_button(
            "Repair to Avoid the Stops", "Preview a repair to C2", workspace.repair_wanted.emit
        )

    def applies_to(self, obj: SceneObject) -> bool:
        """Only an object that moves can be timed."""
        return obj.animated

    def show_object(self, obj: SceneObject) -> None:
        """Show its timing, with a row for each pause."""
        played = self.workspace.evaluator[obj.name]
        timing, (start, stop), show_row = obj.timing or Timing(), played.span, self.form.show_row
        self.heading.setText(f"Timing of {obj.name}")
        self._pace.setCurrentIndex(list(_PACES.values()).index(timing.pace))
        self._duration.show_values(stop - start)
        self._auto_duration.setEnabled(timing.duration is not None)
        if show_row(self._eases, timing.pace != "limits"):
            self._eases.show_values((timing.ease_in, timing.ease_out))
        self._reverse.setChecked(timing.reverse)
        self._enabled.setChecked(obj.active_timing is not None)
        self._enabled.setEnabled(obj.timing is not None)
        while len(self._pauses) < len(timing.pauses):
            self._add_pause_row(len(self._pauses))
        for index, (row, length) in enumerate(self._pauses):
            if show_row(row, index < len(timing.pauses)):
                length.show_values(timing.pauses[index].length)
                at = played.scene_times(np.array([timing.pauses[index].at]))[0]
                self.form.caption(row).setText(f"Pause {at:.1f} s")
        stops = stops_text(played)
        self._note.setText(stops or _GRAPH)
        show_row(self._note, stops or (obj.pace == "constant" and obj.position))
        show_row(self._repair, stops and not stops_at_every_sample(played))

    def _add_pause_row(self, index: int) -> None:
        length = self.numbers(f"Pause {index + 1}", partial(self._set_pause, index), SECONDS, "")
        remove = button("Remove", "Take this pause out", partial(self._remove_pause, index))
        self._pauses.append((self.form.add("Pause", side_by_side(length, remove)), length))

    def _scale(self, factor: float) -> None:
        self.apply("Scale duration", edits.scale_time, name=self.name, factor=factor)

    def _set_eases(self, scene: Scene, values: Array) -> Scene:
        ease_in, ease_out = values.clip(0)
        return edits.set_timing(scene, self.name, ease_in=ease_in, ease_out=ease_out)

    def _add_pause(self) -> None:
        self.workspace.clock.pause()
        self.apply("Add pause", edits.add_pause, name=self.name, time=self.time, length=_PAUSE)

    def _set_pause(self, index: int, scene: Scene, values: Array) -> Scene:
        return edits.set_pause(scene, self.name, index, float(values[0]))

    def _remove_pause(self, index: int) -> None:
        self.apply("Remove pause", edits.set_pause, name=self.name, index=index, length=None)
