"""A scene as one viewport displays it: what is active and selected, and which layers are on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from ..model import Asset, Problem, Scene, quaternion
from ..model.arrays import Array, Flags, Indices, lengths
from ..model.curves.handles import Handles
from ..model.edits.centres import weld_centre
from ..model.evaluation.deformation import deformed
from ..model.evaluation.evaluator import Evaluator, evaluate
from ..model.evaluation.sampling import Snapshot
from ..model.runtime.caching import cached_property
from ..model.scene.geometry import Geometry
from ..model.scene.models import parts_of_models
from .bodies import Body
from .drawers import geometry_to_draw
from .gizmo import Gizmo, Tool
from .instances import InstanceTable, InstanceTransforms, instance_table, opening_snapshot
from .look import Look
from .motion_path import SECTION, MotionPath
from .trackball import Ball
from .view import View

_FLOOR_MOMENTS = 9  # at which the objects are measured, to find the lowest


@dataclass(frozen=True)
class Layers:
    """Which aids the viewport draws over the scene."""

    grid: bool = True
    path: bool = True
    frame_dots: bool = True
    handles: bool = True
    ghosts: bool = True
    arrows: bool = True
    construction: bool = False
    comb: bool = False
    colour_by_acceleration: bool = False
    camera_view: bool = True
    safe_areas: bool = False
    overlays: bool = True  # without them, the viewport shows only what a camera would see


@dataclass(frozen=True, eq=False)
class SceneDisplay:
    """All that a viewport's picture depends on, apart from the time and the view.

    It is immutable, so what it works out lasts through playback and navigation.
    """

    scene: Scene
    active: str | None = None
    selected: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    companions: Sequence[str] = field(default=(), kw_only=True)  # the other selected objects
    layers: Layers = field(default_factory=Layers)
    former: Scene | None = None  # to compare with, while `scene` is only proposed
    geometries: Mapping[Asset, Geometry] = field(default_factory=dict)  # those that could be read
    glyph_size: float = 1.0
    tool: Tool = Tool.TRACKBALL
    local_axes: bool = False
    problems: Sequence[Problem] = ()  # of the active object
    close_calls: Sequence[Problem] = field(default=(), kw_only=True)  # those with a closest pair
    camera: str | None = None  # the one that was last looked through or selected
    draft: Evaluator | None = None  # plays the scene in place of its own, during a slow drag
    # Whether it shows a step of a drag, which changes a path only near the playhead and selection.
    dragging: bool = field(default=False, kw_only=True)
    look: Look = field(default=Look())  # of the view through a camera
    _paths: dict[str, MotionPath] = field(default_factory=dict)
    # The latest moment that was drawn. It lasts through edits, so only what changed is sampled.
    _snapshots: dict[float, Snapshot] = field(default_factory=dict)

    @cached_property
    def evaluator(self) -> Evaluator:
        """How the scene plays."""
        return self.draft or evaluate(self.scene)

    def changed(self, dragging: bool = False, **changes: Any) -> Self:
        """A copy with some fields changed, which keeps the paths of objects that move as before."""
        paths = dict[str, MotionPath]()
        display = replace(self, **changes, dragging=dragging, _paths=paths)
        old, new = self.evaluator, display.evaluator
        same_span = (old.start, old.last_key_time) == (new.start, new.last_key_time)
        for name, path in self._paths.items():
            if name not in display.scene or old.fps != new.fps or (path.previous and not dragging):
                continue
            if new[name] is path.obj and (same_span or path.span == MotionPath(new, name).span):
                paths[name] = path
        before, selected = self.active_path if dragging else None, display.selected
        if before and (name := before.obj.name) in display.scene and name not in paths:
            local = not len(selected) or selected[-1] - selected[0] < 2 * SECTION
            paths[name] = MotionPath(new, name, before if local else None)
        if dragging and "floor" in vars(self):  # It takes every object at several moments to find.
            vars(display)["floor"] = self.floor
        return display

    @property
    def shown(self) -> list[str]:
        """The names of the visible objects, parents first. A hidden parent hides its children."""
        return self.table.names

    def path_of(self, name: str) -> MotionPath:
        """An object's motion path, sampled on first use."""
        if name not in self._paths:
            self._paths[name] = MotionPath.of(self.evaluator, name)
        return self._paths[name]

    @cached_property
    def active_path(self) -> MotionPath | None:
        """The active object's motion path, or None if no visible object is active."""
        return self.path_of(self.active) if self.active in self.table.rows and self.active else None

    @property
    def editable(self) -> bool:
        """Whether the active object is visible and not locked."""
        return self.active_path is not None and not self.active_path.obj.authored.locked

    @property
    def welds_on_show(self) -> Array:
        """The active path's welds in the world, or none if paths are not drawn."""
        return self.active_path.welds if self.active_path and self.layers.path else np.empty((0, 3))

    @cached_property
    def handles(self) -> Handles | None:
        """The active path's Bezier handles in the world, if they can be dragged."""
        shown = self.layers.path and self.layers.handles and self.former is None and self.editable
        return self.active_path.handles(self.selected) if self.active_path and shown else None

    def is_selected(self, weld: int) -> bool:
        """Whether a weld is selected. The two ends of a closed loop count as one."""
        track = self.active_path.track if self.active_path else None
        seam = (0, len(track) - 1) if track and track.loop and track.closed else ()
        return bool(np.isin(seam if weld in seam else weld, self.selected).any())

    @cached_property
    def table(self) -> InstanceTable:
        """The visible objects, with a row for each."""
        return instance_table(self.scene, self.evaluator, self.geometries)

    @cached_property
    def bones_out_of_use(self) -> Flags:
        """The rows of the empties within models, whose axes show only while a part is active."""
        parts = parts_of_models(self.scene) if self.geometries else {}
        open_model, bones = parts.get(self.active or ""), np.zeros(len(self.shown), bool)
        closed = (name for name, model in parts.items() if model != open_model)
        bones[[self.table.rows[name] for name in closed if name in self.table.rows]] = True
        return bones & self.table.glyphs

    @cached_property
    def _latest(self) -> dict[float, InstanceTransforms]:
        return {}

    def bodies(self, time: float) -> InstanceTransforms:
        """Where all the visible objects are at a moment. The latest moment is kept."""
        if time not in self._latest:
            opening = opening_snapshot(self.evaluator)
            known = opening if time == opening.time else self._snapshots.get(time)
            moment = known or Snapshot(time)
            self.return_to(InstanceTransforms(self.table, moment, self.glyph_size, self.evaluator))
        return self._latest[time]

    def return_to(self, bodies: InstanceTransforms) -> None:
        """Have `bodies` give again what it gave earlier, with all that has been placed since."""
        moment = bodies.snapshot
        self._latest.clear()
        self._snapshots.clear()
        self._snapshots[moment.time], self._latest[moment.time] = moment, bodies

    def body(self, name: str, time: float, scene: Scene | None = None) -> Body:
        """One object at a moment, visible or not, in this scene or in another."""
        evaluator, moment = evaluate(scene) if scene else self.evaluator, Snapshot(time)
        geometry = geometry_to_draw(evaluator[name].authored, self.geometries)
        geometry = geometry and deformed(evaluator, name, geometry, moment)
        return Body(evaluator[name], moment, geometry, self.glyph_size)

    @cached_property
    def floor(self) -> float:
        """The height of the studio's ground: zero, unless objects go below or stay far above."""
        return self.evaluator.cached(("floor", self.table), self._lowest_height)

    def _lowest_height(self) -> float:
        table, heights = self.table, list[Array]()
        for time in np.linspace(self.evaluator.start, self.evaluator.stop, _FLOOR_MOMENTS).tolist():
            bodies = InstanceTransforms(table, Snapshot(time), self.glyph_size, self.evaluator)
            heights.append(bodies.corners[~table.glyphs & ~table.scans] @ self.scene.up_vector)
        if not (found := np.concatenate(heights)).size:
            return 0.0
        return 0.0 if 0 < found.min() < 4 * np.ptp(found) else float(found.min())

    def current_body(self, name: str, time: float) -> Body:
        """Like `body` in this scene, and the one that is drawn if it is visible."""
        return self.bodies(time).get(name) or self.body(name, time)

    def pivot(self, time: float) -> Array:
        """The point that the active object turns about."""
        assert self.active is not None
        return self.current_body(self.active, time).pivot

    def shared_pivot(self, time: float) -> Array:
        """The middle of the selected objects' pivots."""
        bodies, rows = self.bodies(time), self.selected_rows
        pivots = np.array([self.table.objects[row].authored.pivot for row in rows])
        placed = bodies.placements[rows]
        return (placed.origin + np.einsum("nij,nj->ni", placed.matrix, pivots)).mean(axis=0)

    @cached_property
    def selected_rows(self) -> Indices:
        """The rows of `table` that hold the active object and the other selected ones."""
        rows, names = self.table.rows, (*self.companions, self.active or "")
        return np.array([rows[name] for name in names if name in rows], np.intp)

    def ball(self, view: View, time: float) -> Ball:
        """The trackball round the active object."""
        assert self.active is not None
        body = self.bodies(time)[self.active]
        widest = min(view.size) * body.drawer.trackball_share
        radius = float(lengths(body.corners - body.pivot).max())
        return Ball.around(view, body.pivot, radius, widest)

    def has_ball(self, view: View) -> bool:
        """Whether a drag on the active object turns it like a trackball."""
        rotating = self.tool == Tool.ROTATE and not len(self.selected)
        # A scan is the whole set, and a drag across it is meant to orbit.
        is_set = self.editable and self.scene[self.active or ""].traits.is_scan
        turning = (self.tool == Tool.TRACKBALL and not is_set) or rotating
        return self.editable and turning and view.through != self.active

    def gizmo(self, view: View, time: float) -> Gizmo | None:
        """The tool's gizmo, if it has one: on the selected welds, or else on the active object."""
        path, on_welds = self.active_path, len(self.selected) > 0
        if path is None or not self.editable or self.tool in (Tool.TRACKBALL, Tool.DRAW):
            return None
        body, up = self.bodies(time)[path.obj.name], self.scene.up_vector
        centre = weld_centre(path.welds, self.selected, up) if on_welds else body.pivot
        if self.companions and not on_welds:
            centre = self.shared_pivot(time)
        # An object can only be scaled along its own axes.
        own = self.local_axes or (self.tool == Tool.SCALE and not on_welds)
        axes = quaternion.to_matrix(body.frame.rotation).T if own else np.eye(3)
        return Gizmo(self.tool, centre, axes, view) if view.depth(centre) > view.near else None
