"""Sliding and stretching keys of several objects together. Times are the scene's."""

from collections.abc import Callable, Iterable

import numpy as np

from ..arrays import Indices, number
from ..errors import WeldlineError
from ..evaluation.evaluator import Evaluator, evaluate
from ..evaluation.sampling import EvaluatedObject
from ..evaluation.scene import Scene
from ..runtime.jobs import interruptible
from ..scene.channels import Channel
from ..scene.objects import SceneObject
from .key_groups import MOST_SQUEEZE, Group, KeyMove, group_span, time_for_key, within_room
from .scene_time import TimeMap, retimed_object

Groups = dict[str, dict[Channel, Indices]]  # some keys of each of some objects
Span = tuple[float, float]


def every_key(objects: Iterable[SceneObject]) -> Groups:
    """All the keys of some objects."""
    return {
        obj.name: {channel: np.arange(len(track)) for channel, track in obj.tracks.items()}
        for obj in objects
        if obj.key_count
    }


def groups_span(evaluator: Evaluator, groups: Groups) -> Span:
    """When the first and the last of some keys play."""
    if not groups:
        raise WeldlineError("select some keys first")
    ends = np.array(
        [_played_span(evaluator[x], group) for x, group in interruptible(groups.items())]
    )
    return float(ends.min()), float(ends.max())


def _played_span(obj: EvaluatedObject, group: Group) -> list[float]:
    span = group_span(obj.authored, group)
    return sorted(obj.scene_times(np.array(span)).tolist() if obj.warp else span)


def shift_groups(
    scene: Scene, groups: Groups, seconds: float, pushing: bool = False, held: float | None = None
) -> Scene:
    """Like `shift_group`, for several objects. All stop as soon as one has no more room.

    A timing layer may play keys unevenly. Then it is the moment `held`, or else an object's first
    key, that moves by exactly `seconds`.
    """
    first, _ = groups_span(evaluate(scene), groups)
    if (seconds := number(seconds, "the shift")) == 0:
        return scene

    def plan(obj: EvaluatedObject, group: Group) -> tuple[KeyMove, float]:
        if obj.warp is None:
            return KeyMove.shift(obj.authored, group, first, pushing), 1.0
        start, stop = _played_span(obj, group)
        time = start if held is None else min(max(held, start), stop)
        gain = (time_for_key(obj, time + seconds) - time_for_key(obj, time)) / seconds
        return KeyMove.shift(obj.authored, group, group_span(obj.authored, group)[0], pushing), gain

    seconds = max(seconds, scene.start - first) if _takes_a_timing(scene, groups) else seconds
    return _moved(scene, groups, plan, seconds, lambda by: TimeMap(scene.fps, seconds=by))


def scale_groups(
    scene: Scene,
    groups: Groups,
    about: float,
    factor: float,
    pushing: bool = False,
    on_frames: bool = False,
) -> Scene:
    """Like `scale_group`, for several objects. All stop as soon as one has no more room."""
    first, last = groups_span(evaluate(scene), groups)
    if first == last:
        raise WeldlineError("select keys at two or more times to scale them")
    about, amount = number(about, "the time to scale about"), number(factor, "the factor") - 1
    if _takes_a_timing(scene, groups):
        most = (first - scene.start) / (about - first) if about > first else np.inf
        amount = float(np.clip(amount, 1 / MOST_SQUEEZE - 1, most))
    if amount == 0:
        return scene

    def plan(obj: EvaluatedObject, group: Group) -> tuple[KeyMove, float]:
        if obj.warp is None:
            return KeyMove.scaling(obj.authored, group, about, (first, last), pushing), 1.0
        # The key that lies furthest from the fixed moment is the one that moves exactly.
        far = max(_played_span(obj, group), key=lambda time: abs(time - about))
        fixed, old, new = (time_for_key(obj, t) for t in (about, far, far + (far - about) * amount))
        move = KeyMove.scaling(obj.authored, group, fixed, group_span(obj.authored, group), pushing)
        return move, (new - old) / (old - fixed) / amount if old != fixed else 0.0

    return _moved(
        scene, groups, plan, amount, lambda by: TimeMap(scene.fps, 1 + by, about), on_frames
    )


def _is_whole(obj: SceneObject, group: Group) -> bool:
    return sum(map(len, group.values())) == obj.key_count


def _takes_a_timing(scene: Scene, groups: Groups) -> bool:
    return any(_moves_by_timing(scene.played(name), group) for name, group in groups.items())


def _moves_by_timing(obj: EvaluatedObject, group: Group) -> bool:
    """Whether a group is all of a timed object, so that its timing layer must move as well."""
    return obj.warp is not None and _is_whole(obj.authored, group)


def _moved(
    scene: Scene,
    groups: Groups,
    plan: Callable[[EvaluatedObject, Group], tuple[KeyMove, float]],
    amount: float,
    time_map: Callable[[float], TimeMap],
    on_frames: bool = False,
) -> Scene:
    """Move all the groups by one amount, which is cut to what every one has room for.

    `plan` gives an object's move in the time of its keys, with the gain from the one amount to its
    own. `time_map` gives the same move for an object that goes as a whole.
    """
    plans = {
        name: plan(scene.played(name), group)
        for name, group in interruptible(groups.items())
        if not _moves_by_timing(scene.played(name), group)
    }
    if (amount := within_room(scene, plans.values(), amount)) == 0:
        return scene
    objects = dict(scene.by_name)
    for name, group in interruptible(groups.items()):
        if name not in plans or (_is_whole(scene[name], group) and not on_frames):
            objects[name] = retimed_object(scene, scene[name], time_map(amount))
        else:
            move, gain = plans[name]
            objects[name] = move.made(amount * gain, scene.fps, on_frames)
    after = scene.with_objects(objects.values()).grown_from(scene)
    evaluate(after).each(
        groups
    )  # A timing that cannot follow is refused now, not when it is drawn.
    return after
