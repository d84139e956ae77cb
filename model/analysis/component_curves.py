"""A track as one curve for each component. Those of a rotation are running Euler angles."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Array, Flags, Indices
from ..curves.key_modes import rates_at
from ..curves.modes import Mode, among
from ..curves.neighbours import per_side
from ..curves.sampling_grids import knots_between
from ..curves.spline import Spline
from ..curves.track import Track
from ..evaluation.sampling import EvaluatedObject
from ..rotation import euler
from ..rotation.spline import QuaternionSpline
from ..rotation.winding import running_euler_of
from ..scene.channels import Channel
from .decimation import peak_times

# A share of a segment: far enough from a key to be on one side of it, whatever the timing.
_INSET = 1e-9
_STANDSTILL = 1e-3  # seconds of the keys for each second of the scene, below which timing stands


def components_at(track: Track, times: Array, order: str) -> Array:
    """A track's components at some of its own times. Angles are about X, Y and Z."""
    first, last = track.times[[0, -1]]
    if track.loop:
        outside = (times < first) | (times > last)
        times = np.where(outside, first + (times - first) % (last - first), times)
    values = np.where((times == last)[:, None], track.values[-1], track(times))
    if not isinstance(track, QuaternionSpline):
        return values
    return to_xyz_order(running_euler_of(track, times, values, order), order)


def to_xyz_order(angles: Array, order: str) -> Array:
    """Euler angles in the order of their rotations, rearranged as those about X, Y and Z."""
    return angles[..., np.argsort(list(order))]


def to_euler_order(angles: Array, order: str) -> Array:
    """Angles about X, Y and Z, rearranged in the order of their rotations."""
    return angles[..., euler.axes(order)]


def euler_rate_matrix(angles: Array, order: str) -> Array:
    """The matrix that takes the rates of the angles about X, Y and Z to an angular velocity."""
    at = to_euler_order(angles, order)
    return np.column_stack(
        [euler.change_as_turn(at - step, at, order) for step in to_euler_order(np.eye(3), order)]
    )


def sample_components(
    obj: EvaluatedObject, channel: Channel, span: tuple[float, float], samples: int, order: str
) -> tuple[Array, Array]:
    """Times of the scene and the values that play then, with both sides of each key."""
    track, times = obj.authored.track(channel), np.linspace(*span, samples)
    if track is None:
        rest = np.array(getattr(obj.authored.rest, channel))
        rest = to_xyz_order(euler.to_euler(rest, order), order) if channel == "rotation" else rest
        return np.array(span), np.array([rest, rest])
    knots = knots_between(obj.timelines, *span, most=samples)
    if knots is not None:
        times = np.union1d(times, np.append(knots, knots[1:] - 1e-7 * np.diff(knots)))
    else:
        times = np.union1d(times, peak_times(obj, channel, span, 0))
    return times, components_at(track, obj.key_jet(times, 0, "right", channel)[0], order)


def editable_sides(track: Track) -> Flags:
    """The sides of each key whose velocity can be set: not those held, straight or absent."""
    if len(track) < 2:
        return np.zeros((1, 2), bool)
    free = per_side(~track.holds, False, False) & (track.modes != Mode.STEP)[:, None]
    if isinstance(track, Spline):
        straight = per_side(track.straight[:-1], track.loop, False)
        led = straight.any(axis=1) & ~among(track.modes, Mode.CORNER, Mode.LINEAR)
        free &= ~straight & ~led[:, None]
    return free


@dataclass(frozen=True)
class KeyTangents:
    """The sides of some keys whose velocity can be set, one row each, as they play."""

    keys: Indices
    sides: Indices
    times: Array
    reaches: Array  # the seconds from there to the key on that side, with their sign
    paces: Array  # seconds of the keys for each second of the scene

    @classmethod
    def of(cls, obj: EvaluatedObject, track: Track, keys: Indices) -> Self:
        """Those of some keys of an object's track, less any where its timing stands still."""
        rows, sides = np.nonzero(editable_sides(track)[keys])
        keys = keys[rows]
        if not len(keys):
            return cls(keys, sides, np.empty(0), np.empty(0), np.empty(0))
        times = obj.scene_times(track.times[keys])
        reaches = obj.scene_times(track.times[keys + 2 * sides - 1]) - times
        paces = obj.key_jet(times + _INSET * reaches, 1, "right")[1][1]
        # Where the timing stands still, no rate of the keys would show.
        kept = np.isfinite(paces) & (np.abs(paces) > _STANDSTILL) & (reaches != 0)
        return cls(keys[kept], sides[kept], times[kept], reaches[kept], paces[kept])

    @property
    def inside(self) -> Array:
        """Times at which to sample each side."""
        return self.times + _INSET * self.reaches

    def slopes(self, track: Track, order: str) -> Array:
        """How fast each component changes, for each second of the scene."""
        rates = rates_at(track, self.keys)[np.arange(len(self.keys)), self.sides]
        if isinstance(track, QuaternionSpline):
            for row, angles in enumerate(components_at(track, track.times[self.keys], order)):
                rates[row] = np.linalg.pinv(euler_rate_matrix(angles, order), 1e-6) @ rates[row]
        return rates * self.paces[:, None]
