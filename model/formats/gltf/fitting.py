"""Few float32 keys that play within an allowance of a track.

Every key has the track's own value and velocities, so only the times are chosen. A cubic's error
grows with the fourth power of its length, and a line's with the square. That tells how many keys
each stretch needs, and a few rounds of spreading them to equal error come close to the fewest. What
then still fails is split. Errors are always measured on the rounded keys, as players join them.
"""

import numpy as np

from ...arrays import Array, Flags, dot, lengths
from ...curves.blocks import BLOCK, blocks, in_blocks
from ...curves.track import IN, OUT
from ...rotation.spline import QuaternionSpline
from .keys import Keys
from .players import Players
from .reel import Reel
from .rounding import SHORTEST, blurs, cuts, divided, inside, single, uncrowded, within_blur

_PROBES = {"STEP": 0, "LINEAR": 3, "CUBICSPLINE": 11}
_SPREADING_ROUNDS = 5
_SPARE = 1.03
# Neighbouring quaternions stay this far short of a half turn, whose direction is in doubt.
_LEAST_DOT = 1e-3
_WIDEST_TURN = 2 * np.arccos(2 * _LEAST_DOT)


def fitted(reel: Reel, allowance: float, players: Players, thin: bool = False) -> Keys:
    """Where float32 is coarser than the allowance, the keys are as close as it can hold.

    With `thin`, even corners and the keys of glTF's own curves may go, as in a dense recording.
    """
    fit = _Fit(reel, allowance, players, thin)
    times = fit.seeds
    if len(times) < 2 or reel.interpolation == "STEP":
        return fit.keys(times)
    keys, demands = fit.tried(times)
    if thin or not reel.native:
        latest = demands
        for _ in range(_SPREADING_ROUNDS):
            spread = fit.spread(times, latest)
            if np.array_equal(spread, times):
                break
            times, (candidate, latest) = spread, fit.tried(spread)
            if _pieces(latest).sum() < _pieces(demands).sum():
                keys, demands = candidate, latest
    while len(times := divided(keys.times, _pieces(demands), players.gap)) > len(keys):
        keys, demands = fit.tried(times)
    return keys


class _Fit:
    def __init__(self, reel: Reel, allowance: float, players: Players, thin: bool) -> None:
        self.reel, self.allowance = reel, allowance
        self.joins, self.gap = players.joins, players.gap
        knots = reel.knots
        before, after, tangents = reel.sides(knots)
        jumps = np.append(False, reel.apart(before, after)[1:] > allowance / 100)
        self.jumps = knots[jumps]
        self.leaps, landings = blurs(self.jumps, self.gap)
        # Each knot's time in the file. Of those that round to one time, a jump or the last counts.
        stored = single(knots)
        stored[jumps] = landings
        order = np.lexsort((knots, jumps, stored))
        order = order[np.append(np.diff(stored[order]) >= SHORTEST / 2, True)]
        self.stored, self.exact, self.landed = stored[order], knots[order], jumps[order]

        leaps = self.leaps[(self.leaps > self.stored[0]) & (reel.interpolation != "STEP")]
        self.seeds = np.union1d(self.stored, leaps)
        if reel.turning and reel.interpolation != "STEP":
            self.seeds = self._in_half_turns(self.seeds)
        bounds = np.concatenate([self.stored[[0, -1]], self.stored[self.landed], leaps])
        self.seeds = uncrowded(self.seeds, np.unique(bounds), self.gap)
        # Keys stay where the velocity jumps, and around a pause, which should be quite still.
        speeds = lengths(tangents)
        corners = lengths(tangents[:, OUT] - tangents[:, IN]) > 1e-6 * speeds.max(axis=1) + 1e-12
        still = (reel.apart(after[:-1], before[1:]) < 1e-14) & (speeds[:-1, OUT] < 1e-14)
        kept = (corners & (not thin)) | jumps | np.append(still, True) | np.append(True, still)
        self.breaks = np.intersect1d(self.seeds, np.append(stored[kept], leaps))
        self.breaks = np.union1d(self.breaks, self.seeds[[0, -1]])
        # A long interval must not step over any of the track's own segments unseen.
        self.probes = np.append(knots, inside(self.seeds, 0 if reel.native and not thin else 3))
        self.probes = self.probes[~self._blurred(self.probes)]
        self.truth = np.asfortranarray(in_blocks(lambda times: reel.at(times)[0], self.probes))

    def keys(self, times: Array) -> Keys:
        reel = self.reel
        place = self.stored.searchsorted(times).clip(max=len(self.stored) - 1)
        on_knot = self.stored[place] == times
        landed, exact = on_knot & self.landed[place], np.where(on_knot, self.exact[place], times)
        _, values, tangents = reel.sides(exact)
        # A key keeps its own value, unless the track moves on noticeably while its time rounds.
        moved = np.flatnonzero((exact != times) & ~landed & ~self._blurred(times))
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
        tangents[np.append(True, landed[1:]), IN] = tangents[np.append(landed[1:], True), OUT] = 0
        interpolation = reel.interpolation if len(times) > 1 else "STEP"
        # By rows, or each `take` in playing them would first copy them all.
        values, tangents = (np.ascontiguousarray(single(each)) for each in (values, tangents))
        return Keys(interpolation, times, values, tangents)

    def tried(self, times: Array) -> tuple[Keys, Array]:
        """Keys at these times, and how many intervals each of theirs would have to become."""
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
            np.maximum.at(errors, owners, self._errors(keys, probes, self.truth[rows]))

        steps = lengths(np.spacing(np.abs(keys.values).astype(np.float32)).astype(np.float64))
        floors = np.maximum(steps[:-1], steps[1:]) * (2 if reel.turning else 0.75)
        power = 4 if keys.interpolation == "CUBICSPLINE" else 2
        demands = (errors / np.maximum(floors, self.allowance)) ** (1 / power)
        if reel.turning:
            wide = dot(keys.values[:-1], keys.values[1:]) < _LEAST_DOT
            demands[wide] = np.maximum(demands[wide], 1.5)
        return keys, demands

    def spread(self, times: Array, demands: Array) -> Array:
        """New times that share out the demand evenly, between each two keys that must stay."""
        total = np.append(0, np.cumsum(demands.clip(1e-3, 64)))
        marks = np.interp(self.breaks, times, total)
        counts = np.ceil(np.diff(marks) * _SPARE)
        inner = single(np.interp(cuts(marks, counts), total, times))
        return uncrowded(np.union1d(self.breaks, inner), self.breaks, self.gap)

    def _errors(self, keys: Keys, times: Array, truth: Array) -> Array:
        return np.max([self.reel.apart(join(keys, times), truth) for join in self.joins], axis=0)

    def _blurred(self, times: Array) -> Flags:
        return within_blur(times, self.jumps, self.gap)

    def _in_half_turns(self, times: Array) -> Array:
        """So that no whole turn can hide between two keys."""
        track = self.reel.track
        paces = np.append(lengths(track.chords) * ~track.holds / track.durations, 0)
        turns = paces[self.reel.segments_at((times[:-1] + times[1:]) / 2)] * np.diff(times)
        return divided(times, np.ceil(turns / _WIDEST_TURN), self.gap)


def _pieces(demands: Array) -> Array:
    return np.ceil(demands).clip(1, 64)
