"""The colours of the widgets, the plots and the viewport."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from enum import IntEnum
from functools import lru_cache
from typing import Any, TypeVar, cast

import numpy as np

from ..model import Smoothness
from ..model.arrays import Array, read_only

Cached = TypeVar("Cached", bound=Callable[..., Any])


class Shape(IntEnum):
    """The shapes of markers. The marker shader knows them by number."""

    CROSS = 0
    TRIANGLE = 1
    DIAMOND = 2
    SQUARE = 3
    CIRCLE = 4
    RING = 5


@dataclass
class Theme:
    """Colours as "#rrggbb" in sRGB. The defaults are those of the dark theme."""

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
    # Slow to fast. Its lightness changes one way, so it reads without colour vision.
    ramp: tuple[str, ...] = ("#6a5cf0", "#3f9be0", "#35c9b8", "#a6e06a", "#fff08a")
    # +X, -X, +Y, -Y, +Z, -Z
    faces: tuple[str, ...] = ("#e8606a", "#6fd0d6", "#83c956", "#c986de", "#5c97f2", "#ecc65c")


DARK = Theme()
LIGHT = Theme(
    window="#d9dbe0",
    panel="#f1f2f4",
    field="#ffffff",
    raised="#dfe2e7",
    border="#c5c9d1",
    text="#1f2329",
    muted="#5b616d",
    faint="#9aa0ab",
    accent="#1d6fe0",
    selection="#c5dcfb",
    error="#cf2e2e",
    viewport="#e4e7ec",
    grid="#4a5160",
    plot="#fcfcfd",
    handle="#4a5160",
    former="#d9651c",
    camera="#9a6a00",
    velocity="#15181d",
    acceleration="#c2288f",
    axes=("#d5313d", "#3f9415", "#2268d8"),
    continuity=("#d81b44", "#e05e14", "#cf8400", "#a89600", "#0b9e73"),
    ramp=("#4a22a8", "#2668d0", "#0f9c94", "#58a82a", "#d99400"),
)
# The one in use. It is changed in place, so read it when drawing and never at import.
THEME = Theme()
_caches: list[Any] = []


def use_theme(theme: Theme) -> None:
    """Make `THEME` hold a theme's colours, and drop whatever was cached with the old ones."""
    for each in fields(Theme):
        setattr(THEME, each.name, getattr(theme, each.name))
    for cache in _caches:
        cache.cache_clear()


def until_theme_changes(cached: Cached) -> Cached:
    """Decorator for a cached function whose results hold colours: a new theme clears it."""
    _caches.append(cached)
    return cached


def latest_drawing(draw: Cached) -> Cached:
    """Decorator: reuse a function's last result, until its arguments or the theme change."""
    return cast(Cached, until_theme_changes(lru_cache(maxsize=1)(draw)))


def shape_of(smoothness: Smoothness) -> Shape:
    """The marker for a weld of some smoothness. The rougher the weld, the sharper its marker."""
    return Shape(smoothness.value)


@lru_cache(maxsize=512)
def rgba(colour: str, alpha: float = 1.0) -> Array:
    """A colour written as "#rrggbb", as four numbers from 0 to 1."""
    return read_only(np.array([*(byte / 255 for byte in bytes.fromhex(colour[1:])), alpha]))


@lru_cache(maxsize=64)
def rgbas(colours: tuple[str, ...]) -> Array:
    """Opaque colours as rows of four numbers from 0 to 1."""
    return read_only(np.array([rgba(colour) for colour in colours]))


def along_ramp(fractions: Array) -> Array:
    """The colour at each fraction of the way from slow to fast."""
    stops = rgbas(THEME.ramp)
    places = np.linspace(0, 1, len(stops))
    return np.stack([np.interp(fractions, places, channel) for channel in stops.T], axis=-1)
