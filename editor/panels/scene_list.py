"""The scene's objects, as a tree."""

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem, QVBoxLayout

from ...model.scene.objects import Kind
from ..style import icon
from ..widgets.form import tab_only
from ..workspace import Workspace
from .panel import Panel

_ICONS = {"cube": "cube-outline", "empty": "axis-arrow"}


class SceneList(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.tree = tab_only(QTreeWidget())
        self.tree.setHeaderHidden(True)
        self.tree.setIndentation(12)
        self.tree.setUniformRowHeights(True)
        self.tree.setAccessibleName("Scene")
        self.tree.currentItemChanged.connect(self._picked)
        self._listed: list[tuple[str, Kind, str | None]] = []
        self._items: dict[str | None, QTreeWidgetItem] = {}
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 0, 4, 0)
        layout.addWidget(self.tree)

    def refresh(self) -> None:
        listing = [(each.name, each.kind, each.parent) for each in self.workspace.scene]
        with QSignalBlocker(self.tree):
            if listing != self._listed:
                self._listed = listing
                self._rebuild()
            if item := self._items.get(self.workspace.selection.name):
                self.tree.setCurrentItem(item)

    def _rebuild(self) -> None:
        self.tree.clear()
        self._items = {name: QTreeWidgetItem([name]) for name, _, _ in self._listed}
        for name, kind, parent in self._listed:
            self._items[name].setIcon(0, icon(_ICONS[kind]))
            self._items.get(parent, self.tree.invisibleRootItem()).addChild(self._items[name])
        self.tree.setRootIsDecorated(any(parent for _, _, parent in self._listed))
        self.tree.expandAll()

    def _picked(self, item: QTreeWidgetItem | None) -> None:
        if item is not None:
            self.workspace.select_object(item.text(0))
