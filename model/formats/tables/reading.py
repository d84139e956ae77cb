"""A table of poses as a scene, or as a survey of how it would be read."""

import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np

from ...arrays import Array, Indices
from ...errors import WeldlineError
from ...rotation.euler import from_euler
from ...scene.capacity import MOST_OBJECTS, check_size
from ...scene.objects import Rest, SceneObject
from ...scene.scene import Scene
from ..exchange import Source
from ..text import shown
from . import cells, poses
from .grid import table_text
from .headings import heading
from .poses import Poses
from .roles import ANGLE_UNITS, EULER, POSITION, QUATERNION, TIME_UNITS
from .sheet import UNITS, Dialect, Sheet, input_fps

_MOST_NOTES = 10
_STAMPED = 1e5  # seconds; a table that starts later than this shows a clock, not a timeline


def read_table(source: Source, dialect: Dialect) -> Scene:
    sheet = Sheet.of(table_text(source.data), source.options, dialect)
    _note_columns(sheet)
    whole, origin = _poses(sheet)
    timed = "t" in sheet.columns
    objects, rates = list[SceneObject](), list[float]()
    camera: dict[str, Any] = {}
    if dialect.lens:
        rest = Rest(field_of_view=(dialect.field_of_view,))
        camera = {"kind": "camera", "lens": dialect.lens, "rest": rest}
    groups = _groups(sheet, whole.rows) if "id" in sheet.columns else {}
    for name, rows in (groups or {source.object_name: np.arange(len(whole.rows))}).items():
        own = whole.taken(rows)
        if groups and not timed and "frame" not in sheet.columns:
            own = replace(own, times=np.arange(len(rows)) / input_fps(source.options))
        note = partial(_note, sheet.notes, f"{shown(name)}: " * (len(groups) > 1))
        # Finding a line means reading the file again, which is too slow for each of many objects.
        quiet = len(sheet.notes) > _MOST_NOTES
        place = (lambda row: f"row {row + 1}") if quiet else sheet.grid.place
        own = poses.in_order(own, place, note)
        recording = bool(dialect.columns or origin) or poses.is_dense(own.times, timed)
        if recording:
            poses.remark_on(own, note)
            rates.append(poses.rate_of(own.times))
        else:
            _note_long_turns(sheet, own.rows, note)
        objects.append(own.as_object(name, recording, **camera))
    source.notes.extend(sheet.notes[:_MOST_NOTES])
    if len(sheet.notes) > _MOST_NOTES:
        source.notes.append(f"There are {len(sheet.notes) - _MOST_NOTES:,} more such notes.")
    fps = max(rates, default=poses.USUAL_FPS) if timed else input_fps(source.options)
    return poses.with_origin(Scene(tuple(objects), up=sheet.up, fps=fps), origin)


def _note(notes: list[str], prefix: str, sentence: str) -> None:
    notes.append(prefix + sentence)


def _note_long_turns(sheet: Sheet, rows: Indices, note: Callable[[str], None]) -> None:
    """Keys at 0 and 360 degrees may mean a turn, or an angle that wraps."""
    for role, unit in sheet.units("angle_unit").items():
        steps = np.abs(np.diff(sheet.values[role][rows])) * ANGLE_UNITS[unit]
        for step in np.flatnonzero(steps > np.pi + 1e-3)[:1].tolist():
            column = sheet.grid.label(sheet.columns.index(role))
            note(
                f"Column {column} changes by {np.degrees(steps[step]):.4g}° between two rows, "
                "which plays the short way round. To keep such a turn, add rows within it."
            )


def _note_columns(sheet: Sheet) -> None:
    """Say what was made of names that are not plain."""
    roles, grid = sheet.columns, sheet.grid
    if sheet.options.columns is not None or sheet.dialect.columns:
        return
    loose, unused = [], []
    for place, (role, name) in enumerate(zip(roles, grid.headers, strict=True)):
        meaning = heading(name)
        if role and name and (meaning.doubt or (role == "qw" and "0" in name)):
            loose.append(f"{grid.label(place)} as {role}")
        elif not role and meaning.role in ("", "w") and cells.is_number(grid.first_rows[0][place]):
            unused.append(grid.label(place))
    if loose:
        sheet.notes.append(f"Read {', '.join(loose)}.")
    if unused:
        more = ", …" * (len(unused) > 8)
        sheet.notes.append(f"Left out the numbers in column {', '.join(unused[:8])}{more}.")


def _poses(sheet: Sheet) -> tuple[Poses, Decimal]:
    grid, columns, values = sheet.grid, sheet.columns, dict(sheet.values)
    for option in ("length_unit", "angle_unit"):
        for role, unit in sheet.units(option).items():
            # Dividing by a thousand is exact where multiplying by a thousandth is not.
            factor = UNITS[option][1][unit]
            whole = (1 / factor).is_integer()
            values[role] = values[role] / (1 / factor) if whole else values[role] * factor
    roles = [role for role in (*POSITION, *QUATERNION, *EULER) if role in columns]
    rows = poses.present_rows(
        np.column_stack([values[role] for role in roles]),
        lambda row, column: grid.place(row, columns.index(roles[column])),
        sheet.notes,
    )

    def gathered(group: Sequence[str]) -> Array:
        zeros = np.zeros(len(rows))
        return np.column_stack([values[role][rows] if role in values else zeros for role in group])

    rotations = None
    if "qw" in roles:
        rotations = poses.checked_quaternions(
            gathered(QUATERNION), lambda row: grid.place(int(rows[row])), sheet.notes
        )
    elif set(roles) & set(EULER):
        order = sheet.euler_order
        rotations = from_euler(gathered(["r" + axis for axis in order]), order)
        # Angles that wrap flip the sign, which is no fault of the file.
        rotations = poses.continuous(rotations)
        if sheet.options.euler_order is None and len(set(roles) & set(EULER)) > 1:
            sheet.notes.append(
                "Read the Euler angles as Rz Ry Rx: about the fixed X, then Y, then Z."
            )
    times, origin = _times(sheet, rows)
    absent = [axis for axis in POSITION if axis not in roles]
    if 0 < len(absent) < 3:
        sheet.notes.append(f"No column is {' or '.join(absent)}, so that is zero throughout.")
    return Poses(rows, times, gathered(POSITION) if len(absent) < 3 else None, rotations), origin


def _times(sheet: Sheet, rows: Indices) -> tuple[Array, Decimal]:
    role = next((role for role in ("t", "frame") if role in sheet.columns), None)
    if role != "t" and sheet.options.input_fps is None:
        sheet.notes.append(f"The table has no times, so it plays at {poses.USUAL_FPS:g} fps.")
    if role is None:
        return rows / input_fps(sheet.options), Decimal()
    values = np.full(len(sheet.values[role]), np.nan)
    values[rows] = sheet.values[role][rows]
    for row in rows[np.isnan(values[rows])][:1].tolist():
        place = sheet.grid.place(row, sheet.columns.index(role))
        raise WeldlineError(f"{place}: the time is empty or NaN")
    if role == "frame":
        return values[rows] / input_fps(sheet.options), Decimal()
    factor, first = TIME_UNITS[sheet.units("time_unit")["t"]], values[rows].min()
    stamped = sheet.dialect.columns or first * factor >= (60 if sheet.clocked else _STAMPED)
    if not (stamped and first):
        return values[rows] * factor if factor >= 1 else values[rows] / round(1 / factor), Decimal()
    times, origin = cells.counted_from_first(sheet.plain("t"), values, factor)
    return times[rows], origin


def _groups(sheet: Sheet, rows: Indices) -> dict[str, Indices]:
    """The poses of each object, in order of first appearance."""
    ids = np.array(sheet.texts["id"].split(cells.JOINT), object)[rows].tolist()
    names = {cell: cells.name_in(cell) for cell in dict.fromkeys(ids)}
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names.values()))}
    check_size(len(numbers), MOST_OBJECTS, "objects")
    codes = np.fromiter(map(numbers.__getitem__, map(names.__getitem__, ids)), np.intp)
    if "" in numbers:
        row = int(rows[(codes == numbers[""]).argmax()])
        raise WeldlineError(f"{sheet.grid.place(row, sheet.columns.index('id'))}: the id is empty")
    spellings: dict[str, str] = {}
    for name in numbers:
        bare = unicodedata.normalize("NFKC", name).casefold().strip(".")
        if (first := spellings.setdefault(bare, name)) != name:
            sheet.notes.append(f"{shown(first)} and {shown(name)} look alike, but are two objects.")
    parts = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    return dict(zip(numbers, parts, strict=True))
