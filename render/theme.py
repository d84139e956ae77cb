"""The colours of the widgets, the plots and the viewport."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..model import Smoothness
from ..model.arrays import Array


class Shape(IntEnum):
    """The marker shader knows these by number."""

    CROSS = 0
    TRIANGLE = 1
    DIAMOND = 2
    SQUARE = 3
    CIRCLE = 4
    RING = 5


@dataclass(frozen=True)
class Theme:
    window: str = "#1b1c20"
    panel: str = "#24262b"
    field: str = "#18191c"
    raised: str = "#31343b"
    border: str = "#3a3d45"
    text: str = "#dfe1e6"
    muted: str = "#979ca8"
    faint: str = "#5f6470"
    accent: str = "#5aa2ff"
    selection: str = "#2b4569"
    error: str = "#ff6b6b"
    viewport: str = "#2b2e35"
    grid: str = "#8b91a0"
    plot: str = "#1d1f23"
    handle: str = "#c5cad6"
    former: str = "#ff9d6e"  # what a proposed change would replace
    camera: str = "#f5d98a"
    velocity: str = "#ffffff"
    acceleration: str = "#ff8ad8"
    axes: tuple[str, str, str] = ("#f2626b", "#84cc52", "#5c9dff")
    # From a gap to C2.
    continuity: tuple[str, ...] = ("#ff5470", "#ff8a4c", "#ffb84d", "#f2e35e", "#4fdcb0")
    # Slow to fast. It gets lighter all the way, so it reads without colour vision.
    ramp: tuple[str, ...] = ("#6a5cf0", "#3f9be0", "#35c9b8", "#a6e06a", "#fff08a")
    # +X, -X, +Y, -Y, +Z, -Z
    faces: tuple[str, ...] = ("#e8606a", "#6fd0d6", "#83c956", "#c986de", "#5c97f2", "#ecc65c")


THEME = Theme()


def shape_of(smoothness: Smoothness) -> Shape:
    """The rougher the weld, the sharper its marker."""
    return Shape(smoothness.value)


def rgba(colour: str, alpha: float = 1.0) -> Array:
    return np.array([*(byte / 255 for byte in bytes.fromhex(colour[1:])), alpha])


def along_ramp(fractions: Array) -> Array:
    stops = np.array([rgba(colour) for colour in THEME.ramp])
    places = np.linspace(0, 1, len(stops))
    return np.stack([np.interp(fractions, places, channel) for channel in stops.T], axis=-1)
