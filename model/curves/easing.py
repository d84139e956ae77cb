"""Eases and handle weights: the pace at which a segment's curve is played between its two keys.

An ease plays the curve through a monotone quintic, so the shape and the key times stay. Its rate at
a key is the same on both sides and does not change there, which keeps a C2 key C2.

A weight is the length of a handle in time. As in any graph editor, time and value are then both
Bezier curves of one parameter, which is found from the time by Newton's method. The value's handle
grows with the weight, so the rates that play at the key stay as they are.
"""

import numpy as np

from ..arrays import Array, Flags, Indices
from . import jets
from .columns import is_blank
from .jets import Jet
from .knots import Side
from .modes import Mode
from .piecewise import Piecewise
from .segments import Segments, by_segment, no_inner_points
from .track import AnyTrack, Derivatives, Track

# Bisection comes near enough for Newton's method to double the digits with each step.
_BISECTIONS, _NEWTON_STEPS = 9, 4


class SegmentPace:
    """Maps the share of a segment's time that has passed to the parameter of its curve."""

    def __init__(self, track: Track) -> None:
        counts = track.derivatives.counts
        rates, weights = np.repeat(1 - track.eases[:, None], 2, axis=1), _weights(track, counts)
        self.segments: Flags = by_segment((rates != 1) | (weights != 1)).any(axis=1)
        self._pieces, self._durations = np.pad(self.segments, 1), np.pad(track.durations, 1)
        self._ease = _share_curve(track, np.full_like(counts, 2), rates)
        # A `natural` key sets no acceleration, but has matched the two that it gets.
        counts = np.where((track.modes == Mode.NATURAL)[:, None], 2, counts.clip(1))
        self._time = _share_curve(track, counts, weights) if (weights != 1).any() else None

    def parameters(self, pieces: Indices, fractions: Array, order: int) -> tuple[Array, Jet]:
        """The parameter at a fraction of each piece, and the jet of the curve's own time."""
        shape, fractions = pieces.shape, np.array(fractions, ndmin=1)
        jet = [fractions, *(np.full(len(fractions), float(k == 0)) for k in range(order))]
        rows = self._pieces[pieces.reshape(-1)]
        pieces = pieces.reshape(-1)[rows]
        inner = self._jet(self._ease, pieces, fractions[rows], order)
        if self._time:
            found = self._inverse(self._time, pieces, inner[0])
            inner = jets.invert(found, self._jet(self._time, pieces, found, order)[1:], inner[1:])
        for whole, part in zip(jet, inner, strict=True):
            whole[rows] = part
        return fractions.reshape(shape), [part.reshape(shape) for part in jet]

    def uneased_times(self, times: Array, order: int, side: Side) -> Jet:
        """The jet of the time at which the track would be at the same place without its eases."""
        knots = self._ease.knots
        pieces, fractions = knots.locate(times, side, inner_ends=True)
        share, *rates = self._jet(self._ease, pieces, fractions, order)
        return [times + (share - fractions) * self._durations[pieces], *rates]

    def eased_times(self, uneased: Array) -> Array:
        """The inverse of `uneased_times`."""
        pieces, fractions = self._ease.knots.locate(uneased, "right", inner_ends=True)
        found = self._inverse(self._ease, pieces, fractions.round(12))
        return uneased + (found - fractions.round(12)) * self._durations[pieces]

    def _jet(self, curve: Piecewise, pieces: Indices, fractions: Array, order: int) -> Jet:
        """A share of each segment, and its derivatives in seconds for each second."""
        share, *rates = (curve.evaluate(pieces, fractions, k)[:, 0] for k in range(order + 1))
        return [share, *(rate * self._durations[pieces] for rate in rates)]

    def _inverse(self, curve: Piecewise, pieces: Indices, shares: Array) -> Array:
        found = np.full(len(shares), 0.5)
        for step in 0.5 ** np.arange(2, _BISECTIONS + 2):
            found += step * np.sign(shares - curve.evaluate(pieces, found)[:, 0])
        for _ in range(_NEWTON_STEPS):
            reached, slope = self._jet(curve, pieces, found, 1)
            found -= (reached - shares) / slope
        return np.where((shares == 0) | (shares == 1), shares, found)


def _share_curve(track: Track, counts: Indices, rates: Array) -> Piecewise:
    """From 0 to 1 in each segment, passing the two sides of each key at these steady rates."""
    chords, ends = np.ones((len(track) - 1, 1)), np.zeros((len(track) - 1, 2, 2, 1))
    ends[:, :, 0, 0] = by_segment(rates) / track.durations[:, None]
    shapes = Segments(track.durations, chords, by_segment(counts), ends, no_inner_points(chords))
    return Piecewise(track.knots, np.zeros((len(track) + 1, 1)), shapes.offsets())


def _weights(track: Track, counts: Indices) -> Array:
    """The weights that count: a side with no handle has none."""
    return np.where(counts > 0, track.weights, 1.0)


def apply_weights(chosen: Derivatives, track: Track) -> None:
    """Turn rates in time into those of each segment's own curve."""
    if not is_blank(track.weights):
        chosen.rates *= _weights(track, chosen.counts)[..., None, None] ** np.array([[1], [2]])


def without_eases(track: AnyTrack) -> AnyTrack:
    """The track at its own pace, which is what its modes and stored rates describe."""
    return track if is_blank(track.eases) else track.cached(_uneased)


def _uneased(track: AnyTrack) -> AnyTrack:
    return track.updated(np.flatnonzero(track.eases), eases=0.0)
