"""How the programs that play a file interpolate its keys."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Array
from ...scene.channels import Channel
from .float32 import SHORTEST_GAP
from .keys import Keys

Interpolator = Callable[[Keys, Array], Array]

# Above this dot product three.js blends two quaternions and normalises, in place of a slerp.
_THREE_BLENDS_ABOVE = 0.9995
# Blender merges keys within a hundredth of a frame. This keeps them apart above 20 fps.
_BLENDER_GAP = 0.0005


@dataclass(frozen=True)
class Players:
    """The ways in which keys must hold their allowance, and the least seconds between them."""

    interpolators: tuple[Interpolator, ...] = (Keys.play,)
    gap: float = SHORTEST_GAP


def players_of(channel: Channel, for_blender: bool) -> Players:
    """The players that a glTF channel must suit.

    Blender interpolates each number on its own, even a quaternion's, and zooms by focal length.
    """
    interpolators: tuple[Interpolator, ...] = (
        _as_three_js if channel == "rotation" else Keys.play,
    )
    if for_blender and channel in ("rotation", "field_of_view"):
        interpolators += (Keys.play if channel == "rotation" else _by_focal_length,)
    return Players(interpolators, least_gap(for_blender))


def least_gap(for_blender: bool) -> float:
    """The least time between two keys, in seconds."""
    return _BLENDER_GAP if for_blender else SHORTEST_GAP


def _as_three_js(keys: Keys, times: Array) -> Array:
    return keys.play(times, _THREE_BLENDS_ABOVE)


def _by_focal_length(keys: Keys, times: Array) -> Array:
    lenses = replace(keys, values=1 / np.tan(keys.values / 2))
    return 2 * np.arctan2(1, lenses.play(times))
