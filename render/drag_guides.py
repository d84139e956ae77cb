"""What a drag draws while it lasts."""

import numpy as np

from ..model.arrays import Array
from .draw_list import Item, Lines, Markers, Space, polyline
from .theme import THEME, Shape, rgba
from .view import View


def box(corner: Array, opposite: Array) -> list[Item]:
    (left, top), (right, bottom) = corner + 0.5, opposite + 0.5
    outline = np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])
    return [Lines(polyline(outline), rgba(THEME.accent), 1.0, Space.SCREEN)]


def axis(view: View, through: Array, lock: int | None, axes: Array | None = None) -> list[Item]:
    if lock is None:
        return []
    ends = through + np.outer((-5, 5), (np.eye(3) if axes is None else axes)[lock]) * view.distance
    return [Lines(ends[None], rgba(THEME.axes[lock]), 1.5)]


def stroke(points: Array) -> list[Item]:
    return [Lines(polyline(points), rgba(THEME.accent), 2.5, Space.ON_TOP)]


def plumb(view: View, point: Array) -> list[Item]:
    """A line down to the ground, without which height and distance look alike."""
    foot, colour = point - view.up * (point @ view.up), rgba(THEME.text, 0.45)
    return [Lines(np.array([[point, foot]]), colour), Markers(foot[None], colour, 6, Shape.CIRCLE)]
