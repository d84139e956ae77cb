"""Mirror images of a motion, in a plane at right angles to one of the world's axes."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Indices, indices
from ..curves.key_modes import with_fixed_rates
from ..curves.modes import AUTOMATIC, Mode, among
from ..curves.spline import Spline
from ..evaluation.scene import Scene
from ..rotation import quaternion
from ..rotation.segment_turns import as_windings
from ..scene.objects import SceneObject
from .path import path_of
from .track_transforms import invertible_space, with_welds_mapped


def mirror(
    scene: Scene,
    name: str,
    axis: int,
    welds: ArrayLike | None = None,
    *,
    at: float | None = None,
    time: float = 0.0,
) -> Scene:
    """Mirror some welds, or else the path, the rotation and the point looked at.

    The plane cuts the axis at `at`, by default in the middle of the welds. Parents are taken as
    they stand at `time`. The body itself is not turned inside out.
    """
    obj, normal = scene[name], np.eye(3)[indices(axis, 3, "axis")[0]]
    frame = invertible_space(scene, obj.parent, time)
    path = obj.position if welds is None else path_of(scene, name)
    values = np.array([obj.rest.position]) if path is None else path.values
    chosen = np.arange(len(values)) if path is None or welds is None else path.key_indices(welds)
    if not len(chosen):
        return scene
    heights = frame.to_world(values[chosen] + obj.pivot) @ normal
    at = (heights.min() + heights.max()) / 2 if at is None else at
    away = frame.offset_from_world(normal)
    values = values[chosen] - 2 * np.outer(heights - at, away)
    if path is None:
        obj = obj.with_rest("position", values[0])
    else:
        matrix = np.eye(3) - 2 * np.outer(away, normal @ frame.matrix)
        obj = replace(obj, position=_reflected(path, chosen, values, matrix))
    if welds is not None:
        return scene.with_object(obj)
    if obj.aim and obj.aim.point:
        point = obj.aim.point - 2 * (normal @ obj.aim.point - at) * normal
        obj = replace(obj, aim=replace(obj.aim, point=tuple(point)))
    outer = inner = frame.turn_from_world(normal)
    if obj.traits.has_lens or obj.aim:
        # Flipped across its line of sight, it looks the mirrored way and stays upright.
        inner = np.eye(3)[int(normal @ scene.up_vector != 0)]
        inner = quaternion.unrotate(obj.facing, inner).round()
        outer = inner if obj.aim else outer
    return scene.with_object(_with_rotation_mirrored(obj, outer, inner))


def _reflected(path: Spline, welds: Indices, values: Array, matrix: Array) -> Spline:
    if not np.allclose(matrix @ matrix.T, np.eye(3)):
        # The automatic rule measures lengths, and would choose otherwise in a stretched space.
        automatic = welds[among(path.modes[welds], *AUTOMATIC, Mode.C2)]
        path = with_fixed_rates(path, automatic, path, automatic)
    return with_welds_mapped(path, welds, values, matrix)


def _with_rotation_mirrored(obj: SceneObject, outer: Array, inner: Array) -> SceneObject:
    """Flip along a normal of the parent's space and one of its own, which makes a rotation again.

    A flip is a half turn about its normal with the sign changed, and the two signs cancel.
    """
    before, after = quaternion.join(0, outer), quaternion.join(0, inner)

    def mirrored(q: ArrayLike) -> Array:
        return 0.0 - quaternion.multiply(quaternion.multiply(before, q), after)

    track = obj.rotation
    if track is None:
        return obj.with_rest("rotation", mirrored(obj.rest.rotation))
    track = replace(
        track,
        values=mirrored(track.values),
        velocities=quaternion.rotate(before, track.velocities),
        accelerations=quaternion.rotate(before, track.accelerations),
        # An exact half turn has no shorter way, so its direction must be written down.
        windings=quaternion.rotate(after, np.vstack([as_windings(track.main_turns), (0, 0, 0)])),
    )
    return replace(obj, rotation=track)
