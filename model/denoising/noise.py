"""How much noise some samples have, and whether they really have any.

The constants are empirical. They were chosen on motion capture, on synthetic noise at even and
uneven stamps, and on baked animations with bounces and quick moves.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Array, lengths
from .samples import MEDIAN_LENGTH, Samples, median

# Differences of these orders are taken, in at most so many places, to find the noise.
_ORDERS, _MOST_WINDOWS = (1, 2, 4, 6, 8), 400
# Rounding makes noise of up to this share of its step.
ROUNDED = 0.7
# Too few samples cannot tell noise from quick motion. Those of a brief clip can only if the noise
# hides the motion's own acceleration, and the clip does not close as a walk cycle does.
_FEWEST_TO_TELL, _BRIEF = 16, 40
# Noise under the first share of the tolerance is none. Nor is noise under the second at the frame
# rate of a film, where it adds next to no acceleration.
_CLEAN, _FAINT, _FILM_RATE = 0.2, 2.0, 24
# Differences come in bursts if their highest eighth is this many times their lowest. For white
# noise it is 3. Strong noise needs the larger ratio, as a real sensor's varies.
_BURSTS = 6.0, 20.0
# So few samples, so many seconds apart, may be keys that a person placed. Their zigzag is meant.
_MOST_PLACED, _SLOW_STEP = 200, 0.25
# The poses of stop motion are at least this many tolerances apart.
_LEAST_POSE = 25
# A spring that swings in a few frames is as rough as noise. From this many tolerances it is looked
# for, by predicting each frame from so many before it.
_LEAST_SPRING, _PREDICTORS = 50, 6


class Noise(NamedTuple):
    """The RMS length of the noise in a track's unit, and whether there is really none."""

    level: float
    clean: bool
    surely_clean: bool = True  # or else it has outliers, which can pass for an animation's keys


def noise_of(samples: Samples, tolerance: float, posed: bool = False) -> Noise:
    """The noise, from divided differences, which cancel a smooth motion but not white noise.

    What they leave of an animation's keys can be as large. But it falls with the order, or comes in
    bursts, where noise does neither. The zigzag of samples that a person `posed` is meant.
    """
    brief, closes = len(samples) < _BRIEF, lengths(samples.values[-1] - samples.values[0]) < 1e-6
    if len(samples) < _FEWEST_TO_TELL or (brief and closes):
        return Noise(0.0, True)
    # An animation on twos or threes repeats each frame, and is as clean as those that differ.
    steps = lengths(np.diff(samples.values[: 20 * _MOST_WINDOWS], axis=0))
    if 0.4 < np.mean(steps == 0) < 1 and median(steps[steps > 0]) > _LEAST_POSE * tolerance:
        fresh = samples.taken(slice(len(steps) + 1)).taken(np.append(True, steps > 0))
        if noise_of(fresh, tolerance, posed=True).clean:
            return Noise(0.0, True)
    found = [_differences(samples, order) for order in _ORDERS]
    if not all(map(len, found)):
        return Noise(0.0, True)
    eighths = np.array([np.sort(sizes)[len(sizes) * np.array([1, 4, 7]) // 8] for sizes in found])
    first, second, fourth, sixth, eighth = eighths[:, 1]
    least = eighths[1:, 1].min()
    level = float(samples.unit * least / MEDIAN_LENGTH)
    falling = eighth < min(0.87 * sixth, 0.78 * fourth, 0.3 * second)
    # Noise in one component spreads its lengths three times as widely as noise in all three.
    steps = np.diff(samples.coordinates[: 2 * _MOST_WINDOWS], 4, axis=0)
    strengths = np.linalg.eigvalsh(steps.T @ steps)
    widest = _BURSTS[int(level > 3 * tolerance)] * 3 * strengths[-1] / (strengths.sum() + 1e-300)
    bursts = least < 0.15 * first and (eighths[2:, 2] > widest * eighths[2:, 0]).any()
    falling |= brief and least < 0.7 * second
    placed = len(samples) <= _MOST_PLACED and samples.usual_step > _SLOW_STEP
    zigzag = (posed or placed) and least > 0.25 * first
    zigzag |= level > _LEAST_SPRING * tolerance and _unpredictable_part(samples) < tolerance
    faint = level < tolerance * np.clip(
        _FAINT * (_FILM_RATE * samples.usual_step) ** 2, _CLEAN, _FAINT
    )
    return Noise(level, bool(faint or falling or bursts or zigzag), bool(faint or zigzag))


def _unpredictable_part(samples: Samples) -> float:
    """The RMS error of linear prediction, which is exact for a few springs and fails on noise."""
    accelerations = np.diff(samples.coordinates[:_MOST_WINDOWS], 2, axis=0)
    moving = accelerations[:, accelerations.any(axis=0)]
    if len(moving) < 4 * _PREDICTORS or not moving.size:
        return np.inf
    runs = sliding_window_view(moving, _PREDICTORS + 1, axis=0).reshape(-1, _PREDICTORS + 1)
    weights = np.linalg.lstsq(runs[:, :-1], runs[:, -1], rcond=None)[0]
    return float(samples.unit * np.sqrt(np.mean((runs[:, :-1] @ weights - runs[:, -1]) ** 2)))


def _differences(samples: Samples, order: int) -> Array:
    """The lengths of divided differences, scaled to leave white noise as it is. Holds give none."""
    count = len(samples) - order
    rows = np.arange(0, count, -(-count // _MOST_WINDOWS)) + np.arange(order + 1)[:, None]
    moving = (samples.values.take(rows[1:], 0) != samples.values.take(rows[0], 0)).any(axis=(0, 2))
    return lengths(samples.differences(rows).values)[moving] + 1e-300
