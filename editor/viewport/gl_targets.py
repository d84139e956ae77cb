"""The two things that OpenGL can draw into within a window. Both leave all input to their host."""

import sys

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QExposeEvent, QHideEvent, QOpenGLContext, QShowEvent, QSurface, QWindow
from PySide6.QtOpenGLWidgets import QOpenGLWidget
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ..requirements import viewport_format


class WindowTarget(QWindow):
    """A native window.

    A `QOpenGLWidget` blends its picture with the other widgets' in each frame, which without a
    graphics card takes as long as drawing the scene.
    """

    is_buffered = True  # Nothing that is drawn can be seen before `present`.
    context_lost, emptied, hidden = Signal(), Signal(), Signal()

    def __init__(self, host: QWidget) -> None:
        super().__init__()
        self.setSurfaceType(QSurface.SurfaceType.OpenGLSurface)
        self.setFlag(Qt.WindowType.WindowTransparentForInput)
        self._context = QOpenGLContext(self)
        for each in (self, self._context):
            each.setFormat(viewport_format())
        container = QWidget.createWindowContainer(self, host)
        container.setAcceptDrops(False)  # They go on to the main window.
        _cover(host, container)

    def is_on_show(self) -> bool:
        """Whether a frame would be seen."""
        return self.isExposed()

    def make_current(self) -> None:
        """Have OpenGL's calls go to it."""
        context = self._context
        if not ((context.isValid() or context.create()) and context.makeCurrent(self)):
            raise RuntimeError("the graphics driver has refused a context for the viewport")

    def present(self) -> None:
        """Show what has been drawn."""
        self._context.swapBuffers(self)

    def exposeEvent(self, _: QExposeEvent) -> None:
        """What has come into view has no picture yet."""
        self.emptied.emit()

    def hideEvent(self, _: QHideEvent) -> None:
        """Emit `hidden`."""
        self.hidden.emit()


class WidgetTarget(QOpenGLWidget):
    """A widget. Under Wine, a native window would stay black.

    It is drawn into outside `paintGL`, after each call of which Qt blends the whole window.
    """

    is_buffered = False
    context_lost, emptied, hidden = Signal(), Signal(), Signal()

    def __init__(self, host: QWidget) -> None:
        super().__init__()
        self.setUpdateBehavior(QOpenGLWidget.UpdateBehavior.PartialUpdate)  # It keeps its picture.
        _cover(host, self)

    def is_on_show(self) -> bool:
        """Whether a frame would be seen."""
        return self.isVisible() and self.isValid() and not self.window().isMinimized()

    def make_current(self) -> None:
        """Have OpenGL's calls go to it."""
        self.makeCurrent()

    def present(self) -> None:
        """Show what has been drawn."""
        self.update()

    def initializeGL(self) -> None:
        """Qt may replace the context, and all that it held is then gone."""
        self.context_lost.emit()

    def resizeGL(self, *_: int) -> None:
        """Qt has made a new framebuffer."""
        self.emptied.emit()

    def paintGL(self) -> None:
        """Keep the picture, which Qt's own method would clear."""

    def showEvent(self, event: QShowEvent) -> None:
        """It has missed the frames that were due while it was hidden."""
        super().showEvent(event)
        self.emptied.emit()

    def hideEvent(self, _: QHideEvent) -> None:
        """Emit `hidden`."""
        self.hidden.emit()


Target = WindowTarget | WidgetTarget


def target_over(host: QWidget) -> Target:
    """The quickest kind that is known to work on this system."""
    return (WindowTarget if sys.platform == "linux" else WidgetTarget)(host)


def _cover(host: QWidget, cover: QWidget) -> None:
    cover.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    cover.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    layout = QVBoxLayout(host)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.addWidget(cover)
