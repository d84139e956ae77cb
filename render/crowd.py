"""Where all the objects on show stand at a moment, worked out together so that many cost little."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from ..model import Asset, Scene, SceneObject, quaternion
from ..model.arrays import Array, Flags, Indices, lengths
from ..model.scene.geometry import Geometry
from ..model.scene.objects import WIDTHS, Channel
from .bodies import GLYPH_REACH, Body
from .drawing import Placement
from .view import View

# The latest value of each row's channels, which lasts through an edit of another object.
Sampled = dict[tuple[int, Channel], tuple[SceneObject, float, Array]]
_POSING: tuple[Channel, ...] = ("position", "rotation", "scale", "colour")


class Cast:
    """What does not change with time. It has a row for each object, parents first."""

    def __init__(
        self, scene: Scene, names: Sequence[str], geometries: Mapping[Asset, Geometry]
    ) -> None:
        self.scene, self.names = scene, names
        self.rows = {name: row for row, name in enumerate(names)}
        self.holders = holders = [scene.played(name) for name in names]
        self.geometries = [geometries.get(each.asset) if each.asset else None for each in holders]
        self.parents = np.array([self.rows.get(each.parent or "", -1) for each in holders], np.intp)
        self.pivots = np.array([each.pivot for each in holders]).reshape(-1, 3)
        self.rests = {
            channel: np.reshape([getattr(each.rest, channel) for each in holders], (-1, width))
            for channel, width in WIDTHS.items()
            if channel in _POSING
        }
        self.keyed = [
            (row, channel)
            for row, each in enumerate(holders)
            for channel in _POSING
            if getattr(each, channel) is not None or (channel == "rotation" and each.aim)
        ]
        self.still, depths = np.ones(len(names), bool), np.zeros(len(names), np.intp)
        self.still[[row for row, _ in self.keyed]] = False
        for row in np.flatnonzero(self.parents >= 0):
            depths[row] = depths[self.parents[row]] + 1
            self.still[row] &= self.still[self.parents[row]]
        self.generations = [np.flatnonzero(depths == k + 1) for k in range(depths.max(initial=0))]
        self.meshes: Flags = np.array([each is not None for each in self.geometries], bool)
        self.kinds = np.array([each.kind for each in holders], str)
        self.cubes, self.empties = ((self.kinds == k) & ~self.meshes for k in ("cube", "empty"))


class Crowd(Mapping[str, Body]):
    """A body is made only when it is asked for."""

    def __init__(self, cast: Cast, time: float, glyph_size: float, sampled: Sampled) -> None:
        self._sampled = sampled
        self.cast, self.time, self.glyph_size = cast, time, glyph_size
        self._bodies: dict[str, Body] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self.cast.names)

    def __len__(self) -> int:
        return len(self.cast.names)

    def __getitem__(self, name: str) -> Body:
        if name not in self._bodies:
            cast, row = self.cast, self.cast.rows[name]
            holder = cast.holders[row]
            parent = cast.scene.frame(holder.parent, self.time)
            body = Body(holder, self.time, parent, cast.geometries[row], self.glyph_size)
            self._bodies[name] = body
        return self._bodies[name]

    @cached_property
    def placements(self) -> Placement:
        cast = self.cast
        values = {channel: rest.copy() for channel, rest in cast.rests.items()}
        for row, channel in cast.keyed:
            holder = cast.holders[row]
            known = self._sampled.get((row, channel))
            if known is None or known[0] is not holder or known[1] != self.time:
                known = holder, self.time, holder.value(channel, self.time)
                self._sampled[row, channel] = known
            values[channel][row] = known[2]
        own = quaternion.to_matrix(values["rotation"]) * values["scale"][:, None]
        origins = values["position"] + cast.pivots - _times(own, cast.pivots)
        parents = np.tile(np.eye(3), (len(self), 1, 1))
        for rows in cast.generations:
            above = cast.parents[rows]
            parents[rows] = parents[above] @ own[above]
            origins[rows] = origins[above] + _times(parents[rows], origins[rows])
        tints = values["colour"].clip(0, 1)
        return Placement(parents, origins, values["rotation"], values["scale"], tints)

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


def _times(matrices: Array, vectors: Array) -> Array:
    return (matrices @ vectors[..., None])[..., 0]
