"""The container of binary FBX 7.4: nested records, each with a name and some typed values."""

import struct
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

VERSION = 7400
# Autodesk's reader checks these three against one another, by a rule that is not published. So
# every free writer uses one set that is known to agree.
CREATION_TIME = "1970-01-01 10:00:00:000"
FILE_ID = bytes.fromhex("28b32aebb624ccc2bfc8b02aa92bfcf1")
_FOOTER_ID = bytes.fromhex("fabcab09d0c8d466b176fb831cf7267e")

_OPENING = b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", VERSION)
_ENDING = bytes(120) + bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")
_CLOSER = bytes(13)  # ends a list of records
_ARRAY_TAGS = {"int32": b"i", "int64": b"l", "float32": b"f"}
# These are closed even when they have no children.
_ALWAYS_CLOSED = ("AnimationStack", "AnimationLayer", "References")


class Long(int):
    """A 64-bit integer, as identifiers and times are. A plain `int` is written with 32 bits."""


class Record(NamedTuple):
    """One node of the file's tree."""

    name: str
    values: tuple[Any, ...]
    children: tuple["Record", ...]


def record(name: str, *contents: Any) -> Record:
    """A record, whose values and children may be given in any mix."""
    children = tuple(each for each in contents if isinstance(each, Record))
    return Record(name, tuple(each for each in contents if not isinstance(each, Record)), children)


def fields(**values: Any) -> list[Record]:
    """A record of one value for each keyword."""
    return [record(name, value) for name, value in values.items()]


def packed(records: Iterable[Record]) -> bytes:
    """A whole file."""
    data = bytearray(_OPENING)
    for each in records:
        _append(data, each)
    data += _CLOSER + _FOOTER_ID + bytes(4)
    return bytes(data + bytes(16 - len(data) % 16) + struct.pack("<I", VERSION) + _ENDING)


def _append(data: bytearray, node: Record) -> None:
    start, values, name = len(data), b"".join(map(_value, node.values)), node.name.encode()
    data += struct.pack("<3IB", 0, len(node.values), len(values), len(name)) + name + values
    for child in node.children:
        _append(data, child)
    if node.children or node.name in _ALWAYS_CLOSED:
        data += _CLOSER
    struct.pack_into("<I", data, start, len(data))  # A record begins with the offset of its end.


def _value(value: Any) -> bytes:
    match value:
        case bool():
            return struct.pack("<c?", b"C", value)
        case Long():
            return struct.pack("<cq", b"L", value)
        case int():
            return struct.pack("<ci", b"I", value)
        case float():
            return struct.pack("<cd", b"D", value)
        case str():
            return b"S" + _value(value.encode(errors="replace"))[1:]
        case bytes():
            return struct.pack("<cI", b"R", len(value)) + value
    assert isinstance(value, np.ndarray)
    header = struct.pack("<c3I", _ARRAY_TAGS[value.dtype.name], len(value), 0, value.nbytes)
    return header + value.astype(value.dtype.newbyteorder("<")).tobytes()
