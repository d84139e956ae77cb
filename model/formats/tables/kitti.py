"""KITTI odometry: the three rows of a camera's [R|t] on each line, and the times elsewhere."""

import os
from dataclasses import replace
from decimal import Decimal
from functools import partial
from pathlib import Path

import numpy as np

from ... import storage
from ...arrays import Array
from ...errors import WeldlineError, within
from ...rotation import quaternion
from ...scene.lens import Lens
from ...scene.objects import Rest
from ...scene.scene import Scene
from ..exchange import ReadOptions, Source, Survey, Target
from ..text import counted
from . import cells, poses, rows
from .grid import Grid, table_text
from .poses import Poses
from .sheet import given_decimal, input_fps
from .writing import only_one, remark_on_up, report, take_of

WIDTH, USUAL_FPS = 12, 10.0
# The left camera of the first sequences, whose focal length is 719 pixels.
_LENS, _REST = Lens(1241, 376, looks="+z"), Rest(field_of_view=(2 * np.arctan(188 / 719),))


def read(source: Source) -> Scene:
    grid = Grid.of(table_text(source.data))
    values = np.column_stack(_numbers(grid, WIDTH, source.options)[1])
    kept = poses.present_rows(values, grid.place, source.notes)
    matrices = values[kept].reshape(-1, 3, 4)
    rotations = poses.rotations_of(matrices[..., :3], lambda row: grid.place(int(kept[row])))
    given = _given_times(source, len(values))
    fps = input_fps(source.options, USUAL_FPS)
    if given is None and source.options.input_fps is None:
        source.notes.append(f"The file has no times, so it plays at {fps:g} fps.")
    times, origin = given or (np.arange(len(values)) / fps, Decimal())
    path = Poses(kept, times[kept], matrices[..., 3], rotations)
    path = poses.in_order(path, grid.place, source.notes.append)
    poses.remark_on(path, source.notes.append)
    camera = path.as_object(source.object_name, True, kind="camera", lens=_LENS, rest=_REST)
    fps = fps if given is None else poses.rate_of(path.times)
    return poses.with_origin(Scene((camera,), up=source.options.up or "-y", fps=fps), origin)


def _numbers(grid: Grid, width: int, options: ReadOptions) -> tuple[list[str], list[Array]]:
    if len(grid.headers) != width:
        found = counted(len(grid.headers), "value")
        raise WeldlineError(f"{grid.place(0)} has {found}, not {width}")
    texts = grid.columns(range(width))
    decimal = given_decimal(options) or cells.decimal_mark(texts, grid.separator)
    texts = [cells.plain(text, decimal) for text in texts]
    return texts, [
        cells.numbers_in(text, partial(grid.place, column=column))
        for column, text in enumerate(texts)
    ]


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
        grid = Grid.of(table_text(storage.read_bytes(file)))
        (text,), (values,) = _numbers(grid, 1, source.options)
        for row in np.flatnonzero(np.isnan(values))[:1].tolist():
            raise WeldlineError(f"{grid.place(row)}: the time is NaN")
    if len(values) != count:
        sizes = f"{counted(len(values), 'time')} for {counted(count, 'pose')}"
        source.notes.append(f"Left out {file.name}, which has {sizes}.")
        return None
    source.notes.append(f"Took the times from {file.name}.")
    return cells.counted_from_first(text, values, 1.0)


def survey(source: Source) -> Survey:
    options = replace(source.options, up=source.options.up or "-y")
    if _times_file(source):
        return Survey(options, ("up",))
    return Survey(replace(options, input_fps=input_fps(options, USUAL_FPS)), ("up", "input_fps"))


def write(target: Target) -> bytes:
    take = replace(take_of(target, only_one(target), USUAL_FPS), looks="+z")
    positions, rotations = take.poses
    matrices = np.concatenate([quaternion.to_matrix(rotations), positions[..., None]], axis=2)
    data = rows.lines(matrices.reshape(-1, WIDTH), " ")
    remark_on_up(target, "-y")
    fps = take.fps or poses.rate_of(take.times)
    if (np.abs(np.diff(take.times) * fps - 1) > 0.5).any():
        target.notes.append(
            f"The file holds no times, and its rows are unevenly spaced, most at {fps:g} fps. "
            "Give a frame rate for even ones."
        )
    elif fps != USUAL_FPS:
        target.notes.append(f"The file holds no times: its rate is {fps:g} fps, not the usual 10.")
    report(target, [take], data, read, ReadOptions(input_fps=fps))
    return data
