"""The list of every jolt in a scene."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum
from math import degrees
from typing import Self

import numpy as np

from ..arrays import Indices
from ..curves.track import Track
from ..scene.objects import Channel, SceneObject, TrackId
from ..scene.scene import Scene
from .continuity import Continuity, Smoothness, continuity
from .world import in_world

CHECKED: tuple[Channel, ...] = ("position", "rotation")
# More like problems than this in one track, as in a recording, are reported as one.
MOST_LISTED = 100


class Jolt(Enum):
    """Worst first."""

    OPEN_LOOP = "open loop"
    GAP = "gap"
    KINK = "kink"
    VELOCITY = "velocity jump"
    ACCELERATION = "acceleration jump"


@dataclass(frozen=True, eq=False)
class Problem:
    """One jolt, or a run of like ones described by its worst."""

    track: TrackId
    jolt: Jolt
    key: int
    time: float
    size: float  # in metres, radians and seconds
    smoothness: Smoothness
    keys: Indices  # all that this row stands for

    def among(self, track: TrackId, keys: Indices) -> Self | None:
        """The part of this row that concerns some keys."""
        shared = self.keys[np.isin(self.keys, keys)]
        return replace(self, keys=shared) if track == self.track and len(shared) else None

    @property
    def kind(self) -> str:
        channel = self.track.channel
        if self.jolt == Jolt.OPEN_LOOP:
            return self.jolt.value if channel == "position" else f"open {channel} loop"
        return {"position": "", "rotation": "angular "}.get(
            channel, f"{channel} "
        ) + self.jolt.value

    @property
    def reading(self) -> tuple[float, str]:
        """The size as a person reads it, and its unit."""
        per = {Jolt.VELOCITY: "/s", Jolt.ACCELERATION: "/s²"}.get(self.jolt, "")
        if self.track.channel == "rotation" or self.jolt == Jolt.KINK:
            return degrees(self.size), "°" + per
        return self.size, (" m" if self.track.channel == "position" else "") + per

    @property
    def size_text(self) -> str:
        size, unit = self.reading
        return (f"{size:,.0f}" if 999.5 <= size < 1e9 else f"{size:.3g}") + unit


def find_problems(
    scene: Scene, require: Smoothness = Smoothness.C2, names: Iterable[str] | None = None
) -> list[Problem]:
    """Every key that is less smooth than required and not marked as intended, worst first.

    Named objects bring their parents' problems, which they feel too.
    """
    problems = [
        problem
        for each in (scene if names is None else scene.only(names))
        for channel in _checked(scene, each)
        if each.track(channel) is not None
        for problem in _track_problems(scene, TrackId(each.name, channel), require)
    ]
    ranks = list(Jolt)
    return sorted(problems, key=lambda p: (ranks.index(p.jolt), p.track.channel, -p.size, p.time))


def _checked(scene: Scene, holder: SceneObject) -> tuple[Channel, ...]:
    """A change of scale is a motion for whatever the object carries."""
    return (*CHECKED, "scale") if scene.children(holder.name) else CHECKED


def needed_of(scene: Scene, which: TrackId, require: Smoothness) -> Smoothness:
    """A parent's own velocity makes a kink out of a mere change of speed."""
    carried = any(each.animated for each in scene.lineage(which.name)[1:])
    matters = carried or which.channel == "scale"
    return Smoothness.C1 if require == Smoothness.G1 and matters else require


def abrupt_ends(scene: Scene, name: str) -> Iterator[tuple[Channel, int]]:
    """Keys at which a track starts or ends in motion while the scene plays on. Not problems."""
    for channel in CHECKED:
        track = scene[name].track(channel)
        for key in (0, len(track) - 1) if track and not track.loop and len(track) > 1 else ():
            assert track is not None
            if scene.start < track.times[key] < scene.stop and track(track.times[key], 1).any():
                yield channel, key


def failing_keys(track: Track, require: Smoothness) -> Indices:
    failing = (continuity(track).classes < require) & ~track.intended
    # The two ends of a loop are one weld, reported where the jolt is felt.
    failing[0] &= not track.loop
    return np.flatnonzero(failing)


def _track_problems(scene: Scene, which: TrackId, require: Smoothness) -> Iterator[Problem]:
    track = scene.track(which)
    measured, failing = continuity(track), failing_keys(track, needed_of(scene, which, require))
    if len(failing) and scene[which.name].parent and which.channel != "scale":
        measured = in_world(scene, which, failing)
    classes = measured.classes[failing]
    rough = (classes == Smoothness.C0) | (classes == Smoothness.G1)
    for alike, sizes in (
        (classes == Smoothness.GAP, measured.gaps),
        (rough, measured.velocity_jumps),
        (classes == Smoothness.C1, measured.acceleration_jumps),
    ):
        keys = failing[alike]
        for run in [keys] if len(keys) > MOST_LISTED else keys[:, None]:
            key = int(run[sizes[run].argmax()])
            jolt, size = _describe(track, measured, key)
            jolt = Jolt.VELOCITY if jolt == Jolt.KINK and which.channel == "scale" else jolt
            size = float(sizes[key]) if jolt == Jolt.VELOCITY else size
            yield Problem(which, jolt, key, float(track.times[key]), size, measured[key], run)


def _describe(track: Track, measured: Continuity, key: int) -> tuple[Jolt, float]:
    if measured.gaps[key]:
        at_seam = track.loop and key == len(track) - 1 and not track.closed
        return Jolt.OPEN_LOOP if at_seam else Jolt.GAP, float(measured.gaps[key])
    if measured.kinks[key]:
        return Jolt.KINK, float(measured.kinks[key])
    if measured.velocity_jumps[key]:
        return Jolt.VELOCITY, float(measured.velocity_jumps[key])
    return Jolt.ACCELERATION, float(measured.acceleration_jumps[key])
