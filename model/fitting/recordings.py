"""Telling a recording from keyed motion, and when its samples play."""

from collections.abc import Collection, Iterable

import numpy as np

from ..analysis.changes import POSING
from ..analysis.continuity import Smoothness
from ..analysis.problem import Problem, ProblemType
from ..arrays import Array
from ..curves.modes import Mode
from ..curves.spline import is_polyline
from ..curves.track import Track
from ..evaluation.scene import Scene
from ..runtime.jobs import stop_if_cancelled
from ..scene.channels import CHANNELS
from ..scene.objects import SceneObject, TrackId

# Empirical: lines through more keys than this are a recording. So are a few at a frame rate.
_MOST_SET_BY_HAND = 24
_FEWEST_FRAMES, _LONGEST_FRAME = 6, 0.11
# With a smaller share of lines among its steps, a track is stop motion.
_FEWEST_LINES = 0.8


def is_recording(track: Track) -> bool:
    """Whether a track's keys are samples, which say nothing of the motion between them.

    A few keys that are joined by lines were set by hand, and there the lines are meant.
    """
    stop_if_cancelled()
    rapid = len(track) >= _FEWEST_FRAMES and np.median(track.durations) < _LONGEST_FRAME
    return bool(rapid or len(track) > _MOST_SET_BY_HAND) and is_polyline(track)


def recordings_in(scene: Scene, names: Iterable[str]) -> list[TrackId]:
    """The recordings of some objects, but for those whose steps or corners are meant."""
    tracks = (
        (TrackId(name, c), track) for name in names for c, track in scene[name].tracks.items()
    )
    return [which for which, track in tracks if len(track) > 2 and track.cached(_is_raw)]


def with_recordings_as_rows(scene: Scene, problems: list[Problem]) -> list[Problem]:
    """The problems for people to read: the jolts at a recording's samples become one row for it."""
    raw = set(recordings_in(scene, {each.cause[0].name for each in problems if each.cause}))
    rows, others = dict[str, Problem](), []
    for each in problems:
        which = each.cause[0] if each.cause else each.track
        if which not in raw or not Smoothness.GAP < each.smoothness < Smoothness.C2:
            others.append(each)
        elif which.name not in rows:
            times = scene.played(which.name).key_times(which.channel)
            span = float(times.min()), float(times.max())
            kind = ProblemType.RECORDING
            rows[which.name] = Problem(which, kind, span[0], len(times), each.smoothness, span)
    return [*rows.values(), *others]


def _is_raw(track: Track) -> bool:
    # The quick test first, as most tracks fail it.
    lines = Mode.LINEAR in track.used_modes and np.mean(track.modes == Mode.LINEAR) > _FEWEST_LINES
    return bool(lines and not track.intended[1:-1].all() and is_recording(track))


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
