"""Telling a recording from keyed motion, and when its samples play."""

from collections.abc import Collection, Iterable

import numpy as np

from ..analysis.changes import POSING
from ..arrays import Array
from ..curves.spline import Spline
from ..curves.track import Track
from ..evaluation.scene import Scene
from ..scene.channels import CHANNELS
from ..scene.objects import SceneObject, TrackId

# Empirical: lines through more keys than this are a recording. So are a few at a frame rate.
_MOST_SET_BY_HAND = 24
_FEWEST_FRAMES, _LONGEST_FRAME = 6, 0.11


def is_polyline(track: Track) -> bool:
    """Whether a track only joins its keys with lines or steps."""
    shaped = isinstance(track, Spline) and track.inner.size
    return not (shaped or track.retimed or track.derivatives.counts.any())


def is_recording(track: Track) -> bool:
    """Whether a track's keys are samples, which say nothing of the motion between them.

    A few keys that are joined by lines were set by hand, and there the lines are meant.
    """
    rapid = len(track) >= _FEWEST_FRAMES and np.median(track.durations) < _LONGEST_FRAME
    return bool(rapid or len(track) > _MOST_SET_BY_HAND) and is_polyline(track)


def sample_times(
    scene: Scene, recordings: Collection[TrackId], names: Iterable[str]
) -> dict[TrackId, Array]:
    """For each channel of some objects that a recording moves, when the samples play."""
    found = {}
    for name in names:
        objects = scene.ancestry(name)  # The nearest recording counts, and targets come last.
        if any(each.aim or each.follow for each in objects):
            objects = [*objects, *scene.only([name])]
        posing = [TrackId(each.name, channel) for each in objects for channel in sorted(POSING)]
        for own in (TrackId(name, channel) for channel in CHANNELS):
            sources = [own, *posing] if own.channel in POSING else [own]
            if source := next((each for each in sources if each in recordings), None):
                times = scene.played(source.name).scene_times(scene.track(source).times)
                found[own] = times[times <= scene.stop]
    return found


def follows_path(obj: SceneObject) -> bool:
    """Whether its aim or its timing is worked out from the shape of its path, noise and all."""
    return obj.pace != "keys" or bool(obj.aim and obj.aim.follows_path)
