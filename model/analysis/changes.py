"""Which channels an edit can have changed in the world, worked out without sampling."""

from collections.abc import Iterable
from graphlib import TopologicalSorter

import numpy as np

from ..arrays import dot
from ..curves.modes import Mode
from ..evaluation.scene import Scene
from ..rotation.spline import QuaternionSpline
from ..scene.channels import CHANNELS, TRANSFORM, Channel
from ..scene.dependencies import needs_of
from ..scene.objects import SceneObject

POSING: frozenset[Channel] = frozenset(TRANSFORM)


def changed_channels(
    before: Scene, after: Scene, names: Iterable[str] | None = None
) -> dict[str, set[Channel]]:
    """For each object in both scenes, the channels that may play differently. The rest cannot.

    With `names`, only those objects and what they depend on are looked at.
    """
    names = before.by_name if names is None else before.needed_by(x for x in names if x in before)
    changed: dict[str, set[Channel]] = {}
    # A constraint may depend on which way is up, and on how long the scene lasts.
    setting = (before.up, before.start, before.stop) != (after.up, after.start, after.stop)
    untouched = set[str]()
    stretched = dict[str | None, bool]()  # whether an object or an ancestor is scaled unevenly
    for name in TopologicalSorter({each: needs_of(before[each]) for each in names}).static_order():
        old = before[name]
        stretched[name] = stretched.get(old.parent, False) or _scaled_unevenly(old)
        if name not in after:
            continue
        new = after[name]
        own = set() if old is new else {each for each in CHANNELS if _edited(old, new, each)}
        # Any key of a parent or a target has a say in where an aim blends its corners.
        if (old is new or old == new) and not old.clock and untouched.issuperset(needs_of(old)):
            untouched.add(name)
        replanned = setting or name not in untouched
        if (old.timing or new.timing) and replanned:
            own |= old.tracks.keys()
        if replanned:
            own |= old.constrained_channels | new.constrained_channels
        if old.pivot != new.pivot or (any(old.pivot) and own & POSING):
            own.add("position")
        inherited = set() if old.parent is None else changed.get(old.parent, POSING) & POSING
        if old.parent != new.parent or "scale" in inherited:
            own |= POSING  # A negative scale turns the children over.
        elif inherited:
            own |= {"position", *inherited}
        if "rotation" in own and stretched.get(old.parent):
            own.add("scale")
        changed[name] = own
    return changed


def _edited(old: SceneObject, new: SceneObject, channel: Channel) -> bool:
    track = old.track(channel)
    at_rest = track is None and getattr(old.rest, channel) != getattr(new.rest, channel)
    if channel == "rotation" and _same_recording(old.rotation, new.rotation):
        return False
    return at_rest or track != new.track(channel)


def _same_recording(old: QuaternionSpline | None, new: QuaternionSpline | None) -> bool:
    """Whether two chains of slerps differ only as a file's copy does, by normalising once more."""
    if old is None or new is None or old is new or (old.loop, len(old)) != (new.loop, len(new)):
        return False
    if not all((x.modes == Mode.LINEAR).all() and not x.windings.any() for x in (old, new)):
        return False
    if not np.array_equal(old.times, new.times):
        return False
    # The way round a half turn depends on the last digit.
    clear = np.abs(dot(old.values[:-1], old.values[1:])) > 1e-3
    return bool(clear.all() and old.distance(old.values, new.values).max() < 1e-14)


def _scaled_unevenly(obj: SceneObject) -> bool:
    return obj.scale is not None or len(set(obj.rest.scale)) > 1
