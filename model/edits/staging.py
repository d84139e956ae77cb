"""Edits made by eye, in the world: gizmos, a drawn path, and a camera keyed from a view."""

from dataclasses import replace

import numpy as np

from ..arrays import Array, Indices, lengths
from ..curves.spline import Spline
from ..errors import WeldlineError
from ..evaluation.scene import Scene
from ..rotation import quaternion
from ..scene.frames import snapped
from ..scene.objects import Channel, SceneObject, TrackId
from .fit import fit
from .keys import key_channel, set_channel, set_key
from .laps import ready_to_key
from .path import path_of
from .pose import turn_to

_ROUNDING = 1e-9
_STROKE_SAMPLES = 400
_USUAL_DURATION = 5.0
_EASE_SHARE = 0.2  # of a drawn path's duration, at each end. Between them the pace is even.


def transform_welds(
    scene: Scene,
    name: str,
    welds: Indices,
    time: float,
    matrix: Array,
    centre: Array,
    offset: Array,
) -> Scene:
    """Map welds with their handles about a centre, then shift them; all in the world at `time`."""
    holder, path = scene[name], path_of(scene, name)
    frame = scene.transform(holder.parent, time)
    placed = frame.to_world(path.values[welds] + holder.pivot)
    moves = (placed - centre) @ (matrix - np.eye(3)).T + offset
    local = frame.offset_from_world((matrix @ frame.matrix).T)
    turned = {name: getattr(path, name)[welds] @ local for name in ("velocities", "accelerations")}
    path = path.updated(welds, values=path.values[welds] + frame.offset_from_world(moves), **turned)
    within = np.intersect1d(welds, welds - 1)
    return scene.with_track(
        TrackId(name, "position"), path.updated(within, inner=path.inner[within] @ local)
    )


def scale_by(scene: Scene, name: str, time: float, factors: Array) -> Scene:
    """Along its own axes."""
    if not np.all(factors):
        raise WeldlineError("a scale of zero could not be scaled back; hide the object instead")
    scale = scene.played(name).value("scale", time) * factors
    return set_channel(scene, TrackId(name, "scale"), time, scale)


def key_view(scene: Scene, name: str, time: float, eye: Array, rotation: Array) -> Scene:
    """Key a camera to stand at `eye`, turned as a camera that looks along -Z would be."""
    scene, key_time = ready_to_key(scene, name, time, "position", "rotation")
    before = scene[name]
    holder, frame = scene.played(name), scene.transform(scene[name].parent, time)
    if holder.authored.aim is None:
        own = frame.rotation_from_world(
            quaternion.multiply(rotation, holder.authored.lens.to_graphics)
        )
        scene = turn_to(scene, name, time, own)
    holder = scene.played(name)
    arm = quaternion.rotate(
        holder.value("rotation", time), holder.value("scale", time) * holder.authored.pivot
    )
    position = frame.from_world(eye) - holder.authored.pivot + arm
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
    if track is None or len(before.track(still) or ()) > 1 or len(before.track(moving) or ()) < 2:
        return scene
    if before.aim or track.distance(track(time), value) < _ROUNDING:
        return scene
    times = scene.track(TrackId(before.name, moving)).times
    for neighbour in (*times[times < time - _ROUNDING][-1:], *times[times > time + _ROUNDING][:1]):
        scene = set_key(scene, TrackId(before.name, still), neighbour, value)
    return scene


def draw_path(scene: Scene, name: str, stroke: Array, tolerance: float) -> Scene:
    """Replace the path by few smooth welds near a stroke in the world, from rest to rest."""
    along = np.append(0, lengths(np.diff(stroke, axis=0)).cumsum())
    if along[-1] <= 4 * tolerance:
        raise WeldlineError("draw a longer stroke")
    shares = np.linspace(0, 1, _STROKE_SAMPLES)
    ramp = (np.minimum(shares, 1 - shares) / _EASE_SHARE).clip(max=1)
    speeds = ramp**2 * (3 - 2 * ramp)
    covered = np.append(0, (speeds[1:] + speeds[:-1]).cumsum())
    reached = np.pad(covered / covered[-1] * along[-1], 1, "edge")
    points = np.column_stack([np.interp(reached, along, column) for column in stroke.T])
    points = scene.transform(scene[name].parent, scene.start).from_world(points) - scene[name].pivot
    duration = max(snapped(scene.duration, scene.fps), 0.0) or _USUAL_DURATION
    # A hold beyond each end makes the fit start and end at rest. Both are dropped afterwards.
    times = scene.start + np.concatenate([[-1], shares, [2]]) * duration
    samples = Spline.through(times, points, "linear")
    # Alone, so that its other tracks are not fitted too.
    bare = replace(
        scene[name], rotation=None, scale=None, colour=None, field_of_view=None, position=samples
    )
    fitted = path_of(fit(scene.with_object(bare), [name], tolerance), name)
    inner = np.arange(1, len(fitted) - 1)
    path = fitted.taken(inner, fitted.times[inner], loop=False)
    return scene.with_track(TrackId(name, "position"), path)


def stand_upright(scene: Scene, name: str, time: float, axis: Array) -> Scene:
    """Turn it so that one of its own axes points up. If it has no rotation keys, it gets none."""
    upright = quaternion.aligning(axis, scene.up_vector)
    own = scene.transform(scene[name].parent, time).rotation_from_world(upright)
    if scene[name].rotation is None:
        return scene.with_object(scene[name].with_rest("rotation", own))
    return turn_to(scene, name, time, own)
