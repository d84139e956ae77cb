"""Few float32 keys that play within an allowance of a track, by adaptive refinement.

Every key has the track's own value and velocities, so only the times are chosen. A cubic's error
grows with the fourth power of its length, and a line's with the square, which tells how many keys
each stretch needs. Errors are always measured on the rounded keys, as players join them.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Array, Flags, dot, lengths
from ...curves.blocks import BLOCK, blocks, in_blocks
from ...curves.track import IN, OUT
from ...fitting.refinement import equidistribute, refine
from ...rotation.spline import QuaternionSpline
from ...scene.capacity import MOST_KEYS, check_size
from .keys import Keys
from .players import Players
from .reel import Reel
from .rounding import SHORTEST, blurs, divided, inside, single, uncrowded, within_blur

# How many points inside each interval are compared with the track.
_PROBES = {"STEP": 0, "LINEAR": 3, "CUBICSPLINE": 11}
# Respacing adds this share of keys to spare, since the errors never come out quite even.
_SPARE = 1.03
# One round cuts an interval into at most this many. A larger error says little about the need.
_MOST_PARTS = 64
# Neighbouring quaternions stay this far short of a half turn, whose direction is in doubt.
_LEAST_DOT = 1e-3
_WIDEST_TURN = 2 * np.arccos(2 * _LEAST_DOT)


def fitted(reel: Reel, allowance: float, players: Players, thin: bool = False) -> Keys:
    """Keys within the allowance of a track, or as close as float32 can hold.

    With `thin`, even corners and the keys of glTF's own curves may go, as in a dense recording.
    """
    fit = _Fit(reel, allowance, players, thin)
    if len(fit.first_times) < 2 or reel.interpolation == "STEP":
        return fit.keys(fit.first_times)
    return refine(
        fit.attempt(fit.first_times), fit.split, fit.respaced, lambda x: x.parts.sum()
    ).keys


class _Attempt(NamedTuple):
    keys: Keys
    demands: Array  # how many intervals each of theirs would have to become

    @property
    def parts(self) -> Array:
        return np.ceil(self.demands).clip(1, _MOST_PARTS)


class _Fit:
    """One track's fit: the times that must stay, and the points at which errors are measured."""

    def __init__(self, reel: Reel, allowance: float, players: Players, thin: bool) -> None:
        self.reel, self.allowance = reel, allowance
        self.joins, self.gap = players.joins, players.gap
        self.keeps_keys = reel.native and not thin
        knots = reel.knots
        before, after, tangents = reel.sides(knots)
        jumps = np.append(False, reel.apart(before, after)[1:] > allowance / 100)
        self.jumps = knots[jumps]
        before_jumps, after_jumps = blurs(self.jumps, self.gap)
        # Each knot's time in the file. Of those that round to one time, a jump or the last counts.
        stored = single(knots)
        stored[jumps] = after_jumps
        order = np.lexsort((knots, jumps, stored))
        order = order[np.append(np.diff(stored[order]) >= SHORTEST / 2, True)]
        self.stored, self.exact, self.at_jump = stored[order], knots[order], jumps[order]

        before_jumps = before_jumps[
            (before_jumps > self.stored[0]) & (reel.interpolation != "STEP")
        ]
        self.first_times = np.union1d(self.stored, before_jumps)
        if reel.turning and reel.interpolation != "STEP":
            self.first_times = self._in_half_turns(self.first_times)
        bounds = np.concatenate([self.stored[[0, -1]], self.stored[self.at_jump], before_jumps])
        self.first_times = uncrowded(self.first_times, np.unique(bounds), self.gap)
        # Keys stay where the velocity jumps, and around a pause, which should be quite still.
        speeds = lengths(tangents)
        corners = lengths(tangents[:, OUT] - tangents[:, IN]) > 1e-6 * speeds.max(axis=1) + 1e-12
        still = (reel.apart(after[:-1], before[1:]) < 1e-14) & (speeds[:-1, OUT] < 1e-14)
        kept = (corners & (not thin)) | jumps | np.append(still, True) | np.append(True, still)
        self.fixed = np.intersect1d(self.first_times, np.append(stored[kept], before_jumps))
        self.fixed = np.union1d(self.fixed, self.first_times[[0, -1]])
        # A long interval must not step over any of the track's own segments unseen.
        self.probes = np.append(knots, inside(self.first_times, 0 if self.keeps_keys else 3))
        self.probes = self.probes[~self._blurred(self.probes)]
        self.wanted = np.asfortranarray(in_blocks(lambda times: reel.at(times)[0], self.probes))

    def keys(self, times: Array) -> Keys:
        """The track's values and tangents at these float32 times, rounded to float32."""
        reel = self.reel
        place = self.stored.searchsorted(times).clip(max=len(self.stored) - 1)
        on_knot = self.stored[place] == times
        at_jump, exact = on_knot & self.at_jump[place], np.where(on_knot, self.exact[place], times)
        _, values, tangents = reel.sides(exact)
        # A key keeps its own value, unless the track moves on noticeably while its time rounds.
        moved = np.flatnonzero((exact != times) & ~at_jump & ~self._blurred(times))
        there = reel.at(times[moved])[0]
        far = reel.apart(there, values[moved]) > self.allowance / 8
        if reel.turning:
            there = there * np.where(dot(there, values[moved]) < 0, -1.0, 1.0)[:, None]
        values[moved[far]] = there[far]
        if isinstance(reel.track, QuaternionSpline):
            whole = np.flatnonzero(on_knot[:-1] & on_knot[1:])
            segments = reel.segments_at(exact[whole])
            whole, segments = whole[reel.blended[segments]], segments[reel.blended[segments]]
            for side, step in ((OUT, 0), (IN, 1)):
                stretches = reel.track.stretches[segments + step, side, None]
                tangents[whole + step, side] += stretches * values[whole + step]
            signs = np.cumprod(np.append(1, np.where(dot(values[:-1], values[1:]) < 0, -1, 1)))
            values, tangents = values * signs[:, None], tangents * signs[:, None, None]
        tangents[np.append(True, at_jump[1:]), IN] = tangents[np.append(at_jump[1:], True), OUT] = 0
        interpolation = reel.interpolation if len(times) > 1 else "STEP"
        # By rows, or each `take` in playing them would first copy them all.
        values, tangents = (np.ascontiguousarray(single(each)) for each in (values, tangents))
        return Keys(interpolation, times, values, tangents)

    def attempt(self, times: Array) -> _Attempt:
        """Keys at these times, with their errors as demands for more keys."""
        reel, keys = self.reel, self.keys(times)
        errors = np.zeros(len(times) - 1)
        for first in range(0, len(errors), BLOCK):
            probes = inside(times[first : first + BLOCK + 1], _PROBES[keys.interpolation])
            apart = self._errors(keys, probes, reel.at(probes)[0])
            apart[self._blurred(probes)] = 0
            errors[first : first + BLOCK] = apart.reshape(-1, _PROBES[keys.interpolation]).max(1)
        for rows in blocks(len(self.probes)):
            probes = self.probes[rows]
            owners = (times.searchsorted(probes, "right") - 1).clip(0, len(errors) - 1)
            np.maximum.at(errors, owners, self._errors(keys, probes, self.wanted[rows]))

        steps = lengths(np.spacing(np.abs(keys.values).astype(np.float32)).astype(np.float64))
        floors = np.maximum(steps[:-1], steps[1:]) * (2 if reel.turning else 0.75)
        power = 4 if keys.interpolation == "CUBICSPLINE" else 2
        demands = (errors / np.maximum(floors, self.allowance)) ** (1 / power)
        if reel.turning:
            wide = dot(keys.values[:-1], keys.values[1:]) < _LEAST_DOT
            demands[wide] = np.maximum(demands[wide], 1.5)
        return _Attempt(keys, demands)

    def respaced(self, attempt: _Attempt) -> _Attempt | None:
        """Keys that share out the demand evenly, between each two that must stay."""
        if self.keeps_keys:
            return None
        times, demands = attempt.keys.times, attempt.demands.clip(1e-3, _MOST_PARTS)
        check_size(int(demands.sum()), MOST_KEYS, "keys")
        inner = single(equidistribute(times, demands, self.fixed, spare=_SPARE))
        spread = uncrowded(np.union1d(self.fixed, inner), self.fixed, self.gap)
        return None if np.array_equal(spread, times) else self.attempt(spread)

    def split(self, attempt: _Attempt) -> _Attempt | None:
        """Keys with the failing intervals split, as far as float32 has times for that."""
        times = divided(attempt.keys.times, attempt.parts, self.gap)
        return self.attempt(times) if len(times) > len(attempt.keys) else None

    def _errors(self, keys: Keys, times: Array, wanted: Array) -> Array:
        return np.max([self.reel.apart(join(keys, times), wanted) for join in self.joins], axis=0)

    def _blurred(self, times: Array) -> Flags:
        """Which times are so close to a jump that float32 cannot tell on which side they are."""
        return within_blur(times, self.jumps, self.gap)

    def _in_half_turns(self, times: Array) -> Array:
        """The times with more between them, so that no whole turn can hide between two keys."""
        track = self.reel.track
        turn_rates = np.append(lengths(track.chords) * ~track.holds / track.durations, 0)
        turns = turn_rates[self.reel.segments_at((times[:-1] + times[1:]) / 2)] * np.diff(times)
        return divided(times, np.ceil(turns / _WIDEST_TURN), self.gap)
