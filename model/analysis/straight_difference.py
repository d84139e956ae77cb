"""The difference between two recordings, in closed form.

Between the keys of both, each goes in a straight line at a steady speed. So does the offset from
one to the other, which is therefore largest at a key. Rotations are arcs of a sphere, for which
that holds to a share of about an eighth of the square of a step's angle.
"""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array, agreeing_signs, dot, lengths
from ..curves.blocks import BLOCK
from ..curves.track import Track
from ..evaluation.sampling import EvaluatedObject
from ..runtime.jobs import stop_if_cancelled
from ..scene.channels import Channel

# With steps of up to 0.1 rad, and rotations up to 2 rad apart, the figures are right to about a
# thousandth. These are the cosines of half of each.
_SMALL_STEP, _NOT_OPPOSITE = np.cos([0.05, 1.0])


def straight_figures(
    old: EvaluatedObject, new: EvaluatedObject, channels: Sequence[Channel], knots: Array
) -> Array | None:
    """What `max_and_rms` gives, or None unless both are chains of lines and of small slerps."""
    if any(each.layered or each.parent or any(each.authored.pivot) for each in (old, new)):
        return None
    pairs = [(old.authored.track(channel), new.authored.track(channel)) for channel in channels]
    if {*channels} - {"position", "rotation"} or not all(map(_is_chain, sum(pairs, ()))):
        return None
    figures = []
    for channel, (before, after) in zip(channels, pairs, strict=True):
        assert before and after
        if (found := _figures(before, after, knots, channel == "rotation")) is None:
            return None
        figures.append(found)
    return np.array(figures)


def _is_chain(track: Track | None) -> bool:
    return bool(track and track.is_linear and not track.loop and not track.holds.any())


def _figures(before: Track, after: Track, knots: Array, turning: bool) -> list[float] | None:
    largest, time, integral = 0.0, float(knots[0]), 0.0
    for first in range(0, len(knots) - 1, BLOCK):
        stop_if_cancelled()
        times = knots[first : first + BLOCK + 1]
        (old,), (new,) = before.jet(times, 0), after.jet(times, 0)
        if turning:
            new = new * agreeing_signs(old[:1], new[:1])
            widest = min(dot(each[:-1], each[1:]).min() for each in (old, new))
            if widest < _SMALL_STEP or dot(old, new).min() < _NOT_OPPOSITE:
                return None
        sizes = lengths(offsets := new - old)
        if turning:  # From the chord between two quaternions to the angle between their rotations.
            chords, sizes = sizes, 4 * np.arcsin(sizes / 2)
            offsets *= (sizes / np.maximum(chords, 1e-300))[:, None]
        squares = sizes[:-1] ** 2 + dot(offsets[:-1], offsets[1:]) + sizes[1:] ** 2
        integral += float(squares @ np.diff(times)) / 3
        if sizes[worst := sizes.argmax()] > largest:
            largest, time = sizes[worst], times[worst]
    return [largest, time, np.sqrt(integral / (knots[-1] - knots[0]))]
