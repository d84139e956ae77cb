"""Keying a camera from a view."""

from ..arrays import Array
from ..evaluation.scene import Scene
from ..rotation import quaternion
from ..scene.channels import Channel
from ..scene.objects import SceneObject, TrackId
from .keys import key_channel, set_key
from .loop_unrolling import ready_to_key
from .pose import turn_to

_ROUNDING = 1e-9


def key_view(scene: Scene, name: str, time: float, eye: Array, rotation: Array) -> Scene:
    """Key a camera to stand at `eye`, turned as a camera that looks along -Z would be."""
    scene, key_time = ready_to_key(scene, name, time, "position", "rotation")
    before = scene[name]
    frame = scene.transform(before.parent, time)
    if before.aim is None:
        own = frame.rotation_from_world(quaternion.multiply(rotation, before.lens.to_graphics))
        scene = turn_to(scene, name, time, own)
    obj = scene.played(name)
    arm = quaternion.rotate(obj.value("rotation", time), obj.value("scale", time) * before.pivot)
    position = frame.from_world(eye) - before.pivot + arm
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
