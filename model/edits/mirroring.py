"""Mirror images of a motion, in a plane at right angles to one of the world's axes."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Indices, indices
from ..curves.choosing import frozen
from ..curves.modes import Mode, among
from ..curves.spline import Spline
from ..errors import WeldlineError
from ..evaluation.scene import Scene
from ..rotation import quaternion
from ..rotation.turns import worth_storing
from ..scene.objects import SceneObject
from .path import path_of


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
    holder, normal = scene[name], np.eye(3)[indices(axis, 3, "axis")[0]]
    frame = scene.transform(holder.parent, time)
    if np.linalg.matrix_rank(frame.matrix) < 3:
        raise WeldlineError(f"{holder.parent!r} has a scale of zero, so nothing can move in it")
    path = holder.position if welds is None else path_of(scene, name)
    values = np.array([holder.rest.position]) if path is None else path.values
    chosen = np.arange(len(values)) if path is None or welds is None else path.key_indices(welds)
    if not len(chosen):
        return scene
    heights = frame.to_world(values[chosen] + holder.pivot) @ normal
    at = (heights.min() + heights.max()) / 2 if at is None else at
    away = frame.offset_from_world(normal)
    values = values[chosen] - 2 * np.outer(heights - at, away)
    if path is None:
        holder = holder.with_rest("position", values[0])
    else:
        matrix = np.eye(3) - 2 * np.outer(away, normal @ frame.matrix)
        holder = replace(holder, position=_reflected(path, chosen, values, matrix))
    if welds is not None:
        return scene.with_object(holder)
    if holder.aim and holder.aim.point:
        point = holder.aim.point - 2 * (normal @ holder.aim.point - at) * normal
        holder = replace(holder, aim=replace(holder.aim, point=tuple(point)))
    outer = inner = frame.turn_from_world(normal)
    if holder.kind == "camera" or holder.aim:
        # Flipped across its line of sight, it looks the mirrored way and stays upright.
        inner = np.eye(3)[int(normal @ scene.up_vector != 0)]
        outer = inner if holder.aim else outer
    return scene.with_object(_turned_over(holder, outer, inner))


def _reflected(path: Spline, welds: Indices, values: Array, matrix: Array) -> Spline:
    if not np.allclose(matrix @ matrix.T, np.eye(3)):
        # The automatic rule measures lengths, and would choose otherwise in a stretched space.
        automatic = welds[among(path.modes[welds], Mode.AUTO, Mode.C2)]
        path = frozen(path, automatic, path, automatic)
    moved = np.isin(np.arange(len(path)), welds)
    if path.loop and path.closed:
        moved[[0, -1]] = moved[[0, -1]].any()
    within = np.flatnonzero(moved[:-1] & moved[1:])
    return path.updated(
        welds,
        values=values,
        velocities=path.velocities[welds] @ matrix.T,
        accelerations=path.accelerations[welds] @ matrix.T,
    ).updated(within, inner=path.inner[within] @ matrix.T)


def _turned_over(holder: SceneObject, outer: Array, inner: Array) -> SceneObject:
    """Flip along a normal of the parent's space and one of its own, which makes a rotation again.

    A flip is a half turn about its normal with the sign changed, and the two signs cancel.
    """
    before, after = quaternion.join(0, outer), quaternion.join(0, inner)

    def mirrored(q: ArrayLike) -> Array:
        return 0.0 - quaternion.multiply(quaternion.multiply(before, q), after)

    track = holder.rotation
    if track is None:
        return holder.with_rest("rotation", mirrored(holder.rest.rotation))
    track = replace(
        track,
        values=mirrored(track.values),
        velocities=quaternion.rotate(before, track.velocities),
        accelerations=quaternion.rotate(before, track.accelerations),
        # An exact half turn has no shorter way, so its direction must be written down.
        windings=quaternion.rotate(after, np.vstack([worth_storing(track.main_turns), (0, 0, 0)])),
    )
    return replace(holder, rotation=track)
