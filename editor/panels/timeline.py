"""The timeline: a row of keys for each track, which can be picked, dragged and added to."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QWidget

from ...model import TrackId, edits
from ...model.scene.frames import snapped
from ...model.scene.objects import Channel
from ..selection import key_noun
from ..widgets.mouse import Button, Drag, Gesture, Mouse, Pointer
from ..widgets.text import sentence
from ..workspace import Workspace
from .time_axis import HINT, TimeAxis
from .timeline_art import GUTTER, ROW_HEIGHT, RULER_HEIGHT, TimelineArt, rows_of

KEY_REACH = 7.0
_ON_KEY = "Drag moves it in time  ·  Click goes to it  ·  Right click sets its mode"


class Timeline(QWidget):
    menu_wanted = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.axis = TimeAxis(self, workspace, lambda: (GUTTER + 10.0, self.width() - 10.0))
        self._art = TimelineArt(workspace, self.axis)
        self._backdrop: QPixmap | None = None
        self._box: QRectF | None = None
        self._mouse = Mouse(self, self._pressed, self._double_clicked, self._hovered)
        self.setAccessibleName("Timeline")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        clock = workspace.clock
        for signal in (workspace.scene_changed, workspace.selection_changed, clock.span_changed):
            signal.connect(self._redraw)
        clock.moved.connect(self.update)
        self._redraw()

    def _redraw(self) -> None:
        self._backdrop = None
        self.setFixedHeight(RULER_HEIGHT + ROW_HEIGHT * len(rows_of(self._workspace)) + 2)
        self.update()

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._backdrop = None

    def paintEvent(self, _: QPaintEvent) -> None:
        if self._backdrop is None or self._backdrop.devicePixelRatio() != self.devicePixelRatioF():
            self._backdrop = self._art.backdrop(self.size(), self.devicePixelRatioF())
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop)
            self._art.draw_playhead(painter, self.height())
            if self._box:
                self._art.draw_box(painter, self._box)

    def _under(self, pointer: Pointer) -> tuple[TrackId | None, int | None]:
        """The track and the key under the pointer."""
        row, rows = int((pointer.pixel[1] - RULER_HEIGHT) // ROW_HEIGHT), rows_of(self._workspace)
        holder = self._workspace.active
        if holder is None or not 0 <= row < len(rows):
            return None, None
        reach = KEY_REACH * self.axis.seconds_per_pixel
        key = self._workspace.key_near(rows[row], self.axis.time_at(pointer.x), reach)
        return TrackId(holder.name, rows[row]), key

    def _pressed(self, press: Pointer) -> Gesture | None:
        which, key = self._under(press)
        if which is None or press.button == Button.MiddleButton:
            return self.axis.gesture(press)
        if press.button == Button.RightButton:
            return Gesture(click=partial(self._right_click, press, which.channel, key))
        if key is not None:
            return Gesture(self._slide(press, which, key), partial(self._click, press, which, key))
        if press.shift:
            return Gesture(self._select_box(press, which))
        if press.x < GUTTER:
            track = self._workspace.scene[which.name].track(which.channel)
            return Gesture(
                click=partial(self._workspace.select, which.channel, range(len(track or ())))
            )
        self._workspace.select(which.channel)
        return self.axis.gesture(press)

    def _click(self, press: Pointer, which: TrackId, key: int) -> None:
        if press.shift:
            self._workspace.toggle(which.channel, key)
        else:
            self._workspace.visit(which, key)

    def _right_click(self, press: Pointer, channel: Channel, key: int | None) -> None:
        if key is None:
            self._workspace.clock.go_to(self.axis.resting_time(press.x))
        elif key not in self._workspace.selection.keys_of(channel):
            self._workspace.select(channel, [key])
        self.menu_wanted.emit("time" if key is None else "key")

    def _slide(self, press: Pointer, which: TrackId, key: int) -> Drag:
        workspace = self._workspace
        if key not in workspace.selection.keys_of(which.channel):
            workspace.select(which.channel, [key], adding=press.shift)
        holder, keys = workspace.scene.played(which.name), workspace.selection.keys
        own, start = (
            float(workspace.scene.track(which).times[key]),
            workspace.times_of(which.channel)[key],
        )
        with workspace.editing(f"Move {key_noun(which.channel)} in time"):
            while pointer := (yield):
                time = start + (pointer.x - press.x) * self.axis.seconds_per_pixel
                time = time if pointer.ctrl else snapped(time, workspace.scene.fps)
                seconds = holder.key_time(time) - own
                workspace.preview(
                    partial(edits.slide_keys, which=which, keys=keys, seconds=seconds)
                )
                reached = workspace.times_of(which.channel)[key]
                workspace.hinted.emit(
                    f"{reached:.3f} s  ·  Ctrl moves between frames  ·  Esc cancels"
                )

    def _select_box(self, press: Pointer, which: TrackId) -> Drag:
        top = RULER_HEIGHT + ROW_HEIGHT * rows_of(self._workspace).index(which.channel)
        left = right = press.x
        try:
            while pointer := (yield):
                left, right = sorted((press.x, pointer.x))
                self._box = QRectF(left, top, right - left, ROW_HEIGHT - 1)
                self.update()
        finally:
            self._box = None
            self.update()
        places = self.axis.x_at(self._workspace.times_of(which.channel))
        self._workspace.select(
            which.channel, np.flatnonzero((places >= left) & (places <= right)), adding=True
        )

    def _double_clicked(self, press: Pointer) -> bool:
        which, key = self._under(press)
        if (
            which is None
            or key is not None
            or press.button != Button.LeftButton
            or press.x < GUTTER
        ):
            return False
        time = max(self.axis.resting_time(press.x), self._workspace.scene.start)
        self._workspace.add_key(which, time)
        return True

    def _hovered(self, pointer: Pointer | None) -> None:
        which, key = self._under(pointer) if pointer else (None, None)
        self.setCursor(Qt.CursorShape.ArrowCursor if key is None else Qt.CursorShape.SizeHorCursor)
        if which is None:
            self._workspace.hinted.emit(HINT if pointer else "")
            return
        noun = key_noun(which.channel)
        on_row = f"Double click adds a {noun}  ·  Drag scrubs  ·  Shift+drag selects"
        self._workspace.hinted.emit(
            on_row if key is None else f"{sentence(noun)} {key + 1}  ·  {_ON_KEY}"
        )
