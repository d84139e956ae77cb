"""The segments on the two sides of each key, from which the local modes choose their rates."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array, Flags, Indices
from .track import IN, OUT, Track

Result = TypeVar("Result")
_Spacing = tuple[Flags, Array, Indices, dict[object, Any]]
_STEPS = np.array([[-1], [1]])
_MOST_KEPT = 2048  # segments, of a track whose spacing is remembered


def per_side(per_segment: NDArray[Any], loop: bool, beyond: float | bool) -> NDArray[Any]:
    """Regroup entries by segment into those before and after each key.

    The outer sides of an open track's two ends get the entry `beyond`.
    """
    sides = np.empty((len(per_segment) + 1, 2, *per_segment.shape[1:]), per_segment.dtype, "F")
    sides[1:, IN], sides[:-1, OUT] = per_segment, per_segment
    sides[0, IN], sides[-1, OUT] = (per_segment[-1], per_segment[0]) if loop else (beyond, beyond)
    return sides


@dataclass(frozen=True)
class Neighbours:
    """The durations and mean velocities of the segments beside each key.

    A step cuts the track in two, so the keys on either side of it count as ends.
    """

    present: Flags  # (keys, 2)
    durations: Array  # (keys, 2)
    slopes: Array  # (keys, 2, dimensions): mean velocities. A missing side repeats the other.
    loop: bool
    _from_times: dict[object, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, track: Track) -> Self:
        """Measure the segments of a track."""
        durations, holds, loop = track.durations, track.holds, track.loop
        if len(durations) <= _MOST_KEPT:
            present, sides, segments, kept = _kept_spacing(
                durations.tobytes(), holds.tobytes(), loop
            )
        else:
            present, sides, segments, kept = _spacing(durations, holds, loop)
        # The last column is for a key with no moving segment on either side.
        means = np.zeros((track.rate_dimensions, len(present)))
        np.divide(track.chords.T, durations, out=means[:, :-1])
        return cls(present, sides, means.take(segments, axis=1).T, loop, kept)

    def from_times(self, work: Callable[["Neighbours"], Result]) -> Result:
        """What `work` gives, which must not depend on the slopes, and so lasts through a drag."""
        if work not in self._from_times:
            self._from_times[work] = work(self)
        return self._from_times[work]

    def at(self, keys: Indices) -> Self:
        """The same for a run of keys, as if it were a whole open track.

        Results near the two ends of the run therefore differ from the track's own.
        """
        tables: Any = self.present, self.durations, self.slopes
        present, durations, slopes = (each.T.take(keys, axis=-1).T for each in tables)
        present[0, IN] = present[-1, OUT] = False
        return type(self)(present, durations, slopes, False)

    @property
    def interior(self) -> Flags:
        """Which keys have a moving segment on both sides."""
        return self.present[:, IN] & self.present[:, OUT]

    def beside(self, per_key: Array) -> tuple[Array, Array]:
        """The entries of the keys before and after each key, or its own where there is none."""
        both = per_key.T.take(self.from_times(_keys_beside), axis=-1).T
        return both[:, IN], both[:, OUT]

    def parabola_velocities(self, gains: tuple[Array, Array]) -> Array:
        """The velocity of the parabola through each key and its two neighbours.

        `gains` weight the two sides, as Kochanek-Bartels splines do.
        """
        before, after = self.from_times(parabola_shares)
        return gains[IN] * before * self.slopes[:, IN] + gains[OUT] * after * self.slopes[:, OUT]

    def with_relaxed_ends(self, velocities: Array) -> Array:
        """Give each end the velocity at which a cubic has no acceleration there.

        `velocities` has two for each key, or one for both of its sides.
        """
        relaxed, (ends, sides, inward) = velocities.copy("F"), self.from_times(_ends)
        beside = velocities[inward, 1 - sides if velocities.shape[1] > 1 else 0]
        relaxed[ends] = (1.5 * self.slopes[ends, sides] - 0.5 * beside)[:, None]
        return relaxed


def _spacing(durations: Array, holds: Flags, loop: bool) -> _Spacing:
    """`present`, `durations`, the segment that gives each slope, and room for `from_times`."""
    segments = per_side(np.where(holds, -1, np.arange(len(holds))), loop, -1)
    present = segments >= 0
    segments = np.where(present, segments, segments[:, ::-1])
    sides = per_side(durations, loop, 1.0)
    present.flags.writeable = sides.flags.writeable = False
    return present, sides, segments.T, {}


@lru_cache(8)
def _kept_spacing(durations: bytes, holds: bytes, loop: bool) -> _Spacing:
    return _spacing(np.frombuffer(durations), np.frombuffer(holds, bool), loop)


def _keys_beside(around: Neighbours) -> Indices:
    """By side and key: the number of the next key that way, or its own if there is none."""
    count = len(around.present)
    keys = np.arange(count) + around.present.T * _STEPS
    if around.loop:
        keys[IN, 0] %= count - 1
        keys[OUT, -1] -= (count - 1) * around.present[-1, OUT]
    return keys


def parabola_shares(around: Neighbours) -> tuple[Array, Array]:
    """The weights of the slopes before and after each key, in the velocity of their parabola."""
    durations = around.durations
    share = (durations[:, OUT] / (durations[:, IN] + durations[:, OUT]))[:, None]
    return share, 1 - share


def _ends(around: Neighbours) -> tuple[Indices, Indices, Indices]:
    """The keys that have a moving segment on just one side, that side, and the key beyond it."""
    sides, ends = (around.present > around.present[:, ::-1]).T.nonzero()
    return ends, sides, around.from_times(_keys_beside)[sides, ends]
