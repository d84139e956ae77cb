"""How a table would be read, for a person to check and correct."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ...errors import WeldlineError
from ..exchange import Source, Survey
from ..text import OPENING, QuestionError, opening
from .grid import table_text
from .headings import heading
from .roles import EULER, fault_in
from .sheet import UNITS, Dialect, Sheet, input_fps
from .units import SURELY_DEGREES


def survey_table(source: Source, dialect: Dialect) -> Survey:
    """From the opening rows alone, unless the rest may answer what they leave open."""
    sheet = Sheet.of(opening(source.data), source.options, dialect)
    found = _survey(sheet)
    long = len(source.data) > OPENING and not fault_in(
        sheet.proposed, chosen=bool(source.options.columns)
    )
    if long and (found.question or (found.options.angle_unit and _angles_in_doubt(sheet))):
        return _survey(Sheet.of(table_text(source.data), source.options, dialect))
    return found


def _angles_in_doubt(sheet: Sheet) -> bool:
    names = {
        role: name
        for role, name in zip(sheet.columns, sheet.grid.headers, strict=True)
        if role in EULER
    }
    if sheet.options.angle_unit or any(heading(name).unit for name in names.values()):
        return False
    return not any((np.abs(sheet.values[role]) > SURELY_DEGREES).any() for role in names)


def _survey(sheet: Sheet) -> Survey:
    questions: list[str] = []

    def settled(answer: Callable[[], Any]) -> Any:
        try:
            return answer()
        except QuestionError as error:
            questions.append(error.question)
        except WeldlineError:  # Other columns or units may mend it; if not, reading says why.
            pass
        return None

    columns = settled(lambda: sheet.columns)
    roles = set(columns or sheet.proposed)
    filled: dict[str, Any] = {"up": sheet.up, "columns": columns or sheet.options.columns}
    if columns and (settled(lambda: sheet.decimal) != "point" or sheet.options.decimal):
        filled["decimal"] = settled(lambda: sheet.decimal)
    for option, (covered, _) in UNITS.items():
        if roles & set(covered):
            units = set((settled(partial(sheet.units, option)) or {}).values())
            filled[option] = units.pop() if len(units) == 1 else getattr(sheet.options, option)
    if roles & set(EULER):
        filled["euler_order"] = sheet.euler_order
    if "t" not in roles:
        filled["input_fps"] = input_fps(sheet.options)
    grid, options = sheet.grid, replace(sheet.options, **filled)
    return Survey(options, tuple(filled), (), grid.headers, grid.first_rows, "".join(questions[:1]))
