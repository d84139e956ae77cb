"""A scene as one viewport shows it: what is active, what is selected, and which layers are on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..model import Asset, Problem, Scene, quaternion
from ..model.arrays import Array, Indices, lengths
from ..model.curves.handles import Handles
from ..model.edits.centres import weld_centre
from ..model.evaluation.evaluator import Evaluator, evaluate
from ..model.evaluation.sampling import Snapshot
from ..model.scene.geometry import Geometry
from . import cube
from .bodies import Body
from .gizmo import Gizmo, Tool
from .instances import InstanceTable, InstanceTransforms
from .motion_path import SECTION, MotionPath
from .trackball import Ball
from .view import View

_GLYPH_SHARE = 0.09  # of the scene's size
_MOST_FRAMED_EXACTLY = 40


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
    camera_view: bool = True


@dataclass(frozen=True, eq=False)
class SceneDisplay:
    """It does not depend on the time or the view, so what it works out lasts through playback."""

    scene: Scene
    active: str | None = None
    selected: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    layers: Layers = field(default_factory=Layers)
    former: Scene | None = None  # to compare with, while `scene` is only proposed
    geometries: Mapping[Asset, Geometry] = field(default_factory=dict)  # those that could be read
    glyph_size: float = 1.0
    tool: Tool = Tool.TRACKBALL
    local_axes: bool = False
    problems: Sequence[Problem] = ()  # of the active object
    camera: str | None = None  # the one that was last looked through or selected
    draft: Evaluator | None = None  # plays the scene in place of its own, during a slow drag
    _paths: dict[str, MotionPath] = field(default_factory=dict)
    # The latest moment that was drawn. It lasts through edits, so only what changed is sampled.
    _snapshots: dict[float, Snapshot] = field(default_factory=dict)

    @cached_property
    def evaluator(self) -> Evaluator:
        """How the scene plays."""
        return self.draft or evaluate(self.scene)

    def changed(self, dragging: bool = False, **changes: Any) -> Self:
        """Routes are kept for objects whose motion is the same.

        `in_passing` is for a step of a drag, which changes a path only near the playhead and the
        selection.
        """
        paths = dict[str, MotionPath]()
        display = replace(self, **changes, _paths=paths)
        old, new = self.evaluator, display.evaluator
        same_span = (old.start, old.last_key_time) == (new.start, new.last_key_time)
        for name, path in self._paths.items():
            if name not in display.scene or old.fps != new.fps or (path.previous and not dragging):
                continue
            if new[name] is path.obj and (same_span or path.span == MotionPath(new, name).span):
                paths[name] = path
        active, selected = self.active, display.selected
        if (
            dragging
            and self.active_path
            and active
            and active in display.scene
            and active not in paths
        ):
            local = not len(selected) or selected[-1] - selected[0] < 2 * SECTION
            paths[active] = MotionPath(new, active, self.active_path if local else None)
        return display

    def with_glyphs_sized(self, time: float, names: list[str] | None) -> Self:
        """Cameras and empties are sized to the scene, be it a desk or a city."""
        points = replace(self, glyph_size=0.0).extent(names or self.shown, time)
        size = _GLYPH_SHARE * lengths(np.ptp(points, axis=0))
        return self.changed(glyph_size=float(size) if size > 1e-9 * np.abs(points).max() else 1.0)

    @cached_property
    def shown(self) -> list[str]:
        """Parents come before their children, and hide them too."""
        return [each.name for each in self.scene.family(None, unless=lambda each: each.hidden)]

    def path_of(self, name: str) -> MotionPath:
        if name not in self._paths:
            self._paths[name] = MotionPath(self.evaluator, name)
        return self._paths[name]

    @cached_property
    def active_path(self) -> MotionPath | None:
        return self.path_of(self.active) if self.active in self.shown and self.active else None

    @property
    def editable(self) -> bool:
        return self.active_path is not None and not self.active_path.obj.authored.locked

    @property
    def welds_on_show(self) -> Array:
        return self.active_path.welds if self.active_path and self.layers.path else np.empty((0, 3))

    @cached_property
    def handles(self) -> Handles | None:
        shown = self.layers.path and self.layers.handles and self.former is None and self.editable
        return self.active_path.handles(self.selected) if self.active_path and shown else None

    def is_selected(self, weld: int) -> bool:
        track = self.active_path.track if self.active_path else None
        at_seam = track is not None and track.loop and track.closed and weld in (0, len(track) - 1)
        twins = (0, len(track) - 1) if track and at_seam else weld
        return bool(np.isin(twins, self.selected).any())

    @cached_property
    def table(self) -> InstanceTable:
        return InstanceTable([self.evaluator[name] for name in self.shown], self.geometries)

    @cached_property
    def _latest(self) -> dict[float, InstanceTransforms]:
        return {}

    def bodies(self, time: float) -> InstanceTransforms:
        if time not in self._latest:
            self._latest.clear()
            snapshot = self._snapshots.get(time) or Snapshot(time)
            self._snapshots.clear()
            self._snapshots[time] = snapshot
            self._latest[time] = InstanceTransforms(self.table, snapshot, self.glyph_size)
        return self._latest[time]

    def body(self, name: str, time: float, scene: Scene | None = None) -> Body:
        obj = scene.played(name) if scene else self.evaluator[name]
        geometry = self.geometries.get(obj.authored.asset) if obj.authored.asset else None
        return Body(obj, Snapshot(time), geometry, self.glyph_size)

    def pivot(self, time: float) -> Array:
        """The point that the active object turns about."""
        assert self.active is not None
        return (self.bodies(time).get(self.active) or self.body(self.active, time)).pivot

    def ball(self, view: View, time: float) -> Ball:
        assert self.active is not None
        body = self.bodies(time)[self.active]
        # Round a large set, the ring would leave nowhere to take hold of the view.
        widest = min(view.size) * (0.45 if body.obj.authored.kind == "cube" else 0.16)
        return Ball.around(
            view, body.pivot, float(lengths(body.corners - body.pivot).max()), widest
        )

    def has_ball(self, view: View) -> bool:
        turning = self.tool == Tool.TRACKBALL or (
            self.tool == Tool.ROTATE and not len(self.selected)
        )
        return self.editable and turning and view.through != self.active

    def gizmo(self, view: View, time: float) -> Gizmo | None:
        """On the selected welds, or else on the active object."""
        if (
            self.active_path is None
            or not self.editable
            or self.tool in (Tool.TRACKBALL, Tool.DRAW)
        ):
            return None
        body, on_welds = self.bodies(time)[self.active_path.obj.name], len(self.selected) > 0
        centre = body.pivot
        if on_welds:
            centre = weld_centre(self.active_path.welds, self.selected, self.scene.up_vector)
        # An object can only be scaled along its own axes.
        own = self.local_axes or (self.tool == Tool.SCALE and not on_welds)
        axes = quaternion.to_matrix(body.frame.rotation).T if own else np.eye(3)
        return Gizmo(self.tool, centre, axes, view) if view.depth(centre) > view.near else None

    def extent(self, names: Iterable[str], time: float) -> Array:
        """Points that span some objects, wherever they go."""
        bodies, points = self.bodies(time), list[Array]()
        present = [name for name in names if name in bodies.table.rows]
        # An empty that only carries others may stand far from them, as at the origin of a map.
        present = [name for name in present if not self._only_carries(name)] or present
        if len(present) > _MOST_FRAMED_EXACTLY:
            return self._rough_extent(present, bodies)
        for body in (bodies[name] for name in present):
            points.append(body.corners)
            if (path := self.path_of(body.obj.name)).moves:
                points.extend(path.coarse_points + (body.corners - body.pivot)[:, None])
        return np.vstack(points) if points else cube.CORNERS

    def _rough_extent(self, names: list[str], instances: InstanceTransforms) -> Array:
        """Where they are now, and the welds of those that nothing carries."""
        rows, objects = (
            [instances.table.rows[name] for name in names],
            (self.scene[name] for name in names),
        )
        balls = (
            instances.placements.origin[rows] + instances.radii[rows, None] * cube.CORNERS[:, None]
        )
        tracks = (each.position for each in objects if each.position and not each.parent)
        return np.vstack([*balls, *(track.values[:: 1 + len(track) // 64] for track in tracks)])

    def _only_carries(self, name: str) -> bool:
        return self.scene[name].kind == "empty" and bool(self.scene.children(name))

    def scene_extent(self, time: float, names: Iterable[str] | None = None) -> Array:
        names = self.shown if names is None else list(names)
        points, objects = self.extent(names, time), [self.scene[name] for name in names]
        if len(objects) > 1 or any(each.animated or each.asset for each in objects):
            return points
        # Nothing moves yet, so leave room for a path.
        return points.mean(axis=0) + 5 * (points - points.mean(axis=0))

    def selection_extent(self, time: float) -> Array:
        """The selected welds with room for the object on them, or else the active object."""
        if self.active_path is None or self.active is None:
            return self.scene_extent(time)
        bodies = self.bodies(time)
        if len(self.selected):
            room = 2.5 * (bodies[self.active].corners - bodies[self.active].pivot)
            welds = self.active_path.welds[self.selected[:: 1 + len(self.selected) // 2000]]
            return np.vstack(list(welds + room[:, None]))
        family = (bodies.get(each.name) for each in self.scene.family(self.active))
        points = np.vstack([each.corners for each in family if each])
        zoom = 1.2 if bodies[self.active].geometry or len(points) > len(cube.CORNERS) else 2.5
        return points.mean(axis=0) + zoom * (points - points.mean(axis=0))
