"""Cells as numbers. A column is one string, its cells joined by a character that text lacks."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal, InvalidOperation

import msgspec
import numpy as np

from ...arrays import LARGEST, Array
from ...errors import WeldlineError
from ..text import ask, shown
from .roles import DECIMAL_MARKS

JOINT = "\0"
Place = Callable[[int], str]  # says where a row is in the file
MISSING = frozenset(("", "nan", "-nan", "+nan", "-nan(ind)", "na", "n/a", "#n/a", "null", "none"))
_SPACES = " \u00a0\u202f\u2009'\u2019"
_NUMBER = re.compile(
    rf"[-+\u2212]?(?:(?:\d+(?:[.,{_SPACES}]\d{{3}})*(?:[.,]\d*)?|[.,]\d+)(?:e[-+\u2212]?\d+)?"
    r"|nan|inf|infinity)",
    re.IGNORECASE,
)
# Such as 1,234, which is either a little over one or over a thousand.
_EITHER = r"(?<![^\0])\s*[-+\u2212]?[1-9]\d{{0,2}}[{}]\d{{3}}\s*(?![^\0])"
_CLOCK = re.compile(r"(?:(\d{1,6}):)?(\d{1,6}):(\d\d(?:[.,]\d+)?)")
_LAST_HOUR = re.compile(r"(?<![^\0])\s*23:\d\d:")
_DAY = 86_400
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FORMULA = tuple("=+-@'")


def is_number(cell: str) -> bool:
    return len(cell) < 400 and bool(_NUMBER.fullmatch(cell))


def decimal_mark(columns: Sequence[str], separator: str) -> str:
    """One mark serves the whole table, so any cell that can be read only one way settles it."""
    if not any("," in column for column in columns):
        return "point"
    proven = {
        word for word, mark in DECIMAL_MARKS.items() if any(_proves(c, mark) for c in columns)
    }
    if len(proven) == 1:
        return proven.pop()
    if separator == ";" and not any("." in column for column in columns):
        return "comma"
    for column in columns:
        if found := re.search(_EITHER.format(".,"), column):
            question = f"Is the decimal mark a point or a comma? {shown(found[0])} can be either."
            raise ask(question, "decimal", "point or --decimal comma")
    return "point"


def _proves(column: str, mark: str) -> bool:
    other = "," if mark == "." else "."
    patterns = (
        rf"[{mark}](?:\d{{1,2}}(?!\d)|\d{{4}}|\d{{3}}[eE])",
        rf"[{mark}](?:(?<=\d{{4}}.)|(?<=\D0.)|(?<=^0.)|(?<=[{other}{_SPACES}]\d{{3}}.))\d",
        rf"[{other}]\d{{3}}[{other}]\d",
    )
    return any(re.search(pattern, column) for pattern in patterns)


def plain(column: str, decimal: str) -> str:
    """With decimal points, and nothing between thousands."""
    mark = DECIMAL_MARKS[decimal]
    between = ("," if mark == "." else ".") + _SPACES
    column = column.replace("\u2212", "-")
    if any(each in column for each in between):
        grouped = rf"(?<![\d.,])[1-9]\d{{0,2}}(?:[{between}]\d{{3}})+(?![\d{between[0]}eE])"
        column = re.sub(grouped, lambda found: re.sub(r"\D", "", found[0]), column)
    return column.replace(",", ".")


def numbers_in(column: str, place: Place) -> Array:
    """Of a `plain` column. Missing cells are NaN."""
    try:
        # Most columns are a JSON list but for the commas, and that parser is by far the fastest.
        listed = msgspec.json.decode(f"[{column.replace(JOINT, ',')}]", type=list[float])
        values = np.array(listed or [np.nan])
    except msgspec.DecodeError:
        values = np.fromiter(map(_number, column.split(JOINT)), float)
    for row in np.flatnonzero(np.abs(values) > LARGEST)[:1].tolist():
        cell = column.split(JOINT)[row].strip()
        cause = "is not a finite number" if is_number(cell) else "is not a number"
        raise WeldlineError(f"{place(row)}: {shown(cell)} {cause}")
    return values


def _number(cell: str) -> float:
    """Infinity stands for anything unusable."""
    try:
        return np.inf if "_" in cell else float(cell)
    except ValueError:
        return np.nan if cell.strip().lower() in MISSING else np.inf


def is_clock(column: str) -> bool:
    return ":" in column[:100].partition(JOINT)[0]


def clock_seconds(column: str) -> str:
    """ISO dates and h:mm:ss as seconds. Any other cell is left for `numbers_in` to refuse."""
    seconds = list(map(_seconds, column.split(JOINT)))
    return JOINT.join(_past_midnight(seconds) if _LAST_HOUR.search(column) else seconds)


def _past_midnight(seconds: list[str]) -> list[str]:
    """A time of day that leaps nearly a day against the run of the rows has passed midnight."""
    values = np.fromiter(map(_number, seconds), float)
    rows = np.flatnonzero(np.abs(values) < _DAY)
    steps = np.diff(values[rows])
    leaps = np.abs(steps) > _DAY - 3600
    onward = int(np.sign(steps[~leaps].sum()))
    days = np.append(0, leaps & (steps * onward < 0)).cumsum() * onward
    for row, day in zip(rows.tolist(), (days - days.min()).tolist(), strict=False):
        seconds[row] = str(_exact(seconds[row]) + _DAY * day)
    return seconds


def _seconds(cell: str) -> str:
    if found := _CLOCK.fullmatch(cell.strip()):
        minutes = int(found[1] or 0) * 60 + int(found[2])
        return str(minutes * 60 + Decimal(found[3].replace(",", ".")))
    with suppress(ValueError):
        moment = datetime.fromisoformat(cell.strip())
        since = moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH
        return str(Decimal(since // timedelta(microseconds=1)).scaleb(-6))
    return cell.replace(",", ";")


def counted_from_first(column: str, values: Array, factor: float) -> tuple[Array, Decimal]:
    """Seconds since the earliest stamp, and that stamp. A float cannot hold all of its digits."""
    known = ~np.isnan(values)
    stamps = np.fromiter(map(_exact, np.array(column.split(JOINT), object)[known]), object)
    unit, first = Decimal(repr(factor)), stamps.min()
    seconds = np.full(len(values), np.nan)
    seconds[known] = ((stamps - first) * unit).astype(float)
    return seconds, first * unit


def _exact(cell: str) -> Decimal:
    try:
        return Decimal(cell)
    except InvalidOperation:  # Its exponent has too many digits, and as a float it is zero.
        return Decimal()


def name_cell(name: str) -> str:
    """An apostrophe in front keeps a spreadsheet from taking a name for a formula."""
    guarded = "'" * name.startswith(_FORMULA) + name
    return '"' + guarded.replace('"', '""') + '"'


def name_in(cell: str) -> str:
    name = cell.strip()
    return name[1:] if name.startswith("'") and name[1:].startswith(_FORMULA) else name
