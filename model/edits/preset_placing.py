"""Puts a preset's motion on an object: into its parent's space, and in step with its tracks."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Array, number
from ..curves.spline import Spline
from ..curves.track import Track
from ..errors import WeldlineError
from ..evaluation.scene import Scene
from ..rotation.aiming import Aim
from ..scene.names import unique_names
from ..scene.objects import Rest, SceneObject
from .layers import clear_rotation


def positive(value: float, what: str) -> float:
    if (checked := number(value, what)) < 1e-9:
        raise WeldlineError(f"{what} must be more than zero")
    return checked


def ground_axes(scene: Scene, angle: float = 0.0) -> tuple[Array, Array, Array]:
    """Two level axes and up, right-handed. The first is X, or Y if X is up, turned by `angle`."""
    up, first = scene.up_vector, np.eye(3)[int(scene.up[1] == "x")]
    second, angle = np.cross(up, first), number(angle, "the angle")
    c, s = np.round([np.cos(angle), np.sin(angle)], 14)
    return c * first + s * second, c * second - s * first, up


def steered(scene: Scene, name: str, path: Spline) -> Spline:
    """The track that leads an object's pivot along a path, as its parents stand at time 0."""
    holder = scene[name]
    frame = scene.transform(holder.parent, 0.0)
    if np.linalg.matrix_rank(frame.matrix) < 3:
        raise WeldlineError(f"{holder.parent!r} has a scale of zero, so nothing can move in it")
    values = frame.from_world(path.values) - holder.pivot
    if path.closed:
        values[-1] = values[0]
    return replace(
        path,
        values=values,
        velocities=frame.offset_from_world(path.velocities),
        accelerations=frame.offset_from_world(path.accelerations),
    )


def looking_at(scene: Scene, name: str, goal: Array | Aim) -> Scene:
    """Aim an object, and drop the rotation that would add to that."""
    scene = clear_rotation(scene, name)
    holder = scene[name]
    if isinstance(goal, Aim):
        return scene.with_object(replace(holder, aim=goal))
    if not scene.played(holder.name).carried:
        return scene.with_object(replace(holder, aim=Aim(point=tuple(goal))))
    # A moving parent carries the path away from any fixed point, so it must carry a mark too.
    mark = f"{name} centre"
    if holder.aim is None or holder.aim.target != mark:
        (mark,) = unique_names([mark], (each.name for each in scene))
    place = Rest(tuple(scene.transform(holder.parent, 0.0).from_world(goal)))
    scene = scene.with_object(SceneObject(mark, kind="empty", parent=holder.parent, rest=place))
    return scene.with_object(replace(holder, aim=Aim(target=mark)))


def with_motion(scene: Scene, holder: SceneObject, duration: float, **tracks: Any) -> Scene:
    """Set some tracks. The others stretch to the same duration, and the timing layer goes."""
    times = np.concatenate([[0.0], *(each.times for each in scene[holder.name].tracks.values())])
    kept: dict[str, Any] = {
        channel: _stretched(track, times.min(), duration / (np.ptp(times) or duration))
        for channel, track in holder.tracks.items()
        if channel not in tracks
    }
    changed = scene.with_object(replace(holder, timing=None, **{**kept, **tracks}))
    if any(each.animated for each in scene if each.name != holder.name):
        return changed if changed.stop >= duration else replace(changed, end=duration)
    return replace(changed, end=None if changed.last_key_time == duration else duration)


def _stretched(track: Track, start: float, factor: float) -> Track:
    if start == 0 and factor == 1:
        return track
    rows = track.rows()
    orders = {"velocities": 1, "stretches": 1, "accelerations": 2}
    rates: dict[str, Any] = {
        name: rows[name] / factor**order for name, order in orders.items() if name in rows
    }
    return replace(track, times=((track.times - start) * factor).round(12), **rates)
