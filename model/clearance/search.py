"""Finds every stretch of time in which a distance is under its limit, by branch and bound.

A cell of time is split until bounds on the distance within it settle it. The lower bound needs only
the distances at the cell's ends: along a straight line, the squared distance to any set of points
is a parabola plus a concave function. How far the motion strays from that line is estimated from
second differences, so the first cells must not reach across keys.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Flags, Indices, lengths, ratio
from ..runtime.jobs import stop_if_cancelled

TOLERANCE = 2e-4  # metres; the least distance is right within this
ROUNDING = 1e-9  # metres; a distance that is this little under its limit keeps it
_PARTS = np.linspace(0, 1, 5)
_SHORTEST_ESCAPE = 0.01  # metres; two stretches with less travel between them may be listed as one
_FINEST = 1e-9  # of the longest travel; finer detail in a leap of light years would take for ever
_CELLS_AT_ONCE = 100_000


class Reading(NamedTuple):
    """A distance at some times. One that is over its limit may be given too low."""

    distances: Array
    offsets: Array  # where the point is, in a frame in which the other thing is at rest
    # If the other thing changes shape: numbers that change at least as much as its surface moves.
    swelling: Array | None = None


# Takes the row of a pair of things and a time, for each reading.
Measure = Callable[[Indices, Array], Reading]


class Cells(NamedTuple):
    """Intervals of time, in the order of their pairs and then of their times."""

    pairs: Indices
    starts: Array
    stops: Array


class Stretch(NamedTuple):
    """A time for which one pair of things is too close, and its closest approach."""

    pair: int
    start: float
    stop: float
    time: float
    distance: float


class _Bounded(NamedTuple):
    pairs: Indices
    times: Array  # at both ends
    distances: Array  # at both ends
    least: Array
    travel: Array  # at most this much movement, of one thing against the other


def least_on_chord(first: Array, last: Array, length: Array) -> Array:
    """The least that the distance to any set can be on a line, given it at the two ends."""
    along = ratio(first**2 - last**2 + length**2, 2 * length).clip(0, length)
    between = np.sqrt(np.maximum(first**2 - along**2, 0))
    return np.where(along < length, between, np.minimum(first, last))


class Effort(NamedTuple):
    """Bounds on the work of a search that only needs to know when its stretches are."""

    shortest_escape: float  # seconds; two stretches that are nearer may be listed as one
    most_cells: int  # that it splits in search of new stretches, the longest first


def stretches(
    measure: Measure,
    cells: Cells,
    limits: Array,
    signed: bool = False,
    effort: Effort | None = None,
) -> list[Stretch]:
    """Where each pair is closer than its limit, within some cells.

    A `signed` distance is the depth within a convex region, which is negative outside it.
    """
    found: list[Stretch] = []
    cuts = cells.pairs.searchsorted(cells.pairs[::_CELLS_AT_ONCE])
    for rows in np.split(np.arange(len(cells.pairs)), np.unique(cuts)[1:]):
        if len(rows):
            times = np.column_stack([cells.starts[rows], cells.stops[rows]])
            found += _search(measure, cells.pairs[rows], times, limits - ROUNDING, signed, effort)
    return found


def _search(
    measure: Measure,
    pairs: Indices,
    times: Array,
    limits: Array,
    signed: bool,
    effort: Effort | None,
) -> list[Stretch]:
    # What happens in less time than this is a jump, which passes through nothing.
    instant = max(1e-9, 1e-14 * np.abs(times).max())
    cells, (escape, spare) = _split(measure, pairs, times, signed), effort or (0.0, np.inf)
    blur = _FINEST * cells.travel.max()
    while True:
        stop_if_cancelled()
        limit = limits[cells.pairs]
        slack = TOLERANCE if signed else np.minimum(TOLERANCE, limit / 2)
        close = cells.distances < limit[:, None]
        touched, seconds = close.any(axis=1), np.ptp(cells.times, axis=1)
        brief = seconds <= instant
        doubtful = ~touched & ~brief & (cells.least < limit - slack - blur)
        if doubtful.sum() > spare:
            doubtful[np.argsort(-seconds * doubtful, kind="stable")[int(spare) :]] = False
        rows, spare = np.flatnonzero(touched), spare - doubtful.sum()
        near = _Bounded._make(column[rows] for column in cells)
        firsts, closest = _runs(near, close[rows])
        rough = doubtful.copy()
        rough[rows] = (
            _unsettled(near, close[rows], limit[rows], firsts, closest, blur) & ~brief[rows]
        )
        rough &= ~close.all(axis=1) | (seconds > escape)
        if not rough.any():
            return _listed(near, close[rows], limit[rows], firsts, closest)
        parts = _split(measure, cells.pairs[rough], cells.times[rough], signed)
        kept = np.repeat(np.arange(len(rough)), np.where(rough, len(_PARTS) - 1, touched))
        cells, new = _Bounded._make(column[kept] for column in cells), rough[kept]
        for column, part in zip(cells, parts, strict=True):
            column[new] = part


def _split(measure: Measure, pairs: Indices, ends: Array, signed: bool) -> _Bounded:
    """Divide each cell into equal parts, and bound the distance in each."""
    times = ends[:, :1] + np.diff(ends) * _PARTS
    times[:, -1] = ends[:, 1]
    reading = measure(pairs.repeat(len(_PARTS)), times.ravel())
    distances = reading.distances.reshape(times.shape)
    chords, bulge = _steps(reading.offsets, len(pairs))
    if reading.swelling is not None:
        bulge = bulge + sum(_steps(reading.swelling, len(pairs)))
    first, last = distances[:, :-1], distances[:, 1:]
    if signed:
        least = np.minimum(first, last) - bulge
    else:
        least = np.maximum(least_on_chord(first, last, chords) - bulge, 0)
    return _Bounded(
        pairs.repeat(len(_PARTS) - 1),
        np.column_stack([times[:, :-1].ravel(), times[:, 1:].ravel()]),
        np.column_stack([first.ravel(), last.ravel()]),
        least.ravel(),
        (chords + 2 * bulge).ravel(),
    )


def _steps(points: Array, cells: int) -> tuple[Array, Array]:
    """The length of each part's chord, and how far the motion may stray from it.

    A second difference is eight times what a smooth curve strays, and covers a corner or a jump.
    """
    steps = np.diff(points.reshape(cells, len(_PARTS), -1), axis=1)
    return lengths(steps), lengths(np.diff(steps, axis=1)).max(axis=1, keepdims=True)


def _runs(cells: _Bounded, close: Flags) -> tuple[Indices, Indices]:
    """The first cell of each stretch, and its closest sample among the cells' flattened ends."""
    if not len(close):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    joined = (np.diff(cells.pairs) == 0) & (cells.times[1:, 0] == cells.times[:-1, 1])
    begins = np.append(True, ~(joined & close[1:, 0]))
    firsts, run = np.flatnonzero(begins), (np.cumsum(begins) - 1).repeat(2)
    times, lasts = cells.times.ravel(), np.append(firsts[1:], len(close)) - 1
    start, stop = cells.times[firsts, 0][run], cells.times[lasts, 1][run]
    # Among equal distances, as inside a solid, the middle of the stretch is taken.
    scores = cells.distances.ravel() + ROUNDING * np.abs(ratio(times - start, stop - start) - 0.5)
    best = np.flatnonzero(scores == np.minimum.reduceat(scores, 2 * firsts)[run])
    return firsts, best[np.unique(run[best], return_index=True)[1]]


def _unsettled(
    cells: _Bounded, close: Flags, limit: Array, firsts: Indices, closest: Indices, blur: float
) -> Flags:
    """Which cells of the stretches may hide a closer approach, an end or an escape."""
    sizes = np.diff(firsts, append=len(close))
    best, when = (each.ravel()[closest].repeat(sizes) for each in (cells.distances, cells.times))
    within = close.all(axis=1)
    telling = ~within | (cells.times == when[:, None]).any(axis=1)
    may_escape = cells.distances.sum(axis=1) + cells.travel > 2 * (limit + blur)
    return (
        (cells.least < best - TOLERANCE - blur)
        | (telling & (cells.travel > 5 * TOLERANCE + blur))
        | (may_escape & (cells.travel > _SHORTEST_ESCAPE))
    )


def _listed(
    cells: _Bounded, close: Flags, limit: Array, firsts: Indices, closest: Indices
) -> list[Stretch]:
    """The stretches, with their ends interpolated within their first and last cells."""
    (start, stop), (first, last) = cells.times.T, cells.distances.T
    crossings = start + (stop - start) * ratio(limit - first, last - first).clip(0, 1)
    ends = np.where(close, cells.times, crossings[:, None])
    lasts = firsts + np.diff(firsts, append=len(close)) - 1
    columns = (
        cells.pairs[firsts],
        ends[firsts, 0],
        ends[lasts, 1],
        cells.times.ravel()[closest],
        cells.distances.ravel()[closest],
    )
    return list(map(Stretch, *(each.tolist() for each in columns)))
