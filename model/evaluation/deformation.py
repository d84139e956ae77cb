"""A linked mesh as its joints and its morph weights bend it at one moment."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..scene.geometry import Geometry
from ..scene.rig import Rig
from .evaluator import Evaluator
from .sampling import Snapshot

# For some objects, the 3 by 4 matrices from their own spaces to the world.
Spaces = Callable[[list[str]], Array]


class RigPose(NamedTuple):
    """What bends a rigged mesh at one moment."""

    joints: Array  # for each, from its space to that of the mesh
    weights: Array  # of the morph targets


def deformed(evaluator: Evaluator, name: str, geometry: Geometry, moment: Snapshot) -> Geometry:
    """An object's mesh in its own space."""
    spaces = partial(spaces_at, evaluator, moment)
    pose = geometry.rig and rig_pose(evaluator, name, geometry.rig, moment, spaces)
    return geometry.posed(*pose) if pose else geometry


def spaces_at(evaluator: Evaluator, moment: Snapshot, names: list[str]) -> Array:
    """The `Spaces` of any objects, worked out one by one."""
    spaces = (moment.space(evaluator[name]) for name in names)
    return np.array([np.column_stack([each.matrix, each.origin]) for each in spaces])


def rig_pose(
    evaluator: Evaluator, name: str, rig: Rig, moment: Snapshot, spaces: Spaces
) -> RigPose | None:
    """None if an object is not linked to a node. If a joint has been deleted, the skin rests."""
    if (source := evaluator[name].authored.source) is None:
        return None
    placed: Array = rig.resting_joints
    if joints := evaluator.relatives.all_of(name, rig.joints):
        in_world = spaces([name, *joints])
        own, in_world, placed = in_world[0], in_world[1:], placed.copy()
        in_world[..., 3] -= own[:, 3]
        # The pseudo-inverse also answers for an object of scale zero.
        placed[:, :3] = np.linalg.pinv(own[:, :3], rcond=0) @ in_world
    return RigPose(placed, rig.weights(source, moment.time))
