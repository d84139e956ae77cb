"""A preset on trial: every change to its numbers shows at once, beside the scene."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QMainWindow, QWidget

from ...model import WeldlineError
from ...model.edits.objects import check_locks
from ...model.edits.preset_sizes import Sizes
from ...render.theme import THEME
from ..state.workspace import Workspace
from ..widgets.form import Choice, button, side_by_side
from ..widgets.number_field import NumberField
from ..widgets.numbers import DEGREES, SECONDS, Unit
from ..widgets.text import label, sentence
from .preset_forms import LOOKS, ROWS, Preset, Row
from .trial import TrialDialog


class PresetDialog(TrialDialog):
    def __init__(self, window: QMainWindow, workspace: Workspace, preset: Preset) -> None:
        name = workspace.selection.track_id.name
        super().__init__(window, workspace, f"{preset.name}: {name}", width=320)
        self._preset, self._name, self._time = preset, name, workspace.clock.time
        sizes = Sizes.of(self.scene, name, self._time, workspace.geometries)
        self._arguments = preset.arguments(sizes, self.scene[name], self._time)
        self._arguments["duration"] = sizes.duration
        self._units = {
            "length": Unit("m", float(f"{sizes.radius / 100:.0e}"), 4),
            "angle": DEGREES,
            "time": SECONDS,
            "count": Unit(),
        }
        for key, row in ROWS.items():
            if key in self._arguments:
                control = self._control(key, row)
                control.setToolTip(row.tip)
                self.form.add("" if row.kind == "flag" else row.caption, control)
        self.status = label(role="quiet", wrap=True)
        self.status.setAccessibleName("Status")
        self.status.setFixedWidth(320)
        self.column.insertWidget(1, self.status)
        self._play = button("Play", "Watch the preview move", self._play_or_pause)
        self._play.setAutoDefault(False)
        buttons = self.findChild(QDialogButtonBox)
        assert buttons is not None
        buttons.addButton(self._play, QDialogButtonBox.ButtonRole.ResetRole)
        self.proceed.setFocus()

        workspace.clock.go_to(0.0)
        workspace.clock.state_changed.connect(self._show_playing)
        self.proceed.setEnabled(not self._try())
        if preset.plays and self.offered:
            workspace.clock.play()

    def conclude(self, accepted: bool) -> None:
        super().conclude(accepted)
        if self.offered is not None:
            self.workspace.clock.go_to(0.0 if accepted else self._time)

    def _control(self, key: str, row: Row) -> QWidget:
        value = self._arguments[key]
        if row.kind == "flag":
            box = QCheckBox(row.caption)
            box.setChecked(value)
            box.toggled.connect(lambda checked: self._try(**{key: checked}))
            return box
        if row.kind == "look":
            looks = [each for each in LOOKS if each != "centre" or each in self._arguments]
            choice = Choice(row.caption, [LOOKS[each] for each in looks])
            choice.setCurrentIndex(looks.index(value))
            choice.activated.connect(lambda index: self._try(look=looks[index]))
            return choice
        if row.kind != "point":
            unit = self._units[row.kind]
            return self._field(row.caption, unit, value, lambda new: self._try(**{key: new}))
        fields = []
        for axis, letter in enumerate("XYZ"):
            take = partial(self._move, key, axis)
            title = f"{row.caption} {letter}"
            fields.append(self._field(title, self._units["length"], value[axis], take))
            fields[-1].stripe = THEME.axes[axis]
        return side_by_side(*fields, stretched=range(3))

    def _field(
        self, name: str, unit: Unit, value: float, take: Callable[[float], str]
    ) -> NumberField:
        field = NumberField(name, unit.symbol, unit.step, unit.decimals)
        field.trims_zeros = True
        field.show_value(value * unit.factor)
        settled = field.value

        def propose(shown: float) -> None:
            if refusal := take(shown / unit.factor):
                field.refuse(refusal)
            else:
                field.show_value(shown)

        def settle() -> None:
            nonlocal settled
            settled = field.value

        field.proposed.connect(propose)
        field.accepted.connect(settle)
        field.dropped.connect(lambda: propose(settled))
        return field

    def _move(self, key: str, axis: int, value: float) -> str:
        point = self._arguments[key].copy()
        point[axis] = value
        return self._try(**{key: point})

    def _try(self, **changes: Any) -> str:
        """Preview these changes, or say why not and keep the last numbers that worked."""
        arguments = {**self._arguments, **changes}
        try:
            scene = self._preset.edit(self.scene, self._name, **arguments)
            check_locks(self.scene, scene)
        except WeldlineError as error:
            self.status.setText(sentence(f"{error}."))
            return str(error)
        self._arguments = arguments
        self.status.setText(f"{self._preset.tip}.")
        self.offer(self._preset.name.capitalize(), scene)
        return ""

    def _play_or_pause(self) -> None:
        clock = self.workspace.clock
        (clock.pause if clock.playing else clock.play)()

    def _show_playing(self) -> None:
        self._play.setText("Pause" if self.workspace.clock.playing else "Play")
