"""The move, rotate and scale gizmos: where their grips lie, and what dragging one means."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np

from ..model.arrays import Array, dot, lengths, ratio
from .draw_list import Item, Lines, Markers, Space, polyline
from .theme import THEME, Shape, rgba
from .unprojection import dragged_to, round_step
from .view import View

SIZE, REACH = 78.0, 7.0  # pixels
SNAP_ANGLE, SNAP_FACTOR = np.radians(15), 0.1
_ANGLES = np.linspace(0, 2 * np.pi, 65)
_PLANE = np.array([(0.3, 0.3), (0.5, 0.3), (0.5, 0.5), (0.3, 0.5), (0.3, 0.3)])


class Tool(Enum):
    TRACKBALL = "trackball"
    MOVE = "move"
    ROTATE = "rotate"
    SCALE = "scale"
    DRAW = "draw"


class Grip(NamedTuple):
    """An axis, the plane across it, or with no axis the centre."""

    axis: int | None = None
    plane: bool = False


@dataclass(frozen=True)
class Gizmo:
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
            elif abs(facing[axis]) < 0.985:
                strokes[Grip(axis)] = polyline(
                    view.project(self.centre + np.outer((0.2, 1), arms[axis]))
                )
            if self.tool == Tool.MOVE and abs(facing[axis]) > 0.25:
                strokes[Grip(axis, plane=True)] = polyline(
                    view.project(self.centre + _PLANE @ others)
                )
        return {grip: lines for grip, lines in strokes.items() if np.isfinite(lines).all()}

    def grip_at(self, pixel: Array) -> Grip | None:
        if (
            self.tool != Tool.ROTATE
            and lengths(pixel - self.view.project(self.centre)) < 0.18 * SIZE
        ):
            return Grip()
        distances = {grip: _distance(lines, pixel) for grip, lines in self.strokes().items()}
        nearest = min(distances, key=distances.__getitem__, default=None)
        return nearest if nearest is not None and distances[nearest] <= REACH else None

    def items(self, hovered: Grip | None) -> list[Item]:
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
            items.append(Markers(self.centre[None], colour, 0.36 * SIZE, Shape.RING))
        return items

    def offset(self, grip: Grip, moved: Array, snap: bool, typed: float | None) -> Array:
        view, centre = self.view, self.centre
        if grip.axis is not None and not grip.plane:
            if typed is not None:
                return self.axes[grip.axis] * typed
            offset = dragged_to(view, centre, moved, self.axes[grip.axis]) - centre
        else:
            normal = self._towards if grip.axis is None else self.axes[grip.axis]
            origin, direction = view.ray(view.project(centre) + moved)
            offset = (
                origin + direction * ratio((centre - origin) @ normal, direction @ normal) - centre
            )
        step = round_step(30 * float(view.pixel_size(centre)))
        return (self.axes @ offset / step).round() * step @ self.axes if snap else offset

    def turn(self, grip: Grip, swept: float, snap: bool, typed: float | None) -> Array:
        """`swept` is how far the pointer has gone round the centre, whole laps included."""
        axis = self._towards if grip.axis is None else self.axes[grip.axis]
        angle = swept * np.copysign(1, axis @ self._towards)
        angle = round(angle / SNAP_ANGLE) * SNAP_ANGLE if snap else angle
        return axis * (angle if typed is None else np.radians(typed))

    def factors(
        self, grip: Grip, press: Array, pixel: Array, snap: bool, typed: float | None
    ) -> Array:
        arm = press - self.view.project(self.centre)
        if lengths(arm) < 0.18 * SIZE:
            # So near the centre a ratio of distances would be wild: right or up is larger.
            factor = float(np.exp((pixel - press) @ (1, -1) / (1.5 * SIZE)))
        else:
            factor = float(1 + (pixel - press) @ arm / (arm @ arm))
        factor = round(factor / SNAP_FACTOR) * SNAP_FACTOR if snap else factor
        chosen = np.ones(3, bool) if grip.axis is None else np.arange(3) == grip.axis
        return np.where(chosen, factor if typed is None else typed, 1.0)

    def swept(self, so_far: float, before: Array, pixel: Array) -> float:
        (x0, y0), (x1, y1) = np.array([before, pixel]) - self.view.project(self.centre)
        return so_far + float(np.arctan2(y0 * x1 - x0 * y1, x0 * x1 + y0 * y1))

    @property
    def _towards(self) -> Array:
        return self.view.towards_eye(self.centre)


def arrow_head(tail: Array, tip: Array) -> Array:
    along = ratio(tip - tail, lengths(tip - tail))
    return np.array(
        [[barb, tip] for barb in tip - 9 * along + np.outer((4, -4), (-along[1], along[0]))]
    )


def _distance(lines: Array, pixel: Array) -> float:
    steps = lines[:, 1] - lines[:, 0]
    fractions = ratio(dot(pixel - lines[:, 0], steps), dot(steps, steps)).clip(0, 1)
    return float(lengths(lines[:, 0] + steps * fractions[:, None] - pixel).min(initial=np.inf))
