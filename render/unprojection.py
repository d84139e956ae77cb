"""Where in the world the pointer means, when it can only say where in the picture."""

import numpy as np

from ..model.arrays import Array
from .view import View

# Seen from flatter than this sine, a small move of the pointer is a huge one on the ground.
_STEEP_ENOUGH = 0.12


def round_step(roughly: float) -> float:
    """The largest of 1, 2 or 5 times a power of ten that is no larger."""
    power = 10.0 ** np.floor(np.log10(roughly))
    return float(power * max(each for each in (1, 2, 5) if each * power <= roughly * (1 + 1e-9)))


def dragged_to(
    view: View, point: Array, moved: Array, axis: Array | None = None, snap: bool = False
) -> Array:
    """Where a point goes when the pointer has moved by some pixels: across the view, or an axis."""
    pixel = view.project(point) + moved
    if axis is None:
        target, free = view.beside(point, pixel), np.ones(3, bool)
    else:
        origin, direction = view.ray(pixel)
        across = axis - direction * (axis @ direction)
        reach = (origin - point) @ across / max(float(across @ across), _STEEP_ENOUGH**2)
        target, free = point + axis * reach, axis != 0
    if not snap:
        return target
    step = round_step(30 * float(view.pixel_size(point)))
    return np.where(free, np.round(target / step) * step, target)


def level_with(view: View, point: Array, pixel: Array) -> Array:
    """The place under a pixel at the height of `point`, or at its depth if the view is too flat."""
    origin, direction = view.ray(pixel)
    slope = direction @ view.up
    if abs(slope) > _STEEP_ENOUGH:
        place = origin + direction * ((point - origin) @ view.up / slope)
        if view.depth(place) > view.near:
            return place
    return view.beside(point if view.depth(point) > view.near else view.target, pixel)
