"""What is selected: one object, and some keys of one of its tracks."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ...model import Scene, TrackId
from ...model.arrays import Indices
from ...model.curves.track import Track
from ...model.scene.channels import Channel
from ..wording import channel_title

NO_KEYS: Indices = np.empty(0, np.intp)


@dataclass(frozen=True, eq=False)
class Selection:
    """The active object, and the selected keys of its tracks."""

    name: str | None = None
    channel: Channel = "position"
    keys: Indices = field(default_factory=lambda: NO_KEYS)  # indices, in ascending order
    whole: bool = False  # the object itself was picked, so Delete means all of it
    # Keys of its other tracks, which the timeline moves with these.
    others: dict[Channel, Indices] = field(default_factory=dict, kw_only=True)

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
        tracks = scene[self.name].tracks if self.name and self.name in scene else {}
        return any(keys[-1] >= len(tracks.get(each, ())) for each, keys in self.group.items())

    def carried(self, before: Scene, after: Scene) -> Self:
        """The same selection after an edit. If keys were added or removed, it matches by time."""
        if self.name not in after:
            return type(self)(after.lead.name if after.lead else None)
        if self.name and any(
            len(before[self.name].track(each) or ()) != len(after[self.name].track(each) or ())
            for each in self.others
        ):
            return replace(self, others={}).carried(before, after)
        old, new = self.track(before), self.track(after)
        if not len(self.keys) or (old and new and len(old) == len(new)):
            return self
        if old is None or new is None:
            return replace(self, keys=NO_KEYS)
        times = old.times[self.keys]
        found = new.times.searchsorted(times).clip(max=len(new) - 1)
        return replace(self, keys=found[new.times[found] == times])


def sorted_union(*groups: ArrayLike) -> Indices:
    """The sorted union of some groups of keys. `np.union1d` is slower on a million."""
    keys = np.concatenate([np.asarray(each, np.intp) for each in groups])
    chosen = np.zeros(keys.max(initial=-1) + 1, bool)
    chosen[keys] = True
    return np.flatnonzero(chosen)


def key_noun(channel: Channel) -> str:
    """What a key of a channel is called, such as "weld" or "scale key"."""
    return "weld" if channel == "position" else f"{channel_title(channel).lower()} key"
