"""The rows of the timeline that belong to the scene as a whole."""

from .cut_lane import CutLane
from .lane import Lane
from .marker_lane import MarkerLane
from .sound_lane import SoundLane

# From the top down.
LANES: tuple[type[Lane], ...] = (MarkerLane, CutLane, SoundLane)
