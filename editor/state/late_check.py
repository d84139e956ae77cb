"""Looks for the problems of a slow scene after a drag, while the window is in use again."""

from functools import partial

from ...model import Scene
from ..widgets.job import BackgroundJobs
from .scheduling import after_painting, precompute


class LateCheck(BackgroundJobs):
    """While it is running, panels go on listing the problems of `last_checked`, as in the drag."""

    last_checked: Scene
    _awaited: Scene

    def start(self, scene: Scene, last_checked: Scene) -> None:
        """Check a scene, in place of any that is being checked."""
        self.cancel()
        self._awaited, self.last_checked = scene, last_checked
        self.submit(partial(after_painting, partial(precompute, scene)))

    def awaits(self, scene: Scene) -> bool:
        """Whether this scene is being checked."""
        return self.running and scene is self._awaited
