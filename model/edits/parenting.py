"""Giving an object another parent, by restating its tracks in that parent's space."""

from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..curves.choosing import frozen
from ..curves.modes import Mode, among
from ..curves.spline import Spline
from ..errors import WeldlineError
from ..evaluation.scene import Scene
from ..evaluation.transform import WORLD, Transform
from ..rotation import quaternion
from ..rotation.spline import QuaternionSpline
from ..scene.objects import Channel, SceneObject


def set_parent(scene: Scene, name: str, parent: str | None, time: float = 0.0) -> Scene:
    """The pose at `time` stays, and so does the whole motion if neither parent moves.

    An object cannot shear, so under an unevenly scaled parent its size is only the nearest.
    """
    holder = scene[name]
    if parent == holder.parent:
        return scene
    if any(each.name == name for each in scene.ancestry(parent)):
        raise WeldlineError(f"{name!r} cannot be a child of itself, or of its own child")
    old, new = scene.transform(holder.parent, time), scene.transform(parent, time)
    if np.linalg.matrix_rank(new.matrix) < 3:
        raise WeldlineError(f"{parent!r} has a scale of zero now, so nothing fits inside it")
    matrix = new.offset_from_world(old.matrix.T).T
    time = scene.played(name).key_time(time)
    moved = replace(holder, parent=parent)
    turned = _turned(moved, old, new)
    # An aim is set in the world, so the keys that add to it feel only a parent's mirroring.
    moved = turned if holder.aim is None else _turned(moved, _mirroring(old), _mirroring(new))
    before, after = (
        quaternion.to_matrix(each.value("rotation", time)) for each in (holder, turned)
    )
    stretch = np.diag(after.T @ matrix @ before).round(14)
    moved = _mapped(moved, "scale", np.diag(stretch), np.zeros(3))
    # The origin lies off the path by an arm that depends on the pivot.
    arm_before, arm_after = (
        holder.pivot - turn @ (each.value("scale", time) * holder.pivot)
        for each, turn in ((holder, before), (moved, after))
    )
    offset = new.from_world(old.to_world(arm_before)) - arm_after
    return scene.with_object(_mapped(moved, "position", matrix, offset))


def _mirroring(frame: Transform) -> Transform:
    """An odd number of flips, which a pose puts down to X."""
    signs = np.array([frame.signs.prod(), 1.0, 1.0])
    return replace(WORLD, matrices=[np.diag(signs)], signs=signs)


def _mapped(holder: SceneObject, channel: Channel, matrix: Array, offset: Array) -> SceneObject:
    track = holder.track(channel)
    if not isinstance(track, Spline):
        return holder.with_rest(channel, matrix @ getattr(holder.rest, channel) + offset)
    stretches = np.linalg.svd(matrix, compute_uv=False)
    if np.ptp(stretches) > 1e-9 * stretches.max():
        # The automatic rule measures lengths, and would choose otherwise in a stretched space.
        following = np.flatnonzero(among(track.modes, Mode.AUTO, Mode.C2, Mode.C1, Mode.ALIGNED))
        track = frozen(track, following, track, following)
    vectors = {
        name: getattr(track, name) @ matrix.T for name in ("velocities", "accelerations", "inner")
    }
    return holder.with_track(
        channel, replace(track, values=track.values @ matrix.T + offset, **vectors)
    )


def _turned(holder: SceneObject, old: Transform, new: Transform) -> SceneObject:
    def restated(q: Array) -> Array:
        return new.rotation_from_world(old.rotation_to_world(q))

    def axes(turns: Array) -> Array:
        return new.turn_from_world(old.turn_to_world(turns))

    track: QuaternionSpline | None = holder.rotation
    if track is None:
        return holder.with_rest("rotation", restated(np.array(holder.rest.rotation)))
    values, windings = restated(track.values), axes(quaternion.rotate(track.values, track.windings))
    track = replace(
        track,
        values=values,
        velocities=axes(track.velocities),
        accelerations=axes(track.accelerations),
        windings=quaternion.rotate(quaternion.conjugate(values), windings),
    )
    return holder.with_track("rotation", track)
