"""What can be plotted against time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..model.analysis.trace import Signal, Trace
from ..model.scene.objects import Channel

_DEGREES = 180 / np.pi


@dataclass(frozen=True)
class Quantity:
    title: str
    unit: str
    channel: Channel
    order: int  # the highest derivative that it needs
    measure: Callable[[Trace], Signal]
    factor: float = 1.0  # from the model's units to the shown ones
    has_components: bool = True

    def of(self, trace: Trace) -> Signal:
        signal = self.measure(trace)
        return Signal(signal.values * self.factor, signal.breaks)


VELOCITY = Quantity("Velocity", "m/s", "position", 1, lambda trace: trace.linear(1))
ACCELERATION = Quantity("Acceleration", "m/s²", "position", 2, lambda trace: trace.linear(2))
ANGULAR_VELOCITY = Quantity(
    "Angular velocity", "°/s", "rotation", 1, lambda trace: trace.angular(1), _DEGREES
)
ANGULAR_ACCELERATION = Quantity(
    "Angular acceleration", "°/s²", "rotation", 2, lambda trace: trace.angular(2), _DEGREES
)
QUANTITIES = (
    VELOCITY,
    ACCELERATION,
    Quantity("Jerk", "m/s³", "position", 3, lambda trace: trace.linear(3)),
    Quantity("Curvature", "1/m", "position", 2, Trace.bending, has_components=False),
    ANGULAR_VELOCITY,
    ANGULAR_ACCELERATION,
    Quantity("Angular jerk", "°/s³", "rotation", 3, lambda trace: trace.angular(3), _DEGREES),
)
