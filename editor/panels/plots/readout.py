"""A line of coloured numbers that can change every frame without moving the layout."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ....render.theme import THEME
from ...style import small_font

# In pixels. Numbers keep to columns, so that they do not jitter as they change.
_COLUMN, _GAP = 46, 8


class Readout(QWidget):
    """Coloured numbers in columns, aligned to the right."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[tuple[str, str]] = []
        self.setFont(small_font())
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setToolTip("X, Y and Z in the world frame, and the magnitude")

    def show_parts(self, parts: list[tuple[str, str]]) -> None:
        """Show these texts, each with its colour."""
        if parts != self.parts:
            self.parts = parts
            self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        """Draw the texts from the right, for as long as they fit."""
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(THEME.panel))
            right = self.width() - _GAP
            for text, colour in reversed(self.parts):
                width = self.fontMetrics().horizontalAdvance(text)
                if width > right:
                    break
                painter.setPen(QColor(colour))
                painter.drawText(
                    QRect(right - width, 0, width, self.height()),
                    Qt.AlignmentFlag.AlignVCenter,
                    text,
                )
                right -= max(_COLUMN, width + _GAP)
