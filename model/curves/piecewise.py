"""The one playable curve: Bezier pieces in time, of any degree and dimension."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import pairwise
from math import isqrt

import numpy as np

from ..arrays import Array, Flags, Indices
from ..errors import WeldlineError
from ..runtime.jobs import stop_if_cancelled
from .bezier import bernstein, to_powers
from .blocks import widest_product
from .knots import SIDES, Knots, Side

# Powers are quicker than Bernstein's basis on so many samples, with so many in each piece. Up to a
# quintic they lose no more than a digit or two, but a rate that dies away needs all of its own.
_MANY_SAMPLES, _SAMPLES_PER_PIECE, _MOST_POWERS = 2048, 6, 6
# So many samples in a row of one piece are quicker as a matrix product than gathered one by one.
_LONG_RUN = 130
_BALANCE = 32  # empirical: it weighs the cost of a product against that of the samples to mend
_BEYOND_CACHE = 30_000  # pieces, whose tables no longer fit in the processor's cache
_shared = ContextVar[tuple[Array, dict[int, Array]] | None]("shared weights", default=None)


class Piecewise:
    """Bezier pieces of one degree, with a holding piece at each end as `Knots` numbers them.

    Control points are kept as offsets from their piece's start, which keeps holds exact and
    derivatives accurate far from the origin.
    """

    def __init__(self, knots: Knots, starts: Array, offsets: Array) -> None:
        """`starts` has a row per piece; `offsets` has control points per segment."""
        self.knots = knots
        # One row per component and control point, so that sampling reads contiguous memory.
        table = np.zeros((*offsets.shape[:0:-1], len(starts)))
        # The first offset is always zero, so its row can carry the start.
        table[..., 1:-1], table[:, 0] = offsets.T, starts.T
        self._tables = {0: table}

    @classmethod
    def lines(cls, knots: Knots, values: Array, holds: Flags) -> "Piecewise":
        """Straight lines from each value to the next, except in the segments that hold."""
        table = np.zeros((values.shape[1], 2, len(values) + 1))
        table[:, 0, 0], table[:, 0, 1:] = values[0], values.T
        np.subtract(table[:, 0, 2:], table[:, 0, 1:-1], out=table[:, 1, 1:-1], where=~holds)
        return cls._of_table(knots, table)

    @classmethod
    def _of_table(cls, knots: Knots, table: Array) -> "Piecewise":
        curve = cls.__new__(cls)
        curve.knots, curve._tables = knots, {0: table}
        return curve

    def part(self, pieces: slice, knots: Knots) -> "Piecewise":
        """A run of its pieces, as a curve of its own. The first and the last stand for holds."""
        return self._of_table(knots, self._tables[0][..., pieces].copy())

    @property
    def degree(self) -> int:
        """The degree that every piece is raised to."""
        return self._tables[0].shape[1] - 1

    def weighted(self, pieces: Indices, weights: Array) -> list[Array]:
        """For each set of weights, the sum of each piece's start and offsets by them."""
        return list(np.einsum("dkn,skn->sdn", self._tables[0].take(pieces, axis=2), weights).mT)

    def evaluate(self, pieces: Indices, fractions: Array, order: int = 0) -> Array:
        """The value or a derivative at a fraction of each piece, as `Knots.locate` gives them."""
        table = self._table(order)
        if not pieces.ndim:
            return table[..., pieces].dot(_weights(table, fractions, order))
        stop_if_cancelled()
        if not order and len(pieces) >= _MANY_SAMPLES and table.shape[1] <= _MOST_POWERS:
            first, end = int(pieces.min()), int(pieces.max()) + 1
            if (end - first) * _SAMPLES_PER_PIECE <= len(pieces) and len(table) <= 4:
                return _densely(table[..., first:end], pieces - first, fractions)
        weights = _shared_weights(table, fractions, order)
        if length := _usual_run(pieces):
            return _by_runs(table, pieces, weights, length)
        if len(pieces) < _MANY_SAMPLES:
            return np.einsum("dkn,kn->dn", table.take(pieces, axis=2), weights).T
        values = np.empty((len(table), len(pieces)))
        for own, component in zip(table, values, strict=True):  # Each then stays in the cache.
            np.einsum("kn,kn->n", own.take(pieces, axis=1), weights, out=component)
        return values.T

    def across(self, pieces: slice, fractions: Array, order: int) -> Array:
        """Like `evaluate`, by piece and then by fraction, where pieces share their fractions."""
        table = self._table(order)[..., pieces]
        return (table.mT @ _weights(table, fractions, order)).transpose(1, 2, 0)

    def jet(self, pieces: Indices, fractions: Array, order: int, lowest: int = 0) -> list[Array]:
        """The derivatives from one order up to another, where the value is that of order zero."""
        if lowest == order or pieces.size < 2 or len(self.knots.rates) < _BEYOND_CACHE:
            return [self.evaluate(pieces, fractions, each) for each in range(lowest, order + 1)]
        # Each order has its own table, and reading them all would be slower than working them out.
        stop_if_cancelled()
        points, rates, jet = self._tables[0].take(pieces, axis=2), self.knots.rates.take(pieces), []
        for each in range(order + 1):
            points = _hodograph(points, rates, each) if each else points
            if each >= lowest:
                jet.append(np.einsum("dkn,kn->dn", points, _weights(points, fractions, each)).T)
        return jet

    def _table(self, order: int) -> Array:
        if order not in self._tables:
            self._tables[order] = _hodograph(self._table(order - 1), self.knots.rates, order)
        return self._tables[order]


def _hodograph(lower: Array, rates: Array, order: int) -> Array:
    """The control points of a derivative, which are differences of those an order below."""
    degree = lower.shape[1] - 1
    steps = lower[:, 1:] - lower[:, :-1] if degree else lower.copy()
    if order == 1:
        steps[:, 0] = lower[:, 1]
    steps *= degree * rates
    return steps


def _weights(table: Array, fractions: Array, order: int) -> Array:
    weights = bernstein(table.shape[1] - 1, fractions)
    if order == 0:
        weights[0] = 1.0  # The first row holds the start, from which the others are offsets.
    return weights


@contextmanager
def sharing_weights(fractions: Array) -> Iterator[None]:
    """Within it, curves of one degree work out their weights at these very fractions only once."""
    token = _shared.set((fractions, {}))
    try:
        yield
    finally:
        _shared.reset(token)


def _shared_weights(table: Array, fractions: Array, order: int) -> Array:
    if order or (shared := _shared.get()) is None or shared[0] is not fractions:
        return _weights(table, fractions, order)
    known, count = shared[1], table.shape[1]
    if count not in known:
        known[count] = _weights(table, fractions, order)
    return known[count]


def _densely(table: Array, pieces: Indices, fractions: Array) -> Array:
    """Many values of few pieces, which repays turning those into sums of powers."""
    width, count, _ = table.shape
    terms = to_powers(count - 1).copy()
    terms[1:, 0] = 0.0  # The first row holds the start, from which the others are offsets.
    if length := _usual_run(pieces):
        powers = np.empty((count, len(pieces)))
        powers[0] = 1.0
        for lower, power in pairwise(powers):
            np.multiply(lower, fractions, power)
        return _by_runs(terms @ table, pieces, powers, length)
    # Horner's rule, on rows of one, two or four numbers, which numpy gathers as fast as one number.
    rows = np.zeros((count, table.shape[2], width + (width == 3)))
    for component, own in enumerate(terms @ table):  # All at once, it would copy four at a time.
        rows[..., component] = own
    total, term = rows[-1].take(pieces, axis=0), None
    factors = np.empty_like(total)
    for column in factors.T:  # `repeat` would keep the interpreter from the other thread.
        column[:] = fractions
    for lower in rows[-2::-1]:
        total *= factors
        total += (term := lower.take(pieces, 0, term, "clip"))
    return np.asfortranarray(total[:, :width])


def _by_runs(table: Array, pieces: Indices, weights: Array, length: int) -> Array:
    """One stack of matrix products, each for a stretch of samples as if all were in one piece.

    The few that are in another piece than the middle of their stretch are then mended.
    """
    width = min(isqrt(_BALANCE * length), len(pieces), widest_product(table[..., 0]))
    values, end = np.empty((len(table), len(pieces))), len(pieces) // width * width
    middles = pieces[width // 2 : end : width]
    stacks = [x[:, :end].reshape(len(x), -1, width).swapaxes(0, 1) for x in (weights, values)]
    np.matmul(np.ascontiguousarray(table.take(middles, axis=2).transpose(2, 0, 1)), *stacks)
    astray = np.ones(len(pieces), bool)
    np.not_equal(pieces[:end].reshape(-1, width), middles[:, None], astray[:end].reshape(-1, width))
    rows = astray.nonzero()[0]
    own = table.take(pieces.take(rows), axis=2), weights.take(rows, axis=1)
    for component, mended in zip(values, np.einsum("dkn,kn->dn", *own), strict=True):
        component[rows] = mended
    return values.T


def _usual_run(pieces: Indices) -> int:
    """How many samples in a row usually lie in one piece, or zero if they are few."""
    if len(pieces) < _MANY_SAMPLES:
        return 0
    length = len(pieces) // (1 + int(np.count_nonzero(pieces[1:] != pieces[:-1])))
    return length if length >= _LONG_RUN else 0


def check_sampling(order: int, highest: int, side: Side) -> None:
    """Refuse an order of derivative that is out of range, or a side that does not exist."""
    if str(side) not in SIDES:
        raise WeldlineError(f'side must be "left" or "right", not {side!r}')
    if isinstance(order, np.ndarray) or order not in range(highest + 1):
        raise WeldlineError(f"order must be a whole number from 0 to {highest}")
