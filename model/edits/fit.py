"""Turning recordings and baked animations into few smooth keys."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from math import radians

import numpy as np

from ..curves.spline import Spline
from ..curves.track import Track
from ..denoising.recordings import estimates, is_noisy, with_stamps_of, with_tracks
from ..evaluation.bare_tracks import SceneOrSpline, edit_of_track
from ..evaluation.scene import Scene
from ..fitting.error_budget import Tolerance, carried_times, tighten, track_tolerances
from ..fitting.fit_track import fit_track
from ..fitting.recordings import follows_path, is_recording, recordings_in, sample_times
from ..fitting.refinement import Progress
from ..rotation.spline import QuaternionSpline
from ..scene.names import listed
from ..scene.objects import TrackId

TOLERANCE, ANGLE_TOLERANCE = 0.001, radians(0.1)
# Noise is within a tolerance if this share of the samples is, and none is so many times as far.
_WITHIN, _GROSS = 0.95, 10
# The shares of its tolerance at which a path is tried, if an aim or a timing follows it.
_CLOSER = 1, 1e-2, 1e-4

# Gives the fit of a track within a tolerance of its own.
_Fitter = Callable[[TrackId, float], Track]


def fit(
    scene: SceneOrSpline,
    names: Iterable[str] | None = None,
    tolerance: float | None = None,
    angle_tolerance: float | None = None,
    progress: Progress = lambda _: None,
) -> SceneOrSpline:
    """Replace the tracks of these objects, or of all, by few C2 keys that stay near them.

    The tolerances are metres and radians in the world. A recording is held to them at its samples.
    Keyed motion is held to them at all times as it plays, and a track that cannot be is left alone.
    They are 1 mm and 0.1° unless given. If neither is given, noise above them is removed first.
    `progress` is called often with the share that is done, and may raise to stop the work.
    Given a bare spline, it returns one.
    """
    if isinstance(scene, Spline | QuaternionSpline):
        return edit_of_track(
            scene, lambda alone: fit(alone, names, tolerance, angle_tolerance, progress)
        )
    total = Tolerance(
        TOLERANCE if tolerance is None else tolerance,
        ANGLE_TOLERANCE if angle_tolerance is None else angle_tolerance,
    )
    names, raw = listed(names), scene
    if tolerance is None and angle_tolerance is None:
        scene = without_noise(scene, names, total)
    chosen = scene.without_references() if names is None else [scene[name] for name in names]
    tracks = {
        TrackId(each.name, channel): track
        for each in chosen
        for channel, track in each.tracks.items()
        if len(track) > 1
    }
    key_count, keys_done = sum(map(len, tracks.values())), 0

    @cache
    def fitted(which: TrackId, allowed: float) -> Track:
        nonlocal keys_done
        start, size = keys_done, len(tracks[which])
        keys_done += size

        def report(share: float) -> None:
            # Tracks that are fitted again can take it past the total.
            progress(min((start + share * size) / key_count, 1.0))

        return fit_track(tracks[which], allowed, carried_times(scene, which), report)

    keyed = track_tolerances(scene, tracks, total)
    recorded = {which: keyed.pop(which) for which, track in tracks.items() if is_recording(track)}
    result = _fit_keyed(_fit_recorded(scene, fitted, recorded, total), fitted, keyed, total)
    progress(1.0)
    return with_stamps_of(raw, result)


def without_noise(scene: Scene, names: Iterable[str] | None, total: Tolerance) -> Scene:
    """Replace those recordings whose noise is above a tolerance by their estimates."""
    recordings = recordings_in(
        scene, scene.without_references().by_name if names is None else names
    )
    found = estimates(scene, [each for each in recordings if is_noisy(scene, each)])
    noisy = {}
    for which, allowed in (track_tolerances(scene, found, total) if found else {}).items():
        raw, smooth = scene.track(which), found[which].track
        distances = raw.distance(smooth(raw.times), raw.values)
        if max(np.quantile(distances, _WITHIN), distances.max() / _GROSS) > allowed:
            noisy[which] = smooth
    return with_tracks(scene, noisy)


def _with_fits(scene: Scene, fitted: _Fitter, allowed: dict[TrackId, float]) -> Scene:
    objects = dict(scene.by_name)
    for which, own in allowed.items():
        if (track := fitted(which, own)) is not scene.track(which):
            objects[which.name] = objects[which.name].with_track(which.channel, track)
    unchanged = all(objects[each.name] is each for each in scene)
    return scene if unchanged else scene.with_objects(objects.values())


def _fit_recorded(
    scene: Scene, fitted: _Fitter, allowed: dict[TrackId, float], total: Tolerance
) -> Scene:
    """Fit recordings, more closely where an aim at something near would magnify the error."""
    approximate = partial(_with_fits, scene, fitted)
    aimed = [each.name for each in scene if allowed and (each.aim or each.follow)]
    names = {each.name for name in aimed for each in scene.family(name)}
    names = {name for name in names if not any(map(follows_path, scene.only([name])))}
    if times := sample_times(scene, allowed, names):
        result, overruns = tighten(scene, approximate, allowed, total, times)
        if not overruns:
            return result
    return approximate(allowed)


def _fit_keyed(
    scene: Scene, fitted: _Fitter, allowed: dict[TrackId, float], total: Tolerance
) -> Scene:
    """Fit those of some tracks that can be fitted without moving anything too far as it plays."""
    approximate = partial(_with_fits, scene, fitted)

    @cache
    def fails_alone(which: TrackId, own: float) -> bool:
        return bool(tighten(scene, approximate, {which: own}, total)[1])

    def close_enough(which: TrackId, own: float) -> float:
        """An aim goes by a path's rates, which at its ends may only settle in a far closer fit."""
        if which.channel == "position" and follows_path(scene[which.name]):
            for closer in own * np.array(_CLOSER):
                if 2 * len(fitted(which, closer)) > len(scene.track(which)):
                    break
                if not fails_alone(which, closer):
                    return float(closer)
        return own

    allowed = {which: close_enough(which, own) for which, own in allowed.items()}
    while allowed:
        result, overruns = tighten(scene, approximate, allowed, total)
        if not overruns:
            return result
        left = set[TrackId]()
        for moved in overruns:
            needed = scene.only([moved.name])
            suspects = [which for which in allowed if which.name in needed] or list(allowed)
            left.update([x for x in suspects if fails_alone(x, allowed[x])] or suspects)
        allowed = {which: own for which, own in allowed.items() if which not in left}
    return scene
