"""The guide lines that a drag draws while it lasts."""

import numpy as np

from ..model.arrays import Array
from .draw_list import Item, Lines, Markers, Space, polyline, rectangle
from .theme import THEME, Shape, rgba
from .view import View


def box(corner: Array, opposite: Array) -> list[Item]:
    """The outline of a box selection, through the centres of its edge pixels."""
    return [Lines(rectangle(corner + 0.5, opposite + 0.5), rgba(THEME.accent), 1.0, Space.SCREEN)]


def axis(view: View, through: Array, lock: int | None, axes: Array | None = None) -> list[Item]:
    """The axis that a drag is locked to, if any. It is a row of `axes`, or else the world's."""
    if lock is None:
        return []
    ends = through + np.outer((-5, 5), (np.eye(3) if axes is None else axes)[lock]) * view.distance
    return [Lines(ends[None], rgba(THEME.axes[lock]), 1.5)]


def stroke(points: Array) -> list[Item]:
    """The line of a path that is being drawn by hand."""
    return [Lines(polyline(points), rgba(THEME.accent), 2.5, Space.ON_TOP)]


def plumb(view: View, point: Array) -> list[Item]:
    """A line down to the ground, without which height and distance look alike."""
    foot, colour = point - view.up * (point @ view.up), rgba(THEME.text, 0.45)
    return [Lines(np.array([[point, foot]]), colour), Markers(foot[None], colour, 6, Shape.CIRCLE)]
