"""Curves of one component that never fall, such as distance in time, and their inverses."""

from itertools import pairwise
from typing import Any, Self

import numpy as np

from ..arrays import EPSILON, Array, Indices, dot, ratio, running_total
from ..runtime.caching import cached_property
from ..runtime.jobs import stop_if_cancelled
from .bezier import bernstein
from .jets import Jet
from .knots import Knots, KnotSearch, Side
from .piecewise import Piecewise
from .segments import Segments

# Values this close to a knot's, as a share of the whole rise, are taken to be at it.
_AT_KNOT = 1e-13
# Newton's method squares the error, so after a move this small there is none left to find.
_LAST_MOVE = 1e-8
_SHORT_MOVE = 1e-5  # A longer one may have left its piece, in which alone the curvature is known.
_MOST_STEPS = 80  # Halving alone exhausts a float's digits in fewer.
_FEW_STEPS = 8  # enough for Newton's method anywhere but beside a standstill


class MonotoneCurve:
    """A piecewise Bezier function of time that never falls."""

    def __init__(self, times: Array, levels: Array, offsets: Array) -> None:
        """`levels` are its values at `times`; `offsets` are each piece's points from its start."""
        self.times, self.levels, self.offsets = times, levels, offsets
        self._knots, self._levels = Knots(times, loop=False), KnotSearch(levels)
        starts = np.concatenate([levels[:1], levels])[:, None]
        self._curve = Piecewise(self._knots, starts, offsets[..., None])

    @classmethod
    def hermite(cls, times: Array, levels: Array, rates: Array) -> Self:
        """A quintic Hermite curve. `rates` are by piece, end, and first or second derivative."""
        shapes = Segments.quintic(np.diff(times), np.diff(levels)[:, None], rates[..., None])
        return cls(times, levels, shapes.offsets()[..., 0])

    @classmethod
    def integral(cls, times: Array, slopes: Array) -> Self:
        """The integral from zero of a curve that has the control points `slopes` in each piece."""
        offsets = (
            np.pad(slopes.cumsum(axis=1), ((0, 0), (1, 0)))
            * (np.diff(times) / slopes.shape[1])[:, None]
        )
        return cls(times, running_total(offsets[:, -1]), offsets)

    def jet(self, times: Array, order: int = 0, side: Side = "right") -> Jet:
        """The value and its derivatives up to some order."""
        if times.shape == (1,):  # Arithmetic on single numbers is several times as quick.
            return self._curve.jet(*self._knots.locate(times[0], side, inner_ends=True), order)
        located = self._knots.locate(times, side, inner_ends=True)
        return [part[:, 0] for part in self._curve.jet(*located, order)]

    def __call__(self, times: Array) -> Array:
        """The value at each time."""
        return self.jet(times)[0]

    def inward_signs(self, times: Array, values: Array, side: Side) -> Array:
        """For each value: 1 if it is at the start of its piece, -1 at the end, and otherwise 0."""
        ends = self._knots.locate(times, side, inner_ends=True)[0].clip(1, len(self.times) - 1)
        near = 2 * self._rounding(values)
        return 1.0 * (values - self.levels[ends - 1] <= near) - (self.levels[ends] - values <= near)

    def _rounding(self, values: Array) -> Array:
        return _AT_KNOT * (self.levels[-1] - self.levels[0]) + 4 * EPSILON * abs(values)

    def inverse(self, values: Array, side: Side = "left") -> Array:
        """The time at which it reaches each value.

        Where it stays at that value for a while, "left" gives the first moment and "right" the
        last.
        """
        if values.shape == (1,) and (time := self._inverse_between_knots(values[0])) is not None:
            return np.array([time])
        values = values.clip(self.levels[0], self.levels[-1])
        rounding = self._rounding(values)
        first = self._levels.search(values - rounding, "left")
        times, at_knot = self.times.take(first), self.levels.take(first) <= values + rounding
        between: Any = slice(None)
        if at_knot.any():
            between = np.flatnonzero(~at_knot)
            if side == "right":
                ends = self.levels.searchsorted((values + rounding)[at_knot], "right")
                times[at_knot] = self.times[ends - 1]
        pieces = first[between] - 1
        starts = self.times.take(pieces)
        fractions = self._fractions(pieces, values[between])
        times[between] = starts + (times[between] - starts) * fractions
        return times

    def _inverse_between_knots(self, value: Any) -> float | None:
        """Newton's method for one value, in Python's floats, which are ten times as quick on one.

        The result is None at a knot, and where a step leaves the piece or they do not settle.
        """
        end = int(self.levels.searchsorted(value))
        if not 0 < end < len(self.levels):
            return None
        low, high = self.levels[end - 1 : end + 1].tolist()
        offsets, target = self.offsets[end - 1].tolist(), float(value) - low
        if min(target, high - value) <= self._rounding(value) or offsets[-1] <= 0:
            return None
        degree, now = len(offsets) - 1, target / offsets[-1]
        for _ in range(_FEW_STEPS):
            points = offsets
            while len(points) > 2:  # de Casteljau's algorithm
                points = [a + now * (b - a) for a, b in pairwise(points)]
            if (slope := points[1] - points[0]) <= 0:
                return None
            now -= (move := (points[0] + now * slope - target) / (degree * slope))
            if not 0 <= now <= 1:
                return None
            if abs(move) <= _LAST_MOVE:
                start, stop = self.times[end - 1 : end + 1].tolist()
                return start + (stop - start) * now
        return None

    def _fractions(self, pieces: Indices, values: Array) -> Array:
        """Solve within pieces. Two steps of Newton's method do for all but the sharpest bends."""
        stop_if_cancelled()
        rises, targets = self._points[-1].take(pieces), values - self.levels.take(pieces)
        shares = ratio(targets, rises).clip(0, 1)
        if self.offsets.shape[1] == 2:
            return shares
        points, bends = self._points.take(pieces, axis=1), self._bends.take(pieces)
        # Start from the inverse of the parabola that has the piece's rise and middle value.
        slopes = 1 - bends
        starts = ratio(2 * shares, slopes + np.sqrt(np.abs(slopes * slopes + 4 * bends * shares)))
        fractions = starts
        for _ in range(2):
            errors, slopes = _values_and_slopes(points, fractions)
            errors -= targets
            moves = ratio(errors, slopes, np.inf)
            fractions = (fractions - moves).clip(0, 1)
        if len(rows := np.flatnonzero(np.abs(moves) > self._last_moves.take(pieces))):
            tolerances = 4 * EPSILON * (np.abs(values[rows]) + rises[rows])
            fractions[rows] = _solve(points[:, rows], targets[rows], starts[rows], tolerances)
        return fractions

    @cached_property
    def _last_moves(self) -> Array:
        """For each piece, a move after which what Newton's method leaves is lost in rounding.

        It leaves at most the square of the move times half the largest second derivative.
        """
        degree = self.offsets.shape[1] - 1
        curvatures = np.abs(np.diff(self._points, 2, axis=0)).max(axis=0) * degree * (degree - 1)
        roundings = EPSILON * np.abs(self.levels[1:])
        return np.sqrt(ratio(roundings, curvatures, np.inf)).clip(max=_SHORT_MOVE)

    @cached_property
    def _bends(self) -> Array:
        """For each piece, the b for which (1 - b) u + b u² has its shape at the middle."""
        middles = self.offsets @ bernstein(self.offsets.shape[1] - 1, np.array(0.5))
        return (2 - 4 * ratio(middles, self.offsets[:, -1], 0.5)).clip(-1, 1)

    @cached_property
    def _points(self) -> Array:
        """The offsets with a row for each control point, as the solver reads them."""
        return np.ascontiguousarray(self.offsets.T)


def _values_and_slopes(points: Array, fractions: Array) -> tuple[Array, Array]:
    """Bezier polynomials, one in each column. The last step of de Casteljau's gives both."""
    degree = len(points) - 1
    weights = bernstein(degree - 1, fractions).T
    values, chords = dot(points[:-1].T, weights), dot(points[1:].T, weights)
    chords -= values
    values += fractions * chords
    return values, degree * chords


def _solve(points: Array, targets: Array, fractions: Array, tolerances: Array) -> Array:
    """Newton's method from some fractions, with bisection when a step leaves the bracket."""
    now, rows = fractions, np.arange(len(fractions))
    low, high = np.zeros(len(rows)), np.ones(len(rows))
    for _ in range(_MOST_STEPS):
        values, slopes = _values_and_slopes(points, now)
        errors = values - targets
        moves = np.where(np.abs(errors) > tolerances, ratio(errors, slopes, np.inf), 0.0)
        stepped, unsettled = now - moves, np.abs(moves) > _LAST_MOVE
        if count := np.count_nonzero(unsettled):
            low, high = np.where(errors < 0, now, low), np.where(errors > 0, now, high)
            stepped = np.where(
                unsettled & ((stepped <= low) | (stepped >= high)), (low + high) / 2, stepped
            )
        now = fractions[rows] = stepped
        if not count:
            break
        if 2 * count < len(rows):
            state = rows, now, low, high, targets, tolerances, points
            kept = [each.compress(unsettled, axis=-1) for each in state]
            rows, now, low, high, targets, tolerances, points = kept
    return fractions.clip(0, 1)
