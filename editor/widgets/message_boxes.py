"""Message boxes: questions, and reports of what went wrong."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from ...model import WeldlineError


def message_box(parent: QWidget, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    """A message box of plain text, which deletes itself once closed."""
    box = QMessageBox(icon, "Weldline", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def ask(parent: QWidget, question: str, usual: str, refusal: str, risky: str = "") -> str:
    """Ask a question, and return the text of the button that was chosen.

    Enter chooses `usual`, and Esc `refusal`. `risky` is a third answer that loses something.
    """
    box, role = message_box(parent, QMessageBox.Icon.Question, question), QMessageBox.ButtonRole
    chosen = [refusal]
    roles = {usual: role.AcceptRole, risky: role.DestructiveRole, refusal: role.RejectRole}
    for text in filter(None, roles):
        button = box.addButton(text, roles[text])
        button.clicked.connect(partial(chosen.append, text))
        if text == usual:
            box.setDefaultButton(button)
    box.exec()
    return chosen[-1]


def may_replace(parent: QWidget, question: str) -> bool:
    """Ask whether to write over files. The default is not to."""
    return ask(parent, question, "Cancel", "Cancel", risky="Replace") == "Replace"


@contextmanager
def reporting_errors(window: QWidget) -> Iterator[None]:
    """Show a failure to read or write in a dialog, and go on."""
    try:
        yield
    except WeldlineError as error:
        message_box(window, QMessageBox.Icon.Warning, str(error)).exec()
