"""The tables of a PLY file: its header lists elements, each with properties, and their rows follow.

Text is first parsed into one run of doubles, which is then read as a binary file would be.
"""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import Indices
from ...errors import WeldlineError
from ..text import shown
from .statements import first_bad_number, parse_numbers, plain_lines

_OLD_TYPES = ("char", "uchar", "short", "ushort", "int", "uint", "float", "double")
_NEW_TYPES = ("int8", "uint8", "int16", "uint16", "int32", "uint32", "float32", "float64")
_TYPES = {
    **dict(zip(_OLD_TYPES, _NEW_TYPES, strict=True)),
    **{name: name for name in (*_NEW_TYPES, "int64", "uint64", "float16")},
}
_BYTE_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
_LONGEST_HEADER = 2**20


class Property(NamedTuple):
    """One column of an element, as the header declares it."""

    type: str
    count_type: str = ""  # for a list, which has its length in front


class Column(NamedTuple):
    """One property's values in all rows."""

    values: NDArray[Any]
    sizes: Indices | None = None  # for a list, how many of the values each row has


@dataclass
class Element:
    """One table, such as the vertices or the faces."""

    name: str
    count: int
    properties: dict[str, Property] = field(default_factory=dict)


class PlyFile:
    """A file's header, and on request its rows."""

    def __init__(self, data: bytes) -> None:
        if not data.startswith(b"ply") or data[3:4] == b"\0":
            data = plain_lines(data).lstrip()
        # A binary body may begin with a newline, so the header ends as its first line does.
        newline = b"\r\n" if re.match(rb"ply *\r\n", data) else b"[\r\n]"
        end = re.search(rb"[\r\n] *end_header[ \t]*(%b|\r?\n|$)" % newline, data[:_LONGEST_HEADER])
        if not end or data[:3].lower() != b"ply":
            raise WeldlineError("it is cut short or is not valid PLY: it has no whole header")
        self.header = plain_lines(data[: end.start()]).split(b"\n")
        self.elements: list[Element] = []
        self._data, self._start, self._order = data, end.end(), ""
        for number, line in enumerate(self.header, 1):
            try:
                self._declare(text := line.decode(errors="replace"))
            except (KeyError, IndexError, ValueError):
                raise WeldlineError(f"line {number}: {shown(text)} is not valid PLY") from None

    def _declare(self, line: str) -> None:
        match line.lower().split():
            case ["format", name, *_]:
                self._order = _BYTE_ORDERS[name]
            case ["element", name, count] if count.isdigit():
                if name in ("vertex", "face") and any(name == each.name for each in self.elements):
                    raise ValueError
                self.elements.append(Element(name, int(count)))
            case ["property", "list", count_type, kind, name]:
                self._add(name, Property(_TYPES[kind], _TYPES[count_type]))
            case ["property", kind, name]:
                self._add(name, Property(_TYPES[kind]))
            case ["format" | "element" | "property", *_]:
                raise ValueError

    def _add(self, name: str, declared: Property) -> None:
        """A name that is repeated, as PCL's padding is, still takes up its place in a row."""
        known = self.elements[-1].properties
        known[f"{name} {len(known)}" if name in known else name] = declared

    def read(self, *wanted: str) -> dict[str, dict[str, Column]]:
        """The columns of each wanted element that has rows."""
        body, at = (self._data, self._start) if self._order else (self._text_as_doubles(), 0)
        found, filled = {}, [each for each in self.elements if each.count and each.properties]
        while filled and (not self._order or any(each.name in wanted for each in filled)):
            element = filled.pop(0)
            found[element.name], at = self._read_element(element, body, at)
        if not self._order and at < len(body):
            spare = (len(body) - at) // 8
            raise WeldlineError(f"it has {spare:,} more numbers than its header lists")
        return {name: found[name] for name in wanted if name in found}

    def _text_as_doubles(self) -> bytes:
        text = plain_lines(self._data[self._start :]).replace(b",", b".")
        if (values := parse_numbers(text)) is None:
            row, word = first_bad_number(text)
            raise WeldlineError(f"line {len(self.header) + row + 2}: {word} is not a number")
        return values.tobytes()

    def _stored(self, kind: str) -> np.dtype[Any]:
        return np.dtype(kind).newbyteorder(self._order) if self._order else np.dtype(float)  # type: ignore[arg-type]

    def _read_element(
        self, element: Element, body: bytes, at: int
    ) -> tuple[dict[str, Column], int]:
        """Its columns, and where it ends."""
        # Most often each list is as long as in the first row, and the rows are then a plain array.
        first, end = self._walk(element, body, at, 1)
        count, row, columns = element.count, end - at, {}
        alike = at + row * count <= len(body)
        for name, declared in element.properties.items():
            (start,), (size,) = first[name]
            kind, sizes = self._stored(declared.type), None
            if alike and declared.count_type:
                counter = self._stored(declared.count_type)
                sizes = np.ndarray(count, counter, body, start - counter.itemsize, (row,))
                alike = bool((sizes == size).all())
            if alike:
                values = np.ndarray((count, size), kind, body, start, (row, kind.itemsize))
                values = values.ravel() if declared.count_type else values[:, 0]
                columns[name] = Column(values, None if sizes is None else sizes.astype(np.intp))
        if alike:
            return columns, at + row * count
        places, end = self._walk(element, body, at, count)
        for name, declared in element.properties.items():
            starts, sizes = np.array(places[name], np.intp)
            kind, firsts = self._stored(declared.type), np.cumsum(sizes) - sizes
            offsets = np.repeat(starts - firsts * kind.itemsize, sizes)
            offsets += np.arange(sizes.sum()) * kind.itemsize
            columns[name] = Column(
                _at_each_byte(body, kind)[offsets], sizes if declared.count_type else None
            )
        return columns, end

    def _walk(
        self, element: Element, body: bytes, at: int, rows: int
    ) -> tuple[dict[str, tuple[list[int], list[int]]], int]:
        """Row by row, where each property's values begin and how many they are; and the end."""
        places: dict[str, tuple[list[int], list[int]]] = {}
        steps, least = [], 0
        for name, (kind, count_type) in element.properties.items():
            counts = _at_each_byte(body, self._stored(count_type)) if count_type else None
            steps.append((counts, self._stored(kind).itemsize, *places.setdefault(name, ([], []))))
            least += self._stored(count_type or kind).itemsize
        cut = WeldlineError(f"it is cut short, within its {element.count:,} {element.name} rows")
        if at + least * rows > len(body):
            raise cut
        for _ in range(rows):
            for counts, width, starts, sizes in steps:
                size = 1
                if counts is not None:
                    if at >= len(counts) or not 0 <= (size := counts.item(at)) <= len(body):
                        raise cut
                    at, size = at + counts.itemsize, int(size)
                starts.append(at)
                sizes.append(size)
                at += size * width
        if at > len(body):
            raise cut
        return places, at


def _at_each_byte(body: bytes, kind: np.dtype[Any]) -> NDArray[Any]:
    """A view whose item i is the value that begins at byte i."""
    return np.ndarray(max(len(body) - kind.itemsize + 1, 0), kind, body, strides=(1,))
