"""The graph editor's drawing area: its view of the values, and what the mouse does in it."""

from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRectF
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QWheelEvent

from ....model.arrays import Indices
from ....model.scene.channels import Channel
from ....render.theme import THEME
from ...state.selection import key_noun
from ...state.workspace import Workspace
from ...widgets.keyboard import latin_key
from ...widgets.mouse import Button, Drag, Gesture, Key, Modifier, Pointer
from ...widgets.text import sentence
from ..timeline import key_drags
from ..timeline.rows import GUTTER
from ..timeline.time_axis import HINT, MAGNET, ZOOM_PER_NOTCH
from ..timeline.time_canvas import Cursor, TimeCanvas
from ..timeline.timeline_view import Timeline
from . import curve_drags
from .graph_layout import GraphLayout, GraphPoint
from .graph_painting import draw_graph, draw_hover

# Pixels for the value labels, for the time ruler, and beside the curves.
_LABELS, _RULER, _INSET = 40, 16, 10
_ON_NOTHING = (
    "Drag selects a box  ·  Double click adds a key  ·  Wheel zooms time, with Ctrl values"
    "  ·  Middle drag pans  ·  F frames"
)


class CurveView(TimeCanvas):
    """The area in which curves are drawn, and their keys and handles are dragged."""

    def __init__(self, workspace: Workspace, timeline: Timeline) -> None:
        super().__init__(workspace, "Curves")
        self._timeline = timeline
        self.graph = GraphLayout(workspace, self.axis, lambda: (2.0, self.height() - _RULER - 2.0))
        self.following = True  # the curves, until the user chooses the range of values
        self._hovered_point: GraphPoint | None = None
        self.installEventFilter(self)
        self.setMinimumHeight(60)

    def edges(self) -> tuple[float, float]:
        """The timeline's edges, if it lies above or below, so that the two line up."""
        timeline = self._timeline
        if timeline.isVisible() and timeline.window() is self.window():
            offset = self.mapFromGlobal(timeline.mapToGlobal(QPoint())).x()
            left, right = (offset + each for each in timeline.edges())
            if _LABELS <= left < GUTTER + _LABELS and 0 < self.width() - right < _LABELS:
                return left, right
        return _LABELS + _INSET, self.width() - _INSET

    @property
    def _area(self) -> QRectF:
        left = self.edges()[0] - _INSET
        return QRectF(left, 0, self.width() - left, self.height() - _RULER)

    def refresh(self) -> None:
        """Sample the curves again, and keep them in view unless the user has chosen a range."""
        self.graph.update()
        # Under a drag the view stays, or what is held would slip from the pointer.
        if self.following and not self.mouse.dragging:
            self.graph.fit()
        self.redraw()

    def frame_all(self) -> None:
        """Show the whole scene and the whole range of values."""
        self.following = True
        self.workspace.clock.show_all()
        self.refresh()

    def frame_selection(self) -> None:
        """Zoom to the selected keys, or to a lone key's neighbours."""
        keys, times = self.graph.selected, self.workspace.times_of(self.graph.channel)
        if not len(keys):
            self.frame_all()
            return
        if len(keys) == 1:
            keys = np.clip(keys + np.array([-1, 1]), 0, len(times) - 1)
        if np.ptp(times[keys]):
            self.workspace.clock.frame(times[keys].min(), times[keys].max())
        self.following = True
        self.refresh()

    def draw_backdrop(self, painter: QPainter) -> None:
        """Draw the grid, the curves, their keys and their handles."""
        draw_graph(painter, self.workspace, self.graph, self._area)

    def draw_overlay(self, painter: QPainter) -> None:
        """Draw the playhead, and a ring round the point under the pointer."""
        painter.setClipRect(self._area.adjusted(0, 0, 0, _RULER))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        x = float(np.clip(self.axis.x_at(self.workspace.clock.time), -9, 1e5))
        painter.fillRect(QRectF(x - 0.5, 0, 1, self.height()), QColor(THEME.accent))
        if self._hovered_point and self._hovered_point.component in self.graph.shown:
            draw_hover(painter, self.graph, self._hovered_point)

    def _scrubs(self, pointer: Pointer) -> bool:
        """Whether a drag from here moves the playhead: on the ruler, or on the playhead."""
        apart = abs(pointer.x - float(self.axis.x_at(self.workspace.clock.time)))
        return bool(pointer.pixel[1] >= self._area.bottom()) or apart < MAGNET

    def _under(self, pointer: Pointer) -> GraphPoint | None:
        inside = self._area.contains(QPointF(*pointer.pixel))
        return self.graph.under(pointer.pixel) if inside else None

    def gesture(self, press: Pointer) -> Gesture | None:
        """Drag a handle or keys, scrub, pan or select a box, by what was pressed."""
        workspace, graph, point = self.workspace, self.graph, self._under(press)
        if press.button == Button.MiddleButton or (press.button == Button.LeftButton and press.alt):
            return Gesture(self._pan(press))
        if workspace.active is None:
            return None
        if press.button == Button.RightButton:
            return Gesture(
                click=partial(self.open_menu, press, graph.channel, point.key if point else None)
            )
        if press.button != Button.LeftButton:
            return None
        if point and point.handle is not None:
            return Gesture(curve_drags.tilt_handle(workspace, graph, press, point))
        if point:
            return Gesture(
                curve_drags.move_keys(workspace, graph, press, point),
                partial(key_drags.click_key, workspace, press, graph.which, point.key),
            )
        if self._scrubs(press):
            return self.axis.gesture(press)
        clear = partial(key_drags.add_to_selection, workspace, {}, press.shift)
        return Gesture(self.select_box(press, self._keys_in), clear)

    def double_clicked(self, press: Pointer) -> bool:
        """Add a key, unless there is one under the pointer."""
        inside = self._area.contains(QPointF(*press.pixel))
        if adds := inside and press.button == Button.LeftButton and not self._under(press):
            curve_drags.add_key(self.workspace, self.graph, press)
        return adds

    def _keys_in(self, box: QRectF) -> dict[Channel, Indices]:
        corners = np.array([[box.left(), box.top()], [box.right(), box.bottom()]])
        return {self.graph.channel: self.graph.keys_within(*corners)}

    def _pan(self, press: Pointer) -> Drag:
        graph = self.graph
        time, value = self.axis.time_at(press.x), graph.value_at(press.pixel[1])
        while pointer := (yield):
            self.following, rise = False, value - graph.value_at(pointer.pixel[1])
            graph.levels = graph.levels[0] + rise, graph.levels[1] + rise
            self.workspace.clock.pan(time - self.axis.time_at(pointer.x))
            self.redraw()

    def hovered(self, pointer: Pointer | None) -> None:
        """Ring the point under the pointer too."""
        self._hovered_point = self._under(pointer) if pointer else None
        super().hovered(pointer)
        self.update()

    def hint(self, pointer: Pointer) -> tuple[str, Cursor]:
        """Name the key or handle under the pointer, and say what the mouse does there."""
        graph, point = self.graph, self._hovered_point
        if point is None:
            scrubs = self._scrubs(pointer)
            return (HINT, Cursor.SplitHCursor) if scrubs else (_ON_NOTHING, Cursor.ArrowCursor)
        title = f"{sentence(key_noun(graph.channel))} {point.key + 1}"
        if point.handle is not None:
            name = graph.names[point.component]
            return (
                f"{title}  ·  Drag sets the weight, and the slope of {name}",
                Cursor.SizeAllCursor,
            )
        value = graph.key_values[graph.keys.searchsorted(point.key), point.component]
        return (
            f"{title}, {graph.text(point.component, value)}  ·  Drag moves it in time and value"
            "  ·  Click shows its handles  ·  Right click sets its mode"
        ), Cursor.SizeAllCursor

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        """Zoom the values, and frame with F or Home, before the axis or the window sees it."""
        if isinstance(event, QWheelEvent):
            if self.mouse.dragging:
                return True
            on_labels = event.position().x() < self._area.left()
            if zooms := on_labels or bool(event.modifiers() & Modifier.ControlModifier):
                self.following = False
                self.graph.zoom(
                    ZOOM_PER_NOTCH ** (event.angleDelta().y() / 120), event.position().y()
                )
                self.redraw()
            return zooms
        if not isinstance(event, QKeyEvent) or not self.underMouse() or self.mouse.dragging:
            return False
        frame = {Key.Key_F: self.frame_selection, Key.Key_Home: self.frame_all}.get(
            latin_key(event)
        )
        if frame is None or event.modifiers() != Modifier.NoModifier:
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            frame()
        return True
