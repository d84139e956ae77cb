"""Where a view's OpenGL frames are shown. It lies over a widget, and leaves all input to that."""

import sys
from collections.abc import Callable
from time import perf_counter

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import (
    QExposeEvent,
    QGuiApplication,
    QHideEvent,
    QOpenGLContext,
    QSurface,
    QWindow,
)
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ...render.draw_list import Drawing
from ...render.gl.screen import Screen
from ..requirements import viewport_format
from ..state.beat import FOLLOWING_MS, BeatTimer
from ..widgets.job import awaits_job

Paint = Callable[[], Drawing]
# A slower frame waits for the end of a command's job, which it would slow, and be slowed by.
_QUICK_FRAME = 0.025  # seconds
# A frame pauses for input once the event loop's turn has taken the first of these. However much
# other work came before it, it gets the second.
_TURN_SECONDS, _LEAST_SECONDS = 0.045, 0.02


class WindowSurface(QWindow):
    """Shows what `paint` draws in a native window.

    A `QOpenGLWidget` blends its picture with the other widgets' in each frame, which without a
    graphics card takes as long as drawing the scene.
    """

    context_made, frame_shown = Signal(), Signal()

    def __init__(self, host: QWidget, paint: Paint) -> None:
        super().__init__()
        self.setSurfaceType(QSurface.SurfaceType.OpenGLSurface)
        self.setFlag(Qt.WindowType.WindowTransparentForInput)
        self._paint, self._context = paint, QOpenGLContext(self)
        for each in (self, self._context):
            each.setFormat(viewport_format())
        self._screen: Screen | None = None
        self._is_stale = False  # whether something has changed since the latest frame began
        self._can_wait = False  # whether the last frame was slow, and is still on show
        # Qt's `requestUpdate` would first wait 5 ms on X11 and Windows.
        self._timer = BeatTimer(self)
        self._timer.due.connect(self._show_frame)
        container = QWidget.createWindowContainer(self, host)
        container.setAcceptDrops(False)  # They go on to the main window.
        _cover(host, container)

    def redraw(self) -> None:
        """Show a new frame, once the pending events are handled."""
        self._is_stale = True
        self._await_turn()

    def _await_turn(self) -> None:
        # In a drag, more input would only bring another step that is not shown.
        self._timer.await_turn(patience=0 if QGuiApplication.mouseButtons() else 3)

    def exposeEvent(self, _: QExposeEvent) -> None:
        """Fill what has come into view."""
        self._can_wait = False
        self.redraw()

    def hideEvent(self, _: QHideEvent) -> None:
        """A frame that is half drawn would keep its scene."""
        self.drop_frame()

    def drop_frame(self) -> None:
        """Give up any frame that is half drawn."""
        if self._screen and self._screen.is_paused:
            self.make_current()
            self._screen.drop_frame()
            self.redraw()

    def make_current(self) -> None:
        """Have OpenGL's calls go to it."""
        context = self._context
        if not ((context.isValid() or context.create()) and context.makeCurrent(self)):
            raise RuntimeError("the graphics driver has refused a context for the viewport")

    def draw_frame(self) -> None:
        """Draw a frame without showing it."""
        self.drop_frame()
        while not self._try_frame(_TURN_SECONDS):
            pass

    def _try_frame(self, seconds: float) -> bool:
        self.make_current()
        if self._screen is None:
            self._screen = Screen(self._paint)
            self.context_made.emit()
        self._is_stale &= self._screen.is_paused
        return self._screen.fill(_in_pixels(self), seconds)

    def _show_frame(self) -> None:
        if not self.isExposed():
            return
        start, goes_on = perf_counter(), bool(self._screen and self._screen.is_paused)
        if self._can_wait and awaits_job():
            self._timer.await_beat(FOLLOWING_MS)
        elif self._try_frame(max(_TURN_SECONDS - self._timer.delay, _LEAST_SECONDS)):
            self._context.swapBuffers(self)
            self._can_wait = goes_on or perf_counter() - start > _QUICK_FRAME
            if self._is_stale:
                self._await_turn()
            self.frame_shown.emit()
        else:
            self._await_turn()


class WidgetSurface(QOpenGLWidget):
    """Shows what `paint` draws in a widget. Under Wine, a native window would stay black."""

    context_made, frame_shown = Signal(), Signal()

    def __init__(self, host: QWidget, paint: Paint) -> None:
        super().__init__()
        self._paint = paint
        self._screen: Screen | None = None
        self._is_stale = False  # whether something has changed since the latest frame began
        # The last picture stays on show while the next one is half drawn.
        self.setUpdateBehavior(QOpenGLWidget.UpdateBehavior.PartialUpdate)
        self.frameSwapped.connect(self._go_on)
        _cover(host, self)

    def redraw(self) -> None:
        """Show a new frame, once the pending events are handled."""
        self._is_stale = True
        self.update()

    def hideEvent(self, _: QHideEvent) -> None:
        """A frame that is half drawn would keep its scene."""
        self.drop_frame()

    def drop_frame(self) -> None:
        """Give up any frame that is half drawn."""
        if self._screen and self._screen.is_paused:
            self.make_current()
            self._screen.drop_frame()
            self.redraw()

    def make_current(self) -> None:
        """Have OpenGL's calls go to it."""
        self.makeCurrent()

    def draw_frame(self) -> None:
        """Draw a frame without showing it."""
        self.drop_frame()
        self.grabFramebuffer()
        while self._screen and self._screen.is_paused:
            self.grabFramebuffer()

    def initializeGL(self) -> None:
        """Qt may replace the context, and all that it held is then gone."""
        self._screen = Screen(self._paint, is_buffered=False)
        self.context_made.emit()

    def paintGL(self) -> None:
        """Start a frame, or go on with one."""
        assert self._screen is not None
        self._is_stale &= self._screen.is_paused
        self._screen.fill(_in_pixels(self), _TURN_SECONDS)

    def _go_on(self) -> None:
        is_paused = self._screen and self._screen.is_paused
        if is_paused or self._is_stale:
            self.update()
        if not is_paused:
            self.frame_shown.emit()


Surface = WindowSurface | WidgetSurface


def surface_over(host: QWidget, paint: Paint) -> Surface:
    """The quickest kind that is known to work on this system."""
    return (WindowSurface if sys.platform == "linux" else WidgetSurface)(host, paint)


def _in_pixels(surface: Surface) -> tuple[int, int]:
    size = surface.size() * surface.devicePixelRatio()
    return max(size.width(), 1), max(size.height(), 1)


def _cover(host: QWidget, cover: QWidget) -> None:
    cover.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    cover.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    layout = QVBoxLayout(host)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.addWidget(cover)
