"""KITTI odometry: the three rows of a camera's [R|t] on each line, and the times elsewhere."""

import os
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

import numpy as np

from ... import storage
from ...arrays import Array
from ...curves.blocks import blocks
from ...errors import within
from ...evaluation.scene import Scene
from ...evaluation.stamps import with_origin
from ...rotation import quaternion
from ...scene.lens import Lens
from ...scene.objects import Rest
from ..exchange import ReadOptions, Source, Survey, Target
from ..export_selection import single_object
from ..text import counted
from . import poses, rows
from .clock import Clock
from .dialects import Dialect
from .grid import Grid, opening_grid, source_grid, whole_grid
from .pose_headers import is_bare, names_a_pose
from .poses import Poses
from .reader import TableReader
from .roles import LENGTH_UNITS
from .sampled_motion import evenly_spaced, note_up_axis, recorded_times, report_samples, with_stamps
from .surveying import Surveyor

WIDTH, USUAL_FPS = 12, 10.0
# The left camera of the first sequences, whose focal length is 719 pixels.
_LENS, _REST = Lens(1241, 376, looks="+z"), Rest(field_of_view=(2 * np.arctan(188 / 719),))
# Each number of the matrix counts as a column of the axis whose row it is in.
_MATRIX = Dialect(
    defaults=ReadOptions(columns=tuple("xxxxyyyyzzzz"), up="-y"), further_columns=False
)
_TIMES = Dialect(defaults=ReadOptions(columns=("t",), time_unit="s"), further_columns=False)


def recognises(source: Source) -> bool:
    """Whether a table has twelve bare columns, which neither it nor the user names."""
    named = source.options.columns or names_a_pose(source.parsed_once(opening_grid))
    return is_bare(source, WIDTH) and not named


def read(source: Source) -> Scene:
    """Read the poses, with the times of times.txt if there is one."""
    reader = _reader(source_grid(source), source)
    return _scene_of(reader.all_numbers(), reader, source)


def _scene_of(values: Array, reader: TableReader, source: Source) -> Scene:
    grid = reader.grid
    kept = poses.present_rows(values, grid.place, source.notes)
    matrices = (values if len(kept) == len(values) else values[kept]).reshape(-1, 3, 4)
    rotations = poses.rotations_of(matrices[..., :3], lambda row: grid.place(int(kept[row])))
    positions = poses.scaled(matrices[..., 3], LENGTH_UNITS[_length_unit(reader)])
    given, fps = _given_times(source, len(values)), reader.rate or USUAL_FPS
    if given is None and reader.rate is None:
        source.notes.append(f"The file has no times, so it plays at {fps:g} fps.")
    times, origin = given or (np.arange(len(values)) / fps, Decimal())
    path = Poses(kept, times[kept], positions, rotations)
    path = poses.in_order(path, grid.place, source.notes)
    poses.remark_on(path, source.notes)
    camera = path.as_object(
        source.object_name, source.options.is_recording(), kind="camera", lens=_LENS, rest=_REST
    )
    fps = fps if given is None else poses.rate_of(path.times)
    return with_origin(Scene((camera,), up=reader.up, fps=fps), origin)


def _reader(grid: Grid, source: Source) -> TableReader:
    return TableReader(grid, replace(source.options, columns=None), _MATRIX)


def _length_unit(reader: TableReader) -> str:
    return str(reader.setting("length_unit", LENGTH_UNITS) or "m")


def _times_file(source: Source) -> Path | None:
    """Beside the poses, or where the data set keeps it. A given rate comes first."""
    folder = source.path.parent
    places = (folder.parent / "sequences" / source.path.stem / "times.txt", folder / "times.txt")
    found = (place for place in places if os.path.isfile(place))  # noqa: PTH113 (it never raises)
    return next(found, None) if source.options.input_fps is None else None


def _given_times(source: Source, count: int) -> tuple[Array, Decimal] | None:
    if (file := _times_file(source)) is None:
        return None
    with within(file.name):
        options = ReadOptions(decimal=source.options.decimal)
        reader = TableReader(whole_grid(storage.read_bytes(file), []), options, _TIMES)
        times, origin = Clock(reader, {"t": 0}).times(np.arange(len(reader.numbers(0))))
    if len(times) != count:
        sizes = f"{counted(len(times), 'time')} for {counted(count, 'pose')}"
        source.notes.append(f"Left out {file.name}, which has {sizes}.")
        return None
    source.notes.append(f"Took the times from {file.name}.")
    return times, origin


def survey(source: Source) -> Survey:
    """How the poses would be read."""
    reader = _reader(opening_grid(source.data), source)
    surveyor = Surveyor(reader)
    surveyor.settle("up", lambda: reader.up)
    surveyor.settle("length_unit", lambda: _length_unit(reader))
    surveyor.settle("read_as", lambda: None, always=True)
    surveyor.settle_decimal()
    if not _times_file(source):
        surveyor.settle("input_fps", lambda: reader.rate or USUAL_FPS)
    return replace(surveyor.result(), headers=(), rows=())


def write(target: Target) -> bytes:
    """A recording's own rows, unless a rate is given. Any other motion at that rate or at 10 Hz."""
    scene, obj, given = target.scene, single_object(target), target.options.fps
    if given is not None or (stamps := recorded_times(scene, obj)) is None:
        motion = evenly_spaced(scene, obj, USUAL_FPS if given is None else given)
    elif obj.limits.given:
        # Played evenly, uneven rows would move faster than the recording did.
        motion = evenly_spaced(scene, obj, poses.rate_of(stamps))
    else:
        motion = with_stamps(target, obj)
    motion = replace(motion, looks="+z")
    positions, rotations = motion.poses()
    matrices = np.empty((len(positions), 3, 4))
    for block in blocks(len(positions)):
        matrices[block, :, :3] = quaternion.to_matrix(rotations[block])
    matrices[..., 3] = positions
    data = rows.lines(table := matrices.reshape(-1, WIDTH), " ")
    note_up_axis(target, "-y")
    fps = motion.fps or poses.rate_of(motion.times)
    if motion.fps is None and (np.abs(np.diff(motion.times) * fps - 1) > 0.5).any():
        target.notes.append(
            f"The file holds no times, and its rows are unevenly spaced, most at {fps:g} fps. "
            "Give a frame rate for even ones."
        )
    elif fps != USUAL_FPS:
        target.notes.append(f"The file holds no times: its rate is {fps:g} fps, not the usual 10.")

    def read_back(source: Source) -> Scene:
        # The text has every digit, so parsing it would take long to give this very table.
        return _scene_of(table, _reader(opening_grid(data), source), source)

    report_samples(target, [motion], data, read_back, ReadOptions(input_fps=fps))
    return data
