"""Looks for the problems of a slow scene after a drag, while the window is in use again."""

from functools import partial

from PySide6.QtCore import QObject

from ...model import Scene
from ..widgets.job import BackgroundJobs
from .scheduling import after_painting, precompute


class LateCheck(BackgroundJobs):
    """While it is running, panels go on listing the problems of `last_checked`, as in the drag."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.last_checked: Scene | None = None  # only while it is running
        self._awaited: Scene | None = None
        for signal in (self.finished, self.failed):
            signal.connect(self.cancel)

    def cancel(self) -> None:
        """Stop, and let go of both scenes, which may be all that keeps a closed file in memory."""
        super().cancel()
        self._awaited = self.last_checked = None

    def start(self, scene: Scene, last_checked: Scene) -> None:
        """Check a scene, in place of any that is being checked."""
        self.cancel()
        self._awaited, self.last_checked = scene, last_checked
        self.submit(partial(after_painting, partial(precompute, scene)))

    def awaits(self, scene: Scene) -> bool:
        """Whether this scene is being checked."""
        return self.running and scene is self._awaited
