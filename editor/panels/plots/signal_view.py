"""A signal's curves in pyqtgraph. A jump is a break in them, never a slope."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsItem, QSizePolicy

from ....model.analysis.decimation import envelope
from ....model.analysis.trace import Signal, Trace, display_peak
from ....model.arrays import Array, Flags
from ....render.quantities import Quantity
from ....render.theme import THEME
from ....render.unprojection import multiples, round_step
from ...style import small_font, tinted
from .plot_annotations import PlotAnnotations, fill_band

AXIS_WIDTH = 42  # pixels
_LABEL_SPACING = 22  # the least pixels between the labels of the value axis
_CACHED = QGraphicsItem.CacheMode.DeviceCoordinateCache


class _Curve(pg.PlotCurveItem):  # type: ignore[misc]
    _band = False

    def show_values(self, times: Array, values: Array, joined: Flags, crowded: bool) -> None:
        """A busy crowd of keys is a band from the lowest values to the highest."""
        outline = envelope(times, values) if crowded and len(times) else None
        self._band, rows = outline is not None, slice(None) if outline is None else outline
        # With no breaks, pyqtgraph makes its path several times as fast.
        connect = "all" if self._band or joined[:-1].all() else joined
        self.setData(times[rows], values[rows], connect=connect, skipFiniteCheck=True)

    def paint(self, painter: QPainter, *rest: object) -> None:
        if self._band:
            fill_band(painter, self.getPath(), self.opts["pen"].color())
        super().paint(painter, *rest)

    def boundingRect(self) -> QRectF:
        """The view's, which saves measuring the data each time that it changes."""
        box = self.getViewBox()
        return box.viewRect() if box else QRectF()


class SignalView(pg.GraphicsView):  # type: ignore[misc]
    """The curves of a vector's three components and its magnitude, with their axes.

    It is not a `PlotWidget`, which would build a hundred widgets for a menu that is never shown.
    """

    def __init__(self, with_time_labels: bool) -> None:
        super().__init__(background=THEME.plot)
        self.box = pg.ViewBox(enableMouse=False, enableMenu=False)
        self.box.disableAutoRange()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(36)
        self._value_axis = pg.AxisItem("left", linkView=self.box)
        self._time_axis = pg.AxisItem("bottom", linkView=self.box)
        for axis in (self._value_axis, self._time_axis):
            axis.setPen(None)
            axis.setTickPen(tinted(THEME.plot, 0))
            axis.setTextPen(THEME.muted)
            axis.setStyle(
                tickFont=small_font(), tickLength=0, maxTickLevel=0, hideOverlappingLabels=False
            )
            axis.setCacheMode(_CACHED)
        self._value_axis.setWidth(AXIS_WIDTH)
        self._time_axis.setHeight(16)
        grid = pg.GraphicsLayout()
        grid.setContentsMargins(0, 1, 6, 0)
        grid.setSpacing(0)
        grid.addItem(self._value_axis, 0, 0)
        grid.addItem(self.box, 0, 1)
        if with_time_labels:
            grid.addItem(self._time_axis, 1, 1)
        self.setCentralItem(grid)
        # Wider pens take many times as long.
        colours = [*(tinted(colour, 0.85) for colour in THEME.axes), THEME.text]
        self.curves = [_Curve(pen=pg.mkPen(colour), antialias=True) for colour in colours]
        self._columns: Array = np.zeros((0, 5))  # time, x, y, z and magnitude
        self._fitted: object = None
        self.former = _Curve(pen=pg.mkPen(THEME.former, dash=(3, 2)), antialias=True)
        self.former.hide()
        self.marks = PlotAnnotations()
        self.playhead = pg.InfiniteLine(pen=pg.mkPen(THEME.accent))
        self._pointer = pg.InfiniteLine(pen=pg.mkPen(THEME.faint))
        self._pointer.hide()
        self.limit = pg.InfiniteLine(angle=0, pen=pg.mkPen(THEME.error, dash=(5, 4)))
        self.limit.hide()
        cached: tuple[Any, ...] = (self.former, *self.curves, self.marks)
        for item in (*cached, self.limit, self._pointer, self.playhead):
            self.box.addItem(item, ignoreBounds=True)
        for item in cached:
            item.setCacheMode(_CACHED)

    def sizeHint(self) -> QSize:
        """A low strip, as four share the dock."""
        return QSize(300, 70)

    def edges(self) -> tuple[float, float]:
        """The pixels at which the time axis starts and stops."""
        box = self.box.sceneBoundingRect()
        return box.left(), box.right()

    def show_pointer(self, time: float | None) -> None:
        """Draw a line at the time under the pointer, or none."""
        self._pointer.setVisible(time is not None)
        self._pointer.setValue(time or 0.0)

    def show_advice(self, text: str) -> None:
        """Show a text in place of the marks, or the marks again if it is empty."""
        if text == self.marks.advice:
            return
        self.marks.advice = text
        self.marks.update()
        self.playhead.setVisible(not text)
        self._value_axis.setStyle(showValues=not text)

    def show_signal(
        self, times: Array, signal: Signal | None, with_components: bool, crowded: bool
    ) -> None:
        """Draw a signal, or clear the curves for None."""
        columns = (
            np.column_stack([times, signal.values, signal.sizes]) if signal else np.zeros((0, 5))
        )
        if not with_components:
            columns[:, 1:4] = 0
        if np.array_equal(columns, self._columns):
            return
        self._columns = columns
        joined = signal.joined if signal else np.empty(0, bool)
        for curve, column in zip(self.curves, columns.T[1:], strict=True):
            curve.setVisible(with_components or curve is self.curves[-1])
            curve.show_values(columns[:, 0], column, joined, crowded)
        self.marks.show_breaks(times, signal, with_components)

    def show_former(self, trace: Trace | None, quantity: Quantity) -> None:
        """Show, dashed, the magnitude that a proposed change would replace, or hide it."""
        self.former.setVisible(trace is not None)
        if trace is not None:
            signal = quantity.of(trace)
            self.former.show_values(trace.times, signal.sizes, signal.joined, trace.crowded)

    def show_limit(self, most: float | None) -> None:
        """Draw a dashed line at a limit, or none."""
        self.limit.setVisible(most is not None)
        self.limit.setValue(most or 0.0)

    def fit(self, span: tuple[float, float], steady: bool, headroom: float = 1.0) -> None:
        """Fit the axes to the curves. While `steady`, as in a drag, only when they must."""
        # Zero is always in view, so that a steady value looks steady.
        values = np.append(
            self._columns[:, 1:], self.former.yData if self.former.isVisible() else []
        )
        reach = display_peak(np.abs(self._columns[:, 4]))
        low, high = values.min(initial=0), values.max(initial=0)
        if reach < self._columns[:, 4].max(initial=0):
            low, high = max(low, -reach), reach
        # A limit far above the curve would flatten it, and matters little.
        high = (max(high, self.limit.value()) if self.limit.value() < 4 * high else high) or 1.0
        high *= headroom
        room, (bottom, top) = 0.14 * (high - low), self.box.viewRange()[1]
        if not (steady and bottom <= low and top / 3 < high / headroom <= top):
            bottom, top = low - room, high + room
        if (span, bottom, top, self.height()) == self._fitted:
            return
        self._fitted = span, bottom, top, self.height()
        self.box.setRange(xRange=span, yRange=(bottom, top), padding=0)
        step = round_step(min(high, 2.5 * (high - low) * _LABEL_SPACING / self.height()))
        levels = multiples(step, low, high + 1e-9 * step)
        self._value_axis.setTicks([[(level, _brief(level)) for level in levels]])
        start, stop = span
        step = round_step((stop - start) / 4)
        moments = multiples(step, start, 0.02 * start + 0.98 * stop)
        self._time_axis.setTicks([[(time, f"{time:z.10g} s") for time in moments]])


def _brief(value: float) -> str:
    return f"{value / 1000:g}k" if 1000 <= abs(value) < 1e6 else f"{value:z.3g}"
