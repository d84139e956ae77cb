"""Runs the editor."""

import signal
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from .examples import example
from .style import apply_style
from .window import Window


def run_editor(application: QApplication, file: Path | None) -> int:
    # Python's own handler would not run until Qt next called into it.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    apply_style(application)
    window = Window(example())
    window.show()
    if file is not None:
        QTimer.singleShot(0, window, partial(window.files.open, file))
    return application.exec()
