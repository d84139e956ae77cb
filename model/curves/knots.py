"""Finds the piece of a curve that plays at a time."""

from typing import Literal, NamedTuple

import numpy as np

from ..arrays import Array, Indices
from ..runtime.caching import cached_property
from .blocks import block_memo

Side = Literal["left", "right"]
SIDES: tuple[Side, Side] = ("left", "right")

_MANY_TIMES = 4096  # From so many times on, a look-up table beats a binary search.
_TIMES_PER_KNOT = 32  # With fewer, that table is the quicker even for rising times.
_FEWEST_CELLS = 4096  # in that table, so that few cells hold more than one knot


def wrapped(times: Array, first: Array, last: Array, side: Side) -> Array:
    """Times brought into the lap from `first` to `last`. On the seam, "left" gives its end."""
    laps = (times - first) / (last - first)
    whole = np.floor(laps) if side == "right" else np.ceil(laps) - 1
    return np.clip(times - whole * (last - first), first, last)


class KnotSearch:
    """Finds where values lie among some that never fall, as `np.searchsorted` does but sooner."""

    def __init__(self, times: Array) -> None:
        self.times = times

    def search(self, times: Array, side: Side) -> Indices:
        """How many knots lie before each time. With "right", one at that very time counts too."""
        many = times.size >= _MANY_TIMES and len(self.times) and self.times[0] < self.times[-1]
        return self._search_many(times, side) if many else self.times.searchsorted(times, side)

    def _search_many(self, times: Array, side: Side) -> Indices:
        """Among rising times that pass few knots, it is quicker to look for the knots."""
        first, end = self.times.searchsorted((times.flat[0], times.flat[-1]), side)
        few = times.ndim == 1 and 0 <= end - first <= len(times) // _TIMES_PER_KNOT
        if not (few and (times[1:] >= times[:-1]).all()):
            return self._look_up(times, side)
        bounds = np.empty(end - first + 2, np.intp)
        bounds[0], bounds[-1] = 0, len(times)
        bounds[1:-1] = times.searchsorted(self.times[first:end], SIDES[side == "left"])
        return np.arange(first, end + 1).repeat(bounds[1:] - bounds[:-1])

    def _look_up(self, times: Array, side: Side) -> Indices:
        """Find pieces in an even grid that lists the first piece of each cell.

        Only a cell with several knots needs a search.
        """
        firsts, ends, crowded = self._grid
        passed = np.greater if side == "left" else np.greater_equal
        pieces = firsts.take(self._cells(times))
        pieces += passed(times, ends.take(pieces))
        if crowded and (late := passed(times, ends.take(pieces))).any():
            pieces[late] = self.times.searchsorted(times[late], side)
        return pieces

    def _cells(self, times: Array) -> Indices:
        count, first = max(2 * len(self.times), _FEWEST_CELLS), self.times[0]
        places = times - first
        places *= count / (self.times[-1] - first)
        return places.clip(0, count, places).astype(np.intp)

    @cached_property
    def _grid(self) -> tuple[Indices, Array, bool]:
        knots_within = np.bincount(self._cells(self.times))
        firsts = np.append(0, knots_within.cumsum())
        return firsts, np.append(self.times, np.inf), bool(knots_within.max() > 1)


class Knots(KnotSearch):
    """The times at which the pieces of a curve meet.

    Piece 0 holds before the first knot, piece i runs from knot i - 1 to knot i, and the last piece
    holds after the last knot. So one search gives the piece, with no case for the ends.
    """

    def __init__(self, times: Array, loop: bool) -> None:
        super().__init__(times)
        self.loop = loop
        self.starts = np.concatenate([times[:1], times])
        self.rates = np.zeros(len(times) + 1)
        self.rates[1:-1] = 1 / (times[1:] - times[:-1])

    def locate(self, times: Array, side: Side, inner_ends: bool) -> tuple[Indices, Array]:
        """The piece that plays at each time, and the fraction of it that has passed.

        With `inner_ends`, the first and last knots belong to the moving pieces beside them, not to
        the holds. Without, the two arrays may be shared with other curves, and must not be changed.
        """
        if inner_ends or times.size < _MANY_TIMES or (memo := block_memo()) is None:
            return self._locate(times, side, inner_ends)
        # Tracks often have their keys at the same times, and then one search serves them all.
        if (last := memo.get(Knots)) and last.asked is times and last.side == side:
            if (pair := (self, last.knots)) not in memo:
                memo[pair] = self._equals(last.knots)
            if memo[pair]:
                return last.found
        memo[Knots] = last = _Search(self, times, side, self._locate(times, side, False))
        return last.found

    def _equals(self, other: "Knots") -> bool:
        return self.loop == other.loop and np.array_equal(self.times, other.times)

    def _locate(self, times: Array, side: Side, inner_ends: bool) -> tuple[Indices, Array]:
        if self.loop:
            times = self.wrapped(times, side)
        pieces = self.search(times, side)
        if inner_ends or self.loop:
            pieces += times == self.times[0] if side == "left" else -1 * (times == self.times[-1])
        fractions = times - self.starts.take(pieces)
        fractions *= self.rates.take(pieces)
        return pieces, fractions

    def wrapped(self, times: Array, side: Side) -> Array:
        """Times brought into a loop's first lap. On the seam, "left" gives the lap's end."""
        return wrapped(times, self.times[0], self.times[-1], side)


class _Search(NamedTuple):
    knots: Knots
    asked: Array
    side: Side
    found: tuple[Indices, Array]
