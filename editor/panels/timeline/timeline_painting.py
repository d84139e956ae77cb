"""How the timeline is drawn."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ....model import Smoothness
from ....model.analysis.problem import key_classes
from ....model.arrays import Array
from ....model.curves.track import Track
from ....model.scene.channels import CHANNELS, Channel
from ....model.scene.frames import frame_at
from ....render.theme import THEME
from ....render.unprojection import multiples, round_step
from ...state.selection import NO_KEYS
from ...state.verdicts import marked_problems, spike_spans
from ...state.workspace import Workspace
from ...style import small_font, tinted
from ...widgets.marks import draw_mark, draw_spike
from .key_drags import selected_span
from .time_axis import TimeAxis

Align = Qt.AlignmentFlag
# In pixels. The gutter holds the rows' names, and keys within one slot are drawn as a bar.
GUTTER, RULER_HEIGHT, ROW_HEIGHT = 66, 20, 19
_MARK_SIZE, _BAR_HEIGHT, _SLOT = 10.0, 6.0, 3.0


def timeline_rows(workspace: Workspace) -> list[Channel]:
    """The channels that have a row: position, rotation, and any other with keys."""
    keyed = workspace.active.tracks if workspace.active else {}
    return [each for each in CHANNELS if each in ("position", "rotation") or each in keyed]


class TimelinePainter:
    """Draws the timeline, and says where its grips lie."""

    def __init__(self, workspace: Workspace, axis: TimeAxis) -> None:
        self._workspace, self._axis = workspace, axis
        self._labels: list[tuple[QRectF, str]] = []  # of the ruler

    def draw_backdrop(self, painter: QPainter, size: QSize) -> None:
        """Draw all that stays still during playback."""
        workspace, rows = self._workspace, timeline_rows(self._workspace)
        end = float(np.clip(self._axis.x_at(workspace.evaluator.stop), GUTTER, size.width()))
        tops = range(RULER_HEIGHT, RULER_HEIGHT + len(rows) * ROW_HEIGHT, ROW_HEIGHT)
        painter.setPen(QColor(THEME.muted))
        for channel, top in zip(rows, tops, strict=True):
            title = CHANNELS[channel].short_title or CHANNELS[channel].title
            painter.drawText(QRectF(11, top, GUTTER, ROW_HEIGHT - 1), Align.AlignVCenter, title)
            painter.fillRect(QRectF(GUTTER, top, end - GUTTER, ROW_HEIGHT - 1), QColor(THEME.field))
        painter.setClipRect(GUTTER, 0, size.width(), size.height())
        self._draw_range(painter, size)
        self._draw_ruler(painter, size)
        self._draw_group(painter)
        for channel, top in zip(rows, tops, strict=True):
            for span in spike_spans(marked_problems(workspace, channel)):
                left, right = self._places(span)
                draw_spike(painter, QRectF(left, top, right - left, ROW_HEIGHT - 1))
            if track := workspace.track(channel):
                self._draw_keys(painter, track, channel, top + ROW_HEIGHT / 2 - 0.5)

    def _places(self, times: tuple[float, float]) -> list[float]:
        return np.clip(self._axis.x_at(np.array(times)), -1e4, 1e5).tolist()

    def range_grips(self) -> list[QRectF]:
        """The grips of the playback range. They lie outside it, clear of a playhead."""
        if self._workspace.evaluator.duration <= 0:
            return []
        left, right = self._places(self._workspace.clock.range)
        return [QRectF(x, RULER_HEIGHT - 6, 8, 6) for x in (left - 9, right + 1)]

    def group_grips(self) -> list[QRectF]:
        """The grips by which the selected keys are scaled, if they span some time."""
        span, group = selected_span(self._workspace), self._workspace.selection.group
        if span is None or span[0] == span[1]:
            return []
        rows = [row for row, each in enumerate(timeline_rows(self._workspace)) if each in group]
        top, height = RULER_HEIGHT + rows[0] * ROW_HEIGHT, (rows[-1] - rows[0] + 1) * ROW_HEIGHT
        left, right = self._places(span)
        # At the very start there is just room between the row's name and the key.
        before = max(left - 14, GUTTER) if left >= GUTTER + 9 else left - 14
        return [QRectF(x, top + 1, 4, height - 3) for x in (before, right + 10)]

    def _draw_range(self, painter: QPainter, size: QSize) -> None:
        if not self._workspace.clock.has_range:
            return
        left, right = self._places(self._workspace.clock.range)
        painter.fillRect(QRectF(left, 2, right - left, RULER_HEIGHT - 3), QColor(THEME.selection))
        for x, width in ((0, left), (right, size.width())):
            outside = QRectF(x, RULER_HEIGHT, max(width, 0), size.height())
            painter.fillRect(outside, tinted(THEME.panel, 0.7))

    def draw_range_grips(self, painter: QPainter) -> None:
        """Draw the grips of the playback range."""
        colour = THEME.text if self._workspace.clock.has_range else THEME.faint
        _draw_grips(painter, self.range_grips(), colour)

    def _draw_group(self, painter: QPainter) -> None:
        if grips := self.group_grips():
            painter.fillRect(grips[0].united(grips[1]), tinted(THEME.accent, 0.14))
            _draw_grips(painter, grips, THEME.accent)

    def _draw_ruler(self, painter: QPainter, size: QSize) -> None:
        (start, stop), fps = self._workspace.clock.span, self._workspace.scene.fps
        step = round_step(130 * self._axis.seconds_per_pixel)
        fine = 1 / fps if fps * self._axis.seconds_per_pixel < 1 / 4 else step / 5
        for spacing, top, bottom in (
            (fine, RULER_HEIGHT - 3, RULER_HEIGHT),
            (step, 4, size.height()),
        ):
            times = multiples(spacing, start, stop)
            painter.setPen(QColor(THEME.border))
            painter.drawLines([QLineF(x, top, x, bottom) for x in self._axis.x_at(times).round()])
        self._labels = []
        for time, x in zip(times, self._axis.x_at(times), strict=True):
            text = f"{time:z.10g} s"
            box = QRectF(x + 4, 0, painter.fontMetrics().horizontalAdvance(text), RULER_HEIGHT)
            if box.right() < size.width():
                self._labels.append((box, text))

    def _draw_labels(self, painter: QPainter, flag: QRectF) -> None:
        """Not one that the flag touches: what was left of it would read as part of the flag."""
        painter.setPen(QColor(THEME.muted))
        for box, text in self._labels:
            if not box.intersects(flag):
                painter.drawText(QPointF(box.left(), 13), text)

    def _draw_keys(self, painter: QPainter, track: Track, channel: Channel, y: float) -> None:
        times = self._workspace.times_of(channel)
        selected = self._workspace.selection.group.get(channel, NO_KEYS)
        left, right = np.clip(self._axis.x_at(np.sort(times[[0, -1]])), 0, 1e5)
        painter.fillRect(QRectF(left, y - 1, right - left, 2), QColor(THEME.border))
        classes = key_classes(track, marked_problems(self._workspace, channel))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(THEME.accent), 1.5))
        for first, last, _ in self._runs(times[selected], classes[selected] * 0):
            painter.drawRoundedRect(QRectF(first - 7.5, y - 7.5, last - first + 15, 15), 7.5, 7.5)
        # The roughest go last, so that they show through a crowd.
        for first, last, worst in sorted(self._runs(times, classes), key=lambda run: -run[2]):
            if last > first:
                bar = QRectF(first, y - _BAR_HEIGHT / 2, last - first, _BAR_HEIGHT)
                painter.fillRect(bar, QColor(THEME.continuity[worst]))
            for x in {first, last}:
                draw_mark(painter, QPointF(x, y), Smoothness(worst), _MARK_SIZE)

    def _runs(self, times: Array, classes: NDArray[np.uint8]) -> list[tuple[float, float, int]]:
        """Keys too close to tell apart: where each run starts and ends, and its worst class."""
        if len(times) and times[0] > times[-1]:
            times, classes = times[::-1], classes[::-1]
        (start, stop), slot = self._workspace.clock.span, self._axis.seconds_per_pixel * _SLOT
        edges = np.unique(times.searchsorted(np.arange(start, stop + slot, slot)))
        if len(edges) < 2:
            return []
        worst = np.minimum.reduceat(classes[: edges[-1]], edges[:-1])
        firsts, lasts = self._axis.x_at(times[edges[:-1]]), self._axis.x_at(times[edges[1:] - 1])
        parted = (firsts[1:] - lasts[:-1] > 1.5 * _SLOT) | (worst[1:] != worst[:-1])
        begins, ends = np.append(True, parted), np.append(parted, True)
        columns = firsts[begins], lasts[ends], worst[begins]
        return list(zip(*(each.tolist() for each in columns), strict=True))

    def draw_playhead(self, painter: QPainter, height: int) -> None:
        """Draw the playhead with its frame number, and the ruler's labels beside it."""
        time = self._workspace.clock.time
        x = float(self._axis.x_at(time))
        text = str(frame_at(time, self._workspace.scene.fps))
        painter.setFont(small_font())
        width = max(painter.fontMetrics().horizontalAdvance(text) + 10, 24)
        flag = QRectF(x - 0.75, 2, width, RULER_HEIGHT - 5)
        in_sight = GUTTER <= x < 1e5
        self._draw_labels(painter, flag if in_sight else QRectF())
        if not in_sight:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(QRectF(x - 0.75, 4, 1.5, height), QColor(THEME.accent))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(THEME.accent))
        painter.drawRoundedRect(flag, 3, 3)
        painter.setPen(QColor(THEME.field))
        painter.drawText(flag, Align.AlignCenter, text)


def _draw_grips(painter: QPainter, grips: list[QRectF], colour: str) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    for grip in grips:
        if grip.left() >= GUTTER:
            painter.drawRoundedRect(grip, 2, 2)
    painter.setBrush(Qt.BrushStyle.NoBrush)
