"""A slider for a quantity that spans several factors of ten."""

from math import log10

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QGridLayout, QSlider, QWidget

from .number_field import NumberField, unless_positive
from .text import label

_NOTCHES = 20  # for each factor of ten


class LogSlider(QWidget):
    """A logarithmic slider, and a field that may go beyond its ends."""

    changed = Signal()

    def __init__(
        self,
        name: str,
        unit: str,
        value: float,
        powers: tuple[float, float],
        ends: tuple[str, ...] = (),
    ) -> None:
        """The slider runs between these two `powers` of ten. `ends` are words for its two ends."""
        super().__init__()
        self._slider = QSlider(Qt.Orientation.Horizontal)
        self._slider.setAccessibleName(name)
        self._slider.setRange(*(round(power * _NOTCHES) for power in powers))
        self._slider.setPageStep(_NOTCHES // 2)
        self.field = NumberField(name, unit, value / 50, decimals=9)
        self.field.trims_zeros = True
        self.field.hold(value, unless_positive)
        grid = QGridLayout(self)
        grid.setHorizontalSpacing(10)
        grid.setVerticalSpacing(0)
        grid.setContentsMargins(0, 0, 0, 0)
        for column, (control, share) in enumerate(((self._slider, 2), (self.field, 1))):
            grid.addWidget(control, 0, column)
            grid.setColumnStretch(column, share)
        sides = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight
        for word, side in zip(ends, sides, strict=False):
            grid.addWidget(label(word, "quiet"), 1, 0, side)
        self._follow_field()
        self.setFocusProxy(self._slider)
        self._slider.valueChanged.connect(self._slide)
        self.field.proposed.connect(self._follow_field)

    def _slide(self, notch: int) -> None:
        self.field.show_value(float(f"{10 ** (notch / _NOTCHES):.2g}"))
        self.changed.emit()

    def _follow_field(self) -> None:
        with QSignalBlocker(self._slider):
            self._slider.setValue(round(log10(self.field.value) * _NOTCHES))
        self.changed.emit()
