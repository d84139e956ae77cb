"""What a file says of its units, rate, axes and clock, in its header or in the lines above it."""

import re
import unicodedata
from collections.abc import Iterator

from .dialects import Dialect
from .grid import Grid
from .headings import UNIT_WORDS, heading
from .naming import compass_frame
from .roles import TIME_UNITS, UNITS
from .up_mark import marked_up_axis

_IS = r"[ \t]*[:=,;\t][ \t]*"
_NUMBER = r"(\d+(?:[.,]\d+)?(?:e[-+]?\d+)?)"
# "in" is a unit only where it stands alone, and is first spelled out there.
_INCH = re.compile(r"(?<=[:=\t(\[])( *)in(?= *(?:$|[\t,;)\]]))", re.MULTILINE)
_UNIT = rf"({'|'.join(sorted(UNIT_WORDS.keys() - {'in', 'd'}))})\b(?![/^:-]| per\b)"
_SUBJECT = (
    r"(?:length|position|distance|coordinate|translation|scale|angle|rotation|time|stamp|xyz)s?"
)
# As in "units: mm, deg", "positions in mm" and "Path (mm)", but not "Marker size (mm): 14".
_STATED_UNIT = re.compile(
    rf"(?:(?:\b|_)(?:units?|{_SUBJECT}|in)\b(?: are| is)?[ \t:=,;]*|[(\[]){_UNIT}"
    rf"((?:[ \t,;]+(?:and )?{_UNIT})*)(?![)\]]?{_IS}\d)"
)
_OTHER_UNIT = re.compile(rf"^(?:(?:length|position)s?[ _])?units?{_IS}([^\t\n]+)", re.MULTILINE)
_RATE_KEY = r"(?:(?:export |capture )?(?:frame|sampl\w+|data)[ _]?)?(?:rate|frequency)|fps|hz"
_RATES = (
    rf"export frame rate{_IS}{_NUMBER}()",
    rf"(?:^|[\t,;] *)(?:{_RATE_KEY})(?:[ _]?[(\[]?(?:hz|fps)[)\]]?)?(?:{_IS}| )"
    rf"{_NUMBER} ?(k(?=hz))?",
    rf"(?:^|[\t,;(] *|\bat |@ ?){_NUMBER} ?(k?)(?:hz|fps|frames per second)\b",
)
_INTERVAL = rf"(?:^|\t)(?:dt|time[ _]?step|(?:sampl\w+[ _])?interval){_IS}{_NUMBER} ?(\w*)"
_UP_AXES = (
    rf"\b(?P<way>up)(?:[ _-]?axis)?(?:{_IS}| is )(?P<sign>[-+]?)(?P<axis>[xyz])\b",
    r"(?<![a-z])(?P<sign>[-+]?)(?P<axis>[xyz])(?:[ -]axis)?(?: is| points)?[ _:=(\[-]{1,2}"
    r"(?P<way>up|down)(?:wards?)?\b(?! to\b)",
)
_FRAMES = {"ned|north[ ,-]+east[ ,-]+down": "-z", "enu|nwu|east[ ,-]+north[ ,-]+up": "+z"}
_ORDER = r"(?:rotation|euler)[ _](?:order|sequence)" + _IS + r"([xyz]{3})\b[ \t,(]*(\w*)"
_START = rf"(?:^|\t)(?:start[ _]?time|time[ _]origin|t0){_IS}(\d[^\t\n]*)"


def statements_in(grid: Grid, dialect: Dialect) -> dict[str, list[str]]:
    """For each reading option, and for "start", the distinct values that the file gives it.

    A value may be one that the option does not know. That, like two values, is a question.
    """
    text = grid.preamble
    for pattern, plain in dialect.statements.items():
        text = re.sub(pattern, plain, text, flags=re.MULTILINE)
    text = unicodedata.normalize("NFKC", text).lower()
    found: dict[str, dict[str, None]] = {}
    for option, value in (*_units(text), *_rates(text), *_axes(text, grid), *_others(text, grid)):
        found.setdefault(option, {})[value] = None
    return {option: list(values) for option, values in found.items()}


def _units(text: str) -> Iterator[tuple[str, str]]:
    text = _INCH.sub(r"\1inch", text)
    for found in _STATED_UNIT.finditer(text):
        for word in re.findall(_UNIT, found[1] + found[2]):
            unit = UNIT_WORDS[word]
            yield next(option for option in UNITS if unit in UNITS[option][1]), unit
    for found in _OTHER_UNIT.finditer(text):
        if found[1] != "si" and not _STATED_UNIT.search(text[found.start() :].partition("\n")[0]):
            yield "length_unit", found[1]


def _rates(text: str) -> Iterator[tuple[str, str]]:
    """Those of the surest wording that the file uses."""
    wordings = (re.findall(pattern, text, re.MULTILINE) for pattern in _RATES)
    rates = [_number(rate) * (1000 if k else 1) for rate, k in next(filter(None, wordings), [])]
    for interval, word in [] if rates else re.findall(_INTERVAL, text, re.MULTILINE):
        if seconds := _number(interval) * TIME_UNITS.get(UNIT_WORDS.get(word or "s", ""), 0):
            rates.append(1 / seconds)
    return (("input_fps", f"{rate:.12g}") for rate in rates)


def _axes(text: str, grid: Grid) -> Iterator[tuple[str, str]]:
    names = [name for name in grid.headers if heading(name).role != "other"]
    text = "\t".join([text, *names]).lower()
    for pattern in _UP_AXES:
        for found in re.finditer(pattern, text):
            yield "up", "+-"[(found["sign"] == "-") != (found["way"] == "down")] + found["axis"]
    for pattern, up in _FRAMES.items():
        if re.search(rf"(?<![a-z])(?:{pattern})(?![a-z])", text):
            yield "up", up
    if up := compass_frame(grid.headers)[1]:
        yield "up", up
    if column := up_column(grid):
        yield "up", column[1]
    if marked := marked_up_axis(grid.headers, grid.first_rows[0]):
        yield "up", marked


def up_column(grid: Grid) -> tuple[int, str] | None:
    """The column in which Weldline's own tables give the up axis, as up_z = 1, and that axis."""
    named = [n for n, name in enumerate(grid.headers) if re.fullmatch("up_[xyz]", name.lower())]
    if len(named) == 1 and (sign := re.fullmatch(r"(-?)1([.,]0*)?", grid.first_rows[0][named[0]])):
        return named[0], (sign[1] or "+") + grid.headers[named[0]][-1].lower()
    return None


def _others(text: str, grid: Grid) -> Iterator[tuple[str, str]]:
    # Programs disagree on what a bare "XYZ" means, so that is passed on as a value to ask about.
    for axes, kind in re.findall(_ORDER, text):
        orders = {"intrinsic": axes, "extrinsic": axes[::-1]}
        yield "euler_order", orders.get(kind, f"rotation order {axes.upper()}")
    if "rotation vector" in text or any("rotvec" in heading(name).words for name in grid.headers):
        yield "euler_order", "vector"
    for start in re.findall(_START, text, re.MULTILINE):
        yield "start", start


def _number(text: str) -> float:
    return float(text.replace(",", "."))
