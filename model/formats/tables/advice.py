"""The likeliest roles for a table whose columns are in doubt, to offer with the question."""

from contextlib import suppress

import numpy as np

from ...arrays import Array
from ..text import QuestionError, ask
from .cells import plain
from .columns import Columns, Roles
from .dates import moment_in
from .headings import heading
from .roles import ANGLES, POSITION, QUATERNION, without

# Degrees on the globe are no lengths.
_GEOGRAPHIC = {"lat", "latitude", "lon", "lng", "long", "longitude"}
_HEIGHTS = {"alt", "altitude", "h", "height", "elevation", "depth", "up"}


def columns_question(
    question: str, roles: Roles, other: Roles = (), when: str = ""
) -> QuestionError:
    """Ask about the columns and suggest `roles`, or else `other` in the case of `when`."""
    example = _listed(roles) or "LIST, which gives a role to each"
    if other:
        example += f" or, {when}, --columns {_listed(other)}"
    error = ask(question, "columns", example)
    error.suggested_columns = roles if any(roles) else ()
    return error


def fault_question(fault: str, columns: Columns, proposed: Roles) -> QuestionError:
    """Ask what the columns hold, suggesting what their names and first values make likeliest."""
    question = f"{fault} What does each column hold?"
    roles = _without_rivals(columns, proposed)
    values = _first_values(columns)
    guessed = [] if set(roles) >= set(QUATERNION) else _quaternion_columns(roles, values)
    if guessed:
        # A recording mostly starts near no rotation, where w is the largest part.
        w_first = np.abs(values[:, guessed[0]]).sum() > np.abs(values[:, guessed[-1]]).sum()
        roles = list(without(roles, (*QUATERNION, *ANGLES)))
        orders = (QUATERNION, (*QUATERNION[1:], "qw"))[:: 1 if w_first else -1]
        roles[guessed[0] : guessed[-1] + 1] = orders[0]
    elif not set(roles) >= set(QUATERNION):
        roles = list(without(roles, QUATERNION))
    _add_time_and_position(roles, columns, values)
    if columns.fault_in(tuple(roles), chosen=True):
        return columns_question(question, ())
    if not guessed:
        return columns_question(question, tuple(roles))
    other = (*roles[: guessed[0]], *orders[1], *roles[guessed[-1] + 1 :])
    return columns_question(
        question, tuple(roles), other, f"if w comes {'last' if w_first else 'first'}"
    )


def _listed(roles: Roles) -> str:
    return ",".join(role or "_" for role in roles).rstrip(",_")


def _without_rivals(columns: Columns, proposed: Roles) -> list[str]:
    """The first position wins, and for each other role the column whose name is most like it."""
    stems = [heading(name).stem for name in columns.names]
    position = next((stems[n] for n, role in enumerate(proposed) if role in POSITION), frozenset())
    winners: dict[tuple[str, str], int] = {}
    for place in sorted(range(len(proposed)), key=lambda n: -len(stems[n] & position)):
        winners.setdefault((columns.owners[place], proposed[place]), place)
    kept = set(winners.values())
    return [role if place in kept else "" for place, role in enumerate(proposed)]


def _first_values(columns: Columns) -> Array:
    values = np.full((len(columns.grid.first_rows), len(columns.names)), np.nan)
    for row, cells in enumerate(columns.grid.first_rows):
        for column, cell in enumerate(cells):
            with suppress(ValueError):
                values[row, column] = float(plain(cell, "comma" if "," in cell else "point"))
    return np.where(np.abs(values) < 1e100, values, np.nan)


def _quaternion_columns(roles: list[str], values: Array) -> list[int]:
    """Four neighbours of unit length. Those after a time and a position are the likeliest."""
    for first in sorted(range(len(roles) - 3), key=lambda n: (n < 3, n == 3)):
        free = set(roles[first : first + 4]) <= {"", *QUATERNION}
        if free and (np.abs((values[:, first : first + 4] ** 2).sum(axis=1) - 1) < 0.01).all():
            return list(range(first, first + 4))
    return []


def _add_time_and_position(roles: list[str], columns: Columns, values: Array) -> None:
    """Find a position and a clock among the numbers that have no role yet."""
    headings = [heading(name) for name in columns.names]
    if any(_GEOGRAPHIC & each.stem for each in headings):
        return
    numeric = np.asarray(~np.isnan(values).all(axis=0))
    free = [n for n, role in enumerate(roles) if numeric[n] and not (role or headings[n].role)]
    missing = [axis for axis in POSITION if axis not in roles]
    # A position mostly stands right before its quaternion.
    turn = next((n for n, role in enumerate(roles) if role in QUATERNION), 0)
    if len(missing) == 3 and {turn - 3, turn - 2, turn - 1} <= set(free):
        roles[turn - 3 : turn], missing = POSITION, []
        free = [n for n in free if not roles[n]]
    if not {"t", "frame"} & set(roles):
        clock = _clock_columns(free if len(free) > len(missing) else [], columns, values)
        for column, role in zip(clock, ("t", "nanosec"), strict=False):
            roles[column] = role
        later = [n for n in free if n > max(clock, default=-1)]
        free = later if len(later) >= len(missing) else [n for n in free if n not in clock]
    if len(missing) < 3:  # Beside an x and a y, a column of another name is seldom the z.
        free = [n for n in free if _HEIGHTS & headings[n].stem]
    if len(missing) < 3 or len(free) >= 2:
        for column, axis in zip(free, missing, strict=False):
            roles[column] = axis


def _clock_columns(free: list[int], columns: Columns, values: Array) -> list[int]:
    """A column of dates, seconds with nanoseconds, or numbers that rise at either end of a row."""
    if dated := [n for n, cell in enumerate(columns.grid.first_rows[0]) if moment_in(cell)]:
        return dated[:1]
    if free[:2] == [0, 1] and not (values[:, :2] % 1).any() and 1e6 < values[:, 1].max() < 1e9:
        return [0, 1]
    steps = np.diff(values, axis=0)
    rising = [n for n in (*free[:2], *free[-1:]) if (steps[:, n] > 0).all()]
    # Row numbers may come first, but the times after them are the better clock.
    counted = len(free) > 4 and rising[:2] == free[:2] and (steps[:, free[0]] == 1).all()
    return rising[1:2] if counted else [n for n in rising if n in (free[0], free[-1])][:1]
