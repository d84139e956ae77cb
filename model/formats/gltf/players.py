"""How the programs that play a file interpolate its keys."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...arrays import Array, Indices
from ...scene.authored import check_rate
from ...scene.channels import Channel
from ...scene.frames import frames_between
from ..exchange import Target
from .float32 import SHORTEST_GAP, as_float32
from .keys import Keys
from .moments import merged, moments_at, room_around

# Gives the values at some times, each in the interval that starts at the key of that number.
Interpolator = Callable[[Keys, Array, Indices], Array]

# Above this dot product three.js blends two quaternions and normalises, in place of a slerp.
_THREE_BLENDS_ABOVE = 0.9995
# Blender merges keys within a hundredth of a frame. This keeps them apart above 20 fps.
_BLENDER_GAP = 0.0005
# Importers that misread a cubic's tangents are right only at its keys. Unless they are told
# otherwise, Godot samples a clip at 15 or 30 fps, and Blender plays it at 24.
_IMPORT_RATES = (30.0, 24.0)
# Seconds. Between closer keys, rounding would show in the acceleration. Frames at 24, 25, 30, 50
# and 60 fps are no nearer than this to those at 30.
FRAME_GAP = 1 / 151
# A scene that would need more keys than this on its frames gets compact ones.
MOST_FRAME_KEYS = 2_000_000


@dataclass(frozen=True)
class Players:
    """The ways in which keys must hold their allowance, and the least seconds between them."""

    interpolators: tuple[Interpolator, ...] = (Keys.play,)
    gap: float = SHORTEST_GAP
    rates: tuple[float, ...] = ()  # whose frames need cubic keys, the most important first

    def frames(self, start: float, stop: float) -> Array:
        """The frames between two times, less those that crowd the frames of an earlier rate."""
        kept = np.empty(0, complex)
        for rate in self.rates:
            frames = frames_between(start, stop, rate)
            more = moments_at(0, np.arange(frames.start, frames.stop) / rate)
            kept = merged(kept, more[room_around(more, kept) >= FRAME_GAP])
        return np.unique(as_float32(kept.imag))


class KeyRates(NamedTuple):
    """The frame rates whose frames get keys, for tracks that bear on a limit and for the rest."""

    free: tuple[float, ...] = ()
    limited: tuple[float, ...] = ()


def key_rates(target: Target) -> list[KeyRates]:
    """The rates to try in turn. The closer the keys, the more their rounding adds to a rate."""
    if target.options.compact or target.options.for_blender:
        return [KeyRates()]
    fps = target.options.fps or target.scene.fps
    check_rate(fps)
    rates = tuple(dict.fromkeys((fps, *_IMPORT_RATES)))
    tracks = sum(len(each.timelines) + len(each.constrained_channels) for each in target.scene)
    for kept in (rates, (fps,)):
        if tracks * target.scene.duration * sum(kept) <= MOST_FRAME_KEYS:
            return [KeyRates(kept, x) for x in dict.fromkeys((kept, (fps,), ()))]
    return [KeyRates()]


def players_of(channel: Channel, for_blender: bool, rates: tuple[float, ...] = ()) -> Players:
    """The players that a glTF channel must suit.

    Blender interpolates each number on its own, even a quaternion's, and zooms by focal length.
    """
    interpolators: tuple[Interpolator, ...] = (
        _as_three_js if channel == "rotation" else Keys.play,
    )
    if (for_blender or rates) and channel in ("rotation", "field_of_view"):
        interpolators += (Keys.play if channel == "rotation" else _by_focal_length,)
    return Players(interpolators, least_gap(for_blender), rates)


def least_gap(for_blender: bool) -> float:
    """The least time between two keys, in seconds."""
    return _BLENDER_GAP if for_blender else SHORTEST_GAP


def _as_three_js(keys: Keys, times: Array, intervals: Indices) -> Array:
    return keys.play(times, intervals, _THREE_BLENDS_ABOVE)


def _by_focal_length(keys: Keys, times: Array, intervals: Indices) -> Array:
    if keys.interpolation == "CUBICSPLINE":  # Blender is right only at such keys.
        return keys.play(times, intervals)
    lenses = replace(keys, values=1 / np.tan(keys.values / 2))
    return 2 * np.arctan2(1, lenses.play(times, intervals))
