"""A motion measured by how far it has gone, in place of the time of its keys.

Where nothing moves there is no distance to measure by, so there time itself counts as distance.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ..arrays import EPSILON, Array, Flags, Indices, angle_between, dot, lengths
from ..curves import jets
from ..curves.bezier import bernstein
from ..curves.jets import Jet
from ..curves.knots import Side
from ..curves.monotone_curve import MonotoneCurve
from ..curves.sampling_grids import distinct, probe_count, refined, subdivided

# The velocity and its derivatives, at some key times.
Velocities = Callable[[Array, int, Side], Jet]

_NODES = (np.polynomial.legendre.leggauss(8)[0] + 1) / 2
_TO_POINTS = np.linalg.inv(bernstein(len(_NODES) - 1, _NODES))
_CHECKS = np.array([0.003, 0.5, 0.997])
_ACCURACY = 1e-8
_MOST_PROBES = 16
# A standstill has no direction. Rates are taken this share of an interval away from it.
_CLEARANCE = 1e-3
_STANDING = 1e-8
_FINEST_TURN = np.radians(3)
_FINEST_GAIN = 1.15


class Course:
    def __init__(self, velocities: Velocities | None, knots: Array, rounding: float = 0.0) -> None:
        """With no velocities, all of it is measured by time. `rounding` is a move that is none."""
        self.velocities, self.knots, self.rounding = velocities, knots, rounding
        self._probes = probe_count(knots, _MOST_PROBES)
        self._inset = 8 * EPSILON * np.abs(knots).max()
        self.still: Flags = np.ones(len(knots) - 1, bool)
        self.standing: Flags = np.zeros((len(knots) - 1, 2), bool)  # at each interval's two ends
        if velocities is None:
            self.distances = MonotoneCurve.integral(knots, np.ones((len(knots) - 1, 1)))
            return
        self.knots = distinct(np.append(knots, self._reversals()))
        spans = np.diff(self.knots)
        fastest = self._speeds(self.knots[:-1], spans, _NODES).max(axis=1)
        self.still = fastest * spans <= rounding
        at_ends = [lengths(velocities(times, 0, side)[0]) for times, side in self.interval_ends()]
        self.standing = (np.array(at_ends) <= _STANDING * fastest).T & ~self.still[:, None]
        self.distances = self._measured()

    @property
    def standstills(self) -> Array:
        """The knots that a move reaches or leaves at no speed."""
        return np.union1d(self.knots[:-1][self.standing[:, 0]], self.knots[1:][self.standing[:, 1]])

    def interval_ends(self) -> tuple[tuple[Array, Side], tuple[Array, Side]]:
        """Just inside each interval, clear of any doubt about which side of a key is meant."""
        return (self.knots[:-1] + self._inset, "right"), (self.knots[1:] - self._inset, "left")

    def intervals(self, times: Array, side: Side) -> Indices:
        return np.clip(self.knots.searchsorted(times, side) - 1, 0, len(self.still) - 1)

    def clear_of_standstills(self, times: Array, side: Side) -> Array:
        """Times at which to take rates: within their intervals, and away from a standstill."""
        within = self.intervals(times, side)
        low, high = self.knots[within], self.knots[within + 1]
        room = self.standing[within].T * (high - low) * _CLEARANCE + self._inset
        return np.clip(times, low + room[0], high - room[1])

    def key_times(
        self, progress: MonotoneCurve, times: Array, order: int, side: Side
    ) -> tuple[Array, Jet]:
        """The key time that a progress has reached at each time, and the jet to take rates at."""
        distances = progress.jet(times, order, side)
        exact = self.distances.inverse(distances[0])
        if not order:
            return exact, [exact]
        # Near a stop the distance rounds to the stop's own, but the rates are those of this run.
        inside = exact + progress.inward_signs(times, distances[0], side) * self._inset
        return exact, self.jet_at(inside, distances[1:], side)

    def jet_at(self, times: Array, rates: Jet, side: Side) -> Jet:
        """The jet of key time, given the rates at which distance grows there."""
        times = self.clear_of_standstills(times, side)
        return jets.invert(times, self._speed_jet(times, len(rates) - 1, side), rates)

    @cached_property
    def grid(self) -> Array:
        """Key times that lie close together wherever the course turns, or its keys change pace.

        Where the keys go slowly, a slight turn is a tight one, and shows in their pace alone.
        """
        velocities = self.velocities
        if velocities is None:
            return subdivided(self.knots, self._probes)

        def turns_much(starts: Array, ends: Array) -> Flags:
            sides: tuple[tuple[Array, Side], ...] = ((starts, "right"), (ends, "left"))
            first, last = (
                velocities(self.clear_of_standstills(t, side), 0, side)[0] for t, side in sides
            )
            slower, faster = np.sort([lengths(first), lengths(last)], axis=0)
            changes = (angle_between(first, last) > _FINEST_TURN) | (faster > _FINEST_GAIN * slower)
            return changes & ~self.still[self.intervals(starts, "right")]

        return refined(subdivided(self.knots, self._probes), turns_much, 24)

    def _speed_jet(self, times: Array, order: int, side: Side) -> Jet:
        still = self.still[self.intervals(times, side)]
        if self.velocities is None or still.all():
            return jets.constant(np.ones(len(times)), order)
        velocity = self.velocities(times, order, side)
        still = still | ~velocity[0].any(axis=1)
        steady = jets.constant(np.eye(velocity[0].shape[1])[:1], order)
        return jets.length(
            [np.where(still[:, None], a, b) for a, b in zip(steady, velocity, strict=True)]
        )

    def _speeds(self, starts: Array, spans: Array, fractions: Array) -> Array:
        assert self.velocities is not None
        times = starts[:, None] + spans[:, None] * fractions
        return lengths(self.velocities(times.ravel(), 0, "right")[0]).reshape(times.shape)

    def _reversals(self) -> Array:
        """Where it stops between keys and goes back the way it came."""
        assert self.velocities is not None
        times = self.knots[:-1, None] + np.diff(self.knots)[:, None] * np.linspace(
            1e-4, 1 - 1e-4, self._probes
        )
        rates = self.velocities(times.ravel(), 0, "right")[0].reshape(*times.shape, -1)
        rows, columns = np.nonzero(dot(rates[:, :-1], rates[:, 1:]) < 0)
        low, high, heading = times[rows, columns], times[rows, columns + 1], rates[rows, columns]
        if not len(rows):
            return low
        for _ in range(50):
            middle = (low + high) / 2
            onward = dot(self.velocities(middle, 0, "right")[0], heading) > 0
            low, high = np.where(onward, middle, low), np.where(onward, high, middle)
        speeds = lengths(self.velocities(low, 0, "right")[0])
        return low[speeds <= _STANDING / 2 * lengths(rates[rows]).max(axis=1)]

    def _measured(self) -> MonotoneCurve:
        """Speed is fitted by a polynomial in each piece, halved until that is accurate."""

        def slopes(starts: Array, ends: Array) -> Array:
            points = self._speeds(starts, ends - starts, _NODES) @ _TO_POINTS
            points[self.still[self.intervals(starts, "right")]] = 1.0
            return points

        def inaccurate(starts: Array, ends: Array) -> Flags:
            true = self._speeds(starts, ends - starts, _CHECKS)
            errors = np.abs(slopes(starts, ends) @ bernstein(len(_NODES) - 1, _CHECKS) - true)
            return (errors.max(axis=1) > _ACCURACY * true.max(axis=1)) & ~self.still[
                self.intervals(starts, "right")
            ]

        grid = refined(self.knots, inaccurate, 20)
        return MonotoneCurve.integral(grid, slopes(grid[:-1], grid[1:]))
