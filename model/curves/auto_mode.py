"""The `auto` rule: a velocity and an acceleration for each key, from two keys on each side.

They are those of the quartic through the five keys, held near those of the parabola through three.
Only lengths are limited, never components, so no axis is favoured. The limits are tight where keys
lie on a line, and open as the keys leave it.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, dot, lengths, ratio
from .blocks import wide_product
from .neighbours import Neighbours, parabola_shares
from .track import IN, OUT

# Empirical limits, as multiples of the slower chord's speed and of that over its duration.
# The first of each holds on a line, where a quintic must not turn back, and the second in a bend.
SPEED_LIMITS = (1.8, 7.0)
ACCELERATION_LIMITS = (6.0, 24.0)
# How much longer than its chords a track may be. Rotations promise a short route; a path has
# more room, which it needs to round a hairpin gently. The bound is loose: a search finds no
# rotation that comes within 0.01 of it.
DETOUR_LIMIT, ROTATION_DETOUR_LIMIT = 0.6, 0.2

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(10)
_U = (_NODES + 1) / 2
# One end's part of a quintic's velocity: the weights of the chord, velocity and acceleration.
_PART = np.array([15 * _U**2, 1 + 2 * _U - 15 * _U**2, _U - 2.5 * _U**2]) * (1 - _U) ** 2
_WEIGHTED_PART = (_PART[:, None] * _PART * (_WEIGHTS / 2) ** 2).reshape(9, -1).T.copy()
_SIGNS = np.array([-1.0, 1.0])
# These have a row for the velocity and one for the acceleration.
_ON_A_LINE, _IN_A_BEND = np.array([SPEED_LIMITS, ACCELERATION_LIMITS]).T[..., None]
_OPENING, _SPARSE_GAINS = _IN_A_BEND - _ON_A_LINE, np.array([[0.6], [0.4]])
_TINY = 1e-300  # It keeps a quotient of lengths defined, and is lost in the rounding of any other.


class _Factors(NamedTuple):
    """What the times of the keys alone decide. Each has a column for each of the two rates."""

    arriving: Array  # the weight of the slope before a key in the parabola's rates
    leaving: Array  # and that of the slope after it
    from_speeds: Array  # by side too. It turns a chord's speed into the unit of a limit
    from_swerve: Array  # It turns a change of velocity into the most to correct across the bend
    from_bend: Array  # It turns the size of the bend into the most to correct in all


def auto_derivatives(around: Neighbours, detour: float = DETOUR_LIMIT) -> tuple[Array, Array]:
    """The velocity and the acceleration of each key.

    The track may be longer than its chords by the share `detour`. Both rates are worked on side by
    side, by key, rate and component, as a short track's time goes by the number of calls of numpy.
    """
    speeds = lengths(around.slopes)
    directions = ratio(around.slopes, speeds[..., None])
    # The lengths of the difference and of the sum of the two directions give half of the turn.
    halves = lengths(directions[:, :1] + directions[:, 1:] * _SIGNS[:, None]) / 2
    half_turn_sine, half_turn_cosine = halves.T
    turn_sine = 2 * half_turn_sine * half_turn_cosine
    units = speeds.T * around.from_times(_factors).from_speeds
    limits = (_ON_A_LINE + _OPENING * turn_sine) * np.minimum(units[:, IN], units[:, OUT])
    # A key at which the path turns right back is a stop. The 8 starts slowing it at a turn of 166°.
    limits[0] *= np.minimum(1, 8 * half_turn_cosine)

    rates = _no_longer_than(_estimates(around, turn_sine, half_turn_sine), limits)
    rates[:, :1] = around.with_relaxed_ends(rates[:, :1])
    rates *= _detour_scales(around, rates, turn_sine, detour)[1:].T[..., None]
    return rates[:, 0], rates[:, 1]


def _no_longer_than(rates: Array, limits: Array) -> Array:
    """Shorten rates to their limits, which have a row for each of the two rates."""
    sizes = lengths(rates).T + _TINY
    return rates * (np.minimum(sizes, limits) / sizes).T[..., None]


def _estimates(around: Neighbours, turn_sine: Array, half_turn_sine: Array) -> Array:
    """The rates of the parabola through three keys, corrected towards those of the quartic."""
    factors = around.from_times(_factors)
    parabola = factors.arriving * around.slopes[:, :1] + factors.leaving * around.slopes[:, 1:]
    bends = parabola[:, 1]
    before, after = around.beside(bends)
    arriving, leaving = around.from_times(_quartic_weights)
    excess = arriving * (bends - before)[:, None] + leaving * (after - bends)[:, None]
    # A polynomial falls short on a circle with few keys. The empirical 0.6 and 0.4 make up for it.
    excess *= (1 + np.minimum(2 * half_turn_sine**2, 1) * _SPARSE_GAINS).T[..., None]
    # A bend further on must not reach into a straight run, nor a new pace into a steady one.
    speeds, bend_sizes = lengths(parabola).T
    heading = (bends / (bend_sizes + _TINY)[:, None])[:, None]
    along = heading * dot(excess, heading)[..., None]
    across = _no_longer_than(excess - along, turn_sine * speeds * factors.from_swerve)
    return parabola + _no_longer_than(along + across, bend_sizes * factors.from_bend)


def _factors(around: Neighbours) -> _Factors:
    back, forth = durations = around.durations.T
    span, ones = back + forth, np.ones(durations.shape)
    before, after = parabola_shares(around)
    return _Factors(
        np.array([before[:, 0], -2 / span]).T[..., None],
        np.array([after[:, 0], 2 / span]).T[..., None],
        np.array([ones, 1 / durations]),
        np.array([ones[0], 4 / span]),
        np.array([np.minimum(back, forth) / 2, ones[0]]),
    )


def _quartic_weights(around: Neighbours) -> tuple[Array, Array]:
    """What the quartic through five keys adds to the parabola's velocity and acceleration.

    These are the weights of the change of bend from the key before, and of that to the key after.
    Past an end the keys are mirrored through it, so the end has no bend, as a natural cubic's.
    """
    near = np.where(around.present, around.durations, around.durations[:, ::-1])
    earlier, later = around.beside(near)
    back, forth = near[:, IN], near[:, OUT]
    far_back, far_forth = back + earlier[:, IN], forth + later[:, OUT]
    # Newton's divided differences of the third order and the fourth, doubled, for each change.
    fourth = np.array([-1 / (far_back + forth), 1 / (back + far_forth)]) / (far_back + far_forth)
    third, both = fourth * np.array([-far_forth, far_back]), back * forth
    weights = np.array([-0.5 * both * third, (back - forth) * third - both * fourth])
    return weights[:, IN].T[..., None], weights[:, OUT].T[..., None]


def _detour_scales(around: Neighbours, rates: Array, turn_sine: Array, detour: float) -> Array:
    """The factors on each key's chord, velocity and acceleration that keep it from swinging wide.

    A quintic's velocity is the sum of two parts, one for each end, so their lengths bound its own.
    Each key answers for its two parts alone, which keeps the rule local.
    """
    vectors = np.empty((3, *around.slopes.T.shape))  # by kind, component, side and key
    vectors[0], vectors[1:] = around.slopes.T, rates.transpose(1, 2, 0)[:, :, None]
    vectors *= around.from_times(_reaches)
    products = np.einsum("adsk,bdsk->absk", vectors, vectors)
    direct = np.add(*np.sqrt(products[0, 0])) / 2
    # Each key hands its allowance to its neighbours: the tip of a hairpin needs more than its own.
    allowed = direct + np.add(*around.beside(direct)) * (detour / 2)

    scales, full = np.ones((3, len(direct))), _part_lengths(products)
    if len(wide := (full > allowed).nonzero()[0]):
        # In a bend, slowing down is gentler than straightening, so the acceleration gives way last.
        products, direct, allowed = products.take(wide, axis=3), direct[wide], allowed[wide]
        stopped = np.zeros((3, len(wide)))
        stopped[0] = 1.0
        slowed, halfway = stopped.copy(), (direct + allowed) / 2
        slowed[2] = turn_sine[wide]
        reached = _part_lengths(products, slowed)
        if np.count_nonzero(reached > halfway):
            slowed = _towards((stopped, direct), (slowed, reached), products, halfway)
            reached = _part_lengths(products, slowed)
        scales[:, wide] = _towards((slowed, reached), (1.0, full[wide]), products, allowed)
    return scales


def _reaches(around: Neighbours) -> Array:
    """The factors that make distances of a slope, a velocity and an acceleration, on each side."""
    durations = around.durations * around.present
    return np.array([durations.T, durations.T, (durations * durations * _SIGNS).T])[:, None]


def _towards(
    start: tuple[Array, Array], goal: tuple[Array | float, Array], products: Array, allowed: Array
) -> Array:
    """Move scales as far towards a goal as the allowed length permits, by the secant method.

    Both come with their lengths. Length is convex in the scales, so no step overshoots, and three
    steps come close enough.
    """
    (scales, reached), full = start, np.maximum(goal[1], allowed)
    for step in range(3):
        reached = np.minimum(_part_lengths(products, scales) if step else reached, allowed)
        scales = scales + (goal[0] - scales) * ratio(allowed - reached, full - reached, 1.0)
    return scales


def _part_lengths(products: Array, scales: Array | None = None) -> Array:
    """The length that each key answers for, by Gauss-Legendre quadrature.

    `products` are the dot products of its chord, velocity and acceleration on each side.
    """
    if scales is not None:
        products = products * (scales[:, None] * scales)[:, :, None]
    # BLAS rounds a product with a vector by its place in memory, so none is left to it. A key
    # then gets the same digits in an excerpt or a bundle as in its own track.
    speeds = wide_product(_WEIGHTED_PART, products.reshape(9, -1))
    sides = np.add.reduce(np.sqrt(np.abs(speeds, speeds), speeds)).reshape(2, -1)
    return sides[IN] + sides[OUT]
