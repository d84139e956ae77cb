"""One row of the list of problems."""

from dataclasses import dataclass, field, replace
from enum import Enum
from math import degrees, isinf
from typing import Self

import numpy as np

from ..arrays import Indices
from ..scene.objects import TrackId
from ..timing.settings import Limit
from .continuity import Smoothness

# More like problems than this in one track, as in a recording, are reported as one.
MOST_LISTED = 100
_PER = ("", "/s", "/s²", "/s³")


class Jolt(Enum):
    """Worst first."""

    OPEN_LOOP = "open loop"
    GAP = "gap"
    KINK = "kink"
    VELOCITY = "velocity jump"
    EXCESS = "over its limit"
    ACCELERATION = "acceleration jump"


@dataclass(frozen=True, eq=False)
class Problem:
    """One jolt or excess, or a run of like ones described by its worst."""

    track: TrackId
    jolt: Jolt
    time: float
    size: float  # in metres, radians and seconds
    smoothness: Smoothness
    span: tuple[float, float]  # of all that this row stands for
    count: int = 1
    key: int | None = None  # if it lies at one of the track's keys
    # Those whose repair would mend it. None would, if it comes of timing, an aim or a limit.
    keys: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    limit: Limit | None = None

    def among(self, track: TrackId, keys: Indices) -> Self | None:
        """The part of this row that concerns some keys."""
        shared = self.keys[np.isin(self.keys, keys)]
        return (
            replace(self, keys=shared, count=len(shared))
            if track == self.track and len(shared)
            else None
        )

    @property
    def kind(self) -> str:
        channel = self.track.channel
        if self.limit:
            return f"{self.limit.title} over limit"
        if self.jolt == Jolt.OPEN_LOOP:
            return self.jolt.value if channel == "position" else f"open {channel} loop"
        return {"position": "", "rotation": "angular "}.get(
            channel, f"{channel} "
        ) + self.jolt.value

    @property
    def reading(self) -> tuple[float, str]:
        """The size as a person reads it, and its unit."""
        order = (
            self.limit.order
            if self.limit
            else {Jolt.VELOCITY: 1, Jolt.ACCELERATION: 2}.get(self.jolt, 0)
        )
        if self.track.channel == "rotation" or self.jolt == Jolt.KINK:
            return degrees(self.size), "°" + _PER[order]
        return self.size, (" m" if self.track.channel == "position" else "") + _PER[order]

    @property
    def size_text(self) -> str:
        size, unit = self.reading
        if isinf(size):
            return "unbounded"
        return (f"{size:,.0f}" if 999.5 <= size < 1e9 else f"{size:.3g}") + unit
