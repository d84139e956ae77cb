"""A real window, and a user who works it with mouse and key events alone."""

import gc
from functools import partial
from time import monotonic

import numpy as np
import pytest
from PySide6.QtCore import (
    QEvent,
    QEventLoop,
    QMimeData,
    QPoint,
    QPointF,
    QSettings,
    QStandardPaths,
    Qt,
    QTimer,
    QUrl,
)
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QLineEdit,
    QProgressDialog,
    QWidget,
)
from shiboken6 import isValid

from weldline.editor.examples import example
from weldline.editor.requirements import create_application
from weldline.editor.safety.raising import with_whole_exceptions
from weldline.editor.state.beat import BeatTimer
from weldline.editor.state.sound_player import SoundPlayer
from weldline.editor.style import apply_style
from weldline.editor.viewport.canvas import Canvas
from weldline.editor.window import Window
from weldline.model.document import Document

BUTTONS = {"left": Qt.LeftButton, "middle": Qt.MiddleButton, "right": Qt.RightButton}
HELD = {
    "": Qt.NoModifier,
    "ctrl": Qt.ControlModifier,
    "shift": Qt.ShiftModifier,
    "alt": Qt.AltModifier,
}


@pytest.fixture(scope="session")
def qapp():
    application = create_application()
    apply_style(application)
    return application


def point(pixel):
    return pixel if isinstance(pixel, QPoint) else QPoint(*np.round(pixel).astype(int).tolist())


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """As the editor runs, so that a fault fails one test and does not crash them all."""
    pyfuncitem.obj = partial(run_whole, pyfuncitem.obj)


def run_whole(test, **fixtures):
    with_whole_exceptions(partial(test, **fixtures))


class User:
    def __init__(self):
        self.window = None

    def start(self, document=None):
        self.adopt(Window(document or example()))

    def adopt(self, window):
        self.window = window
        self.workspace, self.canvas = self.window.workspace, self.window.canvas
        self.clock, self.docks = self.workspace.clock, self.window.docks
        self.window.show()
        self.activate()

    def activate(self):
        assert QTest.qWaitForWindowExposed(self.window)
        self.window.activateWindow()
        assert QTest.qWaitForWindowActive(self.window)
        self.wait()

    def finish(self):
        self.window.recovery.close()
        self.workspace.sound_player.close()
        self.window.hide()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.DeferredDelete)

    def until(self, holds):
        deadline = monotonic() + 60
        while not holds():
            if monotonic() > deadline:
                pytest.fail("It never happened")
            self.idle(10)

    def idle(self, milliseconds):
        """QTest.qWait would keep Python's lock, and so starve the editor's other threads."""
        loop = QEventLoop()
        QTimer.singleShot(milliseconds, loop.quit)
        loop.exec()
        QApplication.sendPostedEvents(None, QEvent.DeferredDelete)

    def load(self, scene):
        self.workspace.open(Document(scene))
        self.wait()

    def wait(self):
        """Handle what is pending. On a slow machine the panels take several turns over it."""
        for _ in range(3):
            QApplication.processEvents()
        for _ in range(8):
            timers = self.window.findChildren(BeatTimer) if isValid(self.window) else []
            if not any(each.isActive() and not each.interval() for each in timers):
                break
            for _ in range(2):
                QApplication.processEvents()

    def regain_focus(self):
        """No window manager does this after a progress dialog, which a slow machine may show."""
        if not (QApplication.activeWindow() or QApplication.activeModalWidget()):
            self.activate()

    @property
    def scene(self):
        return self.workspace.scene

    @property
    def path(self):
        return self.workspace.active.position

    @property
    def spin(self):
        return self.workspace.active.rotation

    @property
    def selected(self):
        return self.workspace.selection.keys.tolist()

    @property
    def status(self):
        return self.window.status.message.text()

    def weld(self, index):
        return self.canvas.view.project(self.canvas.display.active_path.welds[index]).round()

    def handle(self, row):
        return self.canvas.view.project(self.canvas.display.handles.positions[row]).round()

    def ball(self):
        return self.canvas.display.ball(self.canvas.view, self.clock.time)

    def on_timeline(self, time, row=-1):
        """A pixel on the ruler, or on one of the active object's tracks, which it scrolls to."""
        timeline, name = self.docks.timeline, self.workspace.selection.name
        if row < 0:
            return np.array([timeline.axis.x_at(time), 10])
        own = [index for index, each in enumerate(timeline.rows.rows) if each.name == name]
        timeline.scroll_to(own[max(row - 1, 0)], own[max(row + 1, 2)])
        return np.array([timeline.axis.x_at(time), timeline.rows.top_of(own[row + 1]) + 9])

    def in_lane(self, title, time):
        timeline = self.docks.timeline
        (top,) = [top for lane, top in timeline.rows.lanes if lane.title == title]
        return np.array([timeline.axis.x_at(time), top + 9])

    def go_to(self, time):
        self.click(self.on_timeline(time), on=self.docks.timeline)

    def send(self, act, pixel, button, held, on):
        self.regain_focus()
        # Through the native window, as the system delivers it.
        widget = on or self.canvas
        host = widget.window()
        place = widget.mapTo(host, point(pixel))
        if act is QTest.mouseMove and not held:
            act(host.windowHandle(), place)
        elif act is QTest.mouseMove:
            QTest.mouseEvent(QTest.MouseMove, host.windowHandle(), Qt.NoButton, HELD[held], place)
        else:
            act(host.windowHandle(), BUTTONS[button], HELD[held], place)
        self.wait()

    def press(self, pixel, button="left", held="", on=None):
        self.send(QTest.mousePress, pixel, button, held, on)

    def move(self, pixel, held="", on=None):
        self.send(QTest.mouseMove, pixel, None, held, on)

    def release(self, pixel, button="left", held="", on=None):
        self.send(QTest.mouseRelease, pixel, button, held, on)

    def click(self, pixel, button="left", held="", on=None):
        self.send(QTest.mouseClick, pixel, button, held, on)

    def double_click(self, pixel, on=None):
        self.send(QTest.mouseDClick, pixel, "left", "", on)

    def drag(self, start, *stops, button="left", held="", on=None):
        self.press(start, button, held, on)
        for stop in stops:
            self.move(stop, held, on)
        self.release(stops[-1], button, held, on)

    def wheel(self, pixel, notches, on=None):
        widget, place = on or self.canvas, QPointF(point(pixel))
        turn = QPoint(0, 120 * notches)
        event = QWheelEvent(
            place,
            widget.mapToGlobal(place),
            QPoint(),
            turn,
            Qt.NoButton,
            Qt.NoModifier,
            Qt.NoScrollPhase,
            False,
        )
        QApplication.sendEvent(widget, event)
        self.wait()

    def drop(self, path, held=""):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path)])
        how = QPointF(500, 300), Qt.CopyAction, data, Qt.LeftButton, HELD[held]
        for event in (QDragEnterEvent(*how), QDropEvent(*how)):
            QApplication.sendEvent(self.window, event)
        self.wait()
        self.activate()

    def keys(self, *sequences):
        for text in sequences:
            self.regain_focus()
            combination = QKeySequence(text)[0]
            QTest.keyClick(
                self.window.windowHandle(), combination.key(), combination.keyboardModifiers()
            )
            self.wait()

    def write(self, text):
        QTest.keyClicks(QApplication.focusWidget(), text)

    def find(self, name, kind=QWidget, within=None):
        """The one visible control with this name or text."""
        (found,) = [
            each
            for each in (within or self.window).findChildren(kind)
            if each.isVisible()
            and name in (each.accessibleName(), isinstance(each, QAbstractButton) and each.text())
        ]
        return found

    def push(self, name):
        button = self.find(name, QAbstractButton)
        self.click((8, button.height() / 2), on=button)

    def enter(self, name, text, within=None):
        field = self.find(name, QLineEdit, within)
        self.click(field.rect().center(), on=field)
        self.write(text)
        self.keys("Return")

    def read(self, name):
        return float(self.find(name, QLineEdit).text())

    def choose(self, name, option):
        choice = self.find(name, QComboBox) if isinstance(name, str) else name
        choice.showPopup()
        view = choice.view()
        row = choice.findText(option, Qt.MatchFixedString)
        row = choice.findText(f"({option})", Qt.MatchEndsWith) if row < 0 else row
        view.setCurrentIndex(choice.model().index(row, 0))
        QTest.keyClick(view, Qt.Key_Return)
        self.wait()

    def open_tab(self, dock, title):
        index = [dock.tabs.tabText(each) for each in range(dock.tabs.count())].index(title)
        self.click(dock.tabs.tabRect(index).center(), on=dock.tabs)

    def open_page(self, title):
        self.open_tab(self.docks.inspector, title)

    def pick(self, *titles):
        """Click through the open menu, or from the menu bar."""
        menu = QApplication.activePopupWidget() or self.window.menuBar()
        for title in titles:
            (action,) = [
                each
                for each in menu.actions()
                if each.isVisible()
                and each.text().replace("&", "").split("\t")[0].startswith(title)
            ]
            QTest.mouseClick(menu, Qt.LeftButton, pos=menu.actionGeometry(action).center())
            self.wait()
            if menu := action.menu():
                self.until(menu.isVisible)

    def answer(self, *replies):
        """Reply to the next dialogs with a button's text or a file name. Returns their words."""
        said, replies = [], list(replies)

        def reply():
            dialog = QApplication.activeModalWidget()
            working = isinstance(dialog, QProgressDialog) and dialog.labelText() != "Working"
            if dialog is not None and not working:
                text = replies.pop(0)
                said.append(dialog.text() if hasattr(dialog, "text") else dialog.windowTitle())
                buttons = {
                    each.text().replace("&", ""): each
                    for each in dialog.findChildren(QAbstractButton)
                }
                if text in buttons:
                    QTest.mouseClick(buttons[text], Qt.LeftButton)
                else:
                    field = dialog.findChild(QLineEdit, "fileNameEdit")
                    field.setText(str(text))
                    QTest.keyClick(field, Qt.Key_Return)
            if replies:
                QTimer.singleShot(10, self.window, reply)

        QTimer.singleShot(0, self.window, reply)
        return said

    def through_dialog(self, entry, choices, fields, *replies):
        """Fills the dialog in, then gives `replies` as `self.answer` does. Returns its summary."""
        summary = []

        def fill(dialog):
            controls = {each.accessibleName(): each for each in dialog.findChildren(QWidget)}
            for name, option in choices.items():
                self.choose(controls[name], option)
            for name, text in fields.items():
                controls[name].selectAll()
                QTest.keyClicks(controls[name], text)
                QTest.keyClick(controls[name], Qt.Key_Return)
            if "Summary" in controls:
                summary.append(controls["Summary"].text())
            self.answer(*replies)

        def when_open():
            if dialog := QApplication.activeModalWidget():
                fill(dialog)
            else:
                QTimer.singleShot(10, self.window, when_open)

        QTimer.singleShot(0, self.window, when_open)
        self.pick("File", entry)
        self.activate()
        return "".join(summary)

    def pixels(self, widget=None):
        widget = widget or self.canvas
        if isinstance(widget, Canvas):
            from OpenGL import GL  # only after the renderer has set its options

            widget.surface.draw_frame()
            width, height = (widget.size() * widget.devicePixelRatioF()).toTuple()
            data = GL.glReadPixels(0, 0, width, height, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE)
            return np.frombuffer(data, np.uint8).reshape(height, width, 4)[::-1, :, :3].astype(int)
        image = widget.grab().toImage().convertToFormat(QImage.Format_RGBA8888)
        rows = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)
        return rows[..., :3].astype(int)

    def shows(self, colour, pixel=None, reach=2, widget=None, tolerance=12):
        """Whether a colour is drawn near a pixel, or anywhere."""
        pixels = self.pixels(widget)
        if pixel is not None:
            x, y = np.round(pixel).astype(int)
            pixels = pixels[max(y - reach, 0) : y + reach + 1, max(x - reach, 0) : x + reach + 1]
        return bool(
            (np.abs(pixels - list(bytes.fromhex(colour[1:]))).max(axis=2) <= tolerance).any()
        )


@pytest.fixture
def user(qapp, qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(QStandardPaths, "writableLocation", lambda _: str(tmp_path / "data"))
    # Tests pull their samples in real time, but never reach the machine's own loudspeakers.
    monkeypatch.setattr(SoundPlayer, "BACKENDS", ("NULL",))
    QSettings.setDefaultFormat(QSettings.IniFormat)
    QSettings.setPath(QSettings.IniFormat, QSettings.UserScope, str(tmp_path / "settings"))
    QApplication.setAttribute(Qt.AA_DontUseNativeDialogs)
    person = User()
    person.start()
    yield person
    person.finish()
    gc.collect()
    assert not [each for each in QApplication.topLevelWidgets() if each.isVisible()]
