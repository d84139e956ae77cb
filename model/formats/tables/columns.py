"""Which column holds what, and for which object. Where that is in doubt, the user is asked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ...errors import WeldlineError
from ..text import counted
from .cells import is_number
from .dialects import Dialect
from .grid import Grid
from .headings import heading
from .naming import roles_named
from .roles import ANGLES, CLOCK, GLOBE, POSE, POSITION, QUATERNION, ROLES

Roles = tuple[str, ...]  # one for each column
Body = dict[str, int]  # the column of each role that one object has
_TIME_OF_DAY = re.compile(r"\d\d?:\d\d")


@dataclass(frozen=True)
class Columns:
    """The columns of a table, under the names of a plain one.

    In a wide table each object has columns of its own, and shares the clock of those that have
    no owner.
    """

    grid: Grid
    names: tuple[str, ...]
    owners: tuple[str, ...]

    @classmethod
    def of(cls, grid: Grid, dialect: Dialect) -> "Columns":
        """Translate a dialect's names."""
        if not dialect.names:
            return cls(grid, grid.headers, ("",) * len(grid.headers))
        owners, names = zip(*map(dialect.plain_name, grid.paths), strict=True)
        # A ROS node that never sets its stamps leaves them zero. The time of arrival then serves.
        stamps = [n for n, name in enumerate(names) if name.startswith("t ") and "(" not in name]
        cells = [cell for column in stamps for cell in grid.first_cells(column)]
        unset = len(grid.first_rows) > 1 and cells and not "".join(cells).strip("0.")
        kept = tuple("" if unset and n in stamps else name for n, name in enumerate(names))
        return cls(grid, kept, owners)

    def given(self, roles: Sequence[str]) -> Roles:
        """Roles that the user or a format has listed, filled up to the table's width."""
        if unknown := set(roles) - set(ROLES):
            raise WeldlineError(f"a column is one of {', '.join(ROLES[1:])}, not {min(unknown)!r}")
        if len(roles) > (width := len(self.names)):
            raise WeldlineError(f"{len(roles)} columns are named, but the table has {width}")
        return (*roles, *[""] * (width - len(roles)))

    def named(self) -> Roles:
        """The roles that the names give, which may still have faults."""
        if not any(self.grid.headers):
            return POSITION if len(self.names) == 3 else ("",) * len(self.names)
        roles = [""] * len(self.names)
        for places in self._places().values():
            for n, role in zip(places, roles_named([self.names[n] for n in places]), strict=True):
                roles[n] = role
        if "date" in roles and "t" not in roles:
            column, row = roles.index("date"), self.grid.first_rows[0]
            hours = [n for n, cell in enumerate(row) if not roles[n] and _TIME_OF_DAY.match(cell)]
            if hours:
                roles[hours[0]] = "t"
            else:
                roles[column] = "t" if len(set(self.grid.first_cells(column))) > 1 else ""
        # Objects that have columns of their own share only a clock, and all use the same kind.
        if owners := {o for o, role in zip(self.owners, roles, strict=True) if o and role in POSE}:
            stamped = owners <= {o for o, r in zip(self.owners, roles, strict=True) if r == "t"}
            for n, (owner, role) in enumerate(zip(self.owners, roles, strict=True)):
                shared = role in CLOCK and not stamped
                if (owner != "") if shared else (owner not in owners):
                    roles[n] = ""
        return tuple(roles)

    def label_candidates(self, roles: Roles) -> list[int]:
        """The columns that may name objects: those named like an id, and then other labels."""
        first_rows = self.grid.first_rows
        moments = [[row[n] for n, role in enumerate(roles) if role in CLOCK] for row in first_rows]
        shares_times = len(moments) > 1 and moments[0] == moments[1] != []
        candidates = [n for n, role in enumerate(roles) if role == "id"]
        for n, cell in enumerate(first_rows[0]):
            numbers_objects = "id" in heading(self.names[n]).words or (
                cell.isdecimal() and (shares_times or _take_turns(self.grid.first_cells(n)))
            )
            if cell and not roles[n] and (numbers_objects or not is_number(cell)):
                candidates.append(n)
        return candidates

    def bodies(self, roles: Roles) -> dict[str, Body]:
        """The columns of each owner of a pose. A plain table has the one owner ""."""
        own = {
            owner: {roles[n]: n for n in places if roles[n]}
            for owner, places in self._places().items()
        }
        clock = {role: n for role, n in own.get("", {}).items() if role in CLOCK}
        return {
            owner: body if "t" in body else clock | body
            for owner, body in own.items()
            if not body.keys().isdisjoint(POSE)
        }

    def fault_in(self, roles: Roles, chosen: bool) -> str:
        """Why these roles make no poses, if they do not. A user may have chosen a flat path."""
        if not any(self.grid.headers) and not any(roles) and not chosen:
            return f"The table has {counted(len(roles), 'column')} and no header."
        for places in self._places().values():
            for role in filter(None, dict.fromkeys(roles[n] for n in places)):
                rivals = [self.grid.label(n) for n in places if roles[n] == role]
                if len(rivals) > 1:
                    return f"More than one column could be {role}: {' or '.join(rivals[:10])}."
        bodies = self.bodies(roles).values()
        fault = next(filter(None, (_fault_in_body(body, chosen) for body in bodies)), "")
        if not bodies:
            fault = "No column is known to be a position or a rotation."
        spare = [
            self.grid.label(n)
            for n, role in enumerate(roles)
            if not role and is_number(self.grid.first_rows[0][n])
        ]
        if fault.startswith("No column") and spare and not chosen:
            fault += f" There are numbers in {', '.join(spare[:12])}{', …' if spare[12:] else ''}."
        return fault

    def _places(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = {}
        for place, owner in enumerate(self.owners):
            places.setdefault(owner, []).append(place)
        return places


def _take_turns(cells: Sequence[str]) -> bool:
    """Whether a few values come round and round, as in 1, 2, 1, 2."""
    return 2 * len(set(cells)) <= len(cells) and all(a != b for a, b in pairwise(cells))


def _fault_in_body(body: Body, chosen: bool) -> str:
    given = body.keys()
    if given & set(QUATERNION) and given & set(ANGLES):
        return "A rotation is either a quaternion or three angles, not both."
    if given >= {"t", "frame"}:
        return "Times come either from t or from frame, not both."
    if "t" not in given and given & {"date", "nanosec"}:
        return "A date or nanoseconds are added to t, and no column is t."
    if given & set(GLOBE) and given & {"x", "y"}:
        return "A position is either x and y or a latitude and a longitude, not both."
    for group in (QUATERNION, GLOBE) if chosen or "lat" in given else (POSITION, QUATERNION):
        if given & set(group) and (missing := [role for role in group if role not in given]):
            return f"No column is known to be {' or '.join(missing)}."
    return ""
