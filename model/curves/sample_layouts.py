"""Two ways to sum the control points of many samples, by how those lie among the pieces.

Gathering each sample's control points takes longer than the arithmetic on them, and samples that
stay in one piece for long need not each gather them. Both layouts take a table as `Piecewise` keeps
it, and give the same values up to rounding. The thresholds are empirical.
"""

from functools import cache
from itertools import pairwise
from math import isqrt

import numpy as np

from ..arrays import Array, Indices
from .bezier import bernstein, to_powers
from .blocks import block_memo, wide_product, widest_product

_MANY_SAMPLES = 2048  # Fewer do not repay the search for runs.
_GATHERED_AT_ONCE = 16_000  # samples. For more, one component at a time stays in the cache.
_LONG_RUN = 50  # samples in a row of one piece
_BALANCE = 32  # It weighs the cost of a matrix product against that of the samples to mend.
# Powers are quicker than Bernstein's basis. Up to a quintic they lose no more than a digit or two,
# but a rate that dies away needs all of its own.
_MOST_POWERS = 6


def weights_at(count: int, fractions: Array, order: int) -> Array:
    """The weights of so many rows of a table, which holds values or a derivative of some order."""
    weights = bernstein(count - 1, fractions)
    if order == 0:
        weights[0] = 1.0  # The first row holds the start, from which the others are offsets.
    return weights


class Scattered:
    """Samples in any order. Each gathers the control points of its own piece."""

    def __init__(self, pieces: Indices, fractions: Array) -> None:
        self.pieces, self.fractions = pieces, fractions
        self._weights: dict[tuple[int, bool], Array] = {}

    def weights(self, count: int, order: int) -> Array:
        """`weights_at` its fractions, worked out once for all the curves of one degree."""
        if (key := (count, order > 0)) not in self._weights:
            self._weights[key] = weights_at(count, self.fractions, order)
        return self._weights[key]

    def sums(self, table: Array, order: int) -> Array:
        """The value of each sample, with a row for each component."""
        return _gathered_sums(table, self.pieces, self.weights(table.shape[1], order))


class LongRuns:
    """Samples that stay in one piece for long, cut into stretches of one width.

    Each stretch is a matrix product, as if all of it were in the piece of its middle. The few
    samples that stray from that piece are then mended.
    """

    def __init__(self, pieces: Indices, fractions: Array, usual_run: int) -> None:
        self._samples = Scattered(pieces, fractions)
        self._width = width = min(isqrt(_BALANCE * usual_run), len(pieces))
        self._end = end = len(pieces) // width * width
        self._middles = pieces[width // 2 : end : width]
        astray = np.ones(len(pieces), bool)
        stretches = pieces[:end].reshape(-1, width)
        np.not_equal(stretches, self._middles[:, None], astray[:end].reshape(-1, width))
        self._strays = astray.nonzero()[0]
        self._stray_pieces = pieces.take(self._strays)
        self._powers = np.empty((0, len(pieces)))

    def sums(self, table: Array, order: int) -> Array:
        """The value of each sample, with a row for each component."""
        if self._width > widest_product(table[..., 0]):
            return self._samples.sums(table, order)
        points, count = table.take(self._middles, axis=2), table.shape[1]
        if order or count > _MOST_POWERS:
            weights = self._samples.weights(count, order)
            stray_weights = weights.take(self._strays, axis=1)
        else:
            points, weights = _to_powers(count) @ points, self._first_powers(count)
            stray_weights = wide_product(_to_powers(count).T, weights.take(self._strays, axis=1))
        values = np.empty((len(table), weights.shape[1]))
        stacks = [x[:, : self._end].reshape(len(x), -1, self._width) for x in (weights, values)]
        np.matmul(points.transpose(2, 0, 1).copy(), *(each.swapaxes(0, 1) for each in stacks))
        mended = _gathered_sums(table, self._stray_pieces, stray_weights)
        for component, own in zip(values, mended, strict=True):
            component[self._strays] = own
        return values

    def _first_powers(self, count: int) -> Array:
        if len(self._powers) < count:
            fractions = self._samples.fractions
            self._powers = np.empty((count, len(fractions)))
            self._powers[0] = 1.0
            for lower, power in pairwise(self._powers):
                np.multiply(lower, fractions, power)
        return self._powers[:count]


Layout = Scattered | LongRuns


def layout_of(pieces: Indices, fractions: Array) -> Layout:
    """The layout that is quickest for some samples. Curves with the same knots share it."""
    if len(pieces) < _MANY_SAMPLES:
        return Scattered(pieces, fractions)
    memo = block_memo()
    if memo and (last := memo.get(layout_of)) and last[0] is pieces and last[1] is fractions:
        return last[2]
    usual_run = len(pieces) // (1 + int(np.count_nonzero(pieces[1:] != pieces[:-1])))
    long = usual_run >= _LONG_RUN
    layout = LongRuns(pieces, fractions, usual_run) if long else Scattered(pieces, fractions)
    if memo is not None:
        memo[layout_of] = pieces, fractions, layout
    return layout


def _gathered_sums(table: Array, pieces: Indices, weights: Array) -> Array:
    if len(pieces) <= _GATHERED_AT_ONCE:
        return np.einsum("dkn,kn->dn", table.take(pieces, axis=2), weights)
    values = np.empty((len(table), len(pieces)))
    for own, component in zip(table, values, strict=True):
        np.einsum("kn,kn->n", own.take(pieces, axis=1), weights, out=component)
    return values


@cache
def _to_powers(count: int) -> Array:
    """The matrix that takes a start and its offsets to the coefficients of 1, u, u² and so on."""
    terms = to_powers(count - 1).copy()
    terms[1:, 0] = 0.0
    return terms
