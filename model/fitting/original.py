"""The track that is being fitted: where a fit is compared with it, and how closely."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import EPSILON, Array, Indices, lengths
from ..curves.spline import Spline
from ..curves.track import OUT, Track
from ..rotation import quaternion
from ..rotation.spline import QuaternionSpline
from .keys import ranks

# Between two samples, a fit may leave the straight line by this share of its length,
SWING = 0.25
# but never by so many radians that it could lose a turn.
_WIDEST_SWING = 0.5
# An interval this many times the usual one is a gap, and is watched at points of its own.
_GAP, _GAP_PARTS = 4, 12
# What the search for peaks between the points of a curve can miss.
_MARGIN = 0.995
_SAME_TIME = 1e-9
# Empirical: lines through more keys than this are a recording. So are a few at a frame rate.
_MOST_SET_BY_HAND = 24
_FEWEST_FRAMES, _LONGEST_FRAME = 6, 0.11


def is_polyline(track: Track) -> bool:
    """Whether a track only joins its keys with lines or steps."""
    shaped = isinstance(track, Spline) and track.inner.size
    return not (shaped or track.derivatives.counts.any())


def is_recording(track: Track) -> bool:
    """Whether a track's keys are samples, which say nothing of the motion between them.

    A few keys that are joined by lines were set by hand, and there the lines are meant.
    """
    rapid = len(track) >= _FEWEST_FRAMES and np.median(track.durations) < _LONGEST_FRAME
    return bool(rapid or len(track) > _MOST_SET_BY_HAND) and is_polyline(track)


def subdivided(times: Array, parts: Indices) -> Array:
    segments, places = ranks(parts)
    inner = times[segments] + np.diff(times)[segments] * (places / parts[segments])
    return np.append(inner, times[-1])


def curve_times(track: Track) -> Array:
    """Enough times to show each rise and fall of a curve."""
    least = np.clip(4000 // len(track), 4, 16)
    if isinstance(track, Spline):
        return subdivided(track.times, np.maximum(least, 2 * track.segments.degrees - 6))
    return subdivided(track.times, least + np.minimum(2 * lengths(track.chords), 1e5).astype(int))


@dataclass(frozen=True)
class Points:
    owners: Indices  # the segment of the fit that each is in
    times: Array
    values: Array
    allowed: Array


class Original:
    def __init__(self, track: Track, tolerance: float, also: Array) -> None:
        """Samples are matched at the times `also` too, on the lines between them."""
        self.track, self.sampled = track, is_recording(track)
        self.turning = isinstance(track, QuaternionSpline)
        # Stamps are where keys may go, and sites are where the fit is measured.
        if self.sampled:
            self.stamps = _with_others(track.times, also)
            steps = np.diff(self.stamps)
            usual = np.partition(steps, len(steps) // 4)[len(steps) // 4]
            watched = steps > _GAP * usual
            # Nothing beyond the two ends steadies their rates, which noise would whip about.
            watched[[0, -1]] = True
            self._sites = subdivided(self.stamps, np.where(watched, _GAP_PARTS, 1))
        else:
            self.stamps, self._sites = track.times, curve_times(track)
        self._site_values = self.at(self._sites)
        # No number of keys could bring a fit closer than the values' own rounding.
        rounding = 64 * EPSILON * float(lengths(self._site_values).max())
        self.tolerance = max(tolerance * (1 - 1e-9) - rounding / 16, rounding)
        self._site_allowed = self.allowed(self._sites)

    def at(self, times: Array) -> Array:
        """A key's own numbers where there is one, which the end of a loop would not give."""
        keys = np.minimum(self.track.times.searchsorted(times), len(self.track) - 1)
        values, between = self.track.values[keys], self.track.times[keys] != times
        if between.any():
            values[between] = self.track(times[between])
        return values

    def unrolled(self, times: Array, values: Array) -> Array:
        """Coordinates in which a fit is linear. For rotations, all turning so far added up."""
        if not self.turning:
            return values
        grid, sums = self._turned
        return np.array([np.interp(times, grid, row) for row in sums]).T

    def misses(self, wanted: Array, reached: Array) -> Array:
        """The moves, or the turns in the world, that are still to be made."""
        if self.turning:
            return quaternion.to_turn(quaternion.multiply(wanted, quaternion.conjugate(reached)))
        return wanted - reached

    def allowed(self, times: Array) -> Array:
        if not self.sampled:
            return np.full(len(times), self.tolerance * _MARGIN)
        before = self.stamps.searchsorted(times, "right") - 1
        return self.tolerance + self._swings[before] * (self.stamps[before] != times)

    def points(self, knots: Array, segments: Indices, most: int | None = None) -> Points:
        """In order: each segment's sites, or `most` of them, and probes spread along it."""
        starts, ends = knots[segments], knots[segments + 1]
        first = self._sites.searchsorted(starts)
        counts = self._sites.searchsorted(ends, "right") - first
        taken = np.minimum(counts, most) if most else counts
        groups, places = ranks(taken)
        sites = first[groups] + places * (counts - 1)[groups] // np.maximum(taken - 1, 1)[groups]

        shares = np.linspace(0, 1, 7)[1:-1] if self.sampled else np.linspace(0, 1, 17)
        probes = np.minimum(
            starts[:, None] + np.outer(ends - starts, shares), ends[:, None]
        ).ravel()
        groups = np.append(groups, np.repeat(np.arange(len(segments)), len(shares)))
        times = np.append(self._sites[sites], probes)
        order = np.argsort(
            2 * groups + (times - starts[groups]) / (ends - starts)[groups], kind="stable"
        )
        values = np.concatenate([self._site_values.take(sites, axis=0), self.at(probes)])
        allowed = np.append(self._site_allowed[sites], self.allowed(probes))
        owners = segments[groups[order]]
        return Points(owners, times[order], values.take(order, axis=0), allowed[order])

    def snapped(self, times: Array, reach: Array) -> Array:
        """The nearest stamps. A curve's keys can go anywhere, so they move only within reach."""
        after = np.clip(self.stamps.searchsorted(times), 1, len(self.stamps) - 1)
        early, late = self.stamps[after - 1], self.stamps[after]
        nearest = np.where(times - early <= late - times, early, late)
        return np.where(self.sampled | (np.abs(nearest - times) < reach), nearest, times)

    def gentle_rates(self, times: Array) -> Array:
        """At stamps: a velocity and an acceleration that overshoot nothing."""
        return self._auto_rates[np.minimum(self.stamps.searchsorted(times), len(self.stamps) - 1)]

    @cached_property
    def _auto_rates(self) -> Array:
        route = Spline.through(self.stamps, self._route, loop=self.track.loop)
        return route.derivatives.rates[:, OUT]

    @cached_property
    def _route(self) -> Array:
        return self.unrolled(self.stamps, self.at(self.stamps))

    @cached_property
    def _turned(self) -> tuple[Array, Array]:
        if self.sampled:
            grid, turns = self.track.times, self.track.chords
        else:
            grid, turns = self._sites, self.misses(self._site_values[1:], self._site_values[:-1])
        return grid, np.pad(np.cumsum(turns, axis=0), ((1, 0), (0, 0))).T.copy()

    @cached_property
    def _swings(self) -> Array:
        """By stamp. Where the motion turns back its chord vanishes, so the neighbours count too."""
        chords, steps = lengths(np.diff(self._route, axis=0)), np.diff(self.stamps)
        beside = np.minimum(
            np.append(0, chords[:-1] * np.minimum(1, steps[1:] / steps[:-1])),
            np.append(chords[1:] * np.minimum(1, steps[:-1] / steps[1:]), 0),
        )
        swings = np.append(SWING * np.maximum(chords, beside), 0)
        return np.minimum(swings, _WIDEST_SWING) if self.turning else swings


def _with_others(times: Array, others: Array) -> Array:
    """Add those in the same span that are not there already, but for rounding."""
    others = np.sort(others[(others > times[0]) & (others < times[-1])])
    after = times.searchsorted(others)
    room = np.minimum(others - times[after - 1], times[after] - others)
    fresh = np.minimum(room, np.diff(others, prepend=-np.inf)) > _SAME_TIME
    return np.insert(times, after[fresh], others[fresh])
