"""Ways to damage a file: by its bytes, or knowing its structure so that a reader gets further."""

import base64
import json
import re
import struct
from collections.abc import Iterator
from random import Random
from typing import Any

from fuzz_seeds import as_glb

_NUMBERS = (
    *(0, 1, -1, 2, 3, 0.5, -0.0, 255, 65536, 2**31, 2**32 + 1, 10**10, 2**63, 10**25, 1e6, 1e12),
    *(1e-6, 1e-9, 1e-12, 1e-30, 1e-160, 5e-324, 1e18, 1e29, -1e29, 1e31, 1e200, 1.7e308),
)
_STRINGS = (
    *("", " ", "\0", "\x1b[2J", "\ud800", "x" * 300, "../x", "data:,", "data:;base64,A", "nan"),
    *("inf", "-inf", "1e999", "step", "linear", "natural", "min-jerk", "squad", "c2", "limits"),
    *("constant", "least", "camera", "mesh", "fisheye", "CUBICSPLINE", "STEP", "VEC3", "Cube"),
)
_STRAYS = (None, True, False, [], {}, [[]], [0, 0, 0], [0, 0, 0, 0], float("nan"), *_STRINGS)
_WORDS = (
    *map(str, _NUMBERS),
    *("", "nan", "inf", "-inf", "1e999", "1e-9999999999", "0e" + "9" * 20, "9" * 400, "1,234"),
    *("1.234,5", "1_0", "0x10", "\u0663", "\u00b2", "\u22121", "1:02:03", "9999-12-31T23:59:59Z"),
    *('"', '"a\nb"', "#", "#N/A", ",", ";", "\t", "\n", "[", "]", "[1]", "t", "id", "frame", "x"),
    *("qw", "yaw", "(ns)", "(h)", "=1+1", "\x1b", "\x1c", "\x85", "list", "double", "/", "//"),
)
_WORD = re.compile(r"[^\s,;/]+")


def damaged(seed: bytes, random: Random) -> bytes:
    """A file after one to four random changes to its structure or its bytes."""
    for _ in range(random.choice((1, 1, 1, 2, 2, 4))):
        try:
            seed = (_in_bytes if random.random() < 0.15 else _in_structure)(seed, random)
        except (ValueError, LookupError, TypeError, AttributeError, struct.error):
            # Earlier damage has left no structure, or there was none.
            seed = _in_bytes(seed, random)
    return seed


def _in_structure(data: bytes, random: Random) -> bytes:
    if data.startswith(b"glTF"):
        end = 20 + int.from_bytes(data[12:16], "little")
        text, buffer = data[20:end], data[end + 8 :]
        if random.random() < 0.3:
            return as_glb(text, _in_floats(buffer, random))
        return as_glb(_in_json(text, random), buffer)
    return (_in_json if data.startswith(b"{") else _in_text)(data, random)


def _in_bytes(data: bytes, random: Random) -> bytes:
    at, size = random.randint(0, len(data)), random.choice((1, 1, 2, 4, 30))
    head, tail = data[:at], data[at:]
    return random.choice(
        (
            head,
            tail,
            head + tail[size:],
            head + tail[:size] * random.choice((2, 50)) + tail,
            head + random.randbytes(size) + tail[size:],
            head + bytes([random.randrange(32, 127)]) + tail[1:],
            head + b"\xff" * size + tail[size:],
            head + bytes(size) + tail[size:],
            _in_floats(data, random),
        )
    )


def _in_floats(data: bytes, random: Random) -> bytes:
    at = random.randint(0, len(data) // 4) * 4
    value = random.choice((0, 1, -1, 1e-45, 1e-20, 1e-9, 1e9, 1e29, 3e38, "nan", "inf"))
    run = struct.pack("<f", float(value)) * random.choice((1, 1, 4))
    return data[:at] + run + data[at + len(run) :]


def _in_json(data: bytes, random: Random) -> bytes:
    tree = json.loads(data)
    places = list(_places(tree))
    (node, key), (other, other_key) = random.choice(places), random.choice(places)
    value, chance = node[key], random.random()
    if "uri" in tree.get("buffers", [{}])[0] and random.random() < 0.3:
        buffer = base64.b64decode(tree["buffers"][0]["uri"].partition(",")[2])
        tree["buffers"][0]["uri"] = "data:," + base64.b64encode(_in_floats(buffer, random)).decode()
    elif chance < 0.1:
        del node[key]
    elif chance < 0.2:
        node[key] = random.choice(_STRAYS)
    elif chance < 0.25:
        node[key] = json.loads(json.dumps(other[other_key]))
    elif isinstance(value, str) and key in ("times", "values", "modes"):  # of a packed track
        node[key] = base64.b64encode(_in_bytes(base64.b64decode(value), random)).decode()
    elif isinstance(value, str):
        node[key] = random.choice(_STRINGS)
    elif isinstance(value, bool):
        node[key] = not value
    elif isinstance(value, int | float):
        node[key] = random.choice(_NUMBERS)
    elif isinstance(value, list):
        factor = random.choice(_NUMBERS)
        scaled = [each * factor if isinstance(each, int | float) else each for each in value]
        node[key] = random.choice((scaled, scaled, value[::-1], value[:1], value + value[-1:]))
    elif isinstance(other, dict):
        value[other_key] = json.loads(json.dumps(other[other_key]))
    return json.dumps(tree).encode()


def _places(node: Any) -> Iterator[tuple[Any, Any]]:
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(child, dict | list):
            yield from _places(child)


def _in_text(data: bytes, random: Random) -> bytes:
    lines, chance = data.decode().split("\n"), random.random()
    row, other = random.randrange(len(lines)), random.randrange(len(lines))
    word, column = random.choice(_WORDS), random.randrange(12)
    if chance < 0.55:
        lines[row] = _with_word(lines[row], column, word, random.choice((1, 1, 1, 4)))
    elif chance < 0.75:
        lines[1:] = [_with_word(line, column, word, 1) for line in lines[1:]]
    elif chance < 0.82:
        lines[row], lines[other] = lines[other], lines[row]
    elif chance < 0.89:
        lines[row:row] = [lines[other]] * random.choice((1, 1, 40))
    elif chance < 0.98:
        del lines[row : row + random.choice((1, 1, 99))]
    else:
        return "\r\n".join(lines).encode(random.choice(("utf-16", "utf-8-sig", "cp1252")))
    return "\n".join(lines).encode()


def _with_word(line: str, column: int, word: str, count: int) -> str:
    found = list(_WORD.finditer(line))
    first = column % max(len(found), 1)
    for each in found[first : first + count][::-1]:
        line = line[: each.start()] + word + line[each.end() :]
    return line
