"""Times at which to sample a curve, and the peaks that lie between samples."""

from collections.abc import Callable, Iterable

import numpy as np

from ..arrays import Array, Flags, nearest_rows, ratio
from .blocks import blocks

# The times of some keys, and whether they repeat.
Timeline = tuple[Array, bool]
SAMPLE_BUDGET = 400_000  # samples for one look at a whole motion
# Each round narrows a peak's bracket to a quarter, so five place it within a thousandth.
_PEAK_ROUNDS, _PEAK_PROBES = 5, 9
# A sample under this share of a threshold is taken not to lie beside a peak above it. The share is
# empirical, for grids that are already fine wherever the motion turns.
_NEAR = 0.8
_BESIDE_JUMP = 1e-5  # how far from a jump to sample, as a share of the way to the next sample


def knots_between(
    timelines: Iterable[Timeline], start: float, stop: float, most: int
) -> Array | None:
    """The times of all keys from `start` to `stop`, through every lap, and those two ends.

    The result is None if there are more than `most`, or if the span is empty.
    """
    found = [ends := np.array([start, stop], float)]
    for times, loop in timelines:
        laps, period = range(1), 0.0
        if loop:
            first, period = times[0], times[-1] - times[0]
            laps = range(int((start - first) // period), int((stop - first) // period) + 1)
        if laps.stop - laps.start > most:
            return None
        for lap in laps:
            low, high = times.searchsorted(ends - lap * period if lap else ends).tolist()
            own = times[low:high]
            found.append((own + lap * period).clip(start, stop) if lap else own)
        if sum(map(len, found)) > 4 * most:
            return None
    knots = distinct(np.concatenate(found))
    return knots if start < stop and 1 < len(knots) <= most else None


def distinct(times: Array) -> Array:
    """Sort times, and merge those that differ by rounding alone. The two ends stay exact."""
    times, apart = np.sort(times), np.ones(len(times), bool)
    apart[1:] = times[1:] - times[:-1] > 1e-12 * max(-times[0], times[-1])
    kept = times[apart]
    kept[-1] = times[-1]
    return kept


def subdivided(knots: Array, parts: int) -> Array:
    """The knots, with each interval between them split into equal parts."""
    steps = np.diff(knots)[:, None] * (np.arange(parts) / parts)
    return np.append((knots[:-1, None] + steps).ravel(), knots[-1])


def probe_count(knots: Array, most: int) -> int:
    """How many parts of each interval to sample: `most`, or as few as four if there are many."""
    return min(max(SAMPLE_BUDGET // len(knots), 4), most)


def refined(grid: Array, too_coarse: Callable[[Array, Array], Flags], rounds: int) -> Array:
    """Bisect the cells of a grid until `too_coarse(starts, ends)` passes, or for so many rounds."""
    starts, ends, found = grid[:-1], grid[1:], [grid]
    for _ in range(rounds):
        split = np.concatenate([too_coarse(starts[b], ends[b]) for b in blocks(len(starts))])
        split &= ends - starts > 1e-11 * np.abs(ends)
        if not split.any():
            break
        found.append(middles := (starts[split] + ends[split]) / 2)
        starts, ends = np.append(starts[split], middles), np.append(middles, ends[split])
    return np.unique(np.concatenate(found))


def with_peaks(
    size_at: Callable[[Array], Array], times: Array, sizes: Array, floors: Array | float
) -> tuple[Array, Array]:
    """Move each local maximum of the samples that is above its floor to the true peak.

    The peak is found by a repeated grid search between the neighbouring samples. Returns the times
    and the sizes.
    """
    padded = np.pad(sizes, 1)
    before, after = padded[:-2], padded[2:]
    # On a plateau there is nothing more to find.
    rounded = np.minimum(before, after) < sizes * (1 - 1e-9)
    tops = np.flatnonzero((sizes >= before) & (sizes >= after) & (sizes > floors) & rounded)
    low, high = times[np.maximum(tops - 1, 0)], times[np.minimum(tops + 1, len(times) - 1)]
    times, sizes, rows = times.copy(), sizes.copy(), np.arange(len(tops))
    for _ in range(_PEAK_ROUNDS if len(tops) else 0):
        probes = np.linspace(low, high, _PEAK_PROBES, axis=1)
        found = size_at(probes[:, 1:-1].ravel()).reshape(len(tops), -1)
        best = found.argmax(axis=1)
        higher = found[rows, best] > sizes[tops]
        times[tops[higher]] = probes[rows, best + 1][higher]
        sizes[tops[higher]] = found[rows, best][higher]
        step = (high - low) / (_PEAK_PROBES - 1)
        low, high = np.maximum(times[tops] - step, low), np.minimum(times[tops] + step, high)
    return times, sizes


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
