"""Times and values that float32 can hold, and ways to cut intervals at them."""

from typing import Literal

import numpy as np

from ...arrays import Array, even_cuts
from ...errors import WeldlineError
from ...scene.capacity import MOST_KEYS, check_size
from .moments import Moments, merged, moments_at, spaced_apart

SHORTEST_GAP = 1e-9  # seconds between keys
# Points are measured from their centre only if that brings them this much nearer zero.
_WORTH_CENTRING = 0.75


def as_float32(values: Array, order: Literal["C", "K"] = "K") -> Array:
    """Values rounded to float32, in an array of float64. Those too large for it are refused."""
    with np.errstate(over="ignore"):
        single = values.astype(np.float32, order)
    if not np.isfinite(single).all():
        raise WeldlineError("it moves too fast for float32 to hold")
    return single.astype(np.float64)


def rounded(moments: Moments) -> Moments:
    """The nearest moments that float32 has times for."""
    return moments_at(moments.real, as_float32(moments.imag))


def centre_if_far(points: Array, allowance: float) -> Array:
    """An origin to measure points from, if they lie too far out for float32, or else zero."""
    low, high = points.min(axis=0), points.max(axis=0)
    centre, furthest = np.round((low + high) / 2), np.abs(points).max()
    coarse = furthest * np.finfo(np.float32).eps > allowance / 2
    helps = np.abs(points - centre).max() < _WORTH_CENTRING * furthest
    return centre if coarse and helps else np.zeros_like(centre)


def jump_windows(jumps: Moments, gap: float) -> tuple[Moments, Moments]:
    """The two float32 moments between which each jump is made, at least `gap` apart.

    A jump is complete at its own time.
    """
    after = _rounded_down(jumps.imag)
    before = _rounded_down(after - np.maximum(SHORTEST_GAP * np.abs(after), gap))
    return moments_at(jumps.real, before), moments_at(jumps.real, after)


def split_intervals(moments: Moments, counts: Array, gap: float) -> Moments:
    """The moments with each interval cut into `counts` equal parts, as far as float32 allows."""
    check_size(int(counts.sum()), MOST_KEYS, "keys")
    if counts.max(initial=0) <= 1:
        return moments
    whole = counts.astype(np.intp)
    tracks = moments.real[:-1].repeat(np.maximum(whole - 1, 0))
    cuts = moments_at(tracks, as_float32(even_cuts(moments.imag, whole)))
    return spaced_apart(merged(moments, cuts), moments, gap)


def _rounded_down(times: Array) -> Array:
    nearest = times.astype(np.float32)
    lower = np.nextafter(nearest, np.float32(-np.inf))
    return np.where(nearest > times, lower, nearest).astype(np.float64)
