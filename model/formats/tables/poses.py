"""From rows of poses to an object's tracks, mending what recordings get wrong."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ...arrays import Array, Flags, Indices, agreeing_signs, cross, dot, first_true, lengths, median
from ...curves.blocks import blocks
from ...curves.columns import SHORTEST_INTERVAL
from ...curves.modes import Mode
from ...curves.spline import Spline
from ...errors import WeldlineError
from ...rotation import quaternion
from ...rotation.spline import QuaternionSpline
from ...scene.authored import FASTEST_RATE, SLOWEST_RATE, check_rate
from ...scene.objects import SceneObject
from ..exchange import ReadOptions
from ..text import counted
from .cells import Place

USUAL_FPS = 30.0
_GAP = 5  # An interval this many times the usual one is reported as a gap.


@dataclass(frozen=True)
class Poses:
    """One object's poses, as rows of a file."""

    rows: Indices  # where each came from
    times: Array
    positions: Array | None
    rotations: Array | None

    def taken(self, which: Indices | Flags) -> Self:
        """Only these poses."""
        parts = (None if part is None else part[which] for part in (self.positions, self.rotations))
        return type(self)(self.rows[which], self.times[which], *parts)

    def differ(self) -> Flags:
        """Whether each pose is unlike the one before."""
        parts = [part for part in (self.positions, self.rotations) if part is not None]
        return np.asarray(np.diff(np.hstack(parts), axis=0).any(axis=1))

    def as_object(self, name: str, recording: bool, **more: Any) -> SceneObject:
        """An object through the poses: in straight lines if they are a recording."""
        mode, tracks = Mode.LINEAR if recording else Mode.AUTO, dict[str, Any]()
        if self.positions is not None:
            tracks["position"] = Spline.through(
                self.times, self.positions, "linear" if recording else "level"
            )
        if self.rotations is not None:
            tracks["rotation"] = QuaternionSpline.through(self.times, self.rotations, mode)
        return SceneObject(name, **tracks, **more)


def is_dense(times: Array, timed: bool = True) -> bool:
    """Whether these times are those of a recording's samples, not of keys that a person placed.

    By experience, people place under 25 keys with no times, under 200 with times, and seldom ten in
    a row at 5 Hz or faster.
    """
    if len(times) > 200 or not timed:
        return len(times) >= 25
    return is_at_frame_rate(times)


def is_at_frame_rate(times: Array) -> bool:
    """Whether there are ten times or more, at 5 Hz or faster."""
    return len(times) >= 10 and usual_step(times) <= 0.2 + 1e-9


def usual_step(times: Array) -> float:
    """The median interval between times."""
    return median(np.diff(times)) if len(times) > 1 else 1 / USUAL_FPS


def rate_of(times: Array) -> float:
    """The frame rate of a recording, without its clock's jitter or rounding."""
    steps, usual = np.diff(times), usual_step(times)
    regular = steps[np.abs(steps - usual) <= usual / 2]
    rate = 1 / (regular.mean() if len(regular) else usual)
    steady = len(regular) and np.ptp(regular) < 1e-4 * usual
    whole = abs(rate - round(rate)) < rate * (1e-5 if steady else 5e-3)
    rate = round(rate) if whole else float(f"{rate:.{12 if steady else 4}g}")
    return float(np.clip(rate, SLOWEST_RATE, FASTEST_RATE))


def input_fps(options: ReadOptions, usual: float = USUAL_FPS) -> float:
    """The rate that the user gave for a file with no times, or else the usual one."""
    fps = usual if options.input_fps is None else options.input_fps
    check_rate(fps)
    return float(fps)


def scaled(values: Array, factor: float) -> Array:
    """Values in another unit. Dividing by 1,000 is exact where multiplying by 0.001 is not."""
    inverse = round(1 / factor)
    return values / inverse if inverse and 1 / inverse == factor else values * factor


def in_order(poses: Poses, place: Place, notes: list[str]) -> Poses:
    """Sort the poses by time and drop repeated stamps, or refuse if they cannot be ordered."""
    steps = np.diff(poses.times)
    if (steps >= SHORTEST_INTERVAL).all():
        return poses
    if (steps < 0).sum() > (steps > 0).sum():
        poses = poses.taken(np.arange(len(poses.times))[::-1])
        notes.append("The newest row comes first, so the rows were read from the bottom up.")
    back = np.flatnonzero(np.diff(poses.times) < 0) + 1
    order = np.argsort(poses.times, kind="stable")
    ordered, moved = poses.taken(order), np.diff(order) != 1
    repeated = np.diff(ordered.times) < SHORTEST_INTERVAL
    clashing = repeated & ordered.differ()
    # Sorting a clock that starts again would shuffle two motions together.
    if len(back) and ((clashing & moved).any() or moved.sum() > 10 * len(back)):
        cause = "the time goes back over times that other rows have, so the rows cannot be ordered"
        raise WeldlineError(f"{place(int(poses.rows[back[0]]))}: {cause}")
    if clashing.any() and (repeated.all() or clashing.sum() > len(order) / 2):
        cause = "most rows share their time with another pose, so they cannot be ordered"
        raise WeldlineError(f"{place(int(ordered.rows[clashing.argmax() + 1]))}: {cause}")
    if len(back):
        notes.append(
            f"Sorted the rows by time, which first goes back at {place(int(poses.rows[back[0]]))}."
        )
    if repeated.any():
        first = place(int(ordered.rows[repeated.argmax() + 1]))
        notes.append(
            f"Left out {counted(int(repeated.sum()), 'row')} with a repeated stamp, from {first}."
        )
    return ordered.taken(np.append(True, ~repeated))


def remark_on(poses: Poses, notes: list[str]) -> None:
    """Note the gaps and sign flips of a recording, which its user may not expect."""
    steps = np.diff(poses.times)
    if gaps := int((steps > _GAP * usual_step(poses.times)).sum()):
        longest = f"{steps.max():.4g} s from {poses.times[steps.argmax()]:.6g} s"
        notes.append(
            f"Bridged {counted(gaps, 'gap')} in time with straight lines; the longest is {longest}."
        )
    q = poses.rotations
    if q is not None and (flips := int((dot(q[:-1], q[1:]) < 0).sum())):
        notes.append(
            f"Smoothed over {counted(flips, 'sign flip')} of the quaternion; no rotation changed."
        )


def checked_quaternions(q: Array, place: Place, notes: list[str]) -> Array:
    """Refuse a zero quaternion, and note those far from unit length."""
    sizes = lengths(q)
    if (row := first_true(sizes < 1e-9)) is not None:
        raise WeldlineError(f"{place(row)}: a zero quaternion is not a rotation")
    off = np.abs(sizes - 1) > 0.02  # more than rounding to two digits explains
    if (row := first_true(off)) is not None:
        notes.append(
            f"Normalised {counted(int(off.sum()), 'quaternion')} far from unit length, "
            f"from {place(row)} ({sizes[row]:.4g})."
        )
    return q


def rotations_of(matrices: Array, place: Place) -> Array:
    """The quaternions of 3 by 3 matrices, which may be rounded or evenly scaled."""
    found = np.empty((len(matrices), 4))
    for block in blocks(len(matrices)):
        found[block] = _quaternions_of(matrices[block], place, block.start)
    return continuous(found)


def _quaternions_of(matrices: Array, place: Place, first: int) -> Array:
    matrices = np.asfortranarray(matrices)  # Each entry lies together, as the arithmetic reads it.
    squares = np.einsum("nik,njk->ijn", matrices, matrices, order="C")
    scales = np.trace(squares) / 3
    drift = np.abs(squares - scales * np.eye(3)[..., None]).max(axis=(0, 1))
    handed = dot(cross(matrices[:, 0], matrices[:, 1]), matrices[:, 2]) > 0
    if (row := first_true(~handed | (drift > 0.05 * scales))) is not None:
        raise WeldlineError(f"{place(first + row)}: the matrix is not a rotation")
    return quaternion.from_matrix(matrices / np.sqrt(scales)[:, None, None])


def continuous(q: Array) -> Array:
    """The same rotations, each with the sign that is nearer to the one before."""
    return q * np.cumprod(np.append(1.0, agreeing_signs(q[:-1], q[1:])))[:, None]


def present_rows(values: Array, place: Callable[[int, int], str], notes: list[str]) -> Indices:
    """The rows with a pose. A tracker that loses sight leaves all of it out, never a part."""
    if not (missing := np.isnan(values)).any():
        return np.arange(len(values))
    dropouts = np.asarray(missing.all(axis=1))
    if (row := first_true(np.asarray(missing.any(axis=1)) & ~dropouts)) is not None:
        cause = "the value is empty or NaN, but the rest of the pose is there"
        raise WeldlineError(f"{place(row, int(missing[row].argmax()))}: {cause}")
    if dropouts.all():
        raise WeldlineError("every pose is empty or NaN")
    if dropouts.any():
        first = place(int(dropouts.argmax()), 0).partition(",")[0]
        notes.append(
            f"Left out {counted(int(dropouts.sum()), 'dropout')} with no pose, from {first}."
        )
    return np.flatnonzero(~dropouts)
