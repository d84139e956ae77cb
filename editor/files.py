"""Opening and saving, with the questions that keep work from being lost."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from ..model import WeldlineError
from ..model.document import Document
from ..model.formats import FORMATS, NATIVE
from .widgets.text import finish_typing, message_box
from .workspace import Workspace

MOST_RECENT = 10
Answer = QMessageBox.StandardButton


class Files:
    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        self._window, self._workspace = window, workspace

    @property
    def recent(self) -> list[Path]:
        return [Path(each) for each in QSettings().value("recent", [], list)]  # type: ignore[attr-defined]

    def clear_recent(self) -> None:
        QSettings().remove("recent")

    def replace_with(self, make: Callable[[], Document]) -> None:
        """The new document is read first, so that a bad file costs nothing, not even a question."""
        finish_typing(self._window)
        try:
            document = make()
        except WeldlineError as error:
            self._report(error)
            return
        was_modified = self._workspace.document.modified
        if not self.may_drop_work():
            return
        saved = was_modified and not self._workspace.document.modified
        if not (saved and document.path == self._workspace.document.path):
            self._workspace.open(document)
        if document.path:
            self._remember(document.path)

    def open(self, path: Path) -> None:
        self.replace_with(lambda: Document.open(path))

    def choose_and_open(self) -> None:
        patterns = " ".join(f"*{each.suffixes[0]}" for each in FORMATS)
        kinds = f"Motion files ({patterns});;All files (*)"
        name, _ = QFileDialog.getOpenFileName(self._window, "Open", str(self._folder()), kinds)
        if name:
            self.open(Path(name))

    def save(self) -> bool:
        path = self._workspace.document.path
        return self._save_to(path) if path else self.save_as()

    def save_as(self) -> bool:
        document = self._workspace.document
        suggested = document.path or self._folder() / f"{document.title}{NATIVE.suffixes[0]}"
        kinds = f"{NATIVE.title} (*{NATIVE.suffixes[0]})"
        name, _ = QFileDialog.getSaveFileName(self._window, "Save As", str(suggested), kinds)
        if not name:
            return False
        if name.lower().endswith(NATIVE.suffixes[0]):
            return self._save_to(Path(name))
        # The dialog has checked another name than the one that will be written.
        path = Path(name + NATIVE.suffixes[0])
        question = f"{path.name} already exists. Replace it?"
        if path.exists() and self._ask(question, Answer.Yes | Answer.No, Answer.No) != Answer.Yes:
            return False
        return self._save_to(path)

    def may_drop_work(self) -> bool:
        document = self._workspace.document
        if not document.modified:
            return True
        question = f"Save the changes to {document.title}?"
        answer = self._ask(question, Answer.Save | Answer.Discard | Answer.Cancel, Answer.Save)
        return answer == Answer.Discard or (answer == Answer.Save and self.save())

    def _save_to(self, path: Path) -> bool:
        try:
            self._workspace.document.save(path)
        except WeldlineError as error:
            self._report(error)
            return False
        self._remember(path.absolute())
        self._workspace.settle()
        self._workspace.told.emit(f"Saved {path}")
        return True

    def _folder(self) -> Path:
        known = self._workspace.document.path or next(iter(self.recent), None)
        return known.parent if known else Path.cwd()

    def _remember(self, path: Path) -> None:
        paths = list(dict.fromkeys([path, *self.recent]))[:MOST_RECENT]
        QSettings().setValue("recent", [str(each) for each in paths])

    def _ask(self, question: str, answers: Answer, default: Answer) -> int:
        box = message_box(self._window, QMessageBox.Icon.Question, question)
        box.setStandardButtons(answers)
        box.setDefaultButton(default)
        return box.exec()

    def _report(self, error: WeldlineError) -> None:
        message_box(self._window, QMessageBox.Icon.Warning, str(error)).exec()
