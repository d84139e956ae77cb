"""Where objects are in the world, and how fast that changes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import Array
from ..curves import jets
from ..curves.jets import Jet
from ..curves.knots import Side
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
        return [self.rotation[0], *rates.angular_rates(self.rotation)]

    @cached_property
    def rotation(self) -> Jet:
        """The quaternion and its own derivatives."""
        own, *ancestors = self.lineage
        q, signs = own.jet("rotation", *self._sampling), np.ones(3)
        for ancestor in ancestors:
            mirror = _signs(ancestor.jet("scale", self.times, 0, self.side)[0])
            if (mirror < 0).any():
                q, signs = [_mirrored(part, mirror) for part in q], signs * mirror
            q = rates.multiply(ancestor.jet("rotation", *self._sampling), q)
        if (signs < 0).any():
            q = [quaternion.multiply(part, half_turn_in(signs)) for part in q]
        return q

    def carried(self, points: Array) -> Array:
        """Points of the first object's own space, one for each time, in the world."""
        return self.placed(jets.constant(points, self.order))[0]

    def placed(self, point: Jet) -> Jet:
        for holder in self.lineage:
            point = self._placed(holder, point)
        return point

    def turned(self, vector: Jet) -> Jet:
        """Like `placed`, for a direction."""
        for holder in self.lineage:
            vector = self._turned(holder, vector)
        return vector

    @property
    def _sampling(self) -> tuple[Array, int, Side]:
        return self.times, self.order, self.side

    def _turned(self, holder: SceneObject, vector: Jet) -> Jet:
        vector = jets.product(np.multiply, holder.jet("scale", *self._sampling), vector)
        return rates.rotate(holder.jet("rotation", *self._sampling), vector)

    def _placed(self, holder: SceneObject, point: Jet) -> Jet:
        """A point of an object's own space, in its parent's."""
        arm = self._turned(holder, [point[0] - holder.pivot, *point[1:]])
        return jets.added(
            holder.jet("position", *self._sampling), [arm[0] + holder.pivot, *arm[1:]]
        )


@dataclass(frozen=True)
class Frame:
    """A space within the world at one moment. Under unevenly scaled parents it can shear."""

    matrix: Array  # 3 by 3
    origin: Array
    # Without stretch and shear, the matrix is this rotation after a flip of the negative axes.
    rotation: Array
    signs: Array = field(default_factory=lambda: np.ones(3))

    @classmethod
    def of(cls, lineage: Lineage, time: float) -> "Frame":
        """The own space of the first object, or the world if there is none."""
        frame = cls(np.eye(3), np.zeros(3), quaternion.IDENTITY)
        for each in reversed(lineage):
            frame = frame.of_child(each, time)
        return frame

    def of_child(self, child: SceneObject, time: float) -> "Frame":
        q, scale = child.value("rotation", time), child.value("scale", time)
        local = quaternion.to_matrix(q) * scale
        origin = self.to_world(child.value("position", time) + child.pivot - local @ child.pivot)
        rotation = quaternion.multiply(self.rotation, _mirrored(q, self.signs))
        return Frame(self.matrix @ local, origin, rotation, self.signs * _signs(scale))

    def to_world(self, points: Array) -> Array:
        return points @ self.matrix.T + self.origin

    def from_world(self, points: Array) -> Array:
        return self.offset_from_world(points - self.origin)

    def offset_from_world(self, offsets: Array) -> Array:
        # A scale of zero has no inverse.
        return offsets @ np.linalg.pinv(self.matrix).T

    def turn_to_world(self, turns: Array) -> Array:
        return quaternion.rotate(self.rotation, turns * _axial(self.signs))

    def turn_from_world(self, turns: Array) -> Array:
        return quaternion.rotate(quaternion.conjugate(self.rotation), turns) * _axial(self.signs)

    def rotation_to_world(self, q: Array) -> Array:
        """The pose's rotation, as `Motion` gives it, of something turned by `q` in this space."""
        turned = quaternion.multiply(self.rotation, _mirrored(q, self.signs))
        return quaternion.multiply(turned, half_turn_in(self.signs))

    def rotation_from_world(self, q: Array) -> Array:
        unflipped = quaternion.multiply(q, quaternion.conjugate(half_turn_in(self.signs)))
        return _mirrored(quaternion.relative(self.rotation, unflipped), self.signs)


def half_turn_in(signs: Array) -> Array:
    """The rotation in a flip of some axes. A mirroring is put down to X, as three.js does."""
    y, z = signs[..., 1] < 0, signs[..., 2] < 0
    return np.stack([~y & ~z, y & z, ~y & z, y & ~z], axis=-1).astype(float)


def _signs(scales: Array) -> Array:
    return np.where(scales < 0, -1.0, 1.0)


def _axial(signs: Array) -> Array:
    """What a flip of some axes does to an axis of rotation."""
    return signs * signs.prod(axis=-1, keepdims=True)


def _mirrored(q: Array, signs: Array) -> Array:
    return quaternion.join(q[..., 0], q[..., 1:] * _axial(signs))
