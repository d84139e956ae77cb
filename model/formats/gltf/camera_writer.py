"""A camera's lens as a glTF camera."""

import numpy as np

from ...scene.objects import SceneObject
from .builder import Json

_NEAREST = 1e-6  # metres; glTF's near plane cannot be at zero
_ORTHOGRAPHIC_DEPTH = 10_000.0  # metres; glTF's orthographic cameras must have a far plane


def camera_record(obj: SceneObject, notes: list[str]) -> Json:
    """All of a camera but its channels, which the clip writes. Changes are added to `notes`."""
    lens, near = obj.lens, max(obj.lens.near, _NEAREST)
    depth: Json = {"znear": near} | ({"zfar": lens.far} if (lens.far or 0) > near else {})
    if lens.projection == "orthographic":
        size = {"xmag": lens.width / 2, "ymag": lens.height / 2}
        box = size | {"zfar": max(_ORTHOGRAPHIC_DEPTH, 2 * near)} | depth
        return {"type": "orthographic", "orthographic": box}
    if lens.projection != "perspective":
        notes.append(f"{obj.name!r} is a perspective camera, as glTF has no {lens.projection}.")
    zoom = obj.field_of_view
    if (widest := np.max(zoom.values if zoom else obj.rest.field_of_view)) > np.pi:
        notes.append(
            f"{obj.name!r} has a field of view of {widest:g} radians, "
            "which is cut to under half a turn."
        )
    return {"type": "perspective", "perspective": {"aspectRatio": lens.aspect} | depth}
