"""How the graph editor is drawn."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from ....model.analysis.decimation import envelope
from ....model.arrays import Array
from ....render.theme import THEME
from ....render.unprojection import multiples, round_step
from ...state.selection import key_noun
from ...state.workspace import Workspace
from ...style import tinted
from ..plots.plot_annotations import fill_band
from .graph_layout import GraphLayout, GraphPoint

Align = Qt.AlignmentFlag
_LEVEL_SPACING = 50  # pixels between the lines of the value grid, roughly
_FAR = 1e5  # pixels beyond which Qt's painter is slow or overflows


def draw_graph(painter: QPainter, workspace: Workspace, graph: GraphLayout, box: QRectF) -> None:
    """Draw the grid, curves, handles and keys in a box. Labels go to its left and beneath it."""
    painter.fillRect(box, QColor(THEME.plot))
    _draw_grid(painter, workspace, graph, box)
    painter.setClipRect(box)
    start, stop = np.clip(graph.axis.x_at(np.array(workspace.clock.range)), -_FAR, _FAR)
    for left, right in ((-_FAR, start), (stop, _FAR)):
        painter.fillRect(
            QRectF(left, box.top(), right - left, box.height()), tinted(THEME.panel, 0.6)
        )
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    places = np.clip(graph.pixels(graph.times, graph.values), -_FAR, _FAR)
    style = Qt.PenStyle.SolidLine if graph.track else Qt.PenStyle.DashLine
    for component in graph.shown if len(places) else ():
        painter.setPen(QPen(QColor(graph.colour(component)), 1, style))
        outline = envelope(graph.times, graph.values[:, component]) if graph.crowded else None
        line = pg.arrayToQPath(*places[slice(None) if outline is None else outline, component].T)
        if outline is not None:
            fill_band(painter, line, painter.pen().color())
        painter.drawPath(line)
    _draw_handles(painter, graph)
    _draw_keys(painter, graph)
    if advice := _advice(workspace, graph):
        backing = painter.boundingRect(box.adjusted(0, 8, 0, 0), Align.AlignHCenter, advice)
        painter.fillRect(backing.adjusted(-6, -2, 6, 2), tinted(THEME.plot, 0.85))
        painter.setPen(QColor(THEME.muted))
        painter.drawText(backing, advice)


def _advice(workspace: Workspace, graph: GraphLayout) -> str:
    if workspace.active is None:
        return "Add an object to see its curves"
    if not graph.shown:
        return "Every curve is hidden: turn one on above"
    if graph.track is None:
        return f"Double click to add the first {key_noun(graph.channel)}"
    return "Zoom in to see the keys, or fit fewer with Motion > Fit Keys" if graph.crowded else ""


def _draw_grid(painter: QPainter, workspace: Workspace, graph: GraphLayout, box: QRectF) -> None:
    step = _level_step(graph)
    low, high = graph.value_at(box.bottom() - 4), graph.value_at(box.top() + 4)
    for level in multiples(step, low, high):
        y = round(float(graph.y_at(level)))
        painter.setPen(tinted(THEME.grid, 0.14 if level else 0.36))
        painter.drawLine(QLineF(box.left(), y, box.right(), y))
        painter.setPen(QColor(THEME.muted))
        text = f"{level:z.7g}"
        if painter.fontMetrics().horizontalAdvance(text) > box.left() - 4:
            text = "…" + text[-4:] if abs(level) > 1e3 * step else f"{level:.0e}"
        painter.drawText(
            QRectF(0, y - 8, box.left() - 4, 16), Align.AlignRight | Align.AlignVCenter, text
        )
    (start, stop), step = workspace.clock.span, round_step(130 * graph.axis.seconds_per_pixel)
    for time in multiples(step, start, stop):
        x, text = round(float(graph.axis.x_at(time))), f"{time:z.10g} s"
        painter.setPen(tinted(THEME.grid, 0.14))
        painter.drawLine(QLineF(x, box.top(), x, box.bottom() + 12))
        painter.setPen(QColor(THEME.muted))
        if x + 4 + painter.fontMetrics().horizontalAdvance(text) < box.right():
            painter.drawText(QPointF(x + 4, box.bottom() + 12), text)


def _level_step(graph: GraphLayout) -> float:
    roughly = _LEVEL_SPACING * graph.value_per_pixel
    if graph.unit.symbol == "°" and roughly >= 15:
        # Angles read best in parts of a turn.
        parts = [each for each in (15, 30, 45, 90, 180) if each <= roughly]
        return parts[-1] if roughly < 360 else 360 * round_step(roughly / 360)
    return round_step(roughly)


def _point(pixel: Array) -> QPointF:
    return QPointF(*np.clip(pixel, -_FAR, _FAR))


def _draw_handles(painter: QPainter, graph: GraphLayout) -> None:
    roots, tips = graph.arms()
    painter.setBrush(QColor(THEME.plot))
    for component in graph.shown:
        for root, tip in zip(roots[:, component], tips[:, component], strict=True):
            painter.setPen(tinted(THEME.handle, 0.7))
            painter.drawLine(_point(root), _point(tip))
            painter.setPen(QPen(QColor(graph.colour(component)), 1.5))
            painter.drawEllipse(_point(tip), 3, 3)


def _draw_keys(painter: QPainter, graph: GraphLayout) -> None:
    places, chosen = graph.key_pixels(), np.isin(graph.keys, graph.selected)
    for component in graph.shown:
        painter.setBrush(QColor(graph.colour(component)))
        for place, selected in zip(places[:, component], chosen, strict=True):
            painter.setPen(
                QPen(QColor(THEME.text if selected else THEME.plot), 1.5 if selected else 1)
            )
            half = 4.0 if selected else 3.5
            painter.drawRoundedRect(
                QRectF(-half, -half, 2 * half, 2 * half).translated(_point(place)), 1.5, 1.5
            )


def draw_hover(painter: QPainter, graph: GraphLayout, point: GraphPoint) -> None:
    """Ring the key or handle that is under the pointer."""
    places = (
        graph.key_pixels()[graph.keys == point.key]
        if point.handle is None
        else graph.arms()[1][point.handle : point.handle + 1]
    )
    painter.setPen(QPen(QColor(THEME.accent), 1.5))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for place in places[:, point.component]:
        painter.drawEllipse(_point(place), 7.5, 7.5)
