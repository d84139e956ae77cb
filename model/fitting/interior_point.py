"""Least squares in three dimensions, subject to some vectors staying within balls.

The problem is convex. It is solved by a primal-dual interior-point method (Nocedal and Wright,
Numerical Optimization, chapter 19), whose start need not satisfy the constraints.
"""

from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, dot
from ..runtime.jobs import stop_if_cancelled

_MOST_STEPS = 60  # 15 to 20 are usual
_CENTRING = 0.2  # each step aims at this share of the present duality gap
# The gap for each constraint, where an error of 1 is as much as is allowed. From a first gap of
# under 100, the steps stall when the solution has large errors.
_FIRST_GAP, _SMALL_GAP = 1e4, 1e-5
_TO_BOUNDARY = 0.99  # the share of the way to zero that a slack or a multiplier may go in a step


class Affine(NamedTuple):
    """The vectors `offsets + matrix @ x`, for a sparse matrix and unknown vectors `x`."""

    matrix: Any
    offsets: Array

    def at(self, x: Array) -> Array:
        """The vectors for given unknowns."""
        return self.offsets + self.matrix @ x


def least_squares_within(errors: Affine, bounded: Affine, radii: Array) -> Array:
    """The unknowns with the least squared `errors` that keep each `bounded` within its radius.

    If there are none, the last attempt is returned, so the caller must check the result.
    """
    from scipy import sparse  # Slow to import, and most exports never need it.
    from scipy.sparse.linalg import spsolve

    x = np.zeros((errors.matrix.shape[1], 3))
    normal, by_axis = errors.matrix.T @ errors.matrix, sparse.kron(bounded.matrix, np.eye(3), "csr")
    count = len(radii)
    layout = np.arange(3 * count), np.arange(0, 3 * count + 1, 3)
    slacks = np.maximum(radii**2 - dot(bounded.offsets, bounded.offsets), 0.02) / 2
    multipliers = _FIRST_GAP / slacks
    for _ in range(_MOST_STEPS):
        stop_if_cancelled()
        vectors, gap = bounded.at(x), float(slacks @ multipliers) / count
        excess = (dot(vectors, vectors) - radii**2) / 2
        if gap < _SMALL_GAP and excess.max() <= 0:
            break
        jacobian = sparse.csr_array((vectors.ravel(), *layout)) @ by_axis
        stiffness = multipliers / slacks
        pull = _CENTRING * max(gap, _SMALL_GAP) / slacks + stiffness * excess
        curvature = normal + bounded.matrix.T @ (bounded.matrix * multipliers[:, None])
        hessian = sparse.kron(curvature, np.eye(3)) + jacobian.T @ (jacobian * stiffness[:, None])
        gradient = (errors.matrix.T @ errors.at(x)).ravel() + jacobian.T @ (multipliers + pull)
        step = spsolve(hessian.tocsc(), -gradient)
        rise = jacobian @ step
        slack_step, multiplier_step = -slacks - excess - rise, pull + stiffness * rise
        share = _longest_share(slacks, slack_step)
        x, slacks = x + share * step.reshape(-1, 3), slacks + share * slack_step
        multipliers = multipliers + _longest_share(multipliers, multiplier_step) * multiplier_step
    return x


def _longest_share(values: Array, step: Array) -> float:
    """How much of a step keeps all the values above zero."""
    return _TO_BOUNDARY / max(float((-step / values).max()), _TO_BOUNDARY)
