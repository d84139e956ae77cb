"""The rows of the timeline that belong to the scene as a whole."""

from .lane import Lane
from .marker_lane import MarkerLane

# From the top down.
LANES: tuple[type[Lane], ...] = (MarkerLane,)
