"""Where on the Earth a scene lies. Its metres are east, north and up from one point of WGS 84."""

from dataclasses import astuple, dataclass

import numpy as np

from ..arrays import Array, number
from ..errors import WeldlineError


@dataclass(frozen=True)
class GeoOrigin:
    """The place of a scene's (0, 0, 0), in degrees and metres.

    In a scene with +Z up, +X is east and +Y is north. With +Y up, +X is east and -Z is north.
    """

    latitude: float
    longitude: float
    height: float = 0.0

    def __post_init__(self) -> None:
        for name in ("latitude", "longitude", "height"):
            object.__setattr__(self, name, number(getattr(self, name), f"the {name}"))
        check_degrees(np.array([astuple(self)]))

    def __str__(self) -> str:
        north, east = "NS"[self.latitude < 0], "EW"[self.longitude < 0]
        degrees = f"{abs(self.latitude):.7f}° {north}, {abs(self.longitude):.7f}° {east}"
        return f"{degrees}, at a height of {self.height:g} m"

    def to_local(self, places: Array) -> Array:
        """Metres east, north and up, for rows of latitude, longitude and height."""
        from pymap3d import geodetic2enu

        check_degrees(places)
        return np.column_stack(geodetic2enu(*places.T, *astuple(self)))

    def to_geodetic(self, positions: Array) -> Array:
        """Rows of latitude, longitude and height, for metres east, north and up."""
        from pymap3d import enu2geodetic

        return np.column_stack(enu2geodetic(*positions.T, *astuple(self)))

    @property
    def axes(self) -> Array:
        """East, north and up, as the columns of a matrix in the Earth's own axes."""
        from pymap3d import enu2uvw

        return np.array(enu2uvw(*np.eye(3), self.latitude, self.longitude))


def check_degrees(places: Array) -> None:
    """Refuse rows of latitude, longitude and height that are not on the globe."""
    for column, (name, most) in enumerate((("latitude", 90), ("longitude", 360))):
        if len(wrong := places[np.abs(places[:, column]) > most, column]):
            raise WeldlineError(f"a {name} must be in degrees within ±{most}, not {wrong[0]:.12g}")
