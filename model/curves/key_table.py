"""A table of keys at rising times, each with a mode. It is checked, but cannot yet be played."""

from abc import ABC, abstractmethod
from collections.abc import Sequence, Sized
from dataclasses import KW_ONLY, dataclass, fields, replace
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..arrays import Array, Flags, Indices, indices, is_set, one_index, read_only
from ..errors import WeldlineError
from ..runtime.caching import cached_property, field_names, unchecked_copy
from ..runtime.jobs import stop_if_cancelled
from .columns import UNSET, Column, is_blank, key_values, rising_times
from .modes import (
    AUTOMATIC,
    ONE_VELOCITY,
    STORED_VELOCITY,
    USER_VELOCITY,
    Mode,
    Modes,
    among,
    parse_mode,
)

SAME_KEY = 1e-9  # seconds; a time this close to a key is on it
IN, OUT = 0, 1  # The two sides of a key, as indices.
# Two handles of more weight could make a segment's time run backwards.
WEIGHT_RANGE = (0.1, 2.0)
_SHARING_RATES = frozenset((*AUTOMATIC, Mode.REST, Mode.C2))

# The cached properties that depend on neither times nor values.
_FROM_MODES = "used_modes", "filled", "holds", "retimed", "is_linear"


@dataclass(frozen=True, eq=False, repr=False)
class KeyTable(ABC):
    """An immutable table of keys, with one read-only array for each column.

    A loop repeats its first key as its last. Those two rows are one key: they share everything but
    their time and value.
    """

    times: Array
    values: Array
    modes: Modes
    _: KW_ONLY
    loop: bool = False
    velocities: Array = UNSET  # in and out; NaN until set
    accelerations: Array = UNSET  # of c2 keys; NaN is automatic
    intended: Flags = UNSET  # a jolt here is meant
    eases: Array = UNSET  # how much slower each key is passed: 1 comes to rest
    weights: Array = UNSET  # in and out: how long a handle is in time, where 1 is usual

    MODES: ClassVar[tuple[Mode, ...]]

    @cached_property
    def used_modes(self) -> frozenset[int]:
        """The modes that its keys have."""
        codes = self.modes.tobytes()
        if len(codes) < 64:
            return frozenset(codes)
        return frozenset(filter(codes.__contains__, range(int(self.modes.max()) + 1)))

    def __getstate__(self) -> dict[str, Any]:
        """Its fields, without what it has cached, which may not pickle."""
        return {name: getattr(self, name) for name in field_names(type(self))}

    @classmethod
    @cache
    def _optional_names(cls) -> tuple[str, ...]:
        return tuple(each.name for each in fields(cls) if each.default is UNSET)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Pickling fills a blank column out, so the columns are tidied again."""
        vars(self).update(state)
        self.__post_init__()

    @property
    @abstractmethod
    def rate_dimensions(self) -> int:
        """How many components a derivative has."""

    @abstractmethod
    def reusing(self, earlier: "KeyTable | None") -> Self:
        """Note the version that an edit started from, and return this table."""

    def columns(self) -> dict[str, Column]:
        """The optional columns of this table, by name. Tables share it, so it must not change."""
        return self._columns(self.rate_dimensions)

    @classmethod
    @cache
    def _columns(cls, width: int) -> dict[str, Column]:
        return {
            "velocities": Column(np.nan, (2, width), STORED_VELOCITY),
            "accelerations": Column(np.nan, (width,), (Mode.C2,)),
            "intended": Column(False),
            "eases": Column(0.0, (), tuple(each for each in Mode if each != Mode.REST), (0, 1)),
            "weights": Column(1.0, (2,), USER_VELOCITY, WEIGHT_RANGE),
        }

    def __post_init__(self) -> None:
        stop_if_cancelled()
        self._store("times", read_only(rising_times(self.times)))
        self._store("values", self._checked_values(self.values, len(self)))
        self._store("modes", read_only(self.modes, np.uint8))
        if self.modes.shape != (len(self),) or not self.used_modes.issubset(self.MODES):
            raise WeldlineError("each key needs one mode that suits its track")
        for name, column in self.columns().items():
            self._store(name, column.tidied(getattr(self, name), self.modes, name))
        self._share_velocities()
        if not isinstance(self.loop, bool | np.bool_):
            raise WeldlineError("loop must be True or False")
        self._store("loop", bool(self.loop))
        if self.loop:
            self._join_seam()

    def _share_velocities(self) -> None:
        """Give both sides of a `c1` or `c2` key the same velocity. The outgoing one wins."""
        if is_blank(self.velocities):
            return
        keys = np.flatnonzero(among(self.modes, *ONE_VELOCITY))
        arriving, leaving = self.velocities[keys, IN], self.velocities[keys, OUT]
        if not _same(arriving, leaving):
            velocities = self.velocities.copy()
            velocities[keys] = np.where(is_set(leaving)[:, None], leaving, arriving)[:, None]
            self._store("velocities", read_only(velocities))

    def _store(self, name: str, value: object) -> None:
        """Set an attribute of this frozen table, while it is made or compiled."""
        object.__setattr__(self, name, value)

    def _join_seam(self) -> None:
        """Make a loop's last row repeat its first."""
        if len(self) < 2:
            raise WeldlineError("a loop needs at least two keys, as it repeats its first key last")
        for name in self._shared_at_seam():
            array = getattr(self, name)
            if array[0].tobytes() != array[-1].tobytes():
                self._store(name, read_only(np.concatenate([array[:-1], array[:1]]), array.dtype))

    def _shared_at_seam(self) -> list[str]:
        return ["modes", *(name for name, kind in self.columns().items() if not kind.of_segment)]

    @classmethod
    def modes_from(cls, mode: str | Mode | Sequence[str | Mode], count: int) -> Modes:
        """A column of modes, from one name for all the keys or from a name for each."""
        if isinstance(mode, str | Mode) or not isinstance(mode, Sized):
            return np.full(count, parse_mode(mode, cls.MODES), np.uint8)
        if len(mode) != count:
            raise WeldlineError(f"{len(mode)} modes were given for {count} keys")
        try:
            known = {name: parse_mode(name, cls.MODES) for name in set(mode)}
        except TypeError:
            raise WeldlineError("each mode must be given by its name") from None
        return np.array([known[name] for name in mode], np.uint8)

    def __len__(self) -> int:
        return len(self.times)

    def __repr__(self) -> str:
        span = f"{self.times[0]:g} to {self.times[-1]:g} s"
        return f"<{type(self).__name__}: {len(self)} keys, {span}{', loop' if self.loop else ''}>"

    def __eq__(self, other: object) -> bool:
        return self is other or (
            type(other) is type(self)
            and all(
                _same(getattr(self, each.name), getattr(other, each.name))
                for each in fields(self)
                if each.compare
            )
        )

    def __hash__(self) -> int:
        return hash((len(self), self.times[-1], self.loop))

    @cached_property
    def durations(self) -> Array:
        """The length of each segment, in seconds."""
        return self.times[1:] - self.times[:-1]

    @cached_property
    def shortest_duration(self) -> float:
        """Internal: the least of the `durations`, or infinity if there is just one key."""
        return float(self.durations.min(initial=np.inf))

    @cached_property
    def holds(self) -> Flags:
        """Which segments stand still until their end, and then jump."""
        return self.modes[:-1] == Mode.STEP.value

    @cached_property
    def retimed(self) -> bool:
        """Whether an ease or a weight plays some segment's curve at an uneven pace."""
        return len(self) > 1 and not (is_blank(self.eases) and is_blank(self.weights))

    @cached_property
    def is_linear(self) -> bool:
        """Whether its keys are bare `linear` ones and steps, as a recording's are."""
        return self.used_modes <= {Mode.LINEAR, Mode.STEP} and self.filled <= {"intended"}

    @cached_property
    def is_seamless(self) -> bool:
        """Whether it is C2 between its ends by construction, so that nothing need be measured.

        That is so if both sides of every key take the same velocity and acceleration.
        """
        plain = self.used_modes <= _SHARING_RATES and (self.closed if self.loop else True)
        return plain and self.filled <= {"velocities", "accelerations", "intended"}

    @cached_property
    def filled(self) -> frozenset[str]:
        """The names of the optional columns in which something is set."""
        known = vars(self)
        return frozenset([name for name in self._optional_names() if not is_blank(known[name])])

    @property
    def closed(self) -> bool:
        """Whether the track ends on the value that it starts with."""
        return len(self) > 1 and bool(np.array_equal(self.values[0], self.values[-1]))

    def key_indices(self, keys: ArrayLike) -> Indices:
        """Check key numbers and give them as an array. Negative ones count from the end."""
        return indices(keys, len(self), "key")

    def key_index(self, key: int) -> int:
        """Check one key's number. A negative one counts from the end."""
        return one_index(key, len(self), "key")

    def segment_index(self, segment: int) -> int:
        """Check a segment's number. Segment n runs from key n to key n + 1."""
        return one_index(segment, len(self) - 1, "segment")

    def mode(self, key: int) -> Mode:
        """The mode of one key."""
        return Mode(self.modes[self.key_index(key)])

    def key_at(self, time: float, within: float = SAME_KEY) -> int | None:
        """The number of the key within so many seconds of a time, or None if there is none."""
        after = min(int(self.times.searchsorted(time)), len(self) - 1)
        nearest = after - (after > 0 and time - self.times[after - 1] <= self.times[after] - time)
        nearest = int(nearest)
        return nearest if abs(self.times[nearest] - time) <= within else None

    def segments_beside(self, keys: ArrayLike) -> Indices:
        """The sorted numbers of the segments that start or end at these keys."""
        beside = np.add.outer(np.asarray(keys, np.intp), (-1, 0)).ravel()
        if self.loop:
            beside %= len(self) - 1
        chosen = np.zeros(len(self) + 1, bool)
        chosen[beside.clip(-1, len(self))] = True
        return chosen[:-2].nonzero()[0]

    def rows(self) -> dict[str, NDArray[Any]]:
        """Every column's array, by name."""
        return {name: getattr(self, name) for name in ("times", "values", "modes", *self.columns())}

    def filled_rows(self) -> dict[str, NDArray[Any]]:
        """Every column's array, less the optional columns in which nothing is set."""
        optional = sorted(self.filled)
        return {name: getattr(self, name) for name in ("times", "values", "modes", *optional)}

    def with_rows(self, rows: dict[str, Any], loop: bool) -> Self:
        """A table of the same kind with these columns. Those that are left out are blank."""
        return type(self)(**rows, loop=loop).reusing(self)

    def at_times(self, times: Array) -> Self:
        """A copy with a new time for every key. Only the times are checked, so it is quick."""
        stop_if_cancelled()
        if len(times := rising_times(times)) != len(self):
            raise WeldlineError(f"{len(times)} times were given for {len(self)} keys")
        return unchecked_copy(self, _FROM_MODES, times=read_only(times))

    def _checked_values(self, values: Array, count: int) -> Array:
        return read_only(key_values(values, count))

    def updated(self, keys: ArrayLike, **changes: ArrayLike) -> Self:
        """A copy with new entries for some keys, as in `updated([2], modes=Mode.REST)`.

        A change to one end of a loop reaches the other end too.
        """
        keys = self.key_indices(keys)
        shared = self._shared_at_seam() if self.loop else []
        if self.loop and self.closed:
            shared.append("values")
        arrays = {}
        for name, entries in changes.items():
            array = arrays[name] = getattr(self, name).copy()
            array[keys] = entries
            if name == "values":  # The others were checked before, and may be very many.
                array[keys] = self._checked_values(array[keys], len(keys))
            if name in shared and np.isin(keys, (0, len(self) - 1)).any():
                array[[0, -1]] = array[0 if (keys == 0).any() else -1]
            array.flags.writeable = False
        if arrays.keys() == {"values"}:  # No other column depends on them.
            return unchecked_copy(self, _FROM_MODES, **arrays).reusing(self)
        return replace(self, **arrays).reusing(self)

    def taken(self, keys: Indices, times: Array, loop: bool) -> Self:
        """A table of these keys, in this order, at new times.

        A segment that now leads to another key loses its own shape, such as its inner points.
        """
        rows = {name: array[keys] for name, array in self.filled_rows().items()}
        rejoined = np.append(np.diff(keys) != 1, True)
        for name, column in self.columns().items():
            if column.of_segment and name in rows:
                rows[name][rejoined] = column.blank
        return self.with_rows({**rows, "times": times}, loop)


def _same(a: Any, b: Any) -> bool:
    """Whether two columns are equal, with NaN equal to NaN."""
    return a is b or (np.shape(a) == np.shape(b) and not np.any((a != b) & ((a == a) | (b == b))))
