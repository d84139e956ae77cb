"""What all panels share: they catch up with the workspace only when they can be seen."""

from PySide6.QtCore import QEvent, QObject, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ..state.beat import READING_MS, BeatTimer
from ..state.workspace import Workspace

_PRESSES = QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick, QEvent.Type.KeyPress


class Panel(QWidget):
    """A widget that refreshes soon after the workspace changes, but only while it is visible."""

    busy_interval_ms = READING_MS  # between refreshes during a drag or playback

    def __init__(self, workspace: Workspace, *also_on: SignalInstance) -> None:
        super().__init__()
        self.workspace = workspace
        self._timer = BeatTimer(self)
        self._timer.due.connect(self.refresh)
        always = workspace.scene_changed, workspace.selection_changed, workspace.document_changed
        for signal in (*always, *also_on):
            signal.connect(self.mark_stale)

    def refresh(self) -> None:
        """Show the workspace as it is now."""
        raise NotImplementedError

    def mark_stale(self) -> None:
        """Have `refresh` called once the pending events are handled."""
        if not self.isVisible():
            return
        if self.workspace.previewing or self.workspace.clock.playing:
            self._timer.await_beat(self.busy_interval_ms)
        else:
            self._timer.await_turn()

    def showEvent(self, event: QShowEvent) -> None:
        """Catch up with what happened while it was hidden."""
        self.refresh()
        if handle := self.window().windowHandle():
            handle.installEventFilter(self)
        super().showEvent(event)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        """Refresh before any press in the window, which must act on the scene as it is."""
        if event.type() in _PRESSES and self._timer.isActive():
            self._timer.stop()
            self.refresh()
        return False
