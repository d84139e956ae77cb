"""EuRoC ground truth: a stamp in nanoseconds, a position, and a quaternion with w first."""

import re
from dataclasses import replace

import numpy as np

from ...curves.blocks import in_blocks
from ...evaluation.scene import Scene
from ..exchange import ReadOptions, Source, Survey, Target
from ..export_selection import single_object
from . import rows
from .dialects import Dialect
from .grid import opening_grid
from .headings import heading
from .pose_headers import allows_columns, names_a_pose
from .reading import read_table
from .sampled_motion import report_samples, with_stamps
from .surveying import survey_table

EUROC = Dialect(
    defaults=ReadOptions(
        columns=("t", "x", "y", "z", "qw", "qx", "qy", "qz"), time_unit="ns", up="+z"
    )
)
_GROUPS = (
    ("p_RS_R", "xyz", "m"),
    ("q_RS", "wxyz", ""),
    ("v_RS_R", "xyz", "m s^-1"),
    ("b_w_RS_S", "xyz", "rad s^-1"),
    ("b_a_RS_S", "xyz", "m s^-2"),
)
_NAMES = [f"{group}_{axis} [{unit}]" for group, axes, unit in _GROUPS for axis in axes]


def recognises(source: Source) -> bool:
    """Whether a table has the data set's header, or its columns with stamps in nanoseconds."""
    grid, columns = source.parsed_once(opening_grid), EUROC.defaults.columns or ()
    if len(grid.headers) < len(columns) or not allows_columns(grid, columns):
        return False
    stamped = bool(re.fullmatch(r"\d{18,19}", grid.first_rows[0][0]))
    if "_rs_" in grid.headers[1].lower():
        return stamped or heading(grid.headers[0]).unit in ("", "ns")
    if any(grid.headers):
        return stamped and grid.commented and names_a_pose(grid)
    return stamped and len(grid.headers) == 1 + len(_NAMES)


def read(source: Source) -> Scene:
    """Read a trajectory."""
    return read_table(source, EUROC)


def survey(source: Source) -> Survey:
    """How the trajectory would be read."""
    return survey_table(source, EUROC)


def write(target: Target) -> bytes:
    """All 17 columns, as some readers need them. The sensor's biases are zero."""
    motion = replace(with_stamps(target, single_object(target)), up="+z")
    smooth = rows.rates_scene(motion.scene, motion.name, turning=False)
    target.notes.extend(rows.estimate_notes(motion.scene, [motion.name]))
    velocities = in_blocks(lambda t: smooth.motion(motion.name, t, 1).linear[1], motion.times)
    biases = np.zeros((len(motion.times), 6))
    table = np.column_stack(
        [motion.times, *motion.poses(), motion.in_file_axes(velocities), biases]
    )
    header = ", ".join(["#timestamp [ns]", *_NAMES]) + "\n"
    data = rows.lines(table, ",", motion.nanoseconds(), header)
    report_samples(target, [motion], data, read, ReadOptions())
    return data
