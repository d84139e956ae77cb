"""The nearest point of each built-in shape, as a true solid and not as the facets that are drawn.

Each function takes points and the shape's half sizes along its axes. A point inside is its own
nearest point.
"""

from collections.abc import Callable

import numpy as np

from ..arrays import Array, dot, lengths
from ..scene import shapes
from ..scene.geometry import Geometry

NearestPoint = Callable[[Array, Array], Array]
_MOST_NEWTON_STEPS = 100


def _in_box(points: Array, halves: Array) -> Array:
    return points.clip(-halves, halves)


def _on_plane(points: Array, halves: Array) -> Array:
    return _in_box(points, halves * (1, 0, 1))


def _in_ellipsoid(points: Array, halves: Array) -> Array:
    """Newton's method on the Lagrange multiplier, in the form of Moré and Sorensen."""
    squares, multiplier = halves**2, np.zeros((len(points), 1))
    for _ in range(_MOST_NEWTON_STEPS):
        scaled = points * halves / (squares + multiplier)
        excess = np.maximum(lengths(scaled) - 1, 0)
        if excess.max(initial=0) < 1e-12:
            break
        slope = np.maximum(dot(scaled, scaled / (squares + multiplier)), 1e-300)
        multiplier += (excess * dot(scaled, scaled) / slope)[:, None]
    return points * (squares / (squares + multiplier))


def _in_cylinder(points: Array, halves: Array) -> Array:
    nearest = _in_box(points, halves)
    nearest[:, ::2] = _in_ellipsoid(points[:, ::2], halves[..., ::2])
    return nearest


SOLIDS: dict[Callable[[], Geometry] | None, NearestPoint] = {
    shapes.unit_cube: _in_box,
    shapes.box: _in_box,
    shapes.plane: _on_plane,
    shapes.sphere: _in_ellipsoid,
    shapes.cylinder: _in_cylinder,
}
