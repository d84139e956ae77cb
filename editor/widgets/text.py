"""Labels and tooltips that show text as text.

Qt would otherwise take a name with angle brackets for markup.
"""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QLineEdit, QToolTip, QWidget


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
