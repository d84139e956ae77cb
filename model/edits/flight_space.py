"""Edits to what moving objects must keep clear of."""

from numpy.typing import ArrayLike

from ..evaluation.scene import Scene
from ..scene.flight_space import Volume
from ..scene.objects import as_numbers


def set_radius(scene: Scene, name: str, radius: float) -> Scene:
    """Set the radius of the ball round an object's origin that must stay clear, in metres."""
    return scene.with_settings(name, radius=radius)


def set_floor(scene: Scene, height: float | None) -> Scene:
    """Put the floor at a height along the scene's up axis, or remove it with None."""
    return scene.changed(floor=height)


def set_volume(scene: Scene, low: ArrayLike | None, high: ArrayLike | None = None) -> Scene:
    """Set the flight volume by two corners in the world, or remove it with None."""
    if low is None:
        return scene.changed(volume=None)
    corners = (as_numbers(x, 3, "a corner of the flight volume") for x in (low, high))  # type: ignore[arg-type]
    return scene.changed(volume=Volume(*corners))
