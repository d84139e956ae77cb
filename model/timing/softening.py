"""Turns the fastest motion, whose acceleration jumps, into one whose acceleration is continuous.

Each run is sampled evenly in time, averaged, and used as the points of a cubic B-spline. That is a
weighted mean of the motion over a short time, so it starts and ends at rest, a little later.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import EPSILON, Array, Indices, ratio
from ..curves.monotone_curve import MonotoneCurve
from .runs import Runs

AVERAGED = 4  # samples; a jump of acceleration is spread over as many steps
_TO_BEZIER = np.array([[1, 4, 1, 0], [0, 4, 2, 0], [0, 2, 4, 0], [0, 1, 4, 1]]) / 6
_WINDOW = AVERAGED + 3  # the samples that bear on one piece
_TO_POINTS = sliding_window_view(np.eye(_WINDOW), AVERAGED, axis=1).mean(axis=2) @ _TO_BEZIER.T


@dataclass(frozen=True)
class Softened:
    """Cubic pieces in order, before they are put in time."""

    owners: Indices  # the run of each
    durations: Array
    points: Array  # (pieces, 4) distances

    def run_durations(self, count: int) -> Array:
        return np.bincount(self.owners, self.durations, count).astype(float)

    def played(self, runs: Runs, stretches: Array, start: float) -> tuple[MonotoneCurve, Array]:
        """With each run stretched in time and the pauses put in. Also gives when runs begin."""
        paused = np.flatnonzero(runs.waits)
        places = self.owners.searchsorted(paused)
        durations = np.insert(self.durations * stretches[self.owners], places, runs.waits[paused])
        points = np.insert(self.points, places, runs.levels[paused, None], axis=0)
        times = start + np.append(0, durations.cumsum())
        levels = np.maximum.accumulate(np.append(points[:, 0], runs.levels[-1]))
        owners = np.insert(self.owners, places, -1 - paused)
        begins = times[
            np.flatnonzero(np.diff(owners, prepend=owners[0] - 1, append=owners[-1] - 1))
        ]
        return MonotoneCurve(times, levels, points - points[:, :1]), begins


def step_times(distances: Array, squares: Array) -> Array:
    rates = np.sqrt(squares)
    return ratio(2 * np.diff(distances), rates[:-1] + rates[1:])


def softened(
    runs: Runs, distances: Array, squares: Array, firsts: Indices, ramps: Array
) -> Softened:
    """`firsts` are the nodes at the runs' bounds, and `ramps` how long a jump takes in each."""
    times = np.append(0, step_times(distances, squares).cumsum())
    lasting = np.diff(times[firsts])
    # A ramp is often a whole share of its run, and rounding must not then add a step.
    counts = np.ceil(ratio(lasting * AVERAGED, ramps) - 1e-3).clip(1, None).astype(np.intp)
    steps = np.maximum(lasting / counts, ramps / AVERAGED * (counts == 1))
    sizes = np.where(runs.held, 1, counts + AVERAGED + 1)
    sampled = sizes + _WINDOW - 1
    owners = np.repeat(np.arange(len(sizes)), sampled)
    within = np.arange(len(owners)) - (sampled.cumsum() - sampled)[owners]

    offsets = (within - AVERAGED - 1) * steps[owners]
    moments = times[firsts[owners]] + offsets.clip(0, lasting[owners])
    nodes = np.clip(
        times.searchsorted(moments, "right") - 1, firsts[owners], firsts[owners + 1] - 1
    )
    pushes, since = ratio(np.diff(squares), 2 * np.diff(distances)), moments - times[nodes]
    samples = distances[nodes] + since * (np.sqrt(squares)[nodes] + since * pushes[nodes] / 2)
    samples = np.where(offsets >= lasting[owners] * (1 - 1e-12), runs.levels[owners + 1], samples)
    pieces = np.flatnonzero(within < sizes[owners])
    samples, owners = sliding_window_view(samples, _WINDOW)[pieces], owners[pieces]
    # Measured from the piece's own first sample, so that a standstill stays exact.
    base = samples[:, :1]
    points = base + (samples - base) @ _TO_POINTS
    durations, held = steps[owners], np.flatnonzero(runs.held[owners])
    points[held] = np.linspace(runs.levels[owners[held]], runs.levels[owners[held] + 1], 4, axis=1)
    durations[held] = runs.own_durations[owners[held]]
    return _joined(Softened(owners, durations, points))


def _joined(soft: Softened) -> Softened:
    """Pieces in a row that have one steady acceleration become one piece."""
    points = soft.points
    steady = np.abs(np.diff(points, 3)[:, 0]) <= 16 * EPSILON * points[:, 3]
    firsts = np.flatnonzero(
        np.append(True, ~(steady[:-1] & steady[1:]) | (np.diff(soft.owners) != 0))
    )
    counts = np.diff(firsts, append=len(points))
    first, last = points[firsts], points[firsts + counts - 1]
    inner = (
        first[:, 1] + (first[:, 1] - first[:, 0]) * (counts - 1),
        last[:, 2] - (last[:, 3] - last[:, 2]) * (counts - 1),
    )
    joined = np.column_stack([first[:, 0], *inner, last[:, 3]])
    return Softened(soft.owners[firsts], soft.durations[firsts] * counts, joined)
