"""Finds the true peaks of a rate between its samples, for planning and for checking alike."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array, nearest_rows, ratio
from ..curves.sampling_grids import with_peaks

# A sample under this share of a threshold is taken not to lie beside a peak above it. The share is
# empirical, for grids that are already fine wherever the motion turns.
_NEAR = 0.8
_BESIDE_JUMP = 1e-5  # how far from a jump to sample, as a share of the way to the next sample


def both_sides(times: Array, jumps: Array) -> Array:
    """The times, with one more just before and just after each at which the rate may jump."""
    rows = np.unique(nearest_rows(times, jumps))
    beside = times[np.clip(rows + np.array([[-1], [1]]), 0, len(times) - 1)]
    return np.union1d(times, times[rows] + _BESIDE_JUMP * (beside - times[rows]))


def peaks_over(
    size_at: Callable[[Array], Array], times: Array, sizes: Array, thresholds: Array | float
) -> tuple[Array, Array]:
    """The samples, with every true peak that may pass the threshold of the sample beside it."""
    thresholds = np.broadcast_to(thresholds, times.shape)
    # A low hump beside a kink can lie between samples that only rise or only fall.
    close = sizes > _floors(times, sizes, thresholds)
    cells = np.flatnonzero(close[:-1] | close[1:]).repeat(2)
    if len(cells):
        thirds = times[cells] + np.diff(times)[cells] * np.resize([1 / 3, 2 / 3], len(cells))
        times = np.insert(times, cells + 1, thirds)
        sizes = np.insert(sizes, cells + 1, size_at(thirds))
        thresholds = np.insert(thresholds, cells + 1, thresholds[cells])
    return with_peaks(size_at, times, sizes, _floors(times, sizes, thresholds))


def _floors(times: Array, sizes: Array, thresholds: Array) -> Array:
    """The least that each sample must be, for a peak beside it to reach its threshold."""
    steps = np.diff(times)
    slopes = ratio(np.diff(sizes), steps)
    bends = np.abs(ratio(np.diff(slopes), steps[:-1] + steps[1:]))
    # Four times as far as the parabola through three samples could rise above the middle one.
    headroom = np.pad(bends * np.maximum(steps[:-1], steps[1:]) ** 2, 1, constant_values=np.inf)
    return np.maximum(thresholds - headroom, _NEAR * thresholds)
