"""The speed graph: relative speeds through the time spent moving."""

import numpy as np

from ..curves.rising import Rising
from ..curves.spline import Spline
from .settings import SpeedPoint


def distance_graph(points: tuple[SpeedPoint, ...]) -> Rising:
    """Relative distance against progress. `auto` joins the speeds, so none overshoots."""
    places, speeds = np.array(points).T
    graph = Spline.through(places, speeds)
    return Rising.integral(places, graph.values[:-1] + graph.segments.offsets()[..., 0])
