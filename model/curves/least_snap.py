"""Derivatives at `min-snap` welds: the spline of degree 7 with the least integral of squared snap.

A segment of degree 7 is set by the value and three derivatives at each end, and its integral is a
quadratic form in those. So the ones that no mode sets come from one banded solve. At a `rest` weld
the jerk is zero too. An open end is free: derivatives 4 to 6 vanish there.
"""

from dataclasses import replace
from math import comb, perm

import numpy as np

from ..arrays import Array, Flags, Indices
from .banded import number_unknowns, solve_blocks
from .modes import SOLVED_TOGETHER, Mode, Modes, among
from .neighbours import per_side
from .segments import Segments, by_segment
from .track import Derivatives

DEGREE = 7
# Rows are the value and three derivatives at the start and then at the end, of a segment of one
# second. Columns are the control points that have them.
_START = np.array(
    [[perm(DEGREE, k) * comb(k, i) * (-1) ** (k + i) for i in range(DEGREE + 1)] for k in range(4)]
)
POINTS_FROM_ENDS = np.linalg.inv(np.vstack([_START, _START[:, ::-1] * [[1], [-1], [1], [-1]]]))
_SNAP = perm(DEGREE, 4) * np.diff(POINTS_FROM_ENDS, 4, axis=0)  # control points of a cubic
_CUBIC_PRODUCTS = np.array(
    [[comb(3, i) * comb(3, j) / comb(6, i + j) / 7 for i in range(4)] for j in range(4)]
)
_ENERGY = _SNAP.T @ _CUBIC_PRODUCTS @ _SNAP
_RATES, _END_VALUE = [1, 2, 3, 5, 6, 7], 4  # rows of that matrix
_ORDERS = np.tile([1, 2, 3], 2)


class SnapRuns:
    """The runs of segments that `min-snap` welds join.

    A `min-jerk` weld within a run is solved with it, which keeps the promises of both. A run with
    too few conditions to settle a cubic is left to `min-jerk`, whose curve there has no snap.
    """

    def __init__(self, modes: Modes, loop: bool, free: Flags, plain: Flags, shaped: Flags) -> None:
        """`free` welds choose their rates. `plain` segments may bend; `shaped` ones are set."""
        self._loop = loop
        free = free & ~(per_side(shaped, loop, False).any(axis=1) & among(modes, *SOLVED_TOGETHER))
        solved = free & among(modes, Mode.MIN_SNAP, Mode.MIN_JERK)
        usable = plain & (solved[:-1] | solved[1:])
        self._joins = solved & per_side(usable, loop, False).all(axis=1)
        runs = np.cumsum(~self._joins[:-1])
        if loop and self._joins[0]:
            runs[runs == runs[-1]] = 0  # The seam is one weld.
        snap = free & (modes == Mode.MIN_SNAP)
        # A weld beside a solved one has fixed as many derivatives as its own mode sets.
        self._known = np.select([solved | (modes == Mode.LINEAR), modes == Mode.REST], [0, 3], 2)
        self._known[free & among(modes, Mode.C1, Mode.ALIGNED, Mode.CORNER, Mode.CATMULL_ROM)] = 1
        self._known[modes == Mode.STEP] = 2
        outer = np.where(self._joins, 0.5, 1 + self._known)
        conditions = np.bincount(runs, (outer[:-1] + outer[1:]) * usable)
        wanted = np.bincount(runs, (snap[:-1] | snap[1:]) & usable) > 0
        self.segments = usable & (wanted & ((conditions >= 4) | self._joins.all()))[runs]

    def solve_rates(self, chosen: Derivatives, shapes: Segments) -> None:
        """Write the velocity and the acceleration at the ends of these segments into `chosen`."""
        beside = per_side(self.segments, self._loop, False)
        chosen.rates[beside] = self._solved(chosen, shapes, self._known)[beside][:, :2]
        chosen.counts[beside] = 2

    def shaped(self, chosen: Derivatives, shapes: Segments) -> Segments:
        """The segments with the two inner points that each of these needs, given those rates."""
        rates = by_segment(self._solved(chosen, shapes, np.maximum(self._known, 2)))
        rates = rates.reshape(len(rates), 6, -1) * (shapes.durations[:, None] ** _ORDERS)[..., None]
        along = POINTS_FROM_ENDS[3:5, _END_VALUE] - np.array([3, 4]) / DEGREE
        points = POINTS_FROM_ENDS[3:5, _RATES] @ rates + along[:, None] * shapes.chords[:, None]
        room = (0, 0), (0, max(2 - shapes.inner.shape[1], 0)), (0, 0)
        inner = np.pad(shapes.inner, room, constant_values=np.nan)
        inner[self.segments, :2] = points[self.segments]
        return replace(shapes, inner=inner)

    def _solved(self, chosen: Derivatives, shapes: Segments, known: Indices) -> Array:
        """Three derivatives on each side of each weld, of which the first `known` are given."""
        rates = np.pad(chosen.rates, ((0, 0), (0, 0), (0, 1), (0, 0)))
        unknown = per_side(self.segments, self._loop, False)[..., None] & (
            np.arange(3) >= known[:, None, None]
        )
        if not unknown.any():
            return rates
        rates[unknown] = 0.0
        numbers = number_unknowns(unknown, np.repeat(self._joins[:, None], 3, axis=1), self._loop)
        durations, chords = shapes.durations[self.segments, None], shapes.chords[self.segments]
        scales = durations**_ORDERS
        rows = _ENERGY[_RATES] * (scales / durations**DEGREE)[..., None]
        matrices = rows[..., _RATES] * scales[:, None]
        given = by_segment(rates)[self.segments].reshape(len(chords), 6, -1)
        totals = matrices @ given + rows[..., _END_VALUE, None] * chords[:, None]
        solution = solve_blocks(by_segment(numbers)[self.segments].reshape(-1, 6), matrices, totals)
        rates[unknown] = solution[numbers[unknown]]
        return rates
