"""Where all the objects on show stand at a moment, worked out together so that many cost little."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from ..model import Asset
from ..model.arrays import Array, Flags, Indices, lengths
from ..model.evaluation.object_table import ObjectTable
from ..model.evaluation.sampling import EvaluatedObject, Snapshot
from ..model.scene.geometry import Geometry
from ..model.scene.objects import Channel
from .bodies import GLYPH_REACH, Body
from .drawing import Placement
from .view import View

_POSING: tuple[Channel, ...] = ("position", "rotation", "scale", "colour")


class Cast:
    """What does not change with time. It has a row for each object, parents first."""

    def __init__(
        self, holders: Sequence[EvaluatedObject], geometries: Mapping[Asset, Geometry]
    ) -> None:
        self.holders, self.table = holders, ObjectTable(holders)
        self.names = [each.name for each in holders]
        self.rows = {name: row for row, name in enumerate(self.names)}
        assets = (each.authored.asset for each in holders)
        self.geometries = [geometries.get(asset) if asset else None for asset in assets]
        self.still = np.ones(len(holders), bool)
        self.still[[row for channel in _POSING for row in self.table.varying(channel)]] = False
        for rows in self.table.generations:
            self.still[rows] &= self.still[self.table.parents[rows]]
        self.meshes: Flags = np.array([each is not None for each in self.geometries], bool)
        self.kinds = np.array([each.authored.kind for each in holders], str)
        self.cubes, self.empties = ((self.kinds == k) & ~self.meshes for k in ("cube", "empty"))


class Crowd(Mapping[str, Body]):
    """A body is made only when it is asked for."""

    def __init__(self, cast: Cast, snapshot: Snapshot, glyph_size: float) -> None:
        self.cast, self.snapshot, self.glyph_size = cast, snapshot, glyph_size
        self._bodies: dict[str, Body] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self.cast.names)

    def __len__(self) -> int:
        return len(self.cast.names)

    def __getitem__(self, name: str) -> Body:
        if name not in self._bodies:
            cast, row = self.cast, self.cast.rows[name]
            body = Body(cast.holders[row], self.snapshot, cast.geometries[row], self.glyph_size)
            self._bodies[name] = body
        return self._bodies[name]

    @cached_property
    def placements(self) -> Placement:
        placed = self.cast.table.placements(self.snapshot)
        tints = self.cast.table.local(self.snapshot, "colour").clip(0, 1)
        parts = placed.parents.matrix, placed.positions, placed.rotations, placed.scales, tints
        return Placement(*(np.ascontiguousarray(each[:, 0]) for each in parts))

    @cached_property
    def radii(self) -> Array:
        """Of a ball about each origin that holds the body."""
        cast, reaches = self.cast, np.full((len(self), 3), 0.5)
        for row, geometry in enumerate(cast.geometries):
            if geometry:
                reaches[row] = np.abs(geometry.bounds).max(axis=0)
        solid = (np.linalg.norm(self.placements.matrix, axis=1) * reaches).sum(axis=1)
        return np.where(cast.cubes | cast.meshes, solid, GLYPH_REACH * self.glyph_size)

    def near(self, view: View, pixel: Array) -> list[str]:
        """Those that may lie under a pixel."""
        origin, direction = view.ray(pixel)
        apart = lengths(np.cross(self.placements.origin - origin, direction))
        rows: Indices = np.flatnonzero(apart <= self.radii)
        return [self.cast.names[row] for row in rows]
