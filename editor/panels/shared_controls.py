"""The layout and the small controls that several panels are built from."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QListWidget, QToolButton, QVBoxLayout, QWidget

from ..widgets.form import tab_only
from ..widgets.text import label


def lay_out_column(
    parent: QWidget,
    *widgets: QWidget,
    margins: tuple[int, int, int, int] = (0, 0, 0, 0),
    spacing: int = 0,
    stretched: QWidget | None = None,
) -> QVBoxLayout:
    """Fill a widget with others from top to bottom. Margins run clockwise from the left."""
    layout = QVBoxLayout(parent)
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for widget in widgets:
        layout.addWidget(widget, int(widget is stretched))
    return layout


def advice_label(text: str = "") -> QLabel:
    """Quiet text at the top of a panel, which says what to do while the panel is empty."""
    advice = label(text, "quiet", wrap=True)
    advice.setAlignment(Qt.AlignmentFlag.AlignTop)
    advice.setContentsMargins(7, 4, 4, 4)
    return advice


def tool_button(name: str, clicked: Callable[[], object]) -> QToolButton:
    """A narrow button for an icon or one letter. Screen readers say its name."""
    tool = tab_only(QToolButton())
    tool.setAccessibleName(name)
    tool.setFixedWidth(24)
    tool.clicked.connect(lambda: clicked())
    return tool


class TextList(QListWidget):
    """A list of rows of equal height that never scrolls sideways."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setUniformItemSizes(True)
        self.setAccessibleName(name)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        tab_only(self)

    def show_texts(self, texts: list[str]) -> None:
        """Show these rows. Items are reused, so the list does not scroll away beneath a click."""
        while self.count() > len(texts):
            self.takeItem(len(texts))
        for row in range(self.count()):
            self.item(row).setText(texts[row])
        self.addItems(texts[self.count() :])
