"""The quickest flight through waypoints within limits, as a few polynomial pieces of degree 7.

The unknowns are each piece's duration and end jerks, and the rates where two pieces meet. A
logarithmic barrier holds the limits at sample points, and its weight falls from round to round: an
interior-point method. Each step is a damped Gauss-Newton step, from one banded solve. It finds a
local optimum. The constants are empirical, and decide only how near it comes.
"""

from dataclasses import dataclass
from math import perm

import numpy as np

from ..arrays import Array, Flags, Indices, group_ranks, lengths
from ..curves.bezier import bernstein
from ..curves.least_snap import DEGREE, POINTS_FROM_ENDS
from ..runtime.jobs import report_progress
from .settings import Limit

# For each round: the barrier's weight as a share of a piece's time, the samples in a piece, and the
# most steps. The first rounds find the shape, and the last only press it against the limits.
_ROUNDS = (0.2, 17, 30), (0.05, 25, 15), (0.012, 33, 10), (0.003, 49, 10), (0.001, 81, 10)
_STEP_SIZES = 0.5 ** np.arange(12)
_DAMPING = 1e-7
_SHORTEST = 0.02  # of its first duration; with no limit on acceleration a piece would vanish
_MOST_SPLITS = 4  # of a leg; twelve would gain only another 0.2%
_WORTH_A_SPLIT = 1.003  # how many times as quick more pieces must be
# A piece's rows: its start's position, velocity and acceleration, both its jerks, and then the
# same three of its end. Its unknowns are these, with its duration's logarithm before the end's.
_ORDERS = np.array([0, 1, 2, 3, 3, 0, 1, 2])
_POINTS = POINTS_FROM_ENDS[:, [0, 1, 2, 3, 7, 4, 5, 6]]
_START_JERK, _END_JERK = slice(9, 12), slice(12, 15)
_TIME, _PER_PIECE, _TOUCHED = 15, 16, 25


@dataclass(frozen=True)
class Flight:
    """Pieces of degree 7 that join with continuous acceleration."""

    durations: Array
    # For each joint: its position, velocity and acceleration, and the next piece's two jerks.
    joints: Array
    waypoints: Indices  # the joint at each waypoint

    def ends(self) -> Array:
        """The rows of each piece, from its own start, as if it lasted one second."""
        rows = np.concatenate([self.joints[:-1], self.joints[1:, :3]], axis=1)
        rows[:, _ORDERS == 0] -= self.joints[:-1, :1]
        return rows * (self.durations[:, None] ** _ORDERS)[..., None]

    def offsets(self) -> Array:
        """Each piece's control points, from its start."""
        return _POINTS @ self.ends()

    def slowed(self, factor: float) -> "Flight":
        """The same path, `factor` times as slowly."""
        joints = self.joints / factor ** _ORDERS[:5, None]
        return Flight(self.durations * factor, joints, self.waypoints)

    def split(self, counts: Indices) -> "Flight":
        """The same motion, with each piece cut into so many equal ones."""
        pieces, ranks = group_ranks(counts)
        ends, durations = self.ends()[pieces], self.durations[pieces]
        fractions = [(ranks + late) / counts[pieces] for late in (0, 0, 0, 0, 1)]
        rows = [
            np.einsum("pr,pra->pa", _basis(order, at), ends) / durations[:, None] ** order
            for order, at in zip(_ORDERS, fractions, strict=False)
        ]
        rows[0] += self.joints[pieces, 0]
        joints = np.concatenate([np.stack(rows, axis=1), self.joints[-1:]])
        firsts = np.append(0, counts.cumsum())
        joints[firsts, :3] = self.joints[:, :3]
        return Flight(durations / counts[pieces], joints, firsts[self.waypoints])

    def excess(self, limits: list[Limit]) -> float:
        """How many times as slowly it must go to keep the limits, to about five digits."""
        fractions, ends = np.linspace(0, 1, 513), self.ends()
        peaks = (lengths(_basis(each.order, fractions) @ ends).max(axis=1) for each in limits)
        return max(
            float(each.stretch_for(peak / self.durations**each.order).max())
            for each, peak in zip(limits, peaks, strict=True)
        )


def quickest_flight(
    points: Array, resting: Flags, limits: list[Limit], spare: int, c3: bool = False
) -> Flight:
    """A flight that stops at the `resting` points. No two in a row may be the same.

    It has a piece for each leg, and up to `spare` more where they gain most. With `c3`, its
    jerk is continuous too, which takes a little longer.
    """
    chords = np.diff(points, axis=0)
    by_limit = {x.order: (lengths(chords) / x.most) ** (1 / x.order) * x.order for x in limits}
    alone = np.max(list(by_limit.values()), axis=0)
    slopes, joints = chords / alone[:, None], np.zeros((len(points), 5, 3))
    slower, faster = np.sort([lengths(slopes[:-1]), lengths(slopes[1:])], axis=0)
    joints[:, 0] = points
    joints[1:-1, 1] = (slopes[:-1] + slopes[1:]) / 2 * (slower / faster * ~resting[1:-1])[:, None]
    flight = _optimised(Flight(alone, joints, np.arange(len(points))), resting, limits, c3)
    if not spare:
        return flight
    # Long legs gain most, and those that take much longer than their top speed needs.
    gains = flight.durations * (flight.durations - by_limit.get(1, 0))
    offers = (gains[:, None] / np.arange(1, _MOST_SPLITS) ** 3).ravel()
    taken = np.argsort(-offers, kind="stable")[:spare]
    counts = 1 + np.bincount(taken // (_MOST_SPLITS - 1), minlength=len(chords))
    finer = _optimised(flight.split(counts), resting, limits, c3)
    return finer if finer.durations.sum() * _WORTH_A_SPLIT < flight.durations.sum() else flight


def _optimised(flight: Flight, resting: Flags, limits: list[Limit], c3: bool) -> Flight:
    shortest = _SHORTEST * flight.durations * flight.excess(limits)
    for done, (weight, samples, steps) in enumerate(_ROUNDS):
        report_progress(done / len(_ROUNDS))
        # New samples may find peaks that lay between the old ones.
        flight = flight.slowed(max(flight.excess(limits) * (1 + weight / 2), done > 0))
        barrier = _Barrier(flight, _unknowns(flight, resting, c3), limits, samples, shortest)
        for _ in range(steps):
            if (better := barrier.improved(flight, weight)) is None:
                break
            flight = better
    return flight.slowed(flight.excess(limits))


def _unknowns(flight: Flight, resting: Flags, c3: bool) -> tuple[Flags, Indices]:
    """Which of all the joints' numbers may change, and the place among them of each piece's own."""
    free = np.ones((len(flight.joints), _PER_PIECE), bool)
    free[flight.waypoints, :3] = False
    free[flight.waypoints[resting], :9] = free[-1, 9:] = False
    places = _PER_PIECE * np.arange(len(flight.durations))[:, None] + np.arange(_TOUCHED)
    if c3:  # A piece ends with the jerk that the next one starts with.
        free[:, _END_JERK], free[-1, _START_JERK] = False, True
        places[:, _END_JERK] = places[:, _START_JERK] + _PER_PIECE
    return free.ravel(), places


def _basis(order: int, fractions: Array) -> Array:
    """Takes a piece's `ends` to its derivative of some order, at these fractions of it."""
    points = perm(DEGREE, order) * np.diff(_POINTS, order, axis=0)
    return bernstein(DEGREE - order, fractions).T @ points


class _Barrier:
    """The flight's time, plus a cost that grows without bound as any sample nears its limit."""

    def __init__(
        self,
        flight: Flight,
        unknowns: tuple[Flags, Indices],
        limits: list[Limit],
        samples: int,
        shortest: Array,
    ) -> None:
        # Closer towards the ends, where a polynomial swings most between samples.
        even = np.linspace(0, 1, samples)
        fractions = 0.6 * np.sin(even * np.pi / 2) ** 2 + 0.4 * even
        self._basis = np.vstack([_basis(each.order, fractions) / each.most for each in limits])
        self._orders = np.repeat([each.order for each in limits], samples)
        self._shortest, self._usual = shortest, flight.durations / samples / 2
        self._free, self._places = unknowns

    def _shares(self, flight: Flight) -> Array:
        """Each limited derivative over its limit, by piece, sample and axis."""
        return self._basis @ flight.ends() / (flight.durations[:, None] ** self._orders)[..., None]

    def _cost(self, flight: Flight, weight: float) -> float:
        shares = self._shares(flight)
        room = 1 - np.einsum("lsa,lsa->ls", shares, shares)
        if not room.min() > 0:
            return np.inf
        time = flight.durations + self._shortest**2 / flight.durations
        return float(time.sum() - weight * self._usual @ np.log(room).sum(axis=1))

    def improved(self, flight: Flight, weight: float) -> Flight | None:
        """The flight after one step, or None if no step is worth taking."""
        step, gain = self._newton_step(flight, weight)
        if gain < 0.01 * weight * flight.durations.sum():
            return None
        cost = self._cost(flight, weight)
        for size in _STEP_SIZES / max(1.0, np.abs(step[:, -1]).max()):
            durations = flight.durations * np.exp(size * step[:-1, -1])
            joints = flight.joints + size * step[:, :-1].reshape(-1, 5, 3)
            moved = Flight(durations, joints, flight.waypoints)
            if self._cost(moved, weight) < cost - 0.2 * size * gain:
                return moved
        return None

    def _newton_step(self, flight: Flight, weight: float) -> tuple[Array, float]:
        """The step for each joint's unknowns, and the fall in cost that its slope promises."""
        from scipy.linalg import solveh_banded  # It is slow to import.

        pieces, durations = len(flight.durations), flight.durations[:, None]
        shares, slower = self._shares(flight), durations**-self._orders
        # How each sample changes with the rates at both ends, and with the duration's logarithm.
        by_rate = self._basis * slower[..., None] * (durations**_ORDERS)[:, None]
        powers = _ORDERS - self._orders[:, None]
        by_time = (self._basis * powers) @ flight.ends() * slower[..., None]
        bent = (self._basis * powers**2) @ flight.ends() * slower[..., None]
        inverse = 2 / (1 - np.einsum("lsa,lsa->ls", shares, shares))
        pull = inverse * weight * self._usual[:, None]
        # Half the gradient of each sample's squared length.
        outward = np.einsum("lsr,lsa->lsra", by_rate, shares).reshape(pieces, -1, _TOUCHED - 1)
        outward = np.insert(outward, _TIME, np.einsum("lsa,lsa->ls", shares, by_time), axis=2)
        gradient = (pull[:, None] @ outward)[:, 0]
        hessian = outward.mT @ (outward * (pull * inverse)[..., None])
        pulled, rates = (by_rate * pull[..., None]).mT, np.delete(np.arange(_TOUCHED), _TIME)
        for axis in range(3):
            hessian[:, rates[axis::3, None], rates[axis::3]] += pulled @ by_rate
        mixed = (pulled @ by_time).reshape(pieces, _TOUCHED - 1)
        hessian[:, _TIME, rates] += mixed
        hessian[:, rates, _TIME] += mixed
        brevity = self._shortest**2 / flight.durations
        hessian[:, _TIME, _TIME] += flight.durations + brevity
        hessian[:, _TIME, _TIME] += np.einsum("ls,lsa,lsa->l", pull, by_time, by_time)
        hessian[:, _TIME, _TIME] += np.einsum("ls,lsa,lsa->l", pull, shares, bent).clip(0)
        gradient[:, _TIME] += flight.durations - brevity

        free, places = self._free, self._places
        hessian *= free[places][:, None] * free[places][..., None]
        slope = np.bincount(places.ravel(), gradient.ravel(), len(free)) * free
        rows, columns = np.tril_indices(_TOUCHED)
        offsets, width = np.abs(places[0, rows] - places[0, columns]), places[0].max() + 1
        cells = (offsets * len(free) + np.minimum(places[:, rows], places[:, columns])).ravel()
        bands = np.bincount(cells, hessian[:, rows, columns].ravel(), width * len(free))
        bands = bands.reshape(width, -1)
        bands[0] = bands[0] * (1 + _DAMPING) + ~free
        step = -solveh_banded(bands, slope, lower=True)
        gain, by_joint = float(-step @ slope), step.reshape(-1, _PER_PIECE)
        by_joint[:-1, _END_JERK] = step[places[:, _END_JERK]]
        return by_joint, gain
