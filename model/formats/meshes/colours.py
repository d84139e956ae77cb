"""Colours between sRGB, which Weldline keeps, and linear light, which glTF stores."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...arrays import Array

Pixels = NDArray[np.uint8]


def to_srgb(linear: ArrayLike) -> Array:
    """Apply the sRGB transfer curve along the last axis. A fourth number, alpha, is kept."""
    result = np.clip(np.asarray(linear, np.float64), 0, 1)
    rgb = result[..., :3]
    rgb[...] = np.where(rgb <= 0.0031308, rgb * 12.92, 1 + 1.055 * (rgb ** (1 / 2.4) - 1))
    return result


def to_linear(srgb: ArrayLike) -> Array:
    """Undo the sRGB transfer curve along the last axis. A fourth number, alpha, is kept."""
    result = np.clip(np.asarray(srgb, np.float64), 0, 1)
    rgb = result[..., :3]
    rgb[...] = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return result


def linear_slope(srgb: Array) -> Array:
    """The derivative of `to_linear`, which carries a colour's rate of change across."""
    curved = 2.4 / 1.055 * ((srgb.clip(0, 1) + 0.055) / 1.055) ** 1.4
    return np.where(srgb <= 0.04045, 1 / 12.92, curved)


def to_rgba_bytes(colours: NDArray[Any]) -> Pixels:
    """Rows of four bytes, from rows of three or four fractions. Alpha is opaque by default."""
    result = np.full((len(colours), 4), 255, np.uint8)
    result[:, : colours.shape[1]] = np.round(np.nan_to_num(colours).clip(0, 1) * 255)
    return result


def rescaled_to_rgba_bytes(rows: Array, whole: bool = False) -> Pixels:
    """The same for colours that may run to 1, 255 or 65,535. `whole` numbers never run to 1."""
    highest = np.nan_to_num(rows).max()
    # The margins are for fractions that overshoot, as blended ones do.
    return to_rgba_bytes(rows / (65535 if highest > 256 else 255 if whole or highest > 2 else 1))
