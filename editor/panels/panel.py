"""What all panels share: they catch up with the workspace only when they can be seen."""

from PySide6.QtCore import QEvent, QObject, SignalInstance
from PySide6.QtGui import QMouseEvent, QShowEvent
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
        self._missed_changes = True  # while it was hidden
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
            self._missed_changes = True
        elif self.workspace.previewing or self.workspace.clock.playing:
            self._timer.await_beat(self.busy_interval_ms)
        else:
            self._timer.await_turn()

    def showEvent(self, event: QShowEvent) -> None:
        """Catch up at once with what it missed. A change of layout hides all panels briefly."""
        missed, self._missed_changes = self._missed_changes, False
        if missed:
            self.refresh()
        else:
            self.mark_stale()
        if handle := self.window().windowHandle():
            handle.installEventFilter(self)
        super().showEvent(event)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        """Refresh before a key or a click on it, which must act on the scene as it is."""
        if event.type() in _PRESSES and self._timer.isActive() and self._may_receive(event):
            self._timer.stop()
            self.refresh()
        return False

    def _may_receive(self, press: QEvent) -> bool:
        if not isinstance(press, QMouseEvent):
            return True
        return self.rect().contains(self.mapFromGlobal(press.globalPosition().toPoint()))
