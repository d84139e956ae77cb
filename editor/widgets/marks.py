"""The mark of each continuity class, as the viewport's shader draws it, for Qt's painter."""

from functools import cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPainterPath, QPixmap, QPolygonF

from ...model import Smoothness
from ...render.theme import THEME, Shape, shape_of, until_theme_changes

_NARROWEST_BAND = 6.0  # pixels
# One arm of the cross, which is turned four ways. The outlines are sized to look equally heavy.
_ARM = ((0.0, 0.37), (0.63, 1.0), (1.0, 0.63))
_OUTLINES = {
    Shape.CROSS: [
        (x, y)
        for a, b in ((1, 0), (0, -1), (-1, 0), (0, 1))
        for x, y in ((a * u - b * v, b * u + a * v) for u, v in _ARM)
    ],
    Shape.TRIANGLE: [(0, -1.1), (1.07, 0.75), (-1.07, 0.75)],
    Shape.DIAMOND: [(0, -1.13), (1.13, 0), (0, 1.13), (-1.13, 0)],
    Shape.SQUARE: [(-0.8, -0.8), (0.8, -0.8), (0.8, 0.8), (-0.8, 0.8)],
}


@cache
def _outline(shape: Shape, radius: float) -> QPainterPath:
    path = QPainterPath()
    if shape in _OUTLINES:
        path.addPolygon(QPolygonF([QPointF(x, y) * radius for x, y in _OUTLINES[shape]]))
    else:
        path.addEllipse(QRectF(-0.9 * radius, -0.9 * radius, 1.8 * radius, 1.8 * radius))
    return path


def draw_mark(painter: QPainter, centre: QPointF, smoothness: Smoothness, size: float = 9) -> None:
    """Draw the mark of a continuity class, `size` pixels across."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.translate(centre)
    painter.fillPath(_outline(shape_of(smoothness), size / 2), QColor(THEME.continuity[smoothness]))
    painter.restore()


def draw_spike(painter: QPainter, band: QRectF, caption: str = "") -> None:
    """Shade the stretch of a time axis that a spike covers, widely enough to see."""
    spare = max(_NARROWEST_BAND - band.width(), 0) / 2
    band, colour = band.adjusted(-spare, 0, spare, 0), QColor(THEME.acceleration)
    painter.setPen(colour)
    painter.drawText(band.topRight() + QPointF(4, 11), caption)
    colour.setAlphaF(0.3)
    painter.fillRect(band, colour)


@until_theme_changes
@cache
def mark_icon(smoothness: Smoothness) -> QIcon:
    """The mark of a continuity class as an icon, which keeps its colour in a selected row."""
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        draw_mark(painter, QPointF(32, 32), smoothness, 42)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon
