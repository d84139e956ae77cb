"""An object's rotation as angles that a person types, whole turns included."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, unit, vector
from ..evaluation.scene import Scene
from ..rotation import euler, quaternion, winding
from .loop_unrolling import time_played
from .pose import turn_to


def usual_order(scene: Scene) -> str:
    """The Euler order with the heading outermost, so that a spin about up changes one angle."""
    return {"x": "xyz", "y": "yxz", "z": "zyx"}[scene.up[1]]


def euler_angles(scene: Scene, name: str, time: float, order: str) -> Array:
    """The angles about X, Y and Z, whatever the order, counting on through whole turns."""
    obj, time = scene[name], time_played(scene.played(name), time, "rotation")
    if obj.rotation is None or len(obj.rotation) < 2:
        angles = euler.to_euler(obj.value("rotation", time), order)
    else:
        angles = winding.running_euler(obj.rotation, time, order)
    return angles[np.argsort(euler.axes(order))]


def set_euler(
    scene: Scene, name: str, time: float, angles: ArrayLike, order: str, shown: Array | None = None
) -> Scene:
    """Key angles about X, Y and Z. Adding 720 degrees to one of them spins twice.

    `shown` are the angles that were changed, if not those of `euler_angles`.
    """
    in_order = euler.axes(order)
    shown = euler_angles(scene, name, time, order) if shown is None else shown
    before = vector(shown, 3, "the angles shown")[in_order]
    after = vector(angles, 3, "the angles")[in_order]
    via = euler.change_as_turn(before, after, order)
    return turn_to(scene, name, time, euler.from_euler(after, order), via)


def set_axis_angle(
    scene: Scene, name: str, time: float, axis: ArrayLike, angle: float, angle_before: float
) -> Scene:
    """Key a rotation about an axis. The change of angle is wound into the segment before."""
    direction = vector(axis, 3, "the axis")
    rotation = quaternion.from_axis_angle(direction, angle)
    return turn_to(scene, name, time, rotation, unit(direction) * (angle - angle_before))
