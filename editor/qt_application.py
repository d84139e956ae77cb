"""The application object, to which macOS hands the files that are opened in Finder."""

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication


class Application(QApplication):
    """Turns the system's file-open event into a signal."""

    file_opened = Signal(str)

    def event(self, event: QEvent) -> bool:
        """Unlike an event filter, this is not called for the events of widgets."""
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_opened.emit(event.file())
            return True
        return super().event(event)
