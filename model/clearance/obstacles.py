"""The things that a moving object must keep away from, each of which measures its distance."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Protocol
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Array, lengths, unit
from ..evaluation.sampling import EvaluatedObject, Sampler
from ..evaluation.transform import Transform
from ..rotation import quaternion
from ..runtime.caching import cached_property
from ..runtime.jobs import stop_if_cancelled
from ..scene.geometry import Geometry
from .search import Reading
from .solids import SOLIDS
from .surface_index import SurfaceIndex

_THINNEST = 1e-7  # of a scale; a flattened object keeps this much, so that it has an inverse
_MOST_INDEXES = 8  # of one geometry, each for another uneven scale
_indexes = WeakKeyDictionary[Geometry, dict[bytes, SurfaceIndex]]()
_boxes = WeakKeyDictionary[Geometry, Array]()


class Nearest(NamedTuple):
    """What an obstacle says of some points."""

    reading: Reading
    points: Array  # its own nearest points, in the world


class Obstacle(Protocol):
    """Anything that has a distance from a point at a time."""

    @property
    def name(self) -> str:
        """What a problem calls it."""

    def nearest(self, points: Array, times: Array, reach: Array) -> Nearest:
        """The distance of each point at its time, which need only be exact within `reach`."""


@dataclass(frozen=True)
class Origin:
    """Another object, as the point at its origin."""

    obj: EvaluatedObject

    @property
    def name(self) -> str:
        """The object's name."""
        return self.obj.name

    def nearest(self, points: Array, times: Array, reach: Array) -> Nearest:
        """The distance to where the object is at each time."""
        own = origins(self.obj, times)
        return Nearest(Reading(lengths(points - own), points - own), own)


@dataclass(frozen=True, eq=False)
class Bounds:
    """A box that objects must stay within. The floor is one with a single side."""

    name: str
    low: Array
    high: Array

    def nearest(self, points: Array, times: Array, reach: Array) -> Nearest:
        """How deep each point is within the box. Outside it, that is less than zero."""
        gaps = np.hstack([points - self.low, self.high - points])
        rows, sides = np.arange(len(points)), gaps.argmin(axis=1)
        nearest, depths = points.clip(self.low, self.high), gaps[rows, sides]
        nearest[rows, sides % 3] = np.append(self.low, self.high)[sides]
        return Nearest(Reading(np.copysign(lengths(points - nearest), depths), points), nearest)


@dataclass(frozen=True, eq=False)
class Surface:
    """A mesh, a cloud, a scan or a built-in shape, wherever its object takes it."""

    obj: EvaluatedObject
    geometry: Geometry
    grid: Array  # times that show all of its motion; just one if it has none

    @property
    def name(self) -> str:
        """The object's name."""
        return self.obj.name

    @property
    def moves(self) -> bool:
        """Whether it moves, turns or changes its size."""
        return len(self.grid) > 1

    @cached_property
    def corners(self) -> Array:
        """The corners of a box round all of it, in its own space."""
        if self.geometry not in _boxes:
            columns = [
                [part.positions[:, axis] for part in self.geometry.parts] for axis in range(3)
            ]
            ranges = [(min(map(np.min, each)), max(map(np.max, each))) for each in columns]
            _boxes[self.geometry] = np.array(list(product(*ranges)), float)
        return _boxes[self.geometry]

    def boxes(self, edges: Array) -> tuple[Array, Array]:
        """The low and the high corner of a box that holds it, for each slab of time if it moves."""
        low, high = self._boxes_on_grid
        if not self.moves:
            return low, high
        # A step of its grid may lie across the edge between two slabs.
        firsts = (self.grid.searchsorted(edges, "right") - 1).clip(0, len(low) - 1)
        return (
            np.minimum(np.minimum.reduceat(low, firsts)[:-1], low[firsts[1:]]),
            np.maximum(np.maximum.reduceat(high, firsts)[:-1], high[firsts[1:]]),
        )

    @cached_property
    def _boxes_on_grid(self) -> tuple[Array, Array]:
        placed, (first, last) = self.transform(self.grid), self.corners[[0, -1]]
        centres = placed.matrix @ (first + last) / 2 + placed.origin
        halves = np.abs(placed.matrix) @ (last - first) / 2
        low, high = centres - halves, centres + halves
        if not self.moves:
            return low, high
        # Between two samples, no point is taken to go much farther than from the one to the other.
        swings = np.abs(np.diff(placed.matrix, axis=0)) @ (last - first) / 2
        steps = lengths(np.abs(np.diff(centres, axis=0)) + swings)[:, None]
        return low[:-1] - 2 * steps, high[:-1] + 2 * steps

    @cached_property
    def graininess(self) -> float:
        """The usual width of the gaps between a cloud's points, in the world."""
        return self._index.spacing * self._stretch[1] if self.geometry.is_cloud else 0.0

    def nearest(self, points: Array, times: Array, reach: Array) -> Nearest:
        """The distance to its surface. A built-in shape is solid, so within one it is zero."""
        return self.nearest_when(self.transform(times), points, reach)

    def nearest_when(self, placed: Transform, points: Array, reach: Array) -> Nearest:
        """`nearest`, given its `transform` for each point."""
        turn, arms = quaternion.to_matrix(placed.rotation), points - placed.origin
        offsets, shape = _apply(turn.mT, arms), turn.mT @ placed.matrix
        solid = SOLIDS.get(self.obj.authored.traits.shape)
        scales = np.abs(np.diagonal(shape, axis1=1, axis2=2))
        if solid and np.abs(shape * (1 - np.eye(3))).max() <= 1e-9 * scales.max():
            vectors = solid(offsets, np.maximum(scales, _THINNEST) / 2) - offsets
            distances = lengths(vectors)
        else:
            distances, vectors = self._on_surface(offsets, shape, reach)
            if solid:
                local = _apply(np.linalg.pinv(shape).astype(float), offsets)
                inside = (solid(local, np.full(3, 0.5)) == local).all(axis=1)
                inside &= np.linalg.det(shape) != 0
                distances[inside], vectors[inside] = 0, 0
        swelling = shape.reshape(-1, 9) * lengths(self.corners).max() if self._swells else None
        return Nearest(Reading(distances, offsets, swelling), points + _apply(turn, vectors))

    def _on_surface(self, offsets: Array, shape: Array, reach: Array) -> tuple[Array, Array]:
        """Ask the index, which holds the geometry in its usual proportions."""
        outer, sizes, inner = np.linalg.svd(shape @ np.linalg.inv(self._stretch[0]))
        sizes = np.maximum(sizes, _THINNEST)
        local = _apply(inner.mT, _apply(outer.mT, offsets) / sizes)
        least, skews = sizes[:, -1], outer * (sizes / sizes[:, -1:])[:, None] @ inner
        if (sizes[:, 0] < least * (1 + 1e-6)).all():
            distances, vectors = self._index.nearest(local, reach / least)
            vectors = _apply(skews, vectors)
        else:
            skews = np.broadcast_to(skews, (len(local), 3, 3))
            distances, vectors = self._index.nearest(local, reach / least, skews)
        return distances * least, vectors * least[:, None]

    def transform(self, times: Array) -> Transform:
        """Where it is at each time, or just once if it never moves."""
        return Sampler(times, 0).transform(self.obj) if self.moves else self._at_rest

    @cached_property
    def _at_rest(self) -> Transform:
        return Sampler(self.grid, 0).transform(self.obj)

    @cached_property
    def _swells(self) -> bool:
        lineage = self.obj.lineage
        uneven = any(np.ptp(each.value("scale", 0.0)) for each in lineage[1:])
        return self.moves and (uneven or any(x.authored.animates("scale") for x in lineage))

    @cached_property
    def _stretch(self) -> tuple[Array, float]:
        """Its proportions when it is largest, as a symmetric matrix, and its scale then."""
        matrices = self.transform(self.grid).matrix
        _, sizes, axes = np.linalg.svd(matrices[np.abs(np.linalg.det(matrices)).argmax()])
        scale = max(float(sizes[0]), _THINNEST)
        stretch = axes.T * np.maximum(sizes / scale, _THINNEST) @ axes
        return stretch.round(12) + 0.0, scale

    @cached_property
    def _index(self) -> SurfaceIndex:
        """It is kept with the geometry, so moving, turning or resizing the object costs nothing."""
        known, stretch = _indexes.setdefault(self.geometry, {}), self._stretch[0]
        if (index := known.get(stretch.tobytes())) is None:
            if len(known) >= _MOST_INDEXES:
                known.clear()
            index = known[stretch.tobytes()] = SurfaceIndex(self.geometry, stretch)
        return index


def lasting_box(obstacle: Obstacle) -> Array:
    """The low and the high corner of a box round a still surface. For all else it is endless."""
    if isinstance(obstacle, Surface) and not obstacle.moves:
        return np.vstack(obstacle.boxes(obstacle.grid))
    return np.repeat([[-np.inf], [np.inf]], 3, axis=1)


def no_nearer_than(obstacle: Obstacle, points: Array) -> Array:
    """A quick lower bound on each point's distance; minus infinity within the `lasting_box`."""
    stop_if_cancelled()
    away = lengths(points - points.clip(*lasting_box(obstacle)))
    return np.where(away > 0, away, -np.inf)


def origins(obj: EvaluatedObject, times: Array) -> Array:
    """Where an object is in the world at some times."""
    return Sampler(times, 0).origin(obj)[0]


def away_from(nearest: Nearest, points: Array) -> Array:
    """The direction in which each point's distance grows fastest."""
    return unit(points - nearest.points) * np.copysign(1, nearest.reading.distances)[:, None]


def _apply(matrices: Array, vectors: Array) -> Array:
    if len(matrices) == 1:
        return vectors @ matrices[0].T
    return np.einsum("nij,nj->ni", matrices, vectors)
