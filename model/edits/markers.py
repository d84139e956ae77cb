"""Edits to a scene's markers and its play range."""

from dataclasses import replace

from ..arrays import indices
from ..evaluation.scene import Scene
from ..scene.markers import Marker, PlayRange, sorted_markers

_TIME_DIGITS = 9  # Markers whose times agree to a nanosecond are at one moment.


def add_markers(scene: Scene, *markers: Marker) -> Scene:
    """Add markers. A moment has only one: a named marker replaces the one that is there."""
    by_time = {round(each.time, _TIME_DIGITS): each for each in scene.markers}
    for each in sorted_markers(markers):
        time = round(each.time, _TIME_DIGITS)
        if each.name or time not in by_time:
            by_time[time] = each
    return scene.changed(markers=tuple(by_time.values()))


def delete_marker(scene: Scene, index: int) -> Scene:
    """Delete one of `scene.markers`."""
    markers = list(scene.markers)
    del markers[indices(index, len(markers), "marker")[0]]
    return scene.changed(markers=markers)


def move_marker(scene: Scene, index: int, time: float) -> Scene:
    """Move one of `scene.markers` to another time. No key moves with it."""
    return add_markers(delete_marker(scene, index), replace(scene.markers[index], time=time))


def rename_marker(scene: Scene, index: int, name: str) -> Scene:
    """Give one of `scene.markers` another name."""
    return add_markers(delete_marker(scene, index), replace(scene.markers[index], name=name))


def set_play_range(scene: Scene, start: float | None = None, stop: float | None = None) -> Scene:
    """Choose the part of the scene that plays.

    An end that is None, or at the scene's own, follows the scene as that grows.
    """
    given = PlayRange(start, stop)
    start = given.start if given.start is not None and given.start > scene.start else None
    stop = given.stop if given.stop is not None and given.stop < scene.stop else None
    return scene.changed(play_range=PlayRange(start, stop))


def move_range_end(scene: Scene, end: int, time: float) -> Scene:
    """Move the start (0) or the stop (1) of the play range. They stay a frame apart."""
    (start, stop), frame = scene.play_span, 1 / scene.fps
    if end:
        return set_play_range(scene, start, max(time, start + frame))
    return set_play_range(scene, min(time, stop - frame), stop)
