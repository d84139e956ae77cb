"""Items of a plot that are drawn in pixels, so that they are not stretched with its axes."""

from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QTransform


class PixelItem(pg.GraphicsObject):  # type: ignore[misc]
    """An item that may draw anywhere in the view."""

    def boundingRect(self) -> QRectF:
        """The whole view."""
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        """Tell Qt that the bounds have changed with the view."""
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: object) -> None:
        """Call `draw` with a painter that works in pixels."""
        to_pixels = painter.transform()
        painter.setTransform(QTransform())
        self.draw(painter, to_pixels)

    def draw(self, painter: QPainter, to_pixels: QTransform) -> None:
        """Draw the item. `to_pixels` maps a time and a value."""
        raise NotImplementedError


class Dot(NamedTuple):
    """A point of a plot, with its width in pixels."""

    time: float
    value: float
    size: float
    colour: str


class Dots(PixelItem):
    """Outlined points to drag. A scatter plot would take several times as long for so few."""

    def __init__(self, outline: str, square: bool) -> None:
        super().__init__()
        self._outline, self._square, self._dots = QColor(outline), square, list[Dot]()

    def show_dots(self, dots: list[Dot]) -> None:
        """Replace the points. The last lie on top."""
        if dots != self._dots:
            self._dots = dots
            self.update()

    def draw(self, painter: QPainter, to_pixels: QTransform) -> None:
        """Draw each point."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, not self._square)
        painter.setPen(self._outline)
        shape = painter.drawRect if self._square else painter.drawEllipse
        for time, value, size, colour in self._dots:
            centre = to_pixels.map(QPointF(time, value))
            painter.setBrush(QColor(colour))
            shape(QRectF(centre.x() - size / 2, centre.y() - size / 2, size, size))
