"""The list of every jolt in the scene."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QAbstractItemView, QListWidget, QListWidgetItem, QVBoxLayout

from ...model import Problem, find_problems
from ..widgets.marks import mark_icon
from ..widgets.text import label, sentence
from ..workspace import Workspace
from .panel import Panel

MOST_ROWS = 500
_ALL_CLEAR = "No jolts. Any jump in velocity or acceleration will be listed here."


class Problems(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.problems: list[Problem] = []
        self._texts: list[str] | None = None
        self.list = QListWidget()
        self.list.setUniformItemSizes(True)
        self.list.setAccessibleName("Problems")
        self.list.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.list.itemClicked.connect(self._visit)
        self.list.itemActivated.connect(self._visit)
        self._all_clear = label(
            _ALL_CLEAR,
            "quiet",
            wrap=True,
        )
        self._all_clear.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._all_clear.setContentsMargins(7, 4, 4, 0)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 0, 4, 6)
        layout.addWidget(self.list, 1)
        layout.addWidget(self._all_clear, 1)

    def refresh(self) -> None:
        self.problems = find_problems(self.workspace.scene)[:MOST_ROWS]
        texts = [_text(problem) for problem in self.problems]
        with QSignalBlocker(self.list):
            if texts != self._texts:
                self._texts = texts
                self.list.clear()
                for problem, text in zip(self.problems, texts, strict=True):
                    QListWidgetItem(mark_icon(problem.smoothness), text, self.list)
        self.list.setVisible(bool(texts))
        self._all_clear.setVisible(not texts)

    def _visit(self, item: QListWidgetItem) -> None:
        problem = self.problems[self.list.row(item)]
        self.workspace.visit(problem.track, problem.key)


def _text(problem: Problem) -> str:
    facts = problem.size_text, f"{problem.time:.2f} s", problem.track.name
    return f"{sentence(problem.kind)}\n{' · '.join(facts)}"
