"""Long work, off the window's thread."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Event, Thread
from time import monotonic
from typing import TypeVar

from PySide6.QtCore import QCoreApplication, QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QApplication, QProgressDialog, QWidget

from ...model.runtime.cancelling import cancellation
from .text import label

Result = TypeVar("Result")
# Work that is over within the second of these needs no dialog, and would only make one flash.
_AT_ONCE, _SOON = 0.02, 0.4
POLL_MS = 5
_awaited: set[object] = set()


def run_job(window: QWidget, text: str, work: Callable[[], Result]) -> Result | None:
    """The result, or None if the user cancels. The work must change nothing by itself."""
    future = started(work, cancelled := Event())
    if not _done_soon(future) and not _waited_for(future, window, text, "Cancel"):
        cancelled.set()
        return None
    return future.result()


def finish_job(window: QWidget, text: str, work: Callable[[], Result]) -> Result:
    """For work that must not be left half done, such as writing a file."""
    future = started(work)
    while not _done_soon(future):
        _waited_for(future, window, text, "")
    return future.result()


def _done_soon(future: Future[Result]) -> bool:
    """The window goes on painting meanwhile, and keeps its input for afterwards."""
    deadline, patience = monotonic() + _SOON, _AT_ONCE
    _awaited.add(future)
    try:
        while not wait([future], patience).done and monotonic() < deadline:
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
            patience = POLL_MS / 1000
    finally:
        _awaited.remove(future)
    return future.done()


def is_busy() -> bool:
    """Whether a command is part way through, so that a timer must not change the scene."""
    return bool(_awaited or QApplication.activeModalWidget())


def started(work: Callable[[], Result], cancelled: Event | None = None) -> Future[Result]:
    future: Future[Result] = Future()

    def run() -> None:
        cancellation.set(cancelled)
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    # A daemon, so that cancelled work cannot keep the program from quitting.
    Thread(target=run, daemon=True).start()
    return future


def _waited_for(future: Future[Result], window: QWidget, text: str, cancel: str) -> bool:
    dialog = QProgressDialog("", cancel, 0, 0, window)
    if not cancel:
        dialog.setCancelButton(None)
    dialog.setLabel(label(text))
    dialog.setWindowTitle("Weldline")
    dialog.setMinimumWidth(340)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    timer = QTimer(dialog, interval=POLL_MS)
    timer.timeout.connect(lambda: dialog.accept() if future.done() else None)
    timer.start()
    dialog.canceled.connect(dialog.reject)
    return bool(dialog.exec())
