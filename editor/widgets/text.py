"""Showing text as text. Qt would otherwise take a name with angle brackets for markup."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QLineEdit, QMessageBox, QToolTip, QWidget


def label(text: str = "", role: str = "", wrap: bool = False) -> QLabel:
    """`role` picks a look from the style sheet."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


def plain_tip(text: str) -> str:
    return f"<p style='white-space: pre'>{escape(sentence(text))}</p>"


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
    return text[:1].upper() + text[1:]


def message_box(parent: QWidget, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "Weldline", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box
