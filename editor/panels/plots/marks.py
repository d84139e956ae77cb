"""What a plot draws besides its curves: the zero line, the keys, and each jump with its size."""

from typing import Any

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QTransform

from ....model import Smoothness, continuity
from ....model.analysis.trace import Signal
from ....model.arrays import Array, Indices
from ....model.curves.track import Track
from ....render.theme import THEME
from ...look.style import small_font, tinted
from ...widgets.marks import draw_mark
from ...wording import rough_number
from .library import pg

MOST_MARKED = 60
MOST_JUMPS = 12  # The others still break the curves.
_ROOM_FOR_VALUES = 190


def jump_colour() -> str:
    return THEME.continuity[Smoothness.G1]


def fill_band(painter: QPainter, outline: QPainterPath, colour: QColor) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.fillPath(outline, tinted(colour.name(), 0.13))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


class Marks(pg.GraphicsObject):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.advice = self.symbol = ""
        self.jumps: Array = np.empty(
            (0, 4)
        )  # time, magnitude before and after, size; largest first
        self._components: Any = ()
        self._classes: Any = ()
        self._keys = self._selected = self._ends = np.empty(0)

    def show_breaks(self, times: Array, signal: Signal | None, with_components: bool) -> None:
        self.jumps, self._components = np.empty((0, 4)), np.empty((0, 3, 2))
        if signal is not None:
            at = signal.breaks
            jumps = np.column_stack(
                [times[at], signal.sizes[at], signal.sizes[at + 1], signal.jumps]
            )
            largest = np.argsort(-signal.jumps)[:MOST_JUMPS]
            sides = np.stack([signal.values[at[largest]], signal.values[at[largest] + 1]], axis=2)
            self.jumps, self._components = jumps[largest], sides[:, : 3 * with_components]
        self.update()

    def show_keys(self, track: Track | None, times: Array, selected: Indices) -> None:
        classes = continuity(track).classes if track else np.empty(0)
        known = (self._keys, self._selected, self._classes)
        order = slice(None, None, -1 if len(times) and times[0] > times[-1] else 1)
        shown = times[order], times[selected][order], classes[order]
        if not all(map(np.array_equal, shown, known)):
            self._keys, self._selected, self._classes = shown
            self._ends = times[[0, -1]] if track and not track.loop else np.empty(0)
            self.update()

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: object) -> None:
        # In pixels, so that dots and text are not stretched with the axes.
        to_pixels, view = painter.transform(), self.boundingRect()
        box = to_pixels.mapRect(view)
        painter.setTransform(QTransform())
        painter.setFont(small_font())
        if self.advice:
            painter.setPen(QColor(THEME.muted))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, self.advice)
            return
        zero = to_pixels.map(QPointF(0, 0)).y()
        painter.setPen(tinted(THEME.grid, 0.3))
        painter.drawLine(QLineF(box.left(), zero, box.right(), zero))
        for times, colour in (
            (self._keys, tinted(THEME.grid, 0.16)),
            (self._selected, tinted(THEME.text, 0.4)),
        ):
            first, end = times.searchsorted([view.left(), view.right()])
            painter.setPen(colour)
            for time in times[first:end] if end - first <= MOST_MARKED else ():
                x = to_pixels.map(QPointF(time, 0)).x()
                painter.drawLine(QLineF(x, box.top(), x, box.bottom()))
        first, end = self._keys.searchsorted([view.left(), view.right()])
        for key in range(first, end) if end - first <= MOST_MARKED else ():
            x = to_pixels.map(QPointF(self._keys[key], 0)).x()
            draw_mark(painter, QPointF(x, box.top() + 3), Smoothness(self._classes[key]), 6)
        self._draw_jumps(painter, to_pixels, box)

    def _draw_jumps(self, painter: QPainter, to_pixels: QTransform, box: QRectF) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        # A track may start or end in motion: that is shown, but is not a problem.
        at_end: Any = np.isclose(self.jumps[:, :1], self._ends, 1e-9, 1e-7).any(axis=1)
        taken: list[QRectF] = []
        for row in np.argsort(at_end, kind="stable"):
            time, before, after, size = self.jumps[row]
            colour = QColor(THEME.muted if at_end[row] else jump_colour())
            x = to_pixels.map(QPointF(time, 0)).x()
            painter.setPen(QPen(colour, 1, Qt.PenStyle.DotLine))
            painter.drawLine(QLineF(x, box.top(), x, box.bottom()))
            sides = [
                (QColor(axis), values)
                for axis, values in zip(THEME.axes, self._components[row], strict=False)
                if np.ptp(values) > 0.02 * size
            ]
            for tint, values in (*sides, (colour, (before, after))):
                _draw_ends(painter, tint, *(to_pixels.map(QPointF(time, each)) for each in values))
            text = jump_text(self.symbol, before, after, size)
            if len(self.jumps) * _ROOM_FOR_VALUES > box.width():
                text = text.rpartition(", ")[2]
            tag = QRectF(
                x + 4, box.bottom() - 14, painter.fontMetrics().horizontalAdvance(text) + 6, 14
            )
            if tag.right() > box.right():
                tag.moveRight(x - 4)
            if not any(tag.intersects(other) for other in taken):
                taken.append(tag)
                painter.fillRect(tag, tinted(THEME.plot, 0.85))
                painter.drawText(tag, Qt.AlignmentFlag.AlignCenter, text)


def jump_text(symbol: str, before: float, after: float, size: float) -> str:
    """The magnitudes can agree while the vector jumps, so each is named."""
    sides = f"{rough_number(before)} → {rough_number(after)}"
    return f"|{symbol}| {sides}, |Δ{symbol}| {rough_number(size)}"


def _draw_ends(painter: QPainter, colour: QColor, arriving: QPointF, leaving: QPointF) -> None:
    """Hollow for the value before the jump, and filled for the value from then on."""
    painter.setPen(QPen(colour, 1.1))
    for point, fill in ((leaving, colour), (arriving, QColor(THEME.plot))):
        painter.setBrush(fill)
        painter.drawEllipse(point, 2.3, 2.3)
