"""Start Qt, or say what this machine lacks.

Left alone, Qt aborts when it has no display or library, and draws nothing when OpenGL is too
old. Qt is imported inside the functions, because importing it is one of the things that can fail.
"""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from ..model.errors import WeldlineError

if TYPE_CHECKING:
    from PySide6.QtGui import QSurfaceFormat
    from PySide6.QtWidgets import QApplication

OPENGL_VERSION = (3, 3)
DEBIAN_PACKAGES = (
    "libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0 libxcb-cursor0 libxcb-icccm4 "
    "libxcb-keysyms1 libxcb-shape0 libxkbcommon-x11-0"
)
DISPLAY_REMEDY = (
    "Start Weldline from a desktop, over `ssh -X`, or under `xvfb-run`. "
    "The commands in `weldline --help` need no display."
)


def viewport_format() -> QSurfaceFormat:
    """The viewport's format: OpenGL 3.3 core with depth. Alpha would show the desktop through."""
    from PySide6.QtGui import QSurfaceFormat

    surface = QSurfaceFormat()
    surface.setRenderableType(QSurfaceFormat.RenderableType.OpenGL)
    surface.setProfile(QSurfaceFormat.OpenGLContextProfile.CoreProfile)
    surface.setVersion(*OPENGL_VERSION)
    surface.setDepthBufferSize(24)
    surface.setStencilBufferSize(8)  # as in the renderer's own buffers, which spares a copy
    surface.setAlphaBufferSize(0)
    surface.setSamples(0)
    return surface


def create_application() -> QApplication:
    """Return the one `QApplication`, or raise a `WeldlineError` that says what to install."""
    try:
        from PySide6.QtGui import QSurfaceFormat
        from PySide6.QtWidgets import QApplication

        from .qt_application import Application
    except ModuleNotFoundError as error:
        raise WeldlineError(
            f"The Python package {error.name} is missing. Run `pip install .` in Weldline's folder."
        ) from error
    except ImportError as error:
        raise _missing_library(error) from error

    QApplication.setApplicationName("Weldline")
    QApplication.setOrganizationName("Weldline")
    QApplication.setDesktopFileName("weldline")
    if sys.platform == "win32":  # Or the taskbar takes the window for Python's, and shows its icon.
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("Weldline")
    with _quiet_qt():
        application = QApplication.instance()
        if not isinstance(application, QApplication):
            QSurfaceFormat.setDefaultFormat(viewport_format())
            with _reachable_display():
                # macOS sends each argument as a file to open, and Qt drops those that it was given.
                application = Application(sys.argv if sys.platform == "darwin" else sys.argv[:1])
        require_opengl()
    return application


def _missing_library(cause: Exception) -> WeldlineError:
    remedy = (
        f"On Debian or Ubuntu, run `sudo apt-get install {DEBIAN_PACKAGES}`; "
        "elsewhere, install the package that holds that library."
        if sys.platform == "linux"
        else "Run `pip install --force-reinstall PySide6-Essentials`."
    )
    return WeldlineError(f"Qt cannot load a system library ({cause}). {remedy}")


@contextmanager
def _quiet_qt() -> Iterator[None]:
    """Hold back Qt's own complaints, unless it aborts and they are the only clue."""
    from PySide6.QtCore import QtMsgType, qInstallMessageHandler

    messages: list[str] = []

    def hold(kind: QtMsgType, _context: object, message: str) -> None:
        messages.append(message)
        if kind == QtMsgType.QtFatalMsg:
            print(*messages, sep="\n", file=sys.stderr, flush=True)

    previous = qInstallMessageHandler(hold)
    try:
        yield
    finally:
        qInstallMessageHandler(previous)


def _reachable_display() -> AbstractContextManager[None]:
    """Check the display that Qt is about to choose: Wayland if it is running, otherwise X."""
    if sys.platform in ("darwin", "win32"):
        return nullcontext()
    requested = os.environ.get("QT_QPA_PLATFORM") or "wayland;xcb"
    for platform in requested.split(";"):
        if platform.startswith("xcb"):
            return _x_connection()
        if not platform.startswith("wayland") or _wayland_is_running():
            return nullcontext()
    raise WeldlineError(
        f"QT_QPA_PLATFORM is {requested}, but Wayland is not running. Unset that variable."
    )


def _wayland_is_running() -> bool:
    in_session = os.environ.get("XDG_SESSION_TYPE") == "wayland"
    socket_name = os.environ.get("WAYLAND_DISPLAY", "wayland-0" if in_session else "")
    return Path(os.environ.get("XDG_RUNTIME_DIR", ""), socket_name).is_socket()


@contextmanager
def _x_connection() -> Iterator[None]:
    """Stay connected while Qt connects, as an X server resets when its last client leaves."""
    from PySide6.QtCore import QLibraryInfo

    display = os.environ.get("DISPLAY")
    if not display:
        raise WeldlineError(f"There is no display to open a window on. {DISPLAY_REMEDY}")
    plugins = QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath)
    try:
        # Unlike Qt, the loader names the library that the plugin lacks. The plugin links to
        # libxcb, so its handle finds libxcb's functions too.
        xcb = ctypes.CDLL(f"{plugins}/platforms/libqxcb.so")
    except OSError as error:
        raise _missing_library(error) from error

    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    try:
        if xcb.xcb_connection_has_error(connection):
            raise WeldlineError(
                f"The display {display}, named by DISPLAY, is not running or refuses this user. "
                f"{DISPLAY_REMEDY}"
            )
        yield
    finally:
        xcb.xcb_disconnect(connection)


def require_opengl() -> None:
    """Try a context, because a widget claims to be valid even when it cannot draw."""
    from PySide6.QtGui import QOpenGLContext

    context = QOpenGLContext()
    context.setFormat(viewport_format())
    if context.create():
        version = (context.format().majorVersion(), context.format().minorVersion())
        if version >= OPENGL_VERSION:
            return
        found = "the graphics driver offers only {}.{}".format(*version)
    else:
        found = "no graphics driver offers it on this display"
    remedy = "Install or update the graphics driver."
    if sys.platform == "linux":
        remedy += (
            " To draw without one, install Mesa (libgl1-mesa-dri on Debian or Ubuntu) "
            "and set LIBGL_ALWAYS_SOFTWARE=1."
        )
    raise WeldlineError(
        "Weldline needs OpenGL {}.{}, but {}. {}".format(*OPENGL_VERSION, found, remedy)
    )
