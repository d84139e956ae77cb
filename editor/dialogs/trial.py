"""A dialog that stays open while the views show the change that it offers."""

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMainWindow

from ...model import Scene
from ..state.workspace import Workspace
from ..widgets.form_dialog import FormDialog
from ..widgets.text import finish_typing


class TrialDialog(FormDialog):
    def __init__(self, window: QMainWindow, workspace: Workspace, title: str, width: int) -> None:
        super().__init__(window, title, "Apply", width)
        self._window, self.workspace, self.scene = window, workspace, workspace.scene
        self.offered: Scene | None = None
        workspace.drop_proposal()
        for signal in (workspace.proposed, workspace.scene_changed):
            signal.connect(self._follow)

    def show_aside(self) -> None:
        """In the middle of the window it would cover the path that it previews."""
        left = self._window.width() - self.sizeHint().width() - 8
        self.move(self._window.mapToGlobal(QPoint(left, 2 * self._window.menuBar().height())))
        self.show()
        self.activateWindow()

    def offer(self, label: str, scene: Scene | None) -> None:
        self.offered = scene
        self.proceed.setEnabled(scene is not None)
        if scene is None:
            self.workspace.drop_proposal()
        else:
            self.workspace.propose(label, scene)

    def done(self, result: int) -> None:
        if self.isHidden():
            return  # A second click can arrive before it is deleted.
        # Otherwise a half-typed number would be tried as the dialog loses the focus.
        finish_typing(self)
        for signal in (self.workspace.proposed, self.workspace.scene_changed):
            signal.disconnect(self._follow)
        super().done(result)
        self.conclude(bool(result))

    def conclude(self, accepted: bool) -> None:
        if self.offered is not None:
            (self.workspace.accept_proposal if accepted else self.workspace.drop_proposal)()

    def _follow(self) -> None:
        """Another edit, or another proposal, ends the trial."""
        proposal = self.workspace.proposal
        ours = (proposal.scene if proposal else None) is self.offered
        if not ours:
            self.offered = None
        if not ours or self.workspace.scene is not self.scene:
            self.reject()
