"""Cuts a course into runs: stretches that are played in one go, between holds, pauses and stops."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, Flags
from ..curves.sampling_grids import distinct
from .course import Course
from .settings import Timing


@dataclass(frozen=True)
class Runs:
    bounds: Array  # key times, one more than there are runs
    levels: Array  # the distance at each bound
    held: Flags  # nothing moves in it, so it keeps its length
    waits: Array  # the pause at each bound
    hold_stretch: float = 1.0  # how many times its own length a hold lasts

    @classmethod
    def of(
        cls, course: Course, timing: Timing, stops: Array | None = None, holds: Flags | None = None
    ) -> "Runs":
        """`holds` are by interval, for a course that is measured by time and so knows of none."""
        holds = course.still & (course.velocities is not None) if holds is None else holds
        knots = course.knots
        edges = knots[1:-1][holds[:-1] != holds[1:]]
        paused, lengths = np.reshape(timing.pauses, (-1, 2)).T
        paused = paused.clip(knots[0], knots[-1])
        bounds = distinct(
            np.concatenate([knots[[0, -1]], edges, paused, [] if stops is None else stops])
        )
        nearest = np.interp(paused, bounds, np.arange(len(bounds))).round().astype(np.intp)
        held = holds[course.intervals((bounds[:-1] + bounds[1:]) / 2, "right")]
        return cls(
            bounds,
            course.distances(bounds),
            held,
            np.bincount(nearest, lengths, len(bounds)).astype(float),
            timing.stretch,
        )

    @property
    def own_durations(self) -> Array:
        return np.diff(self.bounds)

    @property
    def idle_time(self) -> float:
        return float(self.own_durations[self.held].sum() * self.hold_stretch + self.waits.sum())

    def stretched_to(self, duration: float) -> "Runs":
        """With holds that take their share of a set duration."""
        left = max(duration - self.waits.sum(), duration / 100)
        return replace(self, hold_stretch=left / self.own_durations.sum())

    def time_to_move(self, duration: float) -> float:
        """What a set duration leaves. If holds and pauses fill it, the motion gets a sliver."""
        return max(duration - self.idle_time, duration / 100)
