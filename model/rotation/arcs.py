"""The playable forms of a rotation segment. Each gives the quaternion's jet within its pieces."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from ..arrays import Array, Flags, Indices, dot, lengths, ratio
from ..curves import jets
from ..curves.jets import Jet
from ..curves.piecewise import Knots, Piecewise
from ..curves.segments import Segments
from . import quaternion, rates


class Arcs(Protocol):
    def jet(self, pieces: Indices, fractions: Array, order: int) -> Jet: ...


@dataclass(frozen=True)
class Ends:
    """What the keys ask of each segment."""

    knots: Knots
    keys: Array  # signed so that each follows on from the one before
    arrivals: Array  # where each segment ends: the next key, or its own for a step
    turns: Array  # in the frame of the segment's first key
    tilted: Flags  # the turn does not quite reach the next key
    shapes: Segments  # counts, and angular rates in the world

    def jet(self, end: int) -> Jet:
        q = self.arrivals if end else self.keys[:-1]
        return rates.with_rates(q, self.shapes.rates[:, end, 0], self.shapes.rates[:, end, 1])

    def curve(self, start: Jet, end: Jet, holds: Array) -> Piecewise:
        """The polynomial that joins two jets in each segment, with values to hold at the ends."""
        both = np.stack([np.stack(jet[1:], axis=1) for jet in (start, end)], axis=1)
        inner = np.empty((len(both), 0, both.shape[-1]))
        shapes = replace(self.shapes, chords=end[0] - start[0], rates=both, inner=inner)
        starts = np.concatenate([holds[:1], start[0], holds[-1:]])
        return Piecewise(self.knots, starts, shapes.offsets())


class ExponentialArcs:
    """q = middle * exp(carrier * (u - 1/2)) * exp(polynomial(u)): slerp and all smooth modes.

    Measured from the middle, the arc is the same played backwards and the map distorts little. It
    is singular at a whole turn, so a steady carrier takes over all that exceeds half a turn.
    """

    def __init__(self, ends: Ends) -> None:
        sizes = lengths(ends.turns)
        shares = np.where(ends.tilted, 1.0, ratio(np.maximum(sizes - np.pi, 0), sizes))
        carriers = ends.turns * shares[:, None]
        middles = quaternion.multiply(ends.keys[:-1], quaternion.from_turn(ends.turns / 2))
        self._rates = ends.knots.rates
        self._middles = np.concatenate([ends.keys[:1], middles, ends.keys[-1:]]).T.copy()
        self._carriers = np.pad(carriers, ((1, 1), (0, 0))) if shares.any() else None
        pieces = np.arange(1, len(ends.keys))
        logs = []
        for end in (0, 1):
            frame = self._frame(pieces, np.full(len(pieces), float(end)), order=2)
            logs.append(rates.to_turn(_times(rates.conjugate(frame), ends.jet(end))))
        self._curve = ends.curve(logs[0], logs[1], holds=np.zeros((2, 3)))

    def jet(self, pieces: Indices, fractions: Array, order: int) -> Jet:
        turn = [self._curve.evaluate(pieces, fractions, k) for k in range(order + 1)]
        return _times(self._frame(pieces, fractions, order), rates.from_turn(turn))

    def _frame(self, pieces: Indices, fractions: Array, order: int) -> Jet:
        middle = [self._middles.take(pieces, axis=1).T]
        if self._carriers is None:
            return middle
        spin = rates.steady(self._carriers[pieces], fractions - 0.5, self._rates[pieces], order)
        return _times(middle, spin)


class SquadArcs:
    """Shoemake's slerp of two slerps, with its inner points placed for the keys' velocities."""

    def __init__(self, ends: Ends) -> None:
        controls = []
        for end, q, sign in ((0, ends.keys[:-1], 1), (1, ends.arrivals, -1)):
            velocity = quaternion.rotate(quaternion.conjugate(q), ends.shapes.rates[:, end, 0])
            excess = velocity * ends.shapes.durations[:, None] - ends.turns
            controls.append(quaternion.multiply(q, quaternion.from_turn(sign * excess / 2)))
        # With inner points a whole turn apart the formula has no answer.
        self.usable = (dot(*controls) > -0.99) & (lengths(ends.turns) <= np.pi + 1e-9)
        across = np.where(self.usable[:, None], quaternion.relative(*controls), quaternion.IDENTITY)
        self._slerps = ((ends.keys[:-1], ends.turns), (controls[0], rates.to_turn([across])[0]))
        self._rates = ends.knots.rates

    def jet(self, pieces: Indices, fractions: Array, order: int) -> Jet:
        u, pace = fractions, self._rates[pieces]
        outer, inner = (
            _times([starts[pieces - 1]], rates.steady(turns[pieces - 1], u, pace, order))
            for starts, turns in self._slerps
        )
        weight = [2 * u * (1 - u), (2 - 4 * u) * pace, -4 * pace**2, 0 * u][: order + 1]
        apart = rates.to_turn(rates.multiply(rates.conjugate(outer), inner))
        return rates.multiply(outer, rates.from_turn(jets.scaled(weight, apart)))


class NormalisedArcs:
    """A polynomial on the four components, normalised: glTF's cubic, and nlerp."""

    def __init__(self, ends: Ends, stretches: Array) -> None:
        # Near a whole turn the blend would pass through zero.
        self.usable = lengths(ends.turns) < 1.99 * np.pi
        start, end = ends.jet(0), ends.jet(1)
        start[1] = start[1] + stretches[:, :1] * start[0]
        end[1] = end[1] + stretches[:, 1:] * end[0]
        self._curve = ends.curve(start, end, holds=ends.keys)

    def jet(self, pieces: Indices, fractions: Array, order: int) -> Jet:
        blend = [self._curve.evaluate(pieces, fractions, k) for k in range(order + 1)]
        return jets.normalised(blend)


def _times(a: Jet, b: Jet) -> Jet:
    """A product whose first factor may be a constant, given as its value alone."""
    if len(a) == 1:
        return [quaternion.multiply(a[0], part) for part in b]
    return rates.multiply(a, b)
