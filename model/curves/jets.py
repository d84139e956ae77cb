"""Taylor-mode automatic differentiation in time.

A jet is a list of a value and its derivatives. A formula that is written on jets gives exact rates
along with its value, up to the third derivative.
"""

from collections.abc import Callable, Sequence
from math import comb
from operator import mul

import numpy as np

from ..arrays import Array, dot

Jet = list[Array]
MAX_JET_ORDER = 3


def constant(value: Array, order: int) -> Jet:
    """The jet of a value that does not change."""
    return [value] + [np.zeros_like(value)] * order if order else [value]


def product(multiply: Callable[[Array, Array], Array], a: Jet, b: Jet) -> Jet:
    """The jet of a product that is linear in both factors, by Leibniz's rule."""
    jet = [multiply(a[0], b[0])]
    if len(a) == 1:
        return jet
    for order in range(1, len(a)):
        total = multiply(a[0], b[order])
        for part in range(1, order + 1):
            term = multiply(a[part], b[order - part])
            total = total + (term if part == order else comb(order, part) * term)
        jet.append(total)
    return jet


def scaled(factors: Jet, vectors: Jet) -> Jet:
    """The jet of vectors times numbers."""
    return product(mul, [each[..., None] if each.ndim else each for each in factors], vectors)


def added(a: Jet, b: Jet) -> Jet:
    """The jet of a sum."""
    return [x + y for x, y in zip(a, b, strict=True)]


def compose(outer: Sequence[Array], inner: Jet) -> Jet:
    """The jet of f(g(t)), by Faà di Bruno's formula.

    `inner` is the jet of g, and `outer` holds f and its derivatives, taken at `inner[0]`.
    """
    jet = [outer[0]]
    if len(inner) > 1:
        jet.append(outer[1] * inner[1])
    if len(inner) > 2:
        jet.append(outer[2] * inner[1] ** 2 + outer[1] * inner[2])
    if len(inner) > 3:
        mixed = 3 * outer[2] * inner[1] * inner[2]
        jet.append(outer[3] * inner[1] ** 2 * inner[1] + mixed + outer[1] * inner[3])
    if len(inner) > 4:
        # The derivative, f'(g) g', is a product with one order less.
        jet += product(np.multiply, compose(outer[1:], inner[:-1]), inner[1:])[3:]
    return jet


def compose_vectors(vectors: Jet, inner: Jet) -> Jet:
    """Like `compose`, for an outer function that gives vectors."""
    return compose(vectors, [part[..., None] for part in inner])


def invert(values: Array, slopes: Jet, rates: Jet) -> Jet:
    """The jet of x(t), given x, the derivatives of some f at x, and those of f(x(t)) in time.

    Those are `values`, `slopes` and `rates`. The first slope must not be zero.
    """
    jet = [values]
    for order, rate in enumerate(rates, start=1):
        others = compose([values, *slopes], [*jet, np.zeros_like(rate)])[order]
        jet.append((rate - others) / slopes[0])
    return jet


def length(vectors: Jet) -> Jet:
    """The jet of the length of vectors, which must not be zero."""
    return power(product(dot, vectors, vectors), 0.5)


def normalised(vectors: Jet) -> Jet:
    """The jet of the direction of vectors, which must not be zero."""
    return scaled(power(product(dot, vectors, vectors), -0.5), vectors)


def power(values: Jet, exponent: float) -> Jet:
    """The jet of a power of numbers, which must be more than zero."""
    powers = [np.sqrt(values[0]) ** (2 * exponent)]  # numpy is quick at whole exponents.
    for order in range(1, len(values)):
        powers.append(powers[-1] * (exponent + 1 - order) / values[0])
    return compose(powers, values)
