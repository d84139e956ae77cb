"""What is slow to work out of a plan under limits, so that a file can keep it."""

from dataclasses import dataclass
from math import isclose
from typing import Self

from ..arrays import Array
from ..curves.monotone_curve import MonotoneCurve
from ..errors import WeldlineError
from .arc_length_path import ArcLengthPath
from .standstills import without_standstills
from .time_optimal import Stretchable
from .time_warp import TimeWarp

# Another machine may measure a path a little differently. Beyond this share of its length, the
# plan's stops would miss the path's corners.
_SAME_LENGTH = 2e-14


@dataclass(frozen=True)
class SavedPlan:
    """The fields of a planned `TimeWarp` that its path and its settings do not give."""

    progress: MonotoneCurve
    phase_times: Array
    corners: Array
    stretch: float
    slowing: Array

    @classmethod
    def of(cls, warp: TimeWarp) -> Self:
        """The plan that a warp plays."""
        return cls(warp.progress, warp.phase_times, warp.corners, warp.stretch, warp.slowing)

    def along(self, path: ArcLengthPath, reverse: bool) -> Stretchable:
        """The warp again, which has its stretch already. It is an error if the path is another."""
        if not self._covers(path) and path.standing.any():
            path = without_standstills(path)  # as the planner does for an aim
        if not self._covers(path):
            raise WeldlineError("the plan was made for another path")
        warp = TimeWarp(path, reverse=reverse, planned=True, **vars(self))
        return lambda *_: warp

    def _covers(self, path: ArcLengthPath) -> bool:
        return isclose(self.progress.levels[-1], path.distances.levels[-1], rel_tol=_SAME_LENGTH)
