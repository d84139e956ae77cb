"""Quaternion algebra on arrays whose last axis is (w, x, y, z). Angles are in radians.

Sums and multiples of quaternions are those of their arrays. A turn is a rotation vector: the axis
times the angle.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, QuaternionLike, cross, dot, floats, lengths, numbers, ratio, unit
from ..curves.blocks import blocks
from ..errors import WeldlineError

if TYPE_CHECKING:
    from scipy.spatial.transform import Rotation

IDENTITY = np.array([1.0, 0.0, 0.0, 0.0])
IDENTITY.flags.writeable = False
# Within this, a quaternion counts as unit length, and a turn as exactly half way round.
ROUNDING = 1e-12
_POWER_STEPS = 3  # enough for a matrix that is rounded to five digits

# The Hamilton product as a table, by term and component. It is quicker for up to `_FEW` numbers.
_LEFT = np.array([[0, 0, 0, 0], [1, 1, 2, 3], [2, 2, 3, 1], [3, 3, 1, 2]])
_RIGHT = np.array([[0, 1, 2, 3], [1, 0, 0, 0], [2, 3, 1, 2], [3, 2, 3, 1]])
_SIGNS = np.array([[1.0, 1, 1, 1], [-1, 1, 1, 1], [-1, 1, 1, 1], [-1, -1, -1, -1]])
_FEW = 4 * 40


def as_array(q: QuaternionLike) -> Array:
    """Quaternions, or a SciPy `Rotation`, as an array whose last axis is (w, x, y, z)."""
    if (q := floats(q, "quaternions")).shape[-1:] != (4,):
        raise WeldlineError("a quaternion has four numbers: w, x, y, z")
    return q


def _vectors(vectors: ArrayLike) -> Array:
    if (vectors := floats(vectors, "vectors")).shape[-1:] != (3,):
        raise WeldlineError("a vector has three numbers: x, y, z")
    return vectors


def join(scalar: ArrayLike, vector: Array) -> Array:
    """Quaternions from their scalar and vector parts."""
    # Component by component in memory, as the arithmetic reads it.
    q = np.empty((*vector.shape[:-1], 4), order="F")
    q[..., 0], q[..., 1:] = scalar, vector
    return q


def multiply(a: QuaternionLike, b: QuaternionLike) -> Array:
    """The Hamilton product ab, which turns by b first and then by a."""
    a, b = as_array(a), as_array(b)
    if a.size == 4 == b.size:  # Python's floats are quickest for one.
        q = np.array(list(_product(*a.ravel().tolist(), *b.ravel().tolist())))
        return q.reshape(max(a.shape, b.shape, key=len))
    if a.size <= _FEW and b.size <= _FEW:
        # The same sums in the same order, in far fewer calls of numpy.
        terms = a.take(_LEFT, axis=-1) * _SIGNS * b.take(_RIGHT, axis=-1)
        return np.asfortranarray(np.add.reduce(terms, axis=-2))
    q = np.empty(np.broadcast(a, b).shape, order="F")
    for index, part in enumerate(_product(*(each[..., k] for each in (a, b) for k in range(4)))):
        q[..., index] = part
    return q


def _product(*components: Any) -> Iterator[Any]:
    aw, ax, ay, az, bw, bx, by, bz = components
    yield aw * bw - ax * bx - ay * by - az * bz
    yield aw * bx + ax * bw + ay * bz - az * by
    yield aw * by + ay * bw + az * bx - ax * bz
    yield aw * bz + az * bw + ax * by - ay * bx


def conjugate(q: QuaternionLike) -> Array:
    """The conjugate, which for a unit quaternion is the inverse rotation."""
    return as_array(q) * (1.0, -1.0, -1.0, -1.0)


def norm(q: QuaternionLike) -> Array:
    """The length of each quaternion."""
    return lengths(as_array(q))


def inverse(q: QuaternionLike) -> Array:
    """The inverse of quaternions of any length but zero."""
    return conjugate(q) / _nonzero_norm(as_array(q))[..., None] ** 2


def normalise(q: QuaternionLike) -> Array:
    """Check quaternions and scale them to unit length. Those that have it keep their digits."""
    q = as_array(numbers(q, "quaternions"))
    sizes = _nonzero_norm(q)
    drifted = np.abs(sizes - 1) > ROUNDING
    return q / np.where(drifted, sizes, 1.0)[..., None] if drifted.any() else q


def _nonzero_norm(q: Array) -> Array:
    sizes = lengths(q)
    # The square of a smaller one has too few digits to be normalised by.
    if (sizes < 1e-150).any():
        where = f" (index {np.argmin(sizes)})" if q.ndim > 1 else ""
        raise WeldlineError(f"a zero quaternion{where} is not a rotation")
    return sizes


def rotate(q: QuaternionLike, points: ArrayLike) -> Array:
    """Turn points or vectors by unit quaternions: q p q*, multiplied out."""
    q, points = as_array(q), _vectors(points)
    twice = 2 * cross(q[..., 1:], points)
    return points + q[..., :1] * twice + cross(q[..., 1:], twice)


def unrotate(q: QuaternionLike, points: ArrayLike) -> Array:
    """Turn points or vectors back: from the world into the frame that each quaternion gives."""
    return rotate(conjugate(q), points)


def relative(start: QuaternionLike, end: QuaternionLike) -> Array:
    """The rotation that leads from `start` to `end`, in the frame of `start`."""
    return multiply(conjugate(start), end)


def short_way(q: QuaternionLike) -> Array:
    """Whichever of q and -q turns less.

    For exactly half a turn, the one whose largest component is positive is taken.
    """
    q = as_array(q)
    deciding = q[..., :1]
    tied = np.abs(deciding) < ROUNDING
    if tied.any():
        larger = np.abs(q).round(9).argmax(axis=-1, keepdims=True)
        deciding = np.where(tied, np.take_along_axis(q, larger, axis=-1), deciding)
    return q * np.sign(deciding)


def from_turn(turns: ArrayLike) -> Array:
    """The quaternions of rotation vectors of any size: the exponential map."""
    turns = _vectors(turns)
    cosines, sines = half_angle(dot(turns, turns))
    return join(cosines, turns * sines[..., None])


def half_angle(squares: Array) -> tuple[Array, Array]:
    """The values cos(a / 2) and sin(a / 2) / a, given a squared.

    They come from the tangent of a quarter of the angle, which is quicker than a sine and a cosine.
    """
    # The tiny term makes the ratio exact at zero without a branch.
    quarters = np.sqrt(squares * 0.0625 + 1e-200)
    tangents = np.tan(quarters)
    shares = 0.5 / (tangents * tangents + 1)
    tangents *= shares
    tangents /= quarters
    return shares * 4 - 1, tangents


def to_turn(q: QuaternionLike) -> Array:
    """The shortest rotation vectors that give these orientations: the logarithm."""
    q = short_way(q)
    sines = lengths(q[..., 1:])
    return q[..., 1:] * ratio(2 * np.arctan2(sines, q[..., 0]), sines)[..., None]


def from_axis_angle(axis: ArrayLike, angle: ArrayLike) -> Array:
    """The rotation by an angle about an axis, which may have any length but zero."""
    axis = _vectors(axis)
    if not lengths(axis).all():
        raise WeldlineError("an axis of rotation cannot be zero")
    return from_turn(unit(axis) * floats(angle)[..., None])


def to_axis_angle(q: QuaternionLike) -> tuple[Array, Array]:
    """A unit axis and an angle from 0 to pi. With no turn the axis is +X."""
    turns = to_turn(q)
    angles = lengths(turns)
    return np.where(angles[..., None] > 0, unit(turns), (1.0, 0.0, 0.0)), angles


def angle_between(a: QuaternionLike, b: QuaternionLike) -> Array:
    """The angle, from 0 to pi, of the rotation from one orientation to another."""
    step = relative(a, b)
    return 2 * np.arctan2(lengths(step[..., 1:]), np.abs(step[..., 0]))


def slerp(start: QuaternionLike, end: QuaternionLike, fraction: ArrayLike) -> Array:
    """Spherical linear interpolation: a fraction of the shortest way from `start` to `end`."""
    return multiply(start, from_turn(to_turn(relative(start, end)) * floats(fraction)[..., None]))


def aligning(source: ArrayLike, target: ArrayLike) -> Array:
    """The least rotation that takes one direction to another."""
    source, target = unit(_vectors(source)), unit(_vectors(target))
    halfway = source + target
    if lengths(halfway) < ROUNDING:
        halfway = np.cross(source, np.eye(3)[np.abs(source).argmin()])
    halfway = unit(halfway)
    return join(dot(source, halfway), np.cross(source, halfway))


def looking(direction: ArrayLike, up: ArrayLike) -> Array:
    """The rotation that points -Z along a direction, with +Y as near to `up` as it can be."""
    back = -unit(_vectors(direction))
    right = unit(np.cross(_vectors(up), back))
    return from_matrix(np.stack([right, np.cross(back, right), back], axis=-1))


def to_matrix(q: QuaternionLike) -> Array:
    """The rotation matrices, which act on column vectors."""
    return rotate(as_array(q)[..., None, :], np.eye(3)).swapaxes(-1, -2)


def to_rotation(q: QuaternionLike) -> "Rotation":
    """Quaternions as a SciPy `Rotation`. The other functions here take one as it is."""
    from scipy.spatial.transform import Rotation

    return Rotation.from_quat(np.array(normalise(q), order="C"), scalar_first=True)


def from_matrix(matrices: ArrayLike) -> Array:
    """The quaternion nearest to each matrix, which may have drifted (Bar-Itzhack's method)."""
    m = floats(matrices)
    if m.shape[-2:] != (3, 3):
        raise WeldlineError("a rotation matrix has three rows of three numbers")
    flat = m.reshape(-1, 3, 3)
    found = [_nearest_quaternions(flat[block].T) for block in blocks(len(flat))]
    return short_way(np.concatenate([np.empty((0, 4)), *found]).reshape(*m.shape[:-2], 4))


def _nearest_quaternions(columns: Array) -> Array:
    """The leading eigenvectors of Bar-Itzhack's forms. The matrices lie along the last axis."""
    m, trace = columns.swapaxes(0, 1), np.trace(columns)
    form = np.empty((4, 4, len(trace)))
    form[0, 0] = 1 + trace
    form[0, 1:] = form[1:, 0] = (m - columns)[(2, 0, 1), (1, 2, 0)]
    form[1:, 1:] = m + columns + (1 - trace) * np.eye(3)[..., None]
    # For a true rotation the form is 4 q q^T. Near one, power iteration settles at once.
    q = last = form[np.diagonal(form).argmax(axis=1), :, np.arange(len(trace))]
    for _ in range(_POWER_STEPS):
        last = unit(q)
        q = np.einsum("ijn,nj->ni", form, last)
    rough = (np.abs(lengths(q) - 4) > 0.01) | (lengths((q := unit(q)) - last) > ROUNDING)
    if rough.any():
        q[rough] = np.linalg.eigh(form[..., rough].T)[1][..., -1]
    return q
