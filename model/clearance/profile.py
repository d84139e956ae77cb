"""An object's clearance over time, to plot."""

import numpy as np

from ..arrays import Array, lengths
from .obstacles import Origin, origins
from .surroundings import Surroundings


def clearance_profile(around: Surroundings, name: str, times: Array) -> Array | None:
    """The distance from an object's origin to the nearest thing, or None if there is nothing.

    Another object counts as the ball of its radius, so the object is clear wherever this is at
    least its own radius. Within a thing, or out of bounds, it is zero.
    """
    points, least = origins(around.evaluator[name], times), np.full(len(times), np.inf)
    reach = np.full(len(times), around.clearance_of(name))
    for obstacle, _ in around.obstacles_of(name):
        nearest = obstacle.nearest(points, times, reach)
        distances = np.copysign(lengths(nearest.points - points), nearest.reading.distances)
        if isinstance(obstacle, Origin):
            distances -= obstacle.obj.authored.radius
        least = np.minimum(least, distances)
    return np.maximum(least, 0) if np.isfinite(least).all() else None
