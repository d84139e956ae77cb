"""Opens the files that the system asks a running editor to open."""

from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from ...model.storage import real_path
from ..qt_application import Application
from ..widgets.job import is_busy
from ..window import Window, open_windows

_PATIENCE_MS = 100  # between looks at whether a question or a command has ended


def has_open(window: Window, file: Path) -> bool:
    """Whether the window's document is this file."""
    path = window.workspace.document.path
    return path is not None and real_path(path) == real_path(file)


class OpenRequests(QObject):
    """Gives each file a window, one after another, and never in the middle of other work."""

    def __init__(self, application: Application) -> None:
        super().__init__(application)
        self._waiting: list[Path] = []
        self._timer = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._timer.timeout.connect(self._open_next)
        application.file_opened.connect(self._add)

    def _add(self, file: str) -> None:
        self._waiting.append(Path(file))
        self._timer.start()

    def _open_next(self) -> None:
        if (windows := open_windows()) and self._waiting and not is_busy():
            _show(self._waiting.pop(0), windows)
        if self._waiting:
            self._timer.start()


def _show(file: Path, windows: list[Window]) -> None:
    home = next((each for each in windows if has_open(each, file)), None)
    if home is None:
        home = next(filter(_is_untouched, windows), None) or windows[0].another()
        home.documents.open(file)
    home.raise_()
    home.activateWindow()


def _is_untouched(window: Window) -> bool:
    """Whether it shows only an example or a blank scene."""
    document = window.workspace.document
    return not (document.path or document.inputs.files or document.modified)
