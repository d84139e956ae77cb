"""Makes the acceleration of a time-optimal motion continuous, with a moving-average filter.

Each phase is sampled evenly in time. The averaged samples are the control points of a uniform cubic
B-spline, which is a weighted mean of the motion over a short time. So it starts and ends at rest,
and lasts a little longer. It may pass a limit on a bend, which the caller must check.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import EPSILON, Array, Indices, group_ranks, ratio, running_total
from ..curves.monotone_curve import MonotoneCurve
from .phases import Phases

_AVERAGED = 4  # samples; a jump of acceleration is spread over as many steps
_WINDOW = _AVERAGED + 3  # the samples that bear on one cubic piece
_BSPLINE_TO_BEZIER = np.array([[1, 4, 1, 0], [0, 4, 2, 0], [0, 2, 4, 0], [0, 1, 4, 1]]) / 6
_AVERAGING = sliding_window_view(np.eye(_WINDOW), _AVERAGED, axis=1).mean(axis=2)
_SAMPLES_TO_BEZIER = _AVERAGING @ _BSPLINE_TO_BEZIER.T


@dataclass(frozen=True)
class SpeedProfile:
    """The squared speed at each node of a grid, with a constant acceleration in each step."""

    distances: Array
    squares: Array

    @property
    def accelerations(self) -> Array:
        """The second derivative of distance in each step."""
        return ratio(np.diff(self.squares), 2 * np.diff(self.distances))

    @property
    def durations(self) -> Array:
        """The seconds that each step takes."""
        speeds = np.sqrt(self.squares)
        return ratio(2 * np.diff(self.distances), speeds[:-1] + speeds[1:])


@dataclass(frozen=True)
class Plan:
    """Distance against time, as cubic pieces in order. It has no pauses and no start time yet."""

    phase_of: Indices  # each piece's phase
    durations: Array
    points: Array  # the four Bezier control points of each piece

    @classmethod
    def combined(cls, plans: list[Self], choices: Indices) -> Self:
        """A plan that takes each phase from the one among `plans` that `choices` names for it."""
        columns = [(plan.phase_of, plan.durations, plan.points) for plan in plans]
        phase_of, durations, points = map(np.concatenate, zip(*columns, strict=True))
        sources = np.repeat(np.arange(len(plans)), [len(plan.points) for plan in plans])
        chosen = np.flatnonzero(choices[phase_of] == sources)
        rows = chosen[np.argsort(phase_of[chosen], kind="stable")]
        return cls(phase_of[rows], durations[rows], points[rows])

    @property
    def phase_durations(self) -> Array:
        """The seconds that each phase takes."""
        return np.bincount(self.phase_of, self.durations).astype(float)

    def progress(
        self, phases: Phases, stretches: Array, start: float
    ) -> tuple[MonotoneCurve, Array]:
        """Distance against time, with each phase stretched and the pauses put in.

        Also gives the times at which the phases and pauses start and end.
        """
        paused = np.flatnonzero(phases.pauses)
        places, stretched = self.phase_of.searchsorted(paused), stretches[self.phase_of]
        durations = np.insert(self.durations * stretched, places, phases.pauses[paused])
        points = np.insert(self.points, places, phases.distances[paused, None], axis=0)
        times = start + running_total(durations)
        distances = np.maximum.accumulate(np.append(points[:, 0], phases.distances[-1]))
        labels = np.insert(self.phase_of, places, -1 - paused)
        changes = np.pad(np.diff(labels) != 0, 1, constant_values=True)
        return MonotoneCurve(times, distances, points - points[:, :1]), times[changes]


def jerk_filtered(phases: Phases, profile: SpeedProfile, firsts: Indices, ramps: Array) -> Plan:
    """Spread each jump in a profile's acceleration over the seconds in `ramps` for its phase.

    `firsts` are the profile's nodes at the bounds of the phases.
    """
    times = running_total(profile.durations)
    lasting = np.diff(times[firsts])
    # A ramp is often a whole share of its phase, and rounding must not then add a step.
    step_counts = np.ceil(ratio(lasting * _AVERAGED, ramps) - 1e-3).clip(1, None).astype(np.intp)
    steps = np.maximum(lasting / step_counts, ramps / _AVERAGED * (step_counts == 1))
    piece_counts = np.where(phases.held, 1, step_counts + _AVERAGED + 1)
    sample_counts = piece_counts + _WINDOW - 1
    phase, index = group_ranks(sample_counts)

    offsets = (index - _AVERAGED - 1) * steps[phase]
    moments = times[firsts[phase]] + offsets.clip(0, lasting[phase])
    nodes = np.clip(times.searchsorted(moments, "right") - 1, firsts[phase], firsts[phase + 1] - 1)
    since = moments - times[nodes]
    mean_speeds = np.sqrt(profile.squares[nodes]) + since * profile.accelerations[nodes] / 2
    samples = profile.distances[nodes] + since * mean_speeds
    ended = offsets >= lasting[phase] * (1 - 1e-12)
    samples = np.where(ended, phases.distances[phase + 1], samples)

    pieces = np.flatnonzero(index < piece_counts[phase])
    windows, phase = sliding_window_view(samples, _WINDOW)[pieces], phase[pieces]
    # Measured from the piece's own first sample, so that a standstill stays exact.
    points = windows[:, :1] + (windows - windows[:, :1]) @ _SAMPLES_TO_BEZIER
    held = phases.held[phase]
    ends = phases.distances[phase[held]], phases.distances[phase[held] + 1]
    points[held] = np.linspace(*ends, 4, axis=1)
    durations = np.where(phases.held, phases.keyed_durations, steps)[phase]
    return _merged(Plan(phase, durations, points))


def _merged(plan: Plan) -> Plan:
    """Pieces in a row that share one constant acceleration become one piece."""
    points = plan.points
    quadratic = np.abs(np.diff(points, 3)[:, 0]) <= 16 * EPSILON * points[:, 3]
    continues = quadratic[:-1] & quadratic[1:] & (np.diff(plan.phase_of) == 0)
    firsts = np.flatnonzero(np.append(True, ~continues))
    counts = np.diff(firsts, append=len(points))
    first, last = points[firsts], points[firsts + counts - 1]
    leaving = first[:, 1] + (first[:, 1] - first[:, 0]) * (counts - 1)
    arriving = last[:, 2] - (last[:, 3] - last[:, 2]) * (counts - 1)
    merged = np.column_stack([first[:, 0], leaving, arriving, last[:, 3]])
    return Plan(plan.phase_of[firsts], plan.durations[firsts] * counts, merged)
