"""Euler angles. The order "xyz" means the product Rx Ry Rz, and the angles follow the letters."""

from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, QuaternionLike, floats
from ..errors import WeldlineError
from . import quaternion

EulerOrder = Literal["xyz", "xzy", "yxz", "yzx", "zxy", "zyx"]
ORDERS: tuple[str, ...] = get_args(EulerOrder)


def from_euler(angles: ArrayLike, order: str = "xyz") -> Array:
    """The quaternions of angles in radians, whose last axis follows the letters of `order`."""
    angles, q = floats(angles, "Euler angles"), quaternion.IDENTITY
    if angles.shape[-1:] != (3,):
        raise WeldlineError("Euler angles come in threes")
    for place, axis in enumerate(axes(order)):
        q = quaternion.multiply(q, quaternion.from_axis_angle(np.eye(3)[axis], angles[..., place]))
    return q


def to_euler(q: QuaternionLike, order: str = "xyz") -> Array:
    """The Euler angles of quaternions, by the direct method of Bernardes and Viollet.

    The middle angle lies within a quarter turn. In gimbal lock the last one is zero.
    """
    q, (i, j, k) = quaternion.as_array(q), axes(order)
    handedness = 1 if (j - i) % 3 == 1 else -1
    w, a, b, c = q[..., 0], q[..., 1 + i], q[..., 1 + j], q[..., 1 + k] * handedness
    # Half the sum and half the difference of the outer angles each have a plane of their own.
    plus, minus = (w + b) + 1j * (a + c), (w - b) + 1j * (a - c)
    middle = 2 * np.arctan2(np.abs(plus), np.abs(minus)) - np.pi / 2
    plus = np.where(np.abs(plus) < quaternion.ROUNDING, minus, plus)
    minus = np.where(np.abs(minus) < quaternion.ROUNDING, plus, minus)
    first, last = np.angle(plus * minus), np.angle(plus * minus.conj()) * handedness
    return np.stack([first, middle, last], axis=-1)


def axes(order: str) -> list[int]:
    """The index of the axis for each letter of an order, such as [2, 1, 0] for "zyx"."""
    if str(order).lower() not in ORDERS:
        raise WeldlineError(f"the order of Euler angles must be one of {', '.join(ORDERS)}")
    return ["xyz".index(letter) for letter in order.lower()]


def nearest_euler(q: ArrayLike, near: Array, order: str) -> Array:
    """Of all the angles that give this orientation, those closest to `near`."""
    angles = to_euler(q, order)
    steps = _wrapped(np.stack([angles, _twin(angles)]) - near)
    own, twin = np.abs(steps).sum(axis=-1, keepdims=True)
    return near + np.where(twin < own, steps[1], steps[0])


def continuous_euler(q: Array, order: str) -> Array:
    """Euler angles for a run of close orientations, which count on past 360° with no jump."""
    angles = to_euler(q, order)
    same, other = (
        np.abs(_wrapped(each[1:] - angles[:-1])).sum(1) for each in (angles, _twin(angles))
    )
    swapped = np.cumsum(np.append(False, other < same)) % 2 == 1
    return np.unwrap(np.where(swapped[:, None], _twin(angles), angles), axis=0)


def continuing(angles: Array, before: Array, order: str) -> Array:
    """A run from `continuous_euler`, restated so that it goes on from some earlier angles."""
    first = nearest_euler(from_euler(angles[0], order), before, order)
    run = min(angles, _twin(angles), key=lambda each: np.abs(_wrapped(each[0] - first)).sum())
    return run + 2 * np.pi * np.round((first - run[0]) / (2 * np.pi))


def change_as_turn(before: Array, after: Array, order: str) -> Array:
    """A change of Euler angles as a rotation vector in the world, whole turns included."""
    turn = np.zeros(3)
    for place, axis in enumerate(axes(order)):
        outer = from_euler(after * (np.arange(3) < place), order)
        turn += quaternion.rotate(outer, np.eye(3)[axis]) * (after[place] - before[place])
    return turn


def _twin(angles: Array) -> Array:
    """The second set of angles that every orientation has."""
    return np.pi + angles * (1, -1, 1)


def _wrapped(angles: Array) -> Array:
    return (angles + np.pi) % (2 * np.pi) - np.pi
