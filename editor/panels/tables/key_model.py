"""Presents the rows of a track to Qt's table view, and draws and edits its cells."""

from functools import cache
from typing import Any

from PySide6.QtCore import (
    QAbstractItemModel,
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QPointF,
    Qt,
    QTimer,
)
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QComboBox,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from ....model import WeldlineError
from ....render.theme import THEME
from ...state.selection import NO_KEYS
from ...state.workspace import Workspace
from ...widgets.form import ModeChoice
from ...widgets.marks import draw_mark
from .key_rows import CLASS, COLUMNS, FIRST_VALUE, MODE, KeyRows

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
Align = Qt.AlignmentFlag
_ROOT = QModelIndex()
_FIXED = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _FIXED | Qt.ItemFlag.ItemIsEditable
# As numbers, since Python's flags take longer to combine than a cell takes to draw.
_SELECTED, _FOCUSED = QStyle.StateFlag.State_Selected.value, QStyle.StateFlag.State_HasFocus.value


@cache
def _alignment(column: int) -> Align:
    return (Align.AlignRight if column < MODE else Align.AlignLeft) | Align.AlignVCenter


@cache
def _text_flags(column: int) -> int:
    return _alignment(column).value | Qt.TextFlag.TextDontClip.value


class KeyModel(QAbstractTableModel):
    """Qt's model of a `KeyRows`."""

    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self.rows: KeyRows | None = None
        self.also_selected = NO_KEYS  # beyond those that the view knows of
        self.refusal = ""  # why the last entry could not be used
        self._workspace = workspace

    def show_rows(self, rows: KeyRows | None) -> None:
        """Show other rows. If as many are of the same track, the view keeps its place."""
        if rows and self.rows and len(rows) == len(self.rows) and rows.which == self.rows.which:
            changed = rows.unlike(self.rows) if self._workspace.previewing else [0, len(rows) - 1]
            self.rows = rows
            if changed:
                first, last = self.index(min(changed), 0), self.index(max(changed), COLUMNS - 1)
                self.dataChanged.emit(first, last)
        else:
            self.beginResetModel()
            self.rows = rows
            self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        """The number of keys and handles."""
        return 0 if parent.isValid() else len(self.rows or ())

    def columnCount(self, parent: Index = _ROOT) -> int:
        """The same for every track; the view hides those that one lacks."""
        return COLUMNS

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole
    ) -> Any:
        """A column's title, alignment and colour."""
        if orientation != Qt.Orientation.Horizontal or self.rows is None:
            return None
        if role == Role.ForegroundRole and FIRST_VALUE <= section < MODE:
            return QColor(THEME.axes[section - FIRST_VALUE])
        if role == Role.TextAlignmentRole:
            return _alignment(section)
        return self.rows.title(section) if role == Role.DisplayRole else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        """Whether a cell can be edited. Those of a proposal cannot."""
        editable = self.rows and index.isValid() and self.rows.editable(index.row(), index.column())
        return _EDITABLE if editable and not self._workspace.proposal else _FIXED

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        """A cell's text: rounded to show, and exact to edit."""
        if self.rows and role in (Role.DisplayRole, Role.EditRole):
            return self.rows.text(index.row(), index.column(), exact=role == Role.EditRole)
        return None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        """Apply a typed value as an undo step, or note why it was refused."""
        rows = self.rows
        if rows is None or value == self.data(index, Role.EditRole):
            return False
        row, column = index.row(), index.column()
        title = {MODE: "mode", FIRST_VALUE - 1: "time"}.get(column, rows.which.channel)
        try:
            scene = rows.edited(self._workspace.scene, row, column, value)
        except WeldlineError as error:
            self.refusal = str(error)
            self._workspace.refused.emit(self.refusal)
            return False
        return self._workspace.apply(f"Set {title}", lambda _: scene)


class KeyDelegate(QStyledItemDelegate):
    """Draws the cells, and makes their editors."""

    def __init__(self, model: KeyModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        """Draw a cell's text, and the mark of a key's class."""
        # Qt's own painting would ask the model for eight roles a cell.
        rows, row, column = self._model.rows, index.row(), index.column()
        assert rows is not None
        smoothness, cell, state = rows.smoothness(row), option.rect, option.state.value
        more, box = self._model.also_selected, cell.adjusted(5, 0, -5, 0)
        selected = bool(state & _SELECTED)
        if len(more) and not selected:
            selected = more.take(more.searchsorted(key := rows.owner(row)), mode="clip") == key
        if selected:
            painter.fillRect(cell, QColor(THEME.selection))
        if state & _FOCUSED:
            painter.setPen(QColor(THEME.accent))
            painter.drawRect(cell.adjusted(0, 0, -1, -1))
        if column == CLASS and smoothness is not None:
            draw_mark(painter, QPointF(box.left() + 4, box.center().y() + 1), smoothness)
            box.setLeft(box.left() + 13)
        if text := rows.text(row, column):
            painter.setPen(
                QColor(THEME.muted if smoothness is None and not selected else THEME.text)
            )
            text = option.fontMetrics.elidedText(text, Qt.TextElideMode.ElideRight, box.width() + 8)
            painter.drawText(box, _text_flags(column), text)

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        """A menu for the mode, and a text field for a number."""
        if index.column() != MODE or self._model.rows is None:
            return QLineEdit(parent, alignment=Align.AlignRight)
        choice = ModeChoice(self._model.rows.track.MODES)
        choice.setParent(parent)
        choice.view().setMinimumWidth(130)
        choice.activated.connect(self._chosen)
        QTimer.singleShot(0, choice, choice.showPopup)
        return choice

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """Fill an editor once, when it opens."""
        # Qt calls this again whenever the table changes, which would wipe what is being typed.
        if not editor.property("filled"):
            editor.setProperty("filled", True)
            if isinstance(editor, ModeChoice) and (rows := self._model.rows):
                editor.show_mode(rows.track.mode(rows.owner(index.row())))
            else:
                super().setEditorData(editor, index)

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        """Hand on what was typed, or the term for the chosen mode."""
        if isinstance(editor, ModeChoice):
            model.setData(index, editor.mode.label)
        else:
            super().setModelData(editor, model, index)

    def _chosen(self) -> None:
        choice = self.sender()
        assert isinstance(choice, QComboBox)
        self.commitData.emit(choice)
        self.closeEditor.emit(choice)
