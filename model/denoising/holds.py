"""Finding where a noisy recording stands still."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, lengths, runs_of
from .penalised_spline import BSpline
from .samples import Samples

# Empirical. A hold is where the estimate is slower than this many times its own error,
_SLOW = 3.0
# for so many seconds and so many widths of the filter. The peak of a wave is briefer than that.
_SHORTEST, _FEWEST_WIDTHS = 0.3, 5.0
# Its samples must not drift: a line through them may explain this many samples' worth of their
# scatter, or, as real noise wanders, this share of it.
_DRIFT, _WANDER = 8.0, 0.05


class Hold(NamedTuple):
    """A stretch of time, and the coordinates that are held through it."""

    start: float
    stop: float
    value: Array


def find_holds(samples: Samples, spline: BSpline, width: float, errors: Array) -> list[Hold]:
    """The holds of a smoothed spline. `errors` are the RMS errors of its value and its rates."""
    times = spline.knots.times
    if len(times) < 64:
        times = np.linspace(times[0], times[-1], 64)
    values, velocities = spline.jet(times, 1)
    shortest = min(max(_SHORTEST, _FEWEST_WIDTHS * width), times[-1] - times[0])
    still = lengths(velocities) < _SLOW * errors[1]
    # The estimate is least sure at its ends, and strays now and then. Neither ends a hold.
    for first, end in runs_of(~still):
        near = values[max(first - 1, 0) : end + 1]
        brief = times[end - 1] - times[first] < 4 * width
        still[first:end] = brief and lengths(np.ptp(near, axis=0)) < 2 * _SLOW * errors[0]
    holds = []
    for first, end in runs_of(still):
        if times[end - 1] - times[first] < shortest:
            continue
        # Its edges may have begun to move, and so are left out.
        away = lengths(values[first:end] - np.median(values[first:end], axis=0))
        near = first + np.flatnonzero(away <= max(1.5 * errors[0], np.median(away)))
        start = times[0] if first == 0 else times[near[0]]
        stop = times[-1] if end == len(times) else times[near[-1]]
        rows = slice(samples.times.searchsorted(start), samples.times.searchsorted(stop, "right"))
        moments, held = samples.times[rows], samples.coordinates[rows]
        if stop - start >= shortest and len(held) >= _DRIFT and not _drifts(moments, held):
            holds.append(Hold(start, stop, held.mean(axis=0)))
    return holds


def _drifts(times: Array, values: Array) -> bool:
    """Whether a parabola explains more of some samples' scatter than chance would."""
    offsets = values - values.mean(axis=0)
    basis = np.linalg.qr(np.vander(times - times.mean(), 3))[0]
    explained = ((basis.T @ offsets) ** 2).sum()
    return bool(explained > (offsets**2).sum() * max(_DRIFT / len(times), _WANDER))
