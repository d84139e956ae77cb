"""Files that are dropped on the window."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QWidget

from ...model.formats import NATIVE
from ..state.workspace import Workspace
from .documents import Documents
from .transfers import Transfers


class Drops(QObject):
    """Opens a dropped `.weld` file and imports any other. Holding Shift swaps the two."""

    def __init__(
        self, window: QWidget, workspace: Workspace, documents: Documents, transfers: Transfers
    ) -> None:
        super().__init__(window)
        self._workspace, self._documents, self._transfers = workspace, documents, transfers
        window.setAcceptDrops(True)
        window.installEventFilter(self)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        """Say what a drop would do while files are dragged over the window, then do it."""
        if event.type() == QEvent.Type.DragLeave:
            self._workspace.hint_changed.emit("")
        if not isinstance(event, QDropEvent):
            return False
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        if not paths:
            return False
        swapped = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        opening = (paths[0].suffix.lower() in NATIVE.suffixes) != swapped
        # Shift alone would ask the file manager to move the file.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if event.type() == QEvent.Type.Drop:
            self._workspace.hint_changed.emit("")
            # Later, or the program that it came from would wait while a question is asked.
            QTimer.singleShot(0, self, partial(self._take, paths, opening))
        else:
            now, other = ("open", "import") if opening else ("import", "open")
            self._workspace.hint_changed.emit(
                f"Drop to {now} it  ·  {'Release' if swapped else 'Hold'} Shift to {other} it"
            )
        return True

    def _take(self, paths: list[Path], opening: bool) -> None:
        if opening and not self._documents.open(paths.pop(0)):
            return
        for path in paths:
            self._transfers.import_file(path)
