"""The scene's objects, as a tree in which they are picked, named, hidden, locked and parented."""

from functools import partial
from operator import attrgetter

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QPoint, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QColor, QDropEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QLineEdit,
    QTreeWidget,
    QTreeWidgetItem,
)

from ...model import SceneObject, edits
from ...model.scene.kinds import KINDS
from ...model.scene.models import parts_of_models
from ...render.theme import THEME
from ..state.workspace import Workspace
from ..style import icon
from ..widgets.form import advice_label, lay_out_column
from ..widgets.text import plain_tip
from .panel import Panel

NAME, EYE, LOCK = range(3)
# For each switch, off and then on: its icon, and what a click on it does.
_SWITCHES = {
    EYE: (("eye-outline", "Hide"), ("eye-off-outline", "Show")),
    LOCK: (("lock-open-variant-outline", "Lock"), ("lock", "Unlock")),
}
_SWITCH_WIDTH = 20  # pixels
_EMPTY = "Add an object with +, or drop a file on the window."
_OWN_NAME = Qt.ItemDataRole.UserRole


class _Tree(QTreeWidget):
    """A tree that reports clicks and drops, and leaves it to the scene to change its rows."""

    dropped = Signal(object)  # the name of the new parent of the selected objects, or None
    switched = Signal(str, int)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = event.position().toPoint()
        item, column = self.itemAt(place), self.columnAt(place.x())
        if item and column != NAME and event.button() == Qt.MouseButton.LeftButton:
            self.switched.emit(item.data(NAME, _OWN_NAME), column)
        else:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.columnAt(event.position().toPoint().x()) == NAME:
            super().mouseDoubleClickEvent(event)
        else:
            self.mousePressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_names()

    def fit_names(self) -> None:
        """Give every name its whole width. The list scrolls sideways rather than cut one."""
        room = self.viewport().width() - 2 * _SWITCH_WIDTH
        self.setColumnWidth(NAME, max(self.sizeHintForColumn(NAME), room))

    def dropEvent(self, event: QDropEvent) -> None:
        target = self.itemAt(event.position().toPoint())
        if (
            target
            and self.dropIndicatorPosition() != QAbstractItemView.DropIndicatorPosition.OnItem
        ):
            target = target.parent()
        event.setDropAction(Qt.DropAction.IgnoreAction)
        self.dropped.emit(target and target.data(NAME, _OWN_NAME))


class SceneList(Panel):
    """The tree of objects."""

    menu_wanted = Signal(str)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.tree = tree = _Tree(columnCount=3)
        self.items: dict[str | None, QTreeWidgetItem] = {}
        self._listed: list[object] | None = None
        self._unfolded: dict[str | None, bool] = {}  # as the user left them
        tree.setHeaderHidden(True)
        tree.setIndentation(12)
        tree.setUniformRowHeights(True)
        tree.setExpandsOnDoubleClick(False)
        tree.setAccessibleName("Scene")
        tree.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        header = tree.header()
        header.setStretchLastSection(False)
        header.setMinimumSectionSize(_SWITCH_WIDTH)
        header.setDefaultSectionSize(_SWITCH_WIDTH)
        header.setResizeContentsPrecision(0)  # only the rows in sight
        # The switches come first, so that long names cannot hide them.
        header.moveSection(NAME, LOCK)
        tree.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        for signal in (tree.expanded, tree.collapsed, tree.verticalScrollBar().valueChanged):
            signal.connect(tree.fit_names)
        tree.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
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
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._select_first_match)
        self._advice = advice_label()
        lay_out_column(self, self.search, self._advice, tree, margins=(4, 2, 4, 0), spacing=2)

    def refresh(self) -> None:
        """Build the tree again if any row has changed, and mark the active object."""
        workspace = self.workspace
        shown = attrgetter("name", "kind", "parent", "hidden", "locked")
        listing: list[object] = [(shown(x), workspace.lacks_geometry(x)) for x in workspace.scene]
        with QSignalBlocker(self.tree):
            if listing != self._listed:
                self._listed = listing
                self._rebuild()
            if item := self.items.get(workspace.selection.name):
                self._mark_selected(item)

    def start_renaming(self) -> None:
        """Open the active object's name for typing."""
        self.refresh()
        self.tree.editItem(self.items[self.workspace.selection.name])

    def _rebuild(self) -> None:
        """Make the rows of the tree, or during a search a flat list of those that match."""
        scene, tree, bar = self.workspace.scene, self.tree, self.tree.verticalScrollBar()
        self._unfolded |= {x: row.isExpanded() for x, row in self.items.items() if row.childCount()}
        scrolled, words = bar.value(), self.search.text().casefold().split()
        tree.clear()
        self.items = {}
        for each in scene.family(None):
            item = self.items[each.name] = self._item(each)
            above = None if words else each.parent
            self.items.get(above, tree.invisibleRootItem()).addChild(item)
            if not all(word in each.name.casefold() for word in words):
                item.setHidden(True)
        for model in set(parts_of_models(scene).values()):
            self._unfolded.setdefault(model, False)
            self.items[model].setIcon(NAME, icon(KINDS["mesh"].icon))
        tree.setRootIsDecorated(not words and any(each.parent for each in scene))
        tree.expandAll()
        for name in self._unfolded.keys() & self.items.keys():
            self.items[name].setExpanded(self._unfolded[name])
        tree.fit_names()
        bar.setValue(scrolled)
        self._advice.setText("No object has such a name." if self.items else _EMPTY)
        self._advice.setVisible(self._first_match() is None)

    def _first_match(self) -> str | None:
        return next((name for name, item in self.items.items() if not item.isHidden()), None)

    def _filter(self) -> None:
        self._listed = None
        self.refresh()

    def _select_first_match(self) -> None:
        if name := self._first_match():
            self.workspace.select_object(name)
            self.search.clearFocus()

    def _item(self, obj: SceneObject) -> QTreeWidgetItem:
        item, lost = QTreeWidgetItem([obj.name]), self.workspace.lacks_geometry(obj)
        item.setData(NAME, _OWN_NAME, obj.name)
        item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
        item.setIcon(NAME, icon("alert-outline", THEME.error) if lost else icon(obj.traits.icon))
        tip = f"{obj.name}\nIts file is missing" if lost else obj.name
        item.setToolTip(NAME, plain_tip(tip, as_is=True))
        if obj.hidden:
            item.setForeground(NAME, QColor(THEME.muted))
        for column, on in ((EYE, obj.hidden), (LOCK, obj.locked)):
            picture, action = _SWITCHES[column][on]
            item.setIcon(column, icon(picture, THEME.text if on else THEME.faint))
            item.setToolTip(column, action)
        return item

    def _selected_names(self) -> list[str]:
        return [each.data(NAME, _OWN_NAME) for each in self.tree.selectedItems()]

    def _mark_selected(self, active: QTreeWidgetItem) -> None:
        """Show the workspace's selection, unless the tree does already, as after a click in it."""
        tree, names = self.tree, self.workspace.selection.names
        if set(self._selected_names()) == set(names):
            return
        chosen = QItemSelection()
        for index in (tree.indexFromItem(self.items[name]) for name in names):
            chosen.select(index, index.siblingAtColumn(LOCK))
        sideways = tree.horizontalScrollBar().value()
        tree.setCurrentItem(active)
        tree.horizontalScrollBar().setValue(sideways)  # A long name would push the switches out.
        tree.selectionModel().select(chosen, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _picked(self) -> None:
        """Select what the tree has selected. Its current row is the active object."""
        current = self.tree.currentItem()
        active = current and current.data(NAME, _OWN_NAME)
        names = [each for each in self._selected_names() if each in self.workspace.scene]
        self.workspace.select_objects(
            sorted(names or self.workspace.selection.names, key=lambda name: name == active)
        )

    def _renamed(self, item: QTreeWidgetItem) -> None:
        name, new_name = item.data(NAME, _OWN_NAME), item.text(NAME).strip()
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
