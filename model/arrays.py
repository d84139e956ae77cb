"""Array types, and vector helpers that work along the last axis."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .errors import WeldlineError

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]


class RotationLike(Protocol):
    """A SciPy `Rotation`, described by what is used of it, as SciPy is slow to import."""

    def as_quat(self, *, scalar_first: bool) -> Any:
        """Its quaternions."""


QuaternionLike = ArrayLike | RotationLike

EPSILON = float(np.finfo(np.float64).eps)
# Far beyond real use, and small enough that squares of derivatives cannot overflow.
LARGEST = 1e30
_FEW = 1000  # numbers. On fewer, the call of a numpy function costs more than its work.


def read_only(values: ArrayLike, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """An array that nobody can change. One that is read-only already is shared, not copied."""
    array = np.asarray(values, dtype=dtype)
    if array.flags.writeable:
        array = array.copy()
        array.flags.writeable = False
    return array


def floats(values: QuaternionLike, what: str = "the values") -> Array:
    """The values as an array of floats. A SciPy `Rotation` gives its quaternions, with w first."""
    try:
        if hasattr(values, "as_quat"):
            return np.asarray(values.as_quat(scalar_first=True))
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        raise WeldlineError(f"{what} must be numbers, in rows of equal length") from None


def numbers(values: QuaternionLike, what: str) -> Array:
    """The values as finite floats, or an error that calls them `what`."""
    if isinstance(values, float) and abs(values) <= LARGEST:
        return np.array(values)
    array = floats(values, what)
    if not _within_largest(array):
        place = np.argwhere(np.atleast_1d(~(np.abs(array) <= LARGEST)))[0]
        where = f" at index {place[0]}" if array.ndim else ""
        found = np.atleast_1d(array)[tuple(place)]
        raise WeldlineError(f"{what} must be finite and within ±{LARGEST:g}: found {found}{where}")
    return array


def _within_largest(array: Array) -> bool:
    if array.size < _FEW:
        return np.count_nonzero(np.abs(array) <= LARGEST) == array.size
    return bool(-LARGEST <= array.min() <= array.max() <= LARGEST)


@contextmanager
def within_range(what: str) -> Iterator[None]:
    """Report an overflow inside as an error that names `what`.

    A long chain of rates can overflow although each number in it is allowed.
    """
    try:
        with np.errstate(over="raise", divide="raise", invalid="raise"):
            yield
    except FloatingPointError:
        raise WeldlineError(f"{what} has numbers too far apart in size to work with") from None


def number(value: ArrayLike, what: str) -> float:
    """One finite number, or an error that calls it `what`."""
    if isinstance(value, float) and abs(value) <= LARGEST:
        return float(value)
    return float(vector(value, 1, what)[0])


def vector(values: QuaternionLike, count: int, what: str) -> Array:
    """Exactly `count` finite numbers, or an error that calls them `what`."""
    array = np.atleast_1d(numbers(values, what))
    if array.shape != (count,):
        raise WeldlineError(f"{what} needs {count} number{'s' * (count > 1)}, not {array.size}")
    return array


def rows_of(values: ArrayLike, rows: int, width: int, what: str) -> Array:
    """Finite numbers as one vector for each row, or as one vector that serves all the rows."""
    array = numbers(values, what)
    return array if array.shape in ((rows, width), (width,)) else vector(array, width, what)


def indices(given: ArrayLike, count: int, what: str) -> Indices:
    """Check indices into `count` things, and give them flat. Negative ones count from the end."""
    array = np.asarray(given).reshape(-1)
    if array.size and array.dtype.kind not in "iu":
        raise WeldlineError(
            f"the {what} must be named by a whole number, not {array.tolist()[0]!r}"
        )
    if array.size == 1 and 0 <= array[0] < count:
        return array.astype(np.intp)
    outside = array[(array < -count) | (array >= count)]
    if len(outside):
        raise WeldlineError(f"there is no {what} {outside[0]} among {count}")
    return array.astype(np.intp) % max(count, 1)


def one_index(given: int, count: int, what: str) -> int:
    """Check one index into `count` things. A negative one counts from the end."""
    if len(found := indices(given, count, what)) != 1:
        raise WeldlineError(f"one {what} must be named, not {len(found)}")
    return int(found[0])


def matrix_of(values: ArrayLike, what: str) -> Array:
    """Three rows of three finite numbers, or an error that calls them `what`."""
    if (array := numbers(values, what)).shape != (3, 3):
        raise WeldlineError(f"{what} must be three rows of three numbers")
    return array


def first_true(flags: Flags) -> int | None:
    """The index of the first flag that is set, or None if none is."""
    return int(flags.argmax()) if flags.any() else None


def runs_of(flags: Flags) -> Indices:
    """Each run of set flags, as a row of its first index and the one after its last."""
    padded = np.zeros(len(flags) + 2, bool)
    padded[1:-1] = flags
    return (padded[1:] != padded[:-1]).nonzero()[0].reshape(-1, 2)


def nearest_within(distances: Array, reach: float) -> int | None:
    """The flat index of the least of some distances, or None if none is within reach."""
    return int(distances.argmin()) if distances.min(initial=np.inf) <= reach else None


def dot(a: Array, b: Array) -> Array:
    """The dot product along the last axis."""
    return a.dot(b) if a.ndim == 1 == b.ndim else np.einsum("...i,...i->...", a, b)


def cross(a: Array, b: Array) -> Array:
    """The cross product. It is several times as quick as numpy's on a few vectors."""
    ax, ay, az, bx, by, bz = a[..., 0], a[..., 1], a[..., 2], b[..., 0], b[..., 1], b[..., 2]
    x = ay * bz - az * by
    product = np.empty((*x.shape, 3), order="F")
    product[..., 0], product[..., 1], product[..., 2] = x, az * bx - ax * bz, ax * by - ay * bx
    return product


def lengths(vectors: Array) -> Array:
    """The Euclidean length along the last axis."""
    return np.sqrt(dot(vectors, vectors))


def ratio(top: ArrayLike, bottom: ArrayLike, otherwise: float = 0.0) -> Array:
    """The quotient top / bottom, or `otherwise` where the bottom is zero."""
    bottom = np.asarray(bottom)
    if np.count_nonzero(bottom) == bottom.size if bottom.size < _FEW else bottom.all():
        return np.asarray(np.divide(top, bottom))
    result = np.full(np.broadcast(top, bottom).shape, otherwise, order="F")
    return np.divide(top, bottom, out=result, where=np.not_equal(bottom, 0))


def unit(vectors: Array) -> Array:
    """The vectors scaled to length one. A zero vector stays zero."""
    return ratio(vectors, lengths(vectors)[..., None])


def angle_between(a: Array, b: Array) -> Array:
    """The angle between vectors of any dimension, by Kahan's formula.

    It is accurate near 0 and pi, where the arc cosine is not.
    """
    a, b = unit(a), unit(b)
    return 2 * np.arctan2(lengths(a - b), lengths(a + b))


def is_set(vectors: Array) -> Flags:
    """Which of some optional vectors have a value. The others are NaN."""
    return ~np.isnan(vectors[..., 0])


def set_or(vectors: Array, default: ArrayLike) -> Array:
    """Optional vectors, with a default in place of those that are not set."""
    return np.where(np.isnan(vectors), default, vectors)


def median(values: Array) -> float:
    """The median of a flat array. numpy's loads its masked arrays, and is slow on a few values."""
    ordered = np.sort(values)
    return float(ordered[(len(values) - 1) // 2] + ordered[len(values) // 2]) / 2


def midpoints(bounds: Array) -> Array:
    """The middle of each interval between neighbouring bounds."""
    return (bounds[:-1] + bounds[1:]) / 2


def running_total(steps: Array) -> Array:
    """Zero, and then the sum so far after each step."""
    return np.append(0, steps.cumsum())


def nearest_rows(ordered: NDArray[Any], values: NDArray[Any]) -> Indices:
    """For each value, the index of the nearest entry of an array that is in rising order."""
    return np.interp(values, ordered, np.arange(len(ordered))).round().astype(np.intp)


def nearest_index(ordered: Array, value: float) -> int:
    """Like `nearest_rows` for one value, in a time that does not grow with the array."""
    first = max(int(ordered.searchsorted(value)) - 1, 0)
    return first + int(np.abs(ordered[first : first + 2] - value).argmin())


def group_ranks(sizes: Indices) -> tuple[Indices, Indices]:
    """For groups of these sizes laid end to end: each member's group, and its place in it."""
    groups = np.repeat(np.arange(len(sizes)), sizes)
    return groups, np.arange(len(groups)) - (np.cumsum(sizes) - sizes)[groups]


def even_cuts(bounds: Array, parts: Indices) -> Array:
    """The points that cut each interval between some bounds into its own number of equal parts."""
    intervals, places = group_ranks(np.maximum(parts - 1, 0))
    return bounds[intervals] + np.diff(bounds)[intervals] * (places + 1) / parts[intervals]


def agreeing_signs(a: Array, b: Array) -> Array:
    """For each pair of vectors, -1 if they point away from each other, and otherwise 1."""
    return np.where(dot(a, b) < 0, -1.0, 1.0)
