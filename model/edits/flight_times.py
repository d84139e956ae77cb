"""Choosing the times of a path's keys, and its shape between them, for the quickest flight."""

from dataclasses import replace

import numpy as np

from ..arrays import Array, Flags, Indices, lengths, running_total
from ..curves.least_snap import DEGREE
from ..curves.modes import Mode
from ..curves.spline import Spline
from ..errors import WeldlineError
from ..evaluation.allowance import Played, needed_slowing
from ..evaluation.scene import Scene
from ..scene.capacity import MOST_FLIGHT_PIECES
from ..scene.objects import SceneObject
from ..timing.quickest_flight import Flight, quickest_flight
from .timing import with_fitting_end
from .track_transforms import invertible_space, with_rates_slowed

MOST_WAYPOINTS = 1000
_SAME_PLACE = 1e-9  # of the path's size; two such keys in a row are a hold
_ROOM = 1 + 5e-5  # for the peaks between a flight's own samples


def choose_times(scene: Scene, name: str) -> Scene:
    """Fly through an object's welds as quickly as its limits allow, from rest to rest.

    The welds get new times and the path between them a new shape, and a leg may gain up to three
    welds. Holds and `rest` welds stay. Other keys move in step, and a timing layer is removed.
    """
    obj = scene[name]
    limits = [each for each in obj.limits.given if not each.turning]
    if (path := obj.position) is None or not np.ptp(path.values, axis=0).any():
        raise WeldlineError(f"{name!r} has no path to choose the times of")
    if not limits:
        raise WeldlineError("set a limit on speed, acceleration or jerk first")
    if len(path) > MOST_WAYPOINTS:
        raise WeldlineError(
            f"{name!r} has {len(path):,} welds, and times are chosen for at most "
            f"{MOST_WAYPOINTS:,}; fit it first"
        )
    matrix = invertible_space(scene, obj.parent, 0.0).matrix
    points = (path.values - path.values[0]) @ matrix.T
    moves = lengths(np.diff(points, axis=0)) > _SAME_PLACE * np.abs(points).max()
    places = np.append(0, moves.cumsum())  # The two keys of a hold are one waypoint.
    resting = (np.bincount(places) > 1) | (np.bincount(places, path.modes == Mode.REST) > 0)
    resting[[0, -1]] = True
    spare = _spare_pieces(scene, obj, path)
    # An aim along a path is one class less smooth than the path.
    riders = (x for x in scene if x is obj or (x.follow and x.follow.target == name))
    steers = any(each.aim and each.aim.follows_path for each in riders)
    flight = quickest_flight(points[np.append(True, moves)], resting, limits, spare, c3=steers)

    def flown(stretch: float) -> Scene:
        plan = flight.slowed(stretch * _ROOM)
        new, welds = _as_path(plan, path, places, resting[places], matrix)
        return scene.with_object(_with_path(obj, path, new, new.times[welds]))

    # What it carries or aims has limits too, if it has no keys to be retimed by.
    limited = [x.name for x in scene if x.limits.given and (x is obj or not x.animated)]
    limited = [each for each in limited if name in scene.needed_by([each])]

    def played(slowing: Array) -> Played:
        world = flown(slowing[0])
        start, stop = world.played(name).span
        span = start, world.last_key_time if len(limited) > 1 else stop
        return Played(None, list(map(world.played, limited)), [{0.0}] * len(limited), span)

    timed = flown(needed_slowing(played)[0])
    alone = sum(each.animated and not each.is_reference for each in scene) == 1
    return with_fitting_end(scene, timed) if alone else timed.grown_from(scene)


def _spare_pieces(scene: Scene, obj: SceneObject, path: Spline) -> int:
    """How many welds may be added. A path that fits a Crazyflie's memory must go on fitting."""
    if len(path) - 1 > MOST_FLIGHT_PIECES:
        return 2 * len(path)
    others = any((each.animated or each.constraints) and each is not obj for each in scene)
    waits = int(path.times[0] > scene.start) + int(others or obj.span[1] > path.times[-1])
    return max(MOST_FLIGHT_PIECES - (len(path) - 1) - waits, 0)


def _as_path(
    flight: Flight, old: Spline, places: Indices, resting: Flags, matrix: Array
) -> tuple[Spline, Indices]:
    """A flight as welds, with the old path's holds put back, and which of them are the old ones."""
    at, to_parent = flight.waypoints[places], np.linalg.inv(matrix)
    holds = np.flatnonzero(np.diff(at) == 0)
    joints = np.insert(flight.joints, at[holds], flight.joints[at[holds]], axis=0) @ to_parent.T
    durations = np.insert(flight.durations, at[holds], old.durations[holds])
    welds = at + np.append(0, (np.diff(at) == 0).cumsum())
    values, modes = joints[:, 0] + old.values[0], np.full(len(joints), Mode.C2)
    values[welds], modes[welds[resting]] = old.values, Mode.REST
    offsets = flight.offsets() @ to_parent.T
    inner = offsets[:, 3:5] - offsets[:, -1:] * np.array([[3], [4]]) / DEGREE
    path = Spline(
        old.times[0] + running_total(durations),
        values,
        modes,
        loop=old.loop,
        velocities=joints[:, [1, 1]],
        accelerations=joints[:, 2],
        inner=np.insert(inner, [*at[holds], len(inner)], np.nan, axis=0),
    )
    return path, welds


def _with_path(obj: SceneObject, old: Spline, new: Spline, arrivals: Array) -> SceneObject:
    """An object on a new path, with each other key as far between two waypoints as it was."""
    factor = float(np.ptp(arrivals) / np.ptp(old.times))
    for channel, track in obj.tracks.items():
        outside = track.times - track.times.clip(old.times[0], old.times[-1])
        times = np.interp(track.times, old.times, arrivals) + outside
        slowed = with_rates_slowed(track, np.arange(len(track)), factor)
        obj = obj.with_track(channel, new if track is old else replace(slowed, times=times))
    return replace(obj, timing=None, stamps=None)
