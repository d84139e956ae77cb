import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import QEvent, QEventLoop, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QMessageBox

from weldline.editor.safety.recovery import data_folder
from weldline.editor.session.faults import Faults
from weldline.editor.viewport import canvas
from weldline.model import edits
from weldline.model.document.snapshot import Snapshot

pytestmark = pytest.mark.qt_no_exception_capture


def fail(*_, **__):
    raise ZeroDivisionError("<b>on purpose</b>")


def run_event_loop():
    """Outside one, PySide hands a fault in a paint or an event to the test, not to the hook."""
    loop = QEventLoop()
    QTimer.singleShot(30, loop.quit)
    loop.exec()


def in_an_action(user, patch):
    patch.setattr(user.workspace.document.history, "go_to", fail)
    user.keys("Ctrl+Z")


def in_a_drag(user, patch):
    user.press(user.weld(2))
    user.move(goal := user.weld(2) + 20)
    patch.setattr(edits, "move_welds", fail)
    place = QPointF(*(goal + 5))
    move = QMouseEvent(QEvent.MouseMove, place, place, Qt.NoButton, Qt.LeftButton, Qt.NoModifier)
    QApplication.postEvent(user.canvas, move)
    run_event_loop()
    user.release(goal + 5)


def in_each_paint(user, patch):
    patch.setattr(canvas, "scene_items", fail)
    for _ in range(3):
        user.canvas.surface.redraw()
        run_event_loop()


def in_a_worker(user, patch):
    (thread := threading.Thread(target=fail)).start()
    thread.join()


@pytest.mark.parametrize("provoke", [in_an_action, in_a_drag, in_each_paint, in_a_worker])
def test_a_fault_keeps_the_scene_and_is_told_once(user, monkeypatch, provoke):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    monkeypatch.setattr("faulthandler.enable", lambda file: file.close())
    faults = Faults(user.window)
    faults.install()
    user.drag(user.weld(1), user.weld(1) + 20)
    scene = user.scene
    provoke(user, monkeypatch)
    run_event_loop()
    (box,) = user.window.findChildren(QMessageBox)
    assert "<b>on purpose</b>" in box.text()
    box.close()
    user.canvas.surface.redraw()
    run_event_loop()
    assert not QApplication.activeModalWidget()
    (kept,) = data_folder().glob("recovery/*/work.recovery")
    assert user.scene is scene and Snapshot.read(kept).scene == scene
    monkeypatch.undo()
    assert faults.log_file.read_text().count("Traceback") == 1


CRASHING = """
import sys
from PySide6.QtCore import QSettings, QStandardPaths, QTimer
from PySide6.QtWidgets import QApplication
from weldline.editor import application, requirements
from weldline.editor.panels.timeline.timeline_view import Timeline
from weldline.editor.window import open_windows
from weldline.model.formats import ReadOptions

def provoke():
    QTimer.singleShot(0, lambda: QApplication.exit(7))
    open_windows()[0].docks.timeline.resize(50, 50)

QStandardPaths.writableLocation = lambda _: sys.argv[1]
QSettings.setDefaultFormat(QSettings.IniFormat)
QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, sys.argv[1])
Timeline.resizeEvent = lambda *_: [][0] if ready else None
ready, running = [], requirements.create_application()
QTimer.singleShot(100, lambda: (ready.append(1), provoke()))
raise SystemExit(application.run_editor(running, None, ReadOptions()))
"""


def test_a_fault_from_c_code_beneath_a_call_into_qt_is_no_crash(tmp_path):
    command = [sys.executable, "-c", CRASHING, tmp_path]
    ended = subprocess.run(command, capture_output=True, timeout=60)
    assert ended.returncode == 7, ended.stderr
    (log,) = tmp_path.rglob("faults.log")
    assert "IndexError" in log.read_text() and log.read_text().count("Traceback") == 1
