"""What all panels share: they catch up with the workspace only when they can be seen."""

from PySide6.QtCore import QEvent, QObject, QTimer, SignalInstance
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from ..state.workspace import Workspace

_PRESSES = QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick, QEvent.Type.KeyPress


class Panel(QWidget):
    # During a drag or playback, text need not change as often as the picture does.
    busy_interval_ms = 100

    def __init__(self, workspace: Workspace, *also_on: SignalInstance) -> None:
        super().__init__()
        self.workspace = workspace
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.refresh)
        for signal in (
            workspace.scene_changed,
            workspace.selection_changed,
            workspace.settled,
            *also_on,
        ):
            signal.connect(self.mark_stale)

    def refresh(self) -> None:
        raise NotImplementedError

    def mark_stale(self) -> None:
        busy = self.workspace.previewing or self.workspace.clock.playing
        if self.isVisible() and not (busy and self._timer.isActive()):
            self._timer.start(self.busy_interval_ms * busy)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
        if handle := self.window().windowHandle():
            handle.installEventFilter(self)
        super().showEvent(event)

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        """A press must act on the scene as it is, so it cannot wait for the timer."""
        if event.type() in _PRESSES and self._timer.isActive():
            self._timer.stop()
            self.refresh()
        return False
