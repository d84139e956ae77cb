"""The `auto` rule: a velocity and an acceleration for each key, from two keys on each side.

They are those of the quartic through the five keys, held near those of the parabola through three.
Only lengths are limited, never components, so no axis is favoured. The limits are tight where keys
lie on a line, and open as the keys leave it.
"""

import numpy as np

from ..arrays import Array, dot, lengths, ratio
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
_PAIRS = 3 * _FIRST + _SECOND
_SQUARED_PART = (_PART[_FIRST] * _PART[_SECOND]).T * np.where(_FIRST == _SECOND, 1, 2)
_WEIGHTED_PART = _SQUARED_PART * (_WEIGHTS[:, None] / 2) ** 2
_SPARSE_GAINS, _BEND_SIGNS = np.array([[0.6], [0.4]]), np.array([-1.0, 1.0])
_TINY = 1e-300  # It keeps a quotient of lengths defined, and is lost in the rounding of any other.
_BLOCK = 2048  # keys, so that the samples of their quadrature stay in the cache


def auto_derivatives(around: Neighbours, detour: float = DETOUR_LIMIT) -> tuple[Array, Array]:
    """The velocity and the acceleration of each key.

    The track may be longer than its chords by the share `detour`.
    """
    speeds = lengths(around.slopes)
    directions = ratio(around.slopes, speeds[..., None])
    arriving, leaving = directions[:, IN], directions[:, OUT]
    half_turn_cosine = lengths(arriving + leaving) / 2
    turn_sine = half_turn_cosine * lengths(arriving - leaving)
    # A key at which the path turns right back is a stop. The 8 starts slowing it at a turn of 166°.
    top_speeds = _between(SPEED_LIMITS, turn_sine) * np.minimum(1, 8 * half_turn_cosine)
    top_speeds *= _lesser(speeds)
    top_accelerations = _between(ACCELERATION_LIMITS, turn_sine) * _lesser(
        speeds / around.durations
    )

    velocities, accelerations = _estimates(around, turn_sine, dot(arriving, leaving))
    velocities = around.with_relaxed_ends(_no_longer_than(velocities, top_speeds)[:, None])[:, 0]
    accelerations = _no_longer_than(accelerations, top_accelerations)
    scales = _detour_scales(around, velocities, accelerations, turn_sine, detour)
    return velocities * scales[1, :, None], accelerations * scales[2, :, None]


def _between(limits: tuple[float, float], shares: Array) -> Array:
    return limits[0] + (limits[1] - limits[0]) * shares


def _lesser(sides: Array) -> Array:
    return np.minimum(sides[:, IN], sides[:, OUT])


def _no_longer_than(vectors: Array, limits: Array) -> Array:
    sizes = lengths(vectors) + _TINY
    return vectors * (np.minimum(sizes, limits) / sizes)[..., None]


def _estimates(around: Neighbours, turn_sine: Array, turn_cosine: Array) -> tuple[Array, Array]:
    """The rates of the parabola through three keys, corrected towards those of the quartic."""
    half_spans, half_nearest = around.from_times(_half_spans)
    velocities = around.parabola_velocities()
    bends = (around.slopes[:, OUT] - around.slopes[:, IN]) / half_spans[:, None]
    # Both corrections lie side by side, which halves the calls of numpy.
    before, after = around.beside(bends)
    arriving, leaving = around.from_times(_quartic_weights)
    excess = arriving * (bends - before)[:, None] + leaving * (after - bends)[:, None]
    # A polynomial falls short on a circle with few keys. The empirical 0.6 and 0.4 make up for it.
    excess *= (1 + np.minimum(1 - turn_cosine, 1) * _SPARSE_GAINS).T[..., None]
    # A bend further on must not reach into a straight run, nor a new pace into a steady one.
    bend_size, swerve = lengths(bends), turn_sine * lengths(velocities)
    heading = (bends / (bend_size + _TINY)[:, None])[:, None]
    along = heading * dot(excess, heading)[..., None]
    across = _no_longer_than(excess - along, np.array([swerve, 2 * swerve / half_spans]).T)
    most = np.array([bend_size * half_nearest, bend_size]).T
    excess = _no_longer_than(along + across, most)
    return velocities + excess[:, 0], bends + excess[:, 1]


def _half_spans(around: Neighbours) -> tuple[Array, Array]:
    """The mean of the durations on the two sides of each key, and half of the shorter."""
    durations = around.durations
    return (durations[:, IN] + durations[:, OUT]) / 2, _lesser(durations) / 2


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


def _detour_scales(
    around: Neighbours, velocities: Array, accelerations: Array, turn_sine: Array, detour: float
) -> Array:
    """The factors on each key's chord, velocity and acceleration that keep it from swinging wide.

    A quintic's velocity is the sum of two parts, one for each end, so their lengths bound its own.
    Each key answers for its two parts alone, which keeps the rule local.
    """
    vectors = np.empty((3, *around.slopes.T.shape))  # by kind, component, side and key
    vectors[0], vectors[1], vectors[2] = (
        around.slopes.T,
        velocities.T[:, None],
        accelerations.T[:, None],
    )
    vectors *= around.from_times(_reaches)
    products = np.einsum("adsk,bdsk->absk", vectors, vectors).reshape(9, 2, -1).take(_PAIRS, 0)
    direct = np.add(*np.sqrt(products[0])) / 2
    # Each key hands its allowance to its neighbours: the tip of a hairpin needs more than its own.
    allowed = direct + np.add(*around.beside(direct)) * (detour / 2)

    scales, full = np.ones((3, len(direct))), _part_lengths(products)
    if len(wide := (full > allowed).nonzero()[0]):
        # In a bend, slowing down is gentler than straightening, so the acceleration gives way last.
        products, direct, allowed = products.take(wide, axis=2), direct[wide], allowed[wide]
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
    return np.array([durations.T, durations.T, (durations * durations * _BEND_SIGNS).T])[:, None]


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
        products = products * (scales.take(_FIRST, axis=0) * scales.take(_SECOND, axis=0))[:, None]
    totals = np.empty(products.shape[2])
    for start in range(0, len(totals), _BLOCK):
        # BLAS rounds a product with a vector by its place in memory, so none is left to it. A key
        # then gets the same digits in an excerpt or a bundle as in its own track.
        speeds = _WEIGHTED_PART.dot(products[..., start : start + _BLOCK].reshape(len(_FIRST), -1))
        sides = np.add.reduce(np.sqrt(np.abs(speeds, speeds), speeds)).reshape(2, -1)
        totals[start : start + _BLOCK] = sides[IN] + sides[OUT]
    return totals
