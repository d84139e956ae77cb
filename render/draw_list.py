"""Draw lists: what to draw, with no word of how.

A batch is never changed, so the renderer uploads it once and keeps it while it is in use. What is
`still` is likely to stay through playback, and is drawn before whatever moves.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np
from numpy.typing import ArrayLike

from ..model import quaternion
from ..model.arrays import Array, Flags, Indices
from ..model.scene.geometry import Geometry
from .view import View


class Space(Enum):
    SOLID = auto()  # in the world, hidden behind objects
    GHOSTED = auto()  # in the world, faint behind objects
    ON_TOP = auto()  # in the world, in front of everything
    SCREEN = auto()  # in pixels


@dataclass(frozen=True, eq=False)
class Lines:
    ends: Array  # (lines, 2, 3), or (lines, 2, 2) on the screen
    colours: ArrayLike  # one for all, or one each
    width: float = 1.0
    space: Space = Space.GHOSTED
    fade: float = 0.0  # if set, lines vanish at this distance from `fade_centre`
    fade_centre: Array = field(default_factory=lambda: np.zeros(3))
    still: bool = False


@dataclass(frozen=True, eq=False)
class Markers:
    points: Array
    colours: ArrayLike
    size: float
    shapes: ArrayLike
    space: Space = Space.ON_TOP
    outlined: bool = True
    still: bool = False


@dataclass(frozen=True, eq=False)
class Placement:
    """Of one object, or of one in each row. Its rotation reaches the shader as a quaternion."""

    parent: Array  # the matrix of its parent's space
    origin: Array  # in the world
    rotation: Array
    scale: Array
    tint: Array

    @classmethod
    def stacked(cls, placements: Iterable["Placement"]) -> "Placement":
        return cls(*map(np.array, zip(*(vars(each).values() for each in placements), strict=True)))

    def __getitem__(self, rows: int | Indices | Flags) -> "Placement":
        return Placement(*(column[rows] for column in vars(self).values()))

    @property
    def axes(self) -> Array:
        """Columns: its own axes in the world, before its own scale."""
        return self.parent @ quaternion.to_matrix(self.rotation)

    @property
    def matrix(self) -> Array:
        return self.axes * self.scale[..., None, :]


@dataclass(frozen=True, eq=False)
class Solid:
    placement: Placement
    geometry: Geometry
    opacity: float = 1.0
    glow: float = 0.0
    still: bool = False


@dataclass(frozen=True, eq=False)
class Cubes:
    placement: Placement  # a row for each
    opacity: float = 1.0
    glow: ArrayLike = 0.0
    still: bool = False


@dataclass(frozen=True)
class Label:
    text: str
    pixel: Array
    colour: Array
    anchor: tuple[float, float] = (0.5, 0.5)  # the share of the text left of and above the pixel
    halo: bool = True  # of the background's colour, to read over a busy scene


Item = Lines | Markers | Solid | Cubes | Label


@dataclass(frozen=True)
class Inset:
    """A small picture over a corner of the large one."""

    items: list[Item]
    view: View
    corner: Array


def polyline(points: Array, joined: Flags | None = None) -> Array:
    ends = np.stack([points[:-1], points[1:]], axis=1)
    return ends if joined is None else ends[joined]


def circle(centre: Array, radius: float) -> Array:
    angles = np.linspace(0, 2 * np.pi, 73)
    return polyline(centre + radius * np.stack([np.cos(angles), np.sin(angles)], axis=1))
