"""Affine transforms with their derivatives in time: the one place where parents are applied."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from ..arrays import Array, read_only
from ..curves import jets
from ..curves.blocks import wide_product
from ..curves.jets import Jet
from ..rotation import quaternion, rates
from ..runtime.caching import cached_property

_times_vector = partial(np.einsum, "...ij,...j->...i")
_times_matrix = partial(np.einsum, "...ij,...jk->...ik")
_UNMIRRORED = read_only(np.ones(3))


@dataclass(frozen=True)
class Transform:
    """From an object's own space to the space outside it. Under uneven scales it can shear.

    Its arrays may have leading axes, such as one for objects and one for times. Methods that take
    a jet carry derivatives through; those that take an array use the transform's value alone.
    """

    matrices: Jet  # 3 by 3
    origins: Jet
    # Without stretch and shear, the matrix is this rotation after a flip of the negative axes.
    rotations: Jet
    signs: Array  # without leading axes, if they are the same throughout

    @classmethod
    def fixed(cls, matrix: Array, origin: Array, rotation: Array) -> Self:
        """A transform with no derivatives and no mirroring."""
        return cls([matrix], [origin], [rotation], _UNMIRRORED)

    @classmethod
    def of(cls, position: Jet, rotation: Jet, scale: Jet | None, pivot: Array) -> Self:
        """Translation * rotation * scale, the last two about the pivot. None is a scale of one."""
        matrices, signs = _rotation_matrices(rotation), _UNMIRRORED
        if scale is not None:
            matrices = jets.product(np.multiply, matrices, [part[..., None, :] for part in scale])
            signs = np.where(scale[0] < 0, -1.0, 1.0)
        if np.count_nonzero(pivot):
            arms = [-_times_vector(matrix, pivot) for matrix in matrices]
            position = jets.added([position[0] + pivot, *position[1:]], arms)
        return cls(matrices, position, rotation, signs)

    def __matmul__(self, child: "Transform") -> "Transform":
        """The transform of a child of this space, given the child's transform within it."""
        return Transform(
            jets.product(_times_matrix, self.matrices, child.matrices),
            self.place(child.origins),
            self._rotate(child.rotations),
            self.signs * child.signs,
        )

    def __getitem__(self, rows: Any) -> "Transform":
        """Some rows of the leading axes."""
        parts = (self.matrices, self.origins, self.rotations)
        matrices, origins, rotations = ([part[rows] for part in jet] for jet in parts)
        return Transform(
            matrices, origins, rotations, self.signs[rows] if self.signs.ndim > 1 else self.signs
        )

    @property
    def matrix(self) -> Array:
        """The linear part, which acts on column vectors."""
        return self.matrices[0]

    @property
    def origin(self) -> Array:
        """Where the space's own origin lies outside it."""
        return self.origins[0]

    @property
    def rotation(self) -> Array:
        """The quaternion that the matrix turns by."""
        return self.rotations[0]

    def place(self, points: Jet) -> Jet:
        """Moving points of this space, as they move outside it."""
        return jets.added(self.origins, self.turn(points))

    def turn(self, vectors: Jet) -> Jet:
        """Like `place`, for directions, which the origin does not move."""
        return jets.product(_times_vector, self.matrices, vectors)

    def unplace(self, points: Jet) -> Jet:
        """The inverse of `place`."""
        return self.unturn(jets.added(points, [-part for part in self.origins]))

    def unturn(self, vectors: Jet) -> Jet:
        """The inverse of `turn`, order by order. What a scale of zero flattens is left out."""
        invertible = np.linalg.det(self.matrix).all()
        inverse = np.linalg.inv(self.matrix) if invertible else np.linalg.pinv(self.matrix)
        inside: Jet = []
        for order, vector in enumerate(vectors):
            known = jets.product(_times_vector, self.matrices[: order + 1], [*inside, 0 * vector])
            inside.append(_times_vector(inverse, vector - known[order]))
        return inside

    def orient(self, q: Jet) -> Jet:
        """The orientation outside this space of something that is turned by `q` within it."""
        turned = self._rotate(q)
        if not self._mirrors:
            return turned
        return [quaternion.multiply(part, half_turn_in(self.signs)) for part in turned]

    def relative(self, q: Jet) -> Jet:
        """The inverse of `orient`."""
        # Unless it is normalised, an error in length doubles with each link of a chain of aims.
        inside = jets.normalised(rates.multiply(rates.conjugate(self.rotations), q))
        if not self._mirrors:
            return inside
        unflip = quaternion.conjugate(half_turn_in(self.signs))
        return [_mirrored(quaternion.multiply(part, unflip), self.signs) for part in inside]

    def to_world(self, points: Array) -> Array:
        """Points of this space, outside it. This and the methods below need a single transform."""
        return points @ self.matrix.T + self.origin

    def from_world(self, points: Array) -> Array:
        """The inverse of `to_world`."""
        return self.offset_from_world(points - self.origin)

    def offset_from_world(self, offsets: Array) -> Array:
        """Offsets outside this space, within it. What a scale of zero flattens is left out."""
        return offsets @ self._inverse.T

    @cached_property
    def _inverse(self) -> Array:
        return np.asarray(np.linalg.pinv(self.matrix), float)

    def turn_to_world(self, turns: Array) -> Array:
        """Rotation vectors of this space, outside it."""
        return quaternion.rotate(self.rotation, turns * _axial(self.signs))

    def turn_from_world(self, turns: Array) -> Array:
        """The inverse of `turn_to_world`."""
        return quaternion.unrotate(self.rotation, turns) * _axial(self.signs)

    def rotation_to_world(self, q: Array) -> Array:
        """Like `orient`, with no derivatives."""
        return self.orient([q])[0]

    def rotation_from_world(self, q: Array) -> Array:
        """Like `relative`, with no derivatives."""
        return self.relative([q])[0]

    @property
    def _mirrors(self) -> bool:
        return self.signs is not _UNMIRRORED and bool(self.signs.min(initial=1.0) < 0)

    def _rotate(self, q: Jet) -> Jet:
        if self._mirrors:
            q = [_mirrored(part, self.signs) for part in q]
        return rates.multiply(self.rotations, q)


WORLD = Transform.fixed(np.eye(3), np.zeros(3), quaternion.IDENTITY)


def half_turn_in(signs: Array) -> Array:
    """The rotation in a flip of some axes. A mirroring is put down to X, as three.js does."""
    y, z = signs[..., 1] < 0, signs[..., 2] < 0
    return np.stack([~y & ~z, y & z, ~y & z, y & ~z], axis=-1).astype(float)


def _axial(signs: Array) -> Array:
    """What a flip of some axes does to an axis of rotation."""
    return signs * signs.prod(axis=-1, keepdims=True)


def _mirrored(q: Array, signs: Array) -> Array:
    return quaternion.join(q[..., 0], q[..., 1:] * _axial(signs))


def _matrix_terms() -> Array:
    """Column j of a rotation matrix is q e_j q*, a sum of products of two components of q."""
    units = np.eye(4)
    turned = quaternion.multiply(units[:, None], units[1:, None, None])
    terms = quaternion.multiply(turned, quaternion.conjugate(units))[..., 1:]
    terms, (first, second) = terms.transpose(0, 3, 1, 2).reshape(9, 4, 4), np.triu_indices(4)
    return terms[:, first, second] + terms[:, second, first] * (first != second)


_MATRIX_TERMS = _matrix_terms()


def _rotation_matrices(q: Jet) -> Jet:
    # Transposed, so that each component lies together in memory and one product serves all times.
    rows = [part.T for part in q]
    pairs = jets.product(_pair_products, rows, rows)
    flat = (wide_product(_MATRIX_TERMS, each.reshape(len(each), -1)) for each in pairs)
    return [each.reshape(3, 3, *rows[0].shape[1:]).T for each in flat]


def _pair_products(a: Array, b: Array) -> Array:
    """Each of four rows times itself and each later one, in the order of `np.triu_indices`."""
    products = np.empty((10, *a.shape[1:]))
    for row, own in enumerate((slice(0, 4), slice(4, 7), slice(7, 9), slice(9, 10))):
        np.multiply(a[row], b[row:], products[own])
    return products
