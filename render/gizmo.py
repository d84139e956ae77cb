"""The move, rotate and scale gizmos: where their grips lie, and what dragging one means."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np

from ..model.arrays import Array, lengths, ratio
from .draw_list import Item, Lines, Markers, Space, polyline
from .theme import THEME, Shape, rgba
from .unprojection import dragged_to, nearest_on_lines, snap_step
from .view import View

SIZE, REACH = 78.0, 7.0  # pixels: the length of an arm, and how near the pointer must come
_CENTRE_RADIUS = 0.18 * SIZE
# By the cosine of its axis to the view, an arm is too short and a plane too thin to take hold of.
_END_ON, _EDGE_ON = 0.985, 0.25
SNAP_ANGLE, SNAP_FACTOR = np.radians(15), 0.1
_ANGLES = np.linspace(0, 2 * np.pi, 65)
# The square that moves in a plane, as shares of the two arms.
_PLANE = np.array([(0.3, 0.3), (0.5, 0.3), (0.5, 0.5), (0.3, 0.5), (0.3, 0.3)])


class Tool(Enum):
    """What a drag in the viewport does to the active object or the selected welds."""

    TRACKBALL = "trackball"
    MOVE = "move"
    ROTATE = "rotate"
    SCALE = "scale"
    DRAW = "draw"


class Grip(NamedTuple):
    """A part of a gizmo to take hold of: an axis, the plane across it, or else the centre."""

    axis: int | None = None
    plane: bool = False


@dataclass(frozen=True)
class Gizmo:
    """A tool's gizmo as one view shows it. It keeps its size in pixels, and changes nothing.

    Each method for a drag gives the change since the press. `snap` rounds it, and a number that the
    user has `typed` takes its place.
    """

    tool: Tool
    centre: Array
    axes: Array  # rows, in the world
    view: View

    def strokes(self) -> dict[Grip, Array]:
        """Each grip as lines in pixels. One that is seen end on or edge on is left out."""
        view, strokes = self.view, {}
        arms, facing = self.axes * SIZE * view.pixel_size(self.centre), self.axes @ self._towards
        for axis in range(3):
            others = np.delete(arms, axis, axis=0)
            if self.tool == Tool.ROTATE:
                ring = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]) @ others
                near = ring[1:] @ self._towards > -0.1 * lengths(arms[0])
                strokes[Grip(axis)] = polyline(view.project(self.centre + ring), near)
            elif abs(facing[axis]) < _END_ON:
                shaft = np.outer((0.2, 1), arms[axis])
                strokes[Grip(axis)] = polyline(view.project(self.centre + shaft))
            if self.tool == Tool.MOVE and abs(facing[axis]) > _EDGE_ON:
                square = self.centre + _PLANE @ others
                strokes[Grip(axis, plane=True)] = polyline(view.project(square))
        return {grip: lines for grip, lines in strokes.items() if np.isfinite(lines).all()}

    def grip_at(self, pixel: Array) -> Grip | None:
        """The grip under a pixel, if one is within reach."""
        from_centre = lengths(pixel - self.view.project(self.centre))
        if self.tool != Tool.ROTATE and from_centre < _CENTRE_RADIUS:
            return Grip()
        nearest, least = None, REACH
        for grip, lines in self.strokes().items():
            # Where an arrow crosses a square, the arrow is on top.
            distance = nearest_on_lines(lines, pixel)[0].min(initial=np.inf) + grip.plane
            if distance < least:
                nearest, least = grip, distance
        return nearest

    def items(self, hovered: Grip | None) -> list[Item]:
        """Its draw list, with one grip lit if the pointer is over it."""
        items: list[Item] = []
        for grip, lines in self.strokes().items():
            colour = rgba(THEME.velocity if grip == hovered else THEME.axes[grip.axis or 0])
            items.append(Lines(lines, colour, 1.5 if grip.plane else 2.6, Space.SCREEN))
            if self.tool == Tool.SCALE:
                items.append(Markers(lines[:, 1], colour, 12, Shape.SQUARE, Space.SCREEN))
            elif self.tool == Tool.MOVE and not grip.plane:
                items.append(Lines(arrow_head(*lines[0]), colour, 2.6, Space.SCREEN))
        if self.tool != Tool.ROTATE:
            colour = rgba(THEME.velocity, 1.0 if hovered == Grip() else 0.6)
            items.append(Markers(self.centre[None], colour, 2 * _CENTRE_RADIUS, Shape.RING))
        return items

    def offset(self, grip: Grip, moved: Array, snap: bool, typed: float | None) -> Array:
        """The move in the world, when the pointer has `moved` by some pixels."""
        view, centre = self.view, self.centre
        if grip.axis is not None and not grip.plane:
            if typed is not None:
                return self.axes[grip.axis] * typed
            offset = dragged_to(view, centre, moved, self.axes[grip.axis]) - centre
        else:
            normal = self._towards if grip.axis is None else self.axes[grip.axis]
            origin, direction = view.ray(view.project(centre) + moved)
            reach = ratio((centre - origin) @ normal, direction @ normal)
            offset = origin + direction * reach - centre
        step = snap_step(view, centre)
        return (self.axes @ offset / step).round() * step @ self.axes if snap else offset

    def turn(self, grip: Grip, swept: float, snap: bool, typed: float | None) -> Array:
        """The turn as a rotation vector, when the pointer has `swept` an angle round the centre."""
        axis = self._towards if grip.axis is None else self.axes[grip.axis]
        angle = swept * np.copysign(1, axis @ self._towards)
        angle = round(angle / SNAP_ANGLE) * SNAP_ANGLE if snap else angle
        return axis * (angle if typed is None else np.radians(typed))

    def factors(
        self, grip: Grip, press: Array, pixel: Array, snap: bool, typed: float | None
    ) -> Array:
        """The scale along each axis, when the pointer has gone from `press` to `pixel`."""
        arm = press - self.view.project(self.centre)
        if lengths(arm) < _CENTRE_RADIUS:
            # So near the centre a ratio of distances would be wild: right or up is larger.
            factor = float(np.exp((pixel - press) @ (1, -1) / (1.5 * SIZE)))
        else:
            factor = float(1 + (pixel - press) @ arm / (arm @ arm))
        factor = round(factor / SNAP_FACTOR) * SNAP_FACTOR if snap else factor
        chosen = np.ones(3, bool) if grip.axis is None else np.arange(3) == grip.axis
        return np.where(chosen, factor if typed is None else typed, 1.0)

    def swept(self, so_far: float, before: Array, pixel: Array) -> float:
        """The angle that the pointer has gone anticlockwise round the centre, after a move."""
        (x0, y0), (x1, y1) = np.array([before, pixel]) - self.view.project(self.centre)
        return so_far + float(np.arctan2(y0 * x1 - x0 * y1, x0 * x1 + y0 * y1))

    @property
    def _towards(self) -> Array:
        return self.view.towards_eye(self.centre)


def arrow_head(tail: Array, tip: Array) -> Array:
    """The two lines of the head of an arrow, in pixels."""
    along = ratio(tip - tail, lengths(tip - tail))
    barbs = tip - 9 * along + np.outer((4, -4), (-along[1], along[0]))
    return np.array([[barb, tip] for barb in barbs])
