"""Easing the dead starts and stops that a key at rest does not ease.

A constant speed ignores the pace of the keys, so its timing layer must ease. An aim along a path
turns with the path's shape, so the path must also run straight as it comes to rest.
"""

from dataclasses import replace
from itertools import compress
from typing import Unpack

import numpy as np

from ..analysis.problem import Problem
from ..arrays import dot, unit
from ..curves import bezier
from ..curves.knots import SIDES, Side
from ..curves.modes import Mode
from ..curves.spline_edits import with_control_points
from ..evaluation.scene import Scene
from ..scene.changes import PaceChanges
from ..scene.objects import SceneObject, TrackId
from ..timing.settings import Pace, Timing
from .timing import set_timing

# Of the motion's duration. A shorter ease strays less from the old motion, but brakes harder.
_EASE_SHARE = 0.2
# Enough control points for eight at a straightened end, and six that keep the other end as it was.
_STRAIGHTENED_DEGREE = 13


def needs_timing_ease(scene: Scene, problem: Problem) -> bool:
    """Whether it is a start or stop of the very track that a constant speed is measured along."""
    obj = scene[problem.track.name]
    steady = obj.pace == "constant"
    measured = "position" if obj.animates("position") else "rotation"
    return steady and problem.standstill is not None and problem.track.channel == measured


def with_timing_eases(scene: Scene, name: str, sides: set[Side]) -> Scene:
    """Make an object's timing ease in ("left") or out ("right"). It takes as long as before."""
    obj, played = scene[name], scene.played(name)
    if (warp := played.warp) and warp.loop:
        # An ease applies at the seam too, where it needs the other one.
        sides = set(SIDES)
    timing = obj.active_timing or Timing()
    seconds = float(f"{_EASE_SHARE * (played.span[1] - played.span[0]):.3g}")
    ease_in, ease_out = (seconds * (side in sides) for side in SIDES)
    timing = replace(
        timing, ease_in=timing.ease_in or ease_in, ease_out=timing.ease_out or ease_out
    )
    return scene.with_settings(name, timing=timing)


def with_straight_end(scene: Scene, name: str, last: bool) -> Scene:
    """Stop an aim along a path from turning as it leaves, or reaches, a `rest` end.

    Three control points lie on such an end. With the next three on one line, the first two
    derivatives of the direction are zero there. Two more keep them so for the short way beside a
    standstill over which an aim is extrapolated.
    """
    aim, path = scene[name].aim, scene[name].position
    if not (aim and aim.follows_path and path and len(path) > 1):
        return scene
    segment = (len(path) - 2) * last
    if path.loop or path.mode(segment + last) != Mode.REST or path.holds[segment]:
        return scene
    points = path.control_points(segment)
    points = bezier.at_degree(points, max(_STRAIGHTENED_DEGREE, len(points) - 1)).copy()
    inward = points[::-1] if last else points
    offsets = inward[3:8] - inward[0]
    heading = unit(offsets[0])
    inward[3:8] = inward[0] + dot(offsets, heading)[:, None] * heading
    return scene.with_track(TrackId(name, "position"), with_control_points(path, segment, points))


def set_pace(scene: Scene, name: str, pace: Pace, **changes: Unpack[PaceChanges]) -> Scene:
    """Like `set_timing`, but a path that starts or ends at rest still does at a constant speed.

    It would otherwise start dead, and at full speed through the tight bend beside a `rest` weld.
    """
    paced = set_timing(scene, name, pace=pace, **changes)
    sides = uneased_rests(paced[name]) if scene[name].pace != pace else None
    return with_timing_eases(paced, name, sides) if sides else paced


def uneased_rests(obj: SceneObject) -> set[Side]:
    """The ends at which an object's keys rest, but which its constant speed passes with no ease."""
    path, timing = obj.position or obj.rotation, obj.timing
    if obj.pace != "constant" or not (path and timing) or path.loop:
        return set()
    resting = (path.modes[[0, -1]] == Mode.REST) | (path.eases[[0, -1]] == 1)
    eased = np.array([timing.ease_in, timing.ease_out]) > 0
    return set(compress(SIDES, (resting[::-1] if timing.reverse else resting) & ~eased))
