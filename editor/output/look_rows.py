"""The Render dialog's rows for the look: lighting, shadows, exposure and the background."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QCheckBox, QColorDialog

from ...render.look import MOST_STOPS, TRANSPARENT, Colour, Look
from ..widgets.form import Form
from ..widgets.number_field import NumberField

_BACKGROUNDS: dict[str, Colour | None] = {
    "Automatic": None,
    "Transparent": TRANSPARENT,
    "White": (1.0, 1.0, 1.0, 1.0),
    "Black": (0.0, 0.0, 0.0, 1.0),
}
_OTHER = "Other colour…"


class LookRows(QObject):
    """Adds its rows to a form. `look` is what they stand for."""

    changed = Signal()

    def __init__(self, form: Form, look: Look) -> None:
        super().__init__(form)
        self._form, self._colour = form, look.background
        self._lighting = form.choice("Look", ["Studio", "Flat"])
        self._lighting.setCurrentIndex(not look.studio)
        self._exposure = form.add("Exposure", NumberField("Exposure", "stops", 0.05, decimals=2))
        too_far = f"it must be within {MOST_STOPS:g} stops of zero"
        self._exposure.hold(look.exposure, lambda stops: too_far * (abs(stops) > MOST_STOPS))
        self._background = form.choice("Background", [*_BACKGROUNDS, _OTHER])
        self._show_background()
        self._ground = form.add("", QCheckBox("Ground and shadows"))
        self._ground.setChecked(look.ground)
        self._lighting.currentIndexChanged.connect(self._follow_lighting)
        self._exposure.proposed.connect(self.changed)
        self._background.activated.connect(self._choose_background)
        self._ground.toggled.connect(self.changed)
        self._follow_lighting()

    @property
    def look(self) -> Look:
        """The look that is chosen."""
        studio = self._lighting.currentIndex() == 0
        return Look(studio, self._exposure.value, self._ground.isChecked(), self._colour)

    def _follow_lighting(self) -> None:
        for control in (self._exposure, self._ground):
            self._form.show_row(control, self.look.studio)
        self.changed.emit()

    def _choose_background(self) -> None:
        if (title := self._background.currentText()) in _BACKGROUNDS:
            self._colour = _BACKGROUNDS[title]
        else:
            before = QColor.fromRgbF(*(self._colour or (1.0,) * 3)[:3])
            if (new := QColorDialog.getColor(before, self._background, "Background")).isValid():
                self._colour = new.redF(), new.greenF(), new.blueF(), 1.0
        self._show_background()
        self.changed.emit()

    def _show_background(self) -> None:
        titles = (title for title, colour in _BACKGROUNDS.items() if colour == self._colour)
        self._background.setCurrentText(next(titles, _OTHER))
