"""Edits to what an object looks at."""

from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..evaluation.scene import Scene
from ..rotation import quaternion
from ..rotation.look_at import Aim
from .centres import Geometries, box_centre, box_corners, box_size


def set_aim(scene: Scene, name: str, aim: Aim | None, time: float = 0.0) -> Scene:
    """Give an object an aim, or remove its aim with None.

    A rotation with no keys would turn the object off its new aim, so it is reset. When the aim is
    removed, such an object keeps the orientation that it has at `time`.
    """
    if aim and scene[name].traits.has_lens and not scene[name].aim:
        scene = clear_rotation(scene, name)  # These keys were whole views, and not turns to add.
    obj = scene[name]
    if obj.rotation is None and (aim is None) != (obj.aim is None):
        steered = aim or (obj.follow and obj.follow.turns)
        pose = quaternion.IDENTITY if steered else scene.played(name).steady.value("rotation", time)
        obj = obj.with_rest("rotation", pose)
    return scene.with_object(replace(obj, aim=aim))


def point_to_look_at(scene: Scene, name: str, time: float) -> tuple[float, ...]:
    """A first choice of point to aim at: below the middle of the path, or else 5 m ahead."""
    obj, (position, q) = scene.played(name), scene.pose(name, time)
    places = scene.pose(name, np.linspace(*obj.span, 257))[0]
    point = box_centre(places) - scene.up_vector * box_size(places) / 4
    if not box_size(places):
        facing = quaternion.multiply(q, quaternion.conjugate(obj.authored.facing))
        point = position + quaternion.rotate(facing, (0, 0, -5))
    return tuple(point.round(3).tolist())


def clear_rotation(scene: Scene, name: str) -> Scene:
    """Delete an object's rotation keys, and reset its rotation."""
    obj = scene[name].with_rest("rotation", quaternion.IDENTITY)
    return scene.with_object(obj.with_track("rotation", None))


def look_at(
    scene: Scene, name: str, aim: Aim, time: float = 0.0, geometries: Geometries | None = None
) -> Scene:
    """Aim an object afresh: its rotation keys go, since they would turn it off its aim.

    It looks at the centre of a target's body. For a target with none, such as the root of an
    imported model, that is the centre of the bodies that it carries at `time`.
    """
    offset = np.zeros(3)
    if aim.target:
        carried = scene.family(aim.target, unless=lambda obj: obj.name == name)
        corners = box_corners(scene, [scene[aim.target]], time, geometries or {})
        corners = corners if len(corners) else box_corners(scene, carried, time, geometries or {})
        if len(corners):
            own = scene.transform(aim.target, time).from_world(corners)
            offset = box_centre(own).round(9) + 0.0
    return set_aim(clear_rotation(scene, name), name, replace(aim, offset=tuple(offset)), time)


def aim_point(scene: Scene, aim: Aim, time: float) -> Array:
    """The point of the world that an aim at a target or at a point looks at."""
    return scene.transform(aim.target, time).to_world(np.array(aim.point or aim.offset))
