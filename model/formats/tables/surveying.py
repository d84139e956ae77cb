"""How a table would be read, for a person to check and correct."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from ...errors import WeldlineError
from ..exchange import Source, Survey
from ..text import OPENING, QuestionError
from .clock import Clock, clocks_of
from .dialects import Dialect
from .grid import opening_grid, whole_grid
from .reader import TableReader
from .remarks import column_title
from .roles import ANGLES, POSITION, USUAL_EULER_ORDER


def survey_table(source: Source, dialect: Dialect | None = None) -> Survey:
    """Survey the opening rows alone, unless the rest may answer what they leave open."""
    reader = TableReader.of(opening_grid(source.data), source.options, dialect)
    found = _survey(reader)
    open_ended = reader.inferred or (found.question and "decimal" in found.offered)
    if len(source.data) > OPENING and open_ended:
        return _survey(TableReader.of(whole_grid(source.data, []), source.options, dialect))
    return found


class Surveyor:
    """Collects the options that a reader settles, and the questions that it raises."""

    def __init__(self, reader: TableReader) -> None:
        self._reader = reader
        self._settled: dict[str, Any] = {}
        self._questions: list[QuestionError] = []

    def settle(self, option: str, answer: Callable[[], Any], always: bool = False) -> bool:
        """Offer an option that has a value or raises a question. False if it has no answer."""
        given = self._reader.options
        try:
            if (value := answer()) is not None or always:
                self._settled[option] = value or getattr(given, option)
            return True
        except QuestionError as error:
            self._questions.append(error)
            self._settled |= {each: getattr(given, each) for each in (option, error.option)}
        except WeldlineError:  # Other columns or units may mend it; if not, reading says why.
            self._settled[option] = getattr(given, option)
        return False

    def settle_decimal(self) -> None:
        """Offer the decimal mark, unless it is plainly a point."""
        reader = self._reader
        self.settle(
            "decimal", lambda: "comma" if reader.decimal == "comma" else reader.options.decimal
        )

    def result(self) -> Survey:
        """What has been settled, with the first question that is open."""
        reader, grid = self._reader, self._reader.grid
        first = next(iter(self._questions), QuestionError())
        return Survey(
            replace(reader.options, **self._settled),
            tuple(self._settled),
            headers=tuple(map(column_title, grid.paths)) if reader.dialect.names else grid.headers,
            rows=grid.first_rows,
            question=first.question,
            suggested_columns=first.suggested_columns,
            states_up=bool(reader.statements.get("up") or reader.dialect.defaults.up),
        )


def _survey(reader: TableReader) -> Survey:
    surveyor = Surveyor(reader)
    settle = surveyor.settle
    has_roles = settle("columns", lambda: reader.roles)
    if not (has_roles and reader.is_geographic):
        settle("up", lambda: reader.up)
    if has_roles:
        roles = set(reader.roles)
        surveyor.settle_decimal()
        settle("read_as", lambda: None, always=True)
        if roles & set(POSITION):
            settle("length_unit", lambda: _only(reader.length_units), always=True)
        if roles & set(ANGLES):
            settle("angle_unit", lambda: _only(reader.angle_units), always=True)
            settle("euler_order", lambda: reader.euler_order or USUAL_EULER_ORDER)
        if "t" in roles:
            settle("time_unit", lambda: _first_clock(reader).unit)
            settle("date_order", lambda: _first_clock(reader).date_order)
        else:
            settle("input_fps", lambda: _first_clock(reader).rate)
    return surveyor.result()


def _first_clock(reader: TableReader) -> Clock:
    return next(iter(clocks_of(reader).values()))


def _only(units: dict[int, str]) -> str | None:
    """The unit that all the columns have, if they have the same."""
    distinct = set(units.values())
    return distinct.pop() if len(distinct) == 1 else None
