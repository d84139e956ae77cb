"""Where a track stands still, and the keys that a fit must therefore keep."""

import numpy as np

from ..arrays import EPSILON, Flags, Indices, is_set, lengths
from ..curves.segments import by_segment
from ..curves.spline import Spline
from ..curves.track import Track
from .keys import Grip, Keys, ends_of

# Two equal samples closer in time than this may straddle a peak or repeat a frame.
_BRIEF = 0.25
# A run among rounded numbers is a hold if it has this many times the samples of those beside it.
_STANDS_OUT, _RUNS_COMPARED = 4, 6
# If it lasts this long, one side is enough.
_LONG = 1.0


def fixed_keys(track: Track, tolerance: float, sampled: bool) -> Keys:
    """The track's two ends, and both ends of each hold and step, which are at rest."""
    still = _still(track)
    held = track.holds | _holds(track, still, tolerance, sampled)
    kept = ends_of(held)
    kept[1:-1] &= ~(held[:-1] & held[1:] & unmoved(track)[:-1])
    kept[[0, -1]] = True
    resting = ends_of(held, track.loop)
    if not (track.loop or sampled):
        # A motion that starts or ends at rest still does, or it would gain a dead start or stop.
        speeds = lengths(track(track.times[[0, -1]], 1))
        resting[[0, -1]] |= speeds * track.durations[[0, -1]] <= 1e-6 * tolerance
    grips = np.where(resting, Grip.RESTING, Grip.PLACED)[kept]
    state = np.zeros((len(grips), 3, track.rate_dimensions))
    fixed = np.ones(len(grips), bool)
    return Keys(track.times[kept], state, grips, fixed, np.append(held, False)[kept])


def unmoved(track: Track) -> Flags:
    """The segments that end where they start, but for rounding."""
    return lengths(track.chords) <= 8 * EPSILON * lengths(track.values[:-1])


def _still(track: Track) -> Flags:
    still = unmoved(track)
    chosen = np.flatnonzero(still)
    if len(chosen):
        speeds, pushes = lengths(by_segment(track.derivatives.rates)[chosen]).sum(axis=1).T
        reach = (speeds + pushes * track.durations[chosen]) * track.durations[chosen]
        if isinstance(track, Spline):
            inner = track.segments.inner[chosen]
            reach += np.where(is_set(inner), lengths(inner), 0.0).sum(axis=1)
        still[chosen] = reach <= 64 * EPSILON * lengths(track.values[chosen])
    return still


def _holds(track: Track, still: Flags, tolerance: float, sampled: bool) -> Flags:
    """The still segments, less the treads that rounding cuts into a slow move."""
    runs = np.append(0, np.cumsum(~still))
    counts = np.bincount(runs)
    durations = np.bincount(runs[:-1], track.durations * still, len(counts))
    slight = lengths(track.chords[~still]) < tolerance
    sides = np.array(
        [_longest_before(counts, slight), _longest_before(counts[::-1], slight[::-1])[::-1]]
    )
    beside = np.where(durations >= _LONG, sides.min(axis=0), sides.max(axis=0))
    meant = (counts >= _STANDS_OUT * beside) | (durations >= _LONG) & (beside <= 1)
    if sampled:
        meant &= (counts > 2) | (durations >= _BRIEF)
    else:
        meant |= beside <= 1
    return still & meant[runs[:-1]]


def _longest_before(counts: Indices, slight: Flags) -> Indices:
    """The most samples in any of the few runs that lead up to each by slight steps."""
    longest = np.zeros_like(counts)
    for _ in range(_RUNS_COMPARED):
        longest[1:] = np.maximum(longest, counts)[:-1] * slight
    return longest
