"""An object's path in the world, worked out once for drawing and for picking."""

from functools import cached_property

import numpy as np

from ..model import Scene
from ..model.analysis.trace import Trace
from ..model.arrays import Array, Indices
from ..model.curves.handles import Handles, handles_of
from ..model.scene.frames import frames_between
from ..model.scene.motion import Frame, Lineage, Motion
from ..model.scene.played import warp_of

PATH_SAMPLES = 900
MOST_DOTS = 1500
# Longer paths show handles beside the selected welds only.
MOST_SEGMENTS_WITH_HANDLES = 48


class Route:
    """The path is that of the pivot, which is the point that the welds steer."""

    def __init__(self, scene: Scene, name: str) -> None:
        self.scene, self.holder = scene, scene.played(name)
        self.path = self.holder.position

    @cached_property
    def lineage(self) -> Lineage:
        return self.scene.pivot_lineage(self.holder.name)

    @cached_property
    def span(self) -> tuple[float, float]:
        """One lap of a path that nothing else carries, and otherwise the whole scene."""
        if self.path is not None and not any(each.animated for each in self._ancestors):
            own = float(self.path.times[0]), float(self.path.times[-1])
            return self.holder.span if warp_of(self.holder) else own
        return self.scene.start, self.scene.last_key_time

    @cached_property
    def moves(self) -> bool:
        return self.steered or any(each.animated for each in self._ancestors)

    @property
    def steered(self) -> bool:
        return self.path is not None and len(self.path) > 1

    @cached_property
    def sketch(self) -> Array:
        """Enough points to frame the path by, or to draw it quietly."""
        count = np.clip(8 * len(self.path or ()), 120, 2000)
        times = np.linspace(*self.span, count)
        if self.path is not None and len(self.path) < count:
            times = np.union1d(times, self.weld_times)
        # Just short of the end, where a loop that does not close is back at its start.
        return self.at(np.minimum(times, np.nextafter(times[-1], -np.inf)))

    @property
    def _ancestors(self) -> Lineage:
        return self.scene.lineage(self.holder.parent)

    @cached_property
    def trace(self) -> Trace:
        keys = len(self.path) if self.path else 0
        return Trace(
            self.lineage, *self.span, int(np.clip(12 * keys, PATH_SAMPLES, 12_000)), order=2
        )

    @property
    def points(self) -> Array:
        return self.trace.motion.linear[0]

    def at(self, times: Array) -> Array:
        return Motion(self.lineage, times, 0, "right").linear[0]

    @cached_property
    def frame_times(self) -> Array:
        """None, if their dots would merge into the line."""
        start, stop = self.span
        if (stop - start) * self.scene.fps > MOST_DOTS:
            return np.empty(0)
        return np.array(frames_between(start, stop, self.scene.fps)) / self.scene.fps

    @cached_property
    def welds(self) -> Array:
        if self.path is None:
            return np.empty((0, 3))
        return self.placed(self.path.values, np.arange(len(self.path)))

    @cached_property
    def weld_times(self) -> Array:
        return self.holder.scene_times(self.path.times) if self.path else np.empty(0)

    def placed(self, points: Array, welds: Indices) -> Array:
        """Points of the path's own space in the world, each at the time of its weld."""
        assert self.path is not None
        return Motion(self._ancestors, self.weld_times[welds], 0, "right").carried(
            points + self.holder.pivot
        )

    def frame_of(self, weld: int) -> Frame:
        return self.scene.frame(self.holder.parent, float(self.weld_times[weld]))

    def handles(self, selected: Indices) -> Handles | None:
        """The handles on show, in the world."""
        if self.path is None or len(self.path) < 2:
            return None
        segments = np.arange(len(self.path) - 1)
        if len(segments) > MOST_SEGMENTS_WITH_HANDLES:
            segments = self.path.segments_beside(selected[:MOST_SEGMENTS_WITH_HANDLES])
        return handles_of(self.path, segments).placed_by(self.placed)
