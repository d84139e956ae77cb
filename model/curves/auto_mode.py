"""The `auto` rule: a velocity and an acceleration for each key, from two keys on each side.

They are those of the quartic through the five keys, held near those of the parabola through three.
Only lengths are limited, never components, so no axis is favoured. The limits are tight where keys
lie on a line, and open as the keys leave it.
"""

import numpy as np

from ..arrays import Array, dot, lengths, ratio, unit
from .neighbours import Neighbours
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
_FIRST, _SECOND = np.triu_indices(3)
_SQUARED_PART = (_PART[_FIRST] * _PART[_SECOND]).T * np.where(_FIRST == _SECOND, 1, 2)
_BLOCK = 2048  # keys, so that the samples of their quadrature stay in the cache


def auto_derivatives(around: Neighbours, detour: float = DETOUR_LIMIT) -> tuple[Array, Array]:
    """The velocity and the acceleration of each key.

    The track may be longer than its chords by the share `detour`.
    """
    speeds, directions = lengths(around.slopes), unit(around.slopes)
    half_turn_cosine = lengths(directions[:, IN] + directions[:, OUT]) / 2
    turn_sine = half_turn_cosine * lengths(directions[:, IN] - directions[:, OUT])
    # A key at which the path turns right back is a stop. The 8 starts slowing it at a turn of 166°.
    top_speeds = np.interp(turn_sine, (0, 1), SPEED_LIMITS) * np.minimum(1, 8 * half_turn_cosine)
    top_speeds *= speeds.min(axis=1)
    top_accelerations = np.interp(turn_sine, (0, 1), ACCELERATION_LIMITS)
    top_accelerations *= (speeds / around.durations).min(axis=1)

    velocities, accelerations = _estimates(around, turn_sine)
    velocities = _no_longer_than(velocities, top_speeds)
    velocities = around.with_relaxed_ends(np.stack([velocities, velocities], axis=1))[:, OUT]
    accelerations = _no_longer_than(accelerations, top_accelerations)
    scales = _detour_scales(around, velocities, accelerations, turn_sine, detour)
    return velocities * scales[:, :1], accelerations * scales[:, 1:]


def _no_longer_than(vectors: Array, limits: Array) -> Array:
    sizes = lengths(vectors)
    return vectors * ratio(np.minimum(sizes, limits), sizes)[:, None]


def _estimates(around: Neighbours, turn_sine: Array) -> tuple[Array, Array]:
    """The rates of the parabola through three keys, corrected towards those of the quartic."""
    spans, velocities = around.durations.sum(axis=1), around.parabola_velocities()
    bends = 2 * (around.slopes[:, OUT] - around.slopes[:, IN]) / spans[:, None]
    faster, harder = _quartic_excess(around, bends)
    # A polynomial falls short on a circle with few keys. The empirical 0.6 and 0.4 make up for it.
    sparseness = np.minimum(1 - dot(*unit(around.slopes).swapaxes(0, 1)), 1)[:, None]
    faster, harder = faster * (1 + 0.6 * sparseness), harder * (1 + 0.4 * sparseness)
    # A bend further on must not reach into a straight run, nor a new pace into a steady one.
    heading, bend_size, swerve = unit(bends), lengths(bends), turn_sine * lengths(velocities)
    return (
        velocities
        + _limited_excess(faster, heading, bend_size * around.durations.min(axis=1) / 2, swerve),
        bends + _limited_excess(harder, heading, bend_size, 4 * swerve / spans),
    )


def _quartic_excess(around: Neighbours, bends: Array) -> tuple[Array, Array]:
    """What the quartic through five keys adds to the parabola's velocity and acceleration.

    Past an end the keys are mirrored through it, so the end has no bend, as a natural cubic's.
    """
    near = np.where(around.present, around.durations, around.durations[:, ::-1])
    earlier, later = around.beside(near)
    back, forth = near[:, IN, None], near[:, OUT, None]
    far_back, far_forth = back + earlier[:, IN, None], forth + later[:, OUT, None]
    # Newton's divided differences, of the third order and the fourth.
    before, after = around.beside(bends)
    arriving = (bends - before) / (2 * (far_back + forth))
    leaving = (after - bends) / (2 * (back + far_forth))
    fourth = (leaving - arriving) / (far_back + far_forth)
    third = arriving + fourth * far_back
    return -back * forth * third, 2 * (back - forth) * third - 2 * back * forth * fourth


def _limited_excess(excess: Array, heading: Array, most: Array, most_across: Array) -> Array:
    """A correction, shortened to `most_across` at right angles to `heading` and `most` in all."""
    along = heading * dot(excess, heading)[:, None]
    return _no_longer_than(along + _no_longer_than(excess - along, most_across), most)


def _detour_scales(
    around: Neighbours, velocities: Array, accelerations: Array, turn_sine: Array, detour: float
) -> Array:
    """How far to shrink each key's derivatives so that the track does not swing wide.

    A quintic's velocity is the sum of two parts, one for each end, so their lengths bound its own.
    Each key answers for its two parts alone, which keeps the rule local.
    """
    durations = around.durations * around.present
    moves = around.slopes * durations[..., None]
    reaches = velocities[:, None] * durations[..., None]
    bends = accelerations[:, None] * (durations**2 * (-1, 1))[..., None]
    vectors = (moves, reaches, bends)
    pairs = zip(_FIRST, _SECOND, strict=True)
    products = np.array([dot(vectors[a], vectors[b]).T for a, b in pairs])
    direct = np.sqrt(products[0]).sum(axis=0) / 2
    # Each key hands its allowance to its neighbours: the tip of a hairpin needs more than its own.
    allowed = direct + detour * (np.add(*around.beside(direct)) / 2)

    scales = np.ones((len(direct), 2), order="F")
    wide = np.flatnonzero(_part_lengths(products, scales) > allowed)
    if len(wide):
        # In a bend, slowing down is gentler than straightening, so the acceleration gives way last.
        products, slowed = products.take(wide, axis=2), np.outer((0, 1), turn_sine[wide]).T
        slowed = _towards(0 * slowed, slowed, products, (direct + allowed)[wide] / 2)
        scales[wide] = _towards(slowed, np.ones_like(slowed), products, allowed[wide])
    return scales


def _towards(scales: Array, goal: Array, products: Array, allowed: Array) -> Array:
    """Move scales as far towards `goal` as the allowed length permits, by the secant method.

    Length is convex in the scales, so no step overshoots, and three steps come close enough.
    """
    full = np.maximum(_part_lengths(products, goal), allowed)
    for _ in range(3):
        reached = np.minimum(_part_lengths(products, scales), allowed)
        scales = scales + (goal - scales) * ratio(allowed - reached, full - reached, 1.0)[:, None]
    return scales


def _part_lengths(products: Array, scales: Array) -> Array:
    """The length that each key answers for, by Gauss-Legendre quadrature.

    `products` are the dot products of its chord, velocity and acceleration on each side.
    """
    totals, factors = np.empty(len(scales)), np.ones((3, 1, len(scales)))
    factors[1:, 0] = scales.T
    factors = factors.take(_FIRST, axis=0) * factors.take(_SECOND, axis=0)
    for start in range(0, len(scales), _BLOCK):
        block = slice(start, start + _BLOCK)
        scaled = products[..., block] * factors[..., block]
        # BLAS rounds a product with a vector by its place in memory, so none is left to it. A key
        # then gets the same digits in an excerpt or a bundle as in its own track.
        speeds = _SQUARED_PART @ scaled.reshape(len(scaled), -1)
        np.sqrt(np.abs(speeds, speeds), speeds)
        speeds *= _WEIGHTS[:, None]
        sides = np.add.reduce(speeds).reshape(2, -1)
        totals[block] = sides[IN] + sides[OUT]
    return totals / 2
