"""One row of the list of problems."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import Enum
from math import degrees, isinf
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array, Indices
from ..curves.knots import Side
from ..curves.track import Track
from ..scene.channels import CHANNELS
from ..scene.objects import TrackId
from ..timing.settings import Limit
from .continuity import Smoothness, continuity
from .wording import rough_number

# More like problems than this in one track, as in a recording, are reported as one.
MOST_LISTED = 100
_PER = ("", "/s", "/s²", "/s³")


class ProblemType(Enum):
    """The kinds of problem, worst first."""

    TOO_CLOSE = "too close"
    UNREADABLE = "unreadable obstacle"
    RECORDING = "recording"
    OPEN_LOOP = "open loop"
    GAP = "gap"
    DEAD_STOP = "dead stop"
    DEAD_START = "dead start"
    KINK = "kink"
    VELOCITY = "velocity jump"
    EXCESS = "over its limit"
    SHAKE = "shake"
    ACCELERATION = "acceleration jump"
    THROUGH_SET = "through the set"
    HIDDEN = "subject hidden"
    OUT_OF_FRAME = "subject out of frame"
    SPIKE = "spike"


# What is wrong with a camera's view. The size of each is the seconds for which it lasts.
VIEW_PROBLEMS = (ProblemType.THROUGH_SET, ProblemType.HIDDEN, ProblemType.OUT_OF_FRAME)
_DEAD = (ProblemType.DEAD_STOP, ProblemType.DEAD_START)
# Which derivative each kind's size is of, where it is not of the value itself.
_ORDERS = {
    **dict.fromkeys((*_DEAD, ProblemType.VELOCITY), 1),
    ProblemType.ACCELERATION: 2,
    ProblemType.SHAKE: 2,
    ProblemType.SPIKE: 2,
}
_PREFIXES = {"position": "", "rotation": "angular "}


@dataclass(frozen=True, eq=False)
class Problem:
    """One jolt, spike or excess, or a run of like ones described by its worst."""

    track: TrackId
    type: ProblemType
    time: float
    size: float  # in metres, radians and seconds
    smoothness: Smoothness
    span: tuple[float, float]  # of all that this row stands for
    count: int = 1
    key: int | None = None  # if it lies at one of the track's keys
    # The keys whose repair would mend it. There are none if it comes of timing, an aim or a limit.
    keys: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    limit: Limit | None = None
    # The keys to mark if it is intended. For an aim, they may be another track's.
    cause: tuple[TrackId, Indices] | None = None
    standstill: Side | None = None  # the side on which the channel stands still, if it does
    other: str | None = None  # what it is too close to, or what a camera meets or loses
    needed: float | None = None  # the distance to keep from that; `size` is the distance kept
    closest: Array | None = None  # its own point and the other's at `time`, in the world

    @property
    def severity(self) -> float:
        """Its size, or by how much it is too close."""
        return self.size if self.needed is None else self.needed - self.size

    @property
    def may_be_meant(self) -> bool:
        """Whether it fails only a strict check, as a spike and a camera's view do."""
        return self.type == ProblemType.SPIKE or self.type in VIEW_PROBLEMS

    def among(self, track: TrackId, keys: Indices) -> Self | None:
        """The part of this row that concerns some keys."""
        if track != self.track:
            return None
        if self.count == 1 and self.mendable and self.key in keys:
            return self
        shared = self.keys[np.isin(self.keys, keys)]
        return replace(self, keys=shared, count=len(shared)) if len(shared) else None

    @property
    def mendable(self) -> bool:
        """Whether a repair has anything to work on: a rough key, or a start or stop to ease."""
        return bool(len(self.keys) or self.standstill)

    @property
    def title(self) -> str:
        """Its name for people, which tells the channel too, as in "angular dead stop"."""
        channel = self.track.channel
        if self.limit:
            return f"{self.limit.title} over limit"
        if self.other is not None:
            return self.type.value
        if self.type == ProblemType.RECORDING:
            return "raw recording"
        prefix = _PREFIXES.get(channel, f"{CHANNELS[channel].noun} ")
        if self.type == ProblemType.OPEN_LOOP:
            return f"open {'rotation ' if channel == 'rotation' else prefix}loop"
        return prefix + self.type.value

    @property
    def kind(self) -> str:
        """Its name for programs. Dead ends, shake and spikes have one for all channels."""
        shared = (*_DEAD, ProblemType.SHAKE, ProblemType.SPIKE)
        return self.type.value if self.type in shared else self.title

    @property
    def order(self) -> int:
        """Which derivative in time its size is of."""
        return self.limit.order if self.limit else _ORDERS.get(self.type, 0)

    @property
    def reading(self) -> tuple[float, str]:
        """The size as a person reads it, and its unit."""
        order, unit = self.order, CHANNELS[self.track.channel].unit
        if self.type in VIEW_PROBLEMS:
            return self.size, " s"
        if unit == "rad" or self.type == ProblemType.KINK:
            return degrees(self.size), "°" + _PER[order]
        return self.size, f" {unit}".rstrip() + _PER[order]

    @property
    def size_text(self) -> str:
        """The size to three digits, with its unit."""
        if self.type == ProblemType.RECORDING:
            return f"{self.size:,.0f} samples"
        if self.type == ProblemType.UNREADABLE:
            return "not checked"
        size, unit = self.reading
        return "unbounded" if isinf(size) else rough_number(size) + unit


def key_classes(track: Track | None, problems: Iterable[Problem]) -> NDArray[np.uint8]:
    """Each key's class, lowered where it has a problem that its track alone does not show."""
    classes = continuity(track).classes if track else np.empty(0, np.uint8)
    for each in problems:
        if each.key is not None and each.key < len(classes) and each.smoothness < classes[each.key]:
            classes = classes.copy()
            classes[each.key] = each.smoothness
    return classes
