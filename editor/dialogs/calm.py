"""The Calm dialog: one slider, from a handheld feel to a crane."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QMainWindow

from ...model import Scene, differences, edits
from ...model.analysis.acceleration import acceleration_lines
from ...model.analysis.difference import worst_by_channel
from ...model.analysis.wording import difference_text
from ...model.scene.channels import Channel
from ..state.scheduling import precompute
from ..state.workspace import Workspace
from ..widgets.form import check_box, side_by_side
from ..widgets.log_slider import LogSlider
from ..widgets.number_field import NumberField
from ..widgets.text import label, sentence
from .live import LiveDialog, Outcome

_USUAL_SECONDS = 0.5
_CHANNELS: dict[str, Channel | None] = {
    "Position and rotation": None,
    "Position only": "position",
    "Rotation only": "rotation",
}


def _calmed(scene: Scene, seconds: float, names: list[str], **settings: Any) -> Outcome:
    calm = precompute(edits.calm(scene, seconds, names=names, **settings))
    changes = worst_by_channel(differences(scene, calm)).values()
    lines = [f"{sentence(difference_text(each))}." for each in changes]
    lines += acceleration_lines(scene, calm, names)
    return Outcome(calm, "\n".join(lines) or "There is nothing to calm.")


class CalmDialog(LiveDialog):
    """Calms in the background whenever a setting changes, and proposes the result."""

    def __init__(self, window: QMainWindow, workspace: Workspace) -> None:
        super().__init__(window, workspace, "Calm", "Calm", "Calming…")
        if workspace.selection.name in self.names:
            self.objects.setCurrentText(workspace.selection.name)
        self._seconds = self.form.add(
            "Calm", LogSlider("Calm", "s", _USUAL_SECONDS, (-1, 1), ("Handheld", "Crane"))
        )
        self._seconds.setToolTip("Motion that goes to and fro within this time is removed")
        self._seconds.changed.connect(self.restart)
        self._channels = self.form.choice("Of", list(_CHANNELS))
        self._channels.activated.connect(self.restart)
        self._all_time = self.scene.start, self.scene.stop
        self._ends = [
            self._time_field(*pair)
            for pair in zip(("From", "To"), self.scene.play_span, strict=True)
        ]
        first, last = self._ends
        self.form.add("From", side_by_side(first, label("to", "quiet"), last, stretched=(0, 2)))
        self._level = self.form.add("", check_box("Level the horizon", self.restart))
        self._seconds.setFocus()
        self.restart()

    def work(self) -> Callable[[], Outcome]:
        """The calming for the settings on show."""
        only, span = _CHANNELS[self._channels.currentText()], tuple(f.value for f in self._ends)
        self._level.setEnabled(only != "position")
        return partial(
            _calmed,
            self.scene,
            self._seconds.field.value,
            self.names,
            span=None if span == self._all_time else span,
            only=only,
            level=self._level.isChecked() and only != "position",
        )

    def _time_field(self, name: str, time: float) -> NumberField:
        field = NumberField(name, "s", 0.02).hold(time)
        field.proposed.connect(self.restart)
        return field
