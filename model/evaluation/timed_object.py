"""An object's tracks played through its timing layer: the first step of its motion."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Array
from ..curves import jets
from ..curves.jets import Jet
from ..curves.knots import Side
from ..curves.sampling_grids import Timeline, distinct, knots_between
from ..runtime.caching import cached_property
from ..scene.channels import Channel
from ..scene.objects import SceneObject
from ..timing.time_warp import TimeWarp
from ..timing.track_clock import TrackClock

Span = tuple[float, float]
Readings = dict[TimeWarp | TrackClock, tuple[Array, Jet, Side]]
# So long a track is listed by itself, as joining it to others at each step of a drag is slow.
LONG_TRACK = 10_000
_MOST_KEYS = 4_000_000  # in all laps; more are too many to list
_SAME_TIME = 1e-9  # seconds; a key this close to the playhead is under it


@dataclass(frozen=True, eq=False, repr=False)
class TimedObject:
    """Converts between the scene's time and that of an object's keys.

    With no warp the two are the same. Methods take the scene's time unless they say otherwise.
    """

    authored: SceneObject
    warp: TimeWarp | None = None
    # For the tracks that cannot simply follow the warp, and how far their timelines must reach.
    clocks: Mapping[Channel, TrackClock] = field(default_factory=dict)
    horizon: Span | None = None

    @property
    def name(self) -> str:
        """The object's name."""
        return self.authored.name

    @property
    def span(self) -> Span:
        """From when its keys first move it to when they last do, or to the end of a first lap."""
        return self.warp.span if self.warp else self.authored.span

    @cached_property
    def keyed_timelines(self) -> list[Timeline]:
        """The times at which its keys or its timing may make a rate jump."""
        if self.warp is None:
            return self.authored.timelines
        if self.horizon and self.warp.uniform:
            # The same times as without timing, as the width of an aim's blends depends on them.
            return [(np.sort(self.scene_times(t)), loop) for t, loop in self.authored.timelines]
        events = self.warp.events
        if self.warp.path.keys is not None:  # They are a whole crowd's, and only its own count.
            first, last = self.warp.path.knots[[0, -1]]
            keys = knots_between(self.authored.timelines, first, last, _MOST_KEYS)
            events = events if keys is None else distinct(np.append(events, self.scene_times(keys)))
        lines = [(events, self.warp.loop)]
        if self.horizon:
            lines += [
                line for each in self.clocks.values() for line in each.timelines(self.horizon)
            ]
        return lines

    def lap(self, channel: Channel) -> Span | None:
        """The stretch of the scene that a channel's track repeats for ever, if there is one."""
        track = self.authored.track(channel)
        if channel in self.clocks:
            return self.clocks[channel].lap
        if not (track and track.loop):
            return None
        if self.warp:
            return self.warp.span if self.warp.loop else None
        return float(track.times[0]), float(track.times[-1])

    def key_time(self, time: float) -> float:
        """The time of its keys that plays at a time of the scene."""
        if (warp := self.warp) is None:
            return time
        if not (warp.loop or warp.reverse) and time > warp.span[1]:
            # So that a key can be set after the last one.
            return float(warp.path.knots[-1]) + warp.key_origin + (time - warp.span[1])
        # The end of a loop is its last key, and not its first again.
        side: Side = "left" if time == warp.span[1] else "right"
        return float(self.key_jet(np.array([time]), 0, side)[0][0])

    def key_jet(
        self, times: Array, order: int, side: Side, channel: Channel | None = None
    ) -> tuple[Array, Jet, Side]:
        """The key times that play then, the jet to take rates at, and the side for both."""
        if self.warp is None:
            return times, [times, *jets.constant(np.ones(len(times)), order)][: order + 1], side
        clock = self.clocks.get(channel, self.warp) if channel else self.warp
        exact, (inner, *paces), side = clock.key_times(times, order, side)
        return exact + self.warp.key_origin, [inner + self.warp.key_origin, *paces], side

    def scene_times(self, key_times: Array) -> Array:
        """When some times of its keys play."""
        return key_times if self.warp is None else self.warp.times_of(key_times)

    def key_times(self, channel: Channel) -> Array:
        """When the keys of a channel play. They fall in time if the timing is reversed."""
        if channel not in self._key_times:
            track = self.authored.track(channel)
            self._key_times[channel] = self.scene_times(track.times) if track else np.empty(0)
        return self._key_times[channel]

    @cached_property
    def all_key_times(self) -> list[Array]:
        """Internal: when the keys of all its tracks play, in one array unless they are many."""
        times = [self.key_times(channel) for channel in self.authored.tracks]
        return [np.concatenate(times)] if 0 < self.authored.key_count < LONG_TRACK else times

    @cached_property
    def _key_times(self) -> dict[Channel, Array]:
        return {}

    def key_beyond(self, time: float, direction: int) -> float | None:
        """When the nearest key on any track plays, after a time (1) or before it (-1)."""
        keys = [track.times for track in self.authored.tracks.values()]
        times = self.scene_times(np.concatenate([[], *keys]))
        beyond = times[(times - time) * direction > _SAME_TIME]
        return float(beyond[np.abs(beyond - time).argmin()]) if len(beyond) else None

    def keyed_value(self, channel: Channel, time: float) -> Array:
        """A channel's value as its editor shows it, before any constraint."""
        if self.warp and channel in self.clocks and time != self.warp.span[1]:
            key_time = float(self.key_jet(np.array([time]), 0, "right", channel)[0][0])
            return self.authored.value(channel, key_time)
        return self.authored.value(channel, self.key_time(time))

    def keyed_jet(
        self, channel: Channel, times: Array, order: int, side: Side, read: Readings | None = None
    ) -> Jet:
        """A channel with its derivatives, before any constraint.

        `read` keeps the key times for these very times, so that channels can share them.
        """
        if self.warp is None or self.authored.track(channel) is None:
            return self.authored.jet(channel, times, order, side)
        clock, read = self.clocks.get(channel, self.warp), {} if read is None else read
        if clock not in read:
            read[clock] = clock.key_times(times, order, side)
        exact, inner, key_side = read[clock]
        jet = jets.compose_vectors(self._from_origin.jet(channel, inner[0], order, key_side), inner)
        if order:
            jet[0] = self._from_origin.jet(channel, exact, 0, key_side)[0]
        return jet

    @cached_property
    def _from_origin(self) -> SceneObject:
        """Its tracks, in the key times that its warp gives."""
        return counted_from(self.authored, self.warp.key_origin if self.warp else 0.0)


def counted_from(obj: SceneObject, origin: float) -> SceneObject:
    """An object with all its keys earlier by `origin`."""
    if origin:
        for channel, track in obj.tracks.items():
            obj = obj.with_track(channel, replace(track, times=track.times - origin))
    return obj
