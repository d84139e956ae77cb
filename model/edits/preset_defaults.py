"""Default numbers for the presets, measured from an object and what stands around it."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from ..arrays import Array, lengths, unit
from ..evaluation.scene import Scene
from ..scene.objects import SceneObject
from .aims import aim_point, point_to_look_at
from .centres import Geometries, box_centre, box_corners, box_size
from .preset_placement import ground_axes
from .presets import end_of_path

USUAL_DURATION = 6.0  # seconds, for a scene that has no length yet
# Shares of a camera's distance: the usual push in, the least one, and what an orbit leaves for it.
_USUAL_PUSH, _LEAST_PUSH, _ROOM_TO_PUSH = 0.25, 0.05, 0.15
_WHOLE = 1.1  # A subject looks whole even while the corners of its box lie a little out of frame.
_AROUND = np.radians(np.arange(0, 360, 15))


@dataclass(frozen=True)
class PresetDefaults:
    """The numbers that the presets' dialogs start with. Places are in the world."""

    place: Array  # where the object's pivot is
    middle: Array  # of its body and its children's, in its own space
    centre: Array  # of what it would circle
    radius: float
    height: float
    angle: float
    ahead: Array  # the end of a line that starts at `place`
    subject: Array  # of a dolly zoom
    far: float  # twice the present distance from that
    field_of_view: float
    duration: float
    path_end: float  # when its last position key plays
    closer: float  # the share of its distance by which it can push in and still frame the subject

    @classmethod
    def of(cls, scene: Scene, name: str, time: float, geometries: Geometries) -> Self:
        """The defaults for an object at a time.

        A camera circles what it sees, from where it is. Anything else circles its own place. The
        factors on sizes here are chosen by eye.
        """
        obj, frame = scene[name], scene.transform(name, time)

        own = box_corners(scene, scene.family(name), time, geometries)
        around = (
            each for each in scene.outside_family(name) if not (each.hidden or each.traits.is_flat)
        )
        others = box_corners(scene, around, time, geometries)
        place = frame.to_world(np.array(obj.pivot))
        size = box_size(own) or box_size(others) / 2 or 1.0
        subject = _subject(scene, obj, time, others)
        centre, radius, height, angle = place, 2.5 * size, 0.0, 0.0
        path_end, room = end_of_path(scene, name), 0.0
        x, y, z = np.array(ground_axes(scene)) @ (place - subject)
        if obj.traits.has_lens:
            centre, radius, height = subject, np.hypot(x, y), z
            angle = np.arctan2(y, x) if radius > 0.1 * size else 0.0
            radius = radius if radius > 0.1 * size else 5 * size
            # It backs off, if from some side it would crop a subject that it should show whole.
            sides = [
                ground_axes(scene, each)[0] * radius + scene.up_vector * height for each in _AROUND
            ]
            fill = partial(_nearest_share, scene, obj, time, others - subject)
            outside = len(others) and (place != place.clip(others.min(0), others.max(0))).any()
            if outside and (obj.position is None or fill(place - subject) <= _WHOLE):
                factor = max(max(map(fill, sides)) / (1 - _ROOM_TO_PUSH), 1.0)
                radius, height = radius * factor, height * factor
            room = 1 - fill(scene.pose(name, max(time, path_end))[0] - subject)
        elif obj.animates("position"):
            route = scene.pose(name, np.linspace(*scene.played(name).span, 65))[0]
            centre, radius = box_centre(route), max(box_size(route) / 2, size)
        radius = float(f"{radius:.3g}")
        # Millimetres at the scale of a metre, so that the dialog shows tidy numbers.
        digits = 3 - int(np.floor(np.log10(radius)))
        sideways = ground_axes(scene, angle)[int(obj.traits.has_lens)]
        return cls(
            place=place,
            middle=box_centre(frame.from_world(own)).round(12) if len(own) else np.array(obj.pivot),
            centre=centre.round(digits),
            radius=radius,
            height=round(float(height), digits),
            angle=float(np.radians(np.degrees(angle).round(1))),
            ahead=(place + sideways * radius * (1 if obj.traits.has_lens else 2)).round(digits),
            subject=subject.round(digits),
            far=float(f"{2 * lengths(place - subject):.3g}") or radius,
            field_of_view=float(scene.played(name).value("field_of_view", time)[0]),
            duration=scene.stop if scene.stop > 0 else USUAL_DURATION,
            path_end=path_end,
            closer=min(int(room * 100) / 100, _USUAL_PUSH) if room > _LEAST_PUSH else _USUAL_PUSH,
        )


def _subject(scene: Scene, obj: SceneObject, time: float, others: Array) -> Array:
    aim = obj.aim
    if aim and not aim.follows_path:
        return aim_point(scene, aim, time)
    return box_centre(others) if len(others) else np.array(point_to_look_at(scene, obj.name, time))


def _nearest_share(
    scene: Scene, camera: SceneObject, time: float, points: Array, eye: Array
) -> float:
    """The least share of its distance from which a camera, facing the origin, frames points."""
    if not len(points) or not eye.any() or camera.lens.projection != "perspective":
        return 0.0
    back = unit(eye)
    right = unit(np.cross(scene.up_vector, back))
    slope = np.tan(scene.played(camera.name).value("field_of_view", time)[0] / 2)
    across = np.abs(points @ np.transpose([right / camera.lens.aspect, np.cross(back, right)]))
    return float((points @ back + across.max(axis=1) / slope).max() / lengths(eye))
