"""The highest of many values at each place, when each value covers a range of places."""

import numpy as np

from ..arrays import Array, Indices


def range_maximum(count: int, lows: Indices, highs: Indices, values: Array) -> Array:
    """Each value covers `lows` up to but not including `highs`. Uncovered places get -inf.

    This is a sparse table run backwards. Any range is the union of two whose length is a power of
    two, and each of those is handed down to its halves. It takes n log n, however long the ranges.
    """
    highest, powers = np.full(count, -np.inf), np.frexp(highs - lows)[1] - 1
    for power in range(powers.max(initial=-1), -1, -1):
        length, rows = 2**power, np.flatnonzero(powers == power)
        highest[length:] = np.maximum(highest[length:], highest[:-length])
        for starts in (lows[rows], highs[rows] - length):
            np.maximum.at(highest, starts, values[rows])
    return highest
