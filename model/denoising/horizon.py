"""Levelling a camera's horizon, which is lost where it looks straight up or down.

A level camera that passes near such a pole must whip round. So there the roll eases from what it
was before to what it is after, and a camera that goes over the top stays upside down beyond it.
The constants are empirical.
"""

from math import ceil, radians

import numpy as np

from ..arrays import Array, Flags, lengths, runs_of

# There is no horizon within the first angle of a pole. Within the second, there is none while it
# swings round faster than this many radians a second, and the camera does not.
_POLE, _NEAR_POLE, _WHIP = radians(3), radians(30), radians(25)
FADE = 1.0  # seconds, on each side of a pole


def levelling_rolls(times: Array, ups: Array, sights: Array, seconds: float) -> Array:
    """The roll that levels a camera at each of some even times, with no change under `seconds`.

    `ups` is the world's up in the camera's axes, where it looks along -Z with +Y at the top.
    `sights` is its line of sight, along the two level axes of the world.
    """
    step, nearness = times[1] - times[0], lengths(ups[:, :2])
    rolls = np.unwrap(np.arctan2(-ups[:, 0], ups[:, 1]))
    headings = np.unwrap(np.arctan2(*sights.T))
    swings = np.minimum(abs(np.gradient(rolls)), abs(np.gradient(headings))) / step
    lost = (nearness < np.sin(_POLE)) | ((nearness < np.sin(_NEAR_POLE)) & (swings > _WHIP))
    if not lost.any():
        return rolls
    reach = ceil(max(FADE, seconds) / step / 6)
    fading = _widened(lost, 6 * reach)
    # What lies between two poles can be too brief to fade in and out of.
    trusted = ~lost if fading.all() else ~fading
    if not trusted.any():
        return np.zeros(len(times))
    for first, end in runs_of(~lost):
        rolls[first:end] -= np.pi * np.round(rolls[first:end].mean() / np.pi)
    bridged = _blurred(np.interp(times, times[trusted], rolls[trusted]), reach)
    return rolls + (bridged - rolls) * _blurred(_widened(lost, 3 * reach).astype(float), reach)


def _summed(values: Array | Flags, reach: int) -> Array:
    """The sum of each value and those within `reach` of it."""
    totals = np.pad(values, (reach + 1, reach), "edge").cumsum()
    return totals[2 * reach + 1 :] - totals[: len(values)]


def _widened(flags: Flags, reach: int) -> Flags:
    return _summed(flags, reach) > 0


def _blurred(values: Array, reach: int) -> Array:
    """Three box filters, which turn a step into a C2 ease."""
    for _ in range(3):
        values = _summed(values, reach) / (2 * reach + 1)
    return values
