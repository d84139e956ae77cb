"""The one playable curve: Bezier pieces in time, of any degree and dimension."""

from copy import copy
from itertools import pairwise

import numpy as np

from ..arrays import Array, Indices
from ..errors import WeldlineError
from ..runtime.jobs import stop_if_cancelled
from .bezier import bernstein
from .knots import SIDES, Knots, Side

# So many samples in a row of one piece are quicker as a matrix product than gathered one by one.
_LONG_RUN = 300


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

    def part(self, pieces: slice, knots: Knots) -> "Piecewise":
        """A run of its pieces, as a curve of its own. The first and the last stand for holds."""
        part = copy(self)
        part.knots, part._tables = knots, {0: self._tables[0][..., pieces].copy()}
        return part

    def evaluate(self, pieces: Indices, fractions: Array, order: int = 0) -> Array:
        """The value or a derivative at a fraction of each piece, as `Knots.locate` gives them."""
        table = self._table(order)
        weights = bernstein(table.shape[1] - 1, fractions)
        if order == 0:
            weights[0] = 1.0
        if not pieces.ndim:
            return table[..., pieces].dot(weights)
        stop_if_cancelled()
        if (bounds := _long_runs(pieces)) is None:
            return np.einsum("dkn,kn->dn", table.take(pieces, axis=2), weights).T
        values = np.empty((len(table), len(pieces)))
        for start, end in pairwise(bounds):
            np.matmul(table[..., pieces[start]], weights[:, start:end], values[:, start:end])
        return values.T

    def jet(self, pieces: Indices, fractions: Array, order: int) -> list[Array]:
        """The value and every derivative up to `order`."""
        return [self.evaluate(pieces, fractions, each) for each in range(order + 1)]

    def _table(self, order: int) -> Array:
        """A derivative's control points (the hodograph): differences of those an order below."""
        if order not in self._tables:
            lower = self._table(order - 1)
            degree = lower.shape[1] - 1
            steps = np.diff(lower, axis=1) if degree else lower
            if order == 1:
                steps[:, 0] = lower[:, 1]
            self._tables[order] = steps * (degree * self.knots.rates)
        return self._tables[order]


def _long_runs(pieces: Indices) -> list[int] | None:
    """The bounds of each run of one piece, if the runs are long."""
    most = len(pieces) // _LONG_RUN
    if not most or np.count_nonzero(changes := pieces[1:] != pieces[:-1]) >= most:
        return None
    return [0, *(changes.nonzero()[0] + 1).tolist(), len(pieces)]


def check_sampling(order: int, highest: int, side: Side) -> None:
    """Refuse an order of derivative that is out of range, or a side that does not exist."""
    if str(side) not in SIDES:
        raise WeldlineError(f'side must be "left" or "right", not {side!r}')
    if isinstance(order, np.ndarray) or order not in range(highest + 1):
        raise WeldlineError(f"order must be a whole number from 0 to {highest}")
