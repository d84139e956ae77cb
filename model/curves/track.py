"""What every animated property shares: keys that can be played, and what is compiled from them."""

from abc import abstractmethod
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial, wraps
from typing import Any, ClassVar, Literal, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import LARGEST, Array, Indices, lengths, numbers
from ..runtime.caching import cached_property
from ..runtime.jobs import stop_if_cancelled
from .blocks import BLOCK, in_blocks, jet_in_blocks, sample_curves
from .jets import Jet
from .key_table import IN, OUT, KeyTable
from .knots import Knots, Side
from .patch import FEWEST_KEYS, Patch
from .piecewise import check_sampling

__all__ = ["IN", "OUT", "AnyTrack", "Derivatives", "Track"]

AnyTrack = TypeVar("AnyTrack", bound="Track")
Result = TypeVar("Result")

# Once edits have piled up to a patch of this many keys, one fresh compilation serves them better.
_LARGEST_LENT_PATCH = 1500
_FROM_TIMES = "knots", "durations", "shortest_duration"


@dataclass
class Derivatives:
    """The velocities and accelerations that the keys ask of the segments on their two sides."""

    counts: Indices  # (keys, 2): 0 asks nothing, 1 a velocity, 2 an acceleration too
    rates: Array  # (keys, 2, 2, dimensions): by side, then velocity and acceleration


class Track(KeyTable):
    """Keys that play: call it with times to get values or their derivatives.

    A track compiles itself on first use and keeps the result, which depends on its own keys alone.
    `cached` keeps other such results, and `release` drops them all.
    """

    MAX_ORDER: ClassVar[int]

    @property
    @abstractmethod
    def chords(self) -> Array:
        """The straight move, or the rotation vector in the world, from each key to the next."""

    @property
    @abstractmethod
    def derivatives(self) -> Derivatives:
        """The velocity and acceleration that each key's mode has chosen."""

    @abstractmethod
    def distance(self, a: Array, b: Array) -> Array:
        """How far apart two values are: a length, or an angle for rotations."""

    @abstractmethod
    def _sample(self, times: Array, order: int, side: Side) -> Array:
        """A row for each of a flat array of times, or one vector for a single time."""

    @abstractmethod
    def _jet(self, times: Array, order: int, side: Side) -> Jet:
        """`jet`, for no more than a block of times."""

    @abstractmethod
    def rates(self, times: Array, side: Side = "right") -> Jet:
        """The velocity and the acceleration at a flat array of times."""

    @abstractmethod
    def within(self, pieces: Indices, fractions: Array, order: int, firsts: Indices) -> Jet:
        """The `jet` at a fraction of each piece, as if the track began at the keys `firsts`."""

    def rates_of(self, jet: Jet) -> Jet:
        """The rates that follow from a `jet` of this track."""
        return jet[1:]

    def speeds_within(self, fractions: Array) -> Array:
        """The speed at the same fractions of each segment's time, with a row for each segment."""
        return lengths(self(self.times[:-1, None] + self.durations[:, None] * fractions, 1))

    def jet(self, times: Array, order: int, side: Side = "right") -> Jet:
        """The value and its own derivatives up to `order`, at a flat array of times."""
        if len(times) == 1:  # Arithmetic on single numbers is several times as quick.
            return [part[None] for part in self._jet(times[0], order, side)]
        return jet_in_blocks(lambda block: self._jet(block, order, side), times)

    def __call__(self, t: ArrayLike, order: int = 0, side: Side = "right") -> Array:
        """The value at a time or at an array of times, or its derivative of some order.

        Where the motion jumps, `side="left"` gives the limit from before and "right" from after.
        """
        check_sampling(order, self.MAX_ORDER, side)
        if isinstance(t, float | int) and abs(t) <= LARGEST:
            return self._sample(np.float64(t), int(order), side)
        times = numbers(t, "times")
        sample = partial(self._sample, order=int(order), side=side)
        if times.size <= BLOCK:
            return in_blocks(sample, times)
        return sample_curves(lambda block: [sample(block)], times, len(self))[0]

    def cached(self, compute: Callable[..., Result], *arguments: Hashable) -> Result:
        """The result of `compute(self, *arguments)`, worked out once and kept until `release`.

        It must depend on nothing else, and the arguments must take only a few values.
        """
        key, results = (compute, arguments), self._results
        if key not in results:
            stop_if_cancelled()
            results[key] = compute(self, *arguments)
        return results[key]

    @cached_property
    def _results(self) -> dict[Hashable, Any]:
        return {}

    def latest(self, topic: str, inputs: Hashable, work: Callable[[], Result]) -> Result:
        """Like `cached`, for inputs that can take any value: only the last result is kept."""
        known = self._results.get(topic)
        if known is None or known[0] != inputs:
            known = self._results[topic] = inputs, work()
        return known[1]

    def release(self) -> None:
        """Drop all that has been compiled, which is many times the size of the keys.

        The track plays as before, and compiles again when it is next used.
        """
        for name in vars(self).keys() - self.__getstate__().keys():
            vars(self).pop(name, None)  # Another thread may have got there first.

    def reusing(self, earlier: KeyTable | None) -> Self:
        """Let this track borrow what an earlier version has compiled, and return it.

        It plays the same either way. Only a long track that has not been used yet borrows more
        than the index of its times.
        """
        if earlier is not None and earlier.times is self.times and earlier.loop == self.loop:
            known = vars(earlier)
            vars(self).update({x: known[x] for x in _FROM_TIMES if x in known})
        if len(self) >= FEWEST_KEYS and isinstance(earlier, type(self)) and earlier is not self:
            base = earlier._lend()
            if base is not None and base is not self and not self._is_in_use:
                self._store("_offered_base", base)
        return self

    def _lend(self) -> Self | None:
        """The compiled track that the next version should borrow from, if there is one."""
        if self._is_in_use and self.patch and len(self.patch.excerpt) > _LARGEST_LENT_PATCH:
            self._store("patch", None)
        return self.base or (self if self._is_in_use else None)

    @property
    def _is_in_use(self) -> bool:
        return "patch" in vars(self)

    @property
    def base(self) -> Self | None:
        """The earlier version that this track borrows from, and so keeps alive."""
        if self._is_in_use:
            return self.patch.base if self.patch else None
        return vars(self).get("_offered_base")

    @cached_property
    def patch(self) -> Patch[Self] | None:
        """How to play from the base and a few fresh keys, or None if all is compiled afresh."""
        base = vars(self).pop("_offered_base", None)
        return Patch.between(base, self) if base and base.loop == self.loop else None

    @cached_property
    def knots(self) -> Knots:
        """The index that finds which segment plays at a time."""
        if self.patch and self.patch.base.times is self.times:
            return self.patch.base.knots
        return Knots(self.times, self.loop)

    def segment_at(self, time: float) -> int:
        """The number of the segment that plays at a time, or of the nearest one."""
        pieces, _ = self.knots.locate(numbers([time], "the time"), "right", inner_ends=True)
        return int(np.clip(pieces[0] - 1, 0, len(self) - 2))


def values_of_both(a: Track, b: Track, t: ArrayLike, side: Side) -> tuple[Array, Array]:
    """Two tracks at the same times, block by block together, so that they can share their work."""
    if not (isinstance(t, np.ndarray) and t.size > BLOCK):
        return a(t, 0, side), b(t, 0, side)
    check_sampling(0, 0, side)

    def sample(times: Array) -> list[Array]:
        return [each._sample(times, 0, side) for each in (a, b)]

    first, second = sample_curves(sample, numbers(t, "times"), max(len(a), len(b)))
    return first, second


def incremental(
    by: Literal["key", "segment"],
) -> Callable[[Callable[[AnyTrack], Result]], Callable[[AnyTrack], Result]]:
    """Cache a function of a track that gives one row for each key, or for each segment.

    A row may depend only on keys within `patch.REACH` of it. The rows that an edit cannot have
    changed are then taken from the earlier version of the track.
    """

    def decorate(measure: Callable[[AnyTrack], Result]) -> Callable[[AnyTrack], Result]:
        def compute(track: AnyTrack) -> Result:
            if track.patch is None:
                return measure(track)
            return track.patch.assemble(rows, slice(None if by == "key" else -1))

        @wraps(measure)
        def rows(track: AnyTrack) -> Result:
            return track.cached(compute)

        return rows

    return decorate
