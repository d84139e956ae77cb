"""Giving an object another parent, by restating its tracks in that parent's space."""

from dataclasses import replace

import numpy as np

from ..arrays import Array
from ..curves.key_modes import with_fixed_rates
from ..curves.modes import AUTOMATIC, Mode, among
from ..curves.spline import Spline
from ..errors import WeldlineError
from ..evaluation.scene import Scene
from ..evaluation.transform import WORLD, Transform
from ..rotation import quaternion
from ..rotation.spline import QuaternionSpline
from ..scene.channels import Channel
from ..scene.objects import SceneObject
from .track_transforms import invertible_space, with_welds_mapped


def set_parent(scene: Scene, name: str, parent: str | None, time: float = 0.0) -> Scene:
    """Give an object another parent, or none, and keep its pose in the world at `time`.

    If neither parent moves, the whole motion stays. An object cannot shear, so under an unevenly
    scaled parent it gets the nearest scale that it can have.
    """
    obj = scene[name]
    if parent == obj.parent:
        return scene
    if any(each.name == name for each in scene.ancestry(parent)):
        raise WeldlineError(f"{name!r} cannot be a child of itself, or of its own child")
    old, new = scene.transform(obj.parent, time), invertible_space(scene, parent, time)
    matrix = new.offset_from_world(old.matrix.T).T
    time = scene.played(name).key_time(time)
    moved = replace(obj, parent=parent)
    turned = _with_rotation_restated(moved, old, new)
    # An aim or a follow acts in the world, so keys that add to it feel only a parent's mirroring.
    moved = (
        turned
        if not (obj.aim or (obj.follow and obj.follow.turns))
        else _with_rotation_restated(moved, _mirroring(old), _mirroring(new))
    )
    before, after = (quaternion.to_matrix(each.value("rotation", time)) for each in (obj, turned))
    stretch = np.diag(after.T @ matrix @ before).round(14)
    moved = _mapped(moved, "scale", np.diag(stretch), np.zeros(3))
    # The origin lies off the path by an arm that depends on the pivot.
    arm_before, arm_after = (
        obj.pivot - turn @ (each.value("scale", time) * obj.pivot)
        for each, turn in ((obj, before), (moved, after))
    )
    offset = new.from_world(old.to_world(arm_before)) - arm_after
    # A follower's own position is an offset from its leader.
    offset = np.zeros(3) if obj.follow else offset
    return scene.with_object(_mapped(moved, "position", matrix, offset))


def _mirroring(frame: Transform) -> Transform:
    """Only the mirroring of a transform, as a flip of X if it flips an odd number of axes."""
    signs = np.array([frame.signs.prod(), 1.0, 1.0])
    return replace(WORLD, matrices=[np.diag(signs)], signs=signs)


def _mapped(obj: SceneObject, channel: Channel, matrix: Array, offset: Array) -> SceneObject:
    """Put a channel, keyed or not, through a matrix and then an offset."""
    track = obj.track(channel)
    if not isinstance(track, Spline):
        return obj.with_rest(channel, matrix @ getattr(obj.rest, channel) + offset)
    stretches = np.linalg.svd(matrix, compute_uv=False)
    if np.ptp(stretches) > 1e-9 * stretches.max():
        # The automatic rule measures lengths, and would choose otherwise in a stretched space.
        automatic = np.flatnonzero(among(track.modes, *AUTOMATIC, Mode.C2, Mode.C1, Mode.ALIGNED))
        track = with_fixed_rates(track, automatic, track, automatic)
    keys, values = np.arange(len(track)), track.values @ matrix.T + offset
    return obj.with_track(channel, with_welds_mapped(track, keys, values, matrix))


def _with_rotation_restated(obj: SceneObject, old: Transform, new: Transform) -> SceneObject:
    def restated(q: Array) -> Array:
        return new.rotation_from_world(old.rotation_to_world(q))

    def axes(turns: Array) -> Array:
        return new.turn_from_world(old.turn_to_world(turns))

    track: QuaternionSpline | None = obj.rotation
    if track is None:
        return obj.with_rest("rotation", restated(np.array(obj.rest.rotation)))
    values, windings = restated(track.values), axes(quaternion.rotate(track.values, track.windings))
    track = replace(
        track,
        values=values,
        velocities=axes(track.velocities),
        accelerations=axes(track.accelerations),
        windings=quaternion.unrotate(values, windings),
    )
    return obj.with_track("rotation", track)
