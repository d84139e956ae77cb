"""JSON to typed records, with errors that name the line, and long lists in both directions."""

import json
import re
from collections.abc import Iterable
from typing import Any

import msgspec

from ..errors import WeldlineError
from ..runtime.jobs import batches, interruptible, stop_if_cancelled
from ..scene.capacity import check_size
from .text import decoded

# Fifty brackets that open in a row, which no real file has.
_DEEP = re.compile(rb"(?:[\[{][^\[\]{}]*+){50}")
# One call for a whole file would keep the interpreter from the window.
_RECORDS_AT_ONCE, _BYTES_AT_ONCE = 1000, 2**19


def check_field_count(data: bytes, field: str, most: int, what: str) -> None:
    """Refuse a file that has a field more than `most` times, before it is parsed."""
    quoted = f'"{field}"'.encode()
    check_size(_count(data, quoted + b":") or _count(data, quoted + b" :"), most, what)


def _count(data: bytes, word: bytes) -> int:
    """How often a word that cannot overlap itself occurs, counted a part at a time."""
    total = 0
    for start in range(0, len(data), _BYTES_AT_ONCE):
        stop_if_cancelled()
        total += data.count(word, start, start + _BYTES_AT_ONCE + len(word) - 1)
    return total


def parsed(text: bytes, kind: Any, strict: bool = True) -> Any:
    """JSON in UTF-8 as a value of the type `kind`. Unless `strict`, "1" may stand for 1."""
    try:
        return msgspec.json.decode(text, type=kind, strict=strict)
    except RecursionError:
        place = f"line {_line(text, found.end())}: " if (found := _DEEP.search(text)) else ""
        raise WeldlineError(f"{place}its JSON is nested too deeply") from None
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise WeldlineError(_explained(str(error), text)) from None


def top_fields(data: bytes) -> dict[str, msgspec.Raw]:
    """The fields of a file's outermost object, with their values left unparsed."""
    # Two copies of a long file would take longer than parsing it.
    text = data if data.isascii() and b"\0" not in data else decoded(data).encode()
    stop_if_cancelled()
    return parsed(text, dict[str, msgspec.Raw])


def long_list(text: msgspec.Raw, kind: Any, strict: bool = False) -> list[Any]:
    """A list of records, parsed a few at a time. Its errors are the parser's own."""
    decoder, records = msgspec.json.Decoder(kind, strict=strict), list[Any]()
    stop_if_cancelled()
    unparsed = msgspec.json.decode(text, type=list[msgspec.Raw])
    for batch in batches(unparsed, max(len(unparsed) * _BYTES_AT_ONCE // len(text), 1)):
        records += map(decoder.decode, batch)
    return records


def indented(fields: dict[str, Any], name: str, records: Iterable[object]) -> bytes:
    """An object as indented text. Its last field is a long list, written a few at a time."""

    def lines_of(batch: list[object]) -> bytes:
        text = msgspec.json.format(msgspec.json.encode([batch]), indent=1)
        return text.removeprefix(b"[\n [\n").removesuffix(b"\n ]\n]")

    opening = msgspec.json.format(msgspec.json.encode(fields | {name: []}), indent=1)
    lines = b",\n".join(map(lines_of, batches(records, _RECORDS_AT_ONCE)))
    return b"".join([opening.removesuffix(b"]\n}"), b"\n", lines, b"\n ]\n}\n"])


def check_no_repeats(text: bytes, parts: Iterable[object]) -> None:
    """Refuse a field that is given twice, of which the parser silently keeps the last.

    `parts` hold, between them, all that was parsed from the text.
    """
    colons = sum(msgspec.json.encode(each).count(b":") for each in interruptible(parts))
    # Each field has a colon, which spares the slow search for the files that Weldline writes.
    if _count(text, b":") != colons or b"\\u003" in text:
        json.loads(text, object_pairs_hook=_check_fields, parse_int=str)


def _check_fields(fields: list[tuple[str, Any]]) -> None:
    if len(last := dict(fields)) < len(fields):
        names = [name for name, _ in fields]
        repeated = next(name for name in last if names.count(name) > 1)
        marks = [f' where "{name}" is {last[name]!r}' for name in ("name", "time") if name in last]
        raise WeldlineError(f'the field "{repeated}" is given twice{"".join(marks)}')


def _explained(message: str, text: bytes) -> str:
    """The parser's message, with its count of bytes turned into a line and the text there."""
    if len(text.decode(errors="ignore").encode()) < len(text):
        return "it is not text in UTF-8 or UTF-16"
    if message == "Input data was truncated":
        return f"line {_line(text, len(text) - 1)}: its JSON is cut short"
    if not (found := re.fullmatch(r"(JSON is malformed.*) \(byte (\d+)\)", message)):
        return message
    at = int(found[2])
    before, after = text[max(at - 20, 0) : at], text[at : at + 20]
    near = before.rpartition(b"\n")[2] + after.partition(b"\n")[0]
    return f"line {_line(text, at)}: {found[1]}, near {near.decode(errors='ignore').strip()!r}"


def _line(text: bytes, at: int) -> int:
    return text.count(b"\n", 0, at) + 1
