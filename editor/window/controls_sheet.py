"""The sheet of mouse controls and shortcuts. The manual's page is the same text."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QTextDocument, QTextLength, QTextTable
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from ...render.theme import THEME
from ..actions import MENU_BAR, actions_in
from ..style import RESOURCES
from ..widgets.form import lay_out_column
from ..widgets.screen import room_for


def controls_markdown() -> str:
    """The mouse controls, and a table of every shortcut, as Markdown."""
    rows = [
        f"| {' or '.join(action.keys)} | {menu.title} > {action.text} |".replace("&", "")
        for menu in MENU_BAR
        for action in actions_in([menu])
        if action.keys
    ]
    table = "\n".join(["| Key | Command |", "|---|---|", *rows])
    return f"{(RESOURCES / 'mouse.md').read_text('utf-8')}\n## Keys\n\n{table}\n"


class ControlsSheet(QDialog):
    """The window that F1 opens."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Mouse and Keys")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(QSize(680, 640).boundedTo(room_for(self).size()))
        text = QTextBrowser()
        text.setFrameShape(QTextBrowser.Shape.NoFrame)
        text.document().setDocumentMargin(16)
        text.setMarkdown(controls_markdown())
        _lay_out_tables(text.document())
        lay_out_column(self, text)


def _lay_out_tables(document: QTextDocument) -> None:
    """Give every table the same first column, and room round its text."""
    for table in document.rootFrame().childFrames():
        assert isinstance(table, QTextTable)
        look, others = table.format(), table.columns() - 1
        shares = [36.0, *[64 / others] * others]
        look.setColumnWidthConstraints(
            [QTextLength(QTextLength.Type.PercentageLength, each) for each in shares]
        )
        look.setBorderBrush(QColor(THEME.raised))
        look.setCellPadding(5)
        look.setTopMargin(8)
        look.setBottomMargin(14)
        table.setFormat(look)
