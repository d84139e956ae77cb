"""How a picture is lit, and what lies behind it."""

from dataclasses import dataclass

import numpy as np

from ..model import WeldlineError
from ..model.arrays import number, unit

Colour = tuple[float, float, float, float]  # sRGB and alpha
TRANSPARENT: Colour = (0.0, 0.0, 0.0, 0.0)
# A grey against which white, black and a shadow all show.
BACKDROP: Colour = (180 / 255, 184 / 255, 191 / 255, 1.0)
MOST_STOPS = 10.0
# Towards the key light: to the right, up and front of the world.
KEY_LIGHT = unit(np.array([-0.45, 0.8, 0.4]))


@dataclass(frozen=True)
class Look:
    """The flat look of editing, or the studio's lights with their exposure and their shadows."""

    studio: bool = True
    exposure: float = 0.0  # in stops
    ground: bool = False  # whether objects cast shadows, on one another and on a ground
    background: Colour | None = None  # by default the theme's, or the studio's own backdrop

    def __post_init__(self) -> None:
        if abs(number(self.exposure, "the exposure")) > MOST_STOPS:
            raise WeldlineError(f"the exposure must be within {MOST_STOPS:g} stops of zero")

    @property
    def has_shadows(self) -> bool:
        """Only the studio's lights cast shadows."""
        return self.studio and self.ground


FLAT = Look(studio=False)
