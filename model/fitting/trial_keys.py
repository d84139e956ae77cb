"""The keys of a fit while they are being sought, and the ends and holds that it must keep."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from ..arrays import EPSILON, Array, Flags, Indices, is_set, lengths
from ..curves.segments import by_segment
from ..curves.spline import Spline
from ..curves.track import Track

# Two equal samples fewer seconds apart than this may straddle a peak or repeat a frame.
_BRIEF = 0.25
# Rounding cuts a slow move into runs of equal samples. Such a run is a hold only if it has this
# many times the samples of so many runs on each side of it.
_LEAST_RATIO, _RUNS_COMPARED = 4, 6
# For a run that lasts this many seconds, one side is enough.
_LONG = 1.0


class Constraint(IntEnum):
    """How much of a key is set without least squares. Each level sets more than the one before."""

    FREE = 0
    ON_TRACK = 1  # its value is that of the reference track
    AUTO_RATES = 2  # it also has the rates that an `auto` key would have there
    AT_REST = 3


@dataclass(frozen=True)
class TrialKeys:
    """A table of keys, with one array for each column."""

    times: Array
    state: Array  # (keys, 3, dimensions): the offset from the reference, velocity, acceleration
    constraints: Indices
    fixed: Flags  # it is an end of the track or of a hold, which every fit keeps
    held: Flags  # the segment that leaves it stands still

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, which: Flags | Indices) -> "TrialKeys":
        return TrialKeys(*(column[which] for column in self._columns))

    @property
    def _columns(self) -> tuple[Any, ...]:
        return self.times, self.state, self.constraints, self.fixed, self.held

    @property
    def moving(self) -> Flags:
        """Which segments are not holds."""
        return ~self.held[:-1]

    def merged(self, other: "TrialKeys") -> "TrialKeys":
        """Both sets of keys in order of time. Of two keys at one time, this set's is kept."""
        both = TrialKeys(*map(np.concatenate, zip(self._columns, other._columns, strict=True)))
        return both[np.unique(both.times, return_index=True)[1]]

    def with_times(self, times: Array) -> "TrialKeys":
        """These keys, and a free key at each of some more times."""
        state, no = np.zeros((len(times), *self.state.shape[1:])), np.zeros(len(times), bool)
        return self.merged(TrialKeys(times, state, np.full(len(times), Constraint.FREE), no, no))


def ends_of(segments: Flags, loop: bool = False) -> Flags:
    """Which keys lie at either end of the flagged segments."""
    keys = np.append(segments, False) | np.append(False, segments)
    if loop:
        keys[[0, -1]] = keys[0] | keys[-1]
    return keys


def fixed_keys(track: Track, tolerance: float, is_recording: bool) -> TrialKeys:
    """The keys that every fit has: the track's two ends, and both ends of each hold and step."""
    still = still_segments(track)
    held = track.holds | _holds(track, still, tolerance, is_recording)
    kept = ends_of(held)
    kept[1:-1] &= ~(held[:-1] & held[1:] & zero_chords(track)[:-1])
    kept[[0, -1]] = True
    resting = ends_of(held, track.loop)
    if not (track.loop or is_recording):
        # A motion that starts or ends at rest still does, or it would gain a dead start or stop.
        speeds = lengths(track(track.times[[0, -1]], 1))
        resting[[0, -1]] |= speeds * track.durations[[0, -1]] <= 1e-6 * tolerance
    constraints = np.where(resting, Constraint.AT_REST, Constraint.ON_TRACK)[kept]
    state = np.zeros((len(constraints), 3, track.rate_dimensions))
    fixed = np.ones(len(constraints), bool)
    return TrialKeys(track.times[kept], state, constraints, fixed, np.append(held, False)[kept])


def zero_chords(track: Track) -> Flags:
    """Which segments end where they start, apart from rounding."""
    return lengths(track.chords) <= 8 * EPSILON * lengths(track.values[:-1])


def still_segments(track: Track) -> Flags:
    """Which segments do not move at all."""
    still = zero_chords(track)
    chosen = np.flatnonzero(still)
    if len(chosen):
        speeds, accelerations = lengths(by_segment(track.derivatives.rates)[chosen]).sum(axis=1).T
        reach = (speeds + accelerations * track.durations[chosen]) * track.durations[chosen]
        if isinstance(track, Spline):
            inner = track.segments.inner[chosen]
            reach += np.where(is_set(inner), lengths(inner), 0.0).sum(axis=1)
        still[chosen] = reach <= 64 * EPSILON * lengths(track.values[chosen])
    return still


def _holds(track: Track, still: Flags, tolerance: float, is_recording: bool) -> Flags:
    """Which still segments are real holds, and not the rounding of a slow move."""
    runs = np.append(0, np.cumsum(~still))
    counts = np.bincount(runs)
    durations = np.bincount(runs[:-1], track.durations * still, len(counts))
    small_steps = lengths(track.chords[~still]) < tolerance
    before = _longest_before(counts, small_steps)
    after = _longest_before(counts[::-1], small_steps[::-1])[::-1]
    beside = np.where(durations >= _LONG, np.minimum(before, after), np.maximum(before, after))
    real = (counts >= _LEAST_RATIO * beside) | (durations >= _LONG) & (beside <= 1)
    if is_recording:
        real &= (counts > 2) | (durations >= _BRIEF)
    else:
        real |= beside <= 1
    return still & real[runs[:-1]]


def _longest_before(counts: Indices, small_steps: Flags) -> Indices:
    """The most samples in any of the few runs that lead up to each run by small steps."""
    longest = np.zeros_like(counts)
    for _ in range(_RUNS_COMPARED):
        longest[1:] = np.maximum(longest, counts)[:-1] * small_steps
    return longest
