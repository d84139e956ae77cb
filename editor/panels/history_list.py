"""Every undo step. A click goes back or forth to one."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QColor

from ...render.theme import THEME
from ..state.workspace import Workspace
from ..widgets.form import TextList, advice_label, lay_out_column
from ..widgets.text import finish_typing
from .panel import Panel


class HistoryList(Panel):
    """The list of undo steps, with those that are undone in italics."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.list = TextList("Undo steps")
        self.list.currentRowChanged.connect(self._go_to)
        self._advice = advice_label("Each edit appears here. Click one to go back to it.")
        self._shown: tuple[object, ...] = ()
        lay_out_column(self, self.list, self._advice, margins=(4, 4, 4, 4), stretched=self.list)

    def refresh(self) -> None:
        """List the steps, and mark the present one."""
        history = self.workspace.document.history
        texts = ["Start", *history.labels]
        if self._shown == (state := (texts, history.place, THEME.muted)):
            return
        self._shown = state
        self._advice.setVisible(len(texts) == 1)
        with QSignalBlocker(self.list):
            self.list.show_texts(texts)
            for row in range(len(texts)):
                item, undone = self.list.item(row), row > history.place
                font = item.font()
                font.setItalic(undone)
                item.setFont(font)
                item.setData(
                    Qt.ItemDataRole.ForegroundRole, QColor(THEME.muted) if undone else None
                )
            self.list.setCurrentRow(history.place)

    def _go_to(self, row: int) -> None:
        if row >= 0:
            finish_typing(self.window())
            self.workspace.go_to_step(row)
