"""Quaternion algebra on jets, and the angular rates that follow from it."""

from math import factorial
from typing import Any

import numpy as np
from numpy.polynomial.polynomial import polyder

from ..arrays import Array, cross, dot
from ..curves import jets
from ..curves.jets import MAX_JET_ORDER, Jet
from . import quaternion

# The closed forms below cancel badly for small turns, where these series take over.
_SINE_SERIES = [(-1) ** k / (2 ** (2 * k + 1) * factorial(2 * k + 1)) for k in range(11)]
_ARC_SERIES = 2 * np.cumprod([1.0, *(k / (2 * k + 1) for k in range(1, 19))])
# So many terms of each derivative reach the last digit.
_SINE_DERIVATIVES = np.array([polyder(_SINE_SERIES, k)[:8] for k in range(MAX_JET_ORDER + 1)])
_ARC_DERIVATIVES = np.array([polyder(_ARC_SERIES, k, -1)[:16] for k in range(MAX_JET_ORDER + 1)])
_SMALL_SQUARE, _NEAR_ONE = 4.0, 0.85


def multiply(a: Jet, b: Jet) -> Jet:
    """The jet of a product of quaternions."""
    return jets.product(quaternion.multiply, a, b)


def conjugate(q: Jet) -> Jet:
    """The jet of the conjugate, which for a unit quaternion is the inverse rotation."""
    return [quaternion.conjugate(part) for part in q]


def rotate(q: Jet, points: Jet) -> Jet:
    """The jet of moving points that are turned by a changing rotation."""
    pure = [quaternion.join(0.0, part) for part in points]
    return [part[..., 1:] for part in multiply(multiply(q, pure), conjugate(q))]


def aligning(source: Jet, target: Jet) -> Jet:
    """The jet of the least rotation from one unit vector to another, which is not its opposite."""
    cosines, axes = jets.product(dot, source, target), jets.product(cross, source, target)
    return jets.normalised(list(map(quaternion.join, [cosines[0] + 1, *cosines[1:]], axes)))


def from_turn(turn: Jet) -> Jet:
    """The jet of the exponential map: from a rotation vector to a quaternion."""
    cosines, sines = half_angle(jets.product(dot, turn, turn))
    return list(map(quaternion.join, cosines, jets.scaled(sines, turn)))


def half_angle(squares: Jet) -> tuple[Jet, Jet]:
    """The jets of cos(a / 2) and sin(a / 2) / a, from a squared, in which they are smooth at 0."""
    cosines, sines = ([each] for each in quaternion.half_angle(squares[0]))
    if len(squares) == 1:
        return cosines, sines
    large, small = squares[0] > _SMALL_SQUARE, np.minimum(squares[0], _SMALL_SQUARE)
    for order, sine in enumerate(_sums(_SINE_DERIVATIVES[1 : len(squares)], small), start=1):
        cosines.append(-sines[-1] / 4)
        if np.count_nonzero(large):
            closed = cosines[order - 1] / 2 - (2 * order - 1) * sines[-1]
            sine = np.where(large, closed / (2 * np.maximum(squares[0], _SMALL_SQUARE)), sine)
        sines.append(sine)
    return jets.compose(cosines, squares), jets.compose(sines, squares)


def to_turn(q: Jet) -> Jet:
    """The jet of the logarithm: from a unit quaternion to a rotation vector.

    The quaternion's sign counts, so the angle may be anything short of a whole turn.
    """
    w = q[0][..., 0]
    near = w > _NEAR_ONE
    sine_squares = np.where(near, 1.0, dot(q[0][..., 1:], q[0][..., 1:]))
    # angle / sin(angle / 2), with its derivatives in w.
    sines = np.sqrt(sine_squares)
    closed = [2 * np.arctan2(sines, w) / sines]
    for order in range(len(q) - 1):
        earlier = order**2 * closed[-2] if order else -2.0
        closed.append(((2 * order + 1) * w * closed[-1] + earlier) / sine_squares)
    factors = np.array(closed)
    if np.count_nonzero(near):
        factors = np.where(near, _sums(_ARC_DERIVATIVES[: len(q)], 1 - w), factors)
    scale = jets.compose(list(factors), [part[..., 0] for part in q])
    return jets.scaled(scale, [part[..., 1:] for part in q])


def _sums(series: Any, x: Array) -> Array:
    """Some power series at each x, by Estrin's scheme, which takes few calls of numpy."""
    terms = series.T.reshape(*series.T.shape, *[1] * x.ndim)
    while len(terms) > 1:
        pairs = terms[1::2] * x
        pairs += terms[::2]
        terms, x = pairs, x * x
    return terms[0]


def steady_turn(turns: Array, fractions: Array, paces: Array, order: int) -> Jet:
    """The jet of a spin at a constant rate, `fractions` of the way through the vectors `turns`.

    `paces` are the shares of those turns that pass in a second.
    """
    jet = [quaternion.from_turn(turns * fractions[..., None])]
    half_rate = quaternion.join(0.0, turns * (paces[..., None] / 2))
    for _ in range(order):
        jet.append(quaternion.multiply(half_rate, jet[-1]))
    return jet


def angular_rates(q: Jet) -> Jet:
    """The angular velocity in the world, 2 q' q*, and its derivatives."""
    return [angular_rate(q, order) for order in range(1, len(q))]


def body_rates(q: Jet) -> Jet:
    """The angular velocity in the object's own frame, 2 q* q', and its derivatives."""
    return [-rate for rate in angular_rates(conjugate(q))]


def angular_rate(q: Jet, order: int) -> Array:
    """The angular velocity (order 1), acceleration (2) or jerk (3) in the world.

    Of the terms that Leibniz's rule gives, q' q'* is real, and q' q''* cancels one q'' q'*.
    """
    product = quaternion.multiply(q[order], quaternion.conjugate(q[0]))
    if order == 3:
        product += quaternion.multiply(q[2], quaternion.conjugate(q[1]))
    return 2 * product[..., 1:]


def with_rates(q: Array, velocity: Array, acceleration: Array) -> Jet:
    """The jet of an orientation that has these angular rates in the world."""
    spin, spin_rate = quaternion.join(0.0, velocity / 2), quaternion.join(0.0, acceleration / 2)
    first = quaternion.multiply(spin, q)
    return [q, first, quaternion.multiply(spin_rate, q) + quaternion.multiply(spin, first)]
