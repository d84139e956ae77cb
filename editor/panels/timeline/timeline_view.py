"""The timeline: a row of keys for each track, which can be picked, dragged and added to."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from ....model import TrackId
from ....model.arrays import Indices
from ....model.edits.markers import move_range_end
from ....model.scene.channels import Channel
from ...state.keying import add_key, key_near
from ...state.selection import key_noun
from ...state.workspace import Workspace
from ...widgets.mouse import Button, Drag, Gesture, Pointer
from ...widgets.text import sentence
from . import key_drags
from .time_axis import HINT
from .time_canvas import Cursor, TimeCanvas
from .timeline_painting import GUTTER, ROW_HEIGHT, RULER_HEIGHT, TimelinePainter, timeline_rows

KEY_REACH = 7.0  # pixels within which the pointer takes a key
_ON_ROW = "Drag selects a box  ·  Shift+drag adds to the selection  ·  Click goes there"
_ON_KEY = "Drag moves it in time  ·  Click goes to it  ·  Right click sets its mode"


class Timeline(TimeCanvas):
    """A ruler over one row of keys for each of the active object's tracks."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "Timeline")
        self._painter, clock = TimelinePainter(workspace, self.axis), workspace.clock
        for signal in (workspace.scene_changed, workspace.selection_changed, clock.span_changed):
            signal.connect(self.redraw)
        clock.state_changed.connect(self.redraw)
        self.redraw()

    def edges(self) -> tuple[float, float]:
        """From just right of the rows' names to just short of the right side."""
        return GUTTER + 10.0, self.width() - 10.0

    def redraw(self) -> None:
        """Make room for the active object's rows, and draw them afresh."""
        self.setFixedHeight(RULER_HEIGHT + ROW_HEIGHT * len(timeline_rows(self.workspace)) + 2)
        super().redraw()

    def draw_backdrop(self, painter: QPainter) -> None:
        """Draw the ruler, the rows and their keys."""
        self._painter.draw_backdrop(painter, self.size())

    def draw_overlay(self, painter: QPainter) -> None:
        """Draw the playhead and the ends of the playback range."""
        self._painter.draw_playhead(painter, self.height())
        self._painter.draw_range_grips(painter)

    def _under(self, pointer: Pointer) -> tuple[TrackId | None, int | None]:
        """The track and the key under the pointer."""
        row = int((pointer.pixel[1] - RULER_HEIGHT) // ROW_HEIGHT)
        rows, obj = timeline_rows(self.workspace), self.workspace.active
        if obj is None or not 0 <= row < len(rows):
            return None, None
        if pointer.x < GUTTER:
            return TrackId(obj.name, rows[row]), None
        reach = KEY_REACH * self.axis.seconds_per_pixel
        key = key_near(self.workspace, rows[row], self.axis.time_at(pointer.x), reach)
        return TrackId(obj.name, rows[row]), key

    def _grip_under(self, pointer: Pointer, grips: list[QRectF]) -> int | None:
        place = QPointF(*pointer.pixel)
        held = [grip.adjusted(-1.5, -3, 1.5, 0).contains(place) for grip in grips]
        return held.index(True) if any(held) and pointer.x >= GUTTER else None

    def gesture(self, press: Pointer) -> Gesture | None:
        """Drag keys or a grip, scrub, pan or select a box, by what was pressed."""
        workspace, (which, key) = self.workspace, self._under(press)
        end = self._grip_under(press, self._painter.range_grips())
        if end is not None and press.button == Button.LeftButton:
            go = partial(workspace.clock.go_to, self.axis.resting_time(press.x))
            return Gesture(self._move_range_end(press, end), go)
        if press.button == Button.RightButton:
            return Gesture(
                click=partial(self.open_menu, press, which.channel if which else "position", key)
            )
        if which is None or press.button != Button.LeftButton:
            return self.axis.gesture(press)
        if key is not None:
            return Gesture(
                key_drags.slide(workspace, self.axis, press, which.channel, key),
                partial(key_drags.click_key, workspace, press, which, key),
            )
        click = partial(self._click_row, press, which.channel)
        if (end := self._grip_under(press, self._painter.group_grips())) is not None:
            return Gesture(key_drags.stretch(workspace, self.axis, press, end), click)
        return Gesture(self.select_box(press, self._keys_in), click)

    def _click_row(self, press: Pointer, channel: Channel) -> None:
        workspace = self.workspace
        if press.x < GUTTER:
            keys = np.arange(len(workspace.times_of(channel)))
            key_drags.add_to_selection(workspace, {channel: keys}, press.shift)
        elif not press.shift:
            workspace.select(channel)
            workspace.clock.jump_to(self.axis.resting_time(press.x))

    def _move_range_end(self, press: Pointer, end: int) -> Drag:
        workspace, clock = self.workspace, self.workspace.clock
        offset = float(self.axis.x_at(clock.range[end])) - press.x
        with workspace.editing("Set play range"):
            while pointer := (yield):
                time = self.axis.resting_time(pointer.x + offset)
                workspace.preview(partial(move_range_end, end=end, time=time))
                start, stop = clock.range
                workspace.hint_changed.emit(
                    f"Plays from {start:.3f} s to {stop:.3f} s  ·  Esc cancels"
                )

    def _keys_in(self, box: QRectF) -> dict[Channel, Indices]:
        found = {}
        for row, channel in enumerate(timeline_rows(self.workspace)):
            # A row counts as soon as the box touches its marks.
            middle = RULER_HEIGHT + (row + 0.5) * ROW_HEIGHT
            if box.top() - KEY_REACH <= middle <= box.bottom() + KEY_REACH:
                places = self.axis.x_at(self.workspace.times_of(channel))
                found[channel] = np.flatnonzero((places >= box.left()) & (places <= box.right()))
        return found

    def double_clicked(self, press: Pointer) -> bool:
        """Add a key to the row under the pointer, unless there is one there."""
        which, key = self._under(press)
        on_row = key is None and press.x >= GUTTER
        if which is None or not on_row or press.button != Button.LeftButton:
            return False
        time = max(self.axis.resting_time(press.x), self.workspace.evaluator.start)
        add_key(self.workspace, which, time)
        return True

    def hint(self, pointer: Pointer) -> tuple[str, Cursor]:
        """Name the key or grip under the pointer, and say what the mouse does there."""
        which, key = self._under(pointer)
        if (end := self._grip_under(pointer, self._painter.range_grips())) is not None:
            return f"Drag sets where playback {('starts', 'stops')[end]}", Cursor.SplitHCursor
        if which is None:
            return HINT, Cursor.ArrowCursor
        noun = key_noun(which.channel)
        if key is not None:
            return f"{sentence(noun)} {key + 1}  ·  {_ON_KEY}", Cursor.SizeHorCursor
        if self._grip_under(pointer, self._painter.group_grips()) is not None:
            return "Drag scales the selected keys in time", Cursor.SplitHCursor
        if pointer.x < GUTTER:
            return f"Click selects every {noun}  ·  Shift+click adds them", Cursor.ArrowCursor
        return f"Double click adds a {noun}  ·  {_ON_ROW}", Cursor.ArrowCursor
