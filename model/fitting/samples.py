"""Judging the fit of a recording where it was measured: at its samples."""

from collections.abc import Collection, Iterable

from ..analysis.changes import POSING
from ..arrays import Array
from ..evaluation.scene import Scene
from ..scene.objects import CHANNELS, SceneObject, TrackId


def sample_times(
    scene: Scene, recordings: Collection[TrackId], names: Iterable[str]
) -> dict[TrackId, Array]:
    """For each channel of some objects that a recording moves, when the samples play."""
    found = {}
    for name in names:
        objects = list(scene.ancestry(name))
        for each in objects:  # Targets join the list as they are met, so the nearest comes first.
            objects += scene.ancestry(each.aim.target) if each.aim else []
        posing = [TrackId(each.name, channel) for each in objects for channel in sorted(POSING)]
        for own in (TrackId(name, channel) for channel in CHANNELS):
            sources = [own, *posing] if own.channel in POSING else [own]
            if source := next((each for each in sources if each in recordings), None):
                times = scene.played(source.name).scene_times(scene.track(source).times)
                found[own] = times[times <= scene.stop]
    return found


def follows_path(obj: SceneObject) -> bool:
    """Whether its aim or its timing is worked out from the shape of its path, noise and all."""
    timed = obj.timing and obj.timing.enabled and obj.timing.pace != "keys"
    return bool(timed or (obj.aim and obj.aim.follows_path))
