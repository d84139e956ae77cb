"""What drawing to a file needs from the platform: fonts, and an OpenGL context with no window.

Qt is imported inside the functions, because importing it is one of the things that can fail.
"""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from ...model import WeldlineError
from ..requirements import DEBIAN_PACKAGES, require_opengl, viewport_format

DrawingContext = AbstractContextManager[None]


def start_qt() -> list[str]:
    """Start Qt, which drawing text needs, if it is not running. Returns notes for the user."""
    try:
        from PySide6.QtGui import QFontDatabase, QGuiApplication
    except ImportError as error:
        remedy = f"On Debian or Ubuntu, run `sudo apt-get install {DEBIAN_PACKAGES}`."
        raise WeldlineError(f"Qt cannot be loaded ({error}). {remedy}") from error

    if QGuiApplication.instance() is None:
        # Elsewhere, only the system's own platform has its fonts and OpenGL.
        platform = ["-platform", "offscreen"] if sys.platform == "linux" else []
        QGuiApplication(["weldline", *platform])
    if QFontDatabase.families():
        return []
    return ["No font is installed, so text cannot be drawn. On Debian, add fonts-dejavu-core."]


def drawing_context() -> DrawingContext:
    """An OpenGL context. Ask for it on the main thread, and enter it on the one that draws."""
    if sys.platform != "linux":
        return qt_context()
    from ...render.gl.offscreen import surfaceless_context

    return surfaceless_context()


def qt_context() -> DrawingContext:
    """A context from Qt. Its surface may be a hidden window, which lives on the main thread."""
    from PySide6.QtGui import QGuiApplication, QOffscreenSurface, QOpenGLContext

    require_opengl()
    # With no parent, it would be destroyed by the thread that draws.
    surface = QOffscreenSurface(parent=QGuiApplication.instance())
    surface.setFormat(viewport_format())
    surface.create()

    @contextmanager
    def current() -> Iterator[None]:
        context = QOpenGLContext()
        context.setFormat(viewport_format())
        try:
            if not (context.create() and context.makeCurrent(surface)):
                raise WeldlineError("the graphics driver cannot draw without a window")
            yield
        finally:
            context.doneCurrent()
            surface.deleteLater()

    return current()
