"""What a camera has besides its pose and its field of view."""

from dataclasses import dataclass
from typing import Literal, get_args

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
    """A camera's picture size, projection and clipping planes, and the way that it looks."""

    width: float = 1920.0  # in pixels; for an orthographic camera, in metres
    height: float = 1080.0
    looks: Looks = "-z"
    projection: Projection = "perspective"
    near: float = 0.01
    far: float | None = None

    def __post_init__(self) -> None:
        for name in ("width", "height", "near", "far"):
            if name != "far" or self.far is not None:
                object.__setattr__(self, name, number(getattr(self, name), f"a camera's {name}"))
        if min(self.width, self.height) <= 0 or self.near < 0:
            raise WeldlineError("a camera's width and height must be more than zero")
        for name, choices in (("looks", Looks), ("projection", Projection)):
            if str(getattr(self, name)) not in get_args(choices):
                raise WeldlineError(f"{name} must be one of {', '.join(get_args(choices))}")

    @property
    def aspect(self) -> float:
        """The picture's width over its height."""
        return self.width / self.height

    @property
    def to_graphics(self) -> Array:
        """Multiplied on the right, it turns this camera's rotation into one that looks along -Z."""
        return _TO_GRAPHICS[self.looks]
