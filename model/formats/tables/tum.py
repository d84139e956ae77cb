"""TUM RGB-D trajectories: a stamp in seconds, a position, and a quaternion with w last."""

from dataclasses import replace

import numpy as np

from ...evaluation.scene import Scene
from ...scene.lens import Lens
from ..exchange import ReadOptions, Source, Survey, Target
from . import rows
from .dialects import Dialect
from .reading import read_table
from .surveying import survey_table
from .writing import only_one, remark_on_up, report, take_of

# The benchmark's camera has 640 by 480 pixels and a focal length of 525.
TUM = Dialect(
    defaults=ReadOptions(
        columns=("t", "x", "y", "z", "qx", "qy", "qz", "qw"), time_unit="s", up="+z"
    ),
    further_columns=False,
    lens=Lens(640, 480, looks="+z"),
    field_of_view=2 * np.arctan(240 / 525),
)


def read(source: Source) -> Scene:
    """Read a trajectory."""
    return read_table(source, TUM)


def survey(source: Source) -> Survey:
    """How the trajectory would be read."""
    return survey_table(source, TUM)


def write(target: Target) -> bytes:
    take = replace(take_of(target, only_one(target)), looks="+z")
    positions, rotations = take.poses
    table = np.column_stack([take.times, positions, rotations[:, [1, 2, 3, 0]]])
    # evo splits on single spaces, and takes one at the end of a line for a ninth column.
    data = b"# timestamp tx ty tz qx qy qz qw\n" + rows.lines(table, " ", take.stamps())
    remark_on_up(target, "+z")
    report(target, [take], data, read, ReadOptions(time_unit="s"))
    return data
