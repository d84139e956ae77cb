"""A linked mesh as its joints and its morph weights bend it at one moment."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..arrays import Array
from ..scene.geometry import Geometry
from .evaluator import Evaluator
from .sampling import Snapshot

# For some objects, the 3 by 4 matrices from their own spaces to the world.
Spaces = Callable[[list[str]], Array]


def spaces_at(evaluator: Evaluator, moment: Snapshot, names: list[str]) -> Array:
    """The `Spaces` of any objects, worked out one by one."""
    spaces = (moment.space(evaluator[name]) for name in names)
    return np.array([np.column_stack([each.matrix, each.origin]) for each in spaces])


def deformed(
    evaluator: Evaluator,
    name: str,
    geometry: Geometry,
    moment: Snapshot,
    spaces: Spaces | None = None,
) -> Geometry:
    """An object's mesh in its own space. If any joint has been deleted, the skin stays at rest.

    `spaces` is for a caller that has placed the joints already.
    """
    obj, rig = evaluator[name], geometry.rig
    if rig is None or (source := obj.authored.source) is None:
        return geometry
    joints = evaluator.cached(
        (name, rig.joints), lambda: evaluator.relatives.all_of(name, rig.joints)
    )
    placed: Array = rig.resting_joints
    if joints:
        in_world = (spaces or partial(spaces_at, evaluator, moment))([name, *joints])
        own, in_world, placed = in_world[0], in_world[1:], placed.copy()
        in_world[..., 3] -= own[:, 3]
        # The pseudo-inverse also answers for an object of scale zero.
        placed[:, :3] = np.linalg.pinv(own[:, :3], rcond=0) @ in_world
    return geometry.posed(placed, rig.weights(source, moment.time))
