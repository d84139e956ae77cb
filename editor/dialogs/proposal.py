"""The base of dialogs that stay open while the views show the change that they propose."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QMainWindow, QPushButton, QSlider

from ...model import Scene
from ..state.beat import BeatTimer
from ..state.workspace import Workspace
from ..widgets.dock import Dock, TabbedDock
from ..widgets.form_dialog import FormDialog
from ..widgets.mouse import Key
from ..widgets.text import finish_typing

_DIALOG_KEYS = Key.Key_Return, Key.Key_Enter, Key.Key_Escape
_SLIDER_KEYS = Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_Home, Key.Key_End


class ProposalDialog(FormDialog):
    """Apply accepts its proposal. Cancel, or any other edit of the scene, drops it."""

    def __init__(self, window: QMainWindow, workspace: Workspace, title: str, width: int) -> None:
        super().__init__(window, title, "Apply", width)
        self._window, self.workspace, self.scene = window, workspace, workspace.scene
        self.proposed: Scene | None = None
        self._closed = False
        workspace.drop_proposal()
        for signal in (workspace.proposal_changed, workspace.scene_changed):
            signal.connect(self._close_if_superseded)

    def show_aside(self) -> None:
        """Show it in the inspector's place, where it covers nothing else."""
        # Laying it out takes as long as making it did, so input is handled in between.
        timer = BeatTimer(self)
        timer.due.connect(self._take_place)
        timer.await_turn()

    def _take_place(self) -> None:
        if self._closed:
            return
        inspector = self._window.findChild(TabbedDock, "Inspector")
        assert inspector is not None
        first = self.focusWidget() or self.accept_button
        self.make_panel()
        inspector.lend_to(self)
        first.setFocus()
        self._make_room_in(inspector)

    def _make_room_in(self, host: TabbedDock) -> None:
        """Take the height that it needs from the other docks of its column, until it closes."""
        window, vertical = self._window, Qt.Orientation.Vertical
        area, shown = window.dockWidgetArea(host), filter(Dock.isVisible, window.findChildren(Dock))
        column = [x for x in shown if window.dockWidgetArea(x) == area and not x.isFloating()]
        heights = [each.height() for each in column]
        lack = self.sizeHint().height() - host.widget().height()
        if lack > 0 and len(column) > 1:
            given = lack // (len(column) - 1)
            wanted = [max(x.height() + (lack if x is host else -given), 1) for x in column]
            window.resizeDocks(column, wanted, vertical)
            self.finished.connect(lambda: window.resizeDocks(column, heights, vertical))

    def event(self, event: QEvent) -> bool:
        """Keep the keys that work its controls from the window's shortcuts."""
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            sliding = isinstance(self.focusWidget(), QSlider) and event.key() in _SLIDER_KEYS
            event.setAccepted(sliding or event.key() in _DIALOG_KEYS)
            return event.isAccepted()
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter presses the focused button, or else Apply. Only a window has a default button."""
        if event.key() in (Key.Key_Return, Key.Key_Enter):
            focused = self.focusWidget()
            (focused if isinstance(focused, QPushButton) else self.accept_button).click()
        else:
            super().keyPressEvent(event)

    def propose(self, label: str, scene: Scene | None) -> None:
        """Propose a scene under an undo label, or with None take the proposal back."""
        self.proposed = scene
        self.accept_button.setEnabled(scene is not None)
        if scene is None:
            self.workspace.drop_proposal()
        else:
            self.workspace.propose(label, scene)

    def done(self, result: int) -> None:
        """Close the dialog, and then accept or drop its proposal."""
        if self._closed:
            return  # A second click can arrive before it is deleted.
        self._closed = True
        # Otherwise a half-typed number would be tried as the dialog loses the focus.
        finish_typing(self)
        for signal in (self.workspace.proposal_changed, self.workspace.scene_changed):
            signal.disconnect(self._close_if_superseded)
        self._window.setFocus()  # or it would pass to some field, which takes the next keys
        super().done(result)
        self.conclude(bool(result))

    def conclude(self, accepted: bool) -> None:
        """Accept or drop the proposal. Subclasses add their own tidying up."""
        if self.proposed is not None:
            (self.workspace.accept_proposal if accepted else self.workspace.drop_proposal)()

    def _close_if_superseded(self) -> None:
        """Close the dialog when another edit or another proposal takes the place of its own."""
        proposal = self.workspace.proposal
        ours = (proposal.scene if proposal else None) is self.proposed
        if not ours:
            self.proposed = None
        if not ours or self.workspace.scene is not self.scene:
            self.reject()
