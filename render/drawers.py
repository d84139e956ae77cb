"""How each kind of object is drawn.

A kind that has a mesh, built in or linked, needs no drawer of its own. One with no surface is drawn
as a glyph: lines whose size is the same for all objects, whatever their scale.
"""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import inf
from pathlib import PurePath
from typing import Protocol

import numpy as np

from ..model import Asset, Lens, SceneObject, quaternion
from ..model.arrays import Array, Flags, Indices, lengths, unit
from ..model.scene.channels import Channel
from ..model.scene.geometry import Geometry
from . import cube
from .draw_list import Cubes, Item, Label, Lines, Placement, PooledSolids, Solid, Space, polyline
from .mesh_pools import pooled_among
from .theme import DARK, THEME, rgba, rgbas
from .view import View

GLYPH_REACH = 1.3  # how far the largest glyph reaches from its origin, in glyph sizes
_AXIS_LENGTH = 0.3  # of an empty's axes, in glyph sizes
# Past these counts, cubes lose their edge lines and ghosts become boxes, to keep frames quick.
_MOST_EDGED_CUBES, _MOST_GHOST_VERTICES = 300, 200_000
_FEWEST_COPIES = 16  # of one mesh, which repay a shader of their own
_MOST_NAMED = 12  # missing meshes. A model's file may have held thousands.
_UNIT_BOUNDS = cube.CORNERS[[0, -1]]
_CROSSED_BOX = np.vstack([cube.EDGES, np.stack([cube.CORNERS[:4], -cube.CORNERS[:4]], axis=1)])


class Drawn(Protocol):
    """What a drawer may ask of one object at one moment. `Body` provides it."""

    @property
    def authored(self) -> SceneObject:
        """The object's settings."""

    @property
    def geometry(self) -> Geometry | None:
        """Its mesh or points."""

    @property
    def wire(self) -> Array:
        """Its drawer's `wire`, in the world."""

    def value(self, channel: Channel) -> Array:
        """One of its channels."""


@dataclass(frozen=True)
class Batch:
    """Objects that have one drawer, with a row for each."""

    placements: Placement
    bodies: Callable[[], Sequence[Drawn]]  # a function, as a thousand cubes are drawn without them
    geometries: Callable[[], Sequence[Geometry | None]]  # those of the bodies, at less cost
    glyph_size: float
    glows: Array  # how far each is brightened under the pointer
    active: Flags  # which is the active object
    opacity: float = 1.0
    still: bool = False  # none of them moves, so their picture can be kept


class Drawer:
    """Draws meshes and point clouds, and is the base of the other drawers."""

    is_glyph = False
    most_drawn = inf  # Of more objects, some are drawn as dots.
    # The trackball's largest radius, as a share of the view. Round a mesh that is the whole set,
    # a large one would leave nowhere to take hold of the view.
    trackball_share = 0.16

    def bounds(self, body: Drawn, glyph_size: float) -> Array:
        """The low and the high corner of an object, in its own space."""
        return body.geometry.bounds if body.geometry else _UNIT_BOUNDS * glyph_size

    def wire(self, body: Drawn, glyph_size: float) -> Array:
        """Line segments that outline an object, in its own space."""
        low, high = self.bounds(body, glyph_size)
        return cube.EDGES * (high - low) + (low + high) / 2

    def surfaces(self, batch: Batch) -> list[Item]:
        """What is solid."""
        geometries, solids = list(batch.geometries()), list[Solid]()
        pooled = pooled_among(geometries) if batch.opacity == 1 else {}
        for pool, (rows, members) in pooled.items():
            look = 1.0, batch.glows[rows], batch.still
            solids.append(PooledSolids(batch.placements[rows], pool, *look, members=members))
            for row in rows.tolist():
                geometries[row] = None
        copied = _copies_among(geometries) if batch.opacity == 1 else {}
        for mesh, rows in copied.items():
            solids.append(Solid(batch.placements[rows], mesh, 1.0, batch.glows[rows], batch.still))
        alone = {row: x for row, x in enumerate(geometries) if x and x not in copied}
        placements = batch.placements[np.fromiter(alone, np.intp)].one_by_one()
        for (row, geometry), placed in zip(alone.items(), placements, strict=True):
            solids.append(Solid(placed, geometry, batch.opacity, batch.glows[row], batch.still))
        return [*solids]

    def lines(self, _batch: Batch, _view: View, /) -> list[Item]:
        """What is drawn after the surfaces of all objects."""
        return []

    def ghosts(self, batch: Batch) -> list[Item]:
        """Faint copies of one object, with a row for each of its keys."""
        meshes = [x.geometry for x in batch.bodies() if x.geometry and not x.geometry.splats]
        parts = [part for each in meshes for part in each.parts]
        is_light = 0 < sum(len(part.positions) for part in parts) < _MOST_GHOST_VERTICES
        if is_light:
            return self.surfaces(batch)
        return [_ghost_lines(np.vstack([body.wire for body in batch.bodies()]))]


class CubeDrawer(Drawer):
    """Draws all cubes in one call, with the name of each face on it."""

    trackball_share = 0.45

    def bounds(self, _body: Drawn, _glyph_size: float, /) -> Array:
        """One metre a side."""
        return _UNIT_BOUNDS

    def surfaces(self, batch: Batch) -> list[Item]:
        """The faces."""
        return [Cubes(batch.placements, batch.opacity, batch.glows, batch.still)]

    def lines(self, batch: Batch, _view: View, /) -> list[Item]:
        """Lines over the edges, which smooth them at a fraction of the cost of multisampling."""
        if len(batch.glows) > _MOST_EDGED_CUBES:
            return []
        return [Lines(self._edges(batch), rgba(DARK.field), 1.5, Space.SOLID)]

    def ghosts(self, batch: Batch) -> list[Item]:
        """Faces and edges."""
        return [*self.surfaces(batch), _ghost_lines(self._edges(batch))]

    def _edges(self, batch: Batch) -> Array:
        return _in_world(cube.EDGES, batch.placements.origin, batch.placements.matrix.mT)


class GlyphDrawer(Drawer):
    """The base of the drawers of objects with no surface."""

    is_glyph = True
    most_drawn = 400

    def surfaces(self, _batch: Batch, /) -> list[Item]:
        """A glyph has only lines."""
        return []


class AxesDrawer(GlyphDrawer):
    """Draws an empty as three coloured axes."""

    most_drawn = 2000

    def bounds(self, _body: Drawn, glyph_size: float, /) -> Array:
        """A small box about its origin."""
        return _UNIT_BOUNDS * glyph_size * _AXIS_LENGTH

    def lines(self, batch: Batch, _view: View, /) -> list[Item]:
        """Faint axes, and bolder ones for what is active or under the pointer."""
        axes = np.eye(3)[:, None] * np.array([[-0.3], [1]]) * batch.glyph_size * _AXIS_LENGTH
        ends = _in_world(axes, batch.placements.origin, unit(batch.placements.axes.mT))
        marked, items = batch.active | (batch.glows > 0), list[Item]()
        if not marked.all():
            colours = np.tile(rgbas(THEME.axes) * (1, 1, 1, 0.6), ((~marked).sum(), 1))
            items.append(Lines(ends[~marked.repeat(3)], colours, 1.6))
        for row in np.flatnonzero(marked):
            width = 1.6 + batch.active[row] + 8 * batch.glows[row]
            items.append(Lines(ends[3 * row : 3 * row + 3], rgbas(THEME.axes), width))
        return items

    def ghosts(self, _batch: Batch, /) -> list[Item]:
        """An empty leaves none."""
        return []


class CameraDrawer(GlyphDrawer):
    """Draws a camera as its frustum, with a peak that marks the top of its picture."""

    def bounds(self, body: Drawn, glyph_size: float) -> Array:
        """Those of the frustum."""
        corners = _frustum(body.authored.lens, body.value("field_of_view")[0], glyph_size)
        return np.array([corners.min(axis=0), corners.max(axis=0)])

    def wire(self, body: Drawn, glyph_size: float) -> Array:
        """The frustum's edges and the peak."""
        return _camera_wire(body.authored.lens, body.value("field_of_view")[0], glyph_size)

    def lines(self, batch: Batch, _view: View, /) -> list[Item]:
        """Grey lines, and coloured ones for what is active or under the pointer."""
        bodies, marked, items = batch.bodies(), batch.active | (batch.glows > 0), list[Item]()
        if len(rows := np.flatnonzero(~marked)):
            wires = np.array([self.wire(bodies[row], batch.glyph_size) for row in rows.tolist()])
            placed = batch.placements[rows]
            ends = _in_world(wires, placed.origin, unit(placed.axes.mT))
            items.append(Lines(ends, rgba(THEME.muted), 1.8))
        for row in np.flatnonzero(marked).tolist():
            items.append(Lines(bodies[row].wire, rgba(THEME.camera), 1.8 + 6 * batch.glows[row]))
        return items


class MissingDrawer(GlyphDrawer):
    """Draws a crossed red box for an object whose file cannot be read."""

    def wire(self, _body: Drawn, glyph_size: float, /) -> Array:
        """A box with its four diagonals."""
        return _CROSSED_BOX * glyph_size

    def lines(self, batch: Batch, view: View, /) -> list[Item]:
        """Each box, with the name of its file below it. Of many, only the first few have names."""
        placed, colour = batch.placements, rgba(THEME.error)
        ends = _in_world(_CROSSED_BOX * batch.glyph_size, placed.origin, unit(placed.axes.mT))
        boxes, glows = ends.reshape(len(placed.origin), -1, 2, 3), batch.glows
        items: list[Item] = [Lines(ends, colour, 1.6)]
        items += [Lines(boxes[row], colour, 1.6 + 6 * glows[row]) for row in np.flatnonzero(glows)]
        for body, box in zip(batch.bodies()[:_MOST_NAMED], boxes, strict=False):
            pixels, asset = view.project(box.reshape(-1, 3)), body.authored.asset
            below = np.array([pixels[:, 0].mean(), pixels[:, 1].max() + 10])
            text = f"Missing: {PurePath(asset.path if asset else '').name[:60]}"
            items.append(Label(text, below, colour))
        return items


_MESH, _MISSING = Drawer(), MissingDrawer()
DRAWERS: dict[str, Drawer] = {"cube": CubeDrawer(), "empty": AxesDrawer(), "camera": CameraDrawer()}


def geometry_to_draw(obj: SceneObject, geometries: Mapping[Asset, Geometry]) -> Geometry | None:
    """An object's linked mesh if that was read, or the shape of a kind that has no drawer."""
    if obj.asset is not None and obj.asset in geometries:
        return geometries[obj.asset]
    return obj.traits.shape() if obj.traits.shape and obj.kind not in DRAWERS else None


def drawer_for(obj: SceneObject, geometry: Geometry | None) -> Drawer:
    """The drawer of an object, given its `geometry_to_draw`."""
    return _MESH if geometry else DRAWERS.get(obj.kind, _MISSING)


def _copies_among(geometries: Sequence[Geometry | None]) -> dict[Geometry, Indices]:
    """The rows of each mesh that comes many times, and through which nothing shows."""
    alike = defaultdict[Geometry | None, list[int]](list)
    for row, geometry in enumerate(geometries):
        alike[geometry].append(row)
    return {
        geometry: np.array(rows)
        for geometry, rows in alike.items()
        if geometry and len(rows) >= _FEWEST_COPIES
        if all(part.triangles is not None and not part.is_blended for part in geometry.parts)
    }


def _in_world(segments: Array, origins: Array, axes: Array) -> Array:
    """Segments, the same for all objects or a set for each, placed by rows of axes."""
    ends = segments.reshape(*segments.shape[:-3], -1, 3) @ axes
    return (origins[:, None] + ends).reshape(-1, 2, 3)


def _ghost_lines(edges: Array) -> Lines:
    return Lines(edges, rgba(THEME.text, 0.22), 1.0, Space.SOLID)


def _frustum(lens: Lens, field_of_view: float, glyph_size: float) -> Array:
    """The four near corners and then the four far ones, in the camera's own space."""
    around = np.array([(-1, 1), (1, 1), (1, -1), (-1, -1)]) * (lens.aspect, 1)
    parallel = lens.projection == "orthographic"
    # The angle is kept within bounds at which the glyph can still be made out.
    slope = 0.4 if parallel else np.tan(np.clip(field_of_view, 0.01, 2.9) / 2)
    far = np.column_stack([around * slope, -np.ones(4)])
    far *= glyph_size * GLYPH_REACH / lengths(far[0])
    return quaternion.rotate(lens.to_graphics, np.vstack([far * (parallel, parallel, 0), far]))


@lru_cache(maxsize=1024)
def _camera_wire(lens: Lens, field_of_view: float, glyph_size: float) -> Array:
    near, far = np.split(_frustum(lens, field_of_view, glyph_size), 2)
    peak = np.array([far[0] * (0.5, 1, 1), far[0] * (0, 1.5, 1), far[1] * (0.5, 1, 1)])
    rims = [polyline(np.vstack([each, each[:1]])) for each in (near, far)]
    return np.vstack([np.stack([near, far], axis=1), *rims, polyline(peak)])
