"""Compiles an object's timing layer from its tracks, measured as its parents scale them."""

from dataclasses import replace

import numpy as np

from ..arrays import EPSILON, Array, Flags, lengths
from ..curves import jets
from ..curves.arc_length import travelled
from ..curves.grids import knots_between, subdivided
from ..curves.jets import Jet
from ..curves.knots import Side
from ..curves.track import Track
from ..rotation import rates
from ..rotation.spline import QuaternionSpline
from ..timing.course import Course
from ..timing.fastest import fastest
from ..timing.gauge import Gauge
from ..timing.settings import Pause, Timing
from ..timing.standstills import without_standstills
from ..timing.steady import steady
from ..timing.warp import Warp
from .objects import SceneObject
from .played import Played, counted_from

_MOST_KNOTS = 20_000_000
# Under limits, turning counts as distance too, so that a turn on the spot takes time. All the
# turning together counts for this share of the path's length.
_TURN_SHARE = 0.1
_FAR = 100  # times the length of the motion


def origin_of(holder: SceneObject) -> float:
    """What to count its key times from: zero, unless they are far from it, as clock times are."""
    start, stop = holder.span
    return start if abs(start) > _FAR * (stop - start) else 0.0


def compile_warp(holder: SceneObject, matrix: Array, aimed: Played | None = None) -> Warp | None:
    """`matrix` takes its parent's space to the world.

    `aimed` is itself with its aim, untimed, and with its keys counted from their origin.
    """
    timing = holder.timing
    if timing is None or not timing.enabled or not holder.animated:
        return None
    if not (origin := origin_of(holder)):
        return _compiled(holder, timing, matrix, aimed)
    pauses = tuple(Pause(at - origin, length) for at, length in timing.pauses)
    near = replace(timing, start=None, pauses=pauses)
    warp = _compiled(counted_from(holder, origin), near, matrix, aimed)
    return replace(warp, key_origin=origin, time_origin=timing.start_of(origin))


def _compiled(holder: SceneObject, timing: Timing, matrix: Array, aimed: Played | None) -> Warp:
    start, stop = holder.span
    knots = knots_between(holder.timelines, start, stop, _MOST_KNOTS)
    knots = np.array([start, stop]) if knots is None else knots
    main = next(track for track in holder.tracks.values() if len(track) > 1)
    loop = main.loop and (main.times[0], main.times[-1]) == (start, stop)
    limited = timing.pace == "limits" and bool(holder.limits.given)
    course = (
        _course(holder, matrix, knots, limited)
        if limited or timing.pace == "constant"
        else Course(None, knots)
    )
    if not limited or course.velocities is None:
        paced = steady(course, timing, _kept_holds(holder, timing, course))
        return Warp(course, paced.progress, paced.shares.times, timing.reverse, loop, paced.shares)

    def world_rates(turning: bool, inner: Jet, side: Side) -> Jet:
        source, order = (aimed or holder) if turning else holder, len(inner) - 1
        jet = jets.through(
            source.jet("rotation" if turning else "position", inner[0], order, side), inner
        )
        return rates.angular_rates(jet) if turning else [part @ matrix.T for part in jet[1:]]

    def in_hold(times: Array) -> Flags:
        return (lengths(holder.jet("position", times, 1, "right")[1]) == 0) & _moves(
            holder.position
        )

    holding = in_hold((course.knots[:-1] + course.knots[1:]) / 2)
    steps = [track.times[1:][track.holds] for track in (holder.position, holder.rotation) if track]
    stops = np.concatenate([course.knots[1:-1][holding[:-1] != holding[1:]], *steps])
    if len(aim_grid := _aim_grid(holder, aimed)) and course.standing.any():
        stops, course = np.append(stops, course.standstills), without_standstills(course)
    gauge = Gauge(course, holder.limits.given, world_rates, aim_grid)
    warp = fastest(gauge, timing, stops, in_hold)
    return replace(warp, loop=loop)


def _kept_holds(holder: SceneObject, timing: Timing, course: Course) -> Flags | None:
    """For a course measured by time: the intervals in which no track changes, if they fit."""
    if course.velocities is not None or timing.duration is None or timing.stretch_holds:
        return None
    spans = np.diff(course.knots)
    times = (course.knots[:-1] + spans * np.array([[0.3], [0.6]])).ravel()
    changing = [track(times, 1).any(axis=1).reshape(2, -1) for track in holder.tracks.values()]
    held = ~np.any(changing, axis=(0, 1))
    idle = spans[held].sum() + sum(each.length for each in timing.pauses)
    return held if not held.all() and idle < timing.duration else None


def _aim_grid(holder: SceneObject, aimed: Played | None) -> Array:
    if aimed and aimed.aimer and any(each.turning for each in holder.limits.given):
        return subdivided(aimed.aimer.grid, 4)
    return np.empty(0)


def _moves(track: Track | None) -> bool:
    return track is not None and travelled(track) > 0


def _rates(track: Track, times: Array, order: int, side: Side) -> Jet:
    if isinstance(track, QuaternionSpline):
        return rates.angular_rates(track.jet(times, order, side))
    return [track(times, k + 1, side) for k in range(order)]


def _course(holder: SceneObject, matrix: Array, knots: Array, with_turning: bool) -> Course:
    """By the path's length, or by the angle turned if there is no path."""
    path, spin = holder.position, holder.rotation
    parts, rounding = [], 0.0
    if path is not None and _moves(path):
        parts.append((path, matrix))
        rounding = 16 * EPSILON * np.abs(path.values).max() * np.abs(matrix).max()
    if spin is not None and travelled(spin) > 1e-12 and (with_turning or not parts):
        length = travelled(path) * np.linalg.norm(matrix, 2) if path and parts else 0.0
        weight = _TURN_SHARE * length / travelled(spin) or 1.0
        parts.append((spin, np.eye(3) * weight))  # type: ignore[arg-type]
        rounding += 1e-13 * weight

    def velocities(times: Array, order: int, side: Side) -> Jet:
        found = [
            [part @ scale.T for part in _rates(track, times, order + 1, side)]
            for track, scale in parts
        ]
        return [np.hstack(alike) for alike in zip(*found, strict=True)]

    return Course(velocities if parts and matrix.any() else None, knots, rounding)
