"""The centres of welds and of bodies, and aiming at a body's centre."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import product

import numpy as np

from ..arrays import Array, Indices, lengths
from ..evaluation.scene import Scene
from ..rotation.aiming import Aim
from ..scene.geometry import Asset, Geometry
from ..scene.objects import SceneObject
from .layers import clear_rotation, set_aim

Geometries = Mapping[Asset, Geometry]
_UNIT_CUBE = np.array([[-0.5] * 3, [0.5] * 3])


def weld_centre(places: Array, welds: Indices, up: Array) -> Array:
    """The mean of some of a path's `places`, given by their rising indices.

    Two ends that meet, as a loop's do, or lie one above the other, as a helix's do, count as one.
    """
    chosen, weights = places[welds], np.ones(len(welds))
    if welds[0] == 0 and welds[-1] == len(places) - 1:
        apart = lengths(np.cross(places[-1] - places[0], up))
        weights[[0, -1]] = 0.5 if apart <= 1e-9 * np.ptp(chosen, axis=0).max() else 1.0
    return np.average(chosen, axis=0, weights=weights)


def box_corners(
    scene: Scene, objects: Iterable[SceneObject], time: float, geometries: Geometries
) -> Array:
    """The corners, in the world, of the bounding boxes of those objects that have a body."""
    found = [np.empty((0, 3))]
    for obj in objects:
        geometry = geometries.get(obj.asset) if obj.asset else None
        if geometry or obj.kind == "cube":
            box = np.array(list(product(*(geometry.bounds if geometry else _UNIT_CUBE).T)))
            found.append(scene.transform(obj.name, time).to_world(box))
    return np.vstack(found)


def box_centre(points: Array) -> Array:
    """The centre of the bounding box of some points."""
    return (points.min(axis=0) + points.max(axis=0)) / 2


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
            offset = (
                box_centre(scene.transform(aim.target, time).from_world(corners)).round(9) + 0.0
            )
    return set_aim(clear_rotation(scene, name), name, replace(aim, offset=tuple(offset)), time)


def aim_point(scene: Scene, aim: Aim, time: float) -> Array:
    """The point of the world that an aim at a target or at a point looks at."""
    return scene.transform(aim.target, time).to_world(np.array(aim.point or aim.offset))
