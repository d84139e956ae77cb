"""The floor, the flight volume, the radii, and the stretches that come too close."""

from itertools import product

import numpy as np

from ..model import Problem
from ..model.analysis.problem import ProblemType
from ..model.arrays import Array
from .draw_list import Item, Label, Lines, Markers, Space, polyline
from .scene_display import SceneDisplay
from .theme import THEME, Shape, latest_drawing, rgba
from .view import View

_MOST_STRETCHES, _MOST_LABELS = 40, 3  # the worst come first
_ANGLES = np.linspace(0, 2 * np.pi, 41)
_RING = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES), np.zeros(len(_ANGLES))])
_BALL = np.concatenate([polyline(np.roll(_RING, axis, axis=1)) for axis in range(3)])
_CORNERS = np.array(list(product((False, True), repeat=3)))
_EDGES = np.array([(a, a | bit) for a in range(8) for bit in (1, 2, 4) if not a & bit])


def clearance_items(display: SceneDisplay, view: View, time: float) -> list[Item]:
    """All that shows what must stay clear, and where it does not."""
    items = [*_bounds(display), *_stretches(display)]
    if (name := display.active) in display.table.rows and (radius := display.scene[name].radius):
        centre = display.evaluator.transform(name, time).origin
        items.append(Lines(centre + radius * _BALL, rgba(THEME.handle, 0.6)))
    own = [each for each in _drawn(display) if display.active in (each.track.name, each.other)]
    taken = np.empty((0, 2))
    for each in own[:_MOST_LABELS]:
        assert each.closest is not None
        if view.depth(each.closest[0]) > view.near:
            pixel = view.project(each.closest[0])
            above = 1 + int((np.abs(taken - pixel) < (130, 16)).all(axis=1).sum())
            taken = np.vstack([taken, pixel])
            text = f"{each.size_text} to {each.other}" if each.needed is not None else each.title
            items.append(Label(text, pixel - (0, 4 + 15 * above), rgba(THEME.text)))
    return items


def _drawn(display: SceneDisplay) -> list[Problem]:
    shown = (x for x in display.close_calls if x.track.name in display.table.rows)
    own_first = sorted(shown, key=lambda x: display.active not in (x.track.name, x.other))
    return own_first[:_MOST_STRETCHES] if display.layers.path else []


def _colour(problem: Problem) -> Array:
    return rgba(THEME.error if problem.type == ProblemType.TOO_CLOSE else THEME.former)


@latest_drawing
def _stretches(display: SceneDisplay) -> list[Item]:
    """Each stretch as a bold line, with its closest pair of points joined."""
    items: list[Item] = []
    for each in _drawn(display):
        assert each.closest is not None
        path = display.evaluator.pose(each.track.name, np.linspace(*each.span, 48))[0]
        items += [
            Lines(polyline(path), _colour(each), 5.0, Space.ON_TOP),
            Lines(each.closest[None], rgba(THEME.text), 1.5, Space.ON_TOP),
            Markers(each.closest, _colour(each), 8, Shape.CIRCLE),
        ]
    return items


@latest_drawing
def _bounds(display: SceneDisplay) -> list[Item]:
    """The edges of the volume, and a grid on the floor: within the volume, or beneath the keys."""
    scene, items = display.scene, list[Item]()
    if volume := scene.volume:
        corners = np.where(_CORNERS, volume.high, volume.low)
        items.append(Lines(corners[_EDGES], rgba(THEME.accent, 0.55), 1.2, still=True))
    if scene.floor is not None:
        if not volume:
            keyed = [each.position.values for each in scene if each.position]
            ends = [end for values in keyed for end in (values.min(axis=0), values.max(axis=0))]
            corners = np.array(ends or [np.zeros(3)])
        low, high = corners.min(axis=0) - (not volume), corners.max(axis=0) + (not volume)
        shares = [(end, step) for step in np.linspace(0, 1, 9) for end in (0, 1)]
        grid, up = np.array([*shares, *(each[::-1] for each in shares)]), scene.up_vector
        points = low + (high - low) * np.insert(grid, int(np.abs(up).argmax()), 0, axis=1)
        points = np.where(up != 0, scene.floor * up, points)
        items.append(Lines(points.reshape(-1, 2, 3), rgba(THEME.accent, 0.3), still=True))
    return items
