"""What drawing to a file needs from the platform: fonts, and an OpenGL context with no window.

Qt is imported inside the functions, because importing it is one of the things that can fail.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

from ...model import WeldlineError
from ..requirements import DEBIAN_PACKAGES, viewport_format

if TYPE_CHECKING:
    from PySide6.QtGui import QOffscreenSurface

Context = AbstractContextManager[None]


def start_qt() -> list[str]:
    """Text cannot be drawn until Qt has an application. Returns notes for the user."""
    try:
        from PySide6.QtGui import QFontDatabase, QGuiApplication
    except ImportError as error:
        remedy = f"On Debian or Ubuntu, run `sudo apt-get install {DEBIAN_PACKAGES}`."
        raise WeldlineError(f"Qt cannot be loaded ({error}). {remedy}") from error

    if QGuiApplication.instance() is None:
        # Elsewhere, only the system's own platform has its fonts and OpenGL.
        QGuiApplication(["weldline", *["-platform", "offscreen"] * (sys.platform == "linux")])
    if QFontDatabase.families():
        return []
    return ["No font is installed, so text cannot be drawn. On Debian, add fonts-dejavu-core."]


def drawing_context() -> Context:
    """Ask for it on the main thread, and enter it on the one that draws."""
    if sys.platform != "linux":
        return qt_context()
    from ...render.gl.offscreen import surfaceless_context

    return surfaceless_context()


def qt_context() -> Context:
    from PySide6.QtGui import QOffscreenSurface

    surface = QOffscreenSurface()
    surface.setFormat(viewport_format())
    surface.create()
    return _current_on(surface)


@contextmanager
def _current_on(surface: QOffscreenSurface) -> Iterator[None]:
    from PySide6.QtGui import QOpenGLContext

    context = QOpenGLContext()
    context.setFormat(viewport_format())
    if not (context.create() and context.makeCurrent(surface)):
        raise WeldlineError("no graphics driver offers OpenGL 3.3. Install or update the driver")
    try:
        yield
    finally:
        context.doneCurrent()
