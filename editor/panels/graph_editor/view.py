"""The graph editor's drawing area: its view of the values, and what the mouse does in it."""

from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent, QPixmap, QWheelEvent
from PySide6.QtWidgets import QWidget

from ....render.theme import THEME
from ...state.selection import key_noun
from ...state.workspace import Workspace
from ...style import tinted
from ...widgets.keyboard import latin_key
from ...widgets.mouse import Button, Drag, Gesture, Key, Modifier, Mouse, Pointer
from ...widgets.text import sentence
from ..timeline import Timeline, key_drags
from ..timeline.time_axis import HINT, MAGNET, ZOOM_PER_NOTCH, TimeAxis
from . import drags
from .art import draw_hover, draw_sheet
from .sheet import Sheet, Spot

Cursor = Qt.CursorShape
_LABELS, _RULER, _INSET = 40, 16, 10
_ON_NOTHING = (
    "Drag selects a box  ·  Double click adds a key  ·  Wheel zooms time, with Ctrl values"
    "  ·  Middle drag pans  ·  F frames"
)


class CurveView(QWidget):
    menu_wanted = Signal(str)

    def __init__(self, workspace: Workspace, timeline: Timeline) -> None:
        super().__init__()
        self._workspace, self._timeline = workspace, timeline
        self.axis = TimeAxis(self, workspace, self._edges)
        self.sheet = Sheet(workspace, self.axis, lambda: (2.0, self.height() - _RULER - 2.0))
        self.following = True  # the curves, until the user chooses the range of values
        self._backdrop: QPixmap | None = None
        self._box: QRectF | None = None
        self._spot: Spot | None = None
        self._mouse = Mouse(self, self._pressed, self._double_clicked, self._hovered)
        self.installEventFilter(self)
        self.setAccessibleName("Curves")
        self.setMinimumHeight(60)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        workspace.clock.moved.connect(self.update)

    def _edges(self) -> tuple[float, float]:
        """The timeline's, where it lies above or below, so that the two line up."""
        timeline = self._timeline
        if timeline.isVisible() and timeline.window() is self.window():
            offset = self.mapFromGlobal(timeline.mapToGlobal(QPoint())).x()
            left, right = (offset + each for each in timeline.edges())
            if _LABELS <= left < 2 * _LABELS and 0 < self.width() - right < _LABELS:
                return left, right
        return _LABELS + _INSET, self.width() - _INSET

    @property
    def _area(self) -> QRectF:
        left = self._edges()[0] - _INSET
        return QRectF(left, 0, self.width() - left, self.height() - _RULER)

    def refresh(self) -> None:
        self.sheet.update()
        # Under a drag the view stays, or what is held would slip from the pointer.
        if self.following and not self._mouse.dragging:
            self.sheet.fit()
        self._redraw()

    def _redraw(self) -> None:
        self._backdrop = None
        self.update()

    def frame_all(self) -> None:
        self.following = True
        self._workspace.clock.show_all()
        self.refresh()

    def frame_selection(self) -> None:
        keys, times = self.sheet.selected, self._workspace.times_of(self.sheet.channel)
        if not len(keys):
            self.frame_all()
            return
        if len(keys) == 1:
            keys = np.clip(keys + np.array([-1, 1]), 0, len(times) - 1)
        if np.ptp(times[keys]):
            self._workspace.clock.frame(times[keys].min(), times[keys].max())
        self.following = True
        self.refresh()

    def paintEvent(self, _: QPaintEvent) -> None:
        ratio = self.devicePixelRatioF()
        if self._backdrop is None or self._backdrop.size() != self.size() * ratio:
            self._backdrop = QPixmap(self.size() * ratio)
            self._backdrop.setDevicePixelRatio(ratio)
            self._backdrop.fill(QColor(THEME.panel))
            with QPainter(self._backdrop) as painter:
                draw_sheet(painter, self._workspace, self.sheet, self._area)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop)
            painter.setClipRect(self._area.adjusted(0, 0, 0, _RULER))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            x = float(np.clip(self.axis.x_at(self._workspace.clock.time), -9, 1e5))
            painter.fillRect(QRectF(x - 0.5, 0, 1, self.height()), QColor(THEME.accent))
            if self._spot and self._spot.component in self.sheet.shown:
                draw_hover(painter, self.sheet, self._spot)
            if self._box:
                painter.setPen(QColor(THEME.accent))
                painter.setBrush(tinted(THEME.accent, 0.18))
                painter.drawRect(self._box)

    def _scrubs(self, pointer: Pointer) -> bool:
        """On the ruler, or on the playhead."""
        apart = abs(pointer.x - float(self.axis.x_at(self._workspace.clock.time)))
        return bool(pointer.pixel[1] >= self._area.bottom()) or apart < MAGNET

    def _under(self, pointer: Pointer) -> Spot | None:
        return (
            self.sheet.under(pointer.pixel)
            if self._area.contains(QPointF(*pointer.pixel))
            else None
        )

    def _pressed(self, press: Pointer) -> Gesture | None:
        workspace, sheet, spot = self._workspace, self.sheet, self._under(press)
        if press.button == Button.MiddleButton or (press.button == Button.LeftButton and press.alt):
            return Gesture(self._pan(press))
        if workspace.active is None:
            return None
        if press.button == Button.RightButton:
            return Gesture(click=partial(self._right_click, press, spot))
        if press.button != Button.LeftButton:
            return None
        if spot and spot.handle is not None:
            return Gesture(drags.tilt_handle(workspace, sheet, press, spot))
        if spot:
            return Gesture(
                drags.move_keys(workspace, sheet, press, spot),
                partial(key_drags.click_key, workspace, press, sheet.which, spot.key),
            )
        if self._scrubs(press):
            return self.axis.gesture(press)
        clear = partial(key_drags.add_to_selection, workspace, {}, press.shift)
        return Gesture(self._select_box(press), clear)

    def _right_click(self, press: Pointer, spot: Spot | None) -> None:
        if spot is None:
            self._workspace.clock.go_to(self.axis.resting_time(press.x))
        else:
            key_drags.point_out(self._workspace, self.sheet.channel, spot.key)
        self.menu_wanted.emit("key" if spot else "time")

    def _double_clicked(self, press: Pointer) -> bool:
        inside = self._area.contains(QPointF(*press.pixel))
        if adds := inside and press.button == Button.LeftButton and not self._under(press):
            drags.add_key(self._workspace, self.sheet, press)
        return adds

    def _show_box(self, box: QRectF | None) -> None:
        self._box = box
        self.update()

    def _select_box(self, press: Pointer) -> Drag:
        box = yield from key_drags.sweep(press, self._show_box)
        corners = np.array([[box.left(), box.top()], [box.right(), box.bottom()]])
        found = {self.sheet.channel: self.sheet.keys_within(*corners)}
        key_drags.add_to_selection(self._workspace, found, press.shift)

    def _pan(self, press: Pointer) -> Drag:
        sheet = self.sheet
        time, value = self.axis.time_at(press.x), sheet.value_at(press.pixel[1])
        while pointer := (yield):
            self.following, rise = False, value - sheet.value_at(pointer.pixel[1])
            sheet.levels = sheet.levels[0] + rise, sheet.levels[1] + rise
            self._workspace.clock.pan(time - self.axis.time_at(pointer.x))
            self._redraw()

    def _hovered(self, pointer: Pointer | None) -> None:
        self._spot = self._under(pointer) if pointer else None
        hint, cursor = self._offer(pointer, self._spot) if pointer else ("", Cursor.ArrowCursor)
        self.setCursor(cursor)
        self._workspace.hinted.emit(hint)
        self.update()

    def _offer(self, pointer: Pointer, spot: Spot | None) -> tuple[str, Cursor]:
        sheet = self.sheet
        if spot is None:
            scrubs = self._scrubs(pointer)
            return (HINT, Cursor.SplitHCursor) if scrubs else (_ON_NOTHING, Cursor.ArrowCursor)
        title = f"{sentence(key_noun(sheet.channel))} {spot.key + 1}"
        if spot.handle is not None:
            return (
                f"{title}  ·  Drag sets the slope of {sheet.names[spot.component]}",
                Cursor.SizeVerCursor,
            )
        value = sheet.key_values[sheet.keys.searchsorted(spot.key), spot.component]
        return (
            f"{title}, {sheet.text(spot.component, value)}  ·  Drag moves it in time and value"
            "  ·  Click shows its handles  ·  Right click sets its mode"
        ), Cursor.SizeAllCursor

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        """It comes before the time axis, and before the window's keys for framing the viewport."""
        if isinstance(event, QWheelEvent):
            if self._mouse.dragging:
                return True
            on_labels = event.position().x() < self._area.left()
            if zooms := on_labels or bool(event.modifiers() & Modifier.ControlModifier):
                self.following = False
                self.sheet.zoom(
                    ZOOM_PER_NOTCH ** (event.angleDelta().y() / 120), event.position().y()
                )
                self._redraw()
            return zooms
        if not isinstance(event, QKeyEvent) or not self.underMouse() or self._mouse.dragging:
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
