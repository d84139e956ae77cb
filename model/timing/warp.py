"""The compiled timing layer: which time of the keys plays at each time of the scene."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import EPSILON, Array
from ..curves.jets import Jet
from ..curves.knots import Side
from ..curves.monotone_curve import MonotoneCurve
from ..curves.sampling_grids import distinct, subdivided
from .course import Course

_OTHER: dict[Side, Side] = {"left": "right", "right": "left"}


@dataclass(frozen=True, eq=False)
class Warp:
    course: Course
    progress: MonotoneCurve  # the distance along the course in time, played forwards
    turning_points: Array  # the times at which it starts, stops, or ends an ease
    reverse: bool = False
    loop: bool = False
    shares: MonotoneCurve | None = None  # of the moving time, if a speed graph can apply
    corners: Array = field(default_factory=lambda: np.empty(0))  # key times at which it must stop
    # Far from zero, times are too coarse to plan with. All of the above then count from these.
    key_origin: float = 0.0
    time_origin: float = 0.0
    planned: bool = False  # under limits, from rest to rest
    stretch: float = 1.0  # how many times as long a set duration makes such a plan

    @cached_property
    def uniform(self) -> bool:
        """Whether the keys pass at one rate throughout."""
        offsets = self.progress.offsets
        straight = np.abs(np.diff(offsets, 2)).max(initial=0) <= 1e-9 * offsets.max()
        return self.course.velocities is None and len(offsets) == 1 and bool(straight)

    @property
    def span(self) -> tuple[float, float]:
        start, stop = (self.progress.times[[0, -1]] + self.time_origin).tolist()
        return start, stop

    def key_times(self, times: Array, order: int, side: Side) -> tuple[Array, Jet, Side]:
        """The key time to take values at, the jet to take rates at, and the side for both.

        Both count from `key_origin`.
        """
        if self.loop:
            times = self.laps(times, side)[1]
        times, side = self.forwards(times), _OTHER[side] if self.reverse else side
        exact, jet = self.course.key_times(self.progress, self._on_knots(times), order, side)
        return (
            exact,
            [part * (-1) ** k if self.reverse else part for k, part in enumerate(jet)],
            side,
        )

    def laps(self, times: Array, side: Side) -> tuple[Array, Array]:
        """How many whole laps lie before each time, and the same moment in the first lap."""
        start, stop = self.span
        if not self.loop:
            return np.zeros(len(times)), times
        # Rounding must not put the time of a seam in the lap on its other side.
        blur = 8 * EPSILON * (np.abs(times) + max(abs(start), abs(stop)))
        laps = np.floor((times - start + (blur if side == "right" else -blur)) / (stop - start))
        return laps, np.clip(times - laps * (stop - start), start, stop)

    def times_of(self, key_times: Array) -> Array:
        """When each key time is reached."""
        return self._arrivals(key_times - self.key_origin)

    def nearest_joints(self, times: Array) -> Array:
        """For each time of the scene, the nearest at which two pieces of `progress` meet."""
        joints, within = np.sort(self.in_scene(self.progress.times)), self.laps(times, "right")[1]
        rows = np.interp(within, joints, np.arange(len(joints))).round().astype(np.intp)
        return joints[rows] + (times - within)

    def forwards(self, times: Array) -> Array:
        """From the scene's time to that of `progress`."""
        return self._mirrored(times - self.time_origin)

    def in_scene(self, times: Array) -> Array:
        """From the time of `progress` to the scene's."""
        return self._mirrored(times) + self.time_origin

    @cached_property
    def events(self) -> Array:
        """Every time at which a rate may jump."""
        return distinct(
            np.append(self._arrivals(self.course.knots), self.in_scene(self.turning_points))
        )

    @cached_property
    def grid(self) -> Array:
        """Times close enough together for no peak to hide between them."""
        steps = self.in_scene(subdivided(self.progress.times, 3))
        return distinct(np.append(steps, self._arrivals(self.course.grid)))

    def _mirrored(self, times: Array) -> Array:
        return self.progress.times[[0, -1]].sum() - times if self.reverse else times

    def _arrivals(self, own_times: Array) -> Array:
        side: Side = "right" if self.reverse else "left"
        return self.in_scene(self.progress.inverse(self.course.distances(own_times), side))

    @cached_property
    def _knots(self) -> Array:
        passed = self.progress.inverse(self.course.distances(self.course.knots))
        return distinct(np.append(self.turning_points, passed))

    def _on_knots(self, times: Array) -> Array:
        """Reversing and an origin round, and must not put a knot's time on its wrong side."""
        if not (self.reverse or self.time_origin):
            return times
        knots = self._knots
        nearest = knots[np.interp(times, knots, np.arange(len(knots))).round().astype(np.intp)]
        blur = 1e-14 * np.abs(knots).max() + EPSILON * abs(self.time_origin)
        return np.where(np.abs(times - nearest) <= blur, nearest, times)
