"""The times at which a recording was sampled, which outlive its samples."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, read_only
from ..curves.columns import rising_times


@dataclass(frozen=True, eq=False)
class Stamps:
    """Rising times, on the clock of an object's keys."""

    times: Array

    def __post_init__(self) -> None:
        object.__setattr__(self, "times", read_only(rising_times(self.times)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Stamps) and np.array_equal(self.times, other.times)

    def __hash__(self) -> int:
        return hash((len(self.times), self.times[-1]))
