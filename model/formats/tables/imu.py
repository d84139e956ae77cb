"""What an ideal IMU on an object would read, in the layout of EuRoC's imu0/data.csv."""

from dataclasses import replace

import numpy as np

from ...arrays import Array, cross, lengths, number, vector
from ...curves.blocks import BLOCK, in_blocks
from ...evaluation.scene import Scene
from ...rotation import quaternion
from ...rotation.spline import QuaternionSpline
from ...runtime.jobs import stop_if_cancelled
from ..exchange import Routine, Target
from ..export_report import pose_error_text
from ..export_selection import single_object
from ..text import counted
from . import rows
from .sampled_motion import with_stamps

_USUAL_RATE = 200.0  # that of the data set
_NAMES = [f"w_RS_S_{axis} [rad s^-1]" for axis in "xyz"]
_NAMES += [f"a_RS_S_{axis} [m s^-2]" for axis in "xyz"]
# A drift in metres or radians that is more than a sampled smooth motion usually leaves.
_NOTABLE_DRIFT = 0.01


def write(target: Target) -> bytes:
    """Angular velocity and specific force, both in the object's own axes."""
    options = target.options
    if options.fps is None and options.times is None:
        options = replace(options, fps=_USUAL_RATE)
    motion = with_stamps(replace(target, options=options), single_object(target))
    scene, name = rows.rates_scene(motion.scene, motion.name), motion.name
    target.notes.extend(rows.estimate_notes(motion.scene, [name]))
    offset = vector(options.sensor_offset, 3, "the sensor's offset")
    gravity = -number(options.gravity, "gravity") * scene.up_vector
    states = in_blocks(lambda times: _sensor_states(scene, name, times, offset), motion.times)
    positions, rotations, velocities, accelerations, rates = np.split(states, [3, 7, 10, 13], 1)
    rates = quaternion.unrotate(rotations, rates)
    forces = quaternion.unrotate(rotations, accelerations - gravity)
    text = f"Wrote {counted(len(states), 'reading')} of {name!r}, in its own axes."
    target.notes.append(
        Routine(
            f"{text} The sensor starts at {_listed(positions[0])} m, moving at "
            f"{_listed(velocities[0])} m/s, with the quaternion {_listed(rotations[0])}. "
            f"Gravity is {_listed(gravity)} m/s²."
        )
    )
    if len(states) > 1:
        moved, turned = _integrated(motion.times, rates, forces, rotations[0], gravity)
        moved += positions[0] + np.outer(motion.times - motion.times[0], velocities[0])
        drift = lengths(moved - positions).max(), quaternion.angle_between(turned, rotations).max()
        text = f"Integrated from there, the worst error is {pose_error_text(*drift)}."
        advice = "Readings miss jolts and quick changes: smooth the motion, or raise the rate."
        target.notes.append(f"{text} {advice}" if max(drift) > _NOTABLE_DRIFT else Routine(text))
    table = np.column_stack([motion.times, rates, forces])
    header = ",".join(["#timestamp [ns]", *_NAMES]) + "\n"
    return rows.lines(table, ",", motion.nanoseconds(), header)


def _sensor_states(scene: Scene, name: str, times: Array, offset: Array) -> Array:
    """The sensor's position, rotation, velocity, acceleration and angular velocity in the world."""
    motion = scene.motion(name, times, order=2)
    (position, velocity, acceleration), (rotation, rate, alpha) = motion.linear, motion.angular
    arm = quaternion.rotate(rotation, offset)
    swing = cross(rate, arm)
    acceleration = acceleration + cross(alpha, arm) + cross(rate, swing)
    return np.hstack([position + arm, rotation, velocity + swing, acceleration, rate])


def _integrated(
    times: Array, rates: Array, forces: Array, start: Array, gravity: Array
) -> tuple[Array, Array]:
    """Strapdown integration from rest at the origin, to fourth order.

    Each step's turn is the integral of a cubic through the rates, with Bortz's coning term.
    """
    turns = _step_integrals(times, rates)
    turns += cross(rates[:-1], rates[1:]) * np.diff(times)[:, None] ** 2 / 12
    rotations = QuaternionSpline.turning(times, start, turns, "linear").values
    accelerations = quaternion.rotate(rotations, forces) + gravity
    return _integral(times, _integral(times, accelerations)), rotations


def _integral(times: Array, values: Array) -> Array:
    """The integral from the first time to each time."""
    return np.vstack([np.zeros(3), _step_integrals(times, values).cumsum(axis=0)])


def _step_integrals(times: Array, values: Array) -> Array:
    """The integral from each time to the next, of a cubic spline through the values.

    It goes a block at a time, because one long call of SciPy would keep the window waiting.
    """
    from scipy.interpolate import CubicSpline

    found = []
    for steps in np.array_split(np.arange(len(times) - 1), len(times) // BLOCK + 1):
        stop_if_cancelled()
        part = slice(steps[0], steps[-1] + 2)
        integral = CubicSpline(times[part], values[part]).antiderivative()
        found.append(np.diff(integral(times[part]), axis=0))
    return np.concatenate(found)


def _listed(values: Array) -> str:
    return f"({', '.join(f'{each:.9g}' for each in values.round(12) + 0.0)})"
