"""The columns of a table of keys, and what each may hold."""

from dataclasses import dataclass
from functools import lru_cache
from math import isnan
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..arrays import LARGEST, Array, Flags, numbers, read_only
from ..errors import WeldlineError
from .modes import Mode, Modes, among

SHORTEST_INTERVAL = 1e-12  # seconds between two keys
UNSET: Any = None  # An optional column that was not given; it is filled with its blank.


@dataclass(frozen=True)
class Column:
    """An optional column of a table of keys: its shape, its blank entry, and who uses it."""

    blank: float | bool
    shape: tuple[int, ...] = ()
    used_by: tuple[Mode, ...] = tuple(Mode)  # Keys in other modes keep it blank.
    range: tuple[float, float] | None = None  # the lowest and the highest entry
    of_segment: bool = False  # It describes the segment that leaves the key, not the key.

    def are_blank(self, entries: NDArray[Any]) -> Flags:
        """Which of some entries of this column are not set."""
        return np.isnan(entries) if isnan(self.blank) else entries == self.blank

    def tidied(self, given: ArrayLike | None, modes: Modes, name: str) -> NDArray[Any]:
        """Check an array for this column, and blank it for keys whose modes do not use it.

        A track then holds nothing that a file would leave out, so every track can be saved exactly.
        """
        shape = (len(modes), *self.shape)
        empty = blank_column(self.blank, shape)
        if given is None or given is empty:
            return empty
        array = read_only(given, type(self.blank))
        if array.shape != shape:
            raise WeldlineError(f"{name} must have the shape {shape}, not {array.shape}")
        sample = array[:1] if is_blank(array) else array
        if self.are_blank(sample).all():
            return empty
        array = read_only(array.copy() if is_blank(array) else array, array.dtype)
        blank = self.are_blank(array)
        if not (blank | (np.abs(array) <= LARGEST)).all():
            raise WeldlineError(f"{name} must be finite and within ±{LARGEST:g}")
        if self.range and not self.range[0] <= array.min() <= array.max() <= self.range[1]:
            raise WeldlineError(f"{name} must be from {self.range[0]:g} to {self.range[1]:g}")
        unused = ~among(modes, *self.used_by)
        if blank[unused].all():
            return array
        kept = np.where(unused.reshape(-1, *[1] * len(self.shape)), self.blank, array)
        return self.tidied(kept, modes, name)


@lru_cache(256, typed=True)
def blank_column(blank: float | bool, shape: tuple[int, ...]) -> NDArray[Any]:
    """A column in which nothing is set. It takes no memory, and tables of one length share it."""
    return np.broadcast_to(blank, shape)


def is_blank(column: NDArray[Any]) -> bool:
    """Whether nothing is set in a column. Such a one is a single entry, repeated by its strides."""
    return not any(column.strides) or not column.size


def rising_times(given: ArrayLike) -> Array:
    """Check that there is at least one time, and that each is later than the one before."""
    times = numbers(given, "times")
    if times.ndim != 1 or not len(times):
        raise WeldlineError("times must be a list of at least one number")
    (early,) = (times[1:] - times[:-1] < SHORTEST_INTERVAL).nonzero()
    if len(early):
        before, after = times[early[0]], times[early[0] + 1]
        raise WeldlineError(f"times must rise, but {before:.12g} is followed by {after:.12g}")
    return times


def key_values(given: ArrayLike, count: int, what: str = "values") -> Array:
    """Check that there is a row of numbers for each key. A flat list is one number for each."""
    values = numbers(given, what)
    values = values[:, None] if values.ndim == 1 else values
    if values.ndim != 2 or len(values) != count or not values.shape[1]:
        raise WeldlineError(f"{count} times need {count} rows of {what}, not {np.shape(given)}")
    return values
