"""Starts the editor as `weldline` does, and says when its whole window has first been drawn."""

from probe import end_with_cost
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from weldline.editor.cli import main

event_loop = QApplication.exec


def watched(application: QApplication) -> int:
    from weldline.editor.window import open_windows

    (window,) = open_windows()

    def finish() -> None:
        # The panels fill themselves from timers, and are then painted.
        for _ in range(2):
            application.processEvents()
        end_with_cost()

    window.canvas.surface.frame_shown.connect(lambda: QTimer.singleShot(0, finish))
    return event_loop()


QApplication.exec = watched
main()
