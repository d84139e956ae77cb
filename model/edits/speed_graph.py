"""Edits to the points of an object's speed graph."""

import numpy as np

from ..arrays import Array, one_index
from ..errors import WeldlineError
from ..evaluation.sampling import EvaluatedObject
from ..evaluation.scene import Scene
from ..timing.constant_rate import distance_graph
from ..timing.settings import FASTEST_SHARE, SLOWEST_SHARE, SpeedPoint, Timing
from .timing import set_timing

_CLOSEST_POINTS = 0.01  # as a share of the moving time
_BISECTIONS = 24  # These find a speed to better than a part in a million.
_LEVEL = (SpeedPoint(0.0, 1.0), SpeedPoint(1.0, 1.0))


def speed_points(scene: Scene, name: str) -> Array:
    """The time and the speed of each point of the speed graph, if one is in use."""
    return speed_points_of(scene.played(name))


def speed_points_of(obj: EvaluatedObject) -> Array:
    """Like `speed_points`, for an object that is already evaluated."""
    timing, warp = obj.authored.timing, obj.warp
    if timing is None or warp is None or warp.shares is None or timing.pace != "constant":
        return np.empty((0, 2))
    places, speeds = np.array(timing.speeds or _LEVEL).T
    cruise = warp.shares.jet(warp.shares.times, 1)[1].max()
    path = warp.path
    length = np.diff(path.distances(path.knots))[~path.still].sum()
    mean = distance_graph(timing.speeds or _LEVEL).levels[-1]
    times = np.where(places > 0, warp.shares.inverse(places), warp.shares.inverse(places, "right"))
    return np.column_stack([warp.in_scene(times), speeds / mean * cruise * length])


def add_speed_point(scene: Scene, name: str, time: float) -> Scene:
    """Add a point on the speed graph at a time, and make the pace constant if it is not."""
    scene = set_timing(scene, name, pace="constant")
    points, place = _points(scene, name), _progress(scene, name, time)
    if min(abs(each.progress - place) for each in points) < _CLOSEST_POINTS:
        raise WeldlineError("there is a point of the speed graph there already")
    speed = float(distance_graph(points).jet(np.array([place]), 1)[1][0])
    return set_timing(scene, name, speeds=sorted([*points, SpeedPoint(place, speed)]))


def move_speed_point(scene: Scene, name: str, index: int, time: float, speed: float) -> Scene:
    """Give a point a time and a speed. The duration stays, so the other points make up for it."""
    points = list(_points(scene, name))
    shown = speed_points(scene, name)
    index = one_index(index, len(shown), "speed point")
    place = points[index].progress
    if 0 < index < len(points) - 1:
        room = (
            points[index - 1].progress + _CLOSEST_POINTS,
            points[index + 1].progress - _CLOSEST_POINTS,
        )
        place = float(np.clip(_progress(scene, name, time), *room))
    unit = shown[index, 1] / points[index].speed * distance_graph(tuple(points)).levels[-1]
    others = np.mean([each.speed for k, each in enumerate(points) if k != index])
    low, high = SLOWEST_SHARE * others, FASTEST_SHARE * others
    # Bisection on the logarithm of its share, since the share also changes the mean speed.
    for _ in range(_BISECTIONS):
        points[index] = SpeedPoint(place, float(np.sqrt(low * high)))
        reached = unit * points[index].speed / distance_graph(tuple(points)).levels[-1]
        low, high = (points[index].speed, high) if reached < speed else (low, points[index].speed)
    return set_timing(scene, name, speeds=points)


def delete_speed_point(scene: Scene, name: str, index: int) -> Scene:
    """Delete a point of the speed graph. An end stays, and takes the speed of its neighbour."""
    points = list(_points(scene, name))
    index = one_index(index, len(points), "speed point")
    if 0 < index < len(points) - 1:
        del points[index]
    else:
        points[index] = points[index]._replace(speed=points[1 if index == 0 else -2].speed)
    return set_timing(
        scene, name, speeds=() if len({each.speed for each in points}) == 1 else points
    )


def _points(scene: Scene, name: str) -> tuple[SpeedPoint, ...]:
    return (scene[name].timing or Timing()).speeds or _LEVEL


def _progress(scene: Scene, name: str, time: float) -> float:
    warp = scene.played(name).warp
    assert warp is not None and warp.shares is not None
    return float(warp.shares(warp.forwards(np.array([time])))[0])
