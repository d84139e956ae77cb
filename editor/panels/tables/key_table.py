"""The table of one track's keys, which shares its selection with the workspace."""

import numpy as np
from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QAbstractItemView,
    QApplication,
    QHeaderView,
    QTableView,
    QWidget,
)

from ....model import TrackId
from ....model.analysis.problem import key_classes
from ....model.scene.channels import Channel
from ...state.keying import visit
from ...state.selection import NO_KEYS, key_noun, sorted_union
from ...state.verdicts import marked_problems
from ...state.workspace import Workspace
from ...widgets.form import advice_label, lay_out_column
from ...widgets.mouse import Key
from ...widgets.text import mark_refusal
from ..panel import Panel
from .key_model import KeyDelegate, KeyModel
from .key_rows import CLASS, COLUMNS, FIRST_VALUE, MODE, NUMBER, KeyRows

ROW_HEIGHT = 21
_MOST_RUNS = 50  # separate runs of selected rows that Qt is told of
_ADVICE = {
    "position": "No path yet. Ctrl+click on empty space in the viewport to start one.",
    "rotation": "No rotation keys yet. Drag the cube to turn it, which sets a key at the playhead.",
}
_OWN_KEYS = (Key.Key_Backspace, Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down)


class _View(QTableView):
    def event(self, event: QEvent) -> bool:
        """Arrows and digits belong to the table while it has the focus."""
        if (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and (event.key() in _OWN_KEYS or event.text().isdigit())
        ):
            event.accept()
            return True
        return super().event(event)

    def closeEditor(self, editor: QWidget, hint: QAbstractItemDelegate.EndEditHint) -> None:
        """What was refused stays open, to be corrected, unless the user has left it."""
        model = self.model()
        assert isinstance(model, KeyModel)
        reason, model.refusal = model.refusal, ""
        if reason and editor.hasFocus():
            mark_refusal(editor, reason)
        else:
            super().closeEditor(editor, hint)


class KeyTable(Panel):
    """One track's keys as a table, whose selection follows the workspace's."""

    def __init__(self, workspace: Workspace, channel: Channel) -> None:
        super().__init__(workspace, workspace.proposal_changed)
        self.channel, self.with_handles = channel, True
        self.model, self.view = KeyModel(workspace, self), _View(showGrid=False)
        self._advice, self._syncing = advice_label(), False
        self._advice.setContentsMargins(11, 6, 10, 6)
        self._set_up_view()
        lay_out_column(self, self.view, self._advice)

    def _set_up_view(self) -> None:
        view, header = self.view, self.view.horizontalHeader()
        view.setModel(self.model)
        view.setItemDelegate(KeyDelegate(self.model))
        view.setAccessibleName("Control points" if self.channel == "position" else "Keys")
        view.setTabKeyNavigation(False)  # or Tab could never leave it
        view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        view.setEditTriggers(view.editTriggers() | QAbstractItemView.EditTrigger.SelectedClicked)
        view.verticalHeader().hide()
        view.verticalHeader().setMinimumSectionSize(ROW_HEIGHT)
        view.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        # A header that shares the selection walks every selected row to decide how it looks.
        header.setSelectionModel(QItemSelectionModel(self.model, header))
        header.setSectionsClickable(False)
        header.setMinimumSectionSize(20)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        for column in (NUMBER, MODE, CLASS):
            header.setSectionResizeMode(column, QHeaderView.ResizeMode.Fixed)
        view.selectionModel().selectionChanged.connect(self._rows_selected)

    def refresh(self) -> None:
        """Show the active object's track, as proposed if it is, or advice if it has none."""
        workspace, name = self.workspace, self.workspace.selection.name
        obj = workspace.shown_scene[name] if name and name in workspace.shown_scene else None
        track = obj.track(self.channel) if obj else None
        if workspace.previewing and (shown := self.model.rows) and shown.track is track:
            return  # The drag is of something else.
        self.view.setVisible(track is not None)
        self._advice.setVisible(track is None)
        self._syncing = True
        if obj is None or track is None:
            other = f"No {key_noun(self.channel)}s yet. A ◇ in the inspector sets one."
            self._advice.setText(_ADVICE.get(self.channel, other))
            self.model.show_rows(None)
        else:
            handles = self.with_handles and self.channel == "position"
            classes = key_classes(track, marked_problems(workspace, self.channel))
            played, which = workspace.shown_evaluator[obj.name], TrackId(obj.name, self.channel)
            rows = KeyRows(played, which, track, handles, workspace.rotations, classes)
            self.model.show_rows(rows)
            widest = {NUMBER: f"{len(track):02}", MODE: "catmull-rom", CLASS: "Class"}
            for column, text in widest.items():
                self.view.setColumnWidth(column, self.fontMetrics().horizontalAdvance(text) + 10)
            for column in range(FIRST_VALUE, MODE):
                self.view.setColumnHidden(column, column - FIRST_VALUE >= track.values.shape[1])
            self._show_selection(rows)
        self._syncing = False

    def _selected_keys(self, rows: KeyRows) -> np.ndarray:
        spans = self.view.selectionModel().selection().toList()
        ends = ((rows.owner(span.top()), rows.owner(span.bottom())) for span in spans)
        return sorted_union(NO_KEYS, *(np.arange(first, last + 1) for first, last in ends))

    def _show_selection(self, rows: KeyRows) -> None:
        keys = self.workspace.selection.keys_of(self.channel)
        # Qt looks through every range of its selection for each cell, so it gets only so many.
        ends = np.flatnonzero(np.diff(keys, append=-1) != 1)[:_MOST_RUNS]
        self.model.also_selected = keys[ends[-1] + 1 :] if len(ends) else NO_KEYS
        keys = keys[: len(keys) - len(self.model.also_selected)]
        if np.array_equal(keys, self._selected_keys(rows)):
            return
        selection, index = QItemSelection(), self.model.index
        for start, end in zip(np.append(0, ends + 1), ends, strict=False):
            first, last = rows.key_rows[keys[[start, end]]].tolist()
            selection.select(index(first, 0), index(last, COLUMNS - 1))
        self.view.selectionModel().select(
            selection, QItemSelectionModel.SelectionFlag.ClearAndSelect
        )
        if len(keys):
            # Until its next layout, the view cannot scroll to rows that have just been added.
            self.view.updateGeometries()
            for row in rows.key_rows[keys[[-1, 0]]].tolist():
                self.view.scrollTo(index(row, 0))

    def _rows_selected(self) -> None:
        rows = self.model.rows
        if rows is None or self._syncing:
            return
        keys = self._selected_keys(rows)
        if QApplication.keyboardModifiers() & Qt.KeyboardModifier.ControlModifier:
            keys = sorted_union(keys, self.model.also_selected)
        if len(keys) == 1 and self.channel != "position":
            # The inspector shows these channels at the playhead.
            visit(self.workspace, rows.which, int(keys[0]))
        else:
            self.workspace.select(self.channel, keys)
