"""The quantities that can be plotted against time."""

from dataclasses import dataclass

import numpy as np

from ..model import Limits
from ..model.analysis.trace import Signal, Trace
from ..model.scene.channels import Channel


@dataclass(frozen=True)
class Quantity:
    """A derivative of the position or the rotation, or the path's curvature."""

    title: str
    symbol: str
    unit: str
    channel: Channel
    order: int  # the highest derivative that it needs
    is_curvature: bool = False

    @property
    def has_components(self) -> bool:
        """Whether its X, Y and Z are worth plotting beside its size."""
        return not self.is_curvature and self is not CLEARANCE

    def limit_of(self, limits: Limits) -> float | None:
        """The limit on it in the unit that is shown, if one is set."""
        for limit in () if self.is_curvature else limits.given:
            if (limit.turning, limit.order) == (self.channel == "rotation", self.order):
                return float(np.degrees(limit.most)) if limit.turning else limit.most
        return None

    def of(self, trace: Trace) -> Signal:
        """Its values at the samples of a trace, in the unit that is shown."""
        if self.channel == "position":
            return trace.bending() if self.is_curvature else trace.linear(self.order)
        signal = trace.angular(self.order)
        return Signal(np.degrees(signal.values), signal.breaks)


VELOCITY = Quantity("Velocity", "v", "m/s", "position", 1)
ACCELERATION = Quantity("Acceleration", "a", "m/s²", "position", 2)
ANGULAR_VELOCITY = Quantity("Angular velocity", "ω", "°/s", "rotation", 1)
ANGULAR_ACCELERATION = Quantity("Angular acceleration", "α", "°/s²", "rotation", 2)
# It needs the whole scene and not just a trace, so it is not among the `QUANTITIES`.
CLEARANCE = Quantity("Clearance", "d", "m", "position", 1)
QUANTITIES = (
    VELOCITY,
    ACCELERATION,
    Quantity("Jerk", "j", "m/s³", "position", 3),
    Quantity("Curvature", "κ", "1/m", "position", 2, is_curvature=True),
    ANGULAR_VELOCITY,
    ANGULAR_ACCELERATION,
    Quantity("Angular jerk", "ζ", "°/s³", "rotation", 3),
)


# What the four plots show at first, row by row.
USUAL_PLOTS = (VELOCITY, ANGULAR_VELOCITY, ACCELERATION, ANGULAR_ACCELERATION)
