"""The recordings of a scene: their estimates, and the stamps that they leave behind."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from math import inf, prod, radians

from ..analysis.shake import LIMITS
from ..curves.track import Track
from ..evaluation.evaluator import evaluate
from ..evaluation.scene import Scene
from ..fitting.error_budget import Tolerance, channel_values, track_tolerances
from ..fitting.recordings import follows_path, recordings_in
from ..scene.objects import SceneObject, TrackId
from ..scene.stamps import Stamps
from .estimate import Estimate, estimate
from .samples import Samples
from .screening import screened

# Clean samples come back within 0.1 mm and 0.01°, with room for the motion between them.
CLEAN = Tolerance(0.00008, radians(0.008))


def estimates(scene: Scene, tracks: Collection[TrackId]) -> dict[TrackId, Estimate]:
    """The estimate of each of some tracks. It is worked out once for a track and its parents."""
    found = {}
    for which, closeness in (track_tolerances(scene, tracks, CLEAN) if tracks else {}).items():
        scale = _scale_of(scene, which)
        tolerance, shake = CLEAN.of(which.channel) / scale, LIMITS.get(which.channel, inf) / scale
        found[which] = scene.track(which).cached(estimate, tolerance, shake, closeness)
    return found


def _scale_of(scene: Scene, which: TrackId) -> float:
    """How many times larger a track's moves are in the world."""
    parents = scene.ancestry(which.name)[1:] if which.channel == "position" else []
    return prod(float(abs(channel_values(each, "scale")).max()) or 1.0 for each in parents)


def is_noisy(scene: Scene, which: TrackId) -> bool:
    """Whether a recording has any noise or outliers. It is much quicker than an estimate."""
    samples, tolerance = (
        Samples.of(scene.track(which)),
        CLEAN.of(which.channel) / _scale_of(scene, which),
    )
    kept, _, noise = screened(samples, tolerance)
    return kept is not samples or not noise.clean


def with_tracks(scene: Scene, tracks: Mapping[TrackId, Track]) -> Scene:
    """The scene with some tracks replaced. An object remembers the stamps of a recording."""
    objects = dict(scene.by_name)
    for (name, channel), track in tracks.items():
        objects[name] = objects[name].with_track(channel, track)
    if not tracks:
        return scene
    return scene.with_objects({**objects, **_stamped(scene, objects)}.values())


def with_stamps_of(raw: Scene, smooth: Scene) -> Scene:
    """The smooth scene, in which each object whose recording was replaced remembers its stamps."""
    stamped = _stamped(raw, smooth.by_name)
    return smooth.with_objects({**smooth.by_name, **stamped}.values()) if stamped else smooth


def _stamped(raw: Scene, smooth: Mapping[str, SceneObject]) -> dict[str, SceneObject]:
    stamped = {}
    changed = (name for name, obj in raw.by_name.items() if smooth.get(name) is not obj)
    for name, channel in reversed(recordings_in(raw, changed)):
        track = raw.track(TrackId(name, channel))
        if channel in LIMITS and smooth[name].track(channel) is not track:
            stamped[name] = replace(smooth[name], stamps=Stamps(track.times))
    return stamped


def recordings_behind(scene: Scene, name: str) -> list[TrackId]:
    """The recordings whose estimates give an object's derivatives.

    A timing or an aim that follows the shape of a recorded path would play differently on its
    estimate, so such a path is left as it is.
    """
    found = recordings_in(scene, scene.needed_by([name]))
    return [each for each in found if each.channel in LIMITS and not follows_path(scene[each.name])]


def estimated(scene: Scene, name: str, turning: bool = True) -> Scene:
    """The scene that gives an object's derivatives, which is itself if no recording moves it.

    Without `turning`, it is good only for those of the position.
    """

    def work() -> Scene | None:
        unneeded = None if turning or any(scene[name].pivot) else TrackId(name, "rotation")
        found = estimates(scene, [x for x in recordings_behind(scene, name) if x != unneeded])
        tracks = {which: each.track for which, each in found.items()}
        return with_tracks(scene, tracks) if found else None

    return evaluate(scene).cached(("estimated", name, turning), work) or scene
