"""Turning recordings and baked animations into few smooth keys."""

from collections.abc import Iterable
from math import radians

from ..arrays import number
from ..errors import WeldlineError
from ..fitting.search import Progress
from ..fitting.shares import carried_times, tolerances
from ..fitting.tracks import fit_track
from ..scene.names import listed
from ..scene.objects import TrackId
from ..scene.scene import Scene

TOLERANCE, ANGLE_TOLERANCE = 0.001, radians(0.1)


def fit(
    scene: Scene,
    names: Iterable[str] | None = None,
    tolerance: float = TOLERANCE,
    angle_tolerance: float = ANGLE_TOLERANCE,
    progress: Progress = lambda _: None,
) -> Scene:
    """Replace the tracks of these objects, or of all, by few C2 keys that stay near them.

    The tolerances are metres and radians in the world. `progress` is called often with the share
    that is done, and may raise to stop the work.
    """
    limits = (
        _positive(tolerance, "the tolerance"),
        _positive(angle_tolerance, "the angle tolerance"),
    )
    chosen = scene if (names := listed(names)) is None else [scene[name] for name in names]
    tracks = {
        TrackId(each.name, channel): track
        for each in chosen
        for channel, track in each.tracks.items()
        if len(track) > 1
    }
    total, done, fitted = sum(map(len, tracks.values())), 0, scene
    for which, allowed in tolerances(scene, tracks, *limits).items():
        track = tracks[which]

        def report(share: float, start: int = done, size: int = len(track)) -> None:
            progress((start + share * size) / total)

        thinned = fit_track(track, allowed, carried_times(scene, which), report)
        if thinned is not track:
            fitted = fitted.with_track(which, thinned)
        done += len(track)
    progress(1.0)
    return fitted


def _positive(value: float, what: str) -> float:
    if number(value, what) <= 0:
        raise WeldlineError(f"{what} must be more than zero, not {value:g}")
    return float(value)
