"""What the user asks of an object's timing."""

from dataclasses import dataclass, fields
from typing import Literal, NamedTuple, get_args

import numpy as np

from ..arrays import number
from ..errors import WeldlineError

# As the keys are timed; at a constant speed, or by the speed graph; or as fast as the limits allow.
Pace = Literal["keys", "constant", "limits"]
SLOWEST_SHARE, FASTEST_SHARE = 0.01, 100.0
_PAUSE_EASE = 0.5  # seconds


class Pause(NamedTuple):
    at: float  # a time of the keys, so that it stays at its place on the path
    length: float


class SpeedPoint(NamedTuple):
    progress: float  # from 0 to 1, through the time spent moving
    speed: float  # relative to the other points


@dataclass(frozen=True)
class Timing:
    pace: Pace = "keys"
    duration: float | None = None  # of the whole, pauses included
    ease_in: float = 0.0  # seconds
    ease_out: float = 0.0
    reverse: bool = False
    pauses: tuple[Pause, ...] = ()
    speeds: tuple[SpeedPoint, ...] = ()
    start: float | None = None  # when it begins, if not with its first key
    enabled: bool = True
    stretch_holds: bool = False  # a set duration stretches holds too
    # How far a set duration has been scaled. Kept holds and the slowing for a pause scale with it.
    stretch: float = 1.0

    @property
    def pause_ease(self) -> float:
        """The seconds that it takes to slow into a pause, and to leave it."""
        return _PAUSE_EASE * self.stretch

    def start_of(self, first_key: float) -> float:
        return first_key if self.start is None else self.start

    def __post_init__(self) -> None:
        if self.pace not in get_args(Pace):
            raise WeldlineError(f"the pace must be one of {', '.join(get_args(Pace))}")
        if self.duration is not None:
            object.__setattr__(self, "duration", _positive(self.duration, "the duration"))
        stretch = 1.0 if self.duration is None else _positive(self.stretch, "the stretch")
        object.__setattr__(self, "stretch", stretch)
        for name in ("ease_in", "ease_out", *["start"] * (self.start is not None)):
            object.__setattr__(self, name, number(getattr(self, name), name.replace("_", " ")))
        if min(self.ease_in, self.ease_out) < 0:
            raise WeldlineError("an ease cannot be shorter than zero")
        pauses = (
            Pause(number(at, "a pause's time"), _positive(length, "a pause"))
            for at, length in self.pauses
        )
        object.__setattr__(self, "pauses", tuple(sorted(pauses)))
        speeds = (
            SpeedPoint(number(at, "a progress"), _positive(speed, "a speed"))
            for at, speed in self.speeds
        )
        object.__setattr__(self, "speeds", tuple(speeds))
        places = [each.progress for each in self.speeds]
        if places and (places[0] != 0 or places[-1] != 1 or (np.diff(places) < 1e-6).any()):
            raise WeldlineError("the points of a speed graph must rise from 0 to 1")


@dataclass(frozen=True)
class Limit:
    name: str
    turning: bool
    order: int
    most: float  # in metres or radians, and seconds

    @property
    def title(self) -> str:
        return self.name.replace("_", " ")


@dataclass(frozen=True)
class Limits:
    """On magnitudes in the world. None sets no limit."""

    speed: float | None = None
    acceleration: float | None = None
    jerk: float | None = None
    turn_rate: float | None = None
    turn_acceleration: float | None = None

    def __post_init__(self) -> None:
        for each in fields(self):
            if (given := getattr(self, each.name)) is not None:
                what = f"the limit on {each.name.replace('_', ' ')}"
                object.__setattr__(self, each.name, _positive(given, what))

    @property
    def given(self) -> list[Limit]:
        return [
            Limit(name, *kind, most)
            for name, kind in LIMITED.items()
            if (most := getattr(self, name))
        ]


# Whether each limit is on a rotation, and on which derivative.
LIMITED = {
    "speed": (False, 1),
    "acceleration": (False, 2),
    "jerk": (False, 3),
    "turn_rate": (True, 1),
    "turn_acceleration": (True, 2),
}


def _positive(value: float, what: str) -> float:
    if not 1e-9 <= (checked := number(value, what)) <= 1e12:
        raise WeldlineError(f"{what} must be more than zero and at most 1e12, not {checked:g}")
    return checked
