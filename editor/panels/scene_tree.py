"""The tree of the scene list: a row for each object, with its two switches."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QColor, QDropEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QTreeWidget, QTreeWidgetItem

from ...render.theme import THEME
from ..style import icon
from ..widgets.text import plain_tip

NAME, EYE, LOCK = range(3)
# For each switch, off and then on: its icon, and what a click on it does.
_SWITCHES = {
    EYE: (("eye-outline", "Hide"), ("eye-off-outline", "Show")),
    LOCK: (("lock-open-variant-outline", "Lock"), ("lock", "Unlock")),
}
_SWITCH_WIDTH = 20  # pixels
_OWN_NAME = Qt.ItemDataRole.UserRole
_FLAGS = QTreeWidgetItem().flags() | Qt.ItemFlag.ItemIsEditable
_ROWS_AT_ONCE = 600  # that are made in one turn of the event loop
_MOST_TAKEN_OUT = 200  # rows. Each moves all those after it, so more are quicker to make again.


class Listing(NamedTuple):
    """Where an object's row lies, and what it shows beside the name."""

    parent: str | None
    icon: str
    hidden: bool
    locked: bool
    lacks_file: bool


class SceneTree(QTreeWidget):
    """It reports clicks and drops, and leaves it to the scene to change its rows."""

    dropped = Signal(object)  # the name of the new parent of the selected objects, or None
    switched = Signal(str, int)

    def __init__(self) -> None:
        super().__init__(columnCount=3)
        self.rows: dict[str, QTreeWidgetItem] = {}
        self._listed: dict[str, Listing] = {}  # in the order of the rows
        self._unfolded: dict[str, bool] = {}  # as the user left them
        self.setHeaderHidden(True)
        self.setIndentation(12)
        self.setUniformRowHeights(True)
        self.setExpandsOnDoubleClick(False)
        self.setAccessibleName("Scene")
        self.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        header = self.header()
        header.setStretchLastSection(False)
        header.setMinimumSectionSize(_SWITCH_WIDTH)
        header.setDefaultSectionSize(_SWITCH_WIDTH)
        header.setResizeContentsPrecision(0)  # only the rows in sight
        # The switches come first, so that long names cannot hide them.
        header.moveSection(NAME, LOCK)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        for signal in (self.expanded, self.collapsed, self.verticalScrollBar().valueChanged):
            signal.connect(self.fit_names)

    def show_rows(self, wanted: Mapping[str, Listing], folded: set[str]) -> bool:
        """Change the rows that differ from those wanted, which list parents before children.

        Returns False if so many are missing that it must be called again. The rows of `folded`
        start out closed, unless the user has opened them. No row stays selected.
        """
        parents = self.rows.keys() & {each.parent for each in self._listed.values()}
        self._unfolded |= {name: self.rows[name].isExpanded() for name in parents}
        self.clearSelection()  # Qt would go through all of it for each row that comes or goes.
        self._take_out_misplaced(wanted)
        listed, counts, made = dict[str, Listing](), dict[str | None, int](), 0
        # Qt's cost for adding rows is by the call, so those that lie together go in as one run.
        runs = dict[tuple[str | None, int], list[QTreeWidgetItem]]()
        for name, listing in wanted.items():
            place = counts.get(listing.parent, 0)
            if name not in self.rows:
                if (made := made + 1) > _ROWS_AT_ONCE:
                    continue
                _dress(self.rows.setdefault(name, _new_row(name)), name, listing)
                run = runs.pop((listing.parent, place), [])
                runs[listing.parent, place + 1] = run
                run.append(self.rows[name])
            elif listing != self._listed[name]:
                _dress(self.rows[name], name, listing)
            listed[name], counts[listing.parent] = listing, place + 1
        for (parent, end), run in runs.items():
            above = self.rows[parent] if parent else self.invisibleRootItem()
            above.insertChildren(end - len(run), run)
        self._listed = listed
        self.setRootIsDecorated(len(counts) > 1)
        for name in self.rows.keys() & counts.keys():
            self.rows[name].setExpanded(self._unfolded.get(name, name not in folded))
        self.fit_names()
        return made <= _ROWS_AT_ONCE

    def _take_out_misplaced(self, wanted: Mapping[str, Listing]) -> None:
        """Those that stay have the parents and the order that are wanted."""
        gone, changed = dict[str, None](), 0
        for name, old in self._listed.items():
            new = wanted.get(name)
            if old.parent in gone or new is None or new.parent != old.parent:
                gone[name] = None
            changed += new != old
        kept = [name for name in self._listed if name not in gone]
        in_order = kept == [x for x in wanted if x in self._listed and x not in gone]
        if not in_order or max(len(gone), changed) > _MOST_TAKEN_OUT:
            self.rows.clear()
            self.clear()
            return
        for name in reversed(gone):
            row = self.rows.pop(name)
            (row.parent() or self.invisibleRootItem()).removeChild(row)

    @property
    def selected_names(self) -> list[str]:
        """The names in the selected rows."""
        return list(map(name_in, self.selectedItems()))

    def select(self, names: Sequence[str]) -> None:
        """Select those of some rows that it has. The last becomes the current one."""
        chosen, ranges = set(names), QItemSelection()
        # Qt compares every range with every other, so rows that lie together make one range.
        runs = groupby(self._listed.items(), lambda x: x[0] in chosen and (x[1].parent,))
        for run in (list(run) for is_chosen, run in runs if is_chosen):
            first, last = (self.rows[run[end][0]] for end in (0, -1))
            ranges.select(self.indexFromItem(first), self.indexFromItem(last, LOCK))
        if active := self.rows.get(names[-1]):
            sideways = self.horizontalScrollBar().value()
            self.setCurrentItem(active)
            self.horizontalScrollBar().setValue(sideways)  # A long name would hide the switches.
        self.selectionModel().select(ranges, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def fit_names(self) -> None:
        """Give every name its whole width. The list scrolls sideways rather than cut one."""
        room = self.viewport().width() - 2 * _SWITCH_WIDTH
        self.setColumnWidth(NAME, max(self.sizeHintForColumn(NAME), room))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """A click on a switch works it, and selects nothing."""
        place = event.position().toPoint()
        item, column = self.itemAt(place), self.columnAt(place.x())
        if item and column != NAME and event.button() == Qt.MouseButton.LeftButton:
            self.switched.emit(name_in(item), column)
        else:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """On a switch, it is a second click."""
        if self.columnAt(event.position().toPoint().x()) == NAME:
            super().mouseDoubleClickEvent(event)
        else:
            self.mousePressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Give the names the new width."""
        super().resizeEvent(event)
        self.fit_names()

    def dropEvent(self, event: QDropEvent) -> None:
        """Say which parent the rows were dropped on or under."""
        target = self.itemAt(event.position().toPoint())
        is_beside = self.dropIndicatorPosition() != QAbstractItemView.DropIndicatorPosition.OnItem
        target = target.parent() if target and is_beside else target
        event.setDropAction(Qt.DropAction.IgnoreAction)
        self.dropped.emit(target and name_in(target))


def name_in(row: QTreeWidgetItem) -> str:
    """The name of a row's object, whatever has been typed over it."""
    return row.data(NAME, _OWN_NAME)


def _new_row(name: str) -> QTreeWidgetItem:
    row = QTreeWidgetItem([name])
    row.setData(NAME, _OWN_NAME, name)
    row.setFlags(_FLAGS)
    return row


def _dress(row: QTreeWidgetItem, name: str, listing: Listing) -> None:
    lost, muted = listing.lacks_file, QColor(THEME.muted) if listing.hidden else None
    row.setIcon(NAME, icon("alert-outline", THEME.error) if lost else icon(listing.icon))
    row.setToolTip(NAME, plain_tip(f"{name}\nIts file is missing" if lost else name, as_is=True))
    row.setData(NAME, Qt.ItemDataRole.ForegroundRole, muted)
    for column, on in ((EYE, listing.hidden), (LOCK, listing.locked)):
        picture, action = _SWITCHES[column][on]
        row.setIcon(column, icon(picture, THEME.text if on else THEME.faint))
        row.setToolTip(column, action)
