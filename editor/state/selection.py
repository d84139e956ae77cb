"""What is selected: some objects, of which one is active, and some of their keys."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ...model import Scene, SceneObject, TrackId
from ...model.arrays import Indices
from ...model.curves.track import Track
from ...model.edits.several_keys import Groups
from ...model.runtime.caching import cached_property
from ...model.runtime.jobs import interruptible
from ...model.scene.channels import CHANNELS, Channel
from ..wording import channel_title

NO_KEYS: Indices = np.empty(0, np.intp)


@dataclass(frozen=True, eq=False)
class Selection:
    """The active object, the selected keys of its tracks, and any other selected objects."""

    name: str | None = None
    channel: Channel = "position"
    keys: Indices = field(default_factory=lambda: NO_KEYS)  # indices, in ascending order
    whole: bool = False  # the object itself was picked, so Delete means all of it
    # Keys of its other tracks, which the timeline moves with these.
    others: dict[Channel, Indices] = field(default_factory=dict, kw_only=True)
    # The other selected objects, each with its selected keys, if it has any.
    companions: Groups = field(default_factory=dict, kw_only=True)
    # A slide or a stretch in the timeline takes everything, markers included.
    whole_scene: bool = field(default=False, kw_only=True)

    @property
    def names(self) -> list[str]:
        """Every selected object, with the active one last."""
        return [] if self.name is None else [*self.companions, self.name]

    def has_object(self, name: str) -> bool:
        """Whether an object is selected."""
        return name == self.name or name in self.companions

    @cached_property
    def groups(self) -> Groups:
        """The selected keys of every object that has some."""
        groups = {**self.companions, self.name or "": self.group}
        return {name: group for name, group in groups.items() if group}

    def with_groups(self, groups: Groups, lead: Channel = "position") -> Self:
        """A selection of these keys. The active object stays if it has some, or if none has.

        Panels that show just one track take `lead`, or else the first.
        """
        filled = (
            (name, {each: group[each] for each in CHANNELS if len(group.get(each, ()))})
            for name, group in interruptible(groups.items())
        )
        companions = {name: group for name, group in filled if group}
        name = self.name if self.name in companions else next(iter(companions), self.name)
        others = companions.pop(name or "", {})
        channel = lead if lead in others else next(iter(others), self.channel)
        keys = others.pop(channel, NO_KEYS)
        return type(self)(name, channel, keys, others=others, companions=companions)

    @property
    def track_id(self) -> TrackId:
        """The active track. An object must be selected."""
        assert self.name is not None
        return TrackId(self.name, self.channel)

    def track(self, scene: Scene) -> Track | None:
        """The active track in a scene, if it has keys there."""
        return scene[self.name].track(self.channel) if self.name and self.name in scene else None

    @property
    def group(self) -> dict[Channel, Indices]:
        """The selected keys of every track that has some."""
        return {self.channel: self.keys, **self.others} if len(self.keys) else {}

    def keys_of(self, channel: Channel) -> Indices:
        """The selected keys, if this is the active channel."""
        return self.keys if channel == self.channel else NO_KEYS

    def modes(self, scene: Scene) -> list[int]:
        """The modes that the selected keys have among them."""
        if (track := self.track(scene)) is None:
            return []
        # Every mode's menu entry asks, so a selection of many keys is looked at only once.
        return track.latest("modes", self, lambda: np.unique(track.modes[self.keys]).tolist())

    def has_missing_keys(self, scene: Scene) -> bool:
        """Whether some of the selected keys do not exist in a scene."""
        return not self.companions.keys() <= scene.by_name.keys() or any(
            name not in scene or keys[-1] >= len(scene[name].track(channel) or ())
            for name, group in interruptible(self.groups.items())
            for channel, keys in group.items()
        )

    def carried(self, before: Scene, after: Scene) -> Self:
        """The same selection after an edit. If keys were added or removed, it matches by time."""
        if self.name not in after:
            return type(self)(after.lead.name if after.lead else None)
        if self.companions and _same_keys_in_number(before, after):
            return self
        old, new = before.by_name, after.by_name
        kept = {
            name: group if not group or _same_counts(old[name], new[name], group) else {}
            for name, group in interruptible(self.companions.items())
            if name in new
        }
        if any(kept.get(name) is not group for name, group in self.companions.items()):
            return replace(self, companions=kept).carried(before, after)
        if self.others and not _same_counts(
            before[self.track_id.name], after[self.track_id.name], self.others
        ):
            return replace(self, others={}).carried(before, after)
        return self._with_keys_carried(self.track(before), self.track(after))

    def _with_keys_carried(self, old: Track | None, new: Track | None) -> Self:
        if not len(self.keys) or (old and new and len(old) == len(new)):
            return self
        if old is None or new is None:
            return replace(self, keys=NO_KEYS)
        times = old.times[self.keys]
        found = new.times.searchsorted(times).clip(max=len(new) - 1)
        return replace(self, keys=found[new.times[found] == times])


def _same_keys_in_number(before: Scene, after: Scene) -> bool:
    """Whether no object, track or key has come or gone. It is quick for very many objects."""
    old, new = (map(attrgetter("key_counts"), each.objects) for each in (before, after))
    return before.outline is after.outline and list(old) == list(new)


def _same_counts(old: SceneObject, new: SceneObject, channels: Iterable[Channel]) -> bool:
    return all(len(old.track(each) or ()) == len(new.track(each) or ()) for each in channels)


def sorted_union(*groups: ArrayLike) -> Indices:
    """The sorted union of some groups of keys. `np.union1d` is slower on a million."""
    keys = np.concatenate([np.asarray(each, np.intp) for each in groups])
    chosen = np.zeros(keys.max(initial=-1) + 1, bool)
    chosen[keys] = True
    return np.flatnonzero(chosen)


def key_noun(channel: Channel) -> str:
    """What a key of a channel is called, such as "weld" or "scale key"."""
    return "weld" if channel == "position" else f"{channel_title(channel).lower()} key"
