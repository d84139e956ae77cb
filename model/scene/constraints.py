"""The settings of a follow and of a shake, and the axes by which an object faces."""

from dataclasses import dataclass
from math import radians
from numbers import Integral
from typing import Literal

import numpy as np

from ..arrays import Array, number, vector
from ..errors import WeldlineError, check_types

Axis = Literal["+x", "-x", "+y", "-y", "+z", "-z"]
SLOWEST_SHAKE, FASTEST_SHAKE = 1e-3, 100.0  # hertz


def axis_vector(axis: Axis) -> Array:
    """The unit vector along a signed axis."""
    vector = np.zeros(3)
    vector["xyz".index(axis[1])] = 1.0
    return vector if axis[0] == "+" else -vector


@dataclass(frozen=True)
class Follow:
    """Be where another object was, `delay` seconds ago. The follower's own keys add to that."""

    target: str  # the leader
    delay: float = 0.0
    # In metres: along the leader's own axes if it `turns`, and else along the world's.
    offset: tuple[float, ...] = (0.0, 0.0, 0.0)
    turns: bool = True  # whether it takes the leader's rotation too, unless it has an aim

    def __post_init__(self) -> None:
        check_types(self, "a follow", target=str, turns=bool)
        object.__setattr__(self, "delay", number(self.delay, "the delay"))
        object.__setattr__(self, "offset", tuple(vector(self.offset, 3, "the offset").tolist()))
        if self.delay < 0:
            raise WeldlineError(f"the delay cannot be less than zero, as {self.delay:g} is")


@dataclass(frozen=True)
class Shake:
    """The sway of a camera that is held by hand. The same seed always gives the same shake."""

    seed: int = 0
    angle: float = radians(0.3)  # the root mean square of its pan, and of its tilt
    distance: float = 0.005  # the same of its drift along each axis, in metres
    frequency: float = 1.0  # in hertz, about which most of it lies
    start: float = 0.0  # the time that it counts from, so that it can slide with the keys

    def __post_init__(self) -> None:
        if not isinstance(self.seed, Integral) or not 0 <= self.seed < 2**32:
            raise WeldlineError(f"the seed must be a whole number from 0 to {2**32 - 1:,}")
        object.__setattr__(self, "seed", int(self.seed))
        for name in ("angle", "distance", "frequency", "start"):
            object.__setattr__(self, name, number(getattr(self, name), f"the shake's {name}"))
        if not 0 <= self.angle <= radians(90) or self.distance < 0:
            raise WeldlineError("a shake's angle must be from 0° to 90°, and its distance from 0")
        if not SLOWEST_SHAKE <= self.frequency <= FASTEST_SHAKE:
            limits = f"from {SLOWEST_SHAKE:g} to {FASTEST_SHAKE:g} Hz"
            raise WeldlineError(f"a shake's frequency must be {limits}, not {self.frequency:g}")
