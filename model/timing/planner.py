"""Plans the runs of a course within limits.

The passes give the fastest rates, and softening makes their acceleration continuous. Where that
breaks a limit, the limit is tightened there and the passes run again.
"""

import numpy as np

from ..arrays import Array, Indices, lengths, ratio
from ..curves.sampling_grids import distinct, subdivided
from .gauge import Gauge
from .passes import fastest_squares
from .ranges import highest_over
from .runs import Runs
from .settings import Limit
from .softening import Softened, softened, step_times

_RAMP_SHARE = 0.04  # of the time between one slow place and the next
_ROUNDS = 7
_CLOSE_ENOUGH = 1.012
# Many comparisons here are exact ties in theory, which rounding must not be left to decide.
_TIE = 1e-6


def _nodes(grid: Array, bounds: Array) -> Array:
    """Ever closer towards each stop, as a hard push may reach full speed within a short way."""
    near = np.diff(bounds)[:, None] * 0.5 ** np.arange(4.5, 13)
    ends = (bounds[:-1, None] + near).ravel(), (bounds[1:, None] - near).ravel()
    return distinct(np.concatenate([grid, subdivided(bounds, 16), *ends]))


class Planner:
    def __init__(self, gauge: Gauge, runs: Runs) -> None:
        self._gauge, self._runs, self._limits = gauge, runs, gauge.limits
        times = _nodes(gauge.grid, runs.bounds)
        self._distances = np.maximum.accumulate(gauge.course.distances(times))
        self._firsts = np.interp(runs.bounds, times, np.arange(len(times))).round().astype(np.intp)
        self._owners = np.repeat(np.arange(len(runs.held)), np.diff(self._firsts))
        self._shapes = gauge.shapes(times)
        # A stop has a shape on each side. That of the node beside it will do for both.
        for shape in (part for parts in self._shapes.values() for part in parts):
            shape[self._firsts] = 0.0
        needs = [self._least_times(each) for each in self._limits]
        self._least = np.max(needs, axis=0)
        self.unlimited = (self._least <= 1e-9 * runs.own_durations) | runs.held
        self._least = np.where(self.unlimited, runs.own_durations, self._least)

    def _least_times(self, limit: Limit) -> Array:
        """Roughly the time that each run needs on account of one limit."""
        sizes = lengths(self._shapes[limit.turning][0])
        extents = np.bincount(
            self._owners, np.diff(self._distances) * np.maximum(sizes[:-1], sizes[1:])
        )
        return (extents / limit.most) ** (1 / limit.order)

    def plan(self, jerk_ramp: float) -> tuple[Softened, Array]:
        """A softened motion, and how far each of its runs must be stretched."""
        slowing, best = np.ones(len(self._distances)), None
        for _ in range(_ROUNDS):
            squares = self._squares(slowing)
            ramps = self._ramps(squares, jerk_ramp)
            if len(self._dips(squares)):
                squares = self._squares(slowing, self._level_dips(squares, ramps))
            soft = softened(self._runs, self._distances, squares, self._firsts, ramps)
            places, excesses, stretches = self._gauge.excesses(soft, self._runs, self._distances)
            stretches[self.unlimited] = 1.0
            total = soft.run_durations(len(stretches)) @ stretches
            if best is None or total < best[0]:
                best = total, soft, stretches
            if total < _CLOSE_ENOUGH * soft.durations.sum():
                break
            slowing *= self._spread(places, excesses.clip(0, 1.6), np.sqrt(squares), ramps) ** 1.3
        assert best is not None
        return best[1:]

    def _squares(self, slowing: Array, also: Array | None = None) -> Array:
        # Loose caps keep the rate finite where no limit bears on it.
        free_rate = 6 * np.diff(self._runs.levels) / self._least
        caps, pushes = np.append(free_rate[self._owners], 0.0) ** 2, []
        hardest = (50 * free_rate / self._least)[self._owners]
        for limit in self._limits:
            shape = self._shapes[limit.turning]
            caps = np.minimum(
                caps,
                ratio(limit.most, lengths(shape[limit.order - 1]), np.inf) ** (2 / limit.order),
            )
            if limit.order == 2:
                scale = (slowing**2 / limit.most)[:, None]
                pushes.append((shape[0] * scale, shape[1] * scale))
        caps /= slowing**2
        for limit in (each for each in self._limits if each.order == 3):
            # Harder than this, a push could not be built up and taken off again in time.
            peaks = np.maximum.reduceat(caps[:-1], self._firsts[:-1])
            useful = np.minimum(
                np.sqrt(limit.most * np.sqrt(peaks)),
                np.cbrt(limit.most**2 * np.diff(self._runs.levels) / 4),
            )
            hardest = np.minimum(
                hardest,
                np.where(self._least_times(limit) > 0, useful, np.inf)[self._owners]
                / slowing[1:] ** 2,
            )
        caps[self._firsts] = 0.0
        return fastest_squares(
            np.diff(self._distances),
            caps if also is None else np.minimum(caps, also),
            pushes,
            hardest,
        )

    def _dips(self, squares: Array) -> Indices:
        inner = squares[1:-1]
        return 1 + np.flatnonzero(
            (inner < squares[:-2] * (1 - _TIE)) & (inner <= squares[2:] * (1 + _TIE)) & (inner > 0)
        )

    def _ramps(self, squares: Array, jerk_ramp: float) -> Array:
        count = len(self._runs.held)
        lasting = np.bincount(self._owners, step_times(self._distances, squares))
        ramps = (
            _RAMP_SHARE
            * lasting
            / (1 + np.bincount(self._owners[self._dips(squares)], minlength=count))
        )
        # A ramp need be no longer than reaching full speed takes, and each costs time.
        pushes = np.abs(ratio(np.diff(squares), 2 * np.diff(self._distances)))
        peak, hardest = (
            np.maximum.reduceat(each, self._firsts[:-1]) for each in (squares[:-1], pushes)
        )
        ramps = np.clip(ratio(np.sqrt(peak), 2 * hardest), ramps / 4, ramps)
        for limit in (each for each in self._limits if each.order == 3):
            sizes = lengths(self._shapes[False][0])
            pushes = np.abs(ratio(np.diff(squares), 2 * np.diff(self._distances))) * np.maximum(
                sizes[:-1], sizes[1:]
            )
            ramps = np.maximum(
                ramps, jerk_ramp * np.maximum.reduceat(pushes, self._firsts[:-1]) / limit.most
            )
        return ramps

    def _level_dips(self, squares: Array, ramps: Array) -> Array:
        """Softening would fill a brief dip in the rate, so each is made to last a whole ramp."""
        dips, distances = self._dips(squares), self._distances
        reaches = 0.9 * np.sqrt(squares[dips]) * ramps[self._owners[dips]]
        lows, highs = (distances.searchsorted(distances[dips] + s * reaches) for s in (-1, 1))
        return -highest_over(len(squares), lows, highs, -squares[dips])

    def _spread(self, places: Array, excesses: Array, rates: Array, ramps: Array) -> Array:
        """Each excess, on all the nodes that softening mixes into its place."""
        slowing = np.ones(len(rates))
        nodes = np.interp(places, self._distances, np.arange(len(rates)))
        np.maximum.at(slowing, np.ceil(nodes - 1e-3).astype(np.intp), excesses)
        over = np.flatnonzero(slowing > 1.002)
        reaches = 0.6 * rates[over] * np.append(ramps[self._owners], 0)[over]
        lows, highs = (
            self._distances.searchsorted(self._distances[over] + sign * reaches) for sign in (-1, 1)
        )
        lows, highs = np.maximum(lows - 1, 0), np.minimum(highs + 1, len(rates))
        return np.maximum(slowing, highest_over(len(rates), lows, highs, slowing[over]))
