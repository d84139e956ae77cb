"""Works out how each object of a scene plays, and remembers it for as long as it stays true."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from ..arrays import within_range
from ..curves.grids import Timeline
from ..timing.settings import Timing
from .aimer import Aimer
from .motion import Frame
from .objects import Rest, SceneObject
from .played import Played, common_lap, counted_from, warp_of
from .retiming import origin_of, with_timing

if TYPE_CHECKING:
    from .scene import Scene

Result = TypeVar("Result")


def timed(scene: Scene, holder: SceneObject) -> SceneObject:
    """With its timing layer, but not its aim, which may depend on how long the scene lasts."""
    if holder.timing is None or not holder.timing.enabled:
        return holder
    frame = Frame.of(scene.ancestry(holder.parent), 0.0)

    aimed = _aimed_alone(scene, holder)

    def make() -> SceneObject:
        with within_range(f"the timing of {holder.name!r}"):
            return with_timing(holder, frame.matrix, aimed)

    return _remembered(holder, "timed", frame.matrix.tobytes(), (aimed,), make)


def played(scene: Scene, holder: SceneObject) -> SceneObject:
    own = timed(scene, holder)
    if (isinstance(own, Played) and own.clocks) or (holder.aim and holder.rotation and _lap(own)):
        horizon = scene.start, max(scene.stop, scene.last_key_time)
        bounded = partial(Played.of, own, horizon=horizon)
        own = _remembered(holder, "bounded", horizon, (own,), bounded)
    if holder.aim is None:
        return own
    ancestors, target = scene.lineage(holder.parent), scene.lineage(holder.aim.target)
    others = [line for each in (*ancestors, *target) for line in each.timelines]
    lines = own.timelines + others
    lap = None if others else _lap(own)
    if not lap and holder.aim.twist == "level" and not holder.aim.banking:
        # Such an aim keeps nothing of its past, so it repeats when all that it depends on does.
        lap = common_lap([own, *ancestors, *target])
    span = lap or _span(lines, scene)

    def make() -> SceneObject:
        # The limits hold only for the very blends that they were planned with.
        warp, alone = warp_of(own), None if others else _aimed_alone(scene, holder)
        planned = (alone.aimer, warp) if warp and alone and alone.aimer else None
        aimer = Aimer(own, ancestors, target, scene.up_vector, span, bool(lap), planned)
        return Played.of(own, aimer=aimer)

    return _remembered(holder, "played", (scene.up, span), (own, *ancestors, *target), make)


def drafted(scene: Scene, before: Scene, names: Iterable[str]) -> Scene:
    """A copy in which some objects still play with the timing and aim that they had before."""
    draft, layered = replace(scene), {}
    for name in names:
        if isinstance(old := before.played(name), Played):
            same = scene[name] is before[name]
            layered[name] = old if same else Played.of(scene[name], old)
    if layered:
        vars(draft).update(_played=layered, last_key_time=before.last_key_time)
    return draft


def _lap(holder: SceneObject) -> tuple[float, float] | None:
    """The period of a looping path, if its other loops share it."""
    periods = {(each.times[0], each.times[-1]) for each in holder.tracks.values() if each.loop}
    return holder.lap("position") if len(periods) == 1 else None


def _span(lines: list[Timeline], scene: Scene) -> tuple[float, float]:
    """For as long as anything that it depends on moves."""
    ends = [float(times[end]) for times, _ in lines for end in (0, -1)] or [0.0, 1.0]
    ends += [scene.start, scene.stop] if any(loop for _, loop in lines) else []
    return min(ends), max(ends)


def _aimed_alone(scene: Scene, holder: SceneObject) -> Played | None:
    """Its aim in the time of its keys, for limits to allow for, with all else as at time zero."""
    aim, timing = holder.aim, holder.timing
    if not (aim and timing and timing.pace == "limits" and holder.limits.given and holder.animated):
        return None
    if aim.target is not None:
        targets = scene.ancestry(aim.target)
        if any(each.animated or each.aim for each in targets):
            return None
        aim = replace(
            aim, target=None, point=tuple(Frame.of(targets, 0.0).to_world(np.array(aim.offset)))
        )
    parent = Frame.of(scene.ancestry(holder.parent), 0.0)
    untimed = replace(holder, timing=Timing(reverse=timing.reverse), aim=replace(aim, banking=0.0))

    def make() -> Played:
        plain = counted_from(untimed, origin_of(holder))
        stands = [_stilled(each) for each in scene.ancestry(holder.parent)]
        lap = plain.lap("position")
        aimer = Aimer(plain, stands, [], scene.up_vector, lap or plain.span, bool(lap))
        return Played.of(plain, aimer=aimer)

    surroundings = scene.up, aim.point, parent.matrix.tobytes(), parent.origin.tobytes()
    return _remembered(holder, "aimed", surroundings, (), make)


def _stilled(holder: SceneObject) -> SceneObject:
    pose = (tuple(holder.value(each, 0.0)) for each in ("position", "rotation", "scale"))
    return SceneObject(holder.name, pivot=holder.pivot, rest=Rest(*pose))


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
