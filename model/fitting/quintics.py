"""Least squares over quintics that share a value, a velocity and an acceleration at each key."""

import numpy as np
from numpy.polynomial.polynomial import polyder, polyval

from ..arrays import Array, Flags, Indices
from .ring import solve_ring

# The powers of x, from -1 to 1 across a segment, in what each of its six end conditions adds.
_BASIS = np.linalg.inv(
    [polyval(end, polyder(np.eye(6), order)) for end in (-1, 1) for order in range(3)]
).T
_ORDERS = np.array([0, 1, 2, 0, 1, 2])
# Holds an unknown that the points leave undecided, to within rounding, where it is.
_DAMPING = 1e-13


class Quintics:
    """A state has a row per key: its value, velocity and acceleration, in any dimension."""

    def __init__(self, knots: Array, owners: Indices, times: Array, weights: Array) -> None:
        """`owners` are the segments of the points at `times`, in rising order."""
        self._owners, self._weights = owners, weights
        self._starts = np.flatnonzero(np.diff(owners, prepend=-1))
        self._segments = owners[self._starts]
        halves = np.diff(knots) / 2
        self._scales = halves[:, None] ** _ORDERS
        self._x = (times - knots[owners]) / halves[owners] - 1

        moments = self._moments(weights, 11)
        products = _BASIS @ moments[:, np.add.outer(range(6), range(6))] @ _BASIS.T
        self._blocks = products * self._scales[:, :, None] * self._scales[:, None]

    def values(self, state: Array, chords: Array) -> Array:
        """At the points, where each segment's far value is raised by its chord."""
        ends = np.concatenate([state[:-1], state[1:]], axis=1)
        ends[:, 3] += chords
        powers = (_BASIS.T @ (ends * self._scales[..., None])).transpose(1, 2, 0)
        total = powers[5].take(self._owners, axis=1)
        for power in powers[4::-1]:
            total *= self._x
            total += power.take(self._owners, axis=1)
        return total.T

    def correction(self, misses: Array, free: Flags, loop: bool) -> Array:
        """The change of the `free` entries of a state that best makes up for the misses."""
        moments = np.stack([self._moments(row * self._weights, 6) for row in misses.T], axis=2)
        pulls = _BASIS @ moments * self._scales[..., None]
        own = _at_keys(self._blocks[:, :3, :3], self._blocks[:, 3:, 3:], loop)
        totals = _at_keys(pulls[:, :3], pulls[:, 3:], loop)
        links = np.zeros_like(own)
        links[: len(pulls)] = self._blocks[:, :3, 3:]

        # A unit diagonal makes long and short segments alike; a zero scale takes an entry out.
        free, diagonal = free[: len(own)], own.diagonal(axis1=1, axis2=2)
        scales = (free / np.sqrt(np.where(free, diagonal, 1.0)))[..., None]
        own = own * scales * scales.mT + np.eye(3) * np.where(free, _DAMPING, 1.0)[..., None]
        links *= scales * np.roll(scales, -1, axis=0).mT
        change = solve_ring(own, links, totals * scales) * scales
        return np.concatenate([change, change[:1]]) if loop else change

    def _moments(self, terms: Array, count: int) -> Array:
        """Each segment's sums of the terms times the first powers of x."""
        sums = np.zeros((len(self._scales), count))
        for power in range(count):
            sums[self._segments, power] = np.add.reduceat(terms, self._starts)
            terms = terms * self._x
        return sums


def _at_keys(leading: Array, trailing: Array, loop: bool) -> Array:
    """Add up what the segments on both sides give each key. A loop's two ends are one."""
    if not loop:
        blank = np.zeros_like(leading[:1])
        leading, trailing = np.concatenate([leading, blank]), np.concatenate([trailing, blank])
    return leading + np.roll(trailing, 1, axis=0)
