"""The compiled timing layer: which time of the keys plays at each time of the scene."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..curves.grids import distinct, subdivided
from ..curves.jets import Jet
from ..curves.piecewise import Knots, Side
from ..curves.rising import Rising
from .course import Course

_OTHER: dict[Side, Side] = {"left": "right", "right": "left"}


@dataclass(frozen=True, eq=False)
class Warp:
    course: Course
    progress: Rising  # the distance along the course in time, played forwards
    turning_points: Array  # the times at which it starts, stops, or ends an ease
    reverse: bool = False
    loop: bool = False
    shares: Rising | None = None  # of the moving time, if a speed graph can apply
    corners: Array = field(default_factory=lambda: np.empty(0))  # key times at which it must stop

    @property
    def span(self) -> tuple[float, float]:
        return float(self.progress.times[0]), float(self.progress.times[-1])

    def key_times(self, times: Array, order: int, side: Side) -> tuple[Array, Jet, Side]:
        """The key time to take values at, the jet to take rates at, and the side for both."""
        if self.loop:
            times = Knots(np.array(self.span), loop=True).wrapped(times, side)
        times, side = (self.forwards(times), _OTHER[side]) if self.reverse else (times, side)
        exact, jet = self.course.key_times(self.progress, self._on_knots(times), order, side)
        return (
            exact,
            [part * (-1) ** k if self.reverse else part for k, part in enumerate(jet)],
            side,
        )

    def times_of(self, key_times: Array) -> Array:
        """When each key time is reached."""
        arrivals = self.progress.inverse(
            self.course.distances(key_times), "right" if self.reverse else "left"
        )
        return self.forwards(arrivals)

    def forwards(self, times: Array) -> Array:
        """From the scene's time to that of `progress`, or back."""
        return sum(self.span) - times if self.reverse else times

    @cached_property
    def events(self) -> Array:
        """Every time at which a rate may jump."""
        return distinct(
            np.append(self.times_of(self.course.knots), self.forwards(self.turning_points))
        )

    @cached_property
    def grid(self) -> Array:
        """Times close enough together for no peak to hide between them."""
        steps = self.forwards(subdivided(self.progress.times, 3))
        return distinct(np.append(steps, self.times_of(self.course.grid)))

    def _on_knots(self, times: Array) -> Array:
        """Reversing rounds, and must not put a knot's time on its wrong side."""
        if not self.reverse:
            return times
        knots = self.turning_points
        nearest = knots[np.interp(times, knots, np.arange(len(knots))).round().astype(np.intp)]
        return np.where(np.abs(times - nearest) <= 1e-14 * np.abs(knots).max(), nearest, times)
