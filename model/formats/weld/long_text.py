"""Reads very long tracks that are in text, as release 0.1.0 saved them, a few lines at a time.

Parsed whole, a million keys take a gigabyte. Here the plain ones become a packed track, and the
rest stay in the text, where they replace their packed keys.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import starmap
from struct import Struct, pack
from typing import Any, Literal

import msgspec
import numpy as np

from ...curves.modes import Mode
from ...runtime.jobs import stop_if_cancelled
from ...scene.capacity import MOST_KEYS, check_size
from .schema import Packed

SHORTEST = 2**21  # bytes of one track. Less is parsed in a moment anyway.
_CHUNK = 2**16  # bytes, whose records stay in the cache
# No string holds the end of a line, so this is never within one.
_KEYS = re.compile(rb'"keys": \[\r?\n *{"time": [^,]{1,99}, "value": \[([^\]]{1,199})\]')
_END = re.compile(rb"\n *\]")
_MARK = b'"packed": {"times": "", "values": "", "mode_names": ["%d"], "modes": ""}, "keys": ['


def condensed(text: bytes) -> tuple[bytes, dict[tuple[str, ...], Packed]]:
    """The text without the plain keys of its long tracks, and those keys.

    Each such track gets an empty packed record, whose `mode_names` say which one it stands for.
    A `ValueError` says that some keys are not as Weldline writes them.
    """
    parts, tracks, done, at, count = [], dict[tuple[str, ...], Packed](), 0, 0, 0
    while found := _KEYS.search(text, at):
        at = found.start() + len(b'"keys": [')
        if (width := found[1].count(b",") + 1) > 4 or _END.search(text, at, at + SHORTEST):
            continue
        parts += [text[done : found.start()], _MARK % len(tracks)]
        record, rest, at = _packed(text, at, width)
        check_size(count := count + len(record.modes), MOST_KEYS, "keys")
        tracks[(str(len(tracks)),)], done = record, at
        parts.append(rest)
    return b"".join([*parts, text[done:]]), tracks


def _packed(text: bytes, start: int, width: int) -> tuple[Packed, bytes, int]:
    """The keys from some place on, the text of those that have more to say, and where they end."""
    times, values, modes, rest = bytearray(), bytearray(), bytearray(), []
    row, codes, end = Struct(f"<{width}d"), dict[str, int](), start
    for keys, lines, end in _chunks(text, start, width):  # noqa: B007
        stop_if_cancelled()
        times += pack(f"<{len(keys)}d", *[key.time for key in keys])
        values += b"".join(starmap(row.pack, [key.value for key in keys]))
        names = [key.mode for key in keys]
        for name in (used := set(names)) - codes.keys():
            codes[name] = len(codes)
        modes += bytes([codes[names[0]]] * len(keys) if len(used) == 1 else map(codes.get, names))  # type: ignore[arg-type]
        rest += [lines] if lines else []
    columns: Any = [memoryview(each).toreadonly() for each in (times, values, modes)]
    return Packed(columns[0], columns[1], tuple(codes), columns[2]), b",".join(rest), end


def _chunks(text: bytes, start: int, width: int) -> Iterator[tuple[list[Any], bytes, int]]:
    """Each run of keys, with its text unless they are all plain, and where that text ends."""
    while True:
        end = text.find(b"\n", start + _CHUNK)
        lines = text[start : end if end >= 0 else None].rstrip().removesuffix(b",")
        if (keys := _plain_keys(lines, width)) is None and (last := _END.search(lines)):
            keys = _plain_keys(lines := lines[: last.start()], width)
        if not (plain := keys is not None):
            keys = _decoder(width, plain=False).decode(b"[%s]" % lines)
        if not keys:
            raise ValueError("a comma is followed by no key")
        yield keys, b"" if plain else lines, (start := start + len(lines))
        if text[start : start + 1] != b",":
            return
        start += 1


def _plain_keys(lines: bytes, width: int) -> Any:
    """The keys in some lines, or None unless each has just a time, a value and a mode."""
    try:
        keys = _decoder(width, plain=True).decode(b"[%s]" % lines)
    except msgspec.DecodeError:
        return None
    # The parser keeps the last of a repeated field, but its colon shows.
    colons = np.count_nonzero(np.frombuffer(lines, np.uint8) == ord(":"))
    return keys if colons == 3 * len(keys) else None


@cache
def _decoder(width: int, plain: bool) -> Any:
    # A name from a fixed list needs no new string for each key.
    mode: Any = Literal[tuple(each.label for each in Mode)] if plain else str
    fields = [("time", float), ("value", tuple[(float,) * width]), ("mode", mode)]  # type: ignore[misc]
    key = msgspec.defstruct("Key", fields, forbid_unknown_fields=plain, gc=False)
    return msgspec.json.Decoder(list[key])  # type: ignore[valid-type]
