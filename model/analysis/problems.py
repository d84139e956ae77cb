"""The list of every jolt in a scene, and of every excess over a limit."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ..arrays import Indices
from ..scene.names import listed
from ..scene.objects import Channel, SceneObject, TrackId
from ..scene.played import warp_of
from ..scene.scene import Scene
from ..timing.settings import Limits
from .continuity import Smoothness
from .excesses import excesses
from .joints import Joints, joints_of
from .problem import MOST_LISTED, Jolt, Problem

__all__ = ["Jolt", "Problem", "abrupt_ends", "find_problems", "needed_of", "repairable"]
CHECKED: tuple[Channel, ...] = ("position", "rotation")


def find_problems(
    scene: Scene,
    require: Smoothness | str = Smoothness.C2,
    names: Iterable[str] | None = None,
    limits: Limits | None = None,
) -> list[Problem]:
    """Whatever is less smooth than required and not intended, or is over a limit, worst first.

    Named objects bring the problems of their parents and targets, which they feel too. `limits`
    replace like ones of the named objects, or of all, without changing how they are timed.
    """
    problems: list[Problem] = []
    require, names = Smoothness.of(require), listed(names)
    for each in scene if names is None else scene.only(names):
        for channel in _checked(scene, each):
            which = TrackId(each.name, channel)
            if joints := joints_of(scene, which):
                problems += _jolts(which, joints, needed_of(scene, which, require))
        asked = limits.given if limits and _answers_for_itself(scene, each, names) else []
        applying = {limit.name: limit for limit in (*each.limits.given, *asked)}
        problems += excesses(scene, each.name, list(applying.values()))
    ranks = list(Jolt)
    return sorted(problems, key=lambda p: (ranks.index(p.jolt), p.track.channel, -p.size, p.time))


def repairable(
    scene: Scene, to: Smoothness = Smoothness.C2, names: Iterable[str] | None = None
) -> list[Problem]:
    """Every jolt, with those that a motion timed by its limits hides by stopping at them."""
    names = listed(names)
    problems = [each for each in find_problems(scene, to, names) if each.limit is None]
    for name in [each.name for each in scene] if names is None else names:
        if (warp := warp_of(scene.played(name))) and len(warp.corners):
            plain = scene.with_object(replace(scene[name], timing=None, aim=None))
            hidden = (each for each in find_problems(plain, to, [name]) if each.track.name == name)
            problems += [
                each for each in hidden if len(each.keys) and each.smoothness > Smoothness.GAP
            ]
    return problems


def _answers_for_itself(scene: Scene, holder: SceneObject, names: list[str] | None) -> bool:
    """Unless it is named, a child that sits still on its parent would only repeat its excesses."""
    if names is not None:
        return holder.name in names
    if holder.parent is None or holder.tracks or holder.aim:
        return True
    return any(np.add(holder.rest.position, holder.pivot) - scene[holder.parent].pivot)


def _checked(scene: Scene, holder: SceneObject) -> tuple[Channel, ...]:
    """A change of scale is a motion for whatever the object carries."""
    return (*CHECKED, "scale") if scene.children(holder.name) else CHECKED


def needed_of(scene: Scene, which: TrackId, require: Smoothness) -> Smoothness:
    """A parent's own velocity makes a kink out of a mere change of speed."""
    if require != Smoothness.G1:
        return require
    carried = any(each.animated for each in scene.lineage(which.name)[1:])
    return Smoothness.C1 if carried or which.channel == "scale" else require


def abrupt_ends(scene: Scene, name: str) -> Iterator[tuple[Channel, int]]:
    """Keys at which a track starts or ends in motion while the scene plays on. Not problems."""
    for channel in CHECKED if scene.played(name) is scene[name] else ():
        track = scene[name].track(channel)
        for key in (0, len(track) - 1) if track and not track.loop and len(track) > 1 else ():
            assert track is not None
            if scene.start < track.times[key] < scene.stop and track(track.times[key], 1).any():
                yield channel, key


def _jolts(which: TrackId, joints: Joints, require: Smoothness) -> Iterator[Problem]:
    measured = joints.measured
    failing = np.flatnonzero((measured.classes < require) & ~joints.passed)
    classes = measured.classes[failing]
    rough = (classes == Smoothness.C0) | (classes == Smoothness.G1)
    for alike, sizes in (
        (classes == Smoothness.GAP, measured.gaps),
        (rough, measured.velocity_jumps),
        (classes == Smoothness.C1, measured.acceleration_jumps),
    ):
        rows = failing[alike]
        for run in [rows] if len(rows) > MOST_LISTED else rows[:, None]:
            yield _problem(which, joints, run, int(run[sizes[run].argmax()]))


def _problem(which: TrackId, joints: Joints, run: Indices, worst: int) -> Problem:
    measured = joints.measured
    kinds = (
        (Jolt.OPEN_LOOP if worst == joints.open_seam else Jolt.GAP, measured.gaps[worst]),
        (Jolt.KINK, measured.kinks[worst] * (which.channel != "scale")),
        (Jolt.VELOCITY, measured.velocity_jumps[worst]),
    )
    jolt, size = next(
        (kind for kind in kinds if kind[1]), (Jolt.ACCELERATION, measured.acceleration_jumps[worst])
    )
    first, time, last = joints.times[[run[0], worst, run[-1]]].tolist()
    key, keys = int(joints.keys[worst]), np.sort(joints.keys[run][joints.mendable[run]])
    return Problem(
        which,
        jolt,
        time,
        float(size),
        measured[worst],
        (first, last),
        len(run),
        key if key >= 0 else None,
        keys,
    )
