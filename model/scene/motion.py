"""Where objects are in the world, and how fast that changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..curves import jets
from ..curves.jets import Jet
from ..curves.piecewise import Side
from ..rotation import quaternion, rates
from .objects import SceneObject

# An object, then its parent, and so on up to the root.
Lineage = Sequence[SceneObject]


@dataclass(frozen=True)
class Motion:
    """An object's origin and orientation in the world at some times, with exact derivatives."""

    lineage: Lineage
    times: Array
    order: int
    side: Side

    @cached_property
    def linear(self) -> Jet:
        """Position, velocity, acceleration and jerk, as far as `order`."""
        own, *ancestors = self.lineage
        if any(own.pivot):
            point = self._placed(own, jets.constant(np.zeros((len(self.times), 3)), self.order))
        else:
            point = own.jet("position", *self._sampling)
        for ancestor in ancestors:
            point = self._placed(ancestor, point)
        return point

    @cached_property
    def angular(self) -> Jet:
        """The quaternion, then angular velocity, acceleration and jerk."""
        own, *ancestors = self.lineage
        q = own.jet("rotation", *self._sampling)
        for ancestor in ancestors:
            q = rates.multiply(ancestor.jet("rotation", *self._sampling), q)
        return [q[0], *rates.angular_rates(q)]

    def carried(self, points: Array) -> Array:
        """Points of the first object's own space, one for each time, in the world."""
        for holder in self.lineage:
            points = self._placed(holder, jets.constant(points, self.order))[0]
        return points

    @property
    def _sampling(self) -> tuple[Array, int, Side]:
        return self.times, self.order, self.side

    def _placed(self, holder: SceneObject, point: Jet) -> Jet:
        """A point of an object's own space, in its parent's."""
        arm = [point[0] - holder.pivot, *point[1:]]
        arm = jets.product(np.multiply, holder.jet("scale", *self._sampling), arm)
        arm = rates.rotate(holder.jet("rotation", *self._sampling), arm)
        return jets.added(
            holder.jet("position", *self._sampling), [arm[0] + holder.pivot, *arm[1:]]
        )


@dataclass(frozen=True)
class Frame:
    """A space within the world at one moment. Under unevenly scaled parents it can shear."""

    matrix: Array  # 3 by 3
    origin: Array
    rotation: Array

    @classmethod
    def of(cls, lineage: Lineage, time: float) -> "Frame":
        """The own space of the first object, or the world if there is none."""
        matrix, origin, rotation = np.eye(3), np.zeros(3), quaternion.IDENTITY
        for each in reversed(lineage):
            q = each.value("rotation", time)
            local = quaternion.to_matrix(q) * each.value("scale", time)
            origin = origin + matrix @ (
                each.value("position", time) + each.pivot - local @ each.pivot
            )
            matrix, rotation = matrix @ local, quaternion.multiply(rotation, q)
        return cls(matrix, origin, rotation)

    def to_world(self, points: Array) -> Array:
        return points @ self.matrix.T + self.origin

    def from_world(self, points: Array) -> Array:
        return self.offset_from_world(points - self.origin)

    def offset_from_world(self, offsets: Array) -> Array:
        # A scale of zero has no inverse.
        return offsets @ np.linalg.pinv(self.matrix).T
