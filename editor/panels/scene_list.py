"""The scene's objects, as a tree in which they are picked, named, hidden, locked and parented."""

from functools import partial

from PySide6.QtCore import QPoint, QSignalBlocker, Signal
from PySide6.QtWidgets import QLineEdit, QTreeWidgetItem

from ...model import edits
from ...model.scene.kinds import KINDS
from ...model.scene.models import parts_of_models
from ...render.theme import THEME
from ..state.workspace import Workspace
from ..style import icon
from ..widgets.form import advice_label, lay_out_column
from .panel import Panel
from .scene_tree import EYE, NAME, Listing, SceneTree, name_in

_EMPTY = "Add an object with +, or drop a file on the window."


class SceneList(Panel):
    """The tree of objects."""

    menu_wanted = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.tree = tree = SceneTree()
        self._wanted: dict[str, Listing] = {}
        self._listed: object = None  # all that `_wanted` was made from
        self._is_complete = False  # whether the tree has all those rows
        self._marked: list[str] | None = None  # the selection that the tree is known to show
        tree.itemSelectionChanged.connect(self._picked)
        tree.itemPressed.connect(self._picked)
        tree.itemChanged.connect(self._renamed)
        tree.switched.connect(self._switch)
        tree.dropped.connect(self._set_parent)
        tree.customContextMenuRequested.connect(self._pop_up)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.setAccessibleName("Search objects")
        self.search.addAction(
            icon("magnify", THEME.muted), QLineEdit.ActionPosition.LeadingPosition
        )
        self.search.textChanged.connect(lambda: self.refresh())
        self.search.returnPressed.connect(self._select_first_match)
        self._advice = advice_label()
        lay_out_column(self, self.search, self._advice, tree, margins=(4, 2, 4, 0), spacing=2)

    def refresh(self) -> None:
        """Change the rows that differ from the scene, and mark the selected objects."""
        workspace, tree, words = self.workspace, self.tree, self.search.text().casefold().split()
        outline, names = workspace.scene.outline, workspace.selection.names
        if (listed := (outline, workspace.geometries, words)) != self._listed:
            self._listed, self._wanted, self._is_complete = listed, self._listings(words), False
            self._advice.setText("No object has such a name." if outline.entries else _EMPTY)
            self._advice.setVisible(not self._wanted)
        with QSignalBlocker(tree):
            if not self._is_complete:
                models = set(parts_of_models(workspace.scene).values())
                self._is_complete, self._marked = tree.show_rows(self._wanted, models), None
            if not self._is_complete:
                self.mark_stale()
            elif names and names != self._marked:
                tree.select(names)
                self._marked = names

    def start_renaming(self) -> None:
        """Open the active object's name for typing."""
        if self.workspace.active_name not in self._wanted:
            self.search.clear()
        self.refresh()
        while not self._is_complete:
            self.refresh()
        self.tree.editItem(self.tree.rows[self.workspace.active_name])

    def _listings(self, words: list[str]) -> dict[str, Listing]:
        """The rows of the tree, or during a search a flat list of those that match."""
        scene = self.workspace.scene
        missing = scene.outline.assets.difference(self.workspace.geometries)
        models, entries = set(parts_of_models(scene).values()), scene.outline.by_name
        names = scene.outline.parents_first
        for word in words:
            names = [name for name in names if word in name.casefold()]
        return {
            each.name: Listing(
                None if words else each.parent,
                KINDS["mesh" if each.name in models else each.kind].icon,
                each.hidden,
                each.locked,
                bool(missing) and each.asset in missing,
            )
            for each in map(entries.__getitem__, names)
        }

    def _select_first_match(self) -> None:
        if name := next(iter(self._wanted), None):
            self.workspace.select_object(name)
            self.search.clearFocus()

    def _picked(self) -> None:
        """Select what the tree has selected. Its current row is the active object."""
        current, known = self.tree.currentItem(), self.workspace.scene.by_name
        active = current and name_in(current)
        picked = [each for each in self.tree.selected_names if each in known]
        names = sorted(picked or self.workspace.selection.names, key=lambda name: name == active)
        # Marking them again would move the row from which Shift selects.
        self._marked = names if picked else None
        self.workspace.select_objects(names)

    def _renamed(self, item: QTreeWidgetItem) -> None:
        name, new_name = name_in(item), item.text(NAME).strip()
        with QSignalBlocker(self.tree):
            item.setText(NAME, name)
        if self.workspace.apply("Rename", partial(edits.rename, name=name, new_name=new_name)):
            self.workspace.select_object(new_name)

    def _switch(self, name: str, column: int) -> None:
        self.workspace.toggle_flag(name, "hidden" if column == EYE else "locked")

    def _set_parent(self, parent: str | None) -> None:
        time, names = self.workspace.clock.time, self.workspace.selection.names
        self.workspace.apply(
            "Set parent", partial(edits.set_parents, names=names, parent=parent, time=time)
        )

    def _pop_up(self, place: QPoint) -> None:
        self.menu_wanted.emit("listed" if self.tree.itemAt(place) else "add")
