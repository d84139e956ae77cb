"""Sliding and stretching whole objects in time, or the whole scene."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..arrays import Array, number
from ..evaluation.scene import Scene
from ..scene.constraints import FASTEST_SHAKE, SLOWEST_SHAKE
from ..scene.markers import PlayRange
from ..scene.objects import SceneObject
from ..scene.stamps import Stamps
from ..timing.settings import Pause, positive
from .timing import scaled_timing
from .track_transforms import with_rates_slowed, without_drift


@dataclass(frozen=True)
class TimeMap:
    """Stretches time by a factor about one moment, and then makes it later by some seconds."""

    fps: float  # so that a time which lands on a frame lies on it exactly
    factor: float = 1.0
    about: float = 0.0
    seconds: float = 0.0

    def times(self, times: Array) -> Array:
        """Where some moments go."""
        moved = times + (times - self.about) * (self.factor - 1) + self.seconds
        return without_drift(moved, self.fps)

    def __call__(self, time: float) -> float:
        """Where a moment goes."""
        return float(self.times(np.array(time)))

    def unless_none(self, time: float | None) -> float | None:
        """Where a moment goes that may not be set."""
        return None if time is None else self(time)


def stretch_scene(scene: Scene, factor: float, about: float | None = None) -> Scene:
    """Make everything take `factor` times as long, measured from `about` or the scene's start.

    Keys, timing layers, delays, shakes, cuts, the sound, markers, the play range and a set duration
    all stay in step.
    """
    about = scene.start if about is None else number(about, "the time to stretch about")
    return retimed_scene(scene, TimeMap(scene.fps, positive(factor, "the factor"), about))


def slide_scene(scene: Scene, seconds: float) -> Scene:
    """Make everything happen later by some seconds, or earlier if they are negative."""
    return retimed_scene(scene, TimeMap(scene.fps, seconds=number(seconds, "the shift")))


def retimed_scene(scene: Scene, change: TimeMap) -> Scene:
    """The scene with every moment of it moved."""
    if change.factor == 1 and change.seconds == 0:
        return scene
    objects = tuple(x if x.is_reference else retimed_object(scene, x, change) for x in scene)
    return _with_cues_retimed(scene, change).changed(
        objects=objects, end=change.unless_none(scene.end)
    )


def in_step_with_timing(scene: Scene, factor: float, about: float) -> Scene:
    """Stretch all but the keys and the timing layers, once those layers have all been scaled."""
    change = TimeMap(scene.fps, factor, about)
    objects = (_with_constraints_retimed(obj, change) for obj in scene)
    return _with_cues_retimed(scene, change).with_objects(objects)


def _with_cues_retimed(scene: Scene, change: TimeMap) -> Scene:
    """The scene with the moments moved that belong to no object."""
    start, stop = scene.play_range.start, scene.play_range.stop
    sound = scene.sound
    return scene.changed(
        markers=tuple(replace(each, time=change(each.time)) for each in scene.markers),
        cuts=tuple(replace(each, time=change(each.time)) for each in scene.cuts),
        sound=sound
        and replace(sound, start=change(sound.start), speed=sound.speed / change.factor),
        play_range=PlayRange(change.unless_none(start), change.unless_none(stop)),
    )


def retimed_object(scene: Scene, obj: SceneObject, change: TimeMap) -> SceneObject:
    """An object that does at `change(t)` what it did at `t`."""
    obj, timing = _with_constraints_retimed(obj, change), obj.timing
    # Stretched keys would change neither a pace that limits set, nor the slowing for a pause.
    if timing and change.factor != 1 and (timing.pace == "limits" or timing.pauses):
        played = scene.played(obj.name)
        if played.warp:
            scaled = scaled_timing(played, change.factor)
            return replace(obj, timing=replace(scaled, start=change(played.span[0])))
    return _with_keys_retimed(obj, change)


def _with_constraints_retimed(obj: SceneObject, change: TimeMap) -> SceneObject:
    """An object whose delay, lag, shake and morphs keep in step with its keys."""
    if follow := obj.follow:
        obj = replace(obj, follow=replace(follow, delay=follow.delay * change.factor))
    if obj.aim and obj.aim.lag:
        obj = replace(obj, aim=replace(obj.aim, lag=obj.aim.lag * change.factor))
    if source := obj.source:
        moved = replace(source, start=change(source.start), stretch=source.stretch * change.factor)
        obj = replace(obj, source=moved)
    if shake := obj.shake:
        frequency = float(np.clip(shake.frequency / change.factor, SLOWEST_SHAKE, FASTEST_SHAKE))
        obj = replace(obj, shake=replace(shake, frequency=frequency, start=change(shake.start)))
    return obj


def _with_keys_retimed(obj: SceneObject, change: TimeMap) -> SceneObject:
    """An object with its keys moved, and with them the times that its timing layer names."""
    factor = change.factor
    tracks: dict[str, Any] = {}
    for channel, track in obj.tracks.items():
        slowed = track if factor == 1 else with_rates_slowed(track, np.arange(len(track)), factor)
        tracks[channel] = slowed.at_times(change.times(track.times)).reusing(track)
    obj = replace(obj, **tracks) if tracks else obj
    if obj.stamps:
        obj = replace(obj, stamps=Stamps(change.times(obj.stamps.times)))
    if (timing := obj.timing) is None:
        return obj
    timing = replace(
        timing,
        start=change.unless_none(timing.start),
        duration=timing.duration and timing.duration * factor,
        ease_in=timing.ease_in * factor,
        ease_out=timing.ease_out * factor,
        pauses=tuple(Pause(change(at), length * factor) for at, length in timing.pauses),
    )
    return replace(obj, timing=timing)
