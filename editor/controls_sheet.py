"""The sheet of mouse controls and shortcuts. The manual's page is the same text."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTextBrowser, QVBoxLayout, QWidget

from .actions import MENU_BAR, actions_in
from .style import RESOURCES


def controls_markdown() -> str:
    rows = [
        f"| {' or '.join(action.keys)} | {menu.title} > {action.text} |".replace("&", "")
        for menu in MENU_BAR
        for action in actions_in([menu])
        if action.keys
    ]
    table = "\n".join(["| Key | Command |", "|---|---|", *rows])
    return f"{(RESOURCES / 'mouse.md').read_text('utf-8')}\n## Keys\n\n{table}\n"


class ControlsSheet(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Mouse and Keys")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(680, 640)
        text = QTextBrowser()
        text.setFrameShape(QTextBrowser.Shape.NoFrame)
        text.document().setDocumentMargin(16)
        text.setMarkdown(controls_markdown())
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(text)
