"""The speed graph: relative speeds through the time spent moving."""

import numpy as np

from ..curves.monotone_curve import MonotoneCurve
from ..curves.spline import Spline
from .settings import SpeedPoint


def distance_graph(points: tuple[SpeedPoint, ...]) -> MonotoneCurve:
    """Relative distance against progress. `auto` joins the speeds, so none overshoots."""
    places, speeds = np.array(points).T
    graph = Spline.through(places, speeds)
    return MonotoneCurve.integral(places, graph.values[:-1] + graph.segments.offsets()[..., 0])
