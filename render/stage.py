"""A scene as one viewport shows it: what is active, what is selected, and which layers are on."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..model import Scene
from ..model.arrays import Array, Indices
from ..model.curves.handles import Handles
from . import cube
from .drawing import Cube
from .route import Route
from .trackball import Ball
from .view import View

# An object with no body of its own is handled as if it were a cube of this size.
EMPTY_SIZE = 0.4


@dataclass(frozen=True)
class Layers:
    grid: bool = True
    path: bool = True
    frame_dots: bool = True
    handles: bool = True
    ghosts: bool = True
    arrows: bool = True
    construction: bool = False
    comb: bool = False
    colour_by_acceleration: bool = False


@dataclass(frozen=True, eq=False)
class Stage:
    """It does not depend on the time or the view, so what it works out lasts through playback."""

    scene: Scene
    active: str | None = None
    selected: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    layers: Layers = field(default_factory=Layers)
    former: Scene | None = None  # to compare with, while `scene` is only proposed
    _routes: dict[str, Route] = field(default_factory=dict)
    _cubes: dict[float, dict[str, Cube]] = field(default_factory=dict)

    def changed(self, **changes: Any) -> Self:
        """Routes are kept for objects whose motion is the same."""
        scene = changes.get("scene", self.scene)
        routes = {
            name: route
            for name, route in self._routes.items()
            if name in scene
            and scene.fps == self.scene.fps
            and list(map(id, scene.lineage(name))) == list(map(id, self.scene.lineage(name)))
            and route.span == Route(scene, name).span
        }
        return replace(self, **changes, _routes=routes, _cubes={})

    def route_of(self, name: str) -> Route:
        if name not in self._routes:
            self._routes[name] = Route(self.scene, name)
        return self._routes[name]

    @property
    def route(self) -> Route | None:
        return None if self.active is None else self.route_of(self.active)

    @property
    def welds_on_show(self) -> Array:
        return self.route.welds if self.route and self.layers.path else np.empty((0, 3))

    @cached_property
    def handles(self) -> Handles | None:
        shown = self.layers.path and self.layers.handles and self.former is None
        return self.route.handles(self.selected) if self.route and shown else None

    def is_selected(self, weld: int) -> bool:
        path = self.route.path if self.route else None
        at_seam = path is not None and path.loop and path.closed and weld in (0, len(path) - 1)
        twins = (0, len(path) - 1) if path and at_seam else weld
        return bool(np.isin(twins, self.selected).any())

    def cubes(self, time: float) -> dict[str, Cube]:
        if time not in self._cubes:
            self._cubes.clear()
            self._cubes[time] = {each.name: self.cube_of(each.name, time) for each in self.scene}
        return self._cubes[time]

    def cube_of(self, name: str, time: float, opacity: float = 1.0) -> Cube:
        placed = cube.cube_at(self.scene, name, time, opacity)
        if self.scene[name].kind == "cube":
            return placed
        return replace(placed, scale=placed.scale * EMPTY_SIZE)

    def pivot(self, time: float) -> Array:
        """The point that the active object turns about."""
        assert self.active is not None
        holder = self.scene[self.active]
        return self.cubes(time)[self.active].parent.to_world(
            holder.value("position", time) + holder.pivot
        )

    def ball(self, view: View, time: float) -> Ball:
        assert self.active is not None
        pivot = self.pivot(time)
        return Ball.around(view, pivot, cube.reach(self.cubes(time)[self.active], pivot))

    def everything(self, time: float) -> Array:
        """Points that span all objects, wherever they go."""
        points = [self.extent(each.name, time) for each in self.scene] or [cube.CORNERS]
        if any(each.animated for each in self.scene):
            return np.vstack(points)
        # Nothing moves yet, so leave room for a path.
        centre = np.vstack(points).mean(axis=0)
        return centre + 5 * (np.vstack(points) - centre)

    def extent(self, name: str, time: float) -> Array:
        corners = cube.own_frame(self.cubes(time)[name]).to_world(cube.CORNERS)
        route = self.route_of(name)
        if not route.moves:
            return corners
        body = (corners - corners.mean(axis=0))[:, None]
        return np.vstack([corners, *(route.points[:: 1 + len(route.points) // 1000] + body)])

    def selection_extent(self, time: float) -> Array:
        """The selected welds with room for the object on them, or else the active object."""
        if self.route is None or self.active is None:
            return self.everything(time)
        corners = cube.own_frame(self.cubes(time)[self.active]).to_world(cube.CORNERS)
        centres = self.route.welds[self.selected] if len(self.selected) else corners.mean(0)[None]
        return np.vstack(list(centres + 2.5 * (corners - corners.mean(axis=0))[:, None]))
