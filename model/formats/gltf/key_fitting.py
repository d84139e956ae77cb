"""Few float32 keys that play within an allowance of a track, by adaptive refinement.

Every key has the track's own value and velocities, so only the times are chosen. A cubic's error
grows with the fourth power of its length, and a line's with the square, which tells how many keys
each stretch needs. Errors are always measured on the rounded keys, as players join them.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Array, Flags, agreeing_signs, dot, lengths, midpoints
from ...curves.blocks import BLOCK, blocks, in_blocks
from ...curves.track import IN, OUT
from ...fitting.refinement import equidistribute, refine
from ...rotation.spline import QuaternionSpline
from ...scene.capacity import MOST_KEYS, check_size
from .float32 import (
    SHORTEST_GAP,
    as_float32,
    interior_times,
    jump_windows,
    room_around,
    spaced_apart,
    split_intervals,
    within_jump_window,
)
from .keys import Keys
from .players import FRAME_GAP, Players
from .unrolled_track import UnrolledTrack

# How many points inside each interval are compared with the track.
_PROBES = {"STEP": 0, "LINEAR": 3, "CUBICSPLINE": 11}
# An interval of a frame or less has so plain an error that fewer points find it.
_FRAME_PROBES = 3
# Respacing adds this share of keys to spare, since the errors never come out quite even.
_SPARE = 1.03
# Empirical: once respacing needs this many times the keys that splitting the track's own does,
# later rounds do not make up for it. That is usual for a few smooth keys.
_HOPELESS = 1.5
# One round cuts an interval into at most this many. A larger error says little about the need.
_MOST_PARTS = 64
# Neighbouring quaternions stay this far short of a half turn, whose direction is in doubt.
_LEAST_DOT = 1e-3
_WIDEST_TURN = 2 * np.arccos(2 * _LEAST_DOT)


def fit_keys(
    unrolled: UnrolledTrack, allowance: float, players: Players, thin: bool = False
) -> Keys:
    """Keys within the allowance of a track, or as close as float32 can hold.

    With `thin`, even corners and the keys of glTF's own curves may go, as in a dense recording.
    """
    fit = _Fit(unrolled, allowance, players, thin)
    if len(fit.first_times) < 2 or unrolled.interpolation == "STEP":
        return fit.keys(fit.first_times)
    first = fit.attempt(fit.first_times)

    def respaced(attempt: _Attempt) -> _Attempt | None:
        return None if attempt.needs > _HOPELESS * first.needs else fit.respaced(attempt)

    return refine(first, fit.split, respaced, lambda attempt: attempt.needs).keys


class _Attempt(NamedTuple):
    keys: Keys
    demands: Array  # how many intervals each of theirs would have to become

    @property
    def parts(self) -> Array:
        return np.ceil(self.demands).clip(1, _MOST_PARTS)

    @property
    def needs(self) -> float:
        return float(self.parts.sum())


class _Fit:
    """One track's fit: the times that must stay, and the points at which errors are measured."""

    def __init__(
        self, unrolled: UnrolledTrack, allowance: float, players: Players, thin: bool
    ) -> None:
        self.unrolled, self.allowance = unrolled, allowance
        self.interpolators, self.gap = players.interpolators, players.gap
        self.keeps_keys = unrolled.native and not thin
        knots = unrolled.knots
        before, after, tangents = unrolled.sides(knots)
        jumps = np.append(False, unrolled.distance(before, after)[1:] > allowance / 100)
        self.jumps = knots[jumps]
        before_jumps, after_jumps = jump_windows(self.jumps, self.gap)
        # Each knot's time in the file. Of those that round to one time, a jump or the last counts.
        stored = as_float32(knots)
        stored[jumps] = after_jumps
        order = np.lexsort((knots, jumps, stored))
        order = order[np.append(np.diff(stored[order]) >= SHORTEST_GAP / 2, True)]
        self.stored, self.exact, self.at_jump = stored[order], knots[order], jumps[order]
        self.knot_tangents = tangents[order]

        before_jumps = before_jumps[
            (before_jumps > self.stored[0]) & (unrolled.interpolation != "STEP")
        ]
        self.first_times = np.union1d(self.stored, before_jumps)
        if unrolled.is_rotation and unrolled.interpolation != "STEP":
            self.first_times = self._in_half_turns(self.first_times)
        bounds = np.concatenate([self.stored[[0, -1]], self.stored[self.at_jump], before_jumps])
        self.first_times = spaced_apart(self.first_times, np.unique(bounds), self.gap)
        # Keys stay where the velocity jumps, and around a pause, which should be quite still.
        speeds = lengths(tangents)
        corners = lengths(tangents[:, OUT] - tangents[:, IN]) > 1e-6 * speeds.max(axis=1) + 1e-12
        still = (unrolled.distance(after[:-1], before[1:]) < 1e-14) & (speeds[:-1, OUT] < 1e-14)
        kept = (corners & (not thin)) | jumps | np.append(still, True) | np.append(True, still)
        self.fixed = np.intersect1d(self.first_times, np.append(stored[kept], before_jumps))
        self.fixed = np.union1d(self.fixed, self.first_times[[0, -1]])
        self.probe_count = _PROBES[unrolled.interpolation]
        is_cubic = unrolled.interpolation == "CUBICSPLINE"
        # Lines play rightly everywhere, but Blender merges the two keys of a jump.
        if players.rates and self.probe_count and (jumps.any() or is_cubic):
            self._key_every_frame(players)
        # A long interval must not step over any of the track's own segments unseen.
        self.probes = np.append(
            knots, interior_times(self.first_times, 0 if self.keeps_keys else 3)
        )
        self.probes = self.probes[~self._in_jump_window(self.probes)]
        self.wanted = np.asfortranarray(in_blocks(lambda times: unrolled.at(times)[0], self.probes))

    def _key_every_frame(self, players: Players) -> None:
        """Start from the frames, the keys that must stay, and such others as have room."""
        frames = players.frames(self.fixed[0], self.fixed[-1])
        rounding = 4 * np.spacing(frames.astype(np.float32))
        frames = frames[room_around(frames, self.fixed) > rounding]
        self.fixed = np.union1d(self.fixed, frames)
        own = self.first_times if self.keeps_keys else np.empty(0)
        roomy = room_around(own, self.fixed) >= max(self.gap, FRAME_GAP)
        self.first_times = np.union1d(self.fixed, own[roomy])
        self.keeps_keys, self.interpolators = True, self.interpolators[:1]
        self.probe_count = _FRAME_PROBES

    def keys(self, times: Array) -> Keys:
        """The track's values and tangents at these float32 times, rounded to float32."""
        unrolled = self.unrolled
        place = self.stored.searchsorted(times).clip(max=len(self.stored) - 1)
        on_knot = self.stored[place] == times
        at_jump, exact = on_knot & self.at_jump[place], np.where(on_knot, self.exact[place], times)
        values, slopes = unrolled.at(exact, 1)
        # Only at a knot can the two sides differ.
        tangents = np.where(on_knot[:, None, None], self.knot_tangents[place], slopes[:, None])
        # A key keeps its own value, unless the track moves on noticeably while its time rounds.
        moved = np.flatnonzero((exact != times) & ~at_jump & ~self._in_jump_window(times))
        if len(moved):
            there = unrolled.at(times[moved])[0]
            far = unrolled.distance(there, values[moved]) > self.allowance / 8
            if unrolled.is_rotation:
                there = there * agreeing_signs(there, values[moved])[:, None]
            values[moved[far]] = there[far]
        if isinstance(unrolled.track, QuaternionSpline):
            whole = np.flatnonzero(on_knot[:-1] & on_knot[1:])
            segments = unrolled.segments_at(exact[whole])
            whole, segments = (
                whole[unrolled.blended[segments]],
                segments[unrolled.blended[segments]],
            )
            for side, step in ((OUT, 0), (IN, 1)):
                stretches = unrolled.track.stretches[segments + step, side, None]
                tangents[whole + step, side] += stretches * values[whole + step]
            signs = np.cumprod(np.append(1, np.where(dot(values[:-1], values[1:]) < 0, -1, 1)))
            values, tangents = values * signs[:, None], tangents * signs[:, None, None]
        tangents[np.append(True, at_jump[1:]), IN] = tangents[np.append(at_jump[1:], True), OUT] = 0
        interpolation = unrolled.interpolation if len(times) > 1 else "STEP"
        # By rows, or each `take` in playing them would first copy them all.
        values, tangents = (np.ascontiguousarray(as_float32(each)) for each in (values, tangents))
        return Keys(interpolation, times, values, tangents)

    def attempt(self, times: Array) -> _Attempt:
        """Keys at these times, with their errors as demands for more keys."""
        unrolled, keys = self.unrolled, self.keys(times)
        errors = np.zeros(len(times) - 1)
        for first in range(0, len(errors), BLOCK):
            probes = interior_times(times[first : first + BLOCK + 1], self.probe_count)
            apart = self._errors(keys, probes, unrolled.at(probes)[0])
            apart[self._in_jump_window(probes)] = 0
            errors[first : first + BLOCK] = apart.reshape(-1, self.probe_count).max(1)
        for rows in blocks(len(self.probes)):
            probes = self.probes[rows]
            owners = (times.searchsorted(probes, "right") - 1).clip(0, len(errors) - 1)
            np.maximum.at(errors, owners, self._errors(keys, probes, self.wanted[rows]))

        steps = lengths(np.spacing(np.abs(keys.values).astype(np.float32)).astype(np.float64))
        floors = np.maximum(steps[:-1], steps[1:]) * (2 if unrolled.is_rotation else 0.75)
        power = 4 if keys.interpolation == "CUBICSPLINE" else 2
        demands = (errors / np.maximum(floors, self.allowance)) ** (1 / power)
        if unrolled.is_rotation:
            wide = dot(keys.values[:-1], keys.values[1:]) < _LEAST_DOT
            demands[wide] = np.maximum(demands[wide], 1.5)
        return _Attempt(keys, demands)

    def respaced(self, attempt: _Attempt) -> _Attempt | None:
        """Keys that share out the demand evenly, between each two that must stay."""
        if self.keeps_keys:
            return None
        times, demands = attempt.keys.times, attempt.demands.clip(1e-3, _MOST_PARTS)
        check_size(int(demands.sum()), MOST_KEYS, "keys")
        inner = as_float32(equidistribute(times, demands, self.fixed, spare=_SPARE))
        spread = spaced_apart(np.union1d(self.fixed, inner), self.fixed, self.gap)
        return None if np.array_equal(spread, times) else self.attempt(spread)

    def split(self, attempt: _Attempt) -> _Attempt | None:
        """Keys with the failing intervals split, as far as float32 has times for that."""
        times = split_intervals(attempt.keys.times, attempt.parts, self.gap)
        return self.attempt(times) if len(times) > len(attempt.keys) else None

    def _errors(self, keys: Keys, times: Array, wanted: Array) -> Array:
        return np.max(
            [self.unrolled.distance(play(keys, times), wanted) for play in self.interpolators],
            axis=0,
        )

    def _in_jump_window(self, times: Array) -> Flags:
        """Which times are so close to a jump that float32 cannot tell on which side they are."""
        return within_jump_window(times, self.jumps, self.gap)

    def _in_half_turns(self, times: Array) -> Array:
        """The times with more between them, so that no whole turn can hide between two keys."""
        track = self.unrolled.track
        turn_rates = np.append(lengths(track.chords) * ~track.holds / track.durations, 0)
        turns = turn_rates[self.unrolled.segments_at(midpoints(times))] * np.diff(times)
        return split_intervals(times, np.ceil(turns / _WIDEST_TURN), self.gap)
