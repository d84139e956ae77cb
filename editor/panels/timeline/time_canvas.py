"""What the timeline and the graph editor share: a cached picture of keys, and the mouse in it."""

from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from ....model.arrays import Indices
from ....model.scene.channels import Channel
from ....render.theme import THEME
from ...state.beat import FOLLOWING_MS, READING_MS, BeatTimer
from ...state.scheduling import is_crowded
from ...state.workspace import Workspace
from ...style import small_font, tinted
from ...widgets.mouse import Drag, Gesture, Mouse, Pointer
from .key_drags import add_to_selection, select_for_menu
from .time_axis import TimeAxis

Cursor = Qt.CursorShape
Drawing = Callable[[QPainter], None]


class TimeCanvas(QWidget):
    """A widget with time along its width. What stays still in playback is drawn only once."""

    menu_wanted = Signal(str)

    def __init__(self, workspace: Workspace, name: str) -> None:
        super().__init__()
        self.workspace, self.axis = workspace, TimeAxis(self, workspace, self.edges)
        self.mouse = Mouse(self, self.gesture, self.double_clicked, self.hovered)
        self._backdrop: QPixmap | None = None
        self._box: QRectF | None = None
        self._outline: Drawing | None = None  # of where a slow drag is heading
        self._outline_ends = False
        self._following = BeatTimer(self)
        self._following.due.connect(self._drop_backdrop)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        workspace.clock.moved.connect(self.update)

    def edges(self) -> tuple[float, float]:
        """The pixels at which the clock's span starts and stops."""
        raise NotImplementedError

    def draw_backdrop(self, painter: QPainter) -> None:
        """Draw all that stays still during playback."""
        raise NotImplementedError

    def draw_overlay(self, painter: QPainter) -> None:
        """Draw the playhead, and whatever else changes between frames."""
        raise NotImplementedError

    def gesture(self, press: Pointer) -> Gesture | None:
        """What a press starts."""
        raise NotImplementedError

    def double_clicked(self, press: Pointer) -> bool:
        """Act on a double click, or return False to have it taken as a press."""
        raise NotImplementedError

    def hint(self, pointer: Pointer) -> tuple[str, Cursor]:
        """The status line's text and the cursor, for what is under the pointer."""
        raise NotImplementedError

    def hovered(self, pointer: Pointer | None) -> None:
        """Show what a press would do. None means that the pointer has left."""
        hint, cursor = self.hint(pointer) if pointer else ("", Cursor.ArrowCursor)
        self.setCursor(cursor)
        self.workspace.hint_changed.emit(hint)

    def redraw(self) -> None:
        """Draw the backdrop afresh: at once, unless it follows a slow drag or another view's."""
        if not self._outline and (not self.workspace.previewing or self.mouse.dragging):
            self._drop_backdrop()
        elif not self._following.isActive():
            moving_ms = READING_MS if is_crowded(self.workspace.scene) else FOLLOWING_MS
            self._following.await_beat(moving_ms if self.shows_movement() else 2 * READING_MS)

    def shows_movement(self) -> bool:
        """Whether the edit under way moves anything in it, and does not just change some marks."""
        return True

    def _drop_backdrop(self) -> None:
        self._following.stop()
        self._backdrop, self._outline = None, None if self._outline_ends else self._outline
        self.update()

    @contextmanager
    def outlining(self) -> Iterator[Callable[[Drawing], None]]:
        """Gives a function that shows an outline. The last stays until the keys are redrawn."""

        def show(outline: Drawing) -> None:
            self._outline, self._outline_ends = outline, False
            self.update()

        try:
            yield show
        finally:
            self._outline_ends = True
            self.redraw()

    def paintEvent(self, _: QPaintEvent) -> None:
        """Copy the backdrop, and draw the overlay and any selection box over it."""
        ratio = self.devicePixelRatioF()
        if self._backdrop is None or self._backdrop.size() != self.size() * ratio:
            self._backdrop = QPixmap(self.size() * ratio)
            self._backdrop.setDevicePixelRatio(ratio)
            self._backdrop.fill(QColor(THEME.panel))
            with QPainter(self._backdrop) as painter:
                painter.setFont(small_font())
                self.draw_backdrop(painter)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop)
            if self._outline:
                painter.save()
                self._outline(painter)
                painter.restore()
            self.draw_overlay(painter)
            if self._box:
                painter.setPen(QColor(THEME.accent))
                painter.setBrush(tinted(THEME.accent, 0.18))
                painter.drawRect(self._box)

    def select_box(
        self, press: Pointer, keys_in: Callable[[QRectF], dict[Channel, Indices]]
    ) -> Drag:
        """Drag out a box, and select the active object's keys within it."""
        box = yield from self.drag_box(press)
        add_to_selection(self.workspace, keys_in(box), press.shift)

    def drag_box(self, press: Pointer) -> Generator[None, Pointer | None, QRectF]:
        """Drag out a box, and return it."""
        box = QRectF()
        try:
            while pointer := (yield):
                box = QRectF(QPointF(*press.pixel), QPointF(*pointer.pixel)).normalized()
                self._box = box
                self.update()
        finally:
            self._box = None
            self.update()
        return box

    def open_menu(self, press: Pointer, channel: Channel, key: int | None) -> None:
        """Open a key's menu, or with no key go to the pointer's time and open the menu for that."""
        if key is None:
            self.workspace.clock.go_to(self.axis.resting_time(press.x))
        else:
            select_for_menu(self.workspace, channel, key)
        self.menu_wanted.emit("time" if key is None else "key")
