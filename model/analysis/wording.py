"""Measured figures in words, for reports and for the notes of exports."""

from collections.abc import Iterable
from math import degrees

from ..scene.channels import CHANNELS, Channel
from .difference import Difference, worst_by_channel

_CHANGES: dict[Channel, str] = {"position": "the path moves", "rotation": "the rotation moves"}


def rough_number(value: float) -> str:
    """Three digits, with no exponent for everyday sizes."""
    return f"{value:,.0f}" if 999.5 <= abs(value) < 1e9 else f"{value:z.3g}"


def amount_text(channel: Channel, amount: float) -> str:
    """A difference in a channel with its unit, such as "179 mm", "14.9 m" or "84°"."""
    unit = CHANNELS[channel].unit
    if unit == "m":
        small = amount < 0.9995
        return f"{rough_number(amount * 1000)} mm" if small else f"{rough_number(amount)} m"
    if unit == "rad":
        return f"{rough_number(degrees(amount))}°"
    return rough_number(amount)


def difference_text(difference: Difference) -> str:
    """Such as "the path moves by at most 179 mm (52 mm RMS), at 1.25 s"."""
    channel = difference.channel
    change = _CHANGES.get(channel, f"the {CHANNELS[channel].title.lower()} changes")
    largest, rms = (amount_text(channel, size) for size in (difference.largest, difference.rms))
    return f"{change} by at most {largest} ({rms} RMS), at {round(difference.time, 3):z.12g} s"


def summary_text(found: Iterable[Difference]) -> str:
    """Such as "at most 2 m in position and 90° in rotation", or nothing for no differences."""
    worst = worst_by_channel(found).items()
    parts = [f"{amount_text(c, each.largest)} in {c.replace('_', ' ')}" for c, each in worst]
    return f"at most {' and '.join(parts)}" if parts else ""
