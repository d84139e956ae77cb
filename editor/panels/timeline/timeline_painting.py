"""How the timeline's rows are drawn. Only those in sight cost anything."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap, QPolygonF

from ....model import SceneObject, Smoothness
from ....model.analysis.problem import key_classes
from ....model.arrays import Array
from ....model.edits.scene_time import TimeMap
from ....model.scene.channels import CHANNELS
from ....render.theme import THEME
from ...state.verdicts import marked_problems, spike_spans
from ...state.workspace import Workspace
from ...style import tinted
from ...widgets.marks import draw_mark, draw_spike
from .group_drags import selected_span
from .row_keys import is_proposed, row_holds, row_times, row_tracks, selected_times
from .rows import GUTTER, ROW_HEIGHT, RULER_HEIGHT, SUMMARY, Row, RowLayout, draw_arrow
from .ruler import Ruler
from .time_axis import SLOT, TimeAxis

Align = Qt.AlignmentFlag
_MARK_SIZE, _BAR_HEIGHT, _HOLD_HEIGHT, _DIAMOND_SIZE = 10.0, 6.0, 8.0, 11  # pixels
_MOST_MARKER_LINES = 40  # More would hatch the rows.


class TimelinePainter:
    """Draws all of the timeline that stays still during playback, and says where its grips lie."""

    def __init__(
        self, workspace: Workspace, axis: TimeAxis, layout: RowLayout, ruler: Ruler
    ) -> None:
        self._workspace, self._axis, self._layout, self._ruler = workspace, axis, layout, ruler
        self.group_grips: list[QRectF] = []  # by which the selected keys are stretched
        self._selected: list[tuple[int, list[Array]]] = []  # the top of each row, with its times

    def draw(self, painter: QPainter, size: QSize) -> None:
        """Draw the rows' names and backgrounds, then the scale, and then what lies in the rows."""
        layout = self._layout
        rows = [(SUMMARY, layout.summary_top), *layout.between(layout.body_top, size.height())]
        end = float(
            np.clip(self._axis.x_at(self._workspace.shown_evaluator.stop), GUTTER, size.width())
        )
        for lane, top in layout.lanes:
            painter.setPen(QColor(THEME.muted))
            painter.drawText(
                QRectF(8, top, GUTTER, lane.height - 1), Align.AlignVCenter, lane.title
            )
            painter.fillRect(QRectF(GUTTER, top, end - GUTTER, lane.height - 1), THEME.field)
        for row, top in rows:
            self._clip(painter, size, 0, row)
            self._draw_heading(painter, row, top, end)
        painter.setClipping(False)
        self._ruler.draw_range(painter, size)
        self._ruler.draw_scale(painter, size)
        for lane, top in layout.lanes:
            painter.save()
            painter.setClipRect(box := QRectF(GUTTER, top, size.width() - GUTTER, lane.height - 1))
            lane.paint(painter, box)
            painter.fillRect(box.adjusted(end - GUTTER + 6, 0, 0, 0), tinted(THEME.panel, 0.6))
            painter.restore()
        self._clip(painter, size, GUTTER, SUMMARY)
        self._draw_marker_lines(painter, size)
        chosen = [selected_times(self._workspace, row) for row, _ in rows]
        self._selected = [(top, x) for (_, top), x in zip(rows, chosen, strict=True) if x]
        self._draw_group(painter, [top for top, _ in self._selected])
        for (row, top), selected in zip(rows, chosen, strict=True):
            self._clip(painter, size, GUTTER, row)
            self._draw_row(painter, row, top + ROW_HEIGHT / 2 - 0.5, selected)

    def outliner(self) -> Callable[[QPainter, TimeMap], None]:
        """A function that outlines where a move takes the selected keys that are now in sight."""
        selected = self._selected

        def draw(painter: QPainter, move: TimeMap) -> None:
            for top, arrays in selected:
                self._clip(painter, painter.window().size(), GUTTER, SUMMARY)
                moved = [np.sort(move.times(each)) for each in arrays]
                self._draw_rings(painter, top + ROW_HEIGHT / 2 - 0.5, moved)

        return draw

    def _draw_rings(self, painter: QPainter, y: float, selected: list[Array]) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(THEME.accent), 1.5))
        for first, last, _ in (run for each in selected for run in self._runs(each)):
            painter.drawRoundedRect(QRectF(first - 7.5, y - 7.5, last - first + 15, 15), 7.5, 7.5)

    def _clip(self, painter: QPainter, size: QSize, left: int, row: Row) -> None:
        """Keep a row that has scrolled from showing beneath the summary."""
        top = RULER_HEIGHT if row is SUMMARY else self._layout.body_top
        painter.setClipRect(left, top, size.width(), size.height())

    def _draw_heading(self, painter: QPainter, row: Row, top: int, end: float) -> None:
        """Draw a row's name, and its background as far as the scene lasts."""
        selection, colour, ground = self._workspace.selection, THEME.muted, THEME.field
        if row.channel:
            title = CHANNELS[row.channel].short_title or CHANNELS[row.channel].title
        else:
            title, ground = row.name or "Scene", THEME.window if row.name else THEME.raised
            hidden = row.name and self._workspace.shown_scene[row.name].hidden
            colour = THEME.muted if hidden else THEME.text
            if selection.has_object(row.name) if row.name else selection.whole_scene:
                painter.fillRect(QRectF(2, top, GUTTER - 3, ROW_HEIGHT - 1), THEME.selection)
            if row.name:
                draw_arrow(painter, QPointF(row.indent - 8, top + ROW_HEIGHT / 2), not row.folded)
        painter.fillRect(box := QRectF(GUTTER, top, end - GUTTER, ROW_HEIGHT - 1), ground)
        if is_proposed(self._workspace, row):
            painter.fillRect(box, tinted(THEME.accent, 0.12))
        box = QRectF(row.indent, top, GUTTER - row.indent - 4, ROW_HEIGHT - 1)
        # Numbered copies differ at their ends.
        title = painter.fontMetrics().elidedText(
            title, Qt.TextElideMode.ElideMiddle, int(box.width())
        )
        painter.setPen(QColor(colour))
        painter.drawText(box, Align.AlignVCenter | Qt.TextFlag.TextSingleLine, title)

    def _draw_marker_lines(self, painter: QPainter, size: QSize) -> None:
        times = self._workspace.scene.marker_times
        places = self._axis.x_at(times[self._axis.distinct_in_sight(times)]).round()
        if len(places) <= _MOST_MARKER_LINES:
            painter.setPen(tinted(THEME.camera, 0.35))
            top = self._layout.summary_top
            painter.drawLines([QLineF(x, top, x, size.height()) for x in places])

    def _draw_group(self, painter: QPainter, tops: list[int]) -> None:
        """Tint the time that the selected keys span, over the rows that have some."""
        span, self.group_grips = selected_span(self._workspace), []
        if span is None or span[0] == span[1] or not tops:
            return
        (left, right), height = self._axis.places(span), max(tops) + ROW_HEIGHT - tops[0]
        # At the very start there is just room between the row's name and the key.
        before = max(left - 14, GUTTER) if left >= GUTTER + 9 else left - 14
        self.group_grips = [QRectF(x, tops[0] + 1, 4, height - 3) for x in (before, right + 10)]
        painter.fillRect(self.group_grips[0] | self.group_grips[1], tinted(THEME.accent, 0.1))
        draw_grips(painter, self.group_grips, THEME.accent)

    def _draw_row(self, painter: QPainter, row: Row, y: float, selected: list[Array]) -> None:
        workspace = self._workspace
        if not (times := row_times(workspace, row)):
            if note := row.name and _driven_by(workspace.shown_scene[row.name], row):
                self._draw_note(painter, note, y, THEME.field if row.channel else THEME.window)
            return
        left, right = self._axis.places((min(t[0] for t in times), max(t[-1] for t in times)))
        painter.fillRect(QRectF(left, y - 1, right - left, 2), QColor(THEME.border))
        holds = self._axis.x_at(row_holds(workspace, row)).clip(0, painter.device().width())
        for left, right in holds[holds[:, 1] - holds[:, 0] > SLOT].tolist():
            painter.fillRect(
                QRectF(left, y - _HOLD_HEIGHT / 2, right - left, _HOLD_HEIGHT), THEME.faint
            )
        if row.channel:
            self._draw_track(painter, row, y, selected)
            return
        for arrays, colour in (times, THEME.handle), (selected, THEME.accent):
            diamond = _diamond(colour, THEME.field, painter.device().devicePixelRatioF())
            for first, last, _ in (run for each in arrays for run in self._runs(each)):
                if last > first:
                    painter.fillRect(QRectF(first, y - 2, last - first, 4), colour)
                for x in {first, last}:
                    painter.drawPixmap(
                        QPointF(x - _DIAMOND_SIZE / 2, y - _DIAMOND_SIZE / 2), diamond
                    )

    def _draw_note(self, painter: QPainter, note: str, y: float, ground: str) -> None:
        box = QRectF(GUTTER + 16, y - 7, painter.fontMetrics().horizontalAdvance(note), 15)
        painter.fillRect(box, ground)  # over the ruler's lines
        painter.setPen(QColor(THEME.muted))
        painter.drawText(box, Align.AlignVCenter | Qt.TextFlag.TextSingleLine, note)

    def _draw_track(self, painter: QPainter, row: Row, y: float, selected: list[Array]) -> None:
        """Draw each key as the mark of its continuity, with a ring if it is selected."""
        workspace, [which] = self._workspace, row_tracks(self._workspace, row)
        active = which.name == workspace.selection.name
        problems = marked_problems(workspace, which.channel) if active else []
        for span in spike_spans(problems):
            left, right = self._axis.places(span)
            draw_spike(
                painter, QRectF(left, y - ROW_HEIGHT / 2 + 0.5, right - left, ROW_HEIGHT - 1)
            )
        times = workspace.shown_evaluator[which.name].key_times(which.channel)
        classes = key_classes(workspace.shown_scene.track(which), problems)
        if times[0] > times[-1]:
            times, classes = times[::-1], classes[::-1]
        self._draw_rings(painter, y, selected)
        # The roughest go last, so that they show through a crowd.
        for first, last, worst in sorted(self._runs(times, classes), key=lambda run: -run[2]):
            if last > first:
                bar = QRectF(first, y - _BAR_HEIGHT / 2, last - first, _BAR_HEIGHT)
                painter.fillRect(bar, QColor(THEME.continuity[worst]))
            for x in {first, last}:
                draw_mark(painter, QPointF(x, y), Smoothness(worst), _MARK_SIZE)

    def _runs(
        self, times: Array, classes: NDArray[np.uint8] | None = None
    ) -> list[tuple[float, float, int]]:
        """Keys too close to tell apart: where each run starts and ends, and its worst class."""
        if len(edges := self._axis.slot_edges(times)) < 2:
            return []
        worst = np.zeros(len(edges) - 1, np.uint8)
        if classes is not None:
            worst = np.minimum.reduceat(classes[: edges[-1]], edges[:-1])
        firsts, lasts = self._axis.x_at(times[edges[:-1]]), self._axis.x_at(times[edges[1:] - 1])
        parted = (firsts[1:] - lasts[:-1] > 1.5 * SLOT) | (worst[1:] != worst[:-1])
        begins, ends = np.append(True, parted), np.append(parted, True)
        columns = firsts[begins], lasts[ends], worst[begins]
        return list(zip(*(each.tolist() for each in columns), strict=True))


def _driven_by(obj: SceneObject, row: Row) -> str:
    """What moves a row that has no keys."""
    if obj.aim and (row.channel == "rotation" or (row.folded and not obj.follow)):
        goal = obj.aim.target or "a point"
        return "Looks along its path" if obj.aim.follows_path else f"Looks at {goal}"
    if obj.follow and (row.channel == "position" or row.folded):
        delay = f", {obj.follow.delay:.3g} s behind" if obj.follow.delay else ""
        return f"Follows {obj.follow.target}{delay}"
    return ""


@cache
def _diamond(colour: str, outline: str, pixel_ratio: float) -> QPixmap:
    """The mark of a key in a row that sums up tracks. Copying it is quicker than drawing it."""
    side, radius = round(_DIAMOND_SIZE * pixel_ratio), _DIAMOND_SIZE / 2
    pixmap = QPixmap(side, side)
    pixmap.setDevicePixelRatio(pixel_ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(outline), 0.8))
        painter.setBrush(QColor(colour))
        corners = (1, 0), (2, 1), (1, 2), (0, 1)
        painter.drawPolygon(QPolygonF([QPointF(*each) * radius for each in corners]))
    return pixmap


def draw_grips(painter: QPainter, grips: list[QRectF], colour: str) -> None:
    """Draw some grips, but none that would lie over the rows' names."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    for grip in grips:
        if grip.left() >= GUTTER:
            painter.drawRoundedRect(grip, 2, 2)
    painter.restore()
