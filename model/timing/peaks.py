"""Where to look for the peaks of a rate. Planning and checking share these, so that they agree."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array, ratio
from ..curves.sampling_grids import with_peaks

_NEAR = 0.8  # a sample under this share of a bar is not beside a peak above it


def both_sides(times: Array, jumps: Array) -> Array:
    """The times, with more just before and after each at which the rate may jump."""
    rows = np.unique(np.interp(jumps, times, np.arange(len(times))).round().astype(np.intp))
    beside = times[np.clip(rows + np.array([[-1], [1]]), 0, len(times) - 1)]
    return np.union1d(times, times[rows] + 1e-5 * (beside - times[rows]))


def peaks_over(
    size_at: Callable[[Array], Array], times: Array, sizes: Array, bars: Array | float
) -> tuple[Array, Array]:
    """The samples, with every true peak that may top its bar. `bars` go with the samples."""
    bars = np.broadcast_to(bars, times.shape)
    # A low hump beside a kink can lie between samples that only rise or only fall.
    close = sizes > _floors(times, sizes, bars)
    cells = np.flatnonzero(close[:-1] | close[1:]).repeat(2)
    if len(cells):
        more = times[cells] + np.diff(times)[cells] * np.resize([1 / 3, 2 / 3], len(cells))
        times, sizes, bars = (
            np.insert(whole, cells + 1, part)
            for whole, part in ((times, more), (sizes, size_at(more)), (bars, bars[cells]))
        )
    return with_peaks(size_at, times, sizes, _floors(times, sizes, bars))


def _floors(times: Array, sizes: Array, bars: Array) -> Array:
    return np.maximum(bars - _headroom(times, sizes), _NEAR * bars)


def _headroom(times: Array, sizes: Array) -> Array:
    """How far a peak beside each sample could top it: four times what a parabola would."""
    steps = np.diff(times)
    slopes = ratio(np.diff(sizes), steps)
    bends = np.abs(ratio(np.diff(slopes), steps[:-1] + steps[1:]))
    return np.pad(bends * np.maximum(steps[:-1], steps[1:]) ** 2, 1, constant_values=np.inf)
