"""Every undo step. A click goes back or forth to one."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QListWidget, QVBoxLayout

from ...render.theme import THEME
from ..state.workspace import Workspace
from ..widgets.form import tab_only
from ..widgets.text import finish_typing, label
from .panel import Panel


class HistoryList(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.list = tab_only(QListWidget())
        self.list.setUniformItemSizes(True)
        self.list.setAccessibleName("Undo steps")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.currentRowChanged.connect(self._go_to)
        self._advice = label("Each edit appears here. Click one to go back to it.", "quiet", True)
        self._advice.setContentsMargins(4, 0, 4, 4)
        self._shown: tuple[object, ...] = ()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 4, 4, 4)
        layout.addWidget(self.list, 1)
        layout.addWidget(self._advice)

    def refresh(self) -> None:
        history = self.workspace.document.history
        texts = ["Start", *history.labels]
        if self._shown == (state := (texts, history.place, THEME.muted)):
            return
        self._shown = state
        self._advice.setVisible(len(texts) == 1)
        with QSignalBlocker(self.list):
            # Rows are reused, so that the list does not scroll away beneath a click.
            while self.list.count() > len(texts):
                self.list.takeItem(len(texts))
            self.list.addItems(texts[self.list.count() :])
            for row, text in enumerate(texts):
                item, undone = self.list.item(row), row > history.place
                font = item.font()
                font.setItalic(undone)
                item.setText(text)
                item.setFont(font)
                item.setData(
                    Qt.ItemDataRole.ForegroundRole, QColor(THEME.muted) if undone else None
                )
            self.list.setCurrentRow(history.place)

    def _go_to(self, row: int) -> None:
        if row >= 0:
            finish_typing(self.window())
            self.workspace.go_to_step(row)
