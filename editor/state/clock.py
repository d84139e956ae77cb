"""The playhead, playback, and the stretch of time that the timeline and plots show."""

from collections.abc import Callable
from time import perf_counter

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from ...model.evaluation.evaluator import Evaluator
from ...model.scene import frames
from ...model.scene.markers import PlayRange

TICK_MS = 16
# Room after the end, as a share of the scene, in which to put the next key.
_SPARE = 0.06
_SHORTEST_SPAN = 1e-4
SPEEDS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
_SLOWEST, _FASTEST = 0.01, 100.0


class Clock(QObject):
    """The time of the playhead, which every panel shares.

    `range` is the part of the scene that plays, and `span` the part that the time axis shows.
    """

    moved = Signal()
    state_changed = Signal()  # playing, or how it plays
    span_changed = Signal()

    def __init__(
        self, scene: Callable[[], Evaluator], play_range: Callable[[], PlayRange], parent: QObject
    ) -> None:
        """`scene` gives the evaluator of the scene that is on show, and `play_range` its range."""
        super().__init__(parent)
        self.now = perf_counter  # The sound player puts its own clock here.
        self.time = 0.0
        self.span = (0.0, 1.0)
        self.looping = True
        self.bouncing = False
        self.speed = 1.0
        self._play_range = play_range
        self._backwards = False
        self._scene = scene
        self._zoomed = False
        self._last_tick = 0.0
        self._timer = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)

    @property
    def playing(self) -> bool:
        """Whether the playhead is running."""
        return self._timer.isActive()

    @property
    def rate(self) -> float:
        """The seconds of the scene that pass in each second. It is below zero on the way back."""
        return self.playing * self.speed * (-1 if self._backwards else 1)

    @property
    def moment(self) -> float:
        """The moment, by `now`, at which playback is where the playhead is."""
        return self._last_tick

    def wait_until(self, moment: float) -> None:
        """Keep the playhead where it is until a moment, and play on from then."""
        self._last_tick = moment

    @property
    def range(self) -> tuple[float, float]:
        """The start and stop of playback: the whole scene, unless a part of it was chosen."""
        return self._play_range().within(self._scene().start, self._scene().stop)

    @property
    def has_range(self) -> bool:
        """Whether only a part of the scene plays."""
        return self.range != (self._scene().start, self._scene().stop)

    def set_speed(self, speed: float) -> None:
        """Play at this multiple of real time."""
        self.speed = min(max(speed, _SLOWEST), _FASTEST)
        self.state_changed.emit()

    def set_bouncing(self, bouncing: bool) -> None:
        """Choose whether playback goes there and back."""
        self.bouncing, self._backwards = bouncing, False
        self.state_changed.emit()

    def copy_state_from(self, other: "Clock") -> None:
        """Copy the playhead, the playback settings and the view of another clock."""
        self.looping, self.bouncing, self.speed = other.looping, other.bouncing, other.speed
        self.state_changed.emit()
        self.go_to(other.time)
        self._zoomed = other._zoomed
        self._show(*other.span)

    def reset(self) -> None:
        """Go to the start of the range, with the whole scene on show."""
        self.go_to(self.range[0])
        self.show_all()

    def play(self) -> None:
        """Play from the playhead, or from the start of the range if it lies outside."""
        start, stop = self.range
        if start < stop:
            self._backwards = False
            self._move(self.time if start <= self.time < stop else start)
            self._last_tick = self.now()
            self._timer.start()
        self.state_changed.emit()

    def pause(self) -> None:
        """Stop on a frame, so that a key set now lies on one."""
        if self.playing:
            self.go_to(min(frames.snapped(self.time, self._scene().fps), self.range[1]))

    def set_looping(self, looping: bool) -> None:
        """Choose whether playback starts again at the end."""
        self.looping = looping
        self.state_changed.emit()

    def go_to(self, time: float) -> None:
        """Stop at a time, which may lie past the end."""
        if self.playing:
            self._timer.stop()
            self.state_changed.emit()
        self._move(max(time, self._scene().start))

    def jump_to(self, time: float) -> None:
        """Like `go_to`, and bring that time into sight."""
        self.go_to(time)
        self.keep_in_sight()

    def step(self, count: int) -> None:
        """Move by a number of frames, backwards if it is negative."""
        self.jump_to(frames.stepped(self.time, self._scene().fps, count))

    def _tick(self) -> None:
        # Time comes from a clock, so dropped frames do not slow the motion.
        (start, stop), now = self.range, max(self.now(), self._last_tick)
        length, gone = stop - start, max(self.time - start, 0.0)
        # A lap of ping-pong is there and back.
        lap = length * (1 + self.bouncing)
        gone = (lap - gone if self._backwards else gone) + (now - self._last_tick) * self.speed
        self._last_tick = now
        if gone >= lap and not (self.looping and length > 0):
            self.go_to(start if self.bouncing else stop)
            return
        gone %= lap
        self._backwards = gone > length
        self._move(start + (lap - gone if self._backwards else gone))

    def _move(self, time: float) -> None:
        self.time = time
        self.moved.emit()

    def follow_scene(self) -> None:
        """Fit the time axis to a changed scene, unless the user has zoomed it."""
        if not self._zoomed:
            self.show_all()

    def keep_in_sight(self) -> None:
        """Move the time axis so that the playhead is on it."""
        start, stop = self.span
        if not self._zoomed:
            self.show_all()
        elif not start <= self.time <= stop:
            self.pan(self.time - (start + stop) / 2)

    def show_all(self) -> None:
        """Fit the time axis to the whole scene."""
        self._zoomed = False
        self._show(*self._whole())

    def frame(self, start: float, stop: float) -> None:
        """Show a stretch of time, with a margin."""
        margin = max((stop - start) * _SPARE, _SHORTEST_SPAN)
        self._zoomed = True
        self._show(start - margin, stop + margin)

    def zoom(self, factor: float, about: float) -> None:
        """Stretch the time axis by a factor, keeping one time in its place."""
        start, stop = self.span
        factor = max(factor, _SHORTEST_SPAN / (stop - start))
        self._zoomed = True
        self._show(about + (start - about) * factor, about + (stop - about) * factor)

    def pan(self, seconds: float) -> None:
        """Slide the time axis."""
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
