"""Keeping whole turns, and the long way round, through edits of a rotation's keys."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, lengths, numbers
from ..curves import keying
from ..curves.modes import Mode
from . import euler, quaternion
from .spline import QuaternionSpline
from .turns import worth_storing

_UNWINDING_STEP = np.radians(25)
_MOST_UNWINDING_STEPS = 20_000


def with_new_key(
    spline: QuaternionSpline, time: float, value: ArrayLike, mode: Mode
) -> QuaternionSpline:
    """A key within a wound segment shares the winding out between its two sides."""
    keyed = keying.with_new_key(spline, time, value, mode)
    segment = int(spline.times.searchsorted(time)) - 1
    if not 0 <= segment < len(spline) - 1 or not spline.windings[segment].any():
        return keyed
    times = np.linspace(spline.times[segment], time, 33)
    gone = np.trapezoid(spline(times, 1), times, axis=0)
    in_world = np.array([gone, spline.chords[segment] - gone])
    return _wound(keyed, [segment, segment + 1], in_world)


def without_keys(spline: QuaternionSpline, removed: ArrayLike) -> QuaternionSpline | None:
    """Wound segments that merge add up."""
    kept, thinned = keying.kept_keys(spline, removed), keying.without_keys(spline, removed)
    if thinned is None or not spline.windings.any():
        return thinned
    travelled = np.cumsum(np.vstack([np.zeros(3), spline.chords]), axis=0)
    wound = np.cumsum(np.append(0, spline.windings[:-1].any(axis=1)))
    merged = np.flatnonzero((np.diff(kept) > 1) & (np.diff(wound[kept]) > 0))
    return _wound(thinned, merged, np.diff(travelled[kept], axis=0)[merged])


def with_arrival(spline: QuaternionSpline, key: int, value: Array, via: Array) -> QuaternionSpline:
    """Turn a key to `value` by the world turn `via`, which adds to the segment that leads there."""
    turned = spline.updated([key], values=value)
    return _wound(turned, [key - 1], spline.chords[key - 1] + via) if key else turned


def with_turn(spline: QuaternionSpline, segment: int, turn: ArrayLike) -> QuaternionSpline:
    """Make a segment turn by exactly this, in its first key's frame. Its last key follows."""
    turn = numbers(turn, "the turn")
    arrival = quaternion.multiply(spline.values[segment], quaternion.from_turn(turn))
    if quaternion.angle_between(arrival, spline.values[segment + 1]) > quaternion.ROUNDING:
        spline = spline.updated([segment + 1], values=arrival)
    return spline.updated([segment], windings=worth_storing(turn))


def _wound(spline: QuaternionSpline, segments: ArrayLike, in_world: Array) -> QuaternionSpline:
    frames = spline.values[np.asarray(segments, np.intp)]
    own = quaternion.rotate(quaternion.conjugate(frames), in_world)
    return spline.updated(segments, windings=worth_storing(own))


def running_euler(spline: QuaternionSpline, time: float, order: str) -> Array:
    """Euler angles that count on from the first key, so that two spins read 720 degrees."""
    times, angles = _unwound(spline, order)
    time = keying.time_within(spline, time)
    near = angles[max(int(times.searchsorted(time, "right")) - 1, 0)]
    return euler.nearest_euler(keying.value_shown(spline, time), near, order)


@lru_cache(maxsize=2)
def _unwound(spline: QuaternionSpline, order: str) -> tuple[Array, Array]:
    steps = np.cumsum(np.append(0, 1 + lengths(spline.turns) // _UNWINDING_STEP))
    count = int(min(steps[-1], _MOST_UNWINDING_STEPS))
    times = np.interp(np.linspace(0, steps[-1], count + 1), steps, spline.times)
    samples = np.vstack([spline(times[:-1]), spline.values[-1]])
    return times, euler.unwound(samples, order)
