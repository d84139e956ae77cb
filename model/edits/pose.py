"""Edits to an object's pose at a moment. Each one sets keys, so that no pose is lost.

Their times are the scene's, which a timing layer maps to those of the keys.
"""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, QuaternionLike, lengths, numbers, unit, vector
from ..errors import WeldlineError
from ..evaluation.scene import Scene
from ..rotation import quaternion, winding
from ..rotation.segment_turns import WHOLE_TURN
from ..rotation.spline import QuaternionSpline
from ..scene.channels import Channel
from ..scene.objects import SceneObject, TrackId, as_numbers
from .holds import between_moves, held_with
from .keys import key_channel, set_channel, set_key
from .loop_unrolling import ready_to_key, time_played

_ROUNDING = 1e-9


def rotation_of(scene: Scene, name: str) -> QuaternionSpline:
    """An object's rotation track, or an error if it has none."""
    rotation = scene.track(TrackId(name, "rotation"))
    assert isinstance(rotation, QuaternionSpline)
    return rotation


def key_pose(scene: Scene, name: str, time: float) -> Scene:
    """Key the position and the rotation as they are."""
    scene, time = ready_to_key(scene, name, time, "position", "rotation")
    return set_key(set_key(scene, TrackId(name, "position"), time), TrackId(name, "rotation"), time)


def move_by(scene: Scene, name: str, time: float, offset: ArrayLike) -> Scene:
    """Key the position, moved by an offset in the world.

    A follower with no position keys gets another offset from its leader instead.
    """
    if (follow := scene[name].follow) and scene[name].position is None:
        offset = vector(offset, 3, "the offset")
        if follow.turns:
            offset = quaternion.unrotate(scene.pose(follow.target, time - follow.delay)[1], offset)
        return scene.with_settings(
            name, follow=replace(follow, offset=tuple(follow.offset + offset))
        )
    local = scene.parent_transform(name, time).offset_from_world(vector(offset, 3, "the offset"))
    position = scene.played(name).keyed_value("position", time) + local
    return key_channel(scene, TrackId(name, "position"), time, position)


def turn_to(
    scene: Scene, name: str, time: float, rotation: QuaternionLike, via: ArrayLike | None = None
) -> Scene:
    """Key a rotation. `via` is the turn that led there, in the parent's space, however long."""
    which = TrackId(name, "rotation")
    scene, time = ready_to_key(scene, name, time, "rotation")
    if via is None:
        return set_key(scene, which, time, rotation)
    scene = set_key(scene, which, time)
    track = rotation_of(scene, name)
    key = track.key_at(time)
    assert key is not None
    value, via = quaternion.normalise(rotation), vector(via, 3, "the turn")
    keys = held_with(track, [key]) if between_moves(track, key) else np.array([key])
    return scene.with_track(which, winding.with_arrival(track, keys, value, via))


def turn_by(scene: Scene, name: str, time: float, turn: ArrayLike) -> Scene:
    """Turn by a rotation vector in the world. More than half a turn is kept as it was wound."""
    local = scene.parent_transform(name, time).turn_from_world(vector(turn, 3, "the turn"))
    local = quaternion.unrotate(scene.played(name).aim_at(time), local)
    keyed = scene[name].value("rotation", time_played(scene.played(name), time, "rotation"))
    rotation = quaternion.multiply(quaternion.from_turn(local), keyed)
    return turn_to(scene, name, time, rotation, local if lengths(local) > np.pi else None)


def reset_pose(scene: Scene, name: str, time: float) -> Scene:
    """Make an object upright and of its own size. Its position stays, as part of its path."""
    scene = turn_to(scene, name, time, quaternion.IDENTITY)
    return set_channel(scene, TrackId(name, "scale"), time, np.ones(3))


def stand_on_corner(scene: Scene, name: str, time: float) -> Scene:
    """Turn a cube so that its long diagonal is vertical."""
    parent = scene.parent_transform(name, time)
    obj = scene.played(name)
    diagonal = np.where(obj.value("scale", time) == 0, 1, obj.value("scale", time))
    up = quaternion.unrotate(obj.aim_at(time), parent.offset_from_world(scene.up_vector))
    return turn_to(scene, name, time, quaternion.aligning(diagonal, up))


def set_pivot(scene: Scene, name: str, pivot: ArrayLike) -> Scene:
    """Set the point of an object's own space about which it turns and scales."""
    return scene.with_settings(name, pivot=as_numbers(pivot, 3, "the pivot"))


def set_turn(scene: Scene, name: str, segment: int, turn: ArrayLike) -> Scene:
    """Make a rotation segment turn by this vector, in the object's own frame, however long."""
    turned = winding.with_turn(rotation_of(scene, name), segment, turn)
    return scene.with_track(TrackId(name, "rotation"), turned)


def turn_axis(scene: Scene, name: str, segment: int) -> Array:
    """The axis of a segment's turn in the object's frame. With no turn, the one that points up."""
    turn, starts = _turn_of(scene, name, segment), rotation_of(scene, name).values[:-1]
    if lengths(turn) > 1e-9:
        return unit(turn)
    return quaternion.unrotate(starts[segment], scene.up_vector)


def _turn_of(scene: Scene, name: str, segment: int) -> Array:
    track = rotation_of(scene, name)
    return track.turns[track.segment_index(segment)]


def add_turns(scene: Scene, name: str, segment: int, count: int) -> Scene:
    """Wind whole turns into a segment, leaving its keys. Minus one goes the other way round."""
    added = turn_axis(scene, name, segment) * count * WHOLE_TURN
    return set_turn(scene, name, segment, _turn_of(scene, name, segment) + added)


def flip_turn(scene: Scene, name: str, segment: int) -> Scene:
    """Go round the other way to the same key, with as many whole turns."""
    angle = lengths(_turn_of(scene, name, segment))
    laps = int((angle + 1e-9) // WHOLE_TURN)
    exact = abs(angle - laps * WHOLE_TURN) < 1e-9
    return add_turns(scene, name, segment, -2 * laps - (not exact))


def scale_by(scene: Scene, name: str, time: float, factors: ArrayLike) -> Scene:
    """Multiply an object's scale along its own axes."""
    factors = numbers(factors, "the factors")
    if not np.all(factors := vector(factors, 3, "the factors") if factors.ndim else factors):
        raise WeldlineError("a scale of zero could not be scaled back; hide the object instead")
    scale = scene.played(name).value("scale", time) * factors
    return set_channel(scene, TrackId(name, "scale"), time, scale)


def stand_upright(scene: Scene, name: str, time: float, axis: ArrayLike) -> Scene:
    """Turn it so that one of its own axes points up. If it has no rotation keys, it gets none."""
    upright = quaternion.aligning(vector(axis, 3, "the axis"), scene.up_vector)
    own = scene.parent_transform(name, time).rotation_from_world(upright)
    if scene[name].rotation is None:
        return scene.with_object(scene[name].with_rest("rotation", own))
    return turn_to(scene, name, time, own)


def key_view(scene: Scene, name: str, time: float, eye: Array, rotation: QuaternionLike) -> Scene:
    """Key a camera to stand at `eye`, turned as a camera that looks along -Z would be."""
    if scene[name].is_reference:
        raise WeldlineError(f"{name!r} is a reference; key another camera")
    scene, key_time = ready_to_key(scene, name, time, "position", "rotation")
    before = scene[name]
    frame = scene.transform(before.parent, time)
    if before.aim is None:
        own = frame.rotation_from_world(quaternion.multiply(rotation, before.lens.to_graphics))
        # The key is what is left of the view, between a follow beneath it and a shake on top.
        obj = scene.played(name)
        shake = quaternion.relative(obj.steady.value("rotation", time), obj.value("rotation", time))
        own = quaternion.multiply(own, quaternion.conjugate(shake))
        scene = turn_to(scene, name, time, quaternion.relative(obj.aim_at(time), own))
    obj = scene.played(name)
    arm = quaternion.rotate(obj.value("rotation", time), obj.value("scale", time) * before.pivot)
    position = obj.path_transform(time).from_world(vector(eye, 3, "the eye")) - before.pivot + arm
    scene = key_channel(scene, TrackId(name, "position"), time, position)
    scene = _held_around(scene, before, "position", "rotation", key_time)
    return _held_around(scene, before, "rotation", "position", key_time)


def _held_around(
    scene: Scene, before: SceneObject, still: Channel, moving: Channel, time: float
) -> Scene:
    """A channel that stood still while the other moved keeps its value at the neighbouring keys.

    Otherwise its new key would change the whole of the move.
    """
    track, value = scene[before.name].track(still), before.value(still, time)
    if track is None or before.animates(still) or not before.animates(moving):
        return scene
    if before.aim or track.distance(track(time), value) < _ROUNDING:
        return scene
    times = scene.track(TrackId(before.name, moving)).times
    for neighbour in (*times[times < time - _ROUNDING][-1:], *times[times > time + _ROUNDING][:1]):
        scene = set_key(scene, TrackId(before.name, still), neighbour, value)
    return scene
