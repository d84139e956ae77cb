"""The one playable curve: Bezier pieces in time, of any degree and dimension."""

from weakref import ref

import numpy as np

from ..arrays import Array, Flags, Indices
from ..errors import WeldlineError
from ..runtime.jobs import stop_if_cancelled
from .knots import SIDES, Knots, Side
from .sample_layouts import layout_of, weights_at

_BEYOND_CACHE = 30_000  # pieces, whose tables no longer fit in the processor's cache


class Piecewise:
    """Bezier pieces of one degree, with a holding piece at each end as `Knots` numbers them.

    Control points are kept as offsets from their piece's start, which keeps holds exact and
    derivatives accurate far from the origin.
    """

    _changes: "tuple[ref[Piecewise], Flags] | None" = None  # A path and the plots ask alike.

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

    def weighted(self, pieces: Indices, weights: Array) -> Array:
        """The sums of each piece's start and offsets, by set of weights, component and piece."""
        return np.einsum("dkn,skn->sdn", self._tables[0].take(pieces, axis=2), weights)

    def changed_from(self, earlier: "Piecewise") -> Flags:
        """Which pieces differ from those of a curve with the same knots, degree and dimension."""
        if (known := self._changes) is None or known[0]() is not earlier:
            differs = self._tables[0] != earlier._tables[0]
            known = self._changes = ref(earlier), np.logical_or.reduce(differs, axis=(0, 1))
        return known[1]

    def evaluate(self, pieces: Indices, fractions: Array, order: int = 0) -> Array:
        """The value or a derivative at a fraction of each piece, as `Knots.locate` gives them."""
        table = self._table(order)
        if not pieces.ndim:
            return table[..., pieces].dot(weights_at(table.shape[1], fractions, order))
        stop_if_cancelled()
        return layout_of(pieces, fractions).sums(table, order).T

    def across(self, pieces: slice, fractions: Array, order: int) -> Array:
        """Like `evaluate`, by piece and then by fraction, where pieces share their fractions."""
        table = self._table(order)[..., pieces]
        return (table.mT @ weights_at(table.shape[1], fractions, order)).transpose(1, 2, 0)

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
                weights = weights_at(points.shape[1], fractions, each)
                jet.append(np.einsum("dkn,kn->dn", points, weights).T)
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


def check_sampling(order: int, highest: int, side: Side) -> None:
    """Refuse an order of derivative that is out of range, or a side that does not exist."""
    if str(side) not in SIDES:
        raise WeldlineError(f'side must be "left" or "right", not {side!r}')
    if isinstance(order, np.ndarray) or order not in range(highest + 1):
        raise WeldlineError(f"order must be a whole number from 0 to {highest}")
