"""The export dialog's rows for a sensor: the times of its readings, gravity and its offset."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QFileDialog, QWidget

from ...model.formats import WriteOptions
from ..widgets.form import button
from ..widgets.form_dialog import FormDialog

_BY_RATE = "At the frame rate…"


class SensorRows:
    """Adds the rows to a dialog. `changed` is called when a file of times is chosen or dropped."""

    def __init__(self, dialog: FormDialog, changed: Callable[[], None]) -> None:
        self._dialog, self._changed = dialog, changed
        self.times: str | None = None
        tip = "Take the times from the first column of another file. Cancel there to drop it."
        self._times = dialog.form.add("Times", button(_BY_RATE, tip, self._choose_times))
        self._gravity = dialog.number("Gravity", "m/s²", WriteOptions.gravity, 0.01, signed=True)
        self._offset = [
            dialog.number(f"Sensor at {axis}", "m", 0.0, 0.002, signed=True) for axis in "XYZ"
        ]
        for field in self._offset:
            field.setToolTip("From the object's origin, along its own axes")

    @property
    def given(self) -> dict[str, Any]:
        """What the rows show, by the fields of `WriteOptions`."""
        offset = tuple(field.value for field in self._offset)
        shown = {"times": self.times, "gravity": self._gravity.value, "sensor_offset": offset}
        return shown | ({"fps": None} if self.applies else {})

    @property
    def applies(self) -> bool:
        """Whether a file of times takes the place of the frame rate."""
        return self.times is not None and not self._times.isHidden()

    def show_for(self, options: tuple[str, ...]) -> None:
        """Show the rows of the options that a format has."""
        rows: list[tuple[str, QWidget]] = [("times", self._times), ("gravity", self._gravity)]
        for option, control in [*rows, *(("sensor_offset", each) for each in self._offset)]:
            self._dialog.form.show_row(control, option in options)

    def _choose_times(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self._dialog, "Times from the first column")
        self.times = name or None
        self._times.setText(f"Those of {Path(name).name.replace('&', '&&')}…" if name else _BY_RATE)
        self._changed()
