"""Edits to what lies over an object's tracks: its timing, its limits and its aim."""

from collections.abc import Sequence
from dataclasses import replace
from math import isclose
from typing import Any

import numpy as np

from ..arrays import indices, number
from ..errors import WeldlineError
from ..evaluation.scene import Scene
from ..rotation import quaternion
from ..rotation.aiming import Aim
from ..scene.objects import SceneObject
from ..timing.settings import Pause, Timing

_ROUNDING = 1e-10


def set_timing(scene: Scene, name: str, **changes: Any) -> Scene:
    """Change some fields of `Timing`. Any change but switching it off switches it on."""
    holder = scene[name]
    if not holder.animated:
        raise WeldlineError(f"{name!r} has no motion to time")
    timing = replace(holder.timing or Timing(), **{"enabled": True, **changes})
    if timing.pace == "limits" and timing.enabled and not holder.limits.given:
        raise WeldlineError("set at least one limit first")
    return _refitted(scene, replace(holder, timing=timing))


def clear_timing(scene: Scene, name: str) -> Scene:
    return _refitted(scene, replace(scene[name], timing=None))


def scale_time(scene: Scene, name: str, factor: float, origin: float | None = None) -> Scene:
    """Play it `factor` times as slowly, measured from `origin` or else the scene's start."""
    if number(factor, "the scale") <= 0:
        raise WeldlineError(f"the scale must be more than zero, not {factor:g}")
    start, stop = scene.played(name).span
    origin = scene.start if origin is None else origin
    warp = scene.played(name).warp
    timing = (scene[name].timing if warp else None) or Timing()
    measured = warp is not None and warp.course.velocities is not None
    stretched = {
        "start": origin + (start - origin) * factor if start != origin else timing.start,
        "duration": (stop - start) * factor,
        "ease_in": timing.ease_in * factor,
        "ease_out": timing.ease_out * factor,
        "pauses": [(at, length * factor) for at, length in timing.pauses],
        "stretch": timing.stretch * factor,
        # At the pace of its keys, a hold is no different from a move until a duration is set.
        "stretch_holds": timing.stretch_holds or (timing.duration is None and not measured),
    }
    return set_timing(scene.with_object(replace(scene[name], timing=timing)), name, **stretched)


def span_of(scene: Scene, names: Sequence[str]) -> tuple[float, float]:
    """From when the first of some objects starts to move to when the last of them ends."""
    starts, stops = zip(*(scene.played(name).span for name in names), strict=True)
    return min(starts), max(stops)


def set_length(scene: Scene, names: Sequence[str], seconds: float) -> Scene:
    """One object keeps its holds and pauses. Several stretch evenly, so as to stay in step."""
    if len(names) == 1:
        return set_timing(scene, names[0], duration=seconds, stretch_holds=False)
    start, stop = span_of(scene, names)
    for name in names:
        scene = scale_time(scene, name, seconds / (stop - start), start)
    return scene


def reverse_together(scene: Scene, names: Sequence[str]) -> Scene:
    """Play objects backwards as one: that which ended first now starts last."""
    first, last = span_of(scene, names)
    for name in names:
        holder, start = scene[name], first + (last - scene.played(name).span[1])
        timing = holder.timing if holder.timing and holder.timing.enabled else Timing()
        scene = set_timing(
            scene.with_object(replace(holder, timing=timing)),
            name,
            reverse=not timing.reverse,
            ease_in=timing.ease_out,
            ease_out=timing.ease_in,
            start=None if abs(start - holder.span[0]) <= _ROUNDING * (last - first) else start,
        )
    return scene


def add_pause(scene: Scene, name: str, time: float, length: float) -> Scene:
    """Stop where the object is at a time of the scene. A set duration grows by as much."""
    timing = scene[name].timing or Timing()
    pauses = (*timing.pauses, Pause(scene.played(name).key_time(time), length))
    return set_timing(
        scene, name, pauses=pauses, duration=timing.duration and timing.duration + length
    )


def set_pause(scene: Scene, name: str, index: int, length: float | None) -> Scene:
    """None takes it out."""
    timing = scene[name].timing or Timing()
    pauses = list(timing.pauses)
    at, before = pauses.pop(indices(index, len(pauses), "pause")[0])
    duration = timing.duration and timing.duration + (length or 0) - before
    return set_timing(
        scene, name, pauses=pauses + [(at, length)] * (length is not None), duration=duration
    )


def set_limits(scene: Scene, name: str, **changes: float | None) -> Scene:
    holder = scene[name]
    return _refitted(scene, replace(holder, limits=replace(holder.limits, **changes)))


def set_aim(scene: Scene, name: str, aim: Aim | None, time: float = 0.0) -> Scene:
    """An unkeyed rotation would turn it off its aim, so it goes. It comes back as the last pose."""
    if aim and scene[name].kind == "camera" and not scene[name].aim:
        scene = clear_rotation(scene, name)  # These keys were whole views, and not turns to add.
    holder = scene[name]
    if holder.rotation is None and (aim is None) != (holder.aim is None):
        pose = quaternion.IDENTITY if aim else scene.played(name).value("rotation", time)
        holder = holder.with_rest("rotation", pose)
    return scene.with_object(replace(holder, aim=aim))


def point_to_look_at(scene: Scene, name: str, time: float) -> tuple[float, ...]:
    """A first choice: below the middle of its path, or else somewhere ahead of it."""
    holder, (position, q) = scene.played(name), scene.pose(name, time)
    places = scene.pose(name, np.linspace(*holder.span, 257))[0]
    point = (places.min(axis=0) + places.max(axis=0)) / 2
    point -= scene.up_vector * np.ptp(places, axis=0).max() / 4
    if not np.ptp(places, axis=0).any():
        point = position + quaternion.rotate(
            quaternion.multiply(q, holder.authored.lens.to_graphics), (0, 0, -5)
        )
    return tuple(point.round(3).tolist())


def clear_rotation(scene: Scene, name: str) -> Scene:
    holder = scene[name].with_rest("rotation", quaternion.IDENTITY)
    return scene.with_object(holder.with_track("rotation", None))


def with_fitting_end(before: Scene, after: Scene) -> Scene:
    """A set duration stays if the motion ends when it did, or loops. Otherwise it goes."""
    same = isclose(after.last_key_time, before.last_key_time, rel_tol=_ROUNDING)
    loops = any(loop for each in after for _, loop in each.timelines)
    kept = after.changed(end=before.end)
    return kept if same else kept.grown_from(before) if loops else after.changed(end=None)


def _refitted(scene: Scene, holder: SceneObject) -> Scene:
    """If only this object moves, the scene lasts as long as it now does."""
    changed = scene.with_object(holder)
    alone = sum(each.animated for each in scene) == 1
    return with_fitting_end(scene, changed) if alone else changed.grown_from(scene)
