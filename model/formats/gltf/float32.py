"""Times and values that float32 can hold, and ways to cut intervals at them."""

import numpy as np

from ...arrays import Array, Flags
from ...errors import WeldlineError
from ...fitting.refinement import even_cuts
from ...scene.capacity import MOST_KEYS, check_size

SHORTEST_GAP = 1e-9  # seconds between keys
# Points are measured from their centre only if that brings them this much nearer zero.
_WORTH_CENTRING = 0.75


def as_float32(values: Array) -> Array:
    """Values rounded to float32, in an array of float64. Those too large for it are refused."""
    with np.errstate(over="ignore"):
        rounded = values.astype(np.float32)
    if not np.isfinite(rounded).all():
        raise WeldlineError("it moves too fast for float32 to hold")
    return rounded.astype(np.float64)


def centre_if_far(points: Array, allowance: float) -> Array:
    """An origin to measure points from, if they lie too far out for float32, or else zero."""
    low, high = points.min(axis=0), points.max(axis=0)
    centre, furthest = np.round((low + high) / 2), np.abs(points).max()
    coarse = furthest * np.finfo(np.float32).eps > allowance / 2
    helps = np.abs(points - centre).max() < _WORTH_CENTRING * furthest
    return centre if coarse and helps else np.zeros_like(centre)


def jump_windows(jumps: Array, gap: float) -> tuple[Array, Array]:
    """The two float32 times between which each jump is made, at least `gap` apart.

    A jump is complete at its own time.
    """
    after = _rounded_down(jumps)
    return _rounded_down(after - np.maximum(SHORTEST_GAP * np.abs(after), gap)), after


def within_jump_window(times: Array, jumps: Array, gap: float) -> Flags:
    """Which times fall in the instant before a jump, where the keys cannot say which side it is."""
    following = jumps.searchsorted(times, "right")
    return times > np.append(jump_windows(jumps, gap)[0], np.inf)[following]


def split_intervals(times: Array, counts: Array, gap: float) -> Array:
    """The times with each interval cut into `counts` equal parts, as far as float32 allows."""
    check_size(int(counts.sum()), MOST_KEYS, "keys")
    cuts = as_float32(even_cuts(times, counts.astype(np.intp)))
    return spaced_apart(np.union1d(times, cuts), times, gap)


def spaced_apart(times: Array, kept: Array, gap: float) -> Array:
    """The `kept` times, and as many of the others as leave `gap` between each two."""
    if (np.diff(times) >= gap).all():
        return times
    spaced = [-np.inf]
    for time in times[room_around(times, kept) >= gap].tolist():
        if time - spaced[-1] >= gap:
            spaced.append(time)
    return np.union1d(spaced[1:], kept)


def room_around(times: Array, others: Array) -> Array:
    """How far each time is from the nearest of some others, which are in order."""
    fences = np.concatenate([[-np.inf], others, [np.inf]])
    after = fences.searchsorted(times)
    return np.minimum(times - fences[after - 1], fences[after] - times)


def interior_times(times: Array, count: int) -> Array:
    """`count` evenly spaced times inside each interval between `times`."""
    fractions = np.arange(1, count + 1) / (count + 1)
    return (times[:-1, None] + np.diff(times)[:, None] * fractions).ravel()


def _rounded_down(times: Array) -> Array:
    nearest = times.astype(np.float32)
    lower = np.nextafter(nearest, np.float32(-np.inf))
    return np.where(nearest > times, lower, nearest).astype(np.float64)
