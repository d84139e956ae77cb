"""The playhead, playback, and the stretch of time that the timeline and plots show."""

from collections.abc import Callable
from time import perf_counter

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from ..model import Scene
from ..model.scene import frames

TICK_MS = 16
# Room after the end, as a share of the scene, in which to put the next key.
_SPARE = 0.06
_SHORTEST_SPAN = 1e-4


class Clock(QObject):
    moved = Signal()
    state_changed = Signal()  # playing or looping
    span_changed = Signal()

    def __init__(self, scene: Callable[[], Scene], parent: QObject) -> None:
        super().__init__(parent)
        self.now = perf_counter
        self.time = 0.0
        self.span = (0.0, 1.0)
        self.looping = True
        self._scene = scene
        self._zoomed = False
        self._last_tick = 0.0
        self._timer = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def reset(self) -> None:
        self.go_to(self._scene().start)
        self.show_all()

    def play(self) -> None:
        scene = self._scene()
        if scene.duration > 0:
            self._move(self.time if self.time < scene.stop else scene.start)
            self._last_tick = self.now()
            self._timer.start()
        self.state_changed.emit()

    def pause(self) -> None:
        """Stop on a frame, so that a key set now lies on one."""
        if self.playing:
            self.go_to(min(frames.snapped(self.time, self._scene().fps), self._scene().stop))

    def set_looping(self, looping: bool) -> None:
        self.looping = looping
        self.state_changed.emit()

    def go_to(self, time: float) -> None:
        """Stop at a time, which may lie past the end."""
        if self.playing:
            self._timer.stop()
            self.state_changed.emit()
        self._move(max(time, self._scene().start))

    def step(self, count: int) -> None:
        self.go_to(frames.stepped(self.time, self._scene().fps, count))
        self.keep_in_sight()

    def _tick(self) -> None:
        # Time comes from the wall clock, so dropped frames do not slow the motion.
        scene, now = self._scene(), self.now()
        time, self._last_tick = self.time + now - self._last_tick, now
        if time < scene.stop:
            self._move(time)
        elif self.looping and scene.duration > 0:
            self._move(scene.start + (time - scene.start) % scene.duration)
        else:
            self.go_to(scene.stop)

    def _move(self, time: float) -> None:
        self.time = time
        self.moved.emit()

    def follow_scene(self) -> None:
        if not self._zoomed:
            self.show_all()

    def keep_in_sight(self) -> None:
        start, stop = self.span
        if not self._zoomed:
            self.show_all()
        elif not start <= self.time <= stop:
            self.pan(self.time - (start + stop) / 2)

    def show_all(self) -> None:
        self._zoomed = False
        self._show(*self._whole())

    def zoom(self, factor: float, about: float) -> None:
        start, stop = self.span
        factor = max(factor, _SHORTEST_SPAN / (stop - start))
        self._zoomed = True
        self._show(about + (start - about) * factor, about + (stop - about) * factor)

    def pan(self, seconds: float) -> None:
        self._zoomed = True
        self._show(self.span[0] + seconds, self.span[1] + seconds)

    def _whole(self) -> tuple[float, float]:
        scene = self._scene()
        length = max(scene.stop, scene.last_key_time, self.time) - scene.start
        return scene.start, scene.start + (length * (1 + _SPARE) or 5.0)

    def _show(self, start: float, stop: float) -> None:
        first, last = self._whole()
        length = min(stop - start, 4 * (last - first))
        start = min(max(start, first), last)
        if (start, start + length) != self.span:
            self.span = start, start + length
            self.span_changed.emit()
