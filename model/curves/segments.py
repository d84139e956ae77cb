"""From derivatives at welds to the control points of the segments between them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ..arrays import Array, Indices, is_set
from ..runtime.caching import cached_property
from .bezier import at_degree
from .blocks import BLOCK, blocks
from .knots import Knots
from .piecewise import Piecewise
from .track import Derivatives


@dataclass(frozen=True)
class Segments:
    """Segments as Bezier curves, of the lowest degree that meets their ends and inner points."""

    durations: Array
    chords: Array
    counts: Indices  # (segments, 2): derivatives asked for at the start and at the end
    rates: Array  # (segments, 2, 2, dimensions): by end, then velocity and acceleration
    inner: Array  # (segments, most, dimensions): free control points, off the chord; NaN if unused

    @classmethod
    def between(cls, keys: Derivatives, durations: Array, chords: Array, inner: Array) -> Self:
        """The segments between keys that ask for these derivatives."""
        return cls(durations, chords, by_segment(keys.counts), by_segment(keys.rates), inner)

    @classmethod
    def quintic(cls, durations: Array, chords: Array, rates: Array) -> Self:
        """Segments that each meet a velocity and an acceleration at both ends."""
        return cls(durations, chords, np.full((len(chords), 2), 2), rates, no_inner_points(chords))

    @cached_property
    def degrees(self) -> Indices:
        """Each segment's degree: one for the line, and one more for each rate and inner point."""
        degrees = 1 + self.counts[:, 0] + self.counts[:, 1]
        return degrees + is_set(self.inner).sum(axis=1) if self.inner.size else degrees

    def select(self, segments: Indices | slice) -> "Segments":
        """Only these segments."""
        columns: Any = self.durations, self.chords, self.counts, self.rates, self.inner
        return Segments(*(each[segments] for each in columns))

    def responses(self) -> "Segments":
        """The basis of each segment: component k is what its kth end rate adds, at size one.

        A segment is linear in its two velocities and two accelerations, so solvers build on these.
        """
        count = len(self.durations)
        rates = np.broadcast_to(np.eye(4).reshape(2, 2, 4), (count, 2, 2, 4))
        inner = np.repeat(self.inner[..., :1] * 0, 4, axis=2)
        return Segments(self.durations, np.zeros((count, 4)), self.counts, rates, inner)

    def groups(self) -> Iterator[tuple[Any, Array]]:
        """Each set of segments that are built alike: an index that selects them, and their points.

        The control points are offsets from each segment's start.
        """
        kinds, present = self._kinds
        for kind in present:
            members = np.flatnonzero(kinds == kind) if len(present) > 1 else slice(None)
            yield members, self._offsets(members, kind // 9, kind // 3 % 3, kind % 3)

    @cached_property
    def _kinds(self) -> tuple[Indices, list[int]]:
        """A number for the degree and the counts of each segment, and the numbers that occur."""
        kinds = (self.degrees * 3 + self.counts[:, 0]) * 3 + self.counts[:, 1]
        return kinds, np.bincount(kinds).nonzero()[0].tolist()

    def offsets(self) -> Array:
        """The control points of every segment, raised to one degree, as offsets from its start."""
        if len(self.chords) <= BLOCK and len(self._kinds[1]) == 1:
            return next(self.groups())[1]
        degree = int(self.degrees.max(initial=1))
        offsets = np.empty((len(self.chords), degree + 1, self.chords.shape[1]), order="F")
        for block in blocks(len(offsets)):
            for members, points in self.select(block).groups():
                offsets[block][members] = at_degree(points, degree)
        return offsets

    def _offsets(self, members: Any, degree: int, leading: int, trailing: int) -> Array:
        chords, rates = self.chords[members], self.rates[members]
        points = np.multiply(chords[:, None], np.arange(degree + 1)[:, None] / degree, order="F")
        if free := degree - 1 - leading - trailing:
            points[:, 1 + leading : degree - trailing] += self.inner[members, :free]
        durations = self.durations[members, None]
        for end, count, inward, run in (
            (0, leading, np.add, points),
            (1, trailing, np.subtract, points[:, ::-1]),
        ):
            if count:
                reach = rates[:, end, 0] * (durations / degree)
                run[:, 1] = handle = inward(run[:, 0], reach)
            if count > 1:
                bend = rates[:, end, 1] * (durations**2 / (degree * (degree - 1)))
                run[:, 2] = inward(handle, reach) + bend
        return points


def no_inner_points(chords: Array) -> Array:
    """The `inner` of segments that their ends alone shape."""
    return chords[:, None][:, :0]


def quintics(times: Array, ends: Array, loop: bool = False) -> Piecewise:
    """Quintic Hermite pieces, which need not meet.

    `ends` has the value and two derivatives, by piece, end, order of derivative and component.
    """
    values = ends[:, :, 0]
    shapes = Segments.quintic(np.diff(times), values[:, 1] - values[:, 0], ends[:, :, 1:])
    starts = np.concatenate([values[:1, 0], values[:, 0], values[-1:, 1]])
    return Piecewise(Knots(times, loop), starts, shapes.offsets())


def by_segment(by_side: Any) -> Any:
    """Regroup entries for the two sides of each key into the two ends of each segment."""
    # A view: from one key's way out, the next key's way in is one row on and one side back.
    table = np.asfortranarray(by_side)
    (count, *shape), (row, side, *rest) = table.shape, table.strides
    if count < 2 or not table.size:
        return table[1:]
    view = np.ndarray((count - 1, *shape), table.dtype, table.T, side, (row, row - side, *rest))
    view.flags.writeable = False
    return view
