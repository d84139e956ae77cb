"""First numbers for the presets, measured from an object and what stands around it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

from ..arrays import Array, lengths
from ..scene.geometry import Asset, Geometry
from ..scene.objects import SceneObject
from ..scene.scene import Scene
from .layers import point_to_look_at
from .preset_placing import ground_axes

Geometries = Mapping[Asset, Geometry]
USUAL_DURATION = 6.0
_UNIT_CUBE = np.array([[-0.5] * 3, [0.5] * 3])


@dataclass(frozen=True)
class Sizes:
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

    @classmethod
    def of(cls, scene: Scene, name: str, time: float, geometries: Geometries) -> Self:
        """A camera circles what it sees, from where it is. Other things circle their own place."""
        holder, frame = scene[name], scene.frame(name, time)
        family = {each.name for each in scene.family(name)}
        own = _corners(scene, scene.family(name), time, geometries)
        around = (each for each in scene if each.name not in family and not each.hidden)
        others = _corners(scene, around, time, geometries)
        place = frame.to_world(np.array(holder.pivot))
        size = _span(own) or _span(others) / 2 or 1.0
        subject = _subject(scene, holder, time, others)
        centre, radius, height, angle = place, 2.5 * size, 0.0, 0.0
        x, y, z = np.array(ground_axes(scene)) @ (place - subject)
        if holder.kind == "camera":
            centre, radius, height = subject, np.hypot(x, y), z
            angle = np.arctan2(y, x) if radius > 0.1 * size else 0.0
            radius = radius if radius > 0.1 * size else 5 * size
        elif holder.position is not None and len(holder.position) > 1:
            route = scene.pose(name, np.linspace(*scene.played(name).span, 64))[0]
            centre, radius = _middle(route), max(_span(route) / 2, size)
        radius = float(f"{radius:.3g}")
        # Millimetres at the scale of a metre, so that the dialog shows tidy numbers.
        digits = 3 - int(np.floor(np.log10(radius)))
        sideways = ground_axes(scene, angle)[int(holder.kind == "camera")]
        return cls(
            place=place,
            middle=_middle(frame.from_world(own)).round(12) if len(own) else np.array(holder.pivot),
            centre=centre.round(digits),
            radius=radius,
            height=round(float(height), digits),
            angle=float(np.radians(np.degrees(angle).round(1))),
            ahead=(place + sideways * radius * (1 if holder.kind == "camera" else 2)).round(digits),
            subject=subject.round(digits),
            far=float(f"{2 * lengths(place - subject):.3g}") or radius,
            field_of_view=float(scene.played(name).value("field_of_view", time)[0]),
            duration=scene.stop if scene.stop > 0 else USUAL_DURATION,
        )


def _subject(scene: Scene, holder: SceneObject, time: float, others: Array) -> Array:
    aim = holder.aim
    if aim and aim.target:
        return scene.pose(aim.target, time)[0]
    if aim and aim.point:
        return np.array(aim.point)
    return _middle(others) if len(others) else np.array(point_to_look_at(scene, holder.name, time))


def _corners(
    scene: Scene, holders: Iterable[SceneObject], time: float, geometries: Geometries
) -> Array:
    """Of the boxes of those that have a body, in the world."""
    found = [np.empty((0, 3))]
    for each in holders:
        geometry = geometries.get(each.asset) if each.asset else None
        if geometry or each.kind == "cube":
            box = np.array(list(product(*(geometry.bounds if geometry else _UNIT_CUBE).T)))
            found.append(scene.frame(each.name, time).to_world(box))
    return np.vstack(found)


def _middle(points: Array) -> Array:
    return (points.min(axis=0) + points.max(axis=0)) / 2


def _span(points: Array) -> float:
    return float(np.ptp(points, axis=0).max()) if len(points) else 0.0
