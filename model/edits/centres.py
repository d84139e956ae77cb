"""The centres of welds, and the bounding boxes of bodies."""

from collections.abc import Iterable, Mapping
from itertools import product

import numpy as np

from ..arrays import Array, Indices, lengths
from ..evaluation.sampling import Snapshot
from ..evaluation.scene import Scene
from ..runtime.jobs import interruptible
from ..scene.geometry import Asset, Geometry
from ..scene.objects import SceneObject

Geometries = Mapping[Asset, Geometry]


def weld_centre(places: Array, welds: Indices, up: Array) -> Array:
    """The mean of some of a path's `places`, given by their rising indices.

    Two ends that meet, as a loop's do, or lie one above the other, as a helix's do, count as one.
    """
    chosen, weights = places[welds], np.ones(len(welds))
    if welds[0] == 0 and welds[-1] == len(places) - 1:
        apart = lengths(np.cross(places[-1] - places[0], up))
        weights[[0, -1]] = 0.5 if apart <= 1e-9 * box_size(chosen) else 1.0
    return np.average(chosen, axis=0, weights=weights)


def box_corners(
    scene: Scene, objects: Iterable[SceneObject], time: float, geometries: Geometries
) -> Array:
    """The corners, in the world, of the bounding boxes of those objects that have a body."""
    found, moment = [np.empty((0, 3))], Snapshot(time)
    for obj in interruptible(objects):
        geometry = geometries.get(obj.asset) if obj.asset else None
        if geometry := geometry or (obj.traits.shape() if obj.traits.shape else None):
            box = np.array(list(product(*geometry.bounds.T)))
            found.append(moment.space(scene.played(obj.name)).to_world(box))
    return np.vstack(found)


def box_centre(points: Array) -> Array:
    """The centre of the bounding box of some points."""
    return (points.min(axis=0) + points.max(axis=0)) / 2


def box_size(points: Array) -> float:
    """The longest side of the bounding box of some points, or zero if there are none."""
    return float(np.ptp(points, axis=0).max()) if len(points) else 0.0
