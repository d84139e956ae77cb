"""The timeline: a row of keys for each track, which can be picked, dragged and added to."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QWidget

from ....model import TrackId
from ....model.scene.objects import Channel
from ...state.keying import add_key, key_near
from ...state.selection import key_noun
from ...state.workspace import Workspace
from ...widgets.mouse import Button, Drag, Gesture, Mouse, Pointer
from ...widgets.text import sentence
from . import key_drags
from .art import GUTTER, ROW_HEIGHT, RULER_HEIGHT, TimelineArt, rows_of
from .time_axis import HINT, TimeAxis

Cursor = Qt.CursorShape
KEY_REACH = 7.0
_ON_ROW = "Drag selects a box  ·  Shift+drag adds to the selection  ·  Click goes there"
_ON_KEY = "Drag moves it in time  ·  Click goes to it  ·  Right click sets its mode"


class Timeline(QWidget):
    menu_wanted = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.axis = TimeAxis(self, workspace, self.edges)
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
        clock.state_changed.connect(self._redraw)
        clock.moved.connect(self.update)
        self._redraw()

    def edges(self) -> tuple[float, float]:
        return GUTTER + 10.0, self.width() - 10.0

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
            self._art.draw_range_grips(painter)
            if self._box:
                self._art.draw_box(painter, self._box)

    def _under(self, pointer: Pointer) -> tuple[TrackId | None, int | None]:
        """The track and the key under the pointer."""
        row, rows = int((pointer.pixel[1] - RULER_HEIGHT) // ROW_HEIGHT), rows_of(self._workspace)
        holder = self._workspace.active
        if holder is None or not 0 <= row < len(rows):
            return None, None
        if pointer.x < GUTTER:
            return TrackId(holder.name, rows[row]), None
        reach = KEY_REACH * self.axis.seconds_per_pixel
        key = key_near(self._workspace, rows[row], self.axis.time_at(pointer.x), reach)
        return TrackId(holder.name, rows[row]), key

    def _grip_under(self, pointer: Pointer, grips: list[QRectF]) -> int | None:
        place = QPointF(*pointer.pixel)
        held = [grip.adjusted(-1.5, -3, 1.5, 0).contains(place) for grip in grips]
        return held.index(True) if any(held) and pointer.x >= GUTTER else None

    def _pressed(self, press: Pointer) -> Gesture | None:
        workspace, (which, key) = self._workspace, self._under(press)
        end = self._grip_under(press, self._art.range_grips())
        if end is not None and press.button == Button.LeftButton:
            go = partial(workspace.clock.go_to, self.axis.resting_time(press.x))
            return Gesture(self._move_range_end(press, end), go)
        if press.button == Button.RightButton:
            return Gesture(click=partial(self._right_click, press, which, key))
        if which is None or press.button != Button.LeftButton:
            return self.axis.gesture(press)
        if key is not None:
            return Gesture(
                key_drags.slide(workspace, self.axis, press, which.channel, key),
                partial(key_drags.click_key, workspace, press, which, key),
            )
        click = partial(self._click_row, press, which.channel)
        if (end := self._grip_under(press, self._art.group_grips())) is not None:
            return Gesture(key_drags.stretch(workspace, self.axis, press, end), click)
        return Gesture(self._select_box(press), click)

    def _click_row(self, press: Pointer, channel: Channel) -> None:
        workspace = self._workspace
        if press.x < GUTTER:
            keys = np.arange(len(workspace.times_of(channel)))
            key_drags.add_to_selection(workspace, {channel: keys}, press.shift)
        elif not press.shift:
            workspace.select(channel)
            workspace.clock.go_to(self.axis.resting_time(press.x))
            workspace.clock.keep_in_sight()

    def _right_click(self, press: Pointer, which: TrackId | None, key: int | None) -> None:
        if which is None or key is None:
            self._workspace.clock.go_to(self.axis.resting_time(press.x))
        else:
            key_drags.point_out(self._workspace, which.channel, key)
        self.menu_wanted.emit("time" if key is None else "key")

    def _move_range_end(self, press: Pointer, end: int) -> Drag:
        workspace, clock = self._workspace, self._workspace.clock
        before = clock.range
        offset = float(self.axis.x_at(before[end])) - press.x
        try:
            while pointer := (yield):
                clock.move_range_end(end, self.axis.resting_time(pointer.x + offset))
                start, stop = clock.range
                workspace.hinted.emit(f"Plays from {start:.3f} s to {stop:.3f} s  ·  Esc cancels")
        except GeneratorExit:
            clock.set_range(*before)
            raise

    def _show_box(self, box: QRectF | None) -> None:
        self._box = box
        self.update()

    def _select_box(self, press: Pointer) -> Drag:
        box, found = (yield from key_drags.sweep(press, self._show_box)), {}
        for row, channel in enumerate(rows_of(self._workspace)):
            # A row counts as soon as the box touches its marks.
            middle = RULER_HEIGHT + (row + 0.5) * ROW_HEIGHT
            if box.top() - KEY_REACH <= middle <= box.bottom() + KEY_REACH:
                places = self.axis.x_at(self._workspace.times_of(channel))
                found[channel] = np.flatnonzero((places >= box.left()) & (places <= box.right()))
        key_drags.add_to_selection(self._workspace, found, press.shift)

    def _double_clicked(self, press: Pointer) -> bool:
        which, key = self._under(press)
        if (
            which is None
            or key is not None
            or press.button != Button.LeftButton
            or press.x < GUTTER
        ):
            return False
        time = max(self.axis.resting_time(press.x), self._workspace.evaluator.start)
        add_key(self._workspace, which, time)
        return True

    def _hovered(self, pointer: Pointer | None) -> None:
        hint, cursor = self._offer(pointer) if pointer else ("", Cursor.ArrowCursor)
        self.setCursor(cursor)
        self._workspace.hinted.emit(hint)

    def _offer(self, pointer: Pointer) -> tuple[str, Cursor]:
        which, key = self._under(pointer)
        if (end := self._grip_under(pointer, self._art.range_grips())) is not None:
            return f"Drag sets where playback {('starts', 'stops')[end]}", Cursor.SplitHCursor
        if which is None:
            return HINT, Cursor.ArrowCursor
        noun = key_noun(which.channel)
        if key is not None:
            return f"{sentence(noun)} {key + 1}  ·  {_ON_KEY}", Cursor.SizeHorCursor
        if self._grip_under(pointer, self._art.group_grips()) is not None:
            return "Drag scales the selected keys in time", Cursor.SplitHCursor
        if pointer.x < GUTTER:
            return f"Click selects every {noun}  ·  Shift+click adds them", Cursor.ArrowCursor
        return f"Double click adds a {noun}  ·  {_ON_ROW}", Cursor.ArrowCursor
