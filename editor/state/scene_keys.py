"""The keys of a whole scene or family, and the selected ones, as the timeline sums them up.

Each result is cached, so that in a scene of many objects a job can work it out first.
"""

from collections.abc import Hashable, Iterable
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...model import Scene, TrackId
from ...model.arrays import Array
from ...model.curves.sampling_grids import distinct
from ...model.edits.several_keys import Groups, Span, every_key, groups_span
from ...model.evaluation.evaluator import Evaluator
from ...model.evaluation.timed_object import LONG_TRACK
from ...model.runtime.jobs import interruptible
from .selection import Selection


class SelectedKeys(NamedTuple):
    """The keys that a slide or a stretch takes, and when the first and the last of them play."""

    groups: Groups
    span: Span | None


def keyed_under(scene: Scene, name: str | None) -> list[str]:
    """Those that have keys, of an object and all beneath it but references, or of the scene."""

    def find() -> list[str]:
        own = (each for each in scene.family(name) if each.name == name or not each.is_reference)
        return [each.name for each in own if each.tracks]

    return scene.outline.cached(("keyed", name), find)


def tracks_under(scene: Scene, name: str | None) -> list[TrackId]:
    """The tracks of those objects."""

    def find() -> list[TrackId]:
        names = interruptible(keyed_under(scene, name))
        return [TrackId(each, channel) for each in names for channel in scene.by_name[each].tracks]

    return scene.outline.cached(("tracks", name), find)


def times_under(scene: Scene, evaluator: Evaluator, name: str | None) -> list[Array]:
    """When their keys play, as a few rising arrays."""

    def find() -> list[Array]:
        objects = evaluator.each(keyed_under(scene, name))
        return merged(chain.from_iterable(map(attrgetter("all_key_times"), objects)))

    return evaluator.cached(("key times", name), find)


def selected_keys(scene: Scene, evaluator: Evaluator, selection: Selection) -> SelectedKeys:
    """What a selection comes to. Several whole objects give all of their keys."""
    known = _known_of(evaluator, selection)
    if "keys" not in known:
        groups = selection.groups
        if selection.whole_scene:
            groups = every_key(scene)
        elif selection.whole and selection.companions:
            groups = every_key(
                x for x in interruptible(scene.families(selection.names)) if not x.locked
            )
        known["keys"] = SelectedKeys(groups, groups_span(evaluator, groups) if groups else None)
    return known["keys"]


def selected_times_under(
    scene: Scene, evaluator: Evaluator, selection: Selection, name: str | None
) -> list[Array]:
    """Like `times_under`, for the selected keys."""
    known = _known_of(evaluator, selection)
    if ("times", name) not in known:
        groups = selected_keys(scene, evaluator, selection).groups
        names = filter(groups.__contains__, keyed_under(scene, name) if groups else ())
        known["times", name] = merged(
            evaluator[each].key_times(channel)[keys]
            for each in interruptible(names)
            for channel, keys in groups[each].items()
        )
    return known["times", name]


def _known_of(evaluator: Evaluator, selection: Selection) -> dict[Hashable, Any]:
    known = evaluator.cached("selections", WeakKeyDictionary[Selection, dict[Hashable, Any]])
    return known.setdefault(selection, {})


def merged(arrays: Iterable[Array]) -> list[Array]:
    """Some times as a few rising arrays. A long one, which rises or falls, stays by itself."""
    short, long = dict[bytes, Array](), list[Array]()
    for times in arrays:
        if len(times) < LONG_TRACK:
            short[times.tobytes()] = times  # The joints of a character mostly have the same.
        else:
            long.append(times if times[0] < times[-1] else times[::-1])
    return [distinct(np.concatenate(list(short.values()))), *long] if short else long
