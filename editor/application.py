"""Runs the editor."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from ..model import Scene
from ..model.document import Document
from ..model.formats import ReadOptions
from ..model.runtime.jobs import share_interpreter
from .examples import example
from .qt_application import Application
from .safety.raising import with_whole_exceptions
from .session.faults import Faults
from .session.opening import OpenRequests
from .session.shutdown import keep_work_at_shutdown
from .session.start import resume
from .style import apply_style
from .widgets.collector import Collector
from .window import Window


def run_editor(application: QApplication, file: Path | None, options: ReadOptions) -> int:
    """Show the window, and return the exit status when the last one closes."""
    keep_work_at_shutdown(application)
    apply_style(application)
    share_interpreter()
    Faults(application).install()
    if isinstance(application, Application):
        OpenRequests(application)
    Collector(application)
    window = Window(example() if file is None else Document(Scene()))
    window.keep_open()
    QTimer.singleShot(0, window, partial(resume, window, file, options))
    return with_whole_exceptions(application.exec)
