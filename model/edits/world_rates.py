"""Setting a key's velocity or acceleration as the plots show it: in the world, as it plays."""

import numpy as np
from numpy.typing import ArrayLike

from ..analysis.component_curves import KeyTangents
from ..analysis.continuity import Smoothness, continuity
from ..arrays import Array, lengths, unit, vector
from ..curves.key_modes import moving_rates_at
from ..curves.modes import AUTOMATIC, Mode
from ..errors import WeldlineError
from ..evaluation.sampling import EvaluatedObject
from ..evaluation.scene import Scene
from ..rotation import quaternion
from ..scene.channels import Channel
from ..scene.objects import TrackId
from .keys import set_acceleration, set_mode, set_velocity


def is_paced(scene: Scene, which: TrackId) -> bool:
    """Whether the timing chooses this track's rates, and would undo a change to them."""
    obj = scene[which.name]
    leads = which.channel == "position" or not obj.animates("position")
    return obj.pace == "limits" or (obj.pace == "constant" and leads)


def world_rates(obj: EvaluatedObject, channel: Channel, sides: KeyTangents, order: int) -> Array:
    """The velocity (order 1) or acceleration (2) beside some keys, as the plots show it."""
    if order not in (1, 2):
        raise WeldlineError(f"the order must be 1 or 2, not {order!r}")
    motion = obj.motion(sides.inside, order)
    return (motion.angular if channel == "rotation" else motion.linear)[order]


def set_world_rate(
    scene: Scene, which: TrackId, key: int, side: int, order: int, rate: ArrayLike
) -> Scene:
    """Set the velocity (order 1) or acceleration (order 2) in the world on one side of a key.

    The key stays at least as smooth as it was.
    """
    rate = vector(rate, 3, "the rate")
    if is_paced(scene, which):
        raise WeldlineError("the timing sets the pace here: choose As keyed to set a key's own")
    scene = _with_class_kept(scene, which, key, side, order)
    sides, row = _side_of(scene, which, key, side)
    # The rate in the world is the key's own, turned and scaled, plus what the parents add.
    change, time = (
        rate - world_rates(scene.played(which.name), which.channel, sides, order)[row],
        float(sides.times[row]),
    )
    parent = scene.parent_transform(which.name, time)
    if which.channel == "rotation":
        aim = scene.played(which.name).aim_at(time)
        change = quaternion.unrotate(aim, parent.turn_from_world(change))
    else:
        change = parent.offset_from_world(change)
    own = moving_rates_at(scene.track(which), [key], order)[0, side]
    own = own + change / sides.paces[row] ** order
    if order == 1:
        return set_velocity(scene, which, key, side, own)
    return set_acceleration(scene, which, key, own)


def change_world_rate(
    scene: Scene,
    which: TrackId,
    key: int,
    side: int,
    order: int,
    component: int | None,
    amount: float,
) -> Scene:
    """Add to one component of a rate in the world, or with None to its magnitude.

    A rate that was zero grows in the direction of the neighbouring key.
    """
    sides, row = _side_of(scene, which, key, side)
    rate = world_rates(scene.played(which.name), which.channel, sides, order)[row].copy()
    if component is not None:
        rate[component] += amount
        return set_world_rate(scene, which, key, side, order, rate)
    parent = scene.parent_transform(which.name, float(sides.times[row]))
    chord = scene.track(which).chords[key + side - 1] * np.sign(sides.paces[row])
    chord = parent.turn_to_world(chord) if which.channel == "rotation" else parent.matrix @ chord
    at_rest = lengths(rate) <= 1e-6 * lengths(chord) / abs(sides.reaches[row]) ** order
    heading = next(each for each in (rate * ~at_rest, chord, np.eye(3)[0]) if each.any())
    rate = unit(heading) * max(float(lengths(rate)) + amount, 0.0)
    return set_world_rate(scene, which, key, side, order, rate)


def _side_of(scene: Scene, which: TrackId, key: int, side: int) -> tuple[KeyTangents, int]:
    track = scene.track(which)
    sides = KeyTangents.of(scene.played(which.name), track, track.key_indices([key]))
    if side not in sides.sides:
        raise WeldlineError("a hold, a straight segment or a standstill sets the rates there")
    return sides, sides.sides.tolist().index(side)


def _with_class_kept(scene: Scene, which: TrackId, key: int, side: int, order: int) -> Scene:
    """Give the key a mode that promises the class which it has now, by chance or by rule."""
    track = scene.track(which)
    mode, measured = track.mode(key), continuity(track).classes[key]
    # An open end has one side, and so no class to lose.
    joins = track.loop or 0 < track.key_index(key) < len(track) - 1
    if mode in (*AUTOMATIC, Mode.C2):
        return scene
    if order == 2 or (joins and measured == Smoothness.C2):
        return set_acceleration(scene, which, key, moving_rates_at(track, [key], 2)[0, side])
    kept = {Smoothness.C1: Mode.C1, Smoothness.G1: Mode.ALIGNED}.get(measured)
    return set_mode(scene, which, [key], kept) if joins and kept in track.MODES and kept else scene
