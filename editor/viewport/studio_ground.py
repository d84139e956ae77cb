"""Finds the height of the studio's ground without holding the window."""

from functools import partial
from weakref import ref

from PySide6.QtCore import QObject

from ...render.instances import InstanceTable
from ...render.scene_display import SceneDisplay
from ..state.scheduling import are_many
from ..widgets.job import BackgroundJobs


class StudioGround(BackgroundJobs):
    """That takes every object at several moments, so for many a job does it."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent, grace=0.0)
        self._height = 0.0
        self._asked: ref[InstanceTable] | None = None  # A strong hold would keep an old scene.
        self.finished.connect(self._take)

    def height_in(self, display: SceneDisplay) -> float:
        """The height to draw it at now. `finished` says when there is a newer one."""
        if not are_many(display.shown):
            self.cancel()
            self._height, self._asked = display.floor, None
        elif not (display.dragging or (self._asked and self._asked() is display.table)):
            self._asked = ref(display.table)
            self.submit(partial(getattr, display, "floor"))
        return self._height

    def _take(self, height: float) -> None:
        self._height = height
