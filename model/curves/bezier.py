"""One Bezier curve of any degree. Control points have the shape (..., degree + 1, dimensions)."""

from functools import cache
from math import comb

import numpy as np

from ..arrays import Array
from ..errors import WeldlineError

MAX_DEGREE = 256
_FEW_FRACTIONS = 40


def checked_degree(degree: int) -> int:
    """A degree that a segment may have, or an error."""
    if isinstance(degree, np.ndarray) or degree not in range(1, MAX_DEGREE + 1):
        raise WeldlineError(f"the degree must be a whole number from 1 to {MAX_DEGREE}")
    return int(degree)


def casteljau(points: Array, fraction: float) -> list[Array]:
    """De Casteljau's algorithm: each level, from the control points to the curve's point."""
    levels = [points]
    while len(points) > 1:
        points = points[:-1] + fraction * (points[1:] - points[:-1])
        levels.append(points)
    return levels


def split(points: Array, fraction: float) -> tuple[Array, Array]:
    """The control points of the two curves into which a fraction from 0 to 1 cuts this one."""
    levels = casteljau(points, fraction)
    return np.array([level[0] for level in levels]), np.array([level[-1] for level in levels[::-1]])


def bernstein(degree: int, fractions: Array) -> Array:
    """The Bernstein basis at some fractions, with a row for each control point."""
    if not fractions.ndim:
        u = float(fractions)
        terms = enumerate(_binomials(degree))
        return np.array([ways * u**k * (1 - u) ** (degree - k) for k, ways in terms])
    if len(fractions) <= _FEW_FRACTIONS:
        # The same products in the same order, in fewer calls of numpy.
        powers = np.empty((2, degree + 1, len(fractions)))
        powers[:, 0], powers[0, 1:], powers[1, 1:] = 1.0, fractions, 1.0 - fractions
        np.multiply.accumulate(powers, axis=1, out=powers)
        return powers[0] * powers[1, ::-1] * np.array(_binomials(degree))[:, None]
    weights = np.empty((degree + 1, len(fractions)))
    weights[0], weights[1:2] = 1.0, fractions
    for index in range(1, degree):
        np.multiply(weights[index], fractions, out=weights[index + 1])
    remainders = 1.0 - fractions
    for index in range(degree - 1, -1, -1):
        # The first row holds the rising powers of the remainders, and ends as the highest.
        weights[0] *= remainders
        if index:
            weights[index] *= weights[0]
    weights[1:-1] *= np.array(_binomials(degree))[1:-1, None]
    return weights


@cache
def _binomials(degree: int) -> list[float]:
    return [float(comb(degree, k)) for k in range(degree + 1)]


@cache
def to_powers(degree: int) -> Array:
    """The matrix that takes control points to the coefficients of 1, u, u² and so on."""
    span = range(degree + 1)
    return np.array(
        [[comb(degree, k) * comb(k, j) * (-1.0) ** (k + j) for j in span] for k in span]
    )


def at_degree(points: Array, degree: int) -> Array:
    """The same curve at a higher degree, or the least-squares fit to its points at a lower one."""
    present = points.shape[-2] - 1
    if degree == present:
        return points
    if degree > present:
        return _elevation(present, degree) @ points
    return np.linalg.pinv(_elevation(degree, present)) @ points


@cache
def _elevation(low: int, high: int) -> Array:
    """The matrix of degree elevation, which acts on control points."""
    matrix = np.zeros((high + 1, low + 1))
    for column in range(low + 1):
        for extra in range(high - low + 1):
            row = column + extra
            matrix[row, column] = comb(low, column) * comb(high - low, extra) / comb(high, row)
    return matrix
