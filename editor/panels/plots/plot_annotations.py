"""What a plot draws besides its curves: the zero line, the keys, and each jump with its size."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QTransform

from ....model import Smoothness
from ....model.analysis.trace import Signal
from ....model.arrays import Array, Indices
from ....render.theme import THEME
from ...style import small_font, tinted
from ...widgets.marks import draw_mark, draw_spike
from .jump_labels import jump_texts, place_labels
from .plot_items import PixelItem

MOST_MARKED = 60  # keys in view; the marks of more would merge
MOST_JUMPS = 12  # The others still break the curves.
_LABEL_HEIGHT = 14  # pixels


def fill_band(painter: QPainter, outline: QPainterPath, colour: QColor) -> None:
    """Shade the band between a busy curve's lowest and highest values."""
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.fillPath(outline, tinted(colour.name(), 0.13))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)


class PlotAnnotations(PixelItem):
    """The item that draws a plot's zero line, keys, spikes and jumps."""

    def __init__(self) -> None:
        super().__init__()
        self.advice = self.symbol = ""
        # Time, magnitude before and after, and size; the largest first.
        self.jumps: Array = np.empty((0, 4))
        self._components: Any = ()
        self._classes: Any = ()
        self._keys = self._selected = np.empty(0)
        self.spikes: list[tuple[float, float]] = []
        self._word = ""

    def show_breaks(self, times: Array, signal: Signal | None, with_components: bool) -> None:
        """Mark the largest jumps of a signal."""
        self.jumps, self._components = np.empty((0, 4)), np.empty((0, 3, 2))
        if signal is not None:
            at = signal.breaks
            jumps = np.column_stack(
                [times[at], signal.sizes[at], signal.sizes[at + 1], signal.jumps]
            )
            largest = np.argsort(-signal.jumps)[:MOST_JUMPS]
            sides = np.stack([signal.values[at[largest]], signal.values[at[largest] + 1]], axis=2)
            self.jumps, self._components = jumps[largest], sides[:, : 3 if with_components else 0]
        self.update()

    def show_spikes(self, spans: list[tuple[float, float]], word: str = "spike") -> None:
        """Shade these stretches of time, with a word beside each."""
        if spans != self.spikes:
            self.spikes, self._word = spans, word
            self.update()

    def show_keys(self, classes: NDArray[np.uint8], times: Array, selected: Indices) -> None:
        """Mark each key with its continuity class."""
        known = (self._keys, self._selected, self._classes)
        order = slice(None, None, -1 if len(times) and times[0] > times[-1] else 1)
        shown: tuple[Any, ...] = times[order], times[selected][order], classes[order]
        if not all(map(np.array_equal, shown, known)):
            self._keys, self._selected, self._classes = shown
            self.update()

    def draw(self, painter: QPainter, to_pixels: QTransform) -> None:
        """Draw the marks, or the advice if there is any."""
        view = self.boundingRect()
        box = to_pixels.mapRect(view)
        painter.setFont(small_font())
        if self.advice:
            painter.setPen(QColor(THEME.muted))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, self.advice)
            return
        for span in self.spikes:
            left, right = (to_pixels.map(QPointF(time, 0)).x() for time in span)
            draw_spike(painter, QRectF(left, box.top(), right - left, box.height()), self._word)
        zero = to_pixels.map(QPointF(0, 0)).y()
        painter.setPen(tinted(THEME.grid, 0.3))
        painter.drawLine(QLineF(box.left(), zero, box.right(), zero))

        def in_view(times: Array) -> Iterator[tuple[int, float]]:
            first, end = times.searchsorted([view.left(), view.right()])
            for row in range(first, end) if end - first <= MOST_MARKED else ():
                yield row, to_pixels.map(QPointF(times[row], 0)).x()

        for times, colour in (
            (self._keys, tinted(THEME.grid, 0.16)),
            (self._selected, tinted(THEME.text, 0.4)),
        ):
            painter.setPen(colour)
            for _row, x in in_view(times):
                painter.drawLine(QLineF(x, box.top(), x, box.bottom()))
        for key, x in in_view(self._keys):
            draw_mark(painter, QPointF(x, box.top() + 3), Smoothness(self._classes[key]), 6)
        self._draw_jumps(painter, to_pixels, box)

    def _draw_jumps(self, painter: QPainter, to_pixels: QTransform, box: QRectF) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        lines = [to_pixels.map(QPointF(time, 0)).x() for time in self.jumps[:, 0]]
        colour = QColor(THEME.continuity[Smoothness.G1])
        for row, x in enumerate(lines):
            time, before, after, size = self.jumps[row]
            painter.setPen(QPen(colour, 1, Qt.PenStyle.DotLine))
            painter.drawLine(QLineF(x, box.top(), x, box.bottom()))
            sides = [
                (QColor(axis), values)
                for axis, values in zip(THEME.axes, self._components[row], strict=False)
                if np.ptp(values) > 0.02 * size
            ]
            for tint, values in (*sides, (colour, (before, after))):
                _draw_ends(painter, tint, *(to_pixels.map(QPointF(time, each)) for each in values))
        # Last, so that no line is drawn through them.
        texts = [jump_texts(self.symbol, *jump[1:]) for jump in self.jumps]
        width_of = painter.fontMetrics().horizontalAdvance
        for label in place_labels(lines, texts, width_of, (box.left(), box.right())):
            place = QRectF(
                label.left, box.bottom() - _LABEL_HEIGHT, label.right - label.left, _LABEL_HEIGHT
            )
            painter.fillRect(place, tinted(THEME.plot, 0.85))
            painter.setPen(colour)
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter, label.text)


def _draw_ends(painter: QPainter, colour: QColor, arriving: QPointF, leaving: QPointF) -> None:
    """Hollow for the value before the jump, and filled for the value from then on."""
    painter.setPen(QPen(colour, 1.1))
    for point, fill in ((leaving, colour), (arriving, QColor(THEME.plot))):
        painter.setBrush(fill)
        painter.drawEllipse(point, 2.3, 2.3)
