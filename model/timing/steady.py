"""Playing a course at one rate, with eases, pauses and a speed graph.

Measured by time, that keeps the pace of the keys. Measured by distance, it is a constant speed.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Flags, ratio
from ..curves import jets
from ..curves.monotone_curve import MonotoneCurve
from ..curves.sampling_grids import distinct, subdivided
from .course import Course
from .runs import Runs
from .settings import Timing
from .speed_graph import distance_graph

_GRAPH_PARTS = 6


class _Piece(NamedTuple):
    duration: float
    share: float  # of the moving time, at its end
    first_rate: float
    last_rate: float
    idled: float  # the distance that holds have added, by its end


@dataclass(frozen=True)
class Steady:
    """A course played at one rate."""

    progress: MonotoneCurve
    shares: MonotoneCurve  # how much of the moving time has passed, as the speed graph counts it
    speed: float  # the distance in a second, between the eases
    key_rate: float  # the mean key time in such a second
    hold_stretch: float

    def continued(self, course: Course) -> MonotoneCurve:
        """The progress along another course at the same speed, from time zero and with no eases."""
        distances = np.diff(course.distances(course.knots))
        if course.velocities is None:
            rates = np.full(len(distances), self.key_rate)
        else:
            rates = np.where(course.still, 1 / self.hold_stretch, self.speed)
        return MonotoneCurve.integral(np.append(0, (distances / rates).cumsum()), rates[:, None])


def steady(course: Course, timing: Timing, holds: Flags | None = None) -> Steady:
    runs = Runs.of(course, timing, holds=holds)
    if timing.duration and timing.stretch_holds:
        runs = runs.stretched_to(timing.duration)
    moves = np.diff(runs.levels) * ~runs.held
    graph = distance_graph(timing.speeds) if timing.speeds and timing.pace == "constant" else None
    covered = ratio(np.append(0, moves.cumsum()), moves.sum())
    shares = covered if graph is None else graph.inverse(covered * graph.levels[-1])
    eases, rate = _eases_and_rate(runs, timing, np.diff(shares))
    pieces = np.array(list(_pieces(runs, shares, eases, rate)))
    times = timing.start_of(course.knots[0]) + np.append(0, pieces[:, 0].cumsum())
    # Sums of eases round, and a scene of 2 s should not end at 1.9999999999999998.
    stop = round(times[-1], 11 - int(np.log10(np.abs(times).max())))
    # A single piece must keep its exact rate, as loops run on at that rate for many laps.
    if len(pieces) > 1 or abs(stop - times[-1]) <= 4 * np.spacing(abs(stop)):
        times[-1] = stop
    rates = np.stack([pieces[:, 2:4], np.zeros((len(pieces), 2))], axis=2)
    passed = MonotoneCurve.hermite(times, np.append(0, pieces[:, 1]), rates)
    progress = _distances(passed, graph, moves.sum(), np.append(0, pieces[:, 4]))
    key_rate = rate * runs.own_durations[~runs.held].sum() or 1 / runs.hold_stretch
    return Steady(progress, passed, rate * moves.sum() or 1.0, key_rate, runs.hold_stretch)


def _eases_and_rate(runs: Runs, timing: Timing, shares: Array) -> tuple[Array, float]:
    """Each run's two eases in seconds, and the share of the moving time that passes in a second."""
    first, last = (
        (timing.ease_out, timing.ease_in) if timing.reverse else (timing.ease_in, timing.ease_out)
    )
    moving = np.flatnonzero(~runs.held)
    # A hold in the middle is a start and a stop too.
    asked = np.column_stack(
        [
            np.where(np.append(True, runs.held[:-1]), first, 0.0),
            np.where(np.append(runs.held[1:], True), last, 0.0),
        ]
    )
    paused = (np.column_stack([runs.waits[:-1], runs.waits[1:]]) > 0) & (asked == 0)
    if not len(moving):
        return asked, 1.0
    own = runs.own_durations[moving].sum()
    cruise = available = runs.time_to_move(timing.duration) if timing.duration else own
    for _ in range(200):
        # An ease covers half the distance that cruising would, and two cannot overlap.
        eases = asked + timing.pause_ease * paused
        eases *= np.minimum(2 * shares * cruise / (eases.sum(axis=1) + 1e-100), 1)[:, None]
        # Slowing for a pause lengthens the motion, unless its duration is set.
        taken = cruise + (eases if timing.duration else eases * ~paused)[moving].sum() / 2
        if abs(taken - available) <= 1e-14 * available:
            break
        cruise *= available / taken
    return eases, 1 / cruise


def _pieces(runs: Runs, shares: Array, eases: Array, rate: float) -> Iterator[_Piece]:
    idled = 0.0
    for run, (start, end) in enumerate(pairwise(shares)):
        if runs.waits[run]:
            yield _Piece(runs.waits[run], start, 0, 0, idled)
        if runs.held[run]:
            idled += runs.own_durations[run]
            yield _Piece(runs.own_durations[run] * runs.hold_stretch, end, 0, 0, idled)
            continue
        ease_in, ease_out = eases[run]
        cruising = (end - start) / rate - (ease_in + ease_out) / 2
        parts = (
            _Piece(ease_in, start + rate * ease_in / 2, 0, rate, idled),
            _Piece(cruising, end - rate * ease_out / 2, rate, rate, idled),
            _Piece(ease_out, end, rate, 0, idled),
        )
        yield from (part for part in parts if part.duration * rate > 1e-11)
    if runs.waits[-1]:
        yield _Piece(runs.waits[-1], shares[-1], 0, 0, idled)


def _distances(
    passed: MonotoneCurve, graph: MonotoneCurve | None, length: float, idled: Array
) -> MonotoneCurve:
    grid = passed.times
    if graph is not None:
        grid = distinct(np.append(grid, subdivided(passed.inverse(graph.times), _GRAPH_PARTS)))
    sides = [passed.jet(grid[:-1], 2, "right"), passed.jet(grid[1:], 2, "left")]
    if graph is not None:
        sides = [jets.compose(graph.jet(side[0].clip(0, 1), 2), side) for side in sides]
        length /= graph.levels[-1]
    idled = np.interp(grid, passed.times, idled)
    rates = np.array([side[1:] for side in sides]).transpose(2, 0, 1) * length
    rates[:, :, 0] += (np.diff(idled) / np.diff(grid))[:, None]
    return MonotoneCurve.hermite(
        grid, np.maximum.accumulate(np.append(0, sides[1][0] * length) + idled), rates
    )
