"""Text, lines and dots on a report's page."""

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from ...render.theme import LIGHT

PAPER = "#ffffff"
TEXT_SIZE = 11


def pen(colour: str, width: float, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    return QPen(QColor(colour), width, style, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.BevelJoin)


class Sheet:
    def __init__(self, painter: QPainter) -> None:
        self.painter = painter

    def write(
        self,
        text: str,
        place: QPointF,
        colour: str = "",
        anchor: float = 0.0,
        size: int = TEXT_SIZE,
        bold: bool = False,
        most: float = 1e6,
    ) -> None:
        """Level with `place`, with the share `anchor` of it to the left, and at `most` so wide."""
        font = _font(size, bold)
        metrics = QFontMetricsF(font)
        text = metrics.elidedText(text, Qt.TextElideMode.ElideMiddle, most)
        offset = QPointF(-anchor * metrics.horizontalAdvance(text), metrics.capHeight() / 2)
        self.painter.setFont(font)
        self.painter.setPen(QColor(colour or LIGHT.text))
        self.painter.drawText(place + offset, text)

    def width_of(self, text: str, size: int = TEXT_SIZE) -> float:
        return QFontMetricsF(_font(size, False)).horizontalAdvance(text)

    def line(self, line: QLineF, stroke: QPen) -> None:
        self.painter.setPen(stroke)
        self.painter.drawLine(line)

    def dot(self, centre: QPointF, colour: str, filled: bool) -> None:
        self.painter.setPen(pen(colour, 1.1))
        self.painter.setBrush(QColor(colour if filled else PAPER))
        self.painter.drawEllipse(centre, 2.5, 2.5)
        self.painter.setBrush(Qt.BrushStyle.NoBrush)


def _font(size: int, bold: bool) -> QFont:
    # An SVG names the family, and every viewer knows this one.
    font = QFont("sans-serif")
    font.setStyleHint(QFont.StyleHint.SansSerif)
    font.setPixelSize(size)
    font.setBold(bold)
    # Hinted letters are spaced for one scale only.
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    return font
