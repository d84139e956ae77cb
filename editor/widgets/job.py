"""The window's two ways to use a job: wait for it behind a dialog, or hear when it ends."""

from collections.abc import Callable
from contextlib import suppress
from math import inf
from time import perf_counter
from typing import Any, TypeVar

from PySide6.QtCore import QCoreApplication, QEventLoop, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QProgressBar, QProgressDialog, QWidget

from ...model import WeldlineError
from ...model.runtime.jobs import Cancelled, Job, JobRunner
from .collector import end_turn
from .text import label

Result = TypeVar("Result")
POLL_MS = 5
_BLOCKING_SECONDS = 0.01  # A pause of less than a frame goes unnoticed.
_UNNOTICED_SECONDS = 0.1  # From here on, the pointer shows that the window is busy.
_QUIET_SECONDS = 0.4  # For shorter work, a dialog would only flash.
_BAR_STEPS = 10_000
_awaited: set[Job[Any]] = set()


def run_job(
    window: QWidget, text: str, work: Callable[[], Result], cleans_up: bool = False
) -> Result | None:
    """Wait for the work's result, or return None if the user cancels.

    Cancelled work is abandoned, so it must change nothing. Work that `cleans_up` after itself,
    such as a render with its draft files, is waited for even then.
    """
    job = Job(work)
    if not _wait(job, window, text, cancellable=True):
        job.cancel()
        if not cleans_up:
            return None
        _wait_painting(job, inf)
    with suppress(Cancelled):
        return job.result()
    return None


def finish_job(window: QWidget, text: str, work: Callable[[], Result]) -> Result:
    """Like `run_job` with no Cancel, for work that must not be left half done."""
    job = Job(work)
    while not _wait(job, window, text, cancellable=False):
        pass  # Esc closes any dialog.
    return job.result()


def await_job(work: Callable[[], Result]) -> Result:
    """Like `finish_job` with no dialog, which would take the mouse from a drag."""
    _wait_with_busy_pointer(job := Job(work), inf)
    return job.result()


def is_busy() -> bool:
    """Whether a command is part way through, so that a timer must not change the scene."""
    return bool(_awaited or QApplication.activeModalWidget())


def awaits_job() -> bool:
    """Whether the window is waiting for a job, with a progress dialog or with none."""
    return bool(_awaited) or isinstance(QApplication.activeModalWidget(), _ProgressDialog)


def _wait(job: Job[Any], window: QWidget, text: str, cancellable: bool) -> bool:
    """False if the dialog is dismissed. Until it opens, the window paints but holds its input."""
    _wait_with_busy_pointer(job, _QUIET_SECONDS)
    return job.wait() or bool(_ProgressDialog(job, window, text, cancellable).exec())


def _wait_with_busy_pointer(job: Job[Any], age: float) -> None:
    if not (job.wait(_BLOCKING_SECONDS) or _wait_painting(job, _UNNOTICED_SECONDS)):
        QApplication.setOverrideCursor(Qt.CursorShape.BusyCursor)
        try:
            _wait_painting(job, age)
        finally:
            QApplication.restoreOverrideCursor()


def _wait_painting(job: Job[Any], age: float) -> bool:
    """Wait until a job has ended or is so many seconds old, and return whether it has ended."""
    _awaited.add(job)
    try:
        while perf_counter() < job.started + age:
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
            end_turn()
            if job.wait(POLL_MS / 1000):
                return True
    finally:
        _awaited.remove(job)
    return job.wait()


class _ProgressDialog(QProgressDialog):
    def __init__(self, job: Job[Any], window: QWidget, text: str, cancellable: bool) -> None:
        super().__init__("", "Cancel", 0, 0, window)
        self._job, self._text = job, text
        self._first_report: tuple[float, float] | None = None  # its time and its fraction
        self._bar = QProgressBar(maximum=0, textVisible=False)
        self._bar.setAccessibleName("Progress")
        self.setBar(self._bar)
        self.setLabel(label(text))
        if not cancellable:
            self.setCancelButton(None)
        self.setWindowTitle("Weldline")
        self.setMinimumWidth(380)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.canceled.connect(self.reject)
        timer = QTimer(self, interval=POLL_MS)
        timer.timeout.connect(self._follow)
        timer.start()

    def _follow(self) -> None:
        fraction, detail = self._job.progress.fraction, self._job.progress.detail
        if self._job.wait():
            self.accept()
        elif fraction and round(fraction * _BAR_STEPS) != self._bar.value():
            self._bar.setMaximum(_BAR_STEPS)
            self._bar.setValue(round(fraction * _BAR_STEPS))
            state = "  ·  ".join(filter(None, [detail, self._time_left(fraction)]))
            self.setLabelText(f"{self._text}\n{state}")

    def _time_left(self, fraction: float) -> str:
        """Timed from the first report, as the work before it also loads whatever is needed."""
        self._first_report = self._first_report or (perf_counter(), fraction)
        since, first = self._first_report
        if fraction <= first:
            return ""
        seconds = (perf_counter() - since) / (fraction - first) * (1 - fraction)
        return "{}:{:02} left".format(*divmod(round(seconds), 60))


class BackgroundJobs(QObject):
    """A `JobRunner` whose outcomes arrive as signals, while the window stays in use.

    In a slot, `running` says whether later work has superseded the outcome.
    """

    finished = Signal(object)  # the work's result
    failed = Signal(str)  # the message of its `WeldlineError`
    progressed = Signal(float)  # the fraction done, once a job has outlasted its grace

    def __init__(self, parent: QObject, grace: float = inf) -> None:
        super().__init__(parent)
        self._runner, self._grace = JobRunner[object](grace), grace
        # The jobs are polled, because a worker must not touch a Qt object that may be gone.
        self._timer = QTimer(self, interval=POLL_MS)
        self._timer.timeout.connect(self._poll)

    @property
    def running(self) -> bool:
        """Whether a result is still to come."""
        return self._runner.running is not None

    def submit(self, work: Callable[[], object]) -> None:
        """Run this work, in place of any that has not started yet."""
        self._runner.submit(work)
        if not self._timer.isActive():
            self._timer.start()

    def cancel(self) -> None:
        """Stop all work, so that no signal follows."""
        self._runner.cancel()
        self._timer.stop()

    def _poll(self) -> None:
        ended, running = self._runner.collect(), self._runner.running
        if running is None:
            self._timer.stop()
        elif perf_counter() - running.started > self._grace:
            self.progressed.emit(running.progress.fraction)
        try:
            if ended:
                self.finished.emit(ended.result())
        except Cancelled:
            pass
        except WeldlineError as error:
            self.failed.emit(str(error))
