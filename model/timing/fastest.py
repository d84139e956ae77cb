"""The fastest motion along a course that keeps within limits, from rest to rest.

The passes give the fastest rates, and softening makes their acceleration continuous. Where that
breaks a limit, the limit is tightened there and the passes run again. Last, each run is stretched
by its true worst excess, which is what guarantees the limits.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..arrays import Array, Flags, Indices, lengths, ratio
from ..curves.grids import distinct, subdivided, with_peaks
from ..curves.jets import Jet
from ..curves.piecewise import Side
from ..curves.rising import Rising
from .course import Course
from .passes import fastest_squares
from .runs import Runs
from .settings import Limit, Timing
from .softening import Softened, softened, step_times
from .warp import Warp

# The linear or the angular rates in the world, from the first up, given a jet of key time.
Rates = Callable[[bool, Jet, Side], Jet]

_RAMP_SHARE = 0.04  # of the time between one slow place and the next
_ROUNDS = 7
_CLOSE_ENOUGH = 1.012


def fastest(
    course: Course,
    timing: Timing,
    limits: list[Limit],
    rates: Rates,
    stops: Array,
    holds: Callable[[Array], Flags],
) -> Warp:
    """`stops` and `holds` are of key times: more places to stop, and which lie in a hold."""
    standstills, corners = _breaks(course)
    runs = Runs.of(course, timing, np.concatenate([stops, standstills, corners]))
    planner = _Planner(course, runs, limits, rates)
    # With a limit on jerk, longer ramps allow harder pushes. Which is quicker depends on the run.
    plans = [
        planner.plan(each) for each in ((1.0, 2.0) if any(x.order == 3 for x in limits) else (0.0,))
    ]
    count = len(runs.held)
    lasting = np.array([soft.run_durations(count) * stretches for soft, stretches in plans])
    best = lasting.argmin(axis=0)
    soft = _mixed([each for each, _ in plans], best)
    wanted = lasting.min(axis=0)
    holding = holds((runs.bounds[:-1] + runs.bounds[1:]) / 2) | planner.unlimited
    wanted = np.where(holding, np.maximum(wanted * ~planner.unlimited, runs.own_durations), wanted)
    if timing.duration and not holding.all():
        left = timing.duration - wanted[holding].sum() - runs.waits.sum()
        wanted[~holding] *= max(left, timing.duration / 100) / wanted[~holding].sum()
    progress, begins = soft.played(
        runs, wanted / soft.run_durations(count), timing.start_of(course.knots[0])
    )
    return Warp(course, progress, begins, timing.reverse, corners=np.setdiff1d(corners, stops))


def _mixed(plans: list[Softened], best: Indices) -> Softened:
    kept = [best[plan.owners] == index for index, plan in enumerate(plans)]
    parts = [
        np.concatenate([getattr(plan, name)[rows] for plan, rows in zip(plans, kept, strict=True)])
        for name in ("owners", "durations", "points")
    ]
    order = np.argsort(parts[0], kind="stable")
    return Softened(*(part[order] for part in parts))


def _breaks(course: Course) -> tuple[Array, Array]:
    """The knots that it must stop at: standstills, then corners and jumps of curvature."""
    assert course.velocities is not None
    shapes = []
    for times, side in course.interval_ends():
        jet = course.jet_at(times, [np.ones(len(times)), np.zeros(len(times))], side)
        velocity, acceleration = course.velocities(jet[0], 1, side)
        shapes.append(
            (
                velocity * jet[1][:, None],
                acceleration * jet[1][:, None] ** 2 + velocity * jet[2][:, None],
            )
        )
    (leaving, bend_out), (arriving, bend_in) = (
        [part[1:] for part in shapes[0]],
        [part[:-1] for part in shapes[1]],
    )
    spans = np.diff(course.distances(course.knots))
    usual = lengths(bend_in) + lengths(bend_out) + ratio(1, np.maximum(spans[:-1], spans[1:]))
    broken = (lengths(leaving - arriving) > 1e-6) | (lengths(bend_out - bend_in) > 1e-5 * usual)
    standing = (
        course.standing[:-1, 1] | course.standing[1:, 0] | course.still[:-1] | course.still[1:]
    )
    return course.knots[1:-1][standing & ~(course.still[:-1] & course.still[1:])], course.knots[
        1:-1
    ][broken & ~standing]


def _nodes(course: Course, bounds: Array) -> Array:
    """Ever closer towards each stop, as a hard push may reach full speed within a short way."""
    near = np.diff(bounds)[:, None] * 0.5 ** np.arange(4.5, 13)
    ends = (bounds[:-1, None] + near).ravel(), (bounds[1:, None] - near).ravel()
    return distinct(np.concatenate([course.grid, subdivided(bounds, 16), *ends]))


class _Planner:
    def __init__(self, course: Course, runs: Runs, limits: list[Limit], rates: Rates) -> None:
        self._course, self._runs, self._limits, self._rates = course, runs, limits, rates
        self._order = max(each.order for each in limits)
        times = _nodes(course, runs.bounds)
        self._distances = np.maximum.accumulate(course.distances(times))
        self._firsts = np.interp(runs.bounds, times, np.arange(len(times))).round().astype(np.intp)
        self._owners = np.repeat(np.arange(len(runs.held)), np.diff(self._firsts))
        unit_rate = [np.ones(len(times)), np.zeros(len(times)), np.zeros(len(times))][: self._order]
        jet = course.jet_at(times, unit_rate, "right")
        # What each rate would be at a steady unit of distance a second.
        self._shapes = {
            turning: rates(turning, jet, "right") for turning in {each.turning for each in limits}
        }
        # A stop has a shape on each side. That of the node beside it will do for both.
        for shape in (part for parts in self._shapes.values() for part in parts):
            shape[self._firsts] = 0.0
        needs = [self._least_times(each) for each in limits]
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
            squares = self._squares(slowing, self._level_dips(squares, ramps))
            soft = softened(self._runs, self._distances, squares, self._firsts, ramps)
            places, excesses, stretches = self._excesses(soft)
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
            (inner < squares[:-2] * (1 - 1e-9)) & (inner <= squares[2:]) & (inner > 0)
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
        caps = np.full(len(squares), np.inf)
        for dip in self._dips(squares):
            reach = 0.9 * np.sqrt(squares[dip]) * ramps[self._owners[dip]]
            low, high = self._distances.searchsorted(
                self._distances[dip] + np.array([-reach, reach])
            )
            caps[low:high] = np.minimum(caps[low:high], squares[dip])
        return caps

    def _excesses(self, soft: Softened) -> tuple[Array, Array, Array]:
        """At many distances, by how much time would have to stretch. Then the worst in each run."""
        runs = self._runs
        progress, _ = soft.played(runs, np.ones(len(runs.held)), 0.0)
        times = distinct(
            np.append(subdivided(progress.times, 2), progress.inverse(self._distances))
        )
        # Jerk jumps at keys and between pieces, so both of their sides count.
        times = (
            np.sort(np.append(times, times[1:] - 1e-7 * np.diff(times)))
            if self._order == 3
            else times
        )
        excess = partial(self._excess, progress)
        sizes, owners = (
            excess(times),
            runs.levels.searchsorted(progress(times)).clip(1, len(runs.held)) - 1,
        )
        worst = np.zeros(len(runs.held))
        np.maximum.at(worst, owners, sizes)
        times, sizes = with_peaks(excess, times, sizes, 0.985 * worst[owners])
        np.maximum.at(worst, owners, sizes)
        return (
            progress(times),
            sizes,
            np.where(self.unlimited | (worst == 0), 1.0, worst * (1 + 1e-6)),
        )

    def _excess(self, progress: Rising, times: Array) -> Array:
        _, jet = self._course.key_times(progress, times, self._order, "right")
        rates = {turning: self._rates(turning, jet, "right") for turning in self._shapes}
        return np.max(
            [
                (lengths(rates[x.turning][x.order - 1]) / x.most) ** (1 / x.order)
                for x in self._limits
            ],
            axis=0,
        )

    def _spread(self, places: Array, excesses: Array, rates: Array, ramps: Array) -> Array:
        """Each excess, on all the nodes that softening mixes into its place."""
        slowing = np.ones(len(rates))
        np.maximum.at(
            slowing, self._distances.searchsorted(places).clip(0, len(rates) - 1), excesses
        )
        reaches, spread = 0.6 * rates * np.append(ramps[self._owners], 0), slowing.copy()
        lows, highs = (
            self._distances.searchsorted(self._distances + sign * reaches) for sign in (-1, 1)
        )
        for node in np.flatnonzero(slowing > 1.002):
            nearby = spread[max(lows[node] - 1, 0) : highs[node] + 1]
            np.maximum(nearby, slowing[node], out=nearby)
        return spread
