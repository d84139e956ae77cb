"""Shows a view's OpenGL frames, each in as many turns of the event loop as it needs."""

from collections.abc import Callable
from time import perf_counter

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from ...render.draw_list import Drawing
from ...render.gl.screen import Screen
from ..state.beat import FOLLOWING_MS, BeatTimer
from ..widgets.job import awaits_job
from .gl_targets import target_over

# A slower frame waits for the end of a command's job, which it would slow, and be slowed by.
_QUICK_FRAME = 0.025  # seconds
# A frame pauses for input once the event loop's turn has taken the first of these. However much
# other work came before it, it gets the second.
_TURN_SECONDS, _LEAST_SECONDS = 0.045, 0.02


class Surface(QObject):
    """Covers a widget with what `paint` draws."""

    context_made, frame_shown = Signal(), Signal()

    def __init__(self, host: QWidget, paint: Callable[[], Drawing]) -> None:
        super().__init__(host)
        self._paint, self._target = paint, target_over(host)
        self._screen: Screen | None = None
        self._is_stale = False  # whether something has changed since the latest frame began
        self._can_wait = False  # whether the last frame was slow, and is still on show
        self._shown_size = 0, 0  # that of the frame that is on show
        # Qt's `requestUpdate` would first wait 5 ms on X11 and Windows.
        self._timer = BeatTimer(self)
        self._timer.due.connect(self._take_turn)
        self._target.context_lost.connect(self._forget_context)
        self._target.emptied.connect(self._refill)
        self._target.hidden.connect(self.drop_frame)  # One that is half drawn keeps its scene.

    @property
    def size(self) -> tuple[int, int]:
        """Its width and height, in the screen's own pixels."""
        size = self._target.size() * self._target.devicePixelRatio()
        return max(size.width(), 1), max(size.height(), 1)

    def redraw(self) -> None:
        """Show a new frame, once the pending events are handled."""
        self._is_stale = True
        self._await_turn()

    def drop_frame(self) -> None:
        """Give up any frame that is half drawn."""
        if self._screen and self._screen.is_paused:
            self.make_current()
            self._screen.drop_frame()
            self.redraw()

    def make_current(self) -> None:
        """Have OpenGL's calls go to it."""
        self._target.make_current()

    def draw_frame(self) -> None:
        """Draw a frame without showing it."""
        self.drop_frame()
        while not self._try_frame(_TURN_SECONDS):
            pass

    def _await_turn(self) -> None:
        # In a drag, more input would only bring another step that is not shown.
        self._timer.await_turn(patience=0 if QGuiApplication.mouseButtons() else 3)

    def _forget_context(self) -> None:
        self._screen = None

    def _refill(self) -> None:
        self._can_wait, self._shown_size = False, (0, 0)
        self.redraw()
        if not self._target.is_buffered and self._target.is_on_show():
            self._timer.stop()
            self._go_on(_TURN_SECONDS)  # Or else it would flash black at each step of a resize.

    def _take_turn(self) -> None:
        if not self._target.is_on_show():
            return
        if self._can_wait and awaits_job():
            self._timer.await_beat(FOLLOWING_MS)
        else:
            self._go_on(max(_TURN_SECONDS - self._timer.delay, _LEAST_SECONDS))

    def _go_on(self, seconds: float) -> None:
        """Start a frame or go on with one for a time, and show it if it is then finished."""
        start, was_paused = perf_counter(), bool(self._screen and self._screen.is_paused)
        if not self._try_frame(seconds):
            self._await_turn()
            return
        self._target.present()
        self._can_wait = was_paused or perf_counter() - start > _QUICK_FRAME
        # Mesa may learn a window's new size only from a swap, and so cut off the first frame.
        self._is_stale |= self._shown_size != self.size
        self._shown_size = self.size
        if self._is_stale:
            self._await_turn()
        self.frame_shown.emit()

    def _try_frame(self, seconds: float) -> bool:
        self.make_current()
        if self._screen is None:
            self._screen = Screen(self._paint, self._target.is_buffered)
            self.context_made.emit()
        self._is_stale &= self._screen.is_paused
        return self._screen.fill(self.size, seconds)
