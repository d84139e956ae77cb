"""Linear systems in the derivatives at keys, to which each segment adds a small block."""

import numpy as np

from ..arrays import Array, Flags, Indices
from .track import IN, OUT


def numbered(unknown: Flags, shared: Flags, loop: bool) -> Indices:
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
    numbers[keys] = np.cumsum(fresh[keys]).reshape(-1, 2, 2) - 1
    numbers[:, OUT] = np.where(shared, numbers[:, IN], numbers[:, OUT])
    if loop:
        numbers[-1] = numbers[0]
    return np.where(unknown, numbers, -1)


def solve_blocks(numbers: Indices, coefficients: Array, known: Array) -> Array:
    """The unknowns for which all segments' `coefficients @ unknowns + known` add up to zero.

    Each segment has four slots, for two derivatives at two ends, and -1 numbers a known one.
    """
    from scipy.linalg import solve_banded  # Slow to import, and most scenes never need it.

    size = int(numbers.max()) + 1
    rows, columns = np.broadcast_arrays(numbers[:, :, None], numbers[:, None, :])
    used = (rows >= 0) & (columns >= 0)
    rows, columns, entries = rows[used], columns[used], coefficients[used]
    # Rows of very different size would mislead the pivoting when key times are uneven.
    scales = 1 / np.bincount(rows, np.abs(entries), size)
    width = int(np.abs(rows - columns).max())
    places = (width + rows - columns) * size + columns
    bands = np.bincount(places, entries * scales[rows], (2 * width + 1) * size).reshape(-1, size)
    totals = [np.bincount(numbers[numbers >= 0], part, size) for part in known[numbers >= 0].T]
    return solve_banded((width, width), bands, -(np.array(totals) * scales).T)
