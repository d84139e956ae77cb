"""The one playable curve: Bezier pieces in time, of any degree and dimension."""

from collections.abc import Callable
from functools import cached_property
from typing import Literal

import numpy as np

from ..arrays import Array, Indices
from ..errors import WeldlineError
from .bezier import bernstein

Side = Literal["left", "right"]
SIDES: tuple[Side, Side] = ("left", "right")

# Samples are taken a block at a time, so that the temporaries stay in the processor's cache.
BLOCK = 8192


class Knots:
    """Finds the piece that plays at a time.

    Piece 0 holds before the first knot, piece i runs from knot i - 1 to knot i, and the last piece
    holds after the last knot. So one search gives the piece, with no case for the ends.
    """

    def __init__(self, times: Array, loop: bool) -> None:
        self.times = times
        self.loop = loop
        self.starts = np.concatenate([times[:1], times])
        self.rates = np.concatenate([[0.0], 1 / np.diff(times), [0.0]])

    def locate(self, times: Array, side: Side, inner_ends: bool) -> tuple[Indices, Array]:
        """Pieces, and fractions of them. With `inner_ends` the two end knots are not yet holds."""
        if self.loop:
            times = self.wrapped(times, side)
        edges = self._widened[side] if inner_ends or self.loop else self.times
        pieces = edges.searchsorted(times, side)
        return pieces, (times - self.starts.take(pieces)) * self.rates.take(pieces)

    def wrapped(self, times: Array, side: Side) -> Array:
        first, last = self.times[0], self.times[-1]
        laps = (times - first) / (last - first)
        whole = np.floor(laps) if side == "right" else np.ceil(laps) - 1
        return np.clip(times - whole * (last - first), first, last)

    @cached_property
    def _widened(self) -> dict[Side, Array]:
        left, right = self.times.copy(), self.times.copy()
        left[0] = np.nextafter(left[0], -np.inf)
        right[-1] = np.nextafter(right[-1], np.inf)
        return {"left": left, "right": right}


class Piecewise:
    """Bezier pieces of one degree, with a holding piece at each end as `Knots` numbers them.

    Control points are kept as offsets from their piece's start, which keeps holds exact and
    derivatives accurate far from the origin.
    """

    def __init__(self, knots: Knots, starts: Array, offsets: Array) -> None:
        """`starts` has a row per piece; `offsets` has control points per segment."""
        self.knots = knots
        self._starts = starts
        # One row per component and control point, so that sampling reads contiguous memory.
        self._offsets = np.zeros((*offsets.shape[:0:-1], len(starts)))
        self._offsets[..., 1:-1] = offsets.T
        self._tables: dict[int, Array] = {}

    def evaluate(self, pieces: Indices, fractions: Array, order: int = 0) -> Array:
        table = self._table(order)
        weights = bernstein(table.shape[1] - 1, fractions)
        if order == 0:
            weights[0] = 1.0
        return np.einsum("dkn,kn->dn", table.take(pieces, axis=2), weights).T

    def _table(self, order: int) -> Array:
        """A derivative of a Bezier curve is another, whose points are differences of the first."""
        if order not in self._tables:
            table = self._offsets
            if order == 0:
                # The first offset is always zero, so its row can carry the start.
                table = table.copy()
                table[:, 0] = self._starts.T
            for _ in range(order):
                degree = table.shape[1] - 1
                table = (
                    np.diff(table, axis=1) * (degree * self.knots.rates) if degree else 0 * table
                )
            self._tables[order] = table
        return self._tables[order]


def check_sampling(order: int, highest: int, side: Side) -> None:
    if side not in SIDES:
        raise WeldlineError(f'side must be "left" or "right", not {side!r}')
    if order not in range(highest + 1):
        raise WeldlineError(f"order must be a whole number from 0 to {highest}")


def in_blocks(function: Callable[[Array], Array], times: Array) -> Array:
    """Call a function of a flat array of times, and give its rows the shape of `times`."""
    flat = times.reshape(-1)
    first = function(flat[:BLOCK])
    rows = np.empty((len(flat), first.shape[1]))
    rows[:BLOCK] = first
    for start in range(BLOCK, len(flat), BLOCK):
        rows[start : start + BLOCK] = function(flat[start : start + BLOCK])
    return rows.reshape(*times.shape, first.shape[1])
