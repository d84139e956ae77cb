"""Lets what works on scenes work on one spline, by putting it in a scene of its own."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar, cast, get_args

import numpy as np

from ..curves.spline import Spline
from ..rotation.spline import QuaternionSpline
from ..scene.channels import Channel
from ..scene.constraints import Axis, axis_vector
from ..scene.objects import SceneObject
from .scene import Scene

# What an edit is given, and gives back.
SceneOrSpline = TypeVar("SceneOrSpline", Scene, Spline, QuaternionSpline)
Bare = TypeVar("Bare", Spline, QuaternionSpline)
_NAME = "Spline"


class _Point(SceneObject):
    """A point in more than three dimensions. Its path is the whole of its motion."""

    def _takes(self, channel: Channel, width: int) -> bool:
        return True


def scene_of(track: Spline | QuaternionSpline) -> Scene:
    """A scene whose one object has a spline as its rotation, or as its path."""
    if isinstance(track, QuaternionSpline):
        return Scene((SceneObject(_NAME, rotation=track),))
    if track.rate_dimensions > 3:
        return Scene((_Point(_NAME, track),))
    path = _resized(track, 3)
    up = max(get_args(Axis), key=lambda axis: axis_vector(axis) @ (path.up or (0, 1, 0)))
    return Scene((SceneObject(_NAME, path),), up=up)


def edit_of_track(track: Bare, edit: Callable[[Scene], Scene]) -> Bare:
    """A spline as an edit of scenes leaves it."""
    edited = edit(scene_of(track))[_NAME]
    if isinstance(track, QuaternionSpline):
        return cast(QuaternionSpline, edited.rotation)
    path = _resized(cast(Spline, edited.position), track.rate_dimensions)
    return replace(path, scalar=track.scalar)


def _resized(spline: Spline, width: int) -> Spline:
    """The same spline with zeros for further components, or without its last ones."""
    if spline.rate_dimensions == width:
        return spline
    rows: dict[str, Any] = spline.filled_rows()
    components = np.arange(width)
    for name in rows.keys() & {"values", "velocities", "accelerations", "inner"}:
        # Times zero, a copy of the last component is NaN just where the vector is not set.
        rows[name] = rows[name].take(components, -1, mode="clip") * (
            components < spline.rate_dimensions
        )
    up = (*spline.up, 0.0, 0.0)[:width]
    return Spline(**rows, loop=spline.loop, up=up if any(up) else ())
