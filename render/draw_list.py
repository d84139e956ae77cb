"""Draw lists: plain data that say what to draw, and nothing of how.

An item is never changed, so the renderer uploads it once and keeps it while it is in use. An item
that is `still` is likely to stay through playback, and is drawn before whatever moves.
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..model import quaternion
from ..model.arrays import Array, Flags, Indices
from ..model.runtime.caching import cached_property
from ..model.scene.geometry import Geometry
from .mesh_pools import MeshPool
from .view import View


class Space(Enum):
    """What an item's coordinates mean, and whether objects hide it."""

    SOLID = auto()  # in the world, hidden behind objects
    GHOSTED = auto()  # in the world, faint behind objects
    ON_TOP = auto()  # in the world, in front of everything
    SCREEN = auto()  # in pixels


@dataclass(frozen=True, eq=False)
class Lines:
    """Straight lines of one width, in pixels."""

    ends: Array  # (lines, 2, 3), or (lines, 2, 2) on the screen
    colours: ArrayLike  # one for all, or one each
    width: float = 1.0
    space: Space = Space.GHOSTED
    fade: float = 0.0  # if set, lines vanish at this distance from `fade_centre`
    fade_centre: Array = field(default_factory=lambda: np.zeros(3))
    still: bool = False


@dataclass(frozen=True, eq=False)
class Markers:
    """Flat shapes of one size in pixels, one at each point."""

    points: Array
    colours: ArrayLike
    size: float
    shapes: ArrayLike
    space: Space = Space.ON_TOP
    outlined: bool = True
    still: bool = False


@dataclass(frozen=True, eq=False)
class Placement:
    """The pose and colour of one object, or of one in each row.

    The rotation reaches the shader as a quaternion, so it is kept apart from the parent's matrix.
    """

    parent: Array  # the matrix of its parent's space
    origin: Array  # in the world
    rotation: Array
    scale: Array
    tint: Array

    def __getitem__(self, rows: int | Indices | Flags) -> "Placement":
        return Placement(*(column[rows] for column in self.columns))

    def one_by_one(self) -> Iterator["Placement"]:
        """Its rows. Their matrices are worked out together, which is far quicker."""
        for *columns, matrix in zip(*self.columns, self.matrix, strict=True):
            vars(row := Placement(*columns))["matrix"] = matrix
            yield row

    @property
    def columns(self) -> tuple[Array, ...]:
        """All its arrays, in the order of its fields."""
        return self.parent, self.origin, self.rotation, self.scale, self.tint

    @property
    def axes(self) -> Array:
        """The object's axes in the world as columns, before its own scale."""
        return self.parent @ quaternion.to_matrix(self.rotation)

    @cached_property
    def matrix(self) -> Array:
        """The 3 by 3 matrix from the object's own space to the world."""
        return self.axes * self.scale[..., None, :]


@dataclass(frozen=True, eq=False)
class Solid:
    """A mesh or a point cloud. `glow` lightens it, as when the pointer is over it.

    A placement with rows stands for that many copies of an opaque mesh, drawn in one call.
    """

    placement: Placement
    geometry: Geometry
    opacity: float = 1.0
    glow: ArrayLike = 0.0
    still: bool = False

    @property
    def copies(self) -> int:
        """How many times it is drawn."""
        return self.placement.origin.size // 3


@dataclass(frozen=True, eq=False)
class PooledSolids(Solid):
    """Many small opaque meshes of one pool, with a row of the placement for each."""

    geometry: MeshPool
    members: Indices = field(kw_only=True)  # by row: the number of its mesh in the pool

    @property
    def copies(self) -> int:
        """Its rows are different meshes, and not copies of the whole pool."""
        return 1

    def only(self, rows: Indices) -> Self:
        """The same, with only some of its rows."""
        glow = np.broadcast_to(self.glow, len(self.members))[rows]
        return replace(self, placement=self.placement[rows], members=self.members[rows], glow=glow)

    @property
    def member_bounds(self) -> Array:
        """The low and the high corner of each row's mesh, in its own space."""
        return self.geometry.member_bounds[self.members]


@dataclass(frozen=True, eq=False)
class Cubes:
    """Unit cubes with coloured, named faces, all drawn in one call."""

    placement: Placement  # a row for each
    opacity: float = 1.0
    glow: ArrayLike = 0.0
    still: bool = False


@dataclass(frozen=True)
class Label:
    """One line of text on the screen."""

    text: str
    pixel: Array
    colour: Array
    anchor: tuple[float, float] = (0.5, 0.5)  # the share of the text left of and above the pixel
    halo: bool = True  # of the background's colour, to read over a busy scene


Item = Lines | Markers | Solid | Cubes | Label
# Work on a frame, which can pause wherever it yields. It yields about how many seconds its next
# step will take, or zero for a quick one.
Drawing = Generator[float, None, None]


@dataclass(frozen=True)
class Inset:
    """A small picture over the large one, with its top left corner at `corner`."""

    items: list[Item]
    view: View
    corner: Array


def appearance(item: Solid | Cubes) -> object:
    """A value that is equal for two items only if they look the same."""
    numbers = (*item.placement.columns, item.opacity, item.glow, getattr(item, "members", 0))
    return getattr(item, "geometry", None), [np.asarray(each).tobytes() for each in numbers]


def is_scan(item: object) -> bool:
    """Whether an item is drawn as Gaussian splats."""
    return isinstance(item, Solid) and item.geometry.splats is not None


def polyline(points: Array, joined: Flags | None = None) -> Array:
    """The lines from each point to the next, or only those that are marked as `joined`."""
    ends = np.stack([points[:-1], points[1:]], axis=1)
    return ends if joined is None else ends[joined]


def rectangle(corner: Array, opposite: Array) -> Array:
    """The four lines round an upright rectangle, in pixels."""
    (left, top), (right, bottom) = corner, opposite
    return polyline(np.array([corner, (right, top), opposite, (left, bottom), corner]))


def circle(centre: Array, radius: float) -> Array:
    """The lines round a circle, in pixels."""
    angles = np.linspace(0, 2 * np.pi, 73)
    return polyline(centre + radius * np.stack([np.cos(angles), np.sin(angles)], axis=1))
