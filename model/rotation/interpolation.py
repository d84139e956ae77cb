"""The ways to interpolate between two orientations: by the exponential map, squad or nlerp."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, Flags, Indices, dot, lengths, unit
from ..curves import jets
from ..curves.blocks import blocks
from ..curves.jets import Jet
from ..curves.knots import Knots
from ..curves.piecewise import Piecewise
from ..curves.segments import Segments, no_inner_points
from . import quaternion, rates


@dataclass(frozen=True)
class SegmentEnds:
    """The orientations and angular rates that the keys ask of each segment."""

    knots: Knots
    keys: Array  # signed so that each follows on from the one before
    arrivals: Array  # where each segment ends: the next key, or its own for a step
    turns: Array  # in the frame of the segment's first key
    tilted: Flags  # the turn does not quite reach the next key
    swinging: Flags  # a `natural` key may swing it wide
    shapes: Segments  # counts, and angular rates in the world

    def part(self, segments: slice) -> "SegmentEnds":
        """The same for a run of segments."""
        rows = self.arrivals[segments], self.turns[segments], self.tilted[segments]
        keys = self.keys[segments.start : segments.stop + 1]
        return SegmentEnds(
            self.knots, keys, *rows, self.swinging[segments], self.shapes.select(segments)
        )

    @property
    def middles(self) -> Array:
        """The share of each turn from which its arc is measured: half, unless it swings wide.

        A swing of several turns is a spin about one axis only as seen from its faster end.
        """
        if not self.swinging.any():
            return np.full((len(self.turns), 1), 0.5)
        swings = lengths(self.shapes.rates[:, :, 0]) * self.shapes.durations[:, None]
        pulls = 1 + (swings * self.swinging[:, None] / (2 * np.pi)) ** 4
        return pulls[:, 1:] / pulls.sum(axis=1, keepdims=True)

    def jet(self, end: int) -> Jet:
        """The quaternion and two derivatives at the start (0) or the end (1) of each segment."""
        q = self.arrivals if end else self.keys[:-1]
        return rates.with_rates(q, self.shapes.rates[:, end, 0], self.shapes.rates[:, end, 1])

    def asked_jet(self) -> Jet:
        """The `jet` of all starts and then of all ends, as far as the keys ask for derivatives."""
        q = _joined_rows(self.keys[:-1], self.arrivals)
        if not (order := self.shapes.counts.max(initial=0)):
            return [q]
        asked = (_joined_rows(*self.shapes.rates[:, :, k].swapaxes(0, 1)) for k in (0, 1))
        return rates.with_rates(q, *asked)[: order + 1]

    def curve(self, start: Jet, end: Jet, holds: Array) -> Piecewise:
        """The Hermite polynomial that joins two jets in each segment.

        The first and last of `holds` are its values before and after the track.
        """
        both = np.array([[start[1].T, end[1].T], [start[2].T, end[2].T]]).transpose(3, 1, 0, 2)
        chords = end[0] - start[0]
        shapes = replace(self.shapes, chords=chords, rates=both, inner=no_inner_points(chords))
        starts = np.concatenate([holds[:1], start[0], holds[-1:]])
        return Piecewise(self.knots, starts, shapes.offsets())


class SlerpArcs:
    """A whole track of slerps: q = cos(u a) * start + sin(u a) * tangent.

    It compiles ten times as fast as the general form, which counts for long recordings.
    """

    def __init__(self, knots: Knots, keys: Array, holds: Flags) -> None:
        """Each of the `keys` has the sign that is nearer to the one before."""
        self._table, self._rates = np.zeros((9, len(keys) + 1)), knots.rates
        self._table[:4, 0], self._table[:4, 1:] = keys[0], keys.T
        for block in blocks(len(holds)):
            starts, ends, moving = keys[:-1][block], keys[1:][block], ~holds[block, None]
            chords = (ends - starts) * moving
            across = chords - starts * dot(starts, chords)[:, None]
            own = self._table[:, 1:-1][:, block]
            own[4:8] = unit(across).T
            own[8] = np.arctan2(lengths(across), np.abs(dot(starts, ends)))

    def jet(self, pieces: Indices, fractions: Array, order: int) -> Jet:
        """The quaternion and its derivatives at a fraction of each piece."""
        table = self._table.take(pieces, axis=1)
        starts, tangents, angles = table[:4], table[4:8], table[8]
        halves = np.tan(fractions * angles / 2)  # This is quicker than a sine and a cosine.
        shares = 2 / (1 + halves * halves)
        cosines, sines = shares - 1, shares * halves
        jet = [(cosines * starts + sines * tangents).T]
        speeds = angles * self._rates.take(pieces) if order else 0.0
        for _ in range(order):
            cosines, sines = -speeds * sines, speeds * cosines
            jet.append((cosines * starts + sines * tangents).T)
        return jet


class ExponentialArcs:
    """Slerp and all the smooth modes: q = middle * exp(carrier(u)) * exp(polynomial(u)).

    Measured from the segment's middle, an arc is the same played backwards, and the exponential map
    distorts little. That map is singular at a whole turn, so beyond half a turn a carrier, which is
    a spin about one fixed axis, takes over. The carrier eases to the keys' rates too, or the
    polynomial would have to undo whole turns.
    """

    def __init__(self, ends: SegmentEnds) -> None:
        sizes = lengths(ends.turns)
        shares = np.where(ends.tilted, 1.0, np.clip(3 * (sizes / np.pi - 1), 0, 1))
        middles = quaternion.multiply(
            ends.keys[:-1], quaternion.from_turn(ends.turns * ends.middles)
        )
        self._middles = np.concatenate([ends.keys[:1], middles, ends.keys[-1:]]).T.copy()
        # By curve, then by end and derivative. In blocks, as the temporaries are many.
        widths = (4, 3) if shares.any() else (4,)
        joined = [np.zeros((2, 3, width, len(middles))) for width in widths]
        for block in blocks(len(middles)):
            own = _turns(
                ends.part(block), middles[block], shares[block] if len(widths) > 1 else None
            )
            for whole, part in zip(joined, own, strict=True):
                for order, rows in enumerate(part):
                    whole[:, order, :, block] = rows.T.reshape(rows.shape[1], 2, -1).swapaxes(0, 1)
        self._curves = [
            ends.curve([*start.mT], [*end.mT], np.zeros((2, start.shape[1])))
            for start, end in joined
        ]

    def jet(self, pieces: Indices, fractions: Array, order: int) -> Jet:
        """The quaternion and its derivatives at a fraction of each piece."""
        first, *others = [curve.jet(pieces, fractions, order) for curve in self._curves]
        cosines, sines = rates.half_angle(jets.product(dot, first, first))
        middles = self._middles.take(pieces, axis=1).T
        if order:
            q = jets.added(jets.scaled(sines, first), [x[..., None] * middles for x in cosines])
        else:  # The same in place, which is twice as quick.
            (value,) = q = first
            value *= sines[0][..., None]
            middles *= cosines[0][..., None]
            value += middles
        return rates.multiply(q, rates.from_turn(others[0])) if others else q


def _turns(ends: SegmentEnds, middles: Array, shares: Array | None) -> list[Jet]:
    """The jets of the carrier, if there is one, and of the polynomial: at the starts, then ends."""
    middles = _joined_rows(middles, middles)
    left, turns = _times(quaternion.conjugate(middles), ends.asked_jet()), []
    if shares is not None:
        carried = list(map(_joined_rows, *(_carried(ends, end, shares) for end in (0, 1))))
        turns.append(carried[: len(left)])
        left = rates.multiply(rates.conjugate(rates.from_turn(turns[0])), left)
    turns.append(rates.to_turn(left))
    # middle * exp(turn) = cos * middle + sin * (middle * turn), so with the middle multiplied into
    # the first curve, playing it needs no product of quaternions.
    turns[0] = _times(middles, [quaternion.join(0.0, part) for part in turns[0]])
    return turns


def _joined_rows(first: Array, second: Array) -> Array:
    """Two tables as one, with each component lying together in memory."""
    joined = np.empty((2 * len(first), first.shape[1]), order="F")
    joined[: len(first)], joined[len(first) :] = first, second
    return joined


def _carried(ends: SegmentEnds, end: int, shares: Array) -> Jet:
    """The carrier at one end of each segment: its share of the turn, and of the rates about it."""
    axes = unit(ends.turns)
    in_world = quaternion.rotate(ends.arrivals if end else ends.keys[:-1], axes)
    along = [axes * dot(ends.shapes.rates[:, end, k], in_world)[:, None] for k in (0, 1)]
    return [part * shares[:, None] for part in (ends.turns * (end - ends.middles), *along)]


class SquadArcs:
    """Shoemake's squad: a slerp of two slerps, whose inner points suit the keys' velocities."""

    def __init__(self, ends: SegmentEnds) -> None:
        controls = []
        for end, q, sign in ((0, ends.keys[:-1], 1), (1, ends.arrivals, -1)):
            velocity = quaternion.unrotate(q, ends.shapes.rates[:, end, 0])
            excess = velocity * ends.shapes.durations[:, None] - ends.turns
            controls.append(quaternion.multiply(q, quaternion.from_turn(sign * excess / 2)))
        # With inner points a whole turn apart the formula has no answer.
        self.usable = (dot(*controls) > -0.99) & (lengths(ends.turns) <= np.pi + 1e-9)
        across = np.where(self.usable[:, None], quaternion.relative(*controls), quaternion.IDENTITY)
        self._slerps = ((ends.keys[:-1], ends.turns), (controls[0], rates.to_turn([across])[0]))
        self._rates = ends.knots.rates

    def jet(self, pieces: Indices, fractions: Array, order: int) -> Jet:
        """The quaternion and its derivatives at a fraction of each piece."""
        u, pace = fractions, self._rates[pieces]
        outer, inner = (
            _times(starts[pieces - 1], rates.steady_turn(turns[pieces - 1], u, pace, order))
            for starts, turns in self._slerps
        )
        weight = [2 * u * (1 - u), (2 - 4 * u) * pace, -4 * pace**2, 0 * u][: order + 1]
        apart = rates.to_turn(rates.multiply(rates.conjugate(outer), inner))
        return rates.multiply(outer, rates.from_turn(jets.scaled(weight, apart)))


class NormalisedArcs:
    """A polynomial on the four components, normalised: glTF's cubic, and nlerp."""

    def __init__(self, ends: SegmentEnds, stretches: Array) -> None:
        # Near a whole turn the blend would pass through zero.
        self.usable = lengths(ends.turns) < 1.99 * np.pi
        start, end = ends.jet(0), ends.jet(1)
        start[1] = start[1] + stretches[:, :1] * start[0]
        end[1] = end[1] + stretches[:, 1:] * end[0]
        self._curve = ends.curve(start, end, holds=ends.keys)

    def jet(self, pieces: Indices, fractions: Array, order: int) -> Jet:
        """The quaternion and its derivatives at a fraction of each piece."""
        blend = self._curve.jet(pieces, fractions, order)
        # Wild tangents can take the blend through zero, which for that instant is no rotation.
        blend[0][..., 0] += dot(blend[0], blend[0]) == 0
        return jets.normalised(blend)


# One form of interpolation, compiled for all the segments of a track.
Arcs = SlerpArcs | ExponentialArcs | SquadArcs | NormalisedArcs


def _times(q: Array, jet: Jet) -> Jet:
    """The product of a constant quaternion and a jet."""
    return [quaternion.multiply(q, part) for part in jet]
