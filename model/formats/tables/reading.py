"""A table of poses as a scene."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np

from ...arrays import Array, Indices
from ...errors import WeldlineError
from ...evaluation.scene import Scene
from ...evaluation.stamps import with_origin
from ...rotation import quaternion
from ...rotation.euler import from_euler
from ...scene.capacity import MOST_OBJECTS, check_size
from ...scene.names import unique_names
from ...scene.objects import Rest, SceneObject
from ..exchange import Source
from ..text import shown
from . import cells, geographic, poses, remarks
from .clock import Clock, clocks_of
from .columns import Body
from .dialects import Dialect
from .grid import source_grid
from .headings import heading
from .labels import numbered
from .poses import Poses
from .reader import TableReader
from .roles import (
    ANGLE_UNITS,
    ANGLES,
    GLOBE,
    LENGTH_UNITS,
    POSE,
    POSITION,
    QUATERNION,
    USUAL_EULER_ORDER,
)
from .row_kinds import are_samples
from .scale_and_lens import with_scale_and_lens

_MOST_NOTES = 10  # on single objects, of which a table may have thousands


def read_table(source: Source, dialect: Dialect | None = None) -> Scene:
    """Read a table in the dialect of a format, or else in the one that it shows."""
    reader = TableReader.of(source_grid(source), source.options, dialect)
    clocks, dialect = clocks_of(reader), reader.dialect
    remarks.on_columns(reader)
    notes: list[str] = []
    found, origin, stamped = _timed_poses(reader, clocks, notes)
    place_on_earth = None
    if reader.is_geographic:
        found, place_on_earth = geographic.in_metres(found, reader.notes)
    named = [each for owner in found for each in _objects_of(reader, owner, found[owner])]
    camera: dict[str, Any] = {}
    if dialect.lens:
        rest = Rest(field_of_view=(dialect.field_of_view,))
        camera = {"kind": "camera", "lens": dialect.lens, "rest": rest}
    objects, rates = list[SceneObject](), list[float]()
    names = unique_names(name or source.object_name for name, _, _ in named)
    for name, (_, owner, own) in zip(names, named, strict=True):
        clock, body, own_notes = clocks[owner], reader.bodies[owner], list[str]()
        if "id" in body and not clock.columns:
            own = replace(own, times=np.arange(len(own.rows)) / clock.rate)
        # Finding a line means reading the file again, which is too slow for each of many objects.
        place = (lambda row: f"row {row + 1}") if len(notes) > _MOST_NOTES else reader.grid.place
        own = poses.in_order(own, place, own_notes)
        sampled = dialect.is_known or stamped or are_samples(own, "t" in body)
        recording = source.options.is_recording(sampled)
        if recording:
            poses.remark_on(own, own_notes)
            rates.append(poses.rate_of(own.times))
        else:
            own_notes += remarks.on_long_turns(reader, body, own.rows)
        notes += _about(name, own_notes) if len(names) > 1 else own_notes
        parent = _parent(reader, body, own.rows, names)
        obj = own.as_object(name, recording, parent=parent, **camera)
        objects.append(with_scale_and_lens(obj, reader, body, own, recording))
    clock = next(iter(clocks.values()))
    fps = max(rates, default=poses.USUAL_FPS) if "t" in clock.columns else clock.rate
    source.notes.extend([*dict.fromkeys(reader.notes), *notes[:_MOST_NOTES]])
    if len(notes) > _MOST_NOTES:
        source.notes.append(f"There are {len(notes) - _MOST_NOTES:,} more such notes.")
    guess = reader.up != "+z" and not reader.setting("up", None)
    scene = Scene(
        tuple(objects), up=reader.up, up_is_guess=guess, fps=fps, geo_origin=place_on_earth
    )
    return with_origin(scene, origin)


def _about(name: str, notes: list[str]) -> list[str]:
    return [f"{shown(name)}: {note}" for note in notes]


def _timed_poses(
    reader: TableReader, clocks: dict[str, Clock], notes: list[str]
) -> tuple[dict[str, Poses], Decimal, bool]:
    """The poses of each owner, the stamp of their time zero, and whether the rows had stamps."""
    found = {}
    for owner, body in reader.bodies.items():
        own_notes: list[str] = []
        if (own := _poses(reader, body, own_notes, quiet=len(notes) > _MOST_NOTES)) is not None:
            found[owner] = own
        else:
            reader.notes.append(f"Left out {shown(owner)}, which never has a pose.")
        notes += _about(owner, own_notes) if len(reader.bodies) > 1 else own_notes
    if not found:
        raise WeldlineError("every pose is empty or NaN")
    readings = {}
    for clock in dict.fromkeys(clocks[owner] for owner in found):
        used = [own.rows for owner, own in found.items() if clocks[owner] is clock]
        rows = used[0] if len(used) == 1 else np.unique(np.concatenate(used))
        readings[clock] = (rows, *clock.times(rows))
    origin = min(start for _, _, start in readings.values())
    for owner, own in found.items():
        rows, times, start = readings[clocks[owner]]
        times = times if rows is own.rows else times[np.searchsorted(rows, own.rows)]
        found[owner] = replace(own, times=times + float(start - origin))
    return found, origin, bool(origin) and "start" not in reader.statements


def _poses(reader: TableReader, body: Body, notes: list[str], quiet: bool) -> Poses | None:
    """One owner's poses in metres and quaternions, not yet timed. None if it has none."""
    grid = reader.grid
    factors = {n: LENGTH_UNITS[unit] for n, unit in reader.length_units.items()}
    factors |= {n: ANGLE_UNITS[unit] for n, unit in reader.angle_units.items()}
    values = {
        role: poses.scaled(reader.numbers(body[role]), factors.get(body[role], 1.0))
        for role in POSE
        if role in body
    }
    if reader.dialect.gaps:
        values = _without_partial_poses(values)
    if all(np.isnan(column).all() for column in values.values()):
        return None
    places = [body[role] for role in values]
    rows = poses.present_rows(
        np.column_stack(list(values.values())),
        lambda row, n: f"row {row + 1}" if quiet else grid.place(row, places[n]),
        # Where topics take turns in the rows, an empty pose is nothing to report.
        [] if reader.columns.names[0] == "arrival time" and len(reader.bodies) > 1 else notes,
    )

    def gathered(group: Sequence[str]) -> Array:
        zeros = np.zeros(len(rows))
        return np.column_stack([values[role][rows] if role in values else zeros for role in group])

    rotations, order = None, reader.euler_order or USUAL_EULER_ORDER
    if "qw" in values:
        rotations = poses.checked_quaternions(
            gathered(QUATERNION), lambda row: grid.place(int(rows[row])), notes
        )
    elif values.keys() & set(ANGLES):
        # Angles that wrap flip the quaternion's sign, which is no fault of the file.
        rotations = poses.continuous(
            quaternion.from_turn(gathered(ANGLES))
            if order == "vector"
            else from_euler(gathered(["r" + axis for axis in order]), order)
        )
        if "lat" in values and heading(grid.headers[body.get("rz", places[0])]).aircraft:
            rotations = geographic.from_attitudes(rotations)
            notes.append("Read the angles as an aircraft's: its yaw is clockwise from north.")
    axes = (*GLOBE, "z") if "lat" in values else POSITION
    positions = gathered(axes) if values.keys() & set(axes) else None
    return Poses(rows, np.zeros(len(rows)), positions, rotations)


def _without_partial_poses(values: dict[str, Array]) -> dict[str, Array]:
    """Drop a position or a rotation that is never whole, then blank the rows that lack a part."""
    lost = np.zeros(len(next(iter(values.values()))), bool)
    for group in (POSITION, QUATERNION, ANGLES):
        missing = np.any([np.isnan(values[role]) for role in group if role in values], axis=0)
        if missing.all():
            values = {role: column for role, column in values.items() if role not in group}
        else:
            lost |= missing
    return {role: np.where(lost, np.nan, column) for role, column in values.items()}


def _objects_of(reader: TableReader, owner: str, whole: Poses) -> Iterator[tuple[str, str, Poses]]:
    """The name, owner and poses of each value of the id column, in order of first appearance."""
    if (column := reader.bodies[owner].get("id")) is None:
        yield owner, owner, whole
        return
    ids = np.array(reader.texts[column].split(cells.JOINT), object)[whole.rows].tolist()
    distinct, codes = numbered(ids)
    names, merged = numbered([cells.name_in(cell) for cell in distinct])
    check_size(len(names), MOST_OBJECTS, "objects")
    codes = merged[codes]
    if "" in names:
        row = int(whole.rows[(codes == names.index("")).argmax()])
        raise WeldlineError(f"{reader.grid.place(row, column)}: the id is empty")
    spellings: dict[str, str] = {}
    parts = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])
    for name, rows in zip(names, parts, strict=True):
        bare = unicodedata.normalize("NFKC", name).casefold().strip(".")
        if (first := spellings.setdefault(bare, name)) != name:
            reader.notes.append(
                f"{shown(first)} and {shown(name)} look alike, but are two objects."
            )
        yield name, owner, whole.taken(rows)


def _parent(reader: TableReader, body: Body, rows: Indices, names: list[str]) -> str | None:
    """The frame that an object's poses are in, if that is another object of the table."""
    if "parent" not in body:
        return None
    row = int(rows[0])
    name = cells.name_in(reader.texts[body["parent"]].split(cells.JOINT, row + 1)[row])
    return name if name in names else None
