"""Adding another file's scene to this one: as one object, at a scale, moving or still."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..evaluation.scene import Scene
from ..scene.channels import CHANNELS
from ..scene.names import unique_names
from ..scene.objects import Rest, SceneObject
from ..timing.settings import positive
from .flight_space import set_volume
from .objects import add_scene, facing_as


def import_scene(
    scene: Scene, other: Scene, title: str, *, scale: float = 1.0, animated: bool = True
) -> Scene:
    """Import another scene, with its numbers unchanged, or else still in its first pose.

    A model of several parts, and anything that is scaled, gets one parent named `title`. The first
    new object is the top one.
    """
    scale = positive(scale, "the scale")
    other = other if animated else _still(other)
    if scale != 1 or (len(other.objects) > 1 and any(each.asset for each in other)):
        (name,) = unique_names([title], other.by_name)
        root = SceneObject(name, kind="empty", rest=Rest(scale=(scale,) * 3))
        root = facing_as(root, other)
        other = other.with_objects([root, *(_beneath(root, each) for each in other)])
        other = other.changed(floor=other.floor and other.floor * scale)
        if volume := other.volume:
            other = set_volume(other, *np.multiply([volume.low, volume.high], scale))
    return add_scene(scene, other, title)


def _beneath(root: SceneObject, obj: SceneObject) -> SceneObject:
    """An object in a scaled root. What its constraints say in the world is scaled too."""
    if follow := obj.follow:
        offset = tuple(np.multiply(follow.offset, root.rest.scale))
        obj = replace(obj, follow=replace(follow, offset=offset))
    aim = obj.aim
    if aim and aim.point:
        aim = replace(aim, point=tuple(np.multiply(aim.point, root.rest.scale)))
    return replace(
        obj, parent=obj.parent or root.name, aim=aim, radius=obj.radius * root.rest.scale[0]
    )


def _still(scene: Scene) -> Scene:
    """The objects as they stand at the start, with nothing that moves them."""

    def posed(obj: SceneObject) -> SceneObject:
        played = scene.played(obj.name)
        rest = Rest(**{each: tuple(played.value(each, scene.start)) for each in CHANNELS})
        unkeyed: dict[str, Any] = dict.fromkeys(CHANNELS)
        source = obj.source and replace(obj.source, clip=None)
        return replace(obj.unconstrained(), rest=rest, timing=None, source=source, **unkeyed)

    return Scene(tuple(map(posed, scene)), up=scene.up, fps=scene.fps, geo_origin=scene.geo_origin)
