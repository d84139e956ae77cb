"""What a camera has besides its pose and its field of view."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, number, read_only
from ..errors import WeldlineError

Projection = Literal[
    "perspective", "orthographic", "fisheye", "equirectangular", "omnidirectional", "vr180"
]
# Along -Z with +Y up, as in graphics, or along +Z with +Y down, as in computer vision.
Looks = Literal["-z", "+z"]
_TO_GRAPHICS = {"-z": read_only((1, 0, 0, 0)), "+z": read_only((0, 1, 0, 0))}


@dataclass(frozen=True)
class Lens:
    """A camera's picture, sensor, projection and clipping planes, and the way that it looks."""

    width: float = 1920.0  # in pixels; for an orthographic camera, in metres
    height: float = 1080.0
    looks: Looks = "-z"
    projection: Projection = "perspective"
    near: float = 0.01
    far: float | None = None
    sensor_width: float = 36.0  # in millimetres; the picture fills it from side to side

    def __post_init__(self) -> None:
        for name in ("width", "height", "near", "far", "sensor_width"):
            if name != "far" or self.far is not None:
                object.__setattr__(self, name, number(getattr(self, name), f"a camera's {name}"))
        if min(self.width, self.height) <= 0 or self.near < 0:
            raise WeldlineError("a camera's width and height must be more than zero")
        if self.sensor_width <= 0:
            raise WeldlineError("a camera's sensor width must be more than zero")
        for name, choices in (("looks", Looks), ("projection", Projection)):
            if str(getattr(self, name)) not in get_args(choices):
                raise WeldlineError(f"{name} must be one of {', '.join(get_args(choices))}")

    @property
    def aspect(self) -> float:
        """The picture's width over its height."""
        return self.width / self.height

    @property
    def is_curved(self) -> bool:
        """Whether it is a fisheye or a panorama, which bend straight lines."""
        return self.projection not in ("perspective", "orthographic")

    @property
    def sensor_height(self) -> float:
        """The height in millimetres of the part of the sensor that the picture covers."""
        return self.sensor_width / self.aspect

    def focal_length(self, field_of_view: ArrayLike) -> Array:
        """The focal length in millimetres that gives a vertical field of view."""
        return self.sensor_height / 2 / np.tan(np.divide(field_of_view, 2))

    def field_of_view(self, focal_length: ArrayLike) -> Array:
        """The vertical field of view at a focal length in millimetres."""
        return 2 * np.arctan2(self.sensor_height / 2, focal_length)

    @property
    def to_graphics(self) -> Array:
        """Multiplied on the right, it turns this camera's rotation into one that looks along -Z."""
        return _TO_GRAPHICS[self.looks]
