"""Samples one channel of many objects: in bundles and flocks where it can, and else one by one."""

from collections.abc import Collection
from time import perf_counter
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Indices
from ..curves.bundle import Group
from ..curves.track import Track
from ..scene.channels import TRANSFORM, Channel
from .flock import flocks_among
from .sampling import EvaluatedObject, Sampler, Snapshot

_QUICK_ALONE = 100  # So many objects are sampled one by one within a frame.


class _Sorted(NamedTuple):
    """The objects in which a channel varies, by how it is sampled."""

    grouped: list[EvaluatedObject]  # those that play a track, and nothing more
    rows: Indices  # of those
    group: Group  # of their tracks
    alone: list[EvaluatedObject]


class RowSampler:
    """Fills some rows of an array that has an axis for the objects and then one for the times."""

    def __init__(self, rows: dict[EvaluatedObject, int]) -> None:
        self.rows, self._flocks = rows, flocks_among(rows)
        self._has_timing = any(obj.warp for obj in rows)
        self._sorted: dict[tuple[Channel, bool], _Sorted] = {}

    def fill(
        self, values: Array, sampler: Sampler, channel: Channel, spared: Collection[int] = ()
    ) -> None:
        """Set a channel in the rows in which it varies. The `spared` ones may be left out."""
        # At one moment, a timing only changes the time at which a track is sampled.
        if self._has_timing and isinstance(sampler, Snapshot):
            grouped, rows, group, alone = self._sort(channel, with_timed=True)
            parts = group.values_on_keys(np.fromiter(map(sampler.key_time, grouped), float))
        else:
            _, rows, group, alone = self._sort(channel, with_timed=False)
            parts = group.values(sampler.times, sampler.side, sampler.on_keys)
        for places, found in parts:
            for component, part in enumerate(found):
                values[rows[places], :, component] = part
        for obj in alone:
            if (row := self.rows[obj]) not in spared:
                values[row] = sampler.local(obj, channel)[0]
        for flock in self._flocks:
            if channel == "position":
                values[flock.rows] = flock.positions(sampler)
            elif channel == "rotation" and flock.turning.any():
                values[flock.rows[flock.turning]] = flock.rotations(sampler)

    def sample_ahead(self, moment: Snapshot, deadline: float, spared: Collection[int] = ()) -> bool:
        """Have a snapshot sample the poses that go one by one, until a time by `perf_counter`.

        Returns whether it has them all. Each call goes on where the last one stopped.
        """
        for channel in TRANSFORM:
            alone = self._sort(channel, self._has_timing).alone
            for obj in alone if len(alone) > _QUICK_ALONE else ():
                if self.rows[obj] not in spared and not moment.knows(obj, channel):
                    moment.local(obj, channel)
                    if perf_counter() > deadline:
                        return False
        return True

    def _sort(self, channel: Channel, with_timed: bool) -> _Sorted:
        if (channel, with_timed) not in self._sorted:
            tracks = {obj: obj.varying[channel] for obj in self.rows if channel in obj.varying}
            if with_timed:
                tracks |= {obj: _timed_track(obj, channel) for obj in tracks if obj.warp}
            grouped = [obj for obj, track in tracks.items() if track is not None]
            layered = [obj for obj, track in tracks.items() if track is None]
            if channel in ("position", "rotation"):
                flocking = {row for each in self._flocks for row in each.rows.tolist()}
                layered = [obj for obj in layered if self.rows[obj] not in flocking]
            group = Group([track for track in tracks.values() if track is not None])
            rows = np.array([self.rows[obj] for obj in grouped], np.intp)
            alone = layered + [grouped[place] for place in group.alone]
            self._sorted[channel, with_timed] = _Sorted(grouped, rows, group, alone)
        return self._sorted[channel, with_timed]


def _timed_track(obj: EvaluatedObject, channel: Channel) -> Track | None:
    """A channel's track, if nothing but the object's own timing changes how it plays."""
    is_plain = channel not in obj.clocks and not obj.constraint_on(channel)
    return obj.authored.track(channel) if is_plain else None
