"""Each start-up is a process of its own, since Qt starts once and aborts when it cannot."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses X, Mesa and the ELF loader")

SETUP_SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "setup.sh"
X_FIRST_PORT = 6000
START = """
import sys
from weldline.editor.requirements import create_application
from weldline.model.errors import WeldlineError
{before}
try:
    application = create_application()
except WeldlineError as error:
    print(error)
    sys.exit(2)
{after}
"""


def start(before="", after="", **variables):
    """Create the application on the tests' X screen. A variable given as None is unset."""
    x_only = dict.fromkeys(("QT_QPA_PLATFORM", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE"))
    environment = os.environ | x_only | variables
    return subprocess.run(
        [sys.executable, "-I", "-c", START.format(before=before, after=after)],
        env={name: str(value) for name, value in environment.items() if value is not None},
        capture_output=True,
        text=True,
        timeout=60,
    )


def refusal(**conditions):
    """The one line of the error, which must come with no abort and no noise."""
    result = start(**conditions)
    assert (result.returncode, result.stderr) == (2, "")
    (message,) = result.stdout.splitlines()
    return message


def test_a_viewport_gets_opengl_33_core():
    result = start(
        after="""
from PySide6.QtGui import QOpenGLContext
from PySide6.QtWidgets import QWidget
from weldline.editor.viewport.gl_surface import Surface
surface = Surface(widget := QWidget(), lambda: iter(()))
widget.show()
surface.draw_frame()
granted = QOpenGLContext.currentContext().format()
print(application.applicationName(), application.organizationName())
print(granted.profile().name, granted.version() >= (3, 3))
"""
    )
    assert result.stdout.splitlines() == ["Weldline Weldline", "CoreProfile True"]


def test_an_existing_application_is_reused():
    result = start(
        before="from PySide6.QtWidgets import QApplication; first = QApplication([])",
        after="print(application is first, first.applicationName())",
    )
    assert result.stdout == "True Weldline\n"


def test_qt_warnings_return_after_the_start():
    result = start(after="from PySide6.QtCore import qWarning; qWarning('still heard')")
    assert "still heard" in result.stderr


def test_no_display():
    message = refusal(DISPLAY=None)
    assert "no display to open" in message
    assert "xvfb-run" in message


def test_dead_display():
    # A port that is bound but never listens refuses connections, and no server can take it.
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        display = f"127.0.0.1:{reserved.getsockname()[1] - X_FIRST_PORT}"
        message = refusal(DISPLAY=display)
    assert f"{display}, named by DISPLAY, is not running" in message


def test_a_stale_wayland_display_does_not_hide_that_there_is_none(tmp_path):
    assert "no display to open" in refusal(DISPLAY=None, WAYLAND_DISPLAY=tmp_path / "gone")


def test_wayland_requested_but_not_running():
    assert "Wayland is not running" in refusal(QT_QPA_PLATFORM="wayland")


def test_other_platforms_skip_the_x_checks():
    result = start(DISPLAY=None, QT_QPA_PLATFORM="minimal")
    assert "needs OpenGL 3.3, but no graphics driver" in result.stdout


@pytest.mark.parametrize("version", ["2.1", "3.2"])
def test_old_opengl(version):
    # Left to choose, a newer Mesa prints that it has tried Vulkan.
    message = refusal(MESA_GL_VERSION_OVERRIDE=version, LIBGL_ALWAYS_SOFTWARE=1)
    assert f"needs OpenGL 3.3, but the graphics driver offers only {version}" in message
    assert "update the graphics driver" in message


@pytest.mark.parametrize("library", ["libEGL.so.1", "libglib-2.0.so.0", "libxcb-cursor.so.0"])
def test_missing_library(library, tmp_path):
    # An empty file that is found first fails to load, as a missing one does.
    (tmp_path / library).touch()
    message = refusal(LD_LIBRARY_PATH=tmp_path)
    assert library in message
    list_packages = 'source "$0"; echo "${window_packages[@]}"'
    packages = subprocess.check_output(["bash", "-c", list_packages, SETUP_SCRIPT], text=True)
    assert f"`sudo apt-get install {packages.strip()}`" in message


def test_missing_pyside():
    message = refusal(before="sys.modules['PySide6'] = None")
    assert "PySide6" in message
    assert "pip install ." in message
