"""Approximates an object's position and yaw by a few polynomial pieces of degree 7.

Each piece meets the motion's value, velocity and acceleration at both ends, so the pieces are as
smooth as the motion, and its other two control points are fitted by least squares. A motion that is
such a polynomial between its keys comes out exactly.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ...arrays import Array, lengths
from ...curves import jets
from ...curves.bezier import bernstein
from ...curves.knots import Side
from ...curves.least_snap import DEGREE, POINTS_FROM_ENDS
from ...curves.sampling_grids import distinct, knots_between
from ...evaluation.sampling import EvaluatedObject
from ...rotation import quaternion, rates
from ...runtime.jobs import stop_if_cancelled
from ...scene.capacity import MOST_FLIGHT_PIECES

_FRACTIONS = np.linspace(0, 1, 97)
_BASIS = bernstein(DEGREE, _FRACTIONS).T
_TO_INNER_POINTS = np.linalg.pinv(_BASIS[:, 3:5])
_BALANCING_ROUNDS = 30
_UPRIGHT = 1e-9  # A nose that is this near the vertical has no heading.


@dataclass(frozen=True)
class Pieces:
    """Bezier pieces of x, y, z and yaw, with the worst error of each at its samples."""

    knots: Array
    points: Array  # by piece, control point and component
    distances: Array
    angles: Array


def fitted_pieces(
    obj: EvaluatedObject, axes: Array, span: tuple[float, float], tolerance: float, angle: float
) -> Pieces:
    """As few pieces as meet both tolerances, or else the best that fit a Crazyflie's memory."""
    fit, path = partial(_fitted, obj, axes), obj.authored.position
    own = [(obj.key_times("position"), path.loop)] if path and not obj.warp else []
    choices = (knots_between(lines, *span, 1000) for lines in (own or obj.world_timelines, []))
    few = (each for each in choices if each is not None and len(each) - 1 <= MOST_FLIGHT_PIECES)
    best = fit(next(few))
    while len(best.points) < MOST_FLIGHT_PIECES:
        errors = best.distances / tolerance
        errors = errors if errors.max() > 1 else best.angles / angle
        if errors[worst := errors.argmax()] <= 1:
            break
        best = fit(np.insert(best.knots, worst + 1, best.knots[worst : worst + 2].mean()))
    # De Boor's equidistribution moves the knots to where the error is. Its power is empirical.
    pieces = best
    for _ in range(_BALANCING_ROUNDS):
        if best.distances.max() <= tolerance:
            break
        shares = np.append(0, ((pieces.distances + tolerance / 100) ** 0.1).cumsum())
        even = np.linspace(0, shares[-1], len(shares))
        pieces = fit(distinct(np.interp(even, shares, pieces.knots)))
        best = min(best, pieces, key=lambda each: each.distances.max())
    return best


def _fitted(obj: EvaluatedObject, axes: Array, knots: Array) -> Pieces:
    stop_if_cancelled()
    durations = np.diff(knots)[:, None]
    times = knots[:-1, None] + durations * _FRACTIONS
    samples = _states(obj, axes, times.ravel(), "right")[:, 0].reshape(*times.shape, 4)
    starts, ends = _states(obj, axes, knots[:-1], "right"), _states(obj, axes, knots[1:], "left")
    samples[:, -1] = ends[:, 0]
    samples[..., 3] = np.unwrap(samples[..., 3].ravel()).reshape(times.shape)
    starts[:, 0], ends[:, 0] = samples[:, 0], samples[:, -1]
    rows = np.concatenate([starts, ends], axis=1) * (durations ** np.tile([0, 1, 2], 2))[..., None]
    # From each piece's own start, so that what stands still is exactly constant.
    rows[:, [0, 3]] -= starts[:, :1]
    points = POINTS_FROM_ENDS[:, [0, 1, 2, 4, 5, 6]] @ rows
    wanted = samples - starts[:, :1]
    points[:, 3:5] += _TO_INNER_POINTS @ (wanted - _BASIS @ points)
    errors = wanted - _BASIS @ points
    distances, angles = lengths(errors[..., :3]).max(axis=1), np.abs(errors[..., 3]).max(axis=1)
    return Pieces(knots, points + starts[:, :1], distances, angles)


def _states(obj: EvaluatedObject, axes: Array, times: Array, side: Side) -> Array:
    """Position and yaw with two derivatives, by time, order and component.

    Yaw is the heading of the nose of whatever looks somewhere, and of the X axis of anything else.
    """
    motion, authored = obj.motion(times, 2, side), obj.authored
    nose = axes[0]
    if authored.aim or authored.traits.has_lens or authored.forward != "-z":
        nose = quaternion.unrotate(authored.facing, (0, 0, -1))
    ahead = rates.rotate(motion.rotation, jets.constant(np.tile(nose, (len(times), 1)), 2))
    # As a complex number, whose logarithm's imaginary part is the heading.
    flat, rate, bend = (part @ (axes[0] + 1j * axes[1]) for part in ahead)
    flat = np.where(np.abs(flat) < _UPRIGHT, 1.0, flat)
    yaws = np.angle(flat), (rate / flat).imag, (bend / flat - (rate / flat) ** 2).imag
    parts = zip(motion.linear, yaws, strict=True)
    return np.stack([np.column_stack([linear @ axes.T, yaw]) for linear, yaw in parts], axis=1)
