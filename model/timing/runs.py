"""Cuts a course into runs: stretches that are played in one go, between holds, pauses and stops."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Flags
from ..curves.grids import distinct
from .course import Course
from .settings import Timing


@dataclass(frozen=True)
class Runs:
    bounds: Array  # key times, one more than there are runs
    levels: Array  # the distance at each bound
    held: Flags  # nothing moves in it, so it keeps its length
    waits: Array  # the pause at each bound

    @classmethod
    def of(cls, course: Course, timing: Timing, stops: Array | None = None) -> "Runs":
        knots, measured = course.knots, course.velocities is not None
        edges = knots[1:-1][course.still[:-1] != course.still[1:]]
        paused, lengths = np.reshape(timing.pauses, (-1, 2)).T
        paused = paused.clip(knots[0], knots[-1])
        bounds = distinct(
            np.concatenate([knots[[0, -1]], edges, paused, [] if stops is None else stops])
        )
        nearest = np.interp(paused, bounds, np.arange(len(bounds))).round().astype(np.intp)
        held = course.still[course.intervals((bounds[:-1] + bounds[1:]) / 2, "right")] & measured
        return cls(
            bounds,
            course.distances(bounds),
            held,
            np.bincount(nearest, lengths, len(bounds)).astype(float),
        )

    @property
    def own_durations(self) -> Array:
        return np.diff(self.bounds)

    @property
    def idle_time(self) -> float:
        return float(self.own_durations[self.held].sum() + self.waits.sum())

    def time_to_move(self, duration: float) -> float:
        """What a set duration leaves. If holds and pauses fill it, the motion gets a sliver."""
        return max(duration - self.idle_time, duration / 100)
