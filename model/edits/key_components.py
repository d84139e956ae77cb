"""Edits to one component of a track, as a graph of its values shows it."""

import numpy as np
from numpy.typing import ArrayLike

from ..analysis.component_curves import components_at, euler_rate_matrix, to_euler_order
from ..arrays import Indices, number, one_index
from ..curves.key_modes import rates_at
from ..evaluation.scene import Scene
from ..rotation import euler, quaternion
from ..rotation.spline import QuaternionSpline
from ..rotation.winding import with_world_turns
from ..scene.objects import TrackId
from .holds import held_with
from .keys import set_velocity


def shift_component(
    scene: Scene, which: TrackId, keys: ArrayLike, component: int, amount: float, order: str = "xyz"
) -> Scene:
    """Add to one component of some keys and their holds. `order` is that of Euler angles."""
    track = scene.track(which)
    keys = held_with(track, keys)
    component = one_index(component, track.rate_dimensions, "component")
    if not number(amount, "the change"):
        return scene
    if isinstance(track, QuaternionSpline):
        return scene.with_track(which, _with_angle_added(track, keys, component, amount, order))
    values = track.values[keys].copy()
    values[:, component] = scene[which.name].clamped(which.channel, values[:, component] + amount)
    return scene.with_track(which, track.updated(keys, values=values))


def _with_angle_added(
    track: QuaternionSpline, keys: Indices, component: int, angle: float, order: str
) -> QuaternionSpline:
    """Add to one Euler angle of some keys.

    The segments on both sides wind or unwind, so that the other keys keep their angles.
    """
    ends = [0, len(track) - 1]
    if track.loop and track.closed and np.isin(keys, ends).any():
        keys = np.union1d(keys, ends)
    angles = components_at(track, track.times[keys], order)
    angles[:, component] += angle
    angles, place = to_euler_order(angles, order), order.index("xyz"[component])
    outer = euler.from_euler(angles * (np.arange(3) < place), order)
    turns = np.zeros((len(track), 3))
    turns[keys] = quaternion.rotate(outer, np.eye(3)[component]) * angle
    turned = track.updated(keys, values=euler.from_euler(angles, order))
    beside = track.segments_beside(keys)
    # Where both ends turn alike, the segment turns with them.
    carried = np.isin(beside, keys) & np.isin(beside + 1, keys) & (place == 0)
    beside = beside[~carried]
    return with_world_turns(turned, beside, (track.chords + np.diff(turns, axis=0))[beside])


def tilt_component(
    scene: Scene,
    which: TrackId,
    key: int,
    side: int,
    component: int,
    change: float,
    order: str = "xyz",
) -> Scene:
    """Add to the slope of one component at a key. The other side follows as its mode demands."""
    track = scene.track(which)
    key, side = track.key_index(key), one_index(side, 2, "side")
    component = one_index(component, track.rate_dimensions, "component")
    axes = np.eye(track.rate_dimensions)
    if isinstance(track, QuaternionSpline):
        axes = euler_rate_matrix(components_at(track, track.times[[key]], order)[0], order)
    velocity = rates_at(track, [key])[0, side] + axes[:, component] * change
    return set_velocity(scene, which, key, side, velocity)
