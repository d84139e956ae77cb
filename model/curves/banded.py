"""Banded linear systems in the derivatives at keys, to which each segment adds a small block."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Array, Flags, Indices
from .blocks import blocks
from .track import IN, OUT

# Up to this many unknowns a dense solve takes a few milliseconds, and importing SciPy takes 200.
_MOST_DENSE = 400


def number_unknowns(unknown: Flags, shared: Flags, loop: bool) -> Indices:
    """Number the unknowns so that neighbours are close, which makes the matrix banded.

    `unknown` is by key, side and derivative. Where `shared`, a key's two sides are one unknown.
    """
    shared = shared & unknown[:, IN] & unknown[:, OUT]
    fresh = unknown.copy()
    fresh[:, OUT] &= ~shared
    keys = np.arange(len(unknown) - loop)
    if loop:
        # Going round both ways at once brings the two sides of the seam together.
        keys = np.stack([keys, keys[::-1]], axis=1).ravel()[: len(keys)]
    numbers = np.full(unknown.shape, -1, np.intp)
    numbers[keys] = np.cumsum(fresh[keys]).reshape(-1, *unknown.shape[1:]) - 1
    numbers[:, OUT] = np.where(shared, numbers[:, IN], numbers[:, OUT])
    if loop:
        numbers[-1] = numbers[0]
    return np.where(unknown, numbers, -1)


def solve_blocks(numbers: Indices, coefficients: Array, known: Array) -> Array:
    """The unknowns for which all segments' `coefficients @ unknowns + known` add up to zero.

    Each segment has a slot for each derivative at each of its ends, and -1 numbers a known one.
    """
    size = int(numbers.max()) + 1
    lowest = np.where(numbers < 0, size, numbers).min(axis=1)
    width = int((numbers.max(axis=1) - lowest).max())
    bands, sums = np.zeros((2 * width + 1, size)), np.zeros(size)
    for each in blocks(len(numbers)):
        rows, columns = np.broadcast_arrays(numbers[each, :, None], numbers[each, None, :])
        used = (rows >= 0) & (columns >= 0)
        rows, columns, entries = rows[used], columns[used], coefficients[each][used]
        np.add.at(bands.reshape(-1), (width + rows - columns) * size + columns, entries)
        np.add.at(sums, rows, np.abs(entries))
    # Rows of very different size would mislead the pivoting when key times are uneven.
    scales = 1 / sums
    bands *= sliding_window_view(np.pad(scales, width), size)
    totals = [np.bincount(numbers[numbers >= 0], part, size) for part in known[numbers >= 0].T]
    return _solved(bands, -(np.array(totals) * scales).T)


def _solved(bands: Array, totals: Array) -> Array:
    """Solve a system that is in LAPACK's band storage."""
    width, size = len(bands) // 2, len(totals)
    if size > _MOST_DENSE:
        from scipy.linalg import solve_banded

        return solve_banded((width, width), bands, totals)
    dense, columns = np.zeros((size + 2 * width, size)), np.arange(size)
    dense[np.arange(len(bands))[:, None] + columns, columns] = bands
    return np.asarray(np.linalg.solve(dense[width : width + size], totals), np.float64)
