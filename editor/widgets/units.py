"""How each kind of number is shown in a field."""

from dataclasses import dataclass
from math import degrees

from ...model.arrays import Array
from ...model.scene.channels import CHANNELS, Channel
from ..wording import rough_number


@dataclass(frozen=True)
class Unit:
    """How a kind of number is shown."""

    symbol: str = ""
    step: float = 0.01  # the change for each pixel of a drag
    decimals: int = 3
    factor: float = 1.0  # from the model's units to the shown ones

    def size_of(self, values: Array) -> float:
        """The size, as shown, against which each of some values is judged to be tiny or not."""
        # An angle has a scale of its own, while a scene may be of any size.
        return max(float(abs(values).max()) * self.factor, self.symbol.startswith("°"))

    def text(self, value: float) -> str:
        """A value in the model's units as three digits and the symbol."""
        gap = "" if self.symbol.startswith("°") else "\N{NO-BREAK SPACE}"
        return f"{rough_number(value * self.factor)}{gap}{self.symbol}".strip()


PLAIN, METRES, SECONDS = Unit(), Unit("m"), Unit("s")
DEGREES = Unit("°", 0.5, 1, degrees(1))


def unit_of(channel: Channel) -> Unit:
    """How a channel's values are shown. A drag of 200 pixels covers a range that has two ends."""
    traits = CHANNELS[channel]
    if traits.unit:
        return METRES if traits.unit == "m" else DEGREES
    return Unit(step=min(PLAIN.step, (traits.range[1] - traits.range[0]) / 200))


def rate_of(unit: Unit, order: int) -> Unit:
    """The unit of the first, second or third derivative in time."""
    symbol = unit.symbol + ("", "/s", "/s²", "/s³")[order]
    return Unit(symbol, unit.step * 2 * order, max(unit.decimals - order, 1), unit.factor)
