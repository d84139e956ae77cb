"""Curves of one component that never fall, such as distance in time, and their inverses."""

from typing import Self

import numpy as np

from ..arrays import EPSILON, Array, Indices, ratio, running_total
from .jets import Jet
from .knots import Knots, Side
from .piecewise import Piecewise
from .segments import Segments

# Values this close to a knot's, as a share of the whole rise, are taken to be at it.
_AT_KNOT = 1e-13
_MOST_STEPS = 80  # Halving alone exhausts a float's digits in fewer.


class MonotoneCurve:
    """A piecewise Bezier function of time that never falls."""

    def __init__(self, times: Array, levels: Array, offsets: Array) -> None:
        """`levels` are its values at `times`; `offsets` are each piece's points from its start."""
        self.times, self.levels, self.offsets = times, levels, offsets
        self._knots = Knots(times, loop=False)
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
        return _AT_KNOT * (self.levels[-1] - self.levels[0]) + 4 * EPSILON * np.abs(values)

    def inverse(self, values: Array, side: Side = "left") -> Array:
        """The time at which it reaches each value.

        Where it stays at that value for a while, "left" gives the first moment and "right" the
        last.
        """
        values = np.clip(values, self.levels[0], self.levels[-1])
        rounding = self._rounding(values)
        first = self.levels.searchsorted(values - rounding, "left")
        end = self.levels.searchsorted(values + rounding, "right")
        times = self.times[first if side == "left" else end - 1]
        between = np.flatnonzero(first == end)
        pieces = first[between]
        spans = self.times[pieces] - self.times[pieces - 1]
        fractions = self._fractions(pieces, values[between], spans)
        times[between] = self.times[pieces - 1] + spans * fractions
        return times

    def _fractions(self, pieces: Indices, values: Array, spans: Array) -> Array:
        """Solve within pieces by Newton's method, with bisection when a step leaves the bracket."""
        rises = self.offsets[pieces - 1, -1]
        fractions = np.clip(ratio(values - self.levels[pieces - 1], rises), 0, 1)
        low, high, rows = np.zeros(len(pieces)), np.ones(len(pieces)), np.arange(len(pieces))
        for _ in range(_MOST_STEPS):
            now = fractions[rows]
            error = self._curve.evaluate(pieces[rows], now)[:, 0] - values[rows]
            unsettled = np.abs(error) > 4 * EPSILON * (np.abs(values[rows]) + rises[rows])
            rows, now, error = rows[unsettled], now[unsettled], error[unsettled]
            if not len(rows):
                break
            low[rows[error < 0]], high[rows[error > 0]] = now[error < 0], now[error > 0]
            slopes = self._curve.evaluate(pieces[rows], now, 1)[:, 0] * spans[rows]
            stepped = now - ratio(error, slopes, np.inf)
            inside = (stepped > low[rows]) & (stepped < high[rows])
            fractions[rows] = np.where(inside, stepped, (low[rows] + high[rows]) / 2)
        return fractions
