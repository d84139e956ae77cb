"""TUM RGB-D trajectories: a stamp in seconds, a position, and a quaternion with w last."""

from dataclasses import replace

import numpy as np

from ...evaluation.scene import Scene
from ...scene.lens import Lens
from ..exchange import ReadOptions, Source, Survey, Target
from ..export_selection import single_object
from . import rows
from .dialects import Dialect
from .grid import opening_grid
from .pose_headers import allows_columns, is_bare
from .reading import read_table
from .sampled_motion import note_up_axis, report_samples, with_stamps
from .surveying import survey_table

# The benchmark's camera has 640 by 480 pixels and a focal length of 525.
TUM = Dialect(
    defaults=ReadOptions(
        columns=("t", "x", "y", "z", "qx", "qy", "qz", "qw"), time_unit="s", up="+z"
    ),
    further_columns=False,
    lens=Lens(640, 480, looks="+z"),
    field_of_view=2 * np.arctan(240 / 525),
)


def recognises(source: Source) -> bool:
    """Whether a table has eight bare columns, and no header that gives them another order."""
    columns = TUM.defaults.columns or ()
    return is_bare(source, len(columns)) and allows_columns(
        source.parsed_once(opening_grid), columns
    )


def read(source: Source) -> Scene:
    """Read a trajectory."""
    return read_table(source, TUM)


def survey(source: Source) -> Survey:
    """How the trajectory would be read."""
    return survey_table(source, TUM)


def write(target: Target) -> bytes:
    """One object's world poses, with a camera turned to look along +Z."""
    motion = replace(with_stamps(target, single_object(target)), looks="+z")
    positions, rotations = motion.poses()
    table = np.column_stack([motion.times, positions, rotations[:, [1, 2, 3, 0]]])
    # evo splits on single spaces, and takes one at the end of a line for a ninth column.
    data = rows.lines(table, " ", motion.stamps(), "# timestamp tx ty tz qx qy qz qw\n")
    note_up_axis(target, "+z")
    report_samples(target, [motion], data, read, ReadOptions(time_unit="s"))
    return data
