"""Plays a path at one rate, with eases, pauses and a speed graph.

On a path that is measured by time, that keeps the pace of the keys. On one that is measured by
distance, it is a constant speed. An ease changes the rate along a smoothstep, so it is C2.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Flags, ratio, running_total
from ..curves import jets
from ..curves.monotone_curve import MonotoneCurve
from ..curves.sampling_grids import distinct, subdivided
from ..curves.spline import Spline
from .arc_length_path import ArcLengthPath
from .phases import Phases
from .settings import SpeedPoint, Timing
from .time_warp import TimeWarp

_GRAPH_PARTS = 6  # quintics between two points of a speed graph, to follow it through an ease


class _Piece(NamedTuple):
    """An ease, a cruise, a hold or a pause. Its rates are shares of the moving time a second."""

    duration: float
    share: float  # of the moving time, at its end
    first_rate: float
    last_rate: float
    held: float  # the distance that holds have added, by its end


@dataclass(frozen=True)
class ConstantRate:
    """A path played at one rate, and that rate."""

    warp: TimeWarp
    speed: float  # the distance in a second, between the eases
    key_rate: float  # the mean key time in such a second
    hold_stretch: float

    def continued(self, path: ArcLengthPath) -> TimeWarp:
        """A warp along another path at the same rate, from time zero and with no eases."""
        if path.velocities is None:
            return TimeWarp.at_speeds(path, np.array([self.key_rate]))
        return TimeWarp.at_speeds(path, np.where(path.holds, 1 / self.hold_stretch, self.speed))


def distance_graph(points: tuple[SpeedPoint, ...]) -> MonotoneCurve:
    """The integral of a speed graph. An `auto` spline joins its points, so none overshoots."""
    places, speeds = np.array(points).T
    graph = Spline.through(places, speeds).as_rows
    return MonotoneCurve.integral(places, graph.values[:-1] + graph.segments.offsets()[..., 0])


def constant_rate(path: ArcLengthPath, timing: Timing, holds: Flags) -> ConstantRate:
    """Play a path as a timing asks. `holds` marks the intervals that keep their lengths."""
    phases = Phases.of(path, timing, holds)
    if timing.duration and timing.stretch_holds:
        phases = phases.stretched_to(timing.duration)
    moves = np.diff(phases.distances) * ~phases.held
    graph = distance_graph(timing.speeds) if timing.speeds and timing.pace == "constant" else None
    covered = ratio(running_total(moves), moves.sum())
    shares = covered if graph is None else graph.inverse(covered * graph.levels[-1])
    eases, rate = _eases_and_rate(phases, timing, np.diff(shares))
    durations, reached, *rates, held = np.transpose(list(_pieces(phases, shares, eases, rate)))
    times = timing.start_of(path.knots[0]) + running_total(durations)
    # Sums of eases round, and a scene of 2 s should not end at 1.9999999999999998.
    stop = round(times[-1], 11 - int(np.log10(np.abs(times).max())))
    # A single piece must keep its exact rate, as loops run on at that rate for many laps.
    if len(durations) > 1 or abs(stop - times[-1]) <= 4 * np.spacing(abs(stop)):
        times[-1] = stop
    # Each piece starts and ends with no acceleration.
    ends = np.stack([np.transpose(rates), np.zeros((len(durations), 2))], axis=2)
    passed = MonotoneCurve.hermite(times, np.append(0, reached), ends)
    progress = _progress(passed, graph, moves.sum(), np.append(0, held))
    warp = TimeWarp(path, progress, times, timing.reverse, shares=passed)
    key_rate = rate * phases.keyed_durations[~phases.held].sum() or 1 / phases.hold_stretch
    return ConstantRate(warp, rate * moves.sum() or 1.0, key_rate, phases.hold_stretch)


def _eases_and_rate(phases: Phases, timing: Timing, shares: Array) -> tuple[Array, float]:
    """Each phase's two eases in seconds, and the share of the moving time that passes in a second.

    Each depends on the other, so they are found together by fixed-point iteration.
    """
    # A hold in the middle is a stop and a start too.
    at_rest = np.column_stack([np.append(True, phases.held[:-1]), np.append(phases.held[1:], True)])
    lengths = timing.ease_in, timing.ease_out
    asked, moving = at_rest * np.array(lengths[::-1] if timing.reverse else lengths), ~phases.held
    paused = (np.column_stack([phases.pauses[:-1], phases.pauses[1:]]) > 0) & (asked == 0)
    if not moving.any():
        return asked, 1.0
    keyed = phases.keyed_durations[moving].sum()
    cruise = available = phases.time_to_move(timing.duration) if timing.duration else keyed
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


def _pieces(phases: Phases, shares: Array, eases: Array, rate: float) -> Iterator[_Piece]:
    held, keyed = 0.0, phases.keyed_durations
    for phase, (start, end) in enumerate(pairwise(shares)):
        if phases.pauses[phase]:
            yield _Piece(phases.pauses[phase], start, 0, 0, held)
        if phases.held[phase]:
            held += keyed[phase]
            yield _Piece(keyed[phase] * phases.hold_stretch, end, 0, 0, held)
            continue
        ease_in, ease_out = eases[phase]
        cruising = (end - start) / rate - (ease_in + ease_out) / 2
        pieces = (
            _Piece(ease_in, start + rate * ease_in / 2, 0, rate, held),
            _Piece(cruising, end - rate * ease_out / 2, rate, rate, held),
            _Piece(ease_out, end, rate, 0, held),
        )
        yield from (each for each in pieces if each.duration * rate > 1e-11)
    if phases.pauses[-1]:
        yield _Piece(phases.pauses[-1], shares[-1], 0, 0, held)


def _progress(
    passed: MonotoneCurve, graph: MonotoneCurve | None, length: float, held: Array
) -> MonotoneCurve:
    """Distance against time: the moving time through the speed graph, and the holds on top."""
    grid = passed.times
    if graph is not None:
        grid = distinct(np.append(grid, subdivided(passed.inverse(graph.times), _GRAPH_PARTS)))
    sides = [passed.jet(grid[:-1], 2, "right"), passed.jet(grid[1:], 2, "left")]
    if graph is not None:
        sides = [jets.compose(graph.jet(side[0].clip(0, 1), 2), side) for side in sides]
        length /= graph.levels[-1]
    held = np.interp(grid, passed.times, held)
    rates = np.array([side[1:] for side in sides]).transpose(2, 0, 1) * length
    rates[:, :, 0] += (np.diff(held) / np.diff(grid))[:, None]
    distances = np.maximum.accumulate(np.append(0, sides[1][0] * length) + held)
    return MonotoneCurve.hermite(grid, distances, rates)
