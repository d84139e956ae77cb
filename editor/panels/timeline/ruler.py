"""The timeline's ruler, in seconds, frames or timecode, with the playhead and the play range."""

from typing import Literal, cast, get_args

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSettings, QSize, Qt
from PySide6.QtGui import QColor, QPainter

from ....model.arrays import Array
from ....model.scene.frames import frame_at, timecode, timecode_rate
from ....render.theme import THEME
from ....render.unprojection import multiples, round_step
from ...state.workspace import Workspace
from ...style import small_font, tinted
from .rows import GUTTER, RULER_HEIGHT, draw_arrow
from .time_axis import TimeAxis

RulerUnit = Literal["seconds", "frames", "timecode"]
# In pixels: the widest step between labels, the least for a timecode, and the least between ticks.
_WIDEST_STEP, _TIMECODE_STEP, _TICK_STEP = 130, 85, 4
_CLOCK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)  # seconds


class Ruler:
    """Draws the top of the timeline, and says where the grips of the play range lie."""

    def __init__(self, workspace: Workspace, axis: TimeAxis) -> None:
        self._workspace, self._axis = workspace, axis
        self._labels: list[tuple[QRectF, str]] = []
        self._steps: Array = np.empty(0)
        saved = QSettings().value("ruler")
        self.unit = cast(RulerUnit, saved) if saved in get_args(RulerUnit) else "seconds"

    def set_unit(self, unit: RulerUnit) -> None:
        """Count in another unit, and remember it for the next start."""
        self.unit = unit
        QSettings().setValue("ruler", unit)

    def _step(self) -> float:
        """The seconds between two labels."""
        fps, scale = self._workspace.scene.fps, self._axis.seconds_per_pixel
        if self.unit == "seconds":
            return round_step(_WIDEST_STEP * scale)
        if self.unit == "frames":
            return max(round_step(_WIDEST_STEP * scale * fps), 1) / fps
        rate, least = timecode_rate(fps), _TIMECODE_STEP * scale * fps
        parts = [each for each in range(1, min(rate, 1000)) if rate % each == 0]
        counts = (each for each in (*parts, *(rate * x for x in _CLOCK_STEPS)) if each >= least)
        return next(counts, 3600 * rate * np.ceil(least / 3600 / rate)) / fps

    def _text(self, time: float, unit: RulerUnit) -> str:
        fps = self._workspace.scene.fps
        if unit == "seconds":
            return f"{time:z.10g} s"
        return str(frame_at(time, fps)) if unit == "frames" else timecode(time, fps)

    def draw_scale(self, painter: QPainter, size: QSize) -> None:
        """Draw the unit and the ticks, and a line down the whole timeline for each label."""
        span, fps, step = self._workspace.clock.span, self._workspace.scene.fps, self._step()
        painter.setPen(QColor(THEME.muted))
        corner = QRectF(8, 0, GUTTER, RULER_HEIGHT)
        painter.drawText(corner, Qt.AlignmentFlag.AlignVCenter, title := self.unit.title())
        beside = 16 + painter.fontMetrics().horizontalAdvance(title)
        draw_arrow(painter, QPointF(beside, RULER_HEIGHT / 2), down=True)
        fine = 1 / fps if fps * self._axis.seconds_per_pixel * _TICK_STEP < 1 else step / 5
        for spacing, top, bottom in (
            (fine, RULER_HEIGHT - 3, RULER_HEIGHT),
            (step, 4, size.height()),
        ):
            times = multiples(spacing, *span)
            painter.setPen(QColor(THEME.border))
            painter.drawLines([QLineF(x, top, x, bottom) for x in self._axis.x_at(times).round()])
        self._labels = []
        for time, x in zip(times, self._axis.x_at(times), strict=True):
            text = self._text(time, self.unit)
            box = QRectF(x + 4, 0, painter.fontMetrics().horizontalAdvance(text), RULER_HEIGHT)
            if box.right() < size.width():
                self._labels.append((box, text))

    def draw_range(self, painter: QPainter, size: QSize) -> None:
        """Tint the play range in the ruler, and dim the rows outside it."""
        if not self._workspace.clock.has_range:
            return
        left, right = (max(x, GUTTER) for x in self._axis.places(self._workspace.clock.range))
        painter.fillRect(QRectF(left, 2, right - left, RULER_HEIGHT - 3), QColor(THEME.selection))
        for x, width in ((GUTTER, left - GUTTER), (right, size.width())):
            outside = QRectF(x, RULER_HEIGHT, width, size.height())
            painter.fillRect(outside, tinted(THEME.panel, 0.7))

    def range_grips(self) -> list[QRectF]:
        """The grips of the play range. They lie outside it, clear of a playhead."""
        if self._workspace.evaluator.duration <= 0:
            return []
        left, right = self._axis.places(self._workspace.clock.range)
        return [QRectF(x, RULER_HEIGHT - 6, 8, 6) for x in (left - 9, right + 1)]

    def draw_playhead(self, painter: QPainter, height: int) -> None:
        """Draw the playhead with its time, and the ruler's labels beside it."""
        time = self._workspace.clock.time
        x = float(self._axis.x_at(time))
        text = f"{time:z.2f} s" if self.unit == "seconds" else self._text(time, self.unit)
        painter.setFont(small_font())
        width = max(painter.fontMetrics().horizontalAdvance(text) + 10, 24)
        flag, in_sight = QRectF(x - 0.75, 2, width, RULER_HEIGHT - 5), GUTTER <= x < 1e5
        painter.setPen(QColor(THEME.muted))
        for box, label in self._labels:
            # What was left of a label that the flag touches would read as part of the flag.
            if not (in_sight and box.intersects(flag)):
                painter.drawText(QPointF(box.left(), 13), label)
        if not in_sight:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(QRectF(x - 0.75, 4, 1.5, height), QColor(THEME.accent))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(THEME.accent))
        painter.drawRoundedRect(flag, 3, 3)
        painter.setPen(QColor(THEME.field))
        painter.drawText(flag, Qt.AlignmentFlag.AlignCenter, text)
