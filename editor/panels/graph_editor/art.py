"""How the graph editor is drawn."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ....model.analysis.extremes import envelope
from ....model.arrays import Array
from ....render.theme import THEME
from ....render.unprojection import round_step
from ...state.selection import key_noun
from ...state.workspace import Workspace
from ...style import small_font, tinted
from ..plots.library import pg
from ..plots.marks import fill_band
from .sheet import Sheet, Spot

Align = Qt.AlignmentFlag
_LEVEL_SPACING = 50
_FAR = 1e5  # pixels beyond which Qt's painter is slow or overflows


def draw_sheet(painter: QPainter, workspace: Workspace, sheet: Sheet, box: QRectF) -> None:
    """All that stays still during playback. Labels go to the left of the box and beneath it."""
    painter.setFont(small_font())
    painter.fillRect(box, QColor(THEME.plot))
    _draw_grid(painter, workspace, sheet, box)
    painter.setClipRect(box)
    start, stop = np.clip(sheet.axis.x_at(np.array(workspace.clock.range)), -_FAR, _FAR)
    for left, right in ((-_FAR, start), (stop, _FAR)):
        painter.fillRect(
            QRectF(left, box.top(), right - left, box.height()), tinted(THEME.panel, 0.6)
        )
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    places = np.clip(sheet.pixels(sheet.times, sheet.values), -_FAR, _FAR)
    style = Qt.PenStyle.SolidLine if sheet.track else Qt.PenStyle.DashLine
    for component in sheet.shown if len(places) else ():
        painter.setPen(QPen(QColor(sheet.colour(component)), 1, style))
        outline = envelope(sheet.times, sheet.values[:, component]) if sheet.crowded else None
        line = pg.arrayToQPath(*places[slice(None) if outline is None else outline, component].T)
        if outline is not None:
            fill_band(painter, line, painter.pen().color())
        painter.drawPath(line)
    _draw_handles(painter, sheet)
    _draw_keys(painter, sheet)
    if advice := _advice(workspace, sheet):
        tag = painter.boundingRect(box.adjusted(0, 8, 0, 0), Align.AlignHCenter, advice)
        painter.fillRect(tag.adjusted(-6, -2, 6, 2), tinted(THEME.plot, 0.85))
        painter.setPen(QColor(THEME.muted))
        painter.drawText(tag, advice)


def _advice(workspace: Workspace, sheet: Sheet) -> str:
    if workspace.active is None:
        return "Add an object to see its curves"
    if not sheet.shown:
        return "Every curve is hidden: turn one on above"
    if sheet.track is None:
        return f"Double click to add the first {key_noun(sheet.channel)}"
    return "Zoom in to see the keys, or fit fewer with Motion > Fit Keys" * sheet.crowded


def _draw_grid(painter: QPainter, workspace: Workspace, sheet: Sheet, box: QRectF) -> None:
    step = _level_step(sheet)
    low, high = sheet.value_at(box.bottom() - 4), sheet.value_at(box.top() + 4)
    for level in np.arange(np.ceil(low / step), high / step) * step:
        y = round(float(sheet.y_at(level)))
        painter.setPen(tinted(THEME.grid, 0.14 if level else 0.36))
        painter.drawLine(QLineF(box.left(), y, box.right(), y))
        painter.setPen(QColor(THEME.muted))
        text = f"{level:z.7g}"
        if painter.fontMetrics().horizontalAdvance(text) > box.left() - 4:
            text = "…" + text[-4:] if abs(level) > 1e3 * step else f"{level:.0e}"
        painter.drawText(
            QRectF(0, y - 8, box.left() - 4, 16), Align.AlignRight | Align.AlignVCenter, text
        )
    (start, stop), step = workspace.clock.span, round_step(130 * sheet.axis.seconds_per_pixel)
    for time in np.arange(np.ceil(start / step), stop / step) * step:
        x, text = round(float(sheet.axis.x_at(time))), f"{time:z.10g} s"
        painter.setPen(tinted(THEME.grid, 0.14))
        painter.drawLine(QLineF(x, box.top(), x, box.bottom() + 12))
        painter.setPen(QColor(THEME.muted))
        if x + 4 + painter.fontMetrics().horizontalAdvance(text) < box.right():
            painter.drawText(QPointF(x + 4, box.bottom() + 12), text)


def _level_step(sheet: Sheet) -> float:
    roughly = _LEVEL_SPACING * sheet.value_per_pixel
    if sheet.unit.symbol == "°" and roughly >= 15:
        # Angles read best in parts of a turn.
        parts = [each for each in (15, 30, 45, 90, 180) if each <= roughly]
        return parts[-1] if roughly < 360 else 360 * round_step(roughly / 360)
    return round_step(roughly)


def _point(pixel: Array) -> QPointF:
    return QPointF(*np.clip(pixel, -_FAR, _FAR))


def _draw_handles(painter: QPainter, sheet: Sheet) -> None:
    roots, tips = sheet.arms()
    painter.setBrush(QColor(THEME.plot))
    for component in sheet.shown:
        for root, tip in zip(roots[:, component], tips[:, component], strict=True):
            painter.setPen(tinted(THEME.handle, 0.7))
            painter.drawLine(_point(root), _point(tip))
            painter.setPen(QPen(QColor(sheet.colour(component)), 1.5))
            painter.drawEllipse(_point(tip), 3, 3)


def _draw_keys(painter: QPainter, sheet: Sheet) -> None:
    places, chosen = sheet.key_pixels(), np.isin(sheet.keys, sheet.selected)
    for component in sheet.shown:
        painter.setBrush(QColor(sheet.colour(component)))
        for place, selected in zip(places[:, component], chosen, strict=True):
            painter.setPen(
                QPen(QColor(THEME.text if selected else THEME.plot), 1.5 if selected else 1)
            )
            half = 4.0 if selected else 3.5
            painter.drawRoundedRect(
                QRectF(-half, -half, 2 * half, 2 * half).translated(_point(place)), 1.5, 1.5
            )


def draw_hover(painter: QPainter, sheet: Sheet, spot: Spot) -> None:
    places = (
        sheet.key_pixels()[sheet.keys == spot.key]
        if spot.handle is None
        else sheet.arms()[1][spot.handle : spot.handle + 1]
    )
    painter.setPen(QPen(QColor(THEME.accent), 1.5))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for place in places[:, spot.component]:
        painter.drawEllipse(_point(place), 7.5, 7.5)
