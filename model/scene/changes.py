"""The keywords of the edits that change some fields of a record, for type checkers."""

from collections.abc import Sequence
from typing import TypedDict

from ..timing.settings import Pace
from .lens import Looks, Projection


class PaceChanges(TypedDict, total=False):
    """Any fields of a `Timing` but its pace."""

    duration: float | None
    ease_in: float
    ease_out: float
    reverse: bool
    pauses: Sequence[tuple[float, float]]
    speeds: Sequence[tuple[float, float]]
    start: float | None
    enabled: bool
    stretch_holds: bool
    stretch: float
    slowing: Sequence[float]


class TimingChanges(PaceChanges, total=False):
    """Any fields of a `Timing`."""

    pace: Pace
    clock: int


class LimitChanges(TypedDict, total=False):
    """Any fields of `Limits`."""

    speed: float | None
    acceleration: float | None
    jerk: float | None
    turn_rate: float | None
    turn_acceleration: float | None


class LensChanges(TypedDict, total=False):
    """Any fields of a `Lens`."""

    width: float
    height: float
    looks: Looks
    projection: Projection
    near: float
    far: float | None
    sensor_width: float


class ShakeChanges(TypedDict, total=False):
    """Any fields of a `Shake`."""

    seed: int
    angle: float
    distance: float
    frequency: float
    start: float
