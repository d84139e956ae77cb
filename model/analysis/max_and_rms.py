"""The true maximum and the RMS of a difference over time, by adaptive sampling.

Time is cut into cells at the keys, so that the difference is smooth within each cell. Gauss-Lobatto
quadrature over the cells gives the RMS. The maximum is found by branch and bound: a cell is split
for as long as its samples bend enough to hide a higher peak, or the object turns quickly within it.
A peak that leaves no trace in any sample of its cell can be missed.
"""

from collections.abc import Callable

import numpy as np

from ..arrays import EPSILON, Array, dot, even_cuts
from ..curves.blocks import BLOCK
from ..curves.sampling_grids import Timeline, knots_between, subdivided

# The five-point Gauss-Lobatto rule, from 0 to 1. It includes both ends of a cell.
_NODES = (1 + np.sqrt(3 / 7) * np.array([-np.sqrt(7 / 3), -1, 0, 1, np.sqrt(7 / 3)])) / 2
_WEIGHTS = np.array([9, 49, 64, 49, 9]) / 180
# Few keys get up to this many cells between each two, while that makes no more than so many cells.
_MOST_PARTS, _ENOUGH_CELLS = 12, 600
# The largest difference is sought until no cell could top it by this share.
_PRECISION = 0.002
# Each round cuts the most promising cells in four. Ten rounds resolve a millionth of a cell.
_ROUNDS, _MOST_SPLIT = 10, 2048
# The cosine of half of 0.3 rad. A turn wider than that between two samples may hide anything.
_WIDE_TURN = np.cos(0.15)
# The laps of a loop are cut at their keys until there are this many; later laps are sampled evenly.
_MOST_LAPPED_KEYS = 100_000
# Metres, radians or plain factors. Anything less is the rounding of two ways to the same motion.
ROUNDING = 1e-12

# For some times: a row of differences for each channel, and any quaternions whose turning matters.
Compare = Callable[[Array], tuple[Array, list[Array]]]


def first_cells(timelines: list[Timeline], start: float, stop: float) -> Array:
    """The times that bound the first cells: every key in a span, and some more between them."""
    found = [np.array([start, stop])]
    for times, loop in timelines:
        if loop:
            laps = 2 + _MOST_LAPPED_KEYS // len(times)
            until = min(stop, start + laps * (times[-1] - times[0]))
            lapped = knots_between([(times, loop)], start, until, (laps + 2) * len(times))
            times = times if lapped is None else lapped
        found.append(times.clip(start, stop))
    knots = np.unique(np.concatenate(found))
    parts = int(np.clip(_ENOUGH_CELLS // len(knots), 1, _MOST_PARTS))
    # A long stretch without keys still deserves its share of the samples.
    knots, share = subdivided(knots, parts), (stop - start) / (8 * _MOST_PARTS)
    if (steps := np.diff(knots)).max() <= share:
        return knots
    return np.union1d(knots, even_cuts(knots, np.ceil(steps / share).astype(np.intp)))


def max_and_rms(compare: Compare, knots: Array, floors: Array | float = 0.0) -> Array:
    """For each channel: the largest difference between the knots, its time, and the RMS.

    A peak that cannot top its channel's floor is not sought closely.
    """
    # Samples keep this far inside their cells, or rounding could put them beyond a jump.
    inset = 1e-10 + 8 * EPSILON * np.abs(knots).max()
    starts, ends = knots[:-1], knots[1:]
    roomy = ends - starts > 2 * inset
    starts, ends = (starts[roomy] + inset, ends[roomy] - inset) if roomy.any() else (starts, ends)
    # A step at the last key shows only from then on.
    starts, ends = (np.append(each, knots[-1] + inset) for each in (starts, ends))
    duration, peaks, peak_times, squares = (ends - starts).sum(), [], [], []
    for remaining in reversed(range(_ROUNDS)):
        size = BLOCK // len(_NODES)
        parts = [
            _sampled_cells(compare, starts[first : first + size], ends[first : first + size])
            for first in range(0, len(starts), size)
        ]
        tops, moments, bounds, integrals = np.concatenate(parts, axis=2)
        peaks.append(tops.max(axis=1))
        peak_times.append(moments[np.arange(len(tops)), tops.argmax(axis=1)])
        bar = np.maximum(np.max(peaks, axis=0), floors) * (1 + _PRECISION) + ROUNDING
        promise = (bounds / bar[:, None]).max(axis=0)
        split = np.flatnonzero(promise > 1) if remaining else np.empty(0, np.intp)
        split = split[np.argsort(-promise[split])[:_MOST_SPLIT]]
        squares.append(np.delete(integrals, split, axis=1).sum(axis=1))
        if not len(split):
            break
        edges = np.linspace(starts[split], ends[split], 5, axis=1)
        starts, ends = edges[:, :-1].ravel(), edges[:, 1:].ravel()
    when = np.take_along_axis(np.array(peak_times), np.argmax(peaks, axis=0)[None], axis=0)[0]
    rms = np.sqrt(np.sum(squares, axis=0) / duration)
    return np.column_stack([np.max(peaks, axis=0), when.clip(knots[0], knots[-1]), rms])


def _sampled_cells(compare: Compare, starts: Array, ends: Array) -> Array:
    """By channel and cell: the top sample, its time, what a peak could reach, and the integral."""
    times = starts + _NODES[:, None] * (ends - starts)
    sizes, rotations = compare(times.ravel())
    sizes = sizes.reshape(-1, *times.shape)
    # A parabola tops its samples by under half of how far one lies off its neighbours' chord.
    shares = ((_NODES[1:-1] - _NODES[:-2]) / (_NODES[2:] - _NODES[:-2]))[:, None]
    bends = np.abs(sizes[:, :-2] * (1 - shares) + sizes[:, 2:] * shares - sizes[:, 1:-1])
    tops = sizes.max(axis=1)
    bounds = tops + bends.max(axis=1)
    for q in (each.reshape(*times.shape, 4) for each in rotations):
        bounds[:, (np.abs(dot(q[:-1], q[1:])) < _WIDE_TURN).any(axis=0)] = np.inf
    moments = starts + _NODES[sizes.argmax(axis=1)] * (ends - starts)
    return np.array([tops, moments, bounds, _WEIGHTS @ sizes**2 * (ends - starts)])
