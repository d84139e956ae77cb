"""What every animated property shares: keys at rising times, each with a mode."""

from abc import ABC, abstractmethod
from collections.abc import Sequence, Sized
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, ClassVar, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..arrays import LARGEST, Array, Flags, Indices, indices, is_set, numbers, read_only
from ..errors import WeldlineError
from ..runtime.jobs import stop_if_cancelled
from .blocks import BLOCK, in_blocks, in_rough_order
from .columns import UNSET, Column, is_blank, key_values, rising_times
from .knots import Knots, Side
from .modes import ONE_VELOCITY, STORED_VELOCITY, Mode, Modes, among, parse_mode
from .patch import FEWEST_KEYS, Patch
from .piecewise import check_sampling

AnyTrack = TypeVar("AnyTrack", bound="Track")

_SMALL_PATCH = 1500  # keys
IN, OUT = 0, 1  # The two sides of a key, as indices.


@dataclass
class Derivatives:
    """What each key asks of the segments on its two sides."""

    counts: Indices  # (keys, 2): 0 asks nothing, 1 a velocity, 2 an acceleration too
    rates: Array  # (keys, 2, 2, dimensions): by side, then velocity and acceleration


@dataclass(frozen=True, eq=False, repr=False)
class Track(ABC):
    """An immutable table of keys, one read-only array per column.

    A loop repeats its first key last. The two are one key: they share all but time and value.
    """

    times: Array
    values: Array
    modes: Modes
    loop: bool = field(default=False, kw_only=True)
    velocities: Array = field(default=UNSET, kw_only=True)  # in and out; NaN until set
    accelerations: Array = field(default=UNSET, kw_only=True)  # of c2 keys; NaN is automatic
    intended: Flags = field(default=UNSET, kw_only=True)  # a jolt here is meant

    MODES: ClassVar[tuple[Mode, ...]]
    MAX_ORDER: ClassVar[int]

    @property
    @abstractmethod
    def rate_dimensions(self) -> int:
        """How many components a derivative has."""

    @property
    @abstractmethod
    def chords(self) -> Array:
        """The straight move, or the turn in the world, from each key to the next."""

    @property
    @abstractmethod
    def derivatives(self) -> Derivatives:
        """What the modes have chosen at each key."""

    @abstractmethod
    def distance(self, a: Array, b: Array) -> Array:
        """How far apart two values are."""

    @abstractmethod
    def _sample(self, times: Array, order: int, side: Side) -> Array:
        """A row for each of a flat array of times, or one vector for a single time."""

    def columns(self) -> dict[str, Column]:
        return {
            "velocities": Column(np.nan, (2, self.rate_dimensions), STORED_VELOCITY),
            "accelerations": Column(np.nan, (self.rate_dimensions,), (Mode.C2,)),
            "intended": Column(False),
        }

    def __post_init__(self) -> None:
        stop_if_cancelled()
        self._store("times", read_only(rising_times(self.times)))
        self._store("values", read_only(key_values(self.values, len(self))))
        self._store("modes", read_only(self.modes, np.uint8))
        if self.modes.shape != (len(self),) or not among(self.modes, *self.MODES).all():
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
        keys = np.flatnonzero(among(self.modes, *ONE_VELOCITY))
        arriving, leaving = self.velocities[keys, IN], self.velocities[keys, OUT]
        if not np.array_equal(arriving, leaving, equal_nan=True):
            velocities = self.velocities.copy()
            velocities[keys] = np.where(is_set(leaving)[:, None], leaving, arriving)[:, None]
            self._store("velocities", read_only(velocities))

    def _store(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)

    def _join_seam(self) -> None:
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
        """One mode for every key, or one each."""
        if isinstance(mode, str | Mode) or not isinstance(mode, Sized):
            return np.full(count, parse_mode(mode, cls.MODES), np.uint8)
        if len(mode) != count:
            raise WeldlineError(f"{len(mode)} modes were given for {count} keys")
        try:
            known = {name: parse_mode(name, cls.MODES) for name in set(mode)}
        except TypeError:
            raise WeldlineError("each mode must be given by its name") from None
        return np.array([known[name] for name in mode], np.uint8)

    def __call__(self, t: ArrayLike, order: int = 0, side: Side = "right") -> Array:
        """The value at a time or times, or its derivative. "left" is the limit from before."""
        check_sampling(order, self.MAX_ORDER, side)
        if isinstance(t, float | int) and abs(t) <= LARGEST:
            return self._sample(np.float64(t), int(order), side)
        sampled = in_rough_order if len(self) > BLOCK else in_blocks
        return sampled(lambda block: self._sample(block, int(order), side), numbers(t, "times"))

    def __len__(self) -> int:
        return len(self.times)

    def __repr__(self) -> str:
        span = f"{self.times[0]:g} to {self.times[-1]:g} s"
        return f"<{type(self).__name__}: {len(self)} keys, {span}{', loop' * self.loop}>"

    def __eq__(self, other: object) -> bool:
        return self is other or (
            type(other) is type(self)
            and all(
                np.array_equal(getattr(self, each.name), getattr(other, each.name), equal_nan=True)
                for each in fields(self)
            )
        )

    def __hash__(self) -> int:
        return hash((len(self), self.times[-1], self.loop))

    def following(self, earlier: "Track | None") -> Self:
        """Let it borrow what an earlier version has compiled. It plays the same either way."""
        if len(self) < FEWEST_KEYS or type(earlier) is not type(self) or earlier is self:
            return self
        known = vars(earlier)
        if (patch := known.get("patch")) and len(patch.excerpt) > _SMALL_PATCH:
            # Edits have piled up, so it is compiled afresh, once, for those that follow.
            known["patch"] = None
        for base in earlier.bases or [earlier] * ("patch" in known):
            if base is not self and "patch" not in vars(self):
                self._store("_base", base)
        return self

    @property
    def bases(self) -> list["Track"]:
        """The track that it borrows from, if there is one."""
        base = patch.base if (patch := vars(self).get("patch")) else vars(self).get("_base")
        return [base] if base else []

    @cached_property
    def patch(self) -> Patch | None:
        base = vars(self).pop("_base", None)
        return Patch.between(base, self) if base and base.loop == self.loop else None

    @cached_property
    def knots(self) -> Knots:
        if self.patch and self.patch.base.times is self.times:
            return self.patch.base.knots
        return Knots(self.times, self.loop)

    @cached_property
    def durations(self) -> Array:
        return np.diff(self.times)

    @property
    def holds(self) -> Flags:
        """Which segments stand still until their end, and then jump."""
        return self.modes[:-1] == Mode.STEP

    @property
    def closed(self) -> bool:
        """Whether the track ends on the value that it starts with."""
        return len(self) > 1 and bool(np.array_equal(self.values[0], self.values[-1]))

    def key_indices(self, keys: ArrayLike) -> Indices:
        return indices(keys, len(self), "key")

    def key_index(self, key: int) -> int:
        return int(self.key_indices(key)[0])

    def segment_index(self, segment: int) -> int:
        return int(indices(segment, len(self) - 1, "segment")[0])

    def mode(self, key: int) -> Mode:
        return Mode(self.modes[self.key_index(key)])

    def segment_at(self, time: float) -> int:
        """The segment that plays at a time, or the nearest one."""
        pieces, _ = self.knots.locate(np.array([time]), "right", inner_ends=True)
        return int(np.clip(pieces[0] - 1, 0, len(self) - 2))

    def key_at(self, time: float, within: float = 1e-9) -> int | None:
        after = min(int(self.times.searchsorted(time)), len(self) - 1)
        nearest = after - (after > 0 and time - self.times[after - 1] <= self.times[after] - time)
        nearest = int(nearest)
        return nearest if abs(self.times[nearest] - time) <= within else None

    def segments_beside(self, keys: ArrayLike) -> Indices:
        beside = np.concatenate([np.atleast_1d(keys) - 1, np.atleast_1d(keys)]).astype(np.intp)
        if self.loop:
            beside %= len(self) - 1
        return np.unique(beside[(beside >= 0) & (beside < len(self) - 1)])

    def rows(self) -> dict[str, NDArray[Any]]:
        return {name: getattr(self, name) for name in ("times", "values", "modes", *self.columns())}

    def filled_rows(self) -> dict[str, NDArray[Any]]:
        optional = self.columns()
        return {
            n: rows for n, rows in self.rows().items() if not (n in optional and is_blank(rows))
        }

    def with_rows(self, rows: dict[str, Any], loop: bool) -> Self:
        """Columns that are left out are blank."""
        return type(self)(**rows, loop=loop).following(self)

    def updated(self, keys: ArrayLike, **changes: ArrayLike) -> Self:
        """New entries in some rows. A change to one end of a loop reaches the other."""
        keys = self.key_indices(keys)
        shared = self._shared_at_seam() + ["values"] * self.closed if self.loop else []
        arrays = {}
        for name, entries in changes.items():
            array = arrays[name] = getattr(self, name).copy()
            array[keys] = entries
            if name in shared and np.isin(keys, (0, len(self) - 1)).any():
                array[[0, -1]] = array[0 if (keys == 0).any() else -1]
            array.flags.writeable = False
        return replace(self, **arrays).following(self)

    def taken(self, keys: Indices, times: Array, loop: bool) -> Self:
        """These keys, in this order, at new times. Segments with a new end lose their shape."""
        rows = {name: array[keys] for name, array in self.filled_rows().items()}
        rejoined = np.append(np.diff(keys) != 1, True)
        for name, column in self.columns().items():
            if column.of_segment and name in rows:
                rows[name][rejoined] = column.blank
        return self.with_rows({**rows, "times": times}, loop)
