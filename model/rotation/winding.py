"""Keeping whole turns, and the long way round, through edits of a rotation's keys."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, lengths, vector
from ..curves import keying
from ..curves.modes import Mode
from ..runtime.caching import recent
from . import euler, quaternion
from .spline import QuaternionSpline
from .turns import worth_storing

_SAME_ORIENTATION = 1e-6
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
    """Segments that merge add up if one of them is wound, or if they turn about one axis."""
    kept, thinned = keying.kept_keys(spline, removed), keying.without_keys(spline, removed)
    if thinned is None or len(thinned) < 2:
        return thinned
    # A loop that has lost its seam closes in its second lap.
    kept[-1] += (len(spline) - 1) * (kept[-1] == kept[0])

    def totals(per_segment: Array) -> Array:
        laps = np.concatenate([0 * per_segment[:1], per_segment, per_segment])
        return np.diff(np.cumsum(laps, axis=0)[kept], axis=0)

    chords, wound = totals(spline.chords), totals(lengths(spline.windings[:-1])) > 0
    reached = quaternion.multiply(quaternion.from_turn(chords), thinned.values[:-1])
    one_axis = quaternion.angle_between(reached, thinned.values[1:]) < _SAME_ORIENTATION
    merged = np.flatnonzero((np.diff(kept) > 1) & (wound | one_axis))
    return _wound(thinned, merged, chords[merged])


def with_value(spline: QuaternionSpline, key: int, value: ArrayLike) -> QuaternionSpline:
    """Wound segments follow the key, so that many small turns of it add up as one large one."""
    turned = spline.updated([key], values=value)
    beside = spline.segments_beside([spline.key_index(key)])
    wound = beside[spline.windings[beside].any(axis=1)]
    if not len(wound) or turned == spline:
        return turned
    return turned.updated(wound, windings=worth_storing(turned.main_turns[wound]))


def with_arrival(spline: QuaternionSpline, key: int, value: Array, via: Array) -> QuaternionSpline:
    """Turn a key to `value` by the world turn `via`, which adds to the segment that leads there."""
    turned = with_value(spline, key, value)
    if key == 0 and spline.loop and spline.closed:
        key = len(spline) - 1
    return _wound(turned, [key - 1], spline.chords[key - 1] + via) if key else turned


def with_turn(spline: QuaternionSpline, segment: int, turn: ArrayLike) -> QuaternionSpline:
    """Make a segment turn by exactly this, in its first key's frame. Its last key follows."""
    segment, turn = spline.segment_index(segment), vector(turn, 3, "the turn")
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
    time = keying.time_within(spline, time)
    return counted_on(spline, time, keying.value_shown(spline, time), order)


def counted_on(spline: QuaternionSpline, times: Array | float, values: Array, order: str) -> Array:
    """The running angles of the values that it has at some times of its first lap."""
    run, angles = _unwound(spline, order)
    near = angles[np.maximum(run.searchsorted(times, "right") - 1, 0)]
    return euler.nearest_euler(values, near, order)


@recent(2)
def _unwound(spline: QuaternionSpline, order: str) -> tuple[Array, Array]:
    steps = np.cumsum(np.append(0, 1 + lengths(spline.turns) // _UNWINDING_STEP))
    count = int(min(steps[-1], _MOST_UNWINDING_STEPS))
    times = np.interp(np.linspace(0, steps[-1], count + 1), steps, spline.times)
    samples = np.vstack([spline(times[:-1]), spline.values[-1]])
    return times, euler.unwound(samples, order)
