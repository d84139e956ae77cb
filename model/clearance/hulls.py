"""A box round the parts of a model that move as one, so that a search can pass over them all."""

from collections.abc import Sequence

import numpy as np

from ..arrays import lengths
from ..evaluation.object_table import ObjectTable
from ..evaluation.sampling import EvaluatedObject, Sampler
from ..rotation import quaternion
from ..runtime.jobs import interruptible
from ..scene.geometry import Geometry, Part
from .obstacles import Surface

_FEWEST_PARTS = 4  # Fewer are as quick to try one by one.
_FLATTEST = 1e4  # ratio of a carrier's scales, beyond which its own space cannot be found exactly
_SLACK = 1e-9  # of the distance from the world's origin, for rounding


def carrier_of(obj: EvaluatedObject) -> EvaluatedObject:
    """The highest object within which this one never moves. It may be the object itself."""
    while obj.parent and not (obj.constraints or obj.timelines):
        obj = obj.parent
    return obj


def hulls_of(surfaces: Sequence[Surface]) -> dict[Surface, Surface]:
    """For each surface that has many others on its carrier, one that holds them all."""
    groups: dict[EvaluatedObject, list[Surface]] = {}
    for each in interruptible(surfaces):
        if not each.geometry.is_cloud:  # The gaps between its points add to its reach.
            groups.setdefault(carrier_of(each.obj), []).append(each)
    hulls: dict[Surface, Surface] = {}
    for carrier, parts in groups.items():
        if len(parts) >= _FEWEST_PARTS and (hull := _hull(carrier, parts)):
            hulls |= dict.fromkeys(parts, hull)
    return hulls


def _hull(carrier: EvaluatedObject, parts: list[Surface]) -> Surface | None:
    grid = parts[0].grid
    moments = grid[[0, len(grid) // 2]]  # It may grow from nothing.
    spaces = Sampler(moments, 0).transform(carrier)
    best = int(np.abs(np.linalg.det(spaces.matrix)).argmax())
    space = spaces[np.array([best])]
    sizes = np.linalg.svd(space.matrix[0], compute_uv=False)
    if not sizes[0] < _FLATTEST * sizes[-1]:
        return None
    objects = [each.obj for each in parts]
    objects += {above for each in objects for above in each.lineage}.difference(objects)
    placed, count = ObjectTable(objects).placements(Sampler(moments[[best]], 0)), len(parts)
    turns = placed.parent_matrices[:count, 0] @ quaternion.to_matrix(placed.rotations[:count, 0])
    corners = np.array([each.corners for each in parts]) * placed.scales[:count]
    in_world = (corners @ turns.mT + placed.positions[:count]).reshape(-1, 3)
    points = np.linalg.solve(space.matrix[0], (in_world - space.origin).T).T
    slack = _SLACK * lengths(in_world).max() / sizes[-1]
    box = np.array([points.min(axis=0) - slack, points.max(axis=0) + slack])
    return Surface(carrier, Geometry((Part(box),)), grid)
