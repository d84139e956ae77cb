"""An object as it plays: its tracks through its timing layer, and its aim beneath its rotation."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..arrays import Array
from ..curves import jets
from ..curves.grids import Timeline
from ..curves.jets import Jet
from ..curves.knots import Side
from ..rotation import quaternion, rates
from ..timing.warp import Warp
from .aimer import Aimer
from .objects import Channel, SceneObject


@dataclass(frozen=True, eq=False)
class Played(SceneObject):
    """Times given to it are the scene's. Its tracks are still in their own."""

    warp: Warp | None = field(default=None, kw_only=True)
    aimer: Aimer | None = field(default=None, kw_only=True)

    @classmethod
    def of(cls, holder: SceneObject, warp: Warp | None, aimer: Aimer | None = None) -> Self:
        authored = {each.name: getattr(holder, each.name) for each in fields(SceneObject)}
        return cls(**authored, warp=warp, aimer=aimer)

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

    def key_jet(self, times: Array, order: int, side: Side) -> tuple[Array, Jet, Side]:
        if self.warp is None:
            return super().key_jet(times, order, side)
        exact, (inner, *paces), side = self.warp.key_times(times, order, side)
        return exact + self.warp.key_origin, [inner + self.warp.key_origin, *paces], side

    def scene_times(self, key_times: Array) -> Array:
        return key_times if self.warp is None else self.warp.times_of(key_times)

    @property
    def timelines(self) -> list[Timeline]:
        own = super().timelines if self.warp is None else [(self.warp.events, self.warp.loop)]
        return own + self.aimer.timelines if self.aimer else own

    def value(self, channel: Channel, time: float) -> Array:
        keyed = super().value(channel, self.key_time(time))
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
            exact, inner, own_side = self.warp.key_times(times, order, side)
            keyed = jets.through(self._keyed.jet(channel, inner[0], order, own_side), inner)
            if order:
                keyed[0] = self._keyed.jet(channel, exact, 0, own_side)[0]
        if channel == "rotation" and self.aimer:
            return rates.multiply(self.aimer.jet(times, order, side), keyed)
        return keyed


def counted_from(holder: SceneObject, origin: float) -> SceneObject:
    """With all its keys earlier by `origin`."""
    for channel, track in holder.tracks.items() if origin else ():
        holder = holder.with_track(channel, replace(track, times=track.times - origin))
    return holder


def warp_of(holder: SceneObject) -> Warp | None:
    return holder.warp if isinstance(holder, Played) else None
