"""Keys as glTF has them, how a player joins them, and the tracks that they stand for."""

from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Array, Flags, Indices, dot, lengths, ratio, unit
from ...curves.columns import rising_times
from ...curves.modes import Mode
from ...curves.spline import Spline
from ...curves.track import IN, OUT
from ...rotation import quaternion
from ...rotation.segment_turns import as_windings
from ...rotation.spline import QuaternionSpline
from .schema import Interpolation

# Tangents that agree to a few roundings of float32 were one tangent before they were written.
_SAME_TANGENT = 4 * float(np.finfo(np.float32).eps)


@dataclass(frozen=True)
class Keys:
    """The keys of one sampler. Quaternions are (w, x, y, z) until they reach the file itself."""

    interpolation: Interpolation
    times: Array
    values: Array
    tangents: Array  # (keys, 2, width): in and out, per second. Only cubics use them.

    def __len__(self) -> int:
        return len(self.times)

    @property
    def rows(self) -> Array:
        """The keys as a sampler stores them: a cubic's value lies between its two tangents."""
        if self.interpolation != "CUBICSPLINE":
            return self.values
        rows = np.stack([self.tangents[:, IN], self.values, self.tangents[:, OUT]], axis=1)
        return rows.reshape(3 * len(self), -1)

    def play(
        self, times: Array, first: Indices | None = None, blend_above: float = -np.inf
    ) -> Array:
        """The values at some times, for two keys or more. Quaternions come out not normalised.

        `first` has the key before each time, if that is known. Linear quaternions whose dot product
        is below `blend_above` are joined by a slerp.
        """
        if first is None:
            first = (self.times.searchsorted(times, "right") - 1).clip(0, len(self) - 2)
        begins = self.times.take(first)
        durations = (self.times.take(first + 1) - begins)[:, None]
        u = ((times - begins)[:, None] / durations).clip(0, 1)
        start, end = _rows(self.values, first), _rows(self.values, first + 1)
        if self.interpolation == "STEP":
            return np.where(u < 1, start, end)
        if self.interpolation == "CUBICSPLINE":
            sides = self.tangents.reshape(2 * len(self), -1)
            leaving, arriving = _rows(sides, 2 * first + OUT), _rows(sides, 2 * first + 2 + IN)
            bend = durations * u * (1 - u) * ((1 - u) * leaving - u * arriving)
            return start + (end - start) * (u * u * (3 - 2 * u)) + bend
        played = start + (end - start) * u
        if blend_above > 0:
            wide = dot(start, end) < blend_above
            played[wide] = quaternion.slerp(start[wide], end[wide], u[wide, 0])
        return played


def _rows(table: Array, rows: Indices) -> Array:
    """Some rows of a table, stored by columns, which makes arithmetic on them much quicker."""
    return np.asfortranarray(table.take(rows, axis=0))


def rotation_error(a: Array, b: Array) -> Array:
    """The angle between rotations, from the chord, which is quick and exact for small ones."""
    a, b = unit(a), unit(b)
    return 4 * np.arcsin(np.minimum(lengths(a - b), lengths(a + b)) / 2)


def as_spline(keys: Keys) -> Spline:
    """The spline that plays as these keys do."""
    if keys.interpolation != "CUBICSPLINE":
        return Spline.through(keys.times, keys.values, Mode[keys.interpolation])
    velocities, smooth = _joined(keys.tangents, lengths(keys.tangents))
    modes = np.where(smooth, Mode.C1, Mode.CORNER).astype(np.uint8)
    return Spline(keys.times, keys.values, modes, velocities=velocities)


def as_rotation(keys: Keys) -> QuaternionSpline:
    """The rotation that plays as these keys of unit quaternions do."""
    times, q = rising_times(keys.times), quaternion.normalise(keys.values)
    if keys.interpolation == "STEP":
        return QuaternionSpline.through(times, q, "step")
    if keys.interpolation == "LINEAR":
        spin = QuaternionSpline.through(times, q, "linear")
        return replace(spin, windings=_windings(q, shortest=True))
    tangents = keys.tangents / lengths(keys.values)[:, None, None]
    local = quaternion.multiply(tangents, quaternion.conjugate(q)[:, None])
    velocities, _ = _joined(2 * local[..., 1:], 2 * lengths(tangents))
    return QuaternionSpline(
        times,
        q,
        np.full(len(q), Mode.NORMALISED, np.uint8),
        velocities=velocities,
        stretches=local[..., 0],
        windings=_windings(q, shortest=False),
    )


def _joined(velocities: Array, sizes: Array) -> tuple[Array, Flags]:
    """Both sides made equal where they nearly are, and at the ends, where one side is unused."""
    velocities = velocities.copy()
    velocities[0, IN], velocities[-1, OUT] = velocities[0, OUT], velocities[-1, IN]
    arriving, leaving = velocities[:, IN], velocities[:, OUT]
    same = lengths(leaving - arriving) <= _SAME_TANGENT * np.maximum(sizes[:, IN], sizes[:, OUT])
    np.copyto(arriving, leaving, where=same[:, None])
    return velocities, same


def _windings(q: Array, shortest: bool) -> Array:
    """The turns of half way round or more, whose direction the keys' signs decide."""
    windings, dots = np.zeros((len(q), 3)), dot(q[:-1], q[1:])
    wide = np.flatnonzero((np.abs(dots) if shortest else dots) < 1e-9)
    steps = quaternion.relative(q[wide], q[wide + 1])
    if shortest:
        steps *= np.where(dots[wide] < 0, -1.0, 1.0)[:, None]
    sines = lengths(steps[:, 1:])
    turns = steps[:, 1:] * ratio(2 * np.arctan2(sines, steps[:, 0]), sines)[:, None]
    # A wish that is a little off settles on the exact turn. An exact one is at rounding's mercy.
    windings[wide] = as_windings(turns) * (1 + 1e-9)
    return windings
