"""Measures a course, and a plan for playing it, against limits."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..arrays import Array, Flags, Indices, lengths
from ..curves.blocks import in_blocks
from ..curves.jets import Jet
from ..curves.knots import Side
from ..curves.monotone_curve import MonotoneCurve
from ..curves.sampling_grids import distinct, subdivided
from .course import Course
from .peaks import both_sides, peaks_over
from .runs import Runs
from .settings import Limit
from .softening import Softened

# The linear or the angular rates in the world, from the first up, given a jet of key time.
Rates = Callable[[bool, Jet, Side], Jet]
_UNSEEN = 1e-5  # a peak that could top the worst sample by no more than this is not looked for
# The share of a limit that a plan uses, by order. Float32 cubics need the rest to follow a motion
# that stays at its limit, such as an orbit.
_USED = {1: 0.9995, 2: 0.998, 3: 0.998}


@dataclass(frozen=True, eq=False)
class Gauge:
    course: Course
    limits: list[Limit]
    rates: Rates
    aim_grid: Array  # key times that lie close together wherever an aim turns

    @cached_property
    def grid(self) -> Array:
        return np.union1d(self.course.grid, self.aim_grid)

    @cached_property
    def _orders(self) -> dict[bool, int]:
        """The highest limited derivative, of turning and of moving."""
        return {x.turning: x.order for x in sorted(self.limits, key=lambda x: x.order)}

    def shapes(self, times: Array) -> dict[bool, Jet]:
        """What the rates would be at some key times, at a steady unit of distance a second."""
        steady = [np.ones(len(times)), np.zeros(len(times)), np.zeros(len(times))]
        order = max(self._orders.values())
        return self._limited(self.course.jet_at(times, steady[:order], "right"))

    def turns_in(self, runs: Runs) -> Flags:
        """The holds through which an aim turns, or swings the object, against a limit."""
        if not len(self.aim_grid) or not runs.held.any():
            return np.zeros(len(runs.held), bool)
        times = subdivided(runs.bounds, 8)[:-1].reshape(-1, 8)[:, 1:]
        rates = sum(lengths(shape[0]) for shape in self.shapes(times.ravel()).values())
        return runs.held & (np.reshape(rates, times.shape).max(axis=1) * runs.own_durations > 1e-9)

    def excesses(self, soft: Softened, runs: Runs, nodes: Array) -> tuple[Array, Array, Array]:
        """At many distances, by how much time would have to stretch. Then the worst in each run."""
        progress, _ = soft.played(runs, np.ones(len(runs.held)), 0.0)

        def owners_at(times: Array) -> Indices:
            return runs.levels.searchsorted(progress(times)).clip(1, len(runs.held)) - 1

        times = distinct(np.append(subdivided(progress.times, 2), progress.inverse(nodes)))
        jumps = progress.inverse(self.course.distances(self.course.knots))
        if self._orders.get(False) == 3:
            # An aim swings the object, and its jerk may jump at any node of its grid.
            turns = progress.inverse(self.course.distances(self.aim_grid))
            jumps = np.concatenate([jumps, progress.times, turns])
        times = both_sides(times, jumps)
        excess = partial(self._excess, progress)
        sizes = excess(times)
        worst = np.zeros(len(runs.held))
        np.maximum.at(worst, owners := owners_at(times), sizes)
        times, sizes = peaks_over(excess, times, sizes, worst[owners] * (1 + _UNSEEN))
        np.maximum.at(worst, owners_at(times), sizes)
        return progress(times), sizes, np.where(worst == 0, 1.0, worst * (1 + _UNSEEN))

    def _limited(self, jet: Jet) -> dict[bool, Jet]:
        return {
            turning: self.rates(turning, jet[: order + 1], "right")
            for turning, order in self._orders.items()
        }

    def _excess(self, progress: MonotoneCurve, times: Array) -> Array:
        def excess(block: Array) -> Array:
            _, jet = self.course.key_times(progress, block, max(self._orders.values()), "right")
            rates = self._limited(jet)
            each = [
                (lengths(rates[x.turning][x.order - 1]) / x.most / _USED[x.order]) ** (1 / x.order)
                for x in self.limits
            ]
            return np.max(each, axis=0)[:, None]

        return in_blocks(excess, times)[:, 0]
