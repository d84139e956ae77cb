"""A signal's curves in pyqtgraph. A jump is a break in them, never a slope."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QGraphicsItem

from ....model.analysis.trace import Signal
from ....model.arrays import Array
from ....render.placing import round_step
from ....render.theme import THEME
from ...style import small_font, tinted
from .marks import Marks

AXIS_WIDTH = 42
_LABEL_SPACING = 22
_CACHED = QGraphicsItem.CacheMode.DeviceCoordinateCache


class Graph(pg.PlotWidget):  # type: ignore[misc]
    def __init__(self, with_time_labels: bool) -> None:
        super().__init__(background=THEME.plot, enableMenu=False)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.disableAutoRange()
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setMinimumHeight(36)
        self.plotItem.layout.setContentsMargins(0, 1, 6, 0)
        for side in ("left", "bottom"):
            axis = self.getAxis(side)
            axis.setPen(None)
            axis.setTickPen(tinted(THEME.plot, 0))
            axis.setTextPen(THEME.muted)
            axis.setStyle(
                tickFont=small_font(), tickLength=0, maxTickLevel=0, hideOverlappingLabels=False
            )
            axis.setCacheMode(_CACHED)
        self.getAxis("left").setWidth(AXIS_WIDTH)
        self.getAxis("bottom").setHeight(16)
        self.showAxis("bottom", with_time_labels)
        # Wider pens take many times as long.
        colours = [*(tinted(colour, 0.85) for colour in THEME.axes), THEME.text]
        self.curves = [pg.PlotCurveItem(pen=pg.mkPen(colour), antialias=True) for colour in colours]
        self.marks = Marks()
        self.playhead = pg.InfiniteLine(pen=pg.mkPen(THEME.accent))
        self._pointer = pg.InfiniteLine(pen=pg.mkPen(THEME.faint))
        self._pointer.hide()
        for item in (*self.curves, self.marks, self._pointer, self.playhead):
            self.addItem(item, ignoreBounds=True)
        for item in (*self.curves, self.marks):
            item.setCacheMode(_CACHED)

    def sizeHint(self) -> QSize:
        return QSize(300, 70)

    def edges(self) -> tuple[float, float]:
        box = self.getViewBox().sceneBoundingRect()
        return box.left(), box.right()

    def show_pointer(self, time: float | None) -> None:
        self._pointer.setVisible(time is not None)
        self._pointer.setValue(time or 0.0)

    def show_advice(self, text: str) -> None:
        self.marks.advice = text
        self.playhead.setVisible(not text)
        self.getAxis("left").setStyle(showValues=not text)

    def show_signal(
        self, times: Array, signal: Signal | None, with_components: bool, span: tuple[float, float]
    ) -> None:
        columns = (
            np.zeros((0, 4)) if signal is None else np.column_stack([signal.values, signal.sizes])
        )
        times = times[: len(columns)]
        joined = np.ones(len(times), bool)
        joined[signal.breaks if signal else []] = False
        shown = [with_components] * 3 + [True]
        for curve, column, visible in zip(self.curves, columns.T, shown, strict=True):
            curve.setVisible(visible)
            curve.setData(times, column, connect=joined, skipFiniteCheck=True)
        self.marks.show_breaks(times, signal, with_components)
        self._set_ranges(span, columns[:, shown])

    def _set_ranges(self, span: tuple[float, float], values: Array) -> None:
        # Zero is always in view, so that a steady value looks steady.
        low, high = values.min(initial=0), values.max(initial=0) or 1.0
        room = 0.14 * (high - low)
        self.setRange(xRange=span, yRange=(low - room, high + room), padding=0)
        step = round_step(min(high, 2.5 * (high - low) * _LABEL_SPACING / self.height()))
        levels = np.arange(np.ceil(low / step), high / step + 1e-9) * step
        self.getAxis("left").setTicks([[(level, _brief(level)) for level in levels]])
        step = round_step((span[1] - span[0]) / 4)
        moments = (
            np.arange(np.ceil(span[0] / step), (span[1] - 0.02 * (span[1] - span[0])) / step) * step
        )
        self.getAxis("bottom").setTicks([[(time, f"{time:z.10g} s") for time in moments]])


def _brief(value: float) -> str:
    return f"{value / 1000:g}k" if 1000 <= abs(value) < 1e6 else f"{value:z.3g}"
