"""The keys of a fit while their times and values are being sought."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from ..arrays import Array, Flags, Indices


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
