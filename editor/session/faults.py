"""The answer to a fault in Weldline itself: keep the work, write a log, and say so once."""

import faulthandler
import logging
import sys
import threading
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from traceback import extract_tb
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QMessageBox

from ..safety.raising import without_false_context
from ..safety.recovery import data_folder
from ..widgets.message_boxes import message_box
from ..window import open_windows

_LOG_BYTES = 2**20


class Faults(QObject):
    """Handles every uncaught exception, on any thread."""

    _happened = Signal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.log_file = data_folder() / "faults.log"
        self._seen_origins: set[object] = set()
        self._message_open = False
        # Queued, as it may have happened on another thread, or in the middle of a paint.
        self._happened.connect(self._keep_work_and_report, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        """Take over Python's hooks for uncaught exceptions and for crashes."""
        sys.excepthook = self._caught
        threading.excepthook = lambda raised: self._caught(*raised[:3])
        with suppress(OSError):
            # A crash beneath Python cannot be caught, but it can leave a traceback in the log.
            self.log_file.parent.mkdir(parents=True, exist_ok=True)
            faulthandler.enable(self.log_file.open("a"))

    def _caught(
        self, kind: type[BaseException], error: BaseException | None, trace: TracebackType | None
    ) -> None:
        """Log and report a fault, unless it has come from the same line before."""
        origin = kind, *((frame.filename, frame.lineno) for frame in extract_tb(trace)[-1:])
        if error is None or origin in self._seen_origins:
            return
        self._seen_origins.add(origin)
        sys.__excepthook__(kind, without_false_context(error), trace)
        with suppress(OSError):
            self._log(error)
        self._happened.emit(f"{kind.__name__}: {error}"[:300])

    def _log(self, error: BaseException) -> None:
        self.log_file.parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(self.log_file, "a", _LOG_BYTES, 1, "utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
        log = logging.Logger("weldline")
        log.addHandler(handler)
        log.error("Python %s on %s", sys.version, sys.platform, exc_info=error)
        handler.close()

    def _keep_work_and_report(self, fault: str) -> None:
        windows = open_windows()
        at_risk = [each for each in windows if not each.recovery.keep_now()]
        if windows and not self._message_open:
            self._message_open = True
            kept = "Your scene is as it was, and any unsaved work is kept for recovery."
            work = "Save your work now." if at_risk else kept
            box = message_box(
                QApplication.activeModalWidget() or windows[0],
                QMessageBox.Icon.Warning,
                f"Something went wrong in Weldline. {work}\n\n"
                f"{fault}\n\nThe details are in {self.log_file}",
            )
            box.destroyed.connect(lambda: setattr(self, "_message_open", False))
            box.open()
        for each in windows:
            each.workspace.clock.pause()
            each.workspace.drop_preview()
