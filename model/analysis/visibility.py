"""Whether a problem is large enough to be seen. The window folds the others away."""

from math import factorial, radians

import numpy as np

from ..curves.track import Track
from ..evaluation.scene import Scene
from ..scene.channels import CHANNELS
from .problem import Problem, ProblemType

# A jolt is seen by how far the motion strays, in about the time that an eye takes to follow it.
_REACTION = 0.25  # seconds
_LEAST_KINK, _LEAST_TURN = radians(0.5), radians(0.05)  # the latter is a pixel of an HD picture
_LEAST_SHARE = 1 / 2000  # of the extent of a track, which is a pixel when that fills the picture


def is_visible(problem: Problem, scene: Scene) -> bool:
    """Whether it moves the picture by a pixel or so. An excess over a limit always counts."""
    name, channel = problem.track
    if problem.limit or problem.other or name not in scene:
        return True
    if problem.type == ProblemType.KINK:
        return problem.size >= _LEAST_KINK
    strays = problem.size * _REACTION**problem.order / factorial(problem.order)
    if CHANNELS[channel].unit == "rad":
        return strays >= _LEAST_TURN
    track = scene[name].track(channel)
    # A long path is never seen whole and close at once, so its extent counts for a metre at most.
    return strays >= _LEAST_SHARE * (min(track.cached(_extent), 1.0) if track else 1.0)


def _extent(track: Track) -> float:
    return float(np.ptp(track.values, axis=0).max())
