"""The beat on which the panels follow a drag or playback."""

from time import monotonic

from PySide6.QtCore import QObject, Qt, QTimer

# Plots and verdicts follow this often: they look live, and leave the viewport its frames.
FOLLOWING_MS = 50
READING_MS = 2 * FOLLOWING_MS  # Text need not change as often as a picture.


class BeatTimer(QTimer):
    """Fires once, together with all others, so that they share the work on one step of a drag."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, singleShot=True, timerType=Qt.TimerType.PreciseTimer)

    def await_beat(self, interval_ms: int) -> None:
        """Fire at the clock's next multiple of the interval, unless it is waiting already."""
        if not self.isActive():
            self.start(interval_ms and interval_ms - int(1000 * monotonic()) % interval_ms)
