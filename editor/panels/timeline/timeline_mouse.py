"""What the mouse does in the timeline, depending on what is under the pointer."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF, Signal

from ....model import TrackId, edits
from ....model.edits.markers import move_range_end
from ....model.edits.scene_time import TimeMap
from ....model.edits.world_rates import is_paced
from ...state.keying import add_key
from ...state.selection import Selection, key_noun
from ...widgets.mouse import Button, Drag, Gesture, Pointer
from ...widgets.text import sentence
from . import group_drags
from .group_drags import holds_keys, select_keys, selected_groups
from .key_drags import time_text
from .row_keys import is_proposed, keys_between, time_near
from .rows import GUTTER, ROW_HEIGHT, RULER_HEIGHT, SUMMARY, Row, RowLayout
from .ruler import Ruler
from .time_axis import HINT
from .time_canvas import Cursor, TimeCanvas
from .timeline_painting import TimelinePainter

KEY_REACH = 7.0  # pixels within which the pointer takes a key
_ON_ROW = "Drag selects a box  ·  Shift+drag adds to the selection  ·  Click goes there"
_ON_KEY = "Drag moves it in time  ·  Click goes to it  ·  Right click sets its mode"
_ON_NAME = (
    "Click selects it  ·  Shift+click adds  ·  Double click selects its keys  ·  Wheel scrolls"
)


class TimelineMouse(QObject):
    """Chooses a click or a drag for each press in the timeline, and words its hints."""

    folded = Signal()  # a row was opened or folded

    def __init__(
        self, canvas: TimeCanvas, rows: RowLayout, ruler: Ruler, painter: TimelinePainter
    ) -> None:
        super().__init__(canvas)
        self._canvas, self._workspace, self._axis = canvas, canvas.workspace, canvas.axis
        self._rows, self._ruler, self._painter = rows, ruler, painter

    def _under(self, pointer: Pointer) -> tuple[Row | None, float | None]:
        """The row under the pointer, and the time of the key there."""
        row = self._rows.row_at(pointer.pixel[1])
        if row and is_proposed(self._workspace, row):
            return None, None
        if row is None or pointer.x < GUTTER:
            return row, None
        reach = KEY_REACH * self._axis.seconds_per_pixel
        return row, time_near(self._workspace, row, self._axis.time_at(pointer.x), reach)

    def gesture(self, press: Pointer) -> Gesture | None:
        """Drag keys or a grip, scrub, pan or select a box, by what was pressed."""
        workspace, (row, time) = self._workspace, self._under(press)
        if press.button == Button.RightButton:
            return Gesture(click=partial(self._open_menu, press))
        if press.button != Button.LeftButton:
            return self._axis.gesture(press)
        if press.x < GUTTER:
            return Gesture(click=partial(self._click_name, press, row))
        if (end := _grip_under(press, self._ruler.range_grips())) is not None:
            go = partial(workspace.clock.go_to, self._axis.resting_time(press.x))
            return Gesture(self._move_range_end(press, end), go)
        if press.pixel[1] < self._rows.summary_top:
            lane = self._rows.lane_at(press.pixel[1])
            return (lane and lane.gesture(press)) or self._axis.gesture(press)
        if row and time is not None:
            return Gesture(
                self._slide(press, row, time), partial(self._click_key, press, row, time)
            )
        click = partial(self._click_row, press, row)
        if (end := _grip_under(press, self._painter.group_grips)) is not None:
            return Gesture(self._stretch(press, end), click)
        return Gesture(self._select_box(press), click)

    def _take(self, row: Row, time: float, adding: bool = False) -> None:
        """Select a row's keys at a time, unless they are part of the selection already."""
        workspace, found = self._workspace, keys_between(self._workspace, [row], time, time)
        is_held = partial(holds_keys, selected_groups(workspace), found)
        if not workspace.work_out(is_held, len(found)) or not found:
            select_keys(workspace, found, adding, row.channel or "position")

    def _slide(self, press: Pointer, row: Row, time: float) -> Drag:
        workspace, note = self._workspace, ""
        self._take(row, time, press.shift)
        if row.name and row.channel and is_paced(workspace.scene, TrackId(row.name, row.channel)):
            note = "  ·  The timing sets when this plays"
        with self._outlining() as heading_for:
            yield from group_drags.slide(workspace, self._axis, press, time, note, heading_for)

    def _stretch(self, press: Pointer, end: int) -> Drag:
        with self._outlining() as heading_for:
            yield from group_drags.stretch(self._workspace, self._axis, press, end, heading_for)

    @contextmanager
    def _outlining(self) -> Iterator[Callable[[TimeMap], None]]:
        """The keys of many objects follow a drag late, so outlines of them follow it at once."""
        if not self._workspace.edits_many:
            yield lambda _: None
            return
        self._canvas.repaint()  # The press may just have selected them.
        draw = self._painter.outliner()
        with self._canvas.outlining() as show:
            yield lambda move: show(lambda painter: draw(painter, move))

    def _click_key(self, press: Pointer, row: Row, time: float) -> None:
        workspace, found = self._workspace, keys_between(self._workspace, [row], time, time)
        if press.shift:
            group_drags.toggle_keys(workspace, found)
        else:
            workspace.clock.jump_to(time)
            select_keys(workspace, found)

    def _click_row(self, press: Pointer, row: Row | None) -> None:
        workspace = self._workspace
        if not press.shift:
            name, channel = (row.name, row.channel) if row else (None, None)
            workspace.set_selection(
                Selection(name or workspace.selection.name, channel or "position")
            )
            workspace.clock.jump_to(self._axis.resting_time(press.x))

    def _click_name(self, press: Pointer, row: Row | None) -> None:
        workspace = self._workspace
        if row is None:
            if self._is_on_unit(press):
                self._canvas.menu_wanted.emit("ruler")
        elif row.name is None:
            workspace.set_selection(Selection(workspace.selection.name, whole_scene=True))
        elif row.channel:
            self._select_row(row, press.shift)
        elif press.x < row.indent:
            self._rows.set_open(row.name, row.folded)
            self.folded.emit()
        elif press.shift or press.ctrl:
            workspace.toggle_object(row.name)
        else:
            workspace.select_object(row.name)

    def _is_on_unit(self, pointer: Pointer) -> bool:
        return pointer.x < GUTTER and pointer.pixel[1] < RULER_HEIGHT

    def _select_row(self, row: Row, adding: bool) -> None:
        select_keys(self._workspace, keys_between(self._workspace, [row], -np.inf, np.inf), adding)

    def _select_box(self, press: Pointer) -> Drag:
        box = yield from self._canvas.drag_box(press)
        layout = self._rows
        # A row counts as soon as the box touches its marks.
        spare = ROW_HEIGHT / 2 - KEY_REACH
        top, bottom = box.top() + spare, box.bottom() - spare
        rows = [row for row, _ in layout.between(min(top, bottom), max(top, bottom))]
        rows = [SUMMARY] if top < layout.body_top else rows
        span = self._axis.time_at(box.left()), self._axis.time_at(box.right())
        select_keys(self._workspace, keys_between(self._workspace, rows, *span), press.shift)

    def _move_range_end(self, press: Pointer, end: int) -> Drag:
        workspace, clock = self._workspace, self._workspace.clock
        offset = float(self._axis.x_at(clock.range[end])) - press.x
        with workspace.editing("Set play range"):
            while pointer := (yield):
                time = self._axis.resting_time(pointer.x + offset)
                workspace.preview(partial(move_range_end, end=end, time=time))
                start, stop = clock.range
                workspace.hint_changed.emit(
                    f"Plays from {start:.3f} s to {stop:.3f} s  ·  Esc cancels"
                )

    def _open_menu(self, press: Pointer) -> None:
        """Select what was clicked or go there, and open its menu."""
        workspace, (row, time), menu = self._workspace, self._under(press), "time"
        if self._is_on_unit(press):
            menu = "ruler"
        elif row and row.name and press.x < GUTTER:
            menu = "listed"
            if not workspace.selection.has_object(row.name):
                workspace.select_object(row.name)
        elif row and time is not None:
            menu = "key"
            self._take(row, time)
            # The menu offers the modes of the active track.
            select_keys(workspace, selected_groups(workspace), lead=row.channel or "position")
        elif press.x >= GUTTER and (lane := self._rows.lane_at(press.pixel[1])):
            menu = lane.menu(press)
        elif press.x >= GUTTER:
            if row and row.name and not workspace.selection.has_object(row.name):
                workspace.select_object(row.name)
            workspace.clock.go_to(self._axis.resting_time(press.x))
        self._canvas.menu_wanted.emit(menu)

    def double_clicked(self, press: Pointer) -> bool:
        """Add a key to a row, unless there is one there, or select all of an object's keys."""
        workspace, (row, time) = self._workspace, self._under(press)
        if press.x >= GUTTER and (lane := self._rows.lane_at(press.pixel[1])):
            return lane.double_clicked(press)
        if not (row and row.name) or time is not None or press.button != Button.LeftButton:
            return False
        if press.x < GUTTER:
            if on_name := not row.channel and press.x >= row.indent:
                self._select_row(row, press.shift)
            return on_name
        time = max(self._axis.resting_time(press.x), workspace.evaluator.start)
        if row.channel:
            add_key(workspace, TrackId(row.name, row.channel), time)
        else:
            workspace.apply("Key the pose", partial(edits.key_pose, name=row.name, time=time))
        return True

    def hint(self, pointer: Pointer) -> tuple[str, Cursor]:
        """Name what is under the pointer, and say what the mouse does there."""
        (row, time), lane = self._under(pointer), self._rows.lane_at(pointer.pixel[1])
        if row is None and self._rows.row_at(pointer.pixel[1]):
            return (
                "These keys are a preview  ·  Apply or cancel it to move them",
                Cursor.ArrowCursor,
            )
        if pointer.x < GUTTER:
            return self._name_hint(pointer, row), Cursor.ArrowCursor
        if (end := _grip_under(pointer, self._ruler.range_grips())) is not None:
            return f"Drag sets where playback {('starts', 'stops')[end]}", Cursor.SplitHCursor
        if pointer.pixel[1] < self._rows.summary_top:
            return (lane and lane.hint(pointer)) or (HINT, Cursor.ArrowCursor)
        if row and time is not None:
            return f"{self._key_title(row, time)}  ·  {_ON_KEY}", Cursor.SizeHorCursor
        if _grip_under(pointer, self._painter.group_grips) is not None:
            what = "whole scene" if self._workspace.selection.whole_scene else "selected keys"
            return f"Drag scales the {what} in time", Cursor.SplitHCursor
        if not (row and row.name):
            return _ON_ROW, Cursor.ArrowCursor
        adds = f"adds a {key_noun(row.channel)}" if row.channel else "keys the pose"
        return f"Double click {adds}  ·  {_ON_ROW}", Cursor.ArrowCursor

    def _key_title(self, row: Row, time: float) -> str:
        if row.name and row.channel:
            key = keys_between(self._workspace, [row], time, time)[row.name][row.channel][0]
            return f"{sentence(key_noun(row.channel))} {key + 1}"
        return f"The keys at {time_text(self._workspace, time)}"

    def _name_hint(self, pointer: Pointer, row: Row | None) -> str:
        if row is None:
            return "Click chooses seconds, frames or timecode" if self._is_on_unit(pointer) else ""
        if row.channel:
            return f"Click selects every {key_noun(row.channel)}  ·  Shift+click adds them"
        if row.name is None:
            return "Click selects the whole scene, to slide it by any key or stretch it by an end"
        if pointer.x < row.indent:
            return "Click shows its tracks and its children" if row.folded else "Click folds it"
        return f"{row.name}  ·  {_ON_NAME}"


def _grip_under(pointer: Pointer, grips: list[QRectF]) -> int | None:
    held = [grip.adjusted(-1.5, -3, 1.5, 0).contains(QPointF(*pointer.pixel)) for grip in grips]
    return held.index(True) if any(held) else None
