"""How a surface takes the light, in the terms of glTF's metallic-roughness model."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

MapRole = Literal["metallic_roughness", "normal", "occlusion", "emissive"]
Wrap = Literal["repeat", "clamp", "mirror"]


class Sampling(NamedTuple):
    """How a texture goes on beyond its edges, across and down, and whether its pixels are sharp."""

    wraps: tuple[Wrap, Wrap] = ("repeat", "repeat")
    nearest: bool = False


class TextureMap(NamedTuple):
    """A picture of four channels with its top row first, and where each vertex lies on it."""

    pixels: NDArray[np.uint8]
    uvs: NDArray[np.floating]
    sampling: Sampling = Sampling()


@dataclass(frozen=True, eq=False)
class Material:
    """All of a part's material but its base colour. By default it is a matt plastic."""

    metallic: float = 0.0
    roughness: float = 0.7
    emissive: tuple[float, ...] = (0.0, 0.0, 0.0)  # in linear light
    normal_scale: float = 1.0
    occlusion_strength: float = 1.0
    maps: Mapping[MapRole, TextureMap] = field(default_factory=dict)
    sampling: Sampling = field(default=Sampling())  # of the base colour's texture
    cutoff: float | None = None  # if set, what has less alpha is cut out and the rest is opaque
    double_sided: bool = True
    unlit: bool = False
