"""A native window for OpenGL, which lies over a widget and leaves all input to it.

A `QOpenGLWidget` would blend its picture with the widgets' in each frame, which without a graphics
card takes as long as drawing the scene.
"""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QExposeEvent, QOpenGLContext, QSurface, QWindow
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ...render.gl.screen import Screen


class GLSurface(QWindow):
    """Shows what `paint` draws. Its context is its own, and frees everything when it goes."""

    frame_shown = Signal()

    def __init__(self, host: QWidget, paint: Callable[[], None]) -> None:
        super().__init__()
        self.setSurfaceType(QSurface.SurfaceType.OpenGLSurface)
        self.setFlag(Qt.WindowType.WindowTransparentForInput)
        self._paint, self._context = paint, QOpenGLContext(self)
        self._screen: Screen | None = None
        # Qt's `requestUpdate` would first wait 5 ms on X11 and Windows.
        self._timer = QTimer(self, singleShot=True, interval=0)
        self._timer.timeout.connect(self._show_frame)
        container = QWidget.createWindowContainer(self, host)
        container.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        container.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        container.setAcceptDrops(False)  # They go on to the main window.
        layout = QVBoxLayout(host)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(container)

    def redraw(self) -> None:
        """Show a new frame, once the pending events are handled."""
        if not self._timer.isActive():
            self._timer.start()

    def exposeEvent(self, _: QExposeEvent) -> None:
        """Fill what has come into view."""
        self.redraw()

    @property
    def pixel_size(self) -> tuple[int, int]:
        """Its width and height in the screen's own pixels."""
        size = self.size() * self.devicePixelRatio()
        return max(size.width(), 1), max(size.height(), 1)

    def draw_frame(self) -> None:
        """Draw into the back buffer, and leave the context current."""
        context = self._context
        if not ((context.isValid() or context.create()) and context.makeCurrent(self)):
            raise RuntimeError("the graphics driver has refused a context for the viewport")
        self._screen = self._screen or Screen()
        self._screen.fill(self.pixel_size, self._paint)

    def _show_frame(self) -> None:
        if self.isExposed():
            self.draw_frame()
            self._context.swapBuffers(self)
            self.frame_shown.emit()
