"""Opening and saving, with the questions that keep work from being lost."""

import os
from functools import partial
from itertools import chain, count
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QWidget

from ...model import WeldlineError
from ...model.document import ChangedOnDiskError, Document, backup_of
from ...model.formats import NATIVE, Format, ReadOptions
from ..state.workspace import Geometries, Workspace
from ..widgets.job import await_job, finish_job
from ..widgets.message_boxes import ask, may_replace, reporting_errors
from ..widgets.text import finish_typing
from .permission import run_permitted
from .reading import choose_file, read_file

MOST_RECENT = 10


class Documents:
    """The File menu's commands for one window's document, and the list of recent files."""

    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        self._window, self._workspace = window, workspace
        self.folder = self.recent[0].parent if self.recent else Path.cwd()  # where dialogs start

    @property
    def recent(self) -> list[Path]:
        """The files that were opened or saved last, newest first."""
        kept = QSettings().value("recent")
        # A list of one comes back as its one entry, and a damaged file may hold anything.
        names = kept if isinstance(kept, list) else [kept]
        return [Path(each) for each in names if isinstance(each, str) and each and "\0" not in each]

    def clear_recent(self) -> None:
        """Empty the list of recent files."""
        QSettings().remove("recent")

    def replace_with(self, document: Document, geometries: Geometries | None = None) -> bool:
        """Show another document. False if the user chooses to keep the unsaved one."""
        present = self._workspace.document
        was_modified = present.modified
        if not self.may_drop_work():
            return False
        # If the work was just saved over the file being opened, what was read is out of date.
        if not (was_modified and not present.modified and document.path == present.path):
            self._workspace.open(document, geometries)
            self._remember_last()
        return True

    def open(self, path: Path, options: ReadOptions | None = None, review: bool = False) -> bool:
        """Open a file of any format, and return whether that happened.

        With `review`, a dialog first shows how it will be read. It is read before the user is
        asked about unsaved work, so that a bad file costs nothing.
        """
        finish_typing(self._window)
        with reporting_errors(self._window):
            try:
                opened = read_file(self._window, path, options or ReadOptions(), review)
            except WeldlineError as error:
                if not backup_of(path).is_file():
                    raise
                question = (
                    f"{error}\n\nOpen the backup of its previous version? The file stays as it is."
                )
                wanted = ask(self._window, question, "Open the Backup", "Cancel") != "Cancel"
                return wanted and self.open(backup_of(path), ReadOptions(NATIVE.name))
            if opened is None:
                return False
            # Another program's file holds less than a scene can, so Save never writes over it.
            own = opened.loaded.format is NATIVE and path.suffix.lower() in NATIVE.suffixes
            document = Document(
                opened.scene, path.absolute() if own else None, path.name, opened.stamp
            )
            document.inputs.add(opened.loaded.input)
            if self.replace_with(document, opened.geometries):
                self._remember(path.absolute())
                self._workspace.notice.emit(path.name, opened.notes)
                return True
        return False

    def reopen_last(self) -> None:
        """Open the last file. It is forgotten meanwhile, so that it cannot crash every start."""
        settings = QSettings()
        last = settings.value("last file")
        settings.remove("last file")
        settings.sync()
        if isinstance(last, str) and os.path.isfile(last):  # noqa: PTH113, as it never raises
            self.open(Path(last))

    def choose_and_open(self) -> None:
        """Ask for a file and open it."""
        if path := choose_file(self._window, "Open", self.folder):
            self.open(path, review=True)

    def save(self) -> bool:
        """Save, asking for a name if the document has none. False if it stays unsaved."""
        path = self._workspace.document.path
        return self._save_to(path) if path else self.save_as()

    def save_as(self) -> bool:
        """Ask for a name and save. False if the document stays unsaved."""
        path = self.choose_target("Save As", NATIVE)
        return path is not None and self._save_to(path)

    def choose_target(self, title: str, kind: Format) -> Path | None:
        """Ask for a file to write. The suggested name is never one that would be refused."""
        document, suffix = self._workspace.document, kind.suffixes[0]
        stem = Path(document.title.removesuffix(".bak")).stem
        stem = Path(kind.file_names[0]).stem if kind.file_names else stem
        names = chain([stem], (f"{stem}-{number}" for number in count(2)))
        free = (
            path
            for path in (self.folder / f"{name}{suffix}" for name in names)
            if (kind is NATIVE and path == document.path)
            or not document.inputs.protects(document.scene, path)
        )
        suggested = await_job(lambda: next(free))  # It reads what each linked model links.
        patterns = " ".join(f"*{each}" for each in kind.suffixes)
        name, _ = QFileDialog.getSaveFileName(
            self._window, title, str(suggested), f"{kind.title} ({patterns})"
        )
        if not name or name.lower().endswith(kind.suffixes):
            return Path(name) if name else None
        # The dialog has checked another name than the one that will be written.
        path = Path(name + suffix)
        question = f"{path.name} already exists. Replace it?"
        return None if path.exists() and not may_replace(self._window, question) else path

    def may_drop_work(self) -> bool:
        """Offer to save any changes, and return whether the document may then be closed."""
        document = self._workspace.document
        if not document.modified:
            return True
        question = f"Save the changes to {document.title}?"
        answer = ask(self._window, question, "Save", "Cancel", risky="Discard")
        return answer == "Discard" or (answer == "Save" and self.save())

    def _save_to(self, path: Path) -> bool:
        window, document, text = self._window, self._workspace.document, f"Saving {path.name}…"
        with reporting_errors(window):
            encoded = run_permitted(window, document.inputs, text, partial(document.encoded, path))
            if encoded is None:
                return False
            try:
                notes = finish_job(window, text, partial(document.write, encoded))
            except ChangedOnDiskError as error:
                question = f"{error}. If you overwrite it, that version becomes the backup."
                answer = ask(window, question, "Save As…", "Cancel", risky="Overwrite")
                if answer != "Overwrite":
                    return answer != "Cancel" and self.save_as()
                notes = finish_job(window, text, partial(document.write, encoded, overwrite=True))
            self._remember(path.absolute())
            self._workspace.drop_preview()
            self._workspace.notice.emit(path.name, notes)
            self._workspace.status_message.emit(f"Saved {path}")
            return True
        return False

    def _remember(self, path: Path) -> None:
        self.folder = path.parent
        paths = list(dict.fromkeys([path, *self.recent]))[:MOST_RECENT]
        QSettings().setValue("recent", [str(each) for each in paths])
        self._remember_last()

    def _remember_last(self) -> None:
        QSettings().setValue("last file", str(self._workspace.document.path or ""))
