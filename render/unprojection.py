"""Unprojection: which point of the world the pointer means, as it only gives a pixel."""

import numpy as np

from ..model.arrays import Array, dot, lengths, ratio
from .view import View

# Seen from flatter than this sine, a small move of the pointer is a huge one on the ground.
_STEEP_ENOUGH = 0.12
_SNAP_PIXELS = 30  # the most that a step of snapping covers on the screen


def round_step(roughly: float) -> float:
    """The largest number of the form 1, 2 or 5 times a power of ten that is at most `roughly`."""
    power = 10.0 ** np.floor(np.log10(roughly))
    return float(power * max(each for each in (1, 2, 5) if each * power <= roughly * (1 + 1e-9)))


def multiples(step: float, low: float, high: float) -> Array:
    """The whole multiples of a step from `low` up to `high`, for the marks along an axis."""
    return np.arange(np.ceil(low / step), high / step) * step


def snap_step(view: View, point: Array) -> float:
    """The round distance that a drag near a point snaps to."""
    return round_step(_SNAP_PIXELS * float(view.pixel_size(point)))


def nearest_on_lines(lines: Array, pixel: Array) -> tuple[Array, Array]:
    """For each line in pixels: its distance from a pixel, and the nearest fraction along it."""
    steps, offsets = lines[:, 1] - lines[:, 0], pixel - lines[:, 0]
    fractions = ratio(dot(offsets, steps), dot(steps, steps)).clip(0, 1)
    return np.nan_to_num(lengths(steps * fractions[:, None] - offsets), nan=np.inf), fractions


def dragged_to(
    view: View, point: Array, moved: Array, axis: Array | None = None, snap: bool = False
) -> Array:
    """Where a point goes when the pointer has moved by some pixels.

    It moves across the view, or else to the point of `axis` that is nearest to the pointer's ray.
    """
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
    step = snap_step(view, point)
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
