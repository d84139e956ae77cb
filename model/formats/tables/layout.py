"""Finding a table's separator, its header and its first row among the opening lines of a file."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, repeat
from statistics import mode

from ...errors import WeldlineError
from .cells import is_number
from .geographic import geographic_columns
from .headings import heading, is_unit

Row = list[str]
SPACES = " "
# In order of trust, as a comma or a space can also stand inside a number.
_SEPARATORS = ("\t", ";", "|", ",", SPACES)
# What OptiTrack's Motive may put at the start of a row of groups. Other programs leave it empty.
_GROUP_CAPTIONS = ("", "Type", "Name", "ID", "Parent")


def split_rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """The cells of each row."""
    if separator == SPACES:
        return map(str.split, lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def cells_of(line: str, separator: str) -> Row:
    """One line's cells, without the empty ones at its end."""
    if separator == SPACES:  # A unit belongs to the name before it.
        line = re.sub(r"(?<=\w) (?=[(\[]\w*[)\]])", "", line)
    row = [cell.strip() for cell in next(split_rows([line[:100_000]], separator), [])]
    while row and not row[-1]:
        row.pop()
    return row


def find_separator(lines: list[str]) -> str:
    """The most trusted separator that splits the last of these lines into numbers."""
    lines = [line[:2000] for line in lines if line.strip()][-30:]
    # Those that never occur all split alike, so the first of them stands for the rest.
    text = "".join(lines)
    unused = [each for each in _SEPARATORS if each != SPACES and each not in text]
    tried = [each for each in _SEPARATORS if each not in unused[1:]]
    counts = {each: [_numbers_in(cells_of(line, each)) for line in lines] for each in tried}
    for enough in (3, 2, 1):
        scores = {each: sum(count >= enough for count in counts[each]) for each in tried}
        if best := max(scores.values()):
            return next(each for each in tried if 2 * scores[each] >= best)
    raise WeldlineError("it has no rows of numbers")


def find_header(rows: list[Row], comments: list[bool], separator: str) -> tuple[int | None, int]:
    """The line of the header, if there is one, and the line of the first row of numbers.

    The header is the row that names the most roles. Titles above it may hold numbers too.
    """
    counts = [0 if skip else _numbers_in(row) for row, skip in zip(rows, comments, strict=True)]
    if not any(counts):
        raise WeldlineError("it has no rows of numbers")
    most = max(counts)
    width = mode(len(row) for row, count in zip(rows, counts, strict=True) if count >= min(most, 3))
    numeric = [line for line, count in enumerate(counts) if count >= min(most, 2)]

    def score(line: int) -> int:
        # Split at spaces, any sentence in a comment could pass for a header.
        fits = len(rows[line]) == width if separator == SPACES else len(rows[line]) >= width
        if counts[line] or (comments[line] and not fits):
            return 0
        names = rows[line][:2000]
        roles = {*(heading(cell).role for cell in names), *geographic_columns(names).values()}
        return len(roles - {"", "other"})

    if numeric[-1] and score(header := max(range(numeric[-1]), key=score)) >= 2:
        return header, next(line for line in range(header + 1, len(rows)) if counts[line])
    start = next(n for n in numeric if len(rows[n]) == width or 2 * counts[n] > len(rows[n]))
    above = [line for line in range(start) if len(rows[line]) == len(rows[start])]
    return next((line for line in reversed(above) if not comments[line]), None), start


def column_names(rows: list[Row], header: int, start: int) -> tuple[Row, Row]:
    """The name of each column, with its unit, and the same after all of its groups.

    A motion-capture file gives "Position X (mm)" and "Rigid Body|Box|1|Position|X (mm)".
    """
    above = [row for row in rows[:header] if row]
    groups = [row for row in above if row[0] in _GROUP_CAPTIONS and len(row) > 2]
    width = max(map(len, [rows[header], *groups]))
    names = bare = rows[header] + [""] * (width - len(rows[header]))
    for units in rows[header + 1 : start]:
        if any(map(is_unit, units)):
            names = [
                f"{name} ({unit.strip('()[]')})" if unit.strip("-") else name
                for name, unit in zip(names, chain(units, repeat("")), strict=False)
            ]
    paths = ["|".join(parts) for parts in zip(*map(_spread, groups), names, strict=False)]
    if above and len(set(filter(None, bare))) < len(list(filter(None, bare))):
        names = [
            f"{group} {name}".strip() if len(short) == 1 or bare.count(short) > 1 else name
            for group, name, short in zip(_spread(above[-1]), names, bare, strict=False)
        ]
    return names, paths


def _spread(groups: Row) -> Iterator[str]:
    """A group's name stands over its first column, and holds until the next name."""
    return accumulate(chain(groups, repeat("")), lambda old, new: new or old)


def _numbers_in(row: Row) -> int:
    return sum(map(is_number, [cell for cell in row if cell][:100]))
