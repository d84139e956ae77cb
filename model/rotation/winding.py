"""Edits of a rotation's keys that keep its windings: whole turns, and the long way round."""

from math import ceil

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Indices, lengths, running_total, vector
from ..curves import keying
from ..curves.modes import Mode
from ..curves.track import incremental
from . import euler, quaternion
from .segment_turns import as_windings
from .spline import QuaternionSpline

_SAME_ORIENTATION = 1e-6  # radians
# Euler angles are followed in steps this small, so that each sample's nearest set is the right one.
_UNWINDING_STEP = np.radians(25)
_SPARE_STEPS = 10_000  # one for each segment that hardly turns, or shared out if there are more
# A guard on memory. It allows any segment half a turn, and the track 100,000 whole turns besides.
_MOST_STEPS_A_KEY, _MOST_FURTHER_STEPS = 8, 400_000


def with_new_key(
    spline: QuaternionSpline, time: float, value: ArrayLike, mode: Mode
) -> QuaternionSpline:
    """Insert a key. Within a wound segment, it shares the winding out between its two sides."""
    keyed = keying.with_new_key(spline, time, value, mode)
    segment = int(spline.times.searchsorted(time)) - 1
    if not 0 <= segment < len(spline) - 1 or not spline.windings[segment].any():
        return keyed
    times = np.linspace(spline.times[segment], time, 33)
    gone = np.trapezoid(spline(times, 1), times, axis=0)
    in_world = np.array([gone, spline.chords[segment] - gone])
    return with_world_turns(keyed, [segment, segment + 1], in_world)


def without_keys(spline: QuaternionSpline, removed: ArrayLike) -> QuaternionSpline | None:
    """Remove keys, or give None if none is left.

    The turns of segments that merge add up, if one of them is wound or they share an axis.
    """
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
    return with_world_turns(thinned, merged, chords[merged])


def with_value(spline: QuaternionSpline, keys: ArrayLike, value: ArrayLike) -> QuaternionSpline:
    """Give a key, or the keys of a hold, a new orientation.

    Wound segments beside it follow, so that many small turns of the key add up to one large one.
    """
    turned = spline.updated(keys, values=value)
    beside = spline.segments_beside(spline.key_indices(keys))
    wound = beside[spline.windings[beside].any(axis=1)]
    if not len(wound) or turned == spline:
        return turned
    return turned.updated(wound, windings=as_windings(turned.main_turns[wound]))


def with_arrival(
    spline: QuaternionSpline, keys: Indices, value: Array, via: Array
) -> QuaternionSpline:
    """Give a key or a hold a new orientation, reached by the rotation vector `via` in the world.

    That vector, whole turns included, is added to the segment that leads to the first key.
    """
    turned, key = with_value(spline, keys, value), int(keys[0])
    if key == 0 and spline.loop and spline.closed:
        key = len(spline) - 1
    return with_world_turns(turned, [key - 1], spline.chords[key - 1] + via) if key else turned


def with_turn(spline: QuaternionSpline, segment: int, turn: ArrayLike) -> QuaternionSpline:
    """Make a segment turn by this vector, in its first key's frame. Its last key follows."""
    segment, turn = spline.segment_index(segment), vector(turn, 3, "the turn")
    arrival = quaternion.multiply(spline.values[segment], quaternion.from_turn(turn))
    if quaternion.angle_between(arrival, spline.values[segment + 1]) > quaternion.ROUNDING:
        spline = spline.updated([segment + 1], values=arrival)
    return spline.updated([segment], windings=as_windings(turn))


def with_world_turns(
    spline: QuaternionSpline, segments: ArrayLike, in_world: Array
) -> QuaternionSpline:
    """Wind some segments by these rotation vectors in the world."""
    own = quaternion.unrotate(spline.values[np.asarray(segments, np.intp)], in_world)
    return spline.updated(segments, windings=as_windings(own))


def running_euler(spline: QuaternionSpline, time: float, order: str) -> Array:
    """Euler angles that count on from the first key, so that two spins read 720 degrees."""
    time = keying.time_within(spline, time)
    return running_euler_of(spline, time, keying.value_to_edit(spline, time), order)


def running_euler_of(
    spline: QuaternionSpline, times: Array | float, values: Array, order: str
) -> Array:
    """The running Euler angles of `values`, which it has at these times of its first lap."""
    run, angles = spline.cached(_continuous_angles, order)
    near = angles[np.maximum(run.searchsorted(times, "right") - 1, 0)]
    return euler.nearest_euler(values, near, order)


def _continuous_angles(spline: QuaternionSpline, order: str) -> tuple[Array, Array]:
    """Times through the first lap, close enough to follow, and the Euler angles at them."""
    fewest = min(1, _SPARE_STEPS / len(spline))
    steps = running_total(np.maximum(_unwinding_steps(spline), fewest))
    count = min(ceil(steps[-1]), _MOST_STEPS_A_KEY * len(spline) + _MOST_FURTHER_STEPS)
    times = np.interp(np.linspace(0, steps[-1], count + 1), steps, spline.times)
    samples = np.vstack([spline(times[:-1]), spline.values[-1]])
    return times, euler.continuous_euler(samples, order)


@incremental("segment")
def _unwinding_steps(spline: QuaternionSpline) -> Array:
    return lengths(spline.turns) / _UNWINDING_STEP
