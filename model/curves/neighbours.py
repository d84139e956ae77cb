"""The segments on the two sides of each key, from which the local modes choose their rates."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array, Flags, Indices
from .track import IN, OUT, Track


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

    @classmethod
    def of(cls, track: Track) -> Self:
        """Measure the segments of a track."""
        present = per_side(~track.holds, track.loop, False)
        slopes = np.where(track.holds[:, None], 0.0, track.chords / track.durations[:, None])
        sides = per_side(slopes, track.loop, 0.0)
        sides[~present] = sides[:, ::-1][~present]
        return cls(present, per_side(track.durations, track.loop, 1.0), sides, track.loop)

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
        before = per_side(per_key[:-1], self.loop, 0.0)[:, IN]
        after = per_side(per_key[1:], self.loop, 0.0)[:, OUT]
        for side, entries in ((IN, before), (OUT, after)):
            entries[~self.present[:, side]] = per_key[~self.present[:, side]]
        return before, after

    def parabola_velocities(self, before: Array | float = 1.0, after: Array | float = 1.0) -> Array:
        """The velocity of the parabola through each key and its two neighbours.

        `before` and `after` weight the two sides, as Kochanek-Bartels splines do.
        """
        share = self.durations[:, OUT, None] / self.durations.sum(axis=1, keepdims=True)
        return before * share * self.slopes[:, IN] + after * (1 - share) * self.slopes[:, OUT]

    def with_relaxed_ends(self, velocities: Array) -> Array:
        """Give each end the velocity at which a cubic has no acceleration there."""
        relaxed, count = velocities.copy("F"), len(velocities)
        for side, step in ((OUT, 1), (IN, -1)):
            ends = np.flatnonzero(self.present[:, side] & ~self.interior)
            inward = (ends + step) % (count - 1 if self.loop else count)
            velocity = 1.5 * self.slopes[ends, side] - 0.5 * velocities[inward, 1 - side]
            relaxed[ends] = velocity[:, None]
        return relaxed
