"""An object's clearance over time, to plot."""

import numpy as np

from ..arrays import Array, lengths
from .obstacles import Origin, no_nearer_than, origins
from .surroundings import Surroundings


def clearance_profile(around: Surroundings, name: str, times: Array) -> Array | None:
    """The distance from an object's origin to the nearest thing, or None if there is nothing.

    Another object counts as the ball of its radius, so the object is clear wherever this is at
    least its own radius. Within a thing, or out of bounds, it is zero.
    """
    points, least = origins(around.evaluator[name], times), np.full(len(times), np.inf)
    reach = np.full(len(times), around.clearance_of(name))
    obstacles = [each for each, _ in around.obstacles_of(name)]
    # With the nearest first, most parts of a large set are farther than something that is known.
    for obstacle in sorted(obstacles, key=lambda each: no_nearer_than(each, points).min()):
        if not len(rows := np.flatnonzero(no_nearer_than(obstacle, points) < least)):
            continue
        nearest = obstacle.nearest(points[rows], times[rows], reach[rows])
        distances = np.copysign(lengths(nearest.points - points[rows]), nearest.reading.distances)
        if isinstance(obstacle, Origin):
            distances -= obstacle.obj.authored.radius
        least[rows] = np.minimum(least[rows], distances)
    return np.maximum(least, 0) if np.isfinite(least).all() else None
