"""Edits to a camera in a cinematographer's terms: focal length, sensor and aspect."""

from dataclasses import replace
from typing import Unpack

import numpy as np

from ..curves.spline import Spline
from ..errors import WeldlineError
from ..evaluation.scene import Scene
from ..scene.changes import LensChanges
from ..scene.objects import TrackId
from ..timing.settings import positive
from .keys import set_channel


def set_focal_length(scene: Scene, name: str, millimetres: float, time: float = 0.0) -> Scene:
    """Set a camera's field of view by its focal length. A keyed zoom gets a key at `time`."""
    obj = scene[name]
    if not obj.traits.has_lens or obj.lens.projection != "perspective":
        raise WeldlineError(f"only a perspective camera has a focal length, and {name!r} is none")
    angle = obj.lens.field_of_view([positive(millimetres, "the focal length")])
    which = TrackId(name, "field_of_view")
    return set_channel(scene, which, time, obj.clamped("field_of_view", angle))


def set_film_back(scene: Scene, name: str, **changes: Unpack[LensChanges]) -> Scene:
    """Change a camera's `sensor_width`, or its picture's `width` and `height`.

    The focal length stays, at every key, so a smaller sensor or a wider aspect crops the picture.
    """
    obj = scene[name]
    old, new = obj.lens, replace(obj.lens, **changes)
    obj, crop = replace(obj, lens=new), new.sensor_height / old.sensor_height
    if new.projection == "perspective" and crop != 1:
        angle = new.field_of_view(old.focal_length(obj.rest.field_of_view))
        zoom = obj.field_of_view and _cropped(obj.field_of_view, crop)
        obj = obj.with_rest("field_of_view", angle).with_track("field_of_view", zoom)
    return scene.with_object(obj)


def _cropped(zoom: Spline, crop: float) -> Spline:
    """The zoom with each angle a as 2 atan(crop tan(a / 2)), and its rates by the chain rule."""
    angles, velocities = zoom.values, zoom.velocities
    slope = crop / (1 + (crop**2 - 1) * np.sin(angles / 2) ** 2)
    bend = slope**2 * (1 - crop**2) * np.sin(angles) / (2 * crop)
    values = 2 * np.arctan(crop * np.tan(angles / 2))
    # Inner control points are offsets, which scale with the segment as a whole.
    stretch = (slope + np.roll(slope, -1, axis=0)) / 2
    return replace(
        zoom,
        values=values,
        velocities=velocities * slope[:, None],
        accelerations=zoom.accelerations * slope + bend * zoom(zoom.times, 1) ** 2,
        inner=zoom.inner * stretch[:, None],
    )
