"""Draw lists: what to draw, with no word of how.

A batch is never changed, so the renderer uploads it once and keeps it while it is in use.
"""

from dataclasses import dataclass, field
from enum import Enum, auto

import numpy as np
from numpy.typing import ArrayLike

from ..model import quaternion
from ..model.arrays import Array, Flags
from ..model.scene.geometry import Geometry
from ..model.scene.motion import Frame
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


@dataclass(frozen=True, eq=False)
class Markers:
    points: Array
    colours: ArrayLike
    size: float
    shapes: ArrayLike
    space: Space = Space.ON_TOP
    outlined: bool = True


@dataclass(frozen=True, eq=False)
class Placement:
    """An object's own rotation reaches the vertex shader as a quaternion."""

    parent: Frame
    origin: Array  # in the world
    rotation: Array
    scale: Array
    tint: Array

    def to_world(self, point: Array) -> Array:
        return self.origin + self.parent.matrix @ quaternion.rotate(
            self.rotation, self.scale * point
        )


@dataclass(frozen=True, eq=False)
class Solid:
    placement: Placement
    geometry: Geometry | None = None  # or else a unit cube
    opacity: float = 1.0
    glow: float = 0.0


@dataclass(frozen=True)
class Label:
    text: str
    pixel: Array
    colour: Array
    anchor: tuple[float, float] = (0.5, 0.5)  # the share of the text left of and above the pixel


Item = Lines | Markers | Solid | Label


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
