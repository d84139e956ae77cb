"""Crazyflie trajectories: a row for each polynomial piece of x, y, z and yaw.

A row has the piece's duration, and then eight coefficients for each of the four, constant first, in
the seconds since the piece began.
"""

import re
from dataclasses import replace
from math import comb, perm

import numpy as np
from numpy.polynomial.polynomial import polyder, polyval

from ...analysis.continuity import Smoothness
from ...analysis.joints import joints_of
from ...analysis.problem_search import find_excesses
from ...arrays import LARGEST, Array, group_ranks, lengths, running_total
from ...curves.least_snap import DEGREE
from ...curves.modes import Mode
from ...curves.spline import Spline
from ...curves.spline_edits import with_control_points
from ...curves.track import OUT
from ...errors import WeldlineError
from ...evaluation.scene import Scene
from ...rotation import quaternion
from ...rotation.spline import QuaternionSpline
from ...scene.capacity import MOST_FLIGHT_PIECES, check_size
from ...scene.objects import SceneObject, TrackId
from ...timing.settings import Limits
from ..exchange import Routine, Source, Target
from ..export_report import loss_notes, pose_error_text
from ..export_selection import single_object
from ..tables import rows
from ..text import decoded, opening
from .axes import turn_to_z_up
from .number_rows import number_rows
from .pieces import Pieces, fitted_pieces

_POWERS = np.arange(DEGREE + 1)
_HEADER = ["duration", *(f"{part}^{power}" for part in ("x", "y", "z", "yaw") for power in _POWERS)]
_POINTS_FROM_POWERS = np.array([[comb(i, k) / comb(DEGREE, k) for k in _POWERS] for i in _POWERS])
_MOST_READ, _MOST_JUMPS = 100_000, 100
_MOST_YAW_KEYS = 32  # in each piece
_STEP_SECONDS = 1e-8
_YAW_ERROR = 1e-8  # radians, that quintic keys may leave
_DECIMALS = 6  # as most programs write them
_ROUNDING = 1e-3  # With so few, a smaller jump in metres or radians is not meant.


def recognises(source: Source) -> bool:
    """Whether a table's header starts with a duration and a coefficient."""
    return bool(re.match(r'(?i)[\s#"]*duration[\s"]*[,;\t][\s"]*x\^0', opening(source.data)))


def read(source: Source) -> Scene:
    """Read a trajectory as one path of degree 7, with a rotation about +Z if it has any yaw."""
    lines = decoded(source.data).strip().splitlines()
    check_size(len(lines) - 1, _MOST_READ, "pieces")
    what = "a Crazyflie trajectory has a duration and 32 polynomial coefficients in each row"
    table = number_rows(lines, (len(_HEADER),), what)
    durations = table[:, 0]
    if not 0 < durations.min() <= durations.max() < LARGEST ** (1 / DEGREE):
        raise WeldlineError("each piece's duration must be more than zero, and under five hours")
    scaled = table[:, 1:].reshape(-1, 4, DEGREE + 1) * durations[:, None, None] ** _POWERS
    points = _POINTS_FROM_POWERS @ scaled.mT
    gaps = points[1:, 0] - points[:-1, -1]
    turns = np.round(gaps[:, 3] / (2 * np.pi)) * 2 * np.pi
    gaps[:, 3] -= turns
    points[1:, :, 3] -= turns.cumsum()[:, None]
    if np.array_equal(table, table.round(_DECIMALS)):
        _mend_rounded_rates(points, durations)
    times = running_total(durations)
    path, yaw = (
        _joined(times, points[..., part], gaps[:, part]) for part in (np.s_[:3], np.s_[3:])
    )
    if (jump := lengths(gaps[:, :3]).max(initial=0)) > _ROUNDING:
        source.notes.append(f"Its pieces do not all meet: it jumps by up to {jump:.3g} m.")
    rotation = _rotation(yaw) if points[..., 3].any() else None
    return Scene((SceneObject(source.object_name, path, rotation),), up=source.options.up or "+z")


def _mend_rounded_rates(points: Array, durations: Array) -> None:
    """Make each piece end with the next one's rates, where rounding explains the difference."""
    for order in 1, 2:
        scales = perm(DEGREE, order) / durations**order
        rates = np.diff(points, order, axis=1) * scales[:, None, None]
        jumps = np.append(rates[1:, 0], 0 * rates[:1, 0], axis=0) - rates[:, -1]
        # Each coefficient may be off by a last digit, and so may the duration.
        weights = polyval(durations, polyder(np.ones(DEGREE + 1), order))
        blur = 10.0**-_DECIMALS * (weights + order + np.abs(rates).max(axis=(1, 2)))
        shifts = jumps * (np.abs(jumps) <= blur[:, None]) * (-1) ** order / scales[:, None]
        shifts[np.abs(shifts) > _ROUNDING / 4] = 0.0  # Rounding could hide much in a long piece.
        # A velocity moves the third point twice as far, so that the acceleration stays.
        points[:, -2] += shifts * (order == 1)
        points[:, -3] += shifts * (3 - order)


def _joined(times: Array, points: Array, gaps: Array) -> Spline:
    """Bezier pieces as one spline. A true gap between two becomes a step, in a very short time."""
    jumps = np.flatnonzero(lengths(gaps) > _ROUNDING)
    check_size(len(jumps), _MOST_JUMPS, "jumps")
    # Moving the last three points closes a gap of rounding, and keeps the rates at the ends.
    points = points.copy()
    points[:-1, -3:] += (gaps * (lengths(gaps) <= _ROUNDING)[:, None])[:, None]
    held = np.insert(points, jumps + 1, points[jumps, -1:], axis=0)
    times = np.insert(times, jumps + 1, times[jumps + 1] - _STEP_SECONDS)
    spline = Spline.bezier(np.vstack([*held[:, :-1], held[-1, -1]]), DEGREE, times)
    steps = jumps + np.arange(1, len(jumps) + 1)
    spline = spline.updated(steps + 1, velocities=spline.velocities[steps + 1, OUT, None])
    spline = spline.updated(steps, modes=Mode.STEP, velocities=np.nan, inner=np.nan)
    for segment in (steps - 1).tolist():
        spline = with_control_points(spline, segment, held[segment])
    return spline


def _rotation(yaw: Spline) -> QuaternionSpline:
    """Turns about +Z, with enough quintic keys to follow a yaw of degree 7."""
    starts, ends = yaw.times[:-1], yaw.times[1:]
    sixth = np.maximum(np.abs(yaw(starts, 6)), np.abs(yaw(ends, 6, "left")))[:, 0]
    # The error of a quintic Hermite piece is at most its length to the sixth, times this.
    counts = np.ceil(yaw.durations * (sixth / 46080 / _YAW_ERROR) ** (1 / 6))
    counts = counts.clip(1, _MOST_YAW_KEYS).astype(np.intp)
    pieces, ranks = group_ranks(counts)
    # A rotation key has one rate, so a jump in it takes a second key just before.
    jumps = [np.abs(yaw(ends, k) - yaw(ends, k, "left"))[:, 0] > _ROUNDING for k in (1, 2)]
    before = (ends - 1e-5 * yaw.durations)[(jumps[0] | jumps[1]) & ~yaw.holds]
    times = np.union1d(
        starts[pieces] + (yaw.durations / counts)[pieces] * ranks, [*before, ends[-1]]
    )
    turns, rate, gain = (yaw(times, order) * (0, 0, 1) for order in range(3))
    keys = QuaternionSpline.turning(
        times, quaternion.from_turn(turns[0]), np.diff(turns, axis=0), "c2"
    )
    keys = replace(keys, velocities=np.stack([rate, rate], axis=1), accelerations=gain)
    steps = np.flatnonzero(np.isin(times, starts[yaw.holds]))
    return keys.updated(steps, modes=Mode.STEP, velocities=np.nan)


def write(target: Target) -> bytes:
    """One object's position and yaw, in pieces that fit the drone's memory and keep its limits."""
    scene, obj, options = target.scene, single_object(target), target.options
    axes = turn_to_z_up(target)
    if scene.duration <= 0:
        raise WeldlineError("nothing moves, so there is no trajectory")
    if broken := [
        each.limit.title for each in find_excesses(scene, [obj.name], Limits()) if each.limit
    ]:
        raise WeldlineError(
            f"{obj.name!r} breaks its limit on {broken[0]}; retime it to its limits"
        )
    paths = (joints_of(scene, TrackId(each.name, "position")) for each in scene.ancestry(obj.name))
    if any(joints and joints.worst == Smoothness.GAP for joints in paths):
        raise WeldlineError(f"{obj.name!r} jumps, which no drone can; `check` lists where")
    span, tolerances = (scene.start, scene.stop), (options.tolerance, options.angle_tolerance)
    pieces = fitted_pieces(scene.played(obj.name), axes, span, *tolerances)
    if (error := pieces.distances.max()) > options.tolerance:
        raise WeldlineError(
            f"the {MOST_FLIGHT_PIECES} pieces that a Crazyflie holds would be off by "
            f"{1000 * error:.3g} mm. Plan up to 30 waypoints with retime --choose-times, write it "
            f"in parts with --range, or accept that with --tolerance {1.1 * error:.2g}"
        )
    stretch = _stretch_for_limits(target, obj, pieces)
    errors = pose_error_text(error, pieces.angles.max())
    count = f"{len(pieces.points)} of {MOST_FLIGHT_PIECES} pieces"
    report = f"{count}. Position and yaw are within {errors}."
    exact = pieces.angles.max() <= options.angle_tolerance
    target.notes.append(Routine(report) if exact else report)
    target.notes.extend(loss_notes(scene, {obj.name: ("position", "rotation")}))
    return _text(pieces, stretch)


def _text(pieces: Pieces, stretch: float) -> bytes:
    durations, firsts = np.diff(pieces.knots) * stretch, pieces.points[:, :1]
    powers = np.linalg.inv(_POINTS_FROM_POWERS) @ (pieces.points - firsts)
    powers[:, :1] = firsts
    coefficients = (powers.mT / durations[:, None, None] ** _POWERS).reshape(len(durations), -1)
    return rows.lines(np.c_[durations, coefficients], header=",".join(_HEADER) + "\n")


def _stretch_for_limits(target: Target, obj: SceneObject, pieces: Pieces) -> float:
    """How many times as long the pieces must last, for the file itself to keep the limits."""
    if not obj.limits.given:
        return 1.0
    (flown,) = read(Source(_text(pieces, 1.0), target.path))
    # Only the peaks count: a range may start in motion, as the scene's own verdict allowed.
    over = find_excesses(Scene((flown,)), None, obj.limits)
    needed = [(x.size / x.limit.most) ** (1 / x.limit.order) for x in over if x.limit]
    if (stretch := max(filter(np.isfinite, needed), default=1.0)) == 1:
        return 1.0
    if len(target.scene.in_step_with(obj.name)) > 1:
        raise WeldlineError(
            f"the pieces of {obj.name!r} would pass its limits, and slowing it alone would put it "
            f"out of step. Slow them all first, with retime --scale {stretch + 0.02:.2f}"
        )
    target.notes.append(f"It is slowed by {stretch - 1:.2%}, so that its pieces keep its limits.")
    return float(stretch)
