"""Finds any menu command by its words."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, QTimer
from PySide6.QtGui import QAction, QColor, QKeyEvent, QKeySequence
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QHeaderView,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ...render.theme import THEME
from ..widgets.text import label
from .synonyms import synonyms_of

Listing = Iterable[tuple[tuple[str, ...], QAction]]
_LIST_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)
# What a typed word adds to a command's rank, where lower is better: if a word of the title starts
# with it; if a synonym does; if it is elsewhere in the title, menus or shortcuts; and if it is only
# in the tooltip.
_MATCH_COSTS = (1, 2, 3, 9)


def plain_title(text: str) -> str:
    """A menu entry's text without the mark of its accelerator, and without a second column."""
    return "&".join(part.replace("&", "") for part in text.split("\t")[0].split("&&"))


@dataclass(frozen=True)
class _Entry:
    title: str
    path: str
    keys: str
    action: QAction

    def rank(self, words: list[str]) -> int | None:
        """How poorly the command matches some words, or None if one of them is missing."""
        title = self.title.casefold()
        term = self.action.text().partition("\t")[2]
        names = f" {title} {term}".casefold(), f" {synonyms_of(title)}"
        places = (f"{title} {self.path} {self.keys}".casefold(), self.action.toolTip().casefold())
        total = 0
        for word in words:
            found = (*(f" {word}" in each for each in names), *(word in each for each in places))
            if not any(found):
                return None
            total += _MATCH_COSTS[found.index(True)]
        exact = sorted(title.rstrip("…").split()) == sorted(words)
        return 0 if exact else total


class CommandSearch(QFrame):
    """The popup that Ctrl+K opens. `listing` gives each command with its menus' titles."""

    def __init__(self, window: QWidget, listing: Callable[[QObject], Listing]) -> None:
        super().__init__(window, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setObjectName("search")
        self.setStyleSheet(
            f"#search {{ background: {THEME.panel}; border: 1px solid {THEME.faint}; }}"
            f"QTreeView {{ background: {THEME.panel}; }} QLineEdit {{ padding: 5px; }}"
        )
        self._window, native = window, QKeySequence.SequenceFormat.NativeText
        self._entries = [
            _Entry(
                plain_title(action.text()),
                " > ".join(map(plain_title, path)),
                action.shortcut().toString(native),
                action,
            )
            for path, action in listing(self)
            if action.isVisible()
        ]
        self._found: list[_Entry] = []
        self.field = QLineEdit(placeholderText="Type a command, such as: orbit")
        self.field.setAccessibleName("Search commands")
        self.field.installEventFilter(self)
        self.field.textChanged.connect(self._filter)
        self.list = QTreeWidget(columnCount=3)
        self.list.setRootIsDecorated(False)
        self.list.setHeaderHidden(True)
        self.list.setAccessibleName("Commands")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setUniformRowHeights(True)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.setColumnWidth(1, 190)
        self.list.setColumnWidth(2, 100)
        self.list.itemClicked.connect(self._run)
        self.footer = label(role="quiet")
        self.footer.setAlignment(Qt.AlignmentFlag.AlignTop)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(8, 8, 8, 8)
        for widget in (self.field, self.list, self.footer):
            layout.addWidget(widget)
        self.setFixedSize(600, 380)
        self.move(window.mapToGlobal(QPoint((window.width() - self.width()) // 2, 56)))
        self.field.setFocus()
        self._filter("")

    def _filter(self, text: str) -> None:
        words = text.casefold().split()
        ranks = [(rank, each) for each in self._entries if (rank := each.rank(words)) is not None]
        if words:
            ranks.sort(key=lambda pair: (pair[0], not pair[1].action.isEnabled()))
        self._found = [each for _, each in ranks]
        self.list.clear()
        self.list.addTopLevelItems([_row(each) for each in self._found])
        if first := self.list.topLevelItem(0):
            self.list.setCurrentItem(first)
        advice = "Up and Down choose, Enter runs, Esc closes"
        nothing = f"No command matches “{text.strip()[:40]}”. Try fewer or other words."
        self.footer.setText(advice if self._found else nothing)
        self.list.setVisible(bool(self._found))

    def _run(self, *_: object) -> None:
        if not self._found:
            return
        entry = self._found[self.list.currentIndex().row()]
        if not entry.action.isEnabled():
            self.footer.setText(f"{entry.title.rstrip('…')} does not apply just now")
            return
        # An entry of a changing menu belongs to this popup, and must last until it has run.
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)
        self.close()

        def run() -> None:
            entry.action.trigger()
            self.deleteLater()

        QTimer.singleShot(0, self._window, run)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        """Let the arrows and Enter work the list while the field has the focus."""
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        if event.key() in _LIST_KEYS:
            QApplication.sendEvent(self.list, event)
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._run()
        else:
            return False
        return True


def _row(entry: _Entry) -> QTreeWidgetItem:
    action = entry.action
    title = f"{entry.title}  ✓" if action.isChecked() else entry.title
    row = QTreeWidgetItem([title, entry.path, entry.keys])
    row.setTextAlignment(2, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
    for column, colour in enumerate((THEME.text, THEME.muted, THEME.muted)):
        row.setForeground(column, QColor(colour if action.isEnabled() else THEME.faint))
    return row
