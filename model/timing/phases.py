"""Splits a path into phases: the moves and holds that lie between its stops and pauses."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Flags, midpoints, nearest_rows
from ..curves.sampling_grids import distinct
from .arc_length_path import ArcLengthPath
from .settings import Timing

# If holds and pauses would fill a set duration, the moves still get this share of it.
LEAST_MOVING_SHARE = 0.01


@dataclass(frozen=True)
class Phases:
    """Each phase is played in one go. There is one more bound than there are phases."""

    bounds: Array  # key times
    distances: Array  # at each bound
    held: Flags  # the phases in which nothing moves, which keep their lengths
    pauses: Array  # the seconds that it waits at each bound
    hold_stretch: float  # how many times its keyed length a hold lasts

    @classmethod
    def of(cls, path: ArcLengthPath, timing: Timing, holds: Flags, stops: ArrayLike = ()) -> Self:
        """Split at each pause, at each of `stops`, and round the intervals marked in `holds`."""
        knots = path.knots
        hold_ends = knots[1:-1][holds[:-1] != holds[1:]]
        places, lengths = np.reshape(timing.pauses, (-1, 2)).T
        places = places.clip(knots[0], knots[-1])
        bounds = distinct(np.concatenate([knots[[0, -1]], hold_ends, places, stops]))
        held = holds[path.intervals(midpoints(bounds), "right")]
        pauses = np.bincount(nearest_rows(bounds, places), lengths, len(bounds)).astype(float)
        return cls(bounds, path.distances(bounds), held, pauses, timing.stretch)

    def __len__(self) -> int:
        return len(self.held)

    @property
    def keyed_durations(self) -> Array:
        """How long each phase lasts with no timing layer."""
        return np.diff(self.bounds)

    def stretched_to(self, duration: float) -> Self:
        """The same phases, with holds that take their share of a set duration."""
        left = max(duration - self.pauses.sum(), LEAST_MOVING_SHARE * duration)
        return replace(self, hold_stretch=left / self.keyed_durations.sum())

    def time_to_move(self, duration: float) -> float:
        """What holds and pauses leave of a set duration."""
        idle = self.keyed_durations[self.held].sum() * self.hold_stretch + self.pauses.sum()
        return max(duration - float(idle), LEAST_MOVING_SHARE * duration)
