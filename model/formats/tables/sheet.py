"""How a table is to be read. The options come first, then its header, then its numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np

from ...arrays import Array
from ...errors import WeldlineError
from ...rotation.euler import ORDERS
from ...scene.lens import Lens
from ...scene.scene import UpAxis, check_rate
from ..exchange import ReadOptions
from ..text import ask, counted, shown
from . import cells, units
from .grid import Grid
from .headings import heading, roles_named
from .poses import USUAL_FPS
from .roles import (
    ANGLE_UNITS,
    DECIMAL_MARKS,
    EULER,
    LENGTH_UNITS,
    POSITION,
    ROLES,
    TIME_UNITS,
    USUAL_EULER_ORDER,
    fault_in,
)

UNITS: dict[str, tuple[tuple[str, ...], Mapping[str, float]]] = {
    "length_unit": (POSITION, LENGTH_UNITS),
    "angle_unit": (EULER, ANGLE_UNITS),
    "time_unit": (("t",), TIME_UNITS),
}


@dataclass(frozen=True)
class Dialect:
    """What a format of recordings fixes, where a plain table has to say it."""

    columns: tuple[str, ...] = ()
    time_unit: str = ""
    up: UpAxis | None = None
    lens: Lens | None = None  # if it records a camera
    field_of_view: float = 0.8
    further_columns: bool = False


@dataclass(frozen=True)
class Sheet:
    """Each property may raise a question, which leaves the others to be asked for."""

    grid: Grid
    options: ReadOptions
    dialect: Dialect
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, text: str, options: ReadOptions, dialect: Dialect) -> "Sheet":
        grid = Grid.of(text)
        if {"x^0", "x^1"} <= {name.lower() for name in grid.headers}:
            raise WeldlineError(
                "it is a Crazyflie trajectory, whose rows are the coefficients of polynomial "
                "pieces and not poses. Open its waypoints, or a table sampled from it"
            )
        return cls(grid, options, dialect)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """A role for each column."""
        roles = self.proposed
        if fault := fault_in(roles, chosen=self.options.columns is not None):
            if not any(self.grid.headers) and self.options.columns is None:
                fault = f"The table has {counted(len(roles), 'column')} and no header."
            example = "t,x,y,z,qx,qy,qz,qw" if len(roles) == 8 else "t,x,y,z"
            raise ask(f"{fault} What does each column hold?", "columns", f"as in {example}")
        if "id" in roles and self.options.columns is None and not self._ids_name_objects():
            return tuple(role if role != "id" else "" for role in roles)
        return roles

    @cached_property
    def proposed(self) -> tuple[str, ...]:
        headers, given, fixed = self.grid.headers, self.options.columns, self.dialect.columns
        width = len(headers)
        if given is not None:
            for role in set(given) - set(ROLES):
                raise WeldlineError(f"a column is one of {', '.join(ROLES[1:])}, not {role!r}")
            if len(given) > width:
                raise WeldlineError(f"{len(given)} columns are named, but the table has {width}")
        elif fixed and (
            width < len(fixed) or (width > len(fixed) and not self.dialect.further_columns)
        ):
            found = counted(width, "value")
            raise WeldlineError(f"{self.grid.place(0)} has {found}, not {len(fixed)}")
        if given is not None or fixed:
            return ((fixed if given is None else tuple(given)) + ("",) * width)[:width]
        if not any(headers):
            return POSITION if width == 3 else ("",) * width
        roles = roles_named(headers)
        first_id = roles.index("id") if "id" in roles else None
        return tuple(r if r != "id" or place == first_id else "" for place, r in enumerate(roles))

    def _ids_name_objects(self) -> bool:
        """An id can as well number the rows, and a name label a waypoint."""
        ids = [cell.strip() for cell in self.texts["id"].split(cells.JOINT)]
        clock = (self.texts.get("t") or self.texts.get("frame") or "").split(cells.JOINT)
        if "" in ids:
            return False
        # Objects share times. A repeated stamp here and there is not enough.
        shared = len(set(zip(ids, clock, strict=False))) - len(set(clock))
        if shared >= len(set(ids)) - 1 or 4 * shared > len(ids):
            return True
        label = self.grid.headers[self.proposed.index("id")].strip().lower() == "name"
        return 2 * len(set(ids)) <= len(ids) and not label

    @cached_property
    def texts(self) -> dict[str, str]:
        places = {role: place for place, role in enumerate(self.proposed) if role}
        return dict(zip(places, self.grid.columns(list(places.values())), strict=True))

    @cached_property
    def decimal(self) -> str:
        if given := given_decimal(self.options):
            return given
        numeric = [
            self.texts[role]
            for role in self.columns
            if role not in ("", "id") and not cells.is_clock(self.texts[role])
        ]
        return cells.decimal_mark(numeric, self.grid.separator)

    def plain(self, role: str) -> str:
        if role == "t" and self.clocked:
            return cells.clock_seconds(self.texts[role])
        return cells.plain(self.texts[role], self.decimal)

    @property
    def clocked(self) -> bool:
        return cells.is_clock(self.texts.get("t", ""))

    @cached_property
    def values(self) -> dict[str, Array]:
        return {
            role: cells.numbers_in(self.plain(role), partial(self.grid.place, column=place))
            for place, role in enumerate(self.columns)
            if role not in ("", "id")
        }

    def units(self, option: str) -> dict[str, str]:
        """The unit of each column that an option in `UNITS` covers."""
        roles, known = UNITS[option]
        places = {role: self.columns.index(role) for role in roles if role in self.columns}
        if (given := getattr(self.options, option)) is not None:
            return dict.fromkeys(places, _chosen(given, known, option.replace("_", " ")))
        if not places or (option == "time_unit" and self.clocked):
            return dict.fromkeys(places, "s")
        stated = {role: heading(self.grid.headers[place]).unit for role, place in places.items()}
        distinct = set(stated.values()) - {""}
        for role, unit in stated.items():
            if unit not in known and (unit or len(distinct) > 1):
                question = f"What is the unit of column {self.grid.label(places[role])}?"
                unknown = f" {shown(unit)} is not a known one." * bool(unit)
                raise ask(question + unknown, option, " or ".join(known))
        shared = distinct.pop() if distinct else self._unstated(option)
        return {role: unit or shared for role, unit in stated.items()}

    def _unstated(self, option: str) -> str:
        if option == "length_unit":
            return "m"
        if option == "time_unit":
            usual = self.dialect.time_unit
            # TUM's layout is often filled with finer stamps, which are plain from their size.
            if usual == "ns" or (usual and not (self.values["t"] >= 1e11).any()):
                return usual
            unit = units.time_unit_of(self.values["t"])
            if unit != "s":
                self.notes.append(f"Read the stamps as Unix time in {unit}, going by their size.")
            return unit
        angles = np.column_stack([self.values[role] for role in EULER if role in self.columns])
        unit = units.angle_unit_of(angles)
        if np.nan_to_num(angles).any():
            word = "degrees" if unit == "deg" else "radians"
            self.notes.append(f"Read the angles as {word}, going by their values.")
        return unit

    @property
    def euler_order(self) -> str:
        order = self.options.euler_order or USUAL_EULER_ORDER
        return _chosen(order, dict.fromkeys(ORDERS), "order of Euler angles")

    @property
    def up(self) -> UpAxis:
        """Yaw turns about Z, which only makes sense with Z up."""
        aircraft = any(heading(name).aircraft for name in self.grid.headers)
        return self.options.up or self.dialect.up or ("+z" if aircraft else "+y")


def input_fps(options: ReadOptions, usual: float = USUAL_FPS) -> float:
    fps = usual if options.input_fps is None else options.input_fps
    check_rate(fps)
    return float(fps)


def given_decimal(options: ReadOptions) -> str | None:
    return options.decimal and _chosen(options.decimal, DECIMAL_MARKS, "decimal mark")


def _chosen(word: str, known: Mapping[str, object], what: str) -> str:
    if word.lower() not in known:
        raise WeldlineError(f"the {what} must be one of {', '.join(known)}, not {word!r}")
    return word.lower()
