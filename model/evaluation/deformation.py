"""A linked mesh as its joints and its morph weights bend it at one moment."""

import numpy as np

from ..arrays import Array
from ..scene.geometry import Geometry
from .evaluator import Evaluator
from .sampling import Snapshot


def deformed(evaluator: Evaluator, name: str, geometry: Geometry, moment: Snapshot) -> Geometry:
    """An object's mesh in its own space. If any joint has been deleted, the skin stays at rest."""
    obj, rig = evaluator[name], geometry.rig
    if rig is None or (source := obj.authored.source) is None:
        return geometry
    joints = evaluator.cached(
        (name, rig.joints), lambda: evaluator.relatives.all_of(name, rig.joints)
    )
    placed: Array = rig.resting_joints
    if joints:
        own, placed = moment.space(obj), placed.copy()
        # The pseudo-inverse also answers for an object of scale zero.
        to_own = np.linalg.pinv(own.matrix, rcond=0)
        for row, joint in enumerate(joints):
            space = moment.space(evaluator[joint])
            placed[row, :3] = to_own @ np.column_stack([space.matrix, space.origin - own.origin])
    return geometry.posed(placed, rig.weights(source, moment.time))
