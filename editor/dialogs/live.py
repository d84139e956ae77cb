"""The base of dialogs that work in the background while their sliders move."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from PySide6.QtWidgets import QMainWindow

from ...model import Scene
from ..state.workspace import Workspace
from ..widgets.job import BackgroundJobs
from ..widgets.text import label, sentence
from .proposal import ProposalDialog

# Work that is out of date may still finish within this time, so that figures follow a drag.
_GRACE = 0.3  # seconds


class Outcome(NamedTuple):
    """The scene to propose, what to say about it, and any figures that the dialog shows."""

    scene: Scene
    status: str
    figures: Any = None


def editable_motions(scene: Scene) -> Iterator[str]:
    """The names of the objects that move and are not locked."""
    return (each.name for each in scene if each.animated and not each.locked)


class LiveDialog(ProposalDialog):
    """Proposes the outcome of `work` for a choice of objects, each time that it is restarted."""

    def __init__(
        self, window: QMainWindow, workspace: Workspace, title: str, undo_label: str, busy: str
    ) -> None:
        """`busy` is the status while it works."""
        super().__init__(window, workspace, title, width=440)
        self._undo_label, self._busy, self._applying = undo_label, busy, False
        self._movers = list(editable_motions(self.scene))
        self.objects = self.form.choice("Objects", ["All", *self._movers])
        self.form.show_row(self.objects, len(self._movers) > 1)
        self.objects.activated.connect(self.restart)
        self._status = label(busy, "quiet", wrap=True)
        self._status.setAccessibleName("Status")
        self.column.insertWidget(1, self._status)
        self._jobs = BackgroundJobs(self, _GRACE)
        self._jobs.finished.connect(self.show_outcome)
        self._jobs.failed.connect(lambda why: self.show_outcome(Outcome(self.scene, sentence(why))))
        self._jobs.progressed.connect(lambda done: self._status.setText(f"{busy} {done:.0%}"))

    @property
    def names(self) -> list[str]:
        """The objects that are chosen."""
        return [self.objects.currentText()] if self.objects.currentIndex() else self._movers

    def work(self) -> Callable[[], Outcome]:
        """The work for the settings on show. It runs on another thread."""
        raise NotImplementedError

    def restart(self, *_: object) -> None:
        """Start the work for the settings on show, in place of any that is running."""
        self.accept_button.setEnabled(True)
        self._jobs.submit(self.work())

    def show_outcome(self, outcome: Outcome) -> None:
        """Show what some work gave, and propose it if it is the latest."""
        self._status.setText(self._busy if self._jobs.running else outcome.status)
        # Redrawing the views would hold up the slider, so they wait for the latest numbers.
        if not self._jobs.running:
            self.propose(self._undo_label, None if outcome.scene is self.scene else outcome.scene)
            if self._applying:
                self._applying = False
                self.accept_button.click()

    def accept(self) -> None:
        """Apply the outcome for the settings on show, first waiting for it if it is not there."""
        self._applying = self._jobs.running
        if not self._applying:
            super().accept()

    def conclude(self, accepted: bool) -> None:
        """Stop any work that is still running."""
        self._jobs.cancel()
        super().conclude(accepted)
