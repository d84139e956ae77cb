"""Where an object's body stands at a moment, and what of it lies under the pointer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..model import quaternion
from ..model.arrays import Array, dot, lengths, ratio
from ..model.evaluation.sampling import EvaluatedObject, Snapshot
from ..model.evaluation.transform import Transform
from ..model.scene.geometry import MOST_VERTICES, Geometry, Part
from ..model.scene.lens import Lens
from ..model.scene.objects import Channel
from . import cube
from .draw_list import Placement
from .view import View

POINT_REACH = 5.0  # pixels
# Larger meshes and clouds are picked by a sample of their vertices, to keep hovering quick.
_MOST_TESTED = 20_000
EMPTY_SHARE, GLYPH_REACH = 0.3, 1.3  # of the glyph size


def frustum_of(lens: Lens, field: float, glyph_size: float) -> Array:
    """Looking along -Z: the four near corners, then the four far ones."""
    around = np.array([(-1, 1), (1, 1), (1, -1), (-1, -1)]) * (lens.aspect, 1)
    parallel = lens.projection == "orthographic"
    slope = 0.4 if parallel else np.tan(np.clip(field, 0.01, 2.9) / 2)
    far = np.column_stack([around * slope, -np.ones(4)])
    far *= glyph_size * GLYPH_REACH / lengths(far[0])
    return np.vstack([far * (parallel, parallel, 0), far])


@dataclass(frozen=True, eq=False)
class Body:
    obj: EvaluatedObject
    snapshot: Snapshot
    geometry: Geometry | None
    glyph_size: float  # in the world, for things with no size of their own

    def value(self, channel: Channel) -> Array:
        """One of the object's channels, in its parent's space."""
        return self.snapshot.value(self.obj, channel)

    @cached_property
    def parent(self) -> Transform:
        """From its parent's space to the world."""
        return self.snapshot.space(self.obj.parent)

    @cached_property
    def frame(self) -> Transform:
        """From its own space to the world."""
        return self.snapshot.space(self.obj)

    @cached_property
    def placement(self) -> Placement:
        rotation, scale, colour = (self.value(each) for each in ("rotation", "scale", "colour"))
        return Placement(self.parent.matrix, self.frame.origin, rotation, scale, colour.clip(0, 1))

    @cached_property
    def pivot(self) -> Array:
        return self.frame.to_world(np.array(self.obj.authored.pivot))

    @property
    def is_glyph(self) -> bool:
        """It is drawn as a sign, whose size is neither its own nor changed by its scale."""
        return self.geometry is None and self.obj.authored.kind != "cube"

    @cached_property
    def box(self) -> Transform:
        """The space in which it just fills a unit cube."""
        if self.is_glyph:
            size = self.glyph_size * (EMPTY_SHARE if self.obj.authored.kind == "empty" else 1)
            low, high = np.array([[-0.5] * 3, [0.5] * 3]) * size
            if self.obj.authored.kind == "camera":
                low, high = self.frustum.min(axis=0), self.frustum.max(axis=0)
            space = self.upright
        else:
            (low, high), space = (
                self.geometry.bounds if self.geometry else cube.CORNERS[[0, -1]],
                self.frame,
            )
        sizes = np.maximum(high - low, 1e-6 * (high - low).max())
        return Transform.fixed(
            space.matrix * sizes, space.to_world((low + high) / 2), space.rotation
        )

    @cached_property
    def upright(self) -> Transform:
        """Its own space without its scale. A camera's looks along -Z, whatever its convention."""
        q = self.parent.rotation_to_world(self.value("rotation"))
        if self.obj.authored.kind == "camera":
            q = quaternion.multiply(q, self.obj.authored.lens.to_graphics)
        return Transform.fixed(quaternion.to_matrix(q), self.frame.origin, q)

    @cached_property
    def frustum(self) -> Array:
        """In `upright`."""
        field = self.value("field_of_view")[0]
        return frustum_of(self.obj.authored.lens, field, self.glyph_size)

    @property
    def corners(self) -> Array:
        return self.box.to_world(cube.CORNERS)

    def depth_under(self, view: View, pixel: Array) -> float | None:
        """How deep its surface lies under a pixel, if it is there."""
        depth = cube.depth_under(self.box, view, pixel)
        if depth is None or self.geometry is None:
            return depth if depth is not None and depth > view.near else None
        point = self.point_under(view, pixel, _MOST_TESTED)
        return None if point is None else float(view.depth(point))

    def point_under(self, view: View, pixel: Array, most: int = MOST_VERTICES) -> Array | None:
        """The nearest point of its mesh or cloud under a pixel."""
        parts = self.geometry.parts if self.geometry else ()
        points = np.vstack(
            [np.empty((0, 3)), *(self._points(part, view, pixel, most) for part in parts)]
        )
        points = points[view.depth(points) > view.near]
        return points[view.depth(points).argmin()] if len(points) else None

    def _points(self, part: Part, view: View, pixel: Array, most: int) -> Array:
        if part.triangles is None or len(part.triangles) > most:
            points = self.frame.to_world(part.positions[:: 1 + len(part.positions) // most])
            return points[lengths(view.project(points) - pixel) < POINT_REACH]
        # Möller and Trumbore's test, in the object's own space.
        origin, direction = view.ray(pixel)
        start, heading = self.frame.from_world(origin), self.frame.offset_from_world(direction)
        a, b, c = part.positions[part.triangles.T]
        across, arm = np.cross(heading, c - a), start - a
        scale, turned = ratio(1, dot(b - a, across), np.nan), np.cross(arm, b - a)
        u, v = dot(arm, across) * scale, turned @ heading * scale
        reaches = (dot(c - a, turned) * scale)[(u >= 0) & (v >= 0) & (u + v <= 1)]
        return origin + np.outer(reaches, direction)
