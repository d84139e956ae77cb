"""From a scene's axes to a drone's."""

import numpy as np

from ...arrays import Array
from ...errors import WeldlineError
from ...rotation import quaternion
from ..exchange import Routine, Target


def turn_to_z_up(target: Target) -> Array:
    """The matrix that stands a scene with +Z up. A wrong guess would fly a drone into the floor."""
    scene = target.scene
    if scene.up != "+z":
        if scene.up_is_guess:
            raise WeldlineError(
                "its table did not say which way is up, and a drone must know. Say so with --up, "
                "such as --up +z, or with the up axis in File > Import"
            )
        target.notes.append(Routine(f"The scene is turned from {scene.up.upper()} up to +Z up."))
    return quaternion.to_matrix(quaternion.aligning(scene.up_vector, np.eye(3)[2])).round()
