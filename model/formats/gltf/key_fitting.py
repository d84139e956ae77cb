"""Few float32 keys that play within an allowance of a track, by adaptive refinement.

Every key has the track's own value and velocities, so only the times are chosen. A cubic's error
grows with the fourth power of its length, and a line's with the square, which tells how many keys
each stretch needs. Errors are always measured on the rounded keys, as players join them.

Like tracks are fitted in one pass, in arrays of `moments`. None has a say in the keys of another.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Array, Flags, Indices, agreeing_signs, dot, lengths
from ...curves.blocks import BLOCK, blocks
from ...curves.track import IN, OUT
from ...fitting.refinement import equidistribute, refine
from ...scene.capacity import MOST_KEYS, check_size
from .float32 import as_float32, rounded, split_intervals
from .key_times import LEAST_DOT, KeyTimes
from .keys import Keys
from .moments import (
    Moments,
    interior,
    merged,
    places_among,
    spaced_apart,
    track_ends,
    tracks_of,
)
from .players import Players
from .unrolled_track import UnrolledTrack, UnrolledTracks

# How many points inside each interval are compared with the track. Fewer find the error of a
# line, or of an interval of a frame or less.
_PROBES, _PLAIN_PROBES = 11, 3
# Respacing adds this share of keys to spare, since the errors never come out quite even.
_SPARE = 1.03
# Empirical: once respacing needs this many times the keys that splitting the track's own does,
# later rounds do not make up for it. That is usual for a few smooth keys.
_HOPELESS = 1.5
# One round cuts an interval into at most this many. A larger error says little about the need.
_MOST_PARTS = 64


class Request(NamedTuple):
    """A track to be given keys within an allowance, or as close as float32 can hold."""

    unrolled: UnrolledTrack
    allowance: float
    players: Players
    thin: bool = False  # Even corners and the keys of glTF's own curves may go, as in a recording.


def fit_keys(*requests: Request) -> list[Keys]:
    """The keys for each request."""
    alike = defaultdict[object, list[int]](list)
    for place, (unrolled, _, players, thin) in enumerate(requests):
        alike[unrolled.kind, players, thin].append(place)
    found = dict[int, Keys]()
    for places in alike.values():
        places.sort(key=lambda place: id(requests[place].unrolled.source))
        found |= zip(places, _Fit([requests[place] for place in places]).result(), strict=True)
    return [found[place] for place in range(len(requests))]


class _Attempt(NamedTuple):
    """Keys for some of the tracks, with a row for each key."""

    moments: Moments
    values: Array
    tangents: Array
    demands: Array  # how many intervals the one after each key would have to become

    @property
    def parts(self) -> Array:
        return np.ceil(self.demands).clip(1, _MOST_PARTS)

    def updated(self, other: "_Attempt", tracks: Flags) -> "_Attempt":
        """The same, but with the keys that `other` has for some tracks."""
        if tracks.all() or not tracks.any():
            return other if tracks.any() else self
        old, new = tracks_of(self.moments), tracks_of(other.moments)
        rows = np.flatnonzero(np.append(~tracks[old], tracks[new]))
        rows = rows[np.append(old, new)[rows].argsort(kind="stable")]
        return _Attempt(*(np.concatenate(both)[rows] for both in zip(self, other, strict=True)))


class _Fit:
    """The fit of some like tracks, with the points at which their errors are measured."""

    def __init__(self, requests: Sequence[Request]) -> None:
        _, _, self.players, thin = requests[0]
        self.tracks = UnrolledTracks([each.unrolled for each in requests])
        self.allowances, self.count = np.array([x.allowance for x in requests]), len(requests)
        self.times = KeyTimes(self.tracks, self.allowances, self.players, thin)

    def result(self) -> Iterator[Keys]:
        """The keys of each track."""
        first, interpolation = self.times.first, self.tracks.interpolation
        if interpolation == "STEP" or len(first) == self.count:
            moments, (values, tangents) = first, self.rows(first)
        else:
            moments, values, tangents, _ = self._refined(first)
        times, starts = moments.imag.copy(), track_ends(moments)[0].nonzero()[0].tolist()
        for rows in map(slice, starts, [*starts[1:], None]):
            curve = interpolation if len(times[rows]) > 1 else "STEP"
            yield Keys(curve, times[rows], values[rows], tangents[rows])

    def _refined(self, first: Moments) -> _Attempt:
        # A long interval must not step over any of the track's own segments unseen.
        movable = ~(self.times.keeps_keys[tracks_of(first)] | track_ends(first)[1])
        probes = merged(self.tracks.knots, interior(first, movable.nonzero()[0], _PLAIN_PROBES))
        self.probes = probes[~self.times.in_jump_window(probes)]
        (self.wanted,) = self.tracks.at(self.probes)
        attempt = self.attempt(first)
        self.most_needs = _HOPELESS * self.needs(attempt) * ~self.times.keeps_keys

        def better(old: _Attempt, new: _Attempt) -> _Attempt:
            return old.updated(new, self.needs(new) < self.needs(old))

        return refine(attempt, self.split, self.respaced, better)

    def needs(self, attempt: _Attempt) -> Array:
        """How many intervals each track would have once split, or infinity if it is left out."""
        keys = np.bincount(tracks_of(attempt.moments), attempt.parts, self.count)
        return np.where(keys > 0, keys - 1, np.inf)

    def rows(self, moments: Moments) -> tuple[Array, Array]:
        """The tracks' values and tangents at these float32 moments, rounded to float32."""
        tracks, times = self.tracks, self.times
        knots = places_among(times.stored, moments).clip(max=len(times.stored) - 1)
        on_knot = times.stored[knots] == moments
        rows, exact, at_jump = on_knot.nonzero()[0], moments.copy(), np.zeros_like(on_knot)
        exact[rows], at_jump[rows] = times.exact[knots[rows]], times.at_jump[knots[rows]]
        values, slopes = tracks.at(exact, 1)
        # Only at a knot can the two sides differ.
        tangents = np.stack([slopes, slopes], axis=1)
        tangents[rows] = times.knot_tangents[knots[rows]]
        # A key keeps its own value, unless the track moves on noticeably while its time rounds.
        moved = rows[(exact[rows] != moments[rows]) & ~at_jump[rows]]
        if len(moved := moved[~times.in_jump_window(moments[moved])]):
            (there,), owners = tracks.at(moments[moved]), tracks_of(moments[moved])
            far = tracks.distance(there, values[moved]) > self.allowances[owners] / 8
            if tracks.is_rotation:
                there = there * agreeing_signs(there, values[moved])[:, None]
            values[moved[far]] = there[far]
        firsts, lasts = track_ends(moments)
        if tracks.is_rotation:
            whole = np.flatnonzero(on_knot[:-1] & on_knot[1:] & ~lasts[:-1])
            stretches = tracks.stretches(exact[whole])
            tangents[whole, OUT] += stretches[:, :1] * values[whole]
            tangents[whole + 1, IN] += stretches[:, 1:] * values[whole + 1]
            if (flips := (dot(values[:-1], values[1:]) < 0) & ~lasts[:-1]).any():
                signs = np.cumprod(np.append(1, 1 - 2 * flips))
                signs *= signs[firsts][firsts.cumsum() - 1]
                values, tangents = values * signs[:, None], tangents * signs[:, None, None]
        tangents[firsts | at_jump, IN] = tangents[lasts | np.append(at_jump[1:], True), OUT] = 0
        # By rows, or each `take` in playing them would first copy them all.
        return as_float32(values, "C"), as_float32(tangents, "C")

    def attempt(self, moments: Moments) -> _Attempt:
        """Keys at these moments, with their errors as demands for more keys."""
        keys = Keys(self.tracks.interpolation, moments.imag.copy(), *self.rows(moments))
        turning, demands = self.tracks.is_rotation, self._worst_errors(keys, moments)
        steps = lengths(np.spacing(np.abs(keys.values).astype(np.float32)).astype(np.float64))
        floors = np.maximum(steps[:-1], steps[1:]) * (2 if turning else 0.75)
        demands[:-1] /= np.maximum(floors, self.allowances[tracks_of(moments[:-1])])
        demands = np.sqrt(np.sqrt(demands) if keys.interpolation == "CUBICSPLINE" else demands)
        if turning:
            wide = np.append(dot(keys.values[:-1], keys.values[1:]) < LEAST_DOT, False)
            np.maximum(demands, 1.5, out=demands, where=wide & ~track_ends(moments)[1])
        return _Attempt(moments, keys.values, keys.tangents, demands)

    def _worst_errors(self, keys: Keys, moments: Moments) -> Array:
        """The largest error in the interval after each key. After a track's last key it is zero."""
        (firsts, lasts), errors = track_ends(moments), np.zeros(len(keys))
        plain = keys.interpolation != "CUBICSPLINE" or self.players.rates
        intervals, count = np.flatnonzero(~lasts), _PLAIN_PROBES if plain else _PROBES
        for start in range(0, len(intervals), size := BLOCK // count):
            probes = interior(moments, own := intervals[start : start + size], count)
            apart = self._errors(keys, own.repeat(count), probes, self.tracks.at(probes)[0])
            apart[self.times.in_jump_window(probes)] = 0
            errors[own] = np.asfortranarray(apart.reshape(-1, count)).max(axis=1)
        present = np.zeros(self.count, bool)
        present[tracks_of(moments[firsts & ~lasts])] = True
        chosen = np.flatnonzero(present[tracks_of(self.probes)])
        for rows in (chosen[block] for block in blocks(len(chosen))):
            # A probe beyond the ends of its track counts for the nearest interval.
            own = (moments.searchsorted(probes := self.probes[rows], "right") - 1).clip(0)
            own += moments.real[own] != probes.real
            own -= lasts[own]
            np.maximum.at(errors, own, self._errors(keys, own, probes, self.wanted[rows]))
        return errors

    def respaced(self, attempt: _Attempt) -> _Attempt | None:
        """Keys that share out the demand evenly, between each two that must stay."""
        hopeful = (self.needs(attempt) <= self.most_needs) & (self.most_needs > 0)
        if not hopeful.any():
            return None
        rows, fixed = hopeful[tracks_of(attempt.moments)], self.times.fixed
        moments, fixed = attempt.moments[rows], fixed[hopeful[tracks_of(fixed)]]
        demands = attempt.demands[rows][:-1].clip(1e-3, _MOST_PARTS)
        check_size(int(demands.sum()), MOST_KEYS, "keys")
        # By the numbers of the keys, which rise from track to track as their times do not.
        numbers = np.arange(float(len(moments)))
        cuts = equidistribute(numbers, demands, numbers[moments.searchsorted(fixed)], spare=_SPARE)
        inner = rounded(np.interp(cuts, numbers, moments))
        spread = spaced_apart(merged(fixed, inner), fixed, self.players.gap)
        return None if np.array_equal(spread, moments) else self.attempt(spread)

    def split(self, attempt: _Attempt) -> _Attempt | None:
        """Keys with the failing intervals split, as far as float32 has times for that."""
        moments = split_intervals(attempt.moments, attempt.parts[:-1], self.players.gap)
        if len(moments) == len(attempt.moments):
            return None
        grown = np.bincount(tracks_of(moments)) > np.bincount(tracks_of(attempt.moments))
        return attempt.updated(self.attempt(moments[grown[tracks_of(moments)]]), grown)

    def _errors(self, keys: Keys, intervals: Indices, moments: Moments, wanted: Array) -> Array:
        main, *others = self.players.interpolators
        errors = self.tracks.distance(main(keys, moments.imag, intervals), wanted)
        # The other players show nothing but frames, so keys on all of those suit them.
        for play in () if self.times.framed.all() else others:
            theirs = self.tracks.distance(play(keys, moments.imag, intervals), wanted)
            errors = np.maximum(errors, theirs * ~self.times.framed[tracks_of(moments)])
        return errors
