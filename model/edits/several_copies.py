"""Copying, pasting and repeating keys of several objects, which stay in step."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Array, number
from ..errors import WeldlineError
from ..evaluation.evaluator import evaluate
from ..evaluation.scene import Scene
from ..scene.channels import Channel
from ..scene.objects import SceneObject
from .copying import (
    COPIED_KEYS,
    copy_keys,
    duplicate_keys,
    keys_in,
    landing_times,
    paste_keys,
    pause_before_repeat,
)
from .key_groups import group_span, time_for_key
from .loop_unrolling import ready_to_key
from .several_keys import Groups, groups_span
from .several_objects import edit_each

# In a copy of several objects' keys, each object's name starts with this.
_KEYS_OF = f"{COPIED_KEYS} "

Landed = dict[Channel, Array]  # the times of an object's new keys


def copy_groups(scene: Scene, groups: Groups) -> Scene:
    """A copy of keys of one object or several, for `paste_groups`."""
    groups_span(evaluator := evaluate(scene), groups)  # It refuses an empty selection.
    if len(groups) == 1:
        return copy_keys(scene, *next(iter(groups.items())))
    parts = []
    for name in (each.name for each in scene if each.name in groups):
        copy = copy_keys(scene, name, groups[name])
        # A timing layer is left behind, so each object's keys start when they played.
        times = landing_times(copy, groups_span(evaluator, {name: groups[name]})[0], scene.fps)
        part = replace(copy[COPIED_KEYS], name=_KEYS_OF + name)
        for channel, track in keys_in(copy).items():
            part = part.with_track(channel, track.at_times(times[channel]))
        parts.append(part)
    return Scene(tuple(parts), up=scene.up, fps=scene.fps)


def holds_keys(copy: Scene) -> bool:
    """Whether a copy is of keys, and not of objects."""
    several = len(copy.objects) > 1 and all(x.name.startswith(_KEYS_OF) and x.tracks for x in copy)
    return several or bool(keys_in(copy))


def paste_groups(
    scene: Scene, copy: Scene, time: float, names: Sequence[str] = ()
) -> tuple[Scene, Groups]:
    """Paste copied keys so that the first plays at `time`. Gives the new scene and the new keys.

    They go to `names`, in the scene's order, if there is one for each object that was copied. Else
    several objects' keys go to the objects that they came from, and one object's go to every name.
    """
    if not holds_keys(copy):
        raise WeldlineError("this is a copy of objects, not of keys")
    parts = _by_receiver(scene, copy, [scene[name].name for name in names])
    shift = number(time, "the time") - min(_span(each)[0] for each in copy)

    def paste(scene: Scene, name: str) -> tuple[Scene, Landed]:
        part = parts[name]
        keys, (start, stop) = Scene((replace(part, name=COPIED_KEYS),)), _span(part) + shift
        # Either end of the pasted keys may lie in a later lap of a loop.
        scene, _ = ready_to_key(scene, name, stop, *part.tracks)
        scene, key_time = ready_to_key(scene, name, start, *part.tracks)
        return paste_keys(scene, name, keys, key_time), landing_times(keys, key_time, scene.fps)

    return _with_new_keys(scene, list(parts), paste)


def duplicate_groups(scene: Scene, groups: Groups) -> tuple[Scene, Groups]:
    """Like `duplicate_keys`, with all the copies later by the same time. Also gives the copies."""
    first, last = groups_span(evaluator := evaluate(scene), groups)
    spans = {name: groups_span(evaluator, {name: group}) for name, group in groups.items()}
    pauses = {x: pause_before_repeat(scene[x], copy_keys(scene, x, groups[x])) for x in groups}
    needs = (stop - start + pauses[name] for name, (start, stop) in spans.items())
    period = max(last - first + min(pauses.values()), *needs)

    def repeat(part: Scene, name: str) -> tuple[Scene, Landed]:
        later_by = time_for_key(evaluator[name], spans[name][0] + period)
        later_by -= group_span(scene[name], groups[name])[0]
        return duplicate_keys(part, name, groups[name], later_by if len(groups) > 1 else None)

    return _with_new_keys(scene, list(groups), repeat)


def _span(part: SceneObject) -> Array:
    ends = np.array([track.times[[0, -1]] for track in part.tracks.values()])
    return np.array([ends.min(), ends.max()])


def _by_receiver(scene: Scene, copy: Scene, names: list[str]) -> dict[str, SceneObject]:
    """Each object of a copy of keys, by the name of the object that gets its keys."""
    if len(copy.objects) == 1:
        if not names:
            raise WeldlineError("select an object to paste these keys on")
        return dict.fromkeys(names, copy.objects[0])
    parts, chosen = {each.name.removeprefix(_KEYS_OF): each for each in copy}, set(names)
    if len(chosen) == len(parts) and chosen != parts.keys():
        return dict(zip((x.name for x in scene if x.name in chosen), copy, strict=True))
    if missing := [name for name in parts if name not in scene]:
        raise WeldlineError(
            f"these are keys of {len(parts):,} objects, and the scene has no {missing[0]!r}: "
            f"select {len(parts):,} objects to paste them on"
        )
    return parts


def _with_new_keys(
    scene: Scene, names: list[str], edit: Callable[[Scene, str], tuple[Scene, Landed]]
) -> tuple[Scene, Groups]:
    """Edit each object, and find the keys that were added by their times."""
    groups: Groups = {}

    def one(part: Scene, name: str) -> Scene:
        part, landed = edit(part, name)
        tracks = part[name].tracks
        groups[name] = {x: tracks[x].times.searchsorted(times) for x, times in landed.items()}
        return part

    return edit_each(scene, names, one), groups
