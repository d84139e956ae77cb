"""Counted work off the window's thread, which has tidied up by the time that Cancel returns."""

from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from time import monotonic
from typing import TypeVar

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QProgressDialog, QWidget

from ..widgets.text import label

Result = TypeVar("Result")
_POLL_MS = 50


class FrameProgress(QProgressDialog):
    def __init__(self, window: QWidget, title: str, frames: int) -> None:
        super().__init__("", "Cancel", 0, frames, window)
        self._title, self._frames, self._done, self._cancelled = title, frames, 0, False
        self._first_done = 0.0
        self._bar = QProgressBar(maximum=frames, textVisible=False)
        self._bar.setAccessibleName("Progress")
        self.setBar(self._bar)
        self.setLabel(label(f"{title}\n"))
        self.setWindowTitle("Render")
        self.setMinimumWidth(380)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.canceled.connect(self.reject)

    def run(self, work: Callable[[Callable[[], None]], Result]) -> Result | None:
        """`work` gets a function to call after each frame. None if the user cancels."""
        with ThreadPoolExecutor(1) as pool:
            future = pool.submit(work, self._advance)
            timer = QTimer(self, interval=_POLL_MS)
            timer.timeout.connect(lambda: self.accept() if future.done() else self._show_progress())
            timer.start()
            self.exec()
            self._cancelled = True
        try:
            return future.result()
        except CancelledError:
            return None

    def _advance(self) -> None:
        if self._cancelled:
            raise CancelledError
        self._first_done = self._first_done or monotonic()
        self._done += 1

    def _show_progress(self) -> None:
        done = self._done
        state = f"Frame {min(done + 1, self._frames):,} of {self._frames:,}"
        # The first frame also loads everything, so it says little about the rest.
        if done > 3:
            left = (monotonic() - self._first_done) / (done - 1) * (self._frames - done)
            state += "  ·  {}:{:02} left".format(*divmod(round(left), 60))
        self._bar.setValue(done)
        self.setLabelText(f"{self._title}\n{state}")
