"""The best values and rates for keys at given times, and how far the result strays."""

from dataclasses import replace

import numpy as np

from ..arrays import Array, Flags, lengths
from ..curves.modes import Mode
from ..curves.spline import Spline
from ..curves.track import Track
from ..rotation import quaternion
from ..rotation.spline import QuaternionSpline
from ..rotation.turns import worth_storing
from .keys import Grip, Keys, ends_of
from .original import Original, Points
from .quintics import Quintics

# More points than this in a segment hardly change its best shape.
_MOST_POINTS = 48
_MOST_CORRECTIONS = 3
# Points between samples decide what the samples leave open, so they must outweigh rounding.
_LEAST_WEIGHT = 1e-10
# On a curve, a peak above this share of the tolerance is looked at closely.
_SUSPECT = 0.5


class Draft:
    """Fits the `loose` keys and leaves the rest, so its cost follows the segments beside them.

    Errors are by segment, in units of what is allowed, and zero for those that are not `live`.
    """

    def __init__(self, original: Original, keys: Keys, loose: Flags, live: Flags) -> None:
        self._original, self._rows = original, np.flatnonzero(ends_of(live))
        self._count, part = len(live), keys[self._rows]
        self._times, self._live = part.times, live[self._rows[:-1]]
        self._shapes = Shapes(original, part.times, self._live)
        self._points = original.points(part.times, np.flatnonzero(self._live), _MOST_POINTS)
        free = loose[self._rows, None] & (part.grips[:, None] <= (Grip.FREE, *[Grip.PLACED] * 2))
        loop = original.track.loop and bool(live[0] and live[-1] and free[0, 1])

        state = keys.state.copy()
        state[self._rows], misses = self._solved(part.state, free, loop)
        self.keys = replace(keys, state=state)
        self.rough_errors = self._worst(self._points, lengths(misses) / self._points.allowed)

    def errors(self, wanted: Flags) -> Array:
        """The rough errors, made exact in those `wanted` segments that they do not rule out."""
        chosen = self._live & (wanted & (self.rough_errors <= 1))[self._rows[:-1]]
        if not chosen.any():
            return self.rough_errors
        track = self._shapes.track(self.keys.state[self._rows])
        points = self._original.points(self._times, np.flatnonzero(chosen))
        errors = track.distance(points.values, track(points.times)) / points.allowed
        if not self._original.sampled:
            self._climb_peaks(track, points, errors)
        return np.maximum(self.rough_errors, self._worst(points, errors))

    def _solved(self, state: Array, free: Flags, loop: bool) -> tuple[Array, Array]:
        original, points, shapes = self._original, self._points, self._shapes
        weights = np.maximum((points.allowed.min() / points.allowed) ** 2, _LEAST_WEIGHT)
        quintics = Quintics(self._times, points.owners, points.times, weights)
        wanted = original.unrolled(points.times, points.values) - shapes.route[points.owners]
        chords = np.diff(shapes.route, axis=0)
        state = state + quintics.correction(wanted - quintics.values(state, chords), free, loop)
        if not original.turning:
            return state, wanted - quintics.values(state, chords)

        # Turns about different axes do not add, so what the real arcs still miss is fitted in turn.
        for remaining in range(_MOST_CORRECTIONS, -1, -1):
            misses = original.misses(points.values, shapes.track(state)(points.times))
            if not remaining:
                break
            change = quintics.correction(misses, free, loop)
            gains = lengths(quintics.values(change, 0 * chords)) / points.allowed
            if gains.max() < 0.1 * max(1, (lengths(misses) / points.allowed).max()):
                break
            state = _turned(state, change, free)
        return state, misses

    def _climb_peaks(self, track: Track, points: Points, errors: Array) -> None:
        """Raise each high point of the errors to the most that is found beside it."""
        times, padded = points.times, np.pad(errors, 1)
        tops = np.flatnonzero((errors >= np.maximum(padded[:-2], padded[2:])) & (errors > _SUSPECT))
        # Two places away, as a probe and a site may share a time.
        early, late = (times[np.clip(tops + step, 0, len(times) - 1)] for step in (-2, 2))
        early = np.maximum(early, self._times[points.owners[tops]])
        late = np.minimum(late, self._times[points.owners[tops] + 1])
        near = np.linspace(early, late, 33, axis=1).ravel()
        found = track.distance(self._original.at(near), track(near)).reshape(-1, 33).max(axis=1)
        errors[tops] = np.maximum(errors[tops], found / points.allowed[tops])

    def _worst(self, points: Points, errors: Array) -> Array:
        starts = np.flatnonzero(np.diff(points.owners, prepend=-1))
        worst = np.zeros(self._count)
        worst[self._rows[points.owners[starts]]] = np.maximum.reduceat(errors, starts)
        return worst


class Shapes:
    """Makes the track that a state stands for."""

    def __init__(self, original: Original, times: Array, moving: Flags) -> None:
        self._turning, self._times, self._moving = original.turning, times, moving
        self._anchors = original.at(times)
        self.route = original.unrolled(times, self._anchors)

    def track(self, state: Array) -> Track:
        offsets, modes = state[:, 0], np.full(len(state), Mode.C2, np.uint8)
        velocities, accelerations = state[:, [1, 1]], state[:, 2]
        if not self._turning:
            values = self._anchors + offsets
            return Spline(
                self._times, values, modes, velocities=velocities, accelerations=accelerations
            )
        values = quaternion.multiply(quaternion.from_turn(offsets), self._anchors)
        turns = worth_storing(np.diff(self.route + offsets, axis=0) * self._moving[:, None])
        windings = np.zeros(offsets.shape)
        if turns.any():
            windings[:-1] = quaternion.rotate(quaternion.conjugate(values[:-1]), turns)
        return QuaternionSpline(
            self._times,
            values,
            modes,
            velocities=velocities,
            accelerations=accelerations,
            windings=windings,
        )


def _turned(state: Array, change: Array, free: Flags) -> Array:
    """Apply a small turn that varies in time. It carries the keys' own rates round with it."""
    carried = np.cross(change[:, [0, 0, 1]], state[:, [1, 2, 1]])
    change[:, 1] += carried[:, 0]
    change[:, 2] += carried[:, 1] + carried[:, 2]
    return state + change * free[..., None]
