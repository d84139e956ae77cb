"""The dock that holds the table of control points and the table of keys."""

from PySide6.QtWidgets import (
    QStackedWidget,
    QWidget,
)

from ....model.scene.channels import CHANNELS
from ...state.workspace import Workspace
from ...widgets.dock import TabbedDock
from ...widgets.form import Choice, check_box
from ...wording import channel_title
from .key_table import KeyTable

_KEYED = [each for each in CHANNELS if each != "position"]  # which has a tab of its own


class Tables(TabbedDock):
    """The dock with one table for the path and one for any other track."""

    def __init__(self, workspace: Workspace) -> None:
        self.welds, self.keys = KeyTable(workspace, "position"), KeyTable(workspace, "rotation")
        pages: dict[str, QWidget] = {"Control points": self.welds, "Keys": self.keys}
        super().__init__("Control Points and Keys", pages)
        self._workspace = workspace
        self._handles = check_box("Handles", self._show_handles)
        self._handles.setChecked(True)
        self._channel = Choice("Track", [channel_title(channel) for channel in _KEYED])
        self._channel.setProperty("quiet", True)
        self._channel.currentIndexChanged.connect(self._show_channel)
        options = QStackedWidget()
        options.addWidget(self._handles)
        options.addWidget(self._channel)
        self.header.insertWidget(2, options)
        self.tabs.currentChanged.connect(options.setCurrentIndex)
        workspace.selection_changed.connect(self._follow_selection)

    def copy_state_from(self, other: "Tables") -> None:
        """Show what another window's tables show."""
        if self._handles.isChecked() != other._handles.isChecked():
            self._handles.click()
        self._channel.setCurrentIndex(other._channel.currentIndex())

    def _show_handles(self, shown: bool) -> None:
        self.welds.with_handles = shown
        self.welds.mark_stale()

    def _show_channel(self, index: int) -> None:
        self.keys.channel = _KEYED[index]
        self.keys.mark_stale()

    def _follow_selection(self) -> None:
        selection = self._workspace.selection
        if len(selection.keys) and selection.channel in _KEYED:
            self._channel.setCurrentIndex(_KEYED.index(selection.channel))
