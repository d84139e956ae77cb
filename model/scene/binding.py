"""Works out how each object of a scene plays, and remembers it for as long as it stays true."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from ..arrays import Array
from ..curves.grids import Timeline
from .aimer import Aimer
from .motion import Frame
from .objects import Rest, SceneObject
from .played import Played, warp_of
from .retiming import compile_warp

if TYPE_CHECKING:
    from .scene import Scene

Result = TypeVar("Result")


def timed(scene: Scene, holder: SceneObject) -> SceneObject:
    """With its timing layer, but not its aim, which may depend on how long the scene lasts."""
    if holder.timing is None or not holder.timing.enabled:
        return holder
    frame = Frame.of(scene.ancestry(holder.parent), 0.0)

    def make() -> SceneObject:
        warp = compile_warp(holder, frame.matrix, _aimed_alone(holder, frame, scene.up_vector))
        return holder if warp is None else Played.of(holder, warp)

    surroundings = scene.up, frame.matrix.tobytes(), holder.aim and frame.origin.tobytes()
    return _remembered(holder, "timed", surroundings, (), make)


def played(scene: Scene, holder: SceneObject) -> SceneObject:
    own = timed(scene, holder)
    if holder.aim is None:
        return own
    ancestors, target = scene.lineage(holder.parent), scene.lineage(holder.aim.target)
    others = [line for each in (*ancestors, *target) for line in each.timelines]
    lines = own.timelines + others
    periods = {(times[0], times[-1]) for times, loop in own.timelines if loop}
    path_loops = holder.position is not None and holder.position.loop
    wraps = not others and path_loops and len(periods) == 1
    span = next(iter(periods)) if wraps else _span(lines, scene)

    def make() -> SceneObject:
        aimer = Aimer(own, ancestors, target, scene.up_vector, span, wraps)
        return Played.of(holder, warp_of(own), aimer)

    return _remembered(holder, "played", (scene.up, span), (own, *ancestors, *target), make)


def _span(lines: list[Timeline], scene: Scene) -> tuple[float, float]:
    """For as long as anything that it depends on moves."""
    ends = [float(times[end]) for times, _ in lines for end in (0, -1)] or [0.0, 1.0]
    ends += [scene.start, scene.stop] if any(loop for _, loop in lines) else []
    return min(ends), max(ends)


def _aimed_alone(holder: SceneObject, parent: Frame, up: Array) -> SceneObject | None:
    """Its aim as part of its path, for limits to allow for, unless it looks at an object."""
    if holder.aim is None or holder.aim.target is not None or not holder.animated:
        return None
    plain = replace(holder, timing=None, aim=replace(holder.aim, banking=0.0))
    scale = np.linalg.norm(parent.matrix, axis=0) * parent.signs
    stand = SceneObject(
        "parent", rest=Rest(tuple(parent.origin), tuple(parent.rotation), tuple(scale))
    )
    return Played.of(plain, None, Aimer(plain, [stand], [], up, plain.span, False))


def _remembered(
    holder: SceneObject,
    name: str,
    equal: object,
    same: Iterable[object],
    make: Callable[[], Result],
) -> Result:
    """Kept on the object, so that it lasts through edits of other objects."""
    same = tuple(same)
    known = vars(holder).get(f"_{name}")
    if known is None or known[0] != equal or list(map(id, known[1])) != list(map(id, same)):
        known = vars(holder)[f"_{name}"] = equal, same, make()
    return known[2]
