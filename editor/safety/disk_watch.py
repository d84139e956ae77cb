"""Notices when another program changes the open file."""

from functools import partial

from PySide6.QtCore import QFileSystemWatcher, QObject, QTimer
from PySide6.QtWidgets import QWidget

from ...model import WeldlineError
from ...model.formats import NATIVE, ReadOptions
from ...model.storage import Stamp, stamp_of
from ..files.reading import OpenedFile, open_file
from ..state.workspace import Workspace
from ..widgets.job import is_busy, run_job
from ..widgets.message_boxes import reporting_errors

_QUIET_MS = 250  # Another program may write the file in several parts.


class DiskWatch(QObject):
    """Reloads the open file when it changes, or warns if that would lose edits."""

    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(window)
        self._window, self._workspace = window, workspace
        self._seen: Stamp | None = None  # the change that the user was last told of
        self._watcher = QFileSystemWatcher(self)
        self._timer = QTimer(self, singleShot=True, interval=_QUIET_MS)
        self._timer.timeout.connect(self._look)
        self._watcher.fileChanged.connect(self.look_soon)
        self._watcher.directoryChanged.connect(self.look_soon)
        workspace.document_changed.connect(self._watch)
        self._watch()

    def look_soon(self) -> None:
        """Compare the file with the document after a short pause."""
        if self._workspace.document.path and not self._timer.isActive():
            self._timer.start()

    def revert(self) -> None:
        """Load the file again, as a step that can be undone."""
        with reporting_errors(self._window):
            if opened := self._read():
                self._take(opened)

    def _watch(self) -> None:
        """Watch the folder too, since replacing a file ends the watch on it."""
        path = self._workspace.document.path
        places = (path, path.resolve().parent) if path else ()
        wanted = {str(each) for each in places if each.exists()}
        watched = {*self._watcher.files(), *self._watcher.directories()}
        for each in watched - wanted:
            self._watcher.removePath(each)
        for each in wanted - watched:
            self._watcher.addPath(each)

    def _look(self) -> None:
        workspace, document = self._workspace, self._workspace.document
        if workspace.previewing or workspace.proposal or is_busy():
            self.look_soon()
            return
        self._watch()
        if document.path is None or (stamp := stamp_of(document.path)) == self._seen:
            return
        if stamp == document.stamp and not document.stranded:
            return
        self._seen = stamp
        try:
            opened = self._read()
        except WeldlineError as error:
            fate = f"It changed on disk. {error}." if stamp else "It is gone from the disk."
            self._mark_out_of_step(
                f"{fate} What you see here is kept, until you save it or close it."
            )
            return
        if opened and opened.scene == document.saved:
            document.agree(document.saved, opened.stamp)
            workspace.notice.emit("", [])
            workspace.drop_preview()
        elif opened and not document.edited:
            self._take(opened)
        else:
            self._mark_out_of_step(
                "It changed on disk. Your edits are kept; File > Revert loads the file."
            )

    def _read(self) -> OpenedFile | None:
        path = self._workspace.document.path
        assert path is not None
        work = partial(open_file, path, ReadOptions(NATIVE.name))
        return run_job(self._window, f"Reading {path.name}…", work)

    def _take(self, opened: OpenedFile) -> None:
        workspace = self._workspace
        workspace.document.reload(opened.scene, opened.stamp)
        workspace.document.inputs.add(opened.loaded.input)
        workspace.add_geometries(opened.geometries)
        workspace.drop_preview()
        workspace.notice.emit(workspace.document.title, opened.notes)
        workspace.status_message.emit(
            f"Reloaded {workspace.document.title}. Undo brings back what was here"
        )

    def _mark_out_of_step(self, note: str) -> None:
        self._workspace.document.stranded = True
        self._workspace.drop_preview()
        self._workspace.notice.emit(self._workspace.document.title, [note])
