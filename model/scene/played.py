"""An object as it plays: its tracks through its timing layer, and its aim beneath its rotation."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ..arrays import Array
from ..curves import jets
from ..curves.grids import Timeline
from ..curves.jets import Jet
from ..curves.knots import Side
from ..rotation import quaternion, rates
from ..timing.clock import Clock, fits
from ..timing.warp import Warp
from .aimer import Aimer
from .objects import Channel, SceneObject

_AUTHORED = len(fields(SceneObject))


@dataclass(frozen=True, eq=False)
class Played(SceneObject):
    """Times given to it are the scene's. Its tracks are still in their own."""

    warp: Warp | None = field(default=None, kw_only=True)
    aimer: Aimer | None = field(default=None, kw_only=True)
    # For the tracks that cannot simply follow the warp, and how far their timelines must reach.
    clocks: Mapping[Channel, Clock] = field(default_factory=dict, kw_only=True)
    horizon: tuple[float, float] | None = field(default=None, kw_only=True)

    @classmethod
    def of(cls, holder: SceneObject, layers: SceneObject | None = None, **changes: Any) -> Self:
        """An object's tracks, under the layers of another or else its own, with some changed."""
        source = layers or holder
        return cls(
            **{each.name: getattr(holder, each.name) for each in fields(SceneObject)},
            **{each.name: getattr(source, each.name) for each in fields(source)[_AUTHORED:]}
            | changes,
        )

    @property
    def authored(self) -> SceneObject:
        return SceneObject(**{each.name: getattr(self, each.name) for each in fields(SceneObject)})

    @cached_property
    def _keyed(self) -> SceneObject:
        """Its tracks, in the key times that its warp gives."""
        return counted_from(self.authored, self.warp.key_origin if self.warp else 0.0)

    @property
    def animated(self) -> bool:
        return True

    @property
    def span(self) -> tuple[float, float]:
        return self.warp.span if self.warp else self.authored.span

    def key_time(self, time: float) -> float:
        warp = self.warp
        if warp and not (warp.loop or warp.reverse) and time > warp.span[1]:
            # So that a key can be set after the last one.
            return float(warp.course.knots[-1]) + warp.key_origin + (time - warp.span[1])
        # The end of a loop is its last key, and not its first again.
        side: Side = "left" if self.warp and time == self.warp.span[1] else "right"
        return float(self.key_jet(np.array([time]), 0, side)[0][0])

    def key_jet(
        self, times: Array, order: int, side: Side, channel: Channel | None = None
    ) -> tuple[Array, Jet, Side]:
        if self.warp is None:
            return super().key_jet(times, order, side)
        clock = self.clocks.get(channel, self.warp) if channel else self.warp
        exact, (inner, *paces), side = clock.key_times(times, order, side)
        return exact + self.warp.key_origin, [inner + self.warp.key_origin, *paces], side

    def scene_times(self, key_times: Array) -> Array:
        return key_times if self.warp is None else self.warp.times_of(key_times)

    def lap(self, channel: Channel) -> tuple[float, float] | None:
        if self.warp is None:
            return super().lap(channel)
        if channel in self.clocks:
            return self.clocks[channel].lap
        return self.warp.span if self.warp.loop and super().lap(channel) else None

    def extent(self, channel: Channel) -> tuple[tuple[float, float], bool]:
        """A stretch of the scene that shows all that a channel does, and whether it repeats."""
        track, lap = self.track(channel), self.lap(channel)
        if channel == "rotation" and (aimer := self.aimer):
            in_step = track is None or len(track) < 2 or (lap and fits(lap, aimer.span))
            if in_step or not aimer.loop:
                return aimer.span, aimer.loop
        elif lap or not (track and track.loop):
            return lap or self.span, bool(lap)
        return self.horizon or self.span, False

    @cached_property
    def timelines(self) -> list[Timeline]:
        own = super().timelines if self.warp is None else [(self.warp.events, self.warp.loop)]
        if self.horizon and self.warp and self.warp.uniform:
            # The same times as without timing, as the width of an aim's blends depends on them.
            own = [(np.sort(self.scene_times(times)), loop) for times, loop in super().timelines]
        elif self.horizon:
            own += [line for each in self.clocks.values() for line in each.timelines(self.horizon)]
        return own + self.aimer.timelines if self.aimer else own

    def value(self, channel: Channel, time: float) -> Array:
        key_time = self.key_time(time)
        if self.warp and channel in self.clocks and time != self.warp.span[1]:
            key_time = self.key_jet(np.array([time]), 0, "right", channel)[0][0]
        keyed = super().value(channel, key_time)
        return quaternion.multiply(self.aim_at(time), keyed) if channel == "rotation" else keyed

    def aim_at(self, time: float) -> Array:
        return (
            self.aimer.jet(np.array([time]), 0, "right")[0][0]
            if self.aimer
            else quaternion.IDENTITY
        )

    def jet(self, channel: Channel, times: Array, order: int, side: Side) -> Jet:
        if self.warp is None or self.track(channel) is None:
            keyed = super().jet(channel, times, order, side)
        else:
            clock = self.clocks.get(channel, self.warp)
            exact, inner, own_side = clock.key_times(times, order, side)
            keyed = jets.through(self._keyed.jet(channel, inner[0], order, own_side), inner)
            if order:
                keyed[0] = self._keyed.jet(channel, exact, 0, own_side)[0]
        if channel == "rotation" and self.aimer:
            return rates.multiply(self.aimer.jet(times, order, side), keyed)
        return keyed


def common_lap(objects: Iterable[SceneObject]) -> tuple[float, float] | None:
    """The longest lap among some objects as they play, if all their motion repeats with it."""
    laps = []
    for obj in objects:
        laps += [obj.lap(channel) for channel, track in obj.tracks.items() if len(track) > 1]
        if isinstance(obj, Played) and obj.aimer:
            laps.append(obj.aimer.span if obj.aimer.loop else None)
    longest = max(filter(None, laps), key=np.ptp, default=None)
    return longest if longest and all(lap and fits(lap, longest) for lap in laps) else None


def counted_from(holder: SceneObject, origin: float) -> SceneObject:
    """With all its keys earlier by `origin`."""
    for channel, track in holder.tracks.items() if origin else ():
        holder = holder.with_track(channel, replace(track, times=track.times - origin))
    return holder


def warp_of(holder: SceneObject) -> Warp | None:
    return holder.warp if isinstance(holder, Played) else None
