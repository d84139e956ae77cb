"""The keys of a fit while it is being sought."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..arrays import Array, Flags, Indices


class Grip(IntEnum):
    """How much of a key is settled without least squares. Each level includes those before it."""

    FREE = 0
    PLACED = 1  # it lies on the original
    GUIDED = 2  # it has the rates that an `auto` key would have there
    RESTING = 3


@dataclass(frozen=True)
class Keys:
    times: Array
    state: Array  # (keys, 3, dimensions): the offset from the original, velocity, acceleration
    grips: Indices
    fixed: Flags  # an end of the track or of a hold, which every fit keeps
    held: Flags  # the segment that leaves it stands still

    @classmethod
    def loose(cls, times: Array, dimensions: int) -> "Keys":
        count = len(times)
        never = np.zeros(count, bool)
        return cls(times, np.zeros((count, 3, dimensions)), np.zeros(count, np.intp), never, never)

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, which: Flags | Indices) -> "Keys":
        return Keys(*(column[which] for column in vars(self).values()))

    def joined(self, other: "Keys") -> "Keys":
        """Both sets in order of time. Of two keys at one time, this set's stays."""
        columns = zip(vars(self).values(), vars(other).values(), strict=True)
        both = Keys(*map(np.concatenate, columns))
        return both[np.unique(both.times, return_index=True)[1]]

    def with_times(self, times: Array) -> "Keys":
        return self.joined(Keys.loose(times, self.state.shape[2]))

    @property
    def moving(self) -> Flags:
        """By segment."""
        return ~self.held[:-1]


def ends_of(segments: Flags, loop: bool = False) -> Flags:
    """The keys at either end of some segments."""
    keys = np.append(segments, False) | np.append(False, segments)
    if loop:
        keys[[0, -1]] = keys[0] | keys[-1]
    return keys


def ranks(counts: Indices) -> tuple[Indices, Indices]:
    """For groups of these sizes laid end to end: each member's group, and its place in it."""
    groups = np.repeat(np.arange(len(counts)), counts)
    return groups, np.arange(len(groups)) - (np.cumsum(counts) - counts)[groups]
