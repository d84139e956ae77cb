"""The float32 times at which some tracks need keys, however small their errors are.

Those are the tracks' ends, both sides of each jump, corners, the ends of pauses, and the frames of
players that are right only on keys.
"""

import numpy as np

from ...arrays import Array, Flags, group_ranks, lengths
from ...curves.track import IN, OUT
from .float32 import SHORTEST_GAP, jump_windows, rounded, split_intervals
from .moments import (
    Moments,
    merged,
    moments_at,
    places_among,
    room_around,
    seconds_between,
    spaced_apart,
    track_ends,
    tracks_of,
)
from .players import FRAME_GAP, Players
from .unrolled_track import UnrolledTracks

# Neighbouring quaternions stay this far short of a half turn, whose direction is in doubt.
LEAST_DOT = 1e-3
_WIDEST_TURN = 2 * np.arccos(2 * LEAST_DOT)


class KeyTimes:
    """Where a fit starts: the `first` moments to try, and the `fixed` ones that must stay."""

    def __init__(
        self, tracks: UnrolledTracks, allowances: Array, players: Players, thin: bool
    ) -> None:
        """With `thin`, corners need not stay."""
        knots, gap, moves = tracks.knots, players.gap, tracks.interpolation != "STEP"
        (before, after, tangents), (firsts, lasts) = tracks.sides(knots), track_ends(knots)
        jumps = ~firsts & (tracks.distance(before, after) > allowances[tracks_of(knots)] / 100)
        self._jumps = knots[jumps]
        before_jumps, after_jumps = jump_windows(self._jumps, gap)
        self._before_jumps = np.append(before_jumps, np.inf)
        # Each knot's time in the file. Of those that round to one time, a jump or the last counts.
        stored = rounded(knots)
        stored[jumps] = after_jumps
        order = np.lexsort((jumps, stored.imag, stored.real))
        apart = seconds_between(stored[order[:-1]], stored[order[1:]])
        order = order[np.append(apart >= SHORTEST_GAP / 2, True)]
        self.stored, self.exact, self.at_jump = stored[order], knots[order], jumps[order]
        self.knot_tangents = tangents[order]

        starts, stops = (self.stored[ends] for ends in track_ends(self.stored))
        before_jumps = before_jumps[(before_jumps > starts[tracks_of(before_jumps)]) & moves]
        first = merged(self.stored, before_jumps)
        if tracks.is_rotation and moves:
            first = _in_half_turns(tracks, first, gap)
        bounds = merged(starts, stops, self.stored[self.at_jump], before_jumps)
        self.first = spaced_apart(first, bounds, gap)
        # Keys stay where the velocity jumps, and around a pause, which should be quite still.
        speeds = lengths(tangents)
        corners = lengths(tangents[:, OUT] - tangents[:, IN]) > 1e-6 * speeds.max(axis=1) + 1e-12
        still = (tracks.distance(after[:-1], before[1:]) < 1e-14) & (speeds[:-1, OUT] < 1e-14)
        kept = (corners & (not thin)) | jumps | firsts | lasts
        kept |= np.append(still, True) | np.append(True, still)
        wanted = merged(stored[kept], bounds)
        self.fixed = wanted[room_around(wanted, self.first) == 0]
        # Lines play rightly everywhere, but Blender merges the two keys of a jump.
        self.framed = np.full(len(starts), tracks.interpolation == "CUBICSPLINE")
        self.framed[tracks_of(self._jumps)] = True
        self.framed &= bool(players.rates) and moves
        keeps_keys = tracks.native and not thin
        self.keeps_keys = self.framed | keeps_keys  # by track: whether keys are only ever added
        if self.framed.any():
            frames = _frames(players, starts[self.framed], stops[self.framed])
            rounding = 4 * np.spacing(frames.imag.astype(np.float32))
            self.fixed = merged(self.fixed, frames[room_around(frames, self.fixed) > rounding])
            roomy = keeps_keys and room_around(self.first, self.fixed) >= max(gap, FRAME_GAP)
            self.first = merged(self.fixed, self.first[roomy | ~self.framed[tracks_of(self.first)]])

    def in_jump_window(self, moments: Moments) -> Flags:
        """Which moments are so close to a jump that float32 cannot tell on which side they are."""
        if not len(self._jumps):
            return np.zeros(len(moments), bool)
        return moments > self._before_jumps[places_among(self._jumps, moments, "right")]


def _frames(players: Players, starts: Moments, stops: Moments) -> Moments:
    """The frames of each track, from its start to its stop."""
    # A frame may crowd one that lies just outside, and that must not depend on the other tracks.
    times = players.frames(starts.imag.min() - FRAME_GAP, stops.imag.max() + FRAME_GAP)
    firsts, ends = times.searchsorted(starts.imag), times.searchsorted(stops.imag, "right")
    owners, places = group_ranks(ends - firsts)
    return moments_at(starts.real[owners], times[firsts[owners] + places])


def _in_half_turns(tracks: UnrolledTracks, moments: Moments, gap: float) -> Moments:
    """The moments with more between them, so that no whole turn can hide between two keys."""
    durations = (moments.imag[1:] - moments.imag[:-1]) * ~track_ends(moments)[1][:-1]
    turns = tracks.turn_rates(moments[:-1] + 0.5j * durations) * durations
    return split_intervals(moments, np.ceil(turns / _WIDEST_TURN), gap)
