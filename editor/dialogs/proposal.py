"""The base of dialogs that stay open while the views show the change that they propose."""

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMainWindow

from ...model import Scene
from ..state.workspace import Workspace
from ..widgets.form_dialog import FormDialog
from ..widgets.text import finish_typing


class ProposalDialog(FormDialog):
    """Apply accepts its proposal. Cancel, or any other edit of the scene, drops it."""

    def __init__(self, window: QMainWindow, workspace: Workspace, title: str, width: int) -> None:
        super().__init__(window, title, "Apply", width)
        self._window, self.workspace, self.scene = window, workspace, workspace.scene
        self.proposed: Scene | None = None
        workspace.drop_proposal()
        for signal in (workspace.proposal_changed, workspace.scene_changed):
            signal.connect(self._close_if_superseded)

    def show_aside(self) -> None:
        """Show it at the window's right edge, where it does not cover the path."""
        left = self._window.width() - self.sizeHint().width() - 8
        self.move(self._window.mapToGlobal(QPoint(left, 2 * self._window.menuBar().height())))
        self.show()
        self.activateWindow()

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
        if self.isHidden():
            return  # A second click can arrive before it is deleted.
        # Otherwise a half-typed number would be tried as the dialog loses the focus.
        finish_typing(self)
        for signal in (self.workspace.proposal_changed, self.workspace.scene_changed):
            signal.disconnect(self._close_if_superseded)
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
