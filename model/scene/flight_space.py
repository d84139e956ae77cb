"""Where a scene's moving objects may go."""

from dataclasses import dataclass

from ..arrays import vector
from ..errors import WeldlineError


@dataclass(frozen=True)
class Volume:
    """A flight volume: a box along the world's axes, between two corners in metres."""

    low: tuple[float, ...]
    high: tuple[float, ...]

    def __post_init__(self) -> None:
        for name in ("low", "high"):
            corner = vector(getattr(self, name), 3, f"the flight volume's {name} corner")
            object.__setattr__(self, name, tuple(corner.tolist()))
        if any(low >= high for low, high in zip(self.low, self.high, strict=True)):
            raise WeldlineError("the flight volume must end above where it starts, on each axis")
