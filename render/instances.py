"""The visible objects as instances: rows of arrays, so that drawing many costs little."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from copy import copy
from time import perf_counter
from typing import Self

import numpy as np

from ..model import Asset
from ..model.arrays import Array, Flags, Indices, lengths
from ..model.evaluation.deformation import RigPose, rig_pose, spaces_at
from ..model.evaluation.evaluator import Evaluator
from ..model.evaluation.object_table import ObjectTable
from ..model.evaluation.sampling import Snapshot
from ..model.evaluation.scene import Scene
from ..model.runtime.caching import cached_property
from ..model.runtime.jobs import interruptible
from ..model.scene.channels import Channel
from ..model.scene.geometry import Geometry
from ..model.scene.outline import Outline
from ..model.scene.rig import Rig
from . import cube
from .bodies import Body
from .draw_list import Drawing, Placement
from .drawers import GLYPH_REACH, Drawer, drawer_for, geometry_to_draw
from .view import View

_POSING: tuple[Channel, ...] = ("position", "rotation", "scale", "colour")
_PLACING_SECONDS = 0.02  # for which objects that go one by one are placed in one step


def visible_objects(scene: Scene, evaluator: Evaluator) -> ObjectTable:
    """A scene's visible objects, parents first. A hidden parent hides its children.

    It reads each object only within its parent. So the thousands of parts of a model that is being
    dragged keep their rows, whose links to their parents are then out of date.
    """
    outline = scene.outline

    def work(earlier: tuple[Outline, ObjectTable] | None) -> tuple[Outline, ObjectTable]:
        if not earlier or earlier[0] is not outline:
            return outline, ObjectTable(evaluator.each(outline.visible))
        authored, layered = scene.by_name, set(outline.having("layered"))
        objects = [
            old if old.authored is authored[name] and name not in layered else evaluator[name]
            for name, old in zip(interruptible(outline.visible), earlier[1].objects, strict=True)
        ]
        return outline, earlier[1].patched(objects)

    return evaluator.revised("visible objects", work)[1]


def opening_snapshot(evaluator: Evaluator) -> Snapshot:
    """A scene's first moment. A job samples it, and a view that shows it need not do so again."""

    def work(earlier: Snapshot | None) -> Snapshot:
        return earlier if earlier and earlier.time == evaluator.start else Snapshot(evaluator.start)

    return evaluator.revised("opening", work)


def instance_table(
    scene: Scene, evaluator: Evaluator, geometries: Mapping[Asset, Geometry] | None = None
) -> "InstanceTable":
    """The table of a scene's visible objects. It is kept for as long as their meshes stay.

    Without `geometries`, it has those of the last table of this scene or of an earlier version.
    """
    latest: list[InstanceTable] = evaluator.revised("instances", lambda old: list(old or ()))
    objects, table = visible_objects(scene, evaluator), latest[0] if latest else None
    if geometries is None:
        geometries = table.meshes if table else {}
    if table is None or not table.suits(scene.outline, geometries):
        table = InstanceTable(scene.outline, objects, geometries)
    elif table.object_table is not objects:
        table = table.with_objects(objects)
    latest[:] = [table]
    return table


class InstanceTable:
    """What does not change with time. It has a row for each object, parents first."""

    def __init__(
        self, outline: Outline, table: ObjectTable, geometries: Mapping[Asset, Geometry]
    ) -> None:
        objects, self._outline, self.meshes = table.objects, outline, geometries
        self.names, self.rows = outline.visible, outline.visible_rows
        self.geometries = [geometry_to_draw(each.authored, geometries) for each in objects]
        self.scans = np.array([bool(each and each.splats) for each in self.geometries], bool)
        self.cameras = [
            x.name for x in objects if x.authored.traits.has_lens and not x.authored.is_reference
        ]
        self.rigged = np.array([bool(each and each.rig) for each in self.geometries], bool)
        unit = cube.CORNERS[[0, -1]]
        self.bounds = np.reshape([x.bounds if x else unit for x in self.geometries], (-1, 2, 3))
        # For each drawer in use, which rows it draws.
        self.drawers = defaultdict[Drawer, Flags](lambda: np.zeros(len(objects), bool))
        self.glyphs: Flags = np.zeros(len(objects), bool)
        for row, (obj, geometry) in enumerate(zip(objects, self.geometries, strict=True)):
            drawer = drawer_for(obj.authored, geometry)
            self.drawers[drawer][row], self.glyphs[row] = True, drawer.is_glyph
        self._set_objects(table)

    def suits(self, outline: Outline, geometries: Mapping[Asset, Geometry]) -> bool:
        """Whether it was made for an outline, and for the same meshes of its objects."""
        if outline is not self._outline:
            return False
        differing = (geometries.get(x) is not self.meshes.get(x) for x in outline.assets)
        if geometries is not self.meshes and any(differing):
            return False
        self.meshes = geometries  # The next comparison is then quick.
        return True

    def with_objects(self, table: ObjectTable) -> Self:
        """A copy for later versions of its objects, in a scene with the same outline and meshes."""
        (other := copy(self))._set_objects(table)
        return other

    def _set_objects(self, table: ObjectTable) -> None:
        self.object_table, self.objects = table, table.objects
        still = ~np.any([table.varying(channel) for channel in _POSING], axis=0)
        for rows in table.generations:
            still[rows] &= still[table.parents[rows]]
        self.still: Flags = still & ~self.rigged


class InstanceTransforms(Mapping[str, Body]):
    """Where every instance is at one moment. By name, it gives a body on demand."""

    def __init__(
        self, table: InstanceTable, snapshot: Snapshot, glyph_size: float, evaluator: Evaluator
    ) -> None:
        self._evaluator = evaluator
        self.table, self.snapshot, self.glyph_size = table, snapshot, glyph_size
        self._bodies: dict[str, Body] = {}
        self._poses: dict[str, RigPose | None] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self.table.names)

    def __len__(self) -> int:
        return len(self.table.names)

    def __getitem__(self, name: str) -> Body:
        if name not in self._bodies:
            table, row = self.table, self.table.rows[name]
            geometry = table.geometries[row]
            if geometry and geometry.rig and (pose := self._pose(name, geometry.rig)):
                geometry = geometry.posed(*pose)
            self._bodies[name] = Body(
                self._evaluator[name], self.snapshot, geometry, self.glyph_size
            )
        return self._bodies[name]

    def _pose(self, name: str, rig: Rig) -> RigPose | None:
        if name not in self._poses:
            self._poses[name] = rig_pose(self._evaluator, name, rig, self.snapshot, self._spaces)
        return self._poses[name]

    def _spaces(self, names: list[str]) -> Array:
        """The `Spaces` of a skin and its joints. Hidden joints have no rows, but still bend it."""
        if not self.table.rows.keys() >= set(names):
            return spaces_at(self._evaluator, self.snapshot, names)
        placed, rows = self.placements, [self.table.rows[name] for name in names]
        return np.concatenate([placed.matrix[rows], placed.origin[rows, :, None]], axis=2)

    def prepare(self) -> Drawing:
        """Do in steps what can take long: place the objects, and bend the rigged meshes."""
        table = self.table
        while not table.object_table.sample_ahead(self.snapshot, perf_counter() + _PLACING_SECONDS):
            yield _PLACING_SECONDS
        len(self.placements.origin)
        yield 0.0
        for row in np.flatnonzero(table.rigged).tolist():
            self[table.names[row]]
            yield 0.0

    def at_rows(self, rows: Indices) -> list[Body]:
        """The bodies of some rows."""
        return [self[self.table.names[row]] for row in rows.tolist()]

    def geometries(self, rows: Indices) -> list[Geometry | None]:
        """The meshes of some rows, as any rig has bent them."""
        found = list(map(self.table.geometries.__getitem__, rows.tolist()))
        for place in np.flatnonzero(self.table.rigged[rows]).tolist():
            found[place] = self[self.table.names[rows[place]]].geometry
        return found

    @cached_property
    def placements(self) -> Placement:
        """The pose and colour of every instance, in the table's order."""
        placed = self.table.object_table.placements(self.snapshot)
        tints = self.table.object_table.local(self.snapshot, "colour").clip(0, 1)
        parts = placed.parent_matrices, placed.positions, placed.rotations, placed.scales, tints
        return Placement(*(np.ascontiguousarray(each[:, 0]) for each in parts))

    @cached_property
    def _bounds(self) -> Array:
        """The low and the high corner of each instance, in its own space."""
        bounds = self.table.bounds.copy()
        for row in np.flatnonzero(self.table.rigged).tolist():
            if bent := self[self.table.names[row]].geometry:
                bounds[row] = bent.bounds
        return bounds

    @cached_property
    def corners(self) -> Array:
        """The eight corners of each instance's box, in the world."""
        low, high = self._bounds[:, :1], self._bounds[:, 1:]
        own = cube.CORNERS * (high - low) + (low + high) / 2
        return self.placements.origin[:, None] + own @ self.placements.matrix.mT

    @cached_property
    def radii(self) -> Array:
        """The radius of a bounding sphere about each instance's origin."""
        table, reaches = self.table, np.abs(self.table.bounds).max(axis=1)
        for row in np.flatnonzero(table.rigged).tolist():
            # Bending every mesh would take far longer, and is not needed for a loose bound.
            name, geometry = table.names[row], table.geometries[row]
            if geometry and geometry.rig and (pose := self._pose(name, geometry.rig)):
                reaches[row] = geometry.rig.reach(*pose)
        solid = (np.linalg.norm(self.placements.matrix, axis=1) * reaches).sum(axis=1)
        return np.where(table.glyphs, GLYPH_REACH * self.glyph_size, solid)

    def near(self, view: View, pixel: Array, among: Flags) -> list[str]:
        """Of some rows, the names of scans and of those with a bounding sphere under a pixel."""
        origin, direction = view.ray(pixel)
        apart = lengths(np.cross(self.placements.origin - origin, direction))
        rows: Indices = np.flatnonzero(among & ((apart <= self.radii) | self.table.scans))
        return [self.table.names[row] for row in rows]
