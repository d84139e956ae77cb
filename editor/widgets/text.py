"""Labels, tooltips and message boxes that show text as text.

Qt would otherwise take a name with angle brackets for markup.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QLineEdit, QMessageBox, QToolTip, QWidget

from ...model import WeldlineError


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """A label of plain text. `role` picks a look from the style sheet."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


def plain_tip(text: str, as_is: bool = False) -> str:
    """Text as a tooltip, with a capital letter unless it must stay `as_is`."""
    return f"<p style='white-space: pre'>{escape(text if as_is else sentence(text))}</p>"


def mark_refusal(field: QWidget, reason: str) -> None:
    """Say beside a field why its text cannot be used. No reason clears the mark."""
    field.setProperty("refusing", bool(reason))
    field.style().polish(field)
    below = field.mapToGlobal(field.rect().bottomLeft())
    QToolTip.showText(below, plain_tip(reason) if reason else "", field)


def finish_typing(window: QWidget) -> None:
    """Take up a number that is still being typed, before what it refers to can change."""
    if isinstance(field := window.focusWidget(), QLineEdit):
        field.clearFocus()


def sentence(text: str) -> str:
    """A message with its first letter in capitals."""
    return text[:1].upper() + text[1:]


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
def reporting(window: QWidget) -> Iterator[None]:
    """Show a failure to read or write in a dialog, and go on."""
    try:
        yield
    except WeldlineError as error:
        message_box(window, QMessageBox.Icon.Warning, str(error)).exec()
