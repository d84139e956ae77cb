"""Sampling a track again after an edit, as a path or a plot does at each step of a drag.

A track keeps the samples of its earlier version, except where it has changed. A short spline takes
the others with weights that depend only on the times of its keys.
"""

from collections.abc import Hashable
from functools import lru_cache
from math import perm
from weakref import WeakKeyDictionary, ref

import numpy as np

from ..arrays import Array, Flags, read_only, runs_of
from .bezier import bernstein
from .blocks import BLOCK
from .jets import Jet
from .knots import Knots
from .piecewise import Piecewise
from .sampling_grids import Timeline, knots_between
from .spline import Spline
from .track import Track

_HIGHEST_DEGREE = 7  # The weights of a higher one would take more memory than they are worth.
_MOST_PURPOSES = 8  # for which one track keeps samples


class FixedTimes:
    """Some times, with the weights that sample each spline there."""

    def __init__(self, times: Array) -> None:
        self.times = read_only(times)
        self._bases = WeakKeyDictionary[Knots, dict[tuple[int, ...], _Basis]]()

    def jet(self, track: Track, order: int) -> Jet:
        """`track.jet`, to rounding. On the last key it may give the value before a step.

        The arrays may be shared with later calls, and must not be changed.
        """
        plain = len(self.times) <= 2 * BLOCK and not (track.patch or track.retimed)
        curve = track.curve if plain and isinstance(track, Spline) else None
        if curve is None or (degree := curve.degree) > _HIGHEST_DEGREE:
            return track.jet(self.times, order)
        bases, key = self._bases.setdefault(track.knots, {}), (degree, order, track.values.shape[1])
        if key not in bases:
            bases[key] = _Basis(track.knots, self.times, degree, order)
        return list(bases[key].sums(curve).mT)


class _Basis:
    """The piece at each of some times, and its weights by order of derivative, point and time."""

    def __init__(self, knots: Knots, times: Array, degree: int, order: int) -> None:
        pieces, fractions = knots.locate(times, "right", inner_ends=True)
        weights, rates = np.zeros((order + 1, degree + 1, len(pieces))), knots.rates.take(pieces)
        for k in range(min(order, degree) + 1):
            differences = np.diff(np.eye(degree + 1), k) * perm(degree, k)
            weights[k] = differences @ bernstein(degree - k, fractions) * rates**k
        weights[:, 0] = 0.0
        weights[0, 0] = 1.0  # The first point is the start, and the others are offsets from it.
        self._pieces, self._weights = pieces, weights
        # The curve that it last sampled whole. A strong hold would keep its knots, and so this.
        self._kept: tuple[ref[Piecewise], Array] | None = None

    def sums(self, curve: Piecewise) -> Array:
        """A curve's samples, by order of derivative, component and time."""
        if (kept := self._kept) and (earlier := kept[0]()):
            (stale,) = curve.changed_from(earlier).take(self._pieces).nonzero()
            rows = slice(stale.item(0), stale.item(-1) + 1) if len(stale) else slice(0, 0)
            if rows.stop - rows.start <= len(self._pieces) // 2:
                sums = kept[1].copy()
                sums[..., rows] = curve.weighted(self._pieces[rows], self._weights[..., rows])
                return sums
        sums = curve.weighted(self._pieces, self._weights)
        sums.flags.writeable = False
        self._kept = ref(curve), sums
        return sums


def same_knots_between(
    timelines: list[Timeline], start: float, stop: float, most: int
) -> Array | None:
    """`knots_between`, for work that asks again at each step of a drag. The result is read-only."""
    if sum([len(times) for times, _ in timelines]) > BLOCK:
        return knots_between(timelines, start, stop, most)
    lines = [(np.asarray(times, float).tobytes(), loop) for times, loop in timelines]
    return _kept_knots(start, stop, most, *lines)


@lru_cache(8)
def _kept_knots(start: float, stop: float, most: int, *lines: tuple[bytes, bool]) -> Array | None:
    knots = knots_between([(np.frombuffer(x), loop) for x, loop in lines], start, stop, most)
    return None if knots is None else read_only(knots)


def resampled(track: Track, times: Array, order: int, purpose: Hashable) -> Jet:
    """`track.jet` at rising times, most of which may be those of the last call for this purpose."""
    patch = track.patch
    # An edit of a rotation may change the sign of all that follows.
    if patch and not isinstance(track, Spline):
        return track.jet(times, order)
    base, key = patch.base if patch else track, (purpose, order)
    kept = base.cached(_kept_samples)
    old_times, old = kept.get(key) or (times[:0], [])
    rows = old_times.searchsorted(times).clip(max=len(old_times) - 1)
    missing = old_times.take(rows) != times if old else np.ones(len(times), bool)
    if np.count_nonzero(missing) > len(times) / 4:
        if len(kept) >= _MOST_PURPOSES:
            kept.clear()
        old_times, old = kept[key] = times, base.jet(times, order)
        rows, missing = np.arange(len(times)), np.zeros(len(times), bool)
    if patch:
        missing |= _in_segments(track, patch.fresh, times)
    jet = [part.T.take(rows, axis=1).T for part in old]
    if len(rows := missing.nonzero()[0]):
        for whole, part in zip(jet, track.jet(times[rows], order), strict=True):
            whole[rows] = part
    return jet


def _kept_samples(_: Track) -> dict[Hashable, tuple[Array, Jet]]:
    return {}


def _in_segments(track: Track, chosen: Flags, times: Array) -> Flags:
    """Which of some rising times lie in the segments after the chosen keys, or beyond the keys."""
    bounds = times.searchsorted(track.times.take(runs_of(chosen).ravel(), mode="clip"))
    bounds[0], bounds[-1] = 0, len(times)  # A patch always has the first key and the last.
    return np.resize([True, False], len(bounds) - 1).repeat(np.diff(bounds))
