"""When the views and panels catch up: on a common beat in a drag, and never all at once."""

from time import perf_counter

from PySide6.QtCore import QObject, Qt, QTimer, Signal

# The plots and the timeline follow this often: they look live, and leave the viewport its frames.
FOLLOWING_MS = 50
READING_MS = 2 * FOLLOWING_MS  # Text need not change as often as a picture.
_TURN_SECONDS = 0.015  # Once a turn of the event loop has taken so long, input comes first.
_PATIENCE = 5  # turns, so that a stream of slow input cannot stop a panel for good


class BeatTimer(QTimer):
    """Emits `due` once, together with all others, so that they share the work on a step of a drag.

    If other work has made it late, it waits for the next turn of the event loop. So the time for
    which the window takes no input is that of the slowest view, and not the sum of them all.
    """

    due = Signal()
    _last_overdue = 0.0  # when any of these timers last ran out of patience and fired

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._due_at, self._patience = 0.0, 0
        self.timeout.connect(self._fire)

    def await_beat(self, interval_ms: int) -> None:
        """Fire at the clock's next multiple of the interval, unless it is waiting already."""
        if not self.isActive():
            self._wait(interval_ms and interval_ms - int(1000 * perf_counter()) % interval_ms)

    def await_turn(self, patience: int = _PATIENCE) -> None:
        """Fire once the pending events are handled, or within about `patience` turns."""
        if not self.isActive() or self.interval():
            self._wait(0, patience)

    @property
    def delay(self) -> float:
        """For how many seconds other work kept it waiting, while it emits `due`."""
        return perf_counter() - self._due_at

    def _wait(self, milliseconds: int, patience: int = _PATIENCE) -> None:
        self._due_at, self._patience = perf_counter() + milliseconds / 1000, patience
        self.start(milliseconds)

    def _fire(self) -> None:
        if self._patience and perf_counter() > self._due_at + _TURN_SECONDS:
            # Those that began to wait together run out of patience together, and go one by one.
            if self._patience > 1 or BeatTimer._last_overdue > self._due_at:
                self._wait(0, max(self._patience - 1, 1))
                return
            BeatTimer._last_overdue = perf_counter()
        self.due.emit()
