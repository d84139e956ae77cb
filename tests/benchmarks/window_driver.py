"""Works the real window with input events, and times each until all that it changes is painted."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median
from time import perf_counter, process_time

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QImage, QKeySequence, QOpenGLContext, QOpenGLFunctions
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from weldline.editor.examples import example
from weldline.editor.panels.status_line import NOTICE_MS
from weldline.editor.state import clock
from weldline.editor.state.beat import BeatTimer
from weldline.editor.state.scheduling import precompute
from weldline.editor.viewport.gl_surface import Surface
from weldline.editor.window import Window
from weldline.editor.window.main_window import FIRST_SIZE
from weldline.model import Scene
from weldline.model.arrays import Array
from weldline.model.document import Document
from weldline.model.runtime.jobs import share_interpreter
from weldline.render.picking import welds_drawn

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
ROUNDS, ROUND_SECONDS = 5, 0.5
_COLOUR_AND_DEPTH = 0x4100
_TIMERS: list[BeatTimer] = []  # those of the panels and the viewport


def drain() -> None:
    """An event starts the panels' timers, those ask for painting, and X must take the pixels."""
    for _ in range(2):
        QApplication.processEvents()
    while any(each.isActive() and not each.interval() for each in _TIMERS):  # put off for a turn
        for _ in range(2):
            QApplication.processEvents()
    QApplication.sync()


def opengl() -> QOpenGLFunctions:
    return QOpenGLContext.currentContext().functions()


class Frames:
    """Counts what a viewport has put on the screen."""

    def __init__(self, surface: Surface) -> None:
        self.count = 0
        surface.frame_shown.connect(self._swapped)

    def _swapped(self) -> None:
        self.count += 1

    def pace(self, act: Callable[[int], object]) -> float:
        """Seconds a frame: the mean of a round, so that slow frames count, in the median round."""
        means, step = [], 0
        for _ in range(ROUNDS):
            start, first = perf_counter(), step
            while perf_counter() - start < ROUND_SECONDS:
                shown, step, deadline = self.count, step + 1, perf_counter() + 60
                act(step)
                QApplication.processEvents()
                while self.count == shown:
                    assert perf_counter() < deadline, "nothing was painted"
                    QApplication.processEvents()
                drain()
            means.append((perf_counter() - start) / (step - first))
        return median(means)


def empty_frame() -> float:
    def clear() -> Iterator[float]:
        opengl().glClear(_COLOUR_AND_DEPTH)
        yield 0.0

    surface = Surface(viewport := QWidget(), clear)
    viewport.resize(FIRST_SIZE)
    viewport.show()
    assert QTest.qWaitForWindowExposed(viewport)
    seconds = Frames(surface).pace(lambda _: surface.redraw())
    viewport.close()
    return seconds


class _Paints(QObject):
    count = 0

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        self.count += event.type() == QEvent.Type.Paint
        return False


class Driver:
    def __init__(self) -> None:
        clock.TICK_MS = 10**6  # `play` sends the ticks, as fast as frames can be drawn.
        share_interpreter()
        self.window = Window(example())
        self.workspace, self.canvas = self.window.workspace, self.window.canvas
        self.frames = Frames(self.canvas.surface)
        self.window.show()
        assert QTest.qWaitForWindowExposed(self.window)
        assert self.window.size() == FIRST_SIZE, "the screen is too small"
        _TIMERS[:] = self.window.findChildren(BeatTimer)
        self.activate()

    def activate(self) -> None:
        self.window.activateWindow()
        assert QTest.qWaitForWindowActive(self.window)
        drain()

    def open(self, scene: Scene, geometries: dict | None = None) -> float:
        """How long the window is held. Files are read and checked on another thread."""
        precompute(scene)
        self.canvas.setFocus()
        return self.held(lambda: self.workspace.open(Document(scene), geometries))

    def keys(self, text: str) -> None:
        keys = QKeySequence(text)[0]
        QTest.keyClick(self.window.windowHandle(), keys.key(), keys.keyboardModifiers())

    def wheel(self, widget: QWidget, notches: int) -> None:
        place = QPointF(widget.mapTo(self.window, widget.rect().center()))
        QTest.wheelEvent(self.window.windowHandle(), place, QPoint(0, 120 * notches))

    def screenshot(self, widget: QWidget) -> QImage:
        area = widget.rect().translated(widget.mapTo(self.window, QPoint()))
        return self.window.screen().grabWindow(self.window.winId(), *area.getRect()).toImage()

    @contextmanager
    def holding(self, pixel: Array, on: QWidget | None = None) -> Iterator[Callable[[int], None]]:
        """Holds the left button in the viewport or `on` a panel, and gives a move for each step."""
        handle = self.window.windowHandle()
        start = (on or self.canvas).mapTo(self.window, QPoint(*pixel.round().astype(int).tolist()))
        place = start

        def move(step: int) -> None:
            nonlocal place
            place = start + QPoint(8 + step % 41, 8 + step % 7)
            QTest.mouseMove(handle, place)

        QTest.mousePress(handle, LEFT, PLAIN, start)
        yield move
        QTest.mouseRelease(handle, LEFT, PLAIN, place)
        drain()

    def weld(self) -> Array:
        """A weld's pixel, well away from the object."""
        display, view = self.canvas.display, self.canvas.view
        pixels = view.project(
            display.active_path.welds[welds_drawn(display, view, self.canvas.time)]
        )
        apart = np.linalg.norm(pixels - self.ball(), axis=1)
        return pixels[np.nanargmax(apart)]

    def ball(self) -> Array:
        """A pixel of the trackball at which no weld or handle is taken instead."""
        ball = self.canvas.display.ball(self.canvas.view, self.canvas.time)
        offsets = np.random.default_rng(0).uniform(-0.5, 0.5, (200, 2)) * ball.ring
        pixels = (ball.centre + offsets).round()
        return next(each for each in pixels if self.canvas.pick(each).part.name == "BALL")

    def drag(self, pixel: Array, label: str) -> float:
        with self.holding(pixel) as move:
            seconds = self.frames.pace(move)
        self.activate()
        assert (done := self.workspace.document.history.undo_label) == label, done
        return seconds

    def orbit(self) -> float:
        view = self.canvas.view
        with self.holding(np.array([12, 12])) as move:
            seconds = self.frames.pace(move)
        assert self.canvas.view.yaw != view.yaw
        return seconds

    def play(self) -> float:
        timer = self.workspace.clock.findChild(QTimer)
        self.keys("Space")
        assert self.workspace.clock.playing
        seconds = self.frames.pace(lambda _: timer.timeout.emit())
        self.keys("Space")
        drain()
        return seconds

    def took(self, act: Callable[[], object]) -> float:
        start = perf_counter()
        act()
        drain()
        return perf_counter() - start

    def held(self, act: Callable[[], object]) -> float:
        """The longest time for which the window takes no events, while something is done."""
        beats, timer = [perf_counter()], QTimer(interval=5)
        timer.timeout.connect(lambda: beats.append(perf_counter()))
        timer.start()
        act()
        drain()
        timer.stop()
        return float(np.diff([*beats, perf_counter()]).max())

    def idle(self, seconds: float) -> tuple[int, float]:
        """How many widgets and frames are painted, and the share of a core that is used."""

        def wait(seconds: float) -> None:
            loop = QEventLoop()
            QTimer.singleShot(round(1000 * seconds), loop.quit)
            loop.exec()

        wait(1 + NOTICE_MS / 1000)  # for the last notice to go, and unsaved work to be written
        wait(0.1)  # Qt deletes what the first loop left only in the next.
        paints, start, frames = _Paints(), process_time(), self.frames.count
        QApplication.instance().installEventFilter(paints)
        wait(seconds)
        QApplication.instance().removeEventFilter(paints)
        return paints.count + self.frames.count - frames, (process_time() - start) / seconds
