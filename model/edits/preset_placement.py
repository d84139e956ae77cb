"""Puts a preset's motion on an object: into its parent's space, and in step with its tracks."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Array, number
from ..curves.spline import Spline
from ..evaluation.scene import Scene
from ..rotation.look_at import Aim
from ..scene.names import unique_names
from ..scene.objects import Rest, SceneObject
from .aims import clear_rotation
from .track_transforms import invertible_space, stretched, with_welds_mapped


def ground_axes(scene: Scene, angle: float = 0.0) -> tuple[Array, Array, Array]:
    """Two level axes and up, right-handed. The first is X, or Y if X is up, turned by `angle`."""
    up, first = scene.up_vector, np.eye(3)[int(scene.up[1] == "x")]
    second, angle = np.cross(up, first), number(angle, "the angle")
    c, s = np.round([np.cos(angle), np.sin(angle)], 14)
    return c * first + s * second, c * second - s * first, up


def path_in_parent(scene: Scene, name: str, path: Spline) -> Spline:
    """The position track that leads an object's pivot along a path in the world.

    Its parents are taken as they stand at time 0.
    """
    obj = scene[name]
    frame = invertible_space(scene, obj.parent, 0.0)
    values, matrix = frame.from_world(path.values) - obj.pivot, frame.offset_from_world(np.eye(3)).T
    return with_welds_mapped(path, np.arange(len(path)), values, matrix)


def looking_at(scene: Scene, name: str, goal: Array | Aim) -> Scene:
    """Aim an object, and drop the rotation that would add to that."""
    scene = clear_rotation(scene, name)
    obj = scene[name]
    if isinstance(goal, Aim):
        return scene.with_settings(name, aim=goal)
    if not scene.played(obj.name).carried:
        return scene.with_settings(name, aim=Aim(point=tuple(goal)))
    # A moving parent carries the path away from any fixed point, so it must carry a marker too.
    marker = f"{name} centre"
    if obj.aim is None or obj.aim.target != marker:
        (marker,) = unique_names([marker], scene.by_name)
    place = Rest(tuple(scene.transform(obj.parent, 0.0).from_world(goal)))
    scene = scene.with_object(SceneObject(marker, kind="empty", parent=obj.parent, rest=place))
    return scene.with_settings(name, aim=Aim(target=marker))


def with_motion(scene: Scene, obj: SceneObject, duration: float, **tracks: Any) -> Scene:
    """Give an object some new tracks, stretch its others to match, and remove its timing layer."""
    times = np.concatenate([[0.0], *(each.times for each in scene[obj.name].tracks.values())])
    kept: dict[str, Any] = {
        channel: stretched(track, times.min(), duration / (np.ptp(times) or duration))
        for channel, track in obj.tracks.items()
        if channel not in tracks
    }
    follow = None if "position" in tracks else obj.follow
    changed = scene.with_object(replace(obj, timing=None, follow=follow, **{**kept, **tracks}))
    if any(each.animated for each in scene if each.name != obj.name):
        return changed if changed.stop >= duration else replace(changed, end=duration)
    return replace(changed, end=None if changed.last_key_time == duration else duration)
