"""Notes on how a table was read: what was left out, and what was taken for what."""

import re
from itertools import groupby

import numpy as np

from ...arrays import Indices
from ..exchange import Routine
from .columns import Body
from .headings import Match, heading
from .reader import TableReader
from .roles import ANGLE_UNITS, ANGLES, GLOBE, POSITION
from .statements import up_column

_PLACE = (*GLOBE, "z")


def on_columns(reader: TableReader) -> None:
    """Add to the reader's notes what was made of names that are not plain, and of the rest."""
    roles, grid, notes = reader.roles, reader.grid, reader.notes
    if reader.dialect.title:
        notes.append(Routine(f"Read it as {reader.dialect.title}, with {reader.up.upper()} up."))
    elif reader.options.columns is None and not reader.dialect.is_known:
        loose = [
            f"{grid.label(n)} as {role}"
            for n, (role, name) in enumerate(zip(roles, grid.headers, strict=True))
            if role
            and name
            and _is_loose(role, name)
            and not (reader.is_geographic and role in _PLACE)
        ]
        if loose:
            notes.append(f"Read {', '.join(loose)}.")
    if left_out := _left_out(reader):
        notes.append(f"Left out column {', '.join(left_out)}.")
    if reader.euler_order is None and len(set(roles) & set(ANGLES)) > 1:
        notes.append("Read the Euler angles as Rz Ry Rx: about the fixed X, then Y, then Z.")
    if reader.is_geographic:
        if "z" not in roles:
            notes.append("No column is a height, so that is zero throughout.")
    elif 0 < len(absent := [axis for axis in POSITION if axis not in roles]) < 3:
        notes.append(f"No column is {' or '.join(absent)}, so that is zero throughout.")


def _is_loose(role: str, name: str) -> bool:
    meaning = heading(name)
    return meaning.match > Match.KNOWN or not meaning.role or (role == "qw" and "0" in name)


def _left_out(reader: TableReader) -> list[str]:
    """The names of the columns with no role, other than those that the user skipped."""
    grid, up = reader.grid, up_column(reader.grid)
    places = [
        n
        for n in range(len(reader.options.columns or ()), len(reader.roles))
        if not reader.roles[n] and (grid.headers[n] or grid.first_cells(n)) and n != (up or [-1])[0]
    ]
    labels = [
        repr(column_title(grid.paths[n])) if "|" in grid.paths[n] else grid.label(n) for n in places
    ]
    names = []
    # A long numbered run, such as the 36 cells of a covariance, is named by its ends.
    for _, group in groupby(
        enumerate(labels), lambda p: (places[p[0]] - p[0], re.sub(r"\d", "", p[1]))
    ):
        run = list(dict.fromkeys(label for _, label in group))
        names += [f"{run[0]} to {run[-1]}"] if len(run) > 8 else run
    return names


def column_title(path: str) -> str:
    """A column's name after its groups, without the serial numbers and captions among them."""
    skipped = re.compile(r"[\dA-F:]*\d[\dA-F:]*|Type|Name|ID|Parent|")
    return " ".join(part for part in path.split("|") if not skipped.fullmatch(part))[:120]


def on_long_turns(reader: TableReader, body: Body, rows: Indices) -> list[str]:
    """Keys at 0 and 360 degrees may mean a turn, or an angle that wraps."""
    notes = []
    for column in (body[role] for role in ANGLES if role in body):
        steps = (
            np.abs(np.diff(reader.numbers(column)[rows])) * ANGLE_UNITS[reader.angle_units[column]]
        )
        if (step := steps.max(initial=0)) > np.pi + 1e-3:
            notes.append(
                f"Column {reader.grid.label(column)} changes by {np.degrees(step):.4g}° between "
                "two rows, which plays the short way round. "
                "To keep such a turn, add rows within it."
            )
    return notes
