"""Where a table lies in its text: the separator, the header and the rows."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, islice
from statistics import mode

from ...errors import WeldlineError
from ...scene.capacity import MOST_ROWS, check_size
from ..text import counted, decoded, opening
from .cells import JOINT, is_number
from .headings import heading, is_unit

MOST_COLUMNS = 10_000
SPACES = " "
# In order of trust, as a comma or a space can also stand inside a number.
_SEPARATORS = ("\t", ";", "|", ",", SPACES)
_SEARCHED_LINES, _SHOWN_ROWS, _BLOCK = 300, 8, 512
# A spreadsheet's #N/A or #DIV/0! is a bad cell, not a comment.
_COMMENT = re.compile(r'^[ \t]*"?(?:#(?!N/A|[A-Z/0]+[!?])|%|//)+', re.MULTILINE)
_COMMENT_LINE = re.compile(_COMMENT.pattern + ".*", re.MULTILINE)
_COMMENT_LEAD = re.compile(_COMMENT.pattern + r"(?:[\w ]{1,40}: )?")  # as in "# columns: t x y z"
_MARKED_NAME = re.compile(r'^"?#[^\s#].*', re.MULTILINE)
Row = list[str]
_LARGE_FILE = 2**23


def table_text(data: bytes) -> str:
    """A large file is first looked over, so that a refusal need not wait for all to be decoded."""
    if len(data) > _LARGE_FILE:
        Grid.of(opening(data))
        lines = data.count(b"\n") or data.count(b"\r")
        if lines > MOST_ROWS + _SEARCHED_LINES:
            check_size(lines, MOST_ROWS, "rows")
    return decoded(data)


@dataclass(frozen=True)
class Grid:
    body: str  # from the first row of numbers on, with comments blanked
    first_line: int
    separator: str
    headers: tuple[str, ...]  # one for each column; blank if there is no header
    commented: bool  # the header stands in a comment
    first_rows: tuple[tuple[str, ...], ...]

    @classmethod
    def of(cls, text: str) -> "Grid":
        *lines, _ = (text[: 2**21] + "\n").split("\n", _SEARCHED_LINES)
        comments = [bool(_COMMENT.match(line)) for line in lines]
        plain = [line for line, comment in zip(lines, comments, strict=True) if not comment]
        separator = _separator(plain)
        rows = [_cells(_COMMENT_LEAD.sub("", line), separator) for line in lines]
        header, start = _header_and_start(rows, comments, separator)
        body = text[sum(map(len, lines[:start])) + start :]
        if any(mark in body for mark in "#%/"):
            body = _COMMENT_LINE.sub("", body)
        first = [
            row
            for row, skip in zip(rows[start:], comments[start:], strict=True)
            if row and not skip
        ]
        names = [] if header is None else _names(rows, header, start)
        width = len(names) or mode(map(len, first))
        if width > MOST_COLUMNS:
            raise WeldlineError(f"it has more than the limit of {MOST_COLUMNS:,} columns")
        headers, *shown = (tuple((row + [""] * width)[:width]) for row in [names, *first])
        commented = header is not None and comments[header]
        if names and heading(names[0]).role == "id":
            _check_no_name_is_a_comment(text, separator, width)
        return cls(body, start + 1, separator, headers, commented, tuple(shown[:_SHOWN_ROWS]))

    def columns(self, wanted: Sequence[int]) -> list[str]:
        """Each column's cells as one string, which takes no more memory than the file does."""
        numeric = [place for place, cell in enumerate(self.first_rows[0]) if is_number(cell)]
        fewest, most = max([*wanted, *numeric]) + 1, len(self.headers)
        parts: list[list[str]] = [[] for _ in wanted]
        check_size(self.body.count("\n"), MOST_ROWS, "rows")
        if (even := self._even_columns(wanted)) is not None:
            return even
        rows, done = filter(any, _rows(self.body, self.separator)), 0
        try:
            while block := list(islice(rows, _BLOCK)):
                sizes = set(map(len, block))
                if min(sizes) < fewest or max(sizes) > most:
                    self._check_widths(block, done, fewest)
                cells = list(zip(*block, strict=False))
                for part, place in zip(parts, wanted, strict=True):
                    part.append(JOINT.join(cells[place]))
                done += len(block)
        except csv.Error:
            raise WeldlineError("a quotation mark is never closed, or a cell is huge") from None
        return [JOINT.join(part) for part in parts]

    def _even_columns(self, wanted: Sequence[int]) -> list[str] | None:
        """Twice as quick, if every row is full and no cell is quoted or padded."""
        width, between = len(self.headers) + 1, self.separator
        parts: list[list[str]] = [[] for _ in wanted]
        for block in _blocks(self.body):
            if any(mark in block for mark in ('"', *{SPACES} - {between})):
                return None
            # Each row is followed by a cell that no text holds, which shows where it ends.
            marked = f"{block}\n".replace("\n", between + JOINT + between)
            cells = marked.split() if between == SPACES else marked.split(between)[:-1]
            ends = cells[width - 1 :: width]
            if ends != [JOINT] * (block.count("\n") + 1) or "" in cells or len(cells) % width:
                return None
            for part, place in zip(parts, wanted, strict=True):
                part.append(JOINT.join(cells[place::width]))
        return [JOINT.join(part) for part in parts]

    def place(self, row: int, column: int | None = None) -> str:
        """Found by reading again, as only a message needs it."""
        count = 0

        def lines() -> Iterator[str]:
            nonlocal count
            for line in _lines(self.body):
                count += 1
                yield line

        next(islice(filter(any, _split(lines(), self.separator)), row, None))
        line = f"line {self.first_line + count - 1}"
        return line if column is None else f"{line}, column {self.label(column)}"

    def label(self, column: int) -> str:
        return repr(self.headers[column][:40]) if self.headers[column] else str(column + 1)

    def _check_widths(self, block: list[Row], done: int, fewest: int) -> None:
        most = len(self.headers)
        for index, row in enumerate(block, done):
            if len(row) < fewest or any(row[most:]):
                found = counted(len(row), "value")
                raise WeldlineError(f"{self.place(index)} has {found}, where the table has {most}")


def _blocks(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        end = text.find("\n", start + 2**16) + 1 or len(text)
        yield text[start:end].removesuffix("\n")
        start = end


def _lines(text: str) -> Iterator[str]:
    return chain.from_iterable(block.split("\n") for block in _blocks(text))


def _split(lines: Iterator[str], separator: str) -> Iterator[Row]:
    if separator == SPACES:
        return map(str.split, lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _rows(text: str, separator: str) -> Iterator[Row]:
    return _split(_lines(text), separator)


def _cells(line: str, separator: str) -> Row:
    """One line's cells, without the empty ones at its end."""
    if separator == SPACES:  # A unit belongs to the name before it.
        line = re.sub(r"(?<=\w) (?=[(\[]\w*[)\]])", "", line)
    row = [cell.strip() for cell in next(_rows(line[:100_000], separator), [])]
    while row and not row[-1]:
        row.pop()
    return row


def _numbers_in(row: Row) -> int:
    return sum(map(is_number, row[:100]))


def _check_no_name_is_a_comment(text: str, separator: str, width: int) -> None:
    for found in _MARKED_NAME.finditer(text):
        cells = _cells(found[0], separator)
        if len(cells) == width and any(map(is_number, cells[1:])):
            line = text.count("\n", 0, found.start()) + 1
            raise WeldlineError(
                f"line {line}: {cells[0][:40]!r} could be a name or the start of a comment. "
                "Take the # out of a name, or put a space after it in a comment"
            )


def _separator(lines: list[str]) -> str:
    lines = [line[:2000] for line in lines if line.strip()][-30:]
    counts = {each: [_numbers_in(_cells(line, each)) for line in lines] for each in _SEPARATORS}
    for enough in (3, 2, 1):
        scores = {each: sum(count >= enough for count in counts[each]) for each in _SEPARATORS}
        if best := max(scores.values()):
            return next(each for each in _SEPARATORS if 2 * scores[each] >= best)
    raise WeldlineError("it has no rows of numbers")


def _header_and_start(
    rows: list[Row], comments: list[bool], separator: str
) -> tuple[int | None, int]:
    """The header is the row that names the most roles. Titles above it may hold numbers too."""
    counts = [0 if skip else _numbers_in(row) for row, skip in zip(rows, comments, strict=True)]
    if not any(counts):
        raise WeldlineError("it has no rows of numbers")
    full = [line for line, count in enumerate(counts) if count >= min(max(counts), 3)]
    width = mode(len(rows[line]) for line in full)
    # Split at spaces, any sentence in a comment could pass for a header.
    widths = range(width, width + 1 if separator == SPACES else MOST_COLUMNS)
    scores = [
        len({heading(cell).role for cell in row[:200]} - {"", "other"})
        * (not count and (len(row) in widths or not comment))
        for row, count, comment in zip(rows[: full[-1]], counts, comments, strict=False)
    ]
    if max(scores, default=0) >= 2:
        header = scores.index(max(scores))
        return header, next(line for line in range(header + 1, len(rows)) if counts[line])
    start = next(
        line
        for line, (row, count) in enumerate(zip(rows, counts, strict=True))
        if count >= min(max(counts), 2) and (len(row) == width or 2 * count > len(row))
    )
    above = [line for line in range(start) if len(rows[line]) == len(rows[start])]
    return next((line for line in reversed(above) if not comments[line]), None), start


def _names(rows: list[Row], header: int, start: int) -> Row:
    """A row of units below the names, and a row of groups above them, are part of them."""
    names = rows[header]
    above = next((row for row in reversed(rows[:header]) if row), [])
    if len(set(filter(None, names))) < len(list(filter(None, names))):
        groups: Iterator[str] = accumulate(above + [""] * len(names), lambda old, new: new or old)
        names = [
            f"{group} {name}".strip() if names.count(name) > 1 or len(name) == 1 else name
            for group, name in zip(groups, names, strict=False)
        ]
    for units in rows[header + 1 : start]:
        if any(map(is_unit, units)):
            names = [
                f"{name} ({unit.strip('()[]')})" if unit.strip("-") else name
                for name, unit in zip(names, units + [""] * len(names), strict=False)
            ]
    return names
