"""The meaning of a column's name, in the many spellings that tools use."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from .roles import EULER, POSITION, QUATERNION


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SPELLINGS = {
    "m": "meter meters metre metres",
    "cm": "centimeter centimeters centimetre centimetres",
    "mm": "millimeter millimeters millimetre millimetres",
    "um": "μm micron microns",
    "km": "kilometers kilometres",
    "in": "inch inches",
    "ft": "foot feet",
    "deg": "degs degree degrees",
    "rad": "rads radian radians",
    "s": "sec secs second seconds",
    "ms": "msec millis millisecond milliseconds",
    "us": "μs usec micros microsecond microseconds",
    "ns": "nsec nanos nanosecond nanoseconds",
    "min": "minutes",
    "h": "hours",
}
_UNITS = {word: unit for unit, words in _SPELLINGS.items() for word in (unit, *words.split())}
_AXES = _words("x y z w")
_PLACE = _words("p t pos position loc location trans translate translation coord center centre")
_QUATERNION = _words("q quat quaternion")
_TURN = _words("r o rot rotate rotation ori orient orientation euler angle att attitude")
_TIME = _words("t time times timestamp timestamps stamp ts elapsed datetime epoch zeit temps")
_FRAME = _words("frame frames frameno framenumber")
_ID = _words("id name object obj body drone robot agent vehicle track")
_FILLER = _words("pose field world global local in of no number index idx unix utc rs")
# Columns that go with a pose but are no part of it.
_OTHER = _words(
    "v a b vel velocity speed acc accel acceleration jerk rate dot linear angular twist alpha "
    "omega gyro mag bias scale size force torque cov covariance var std sigma err error delta "
    "exposure shutter step"
)
_AIRCRAFT = {"roll": "rx", "pitch": "ry", "yaw": "rz", "heading": "rz"}
_STEMS = "|".join(sorted(_PLACE | _QUATERNION | _TURN | _OTHER | {"w"}))
_GLUED = re.compile(rf"({_STEMS})([xyzw])|([xyzw])({_STEMS})")
_BRACKETS = re.compile(r"[(\[{]([^()\[\]{}]*)[)\]}]")


@dataclass(frozen=True)
class Heading:
    # Besides the roles: "rw", the "w" of an unnamed group, and "other" for rates and the like.
    role: str = ""
    unit: str = ""  # as the options spell it, or as it stands if it is unknown
    doubt: int = 0  # among rivals for a role, the least doubtful wins
    bare: bool = False  # only the letter of an axis
    aircraft: bool = False  # roll, pitch or yaw


@lru_cache(maxsize=4096)
def heading(name: str) -> Heading:
    name = unicodedata.normalize("NFKC", name[:200].replace("º", "°")).replace("°", " deg ")
    unit = ""
    for inside in map(str.strip, _BRACKETS.findall(name)):
        if "/" in inside:
            return Heading("other")
        if inside.lower() not in {*_AXES, *_AIRCRAFT, *"0123-", ""}:
            unit = _UNITS.get(inside.lower(), inside)
            name = re.sub(rf"[(\[{{]\s*{re.escape(inside)}\s*[)\]}}]", " ", name)
    words = re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    if re.search(r"/ ?s", name.lower()) and not _TIME & set(words):
        return Heading("other")
    if words and words[-1] in _UNITS and words != ["h"] and not unit:
        unit = _UNITS[words.pop()]
        if not words and unit in ("s", "ms", "us", "ns"):
            return Heading("t", unit, doubt=1)
    words = [part for word in words for part in _unglued(word)]
    role, known = _role(words)
    doubt = 0 if set(words) <= known | _FILLER else 1 + (known <= _AXES)
    bare = len(words) == 1 and words[0] in _AXES
    return Heading(role, unit, doubt, bare, aircraft=bool(known & _AIRCRAFT.keys()))


def _unglued(word: str) -> list[str]:
    found = None if word in _TURN else _GLUED.fullmatch(word)
    return [word] if found is None else [found[1] or found[4], found[2] or found[3]]


def _role(words: list[str]) -> tuple[str, frozenset[str]]:
    """The role, and the words that gave it away."""
    present, axes = set(words), [word for word in words if word in _AXES]
    # One letter is a rate only in front, as in v_x. Further on it names a frame of reference.
    if {word for word in words if len(word) > 1 or word == words[0]} & _OTHER:
        return "other", _OTHER
    if words[:1] == ["w"] and len(axes) > 1:
        return "other", _AXES
    for word in words:
        if word in _AIRCRAFT:
            return _AIRCRAFT[word], _TURN | _AXES | {word}
    if present & _QUATERNION and not axes and words[-1] in ("0", "1", "2", "3"):
        return QUATERNION[int(words[-1])], _QUATERNION | _TURN | {words[-1]}
    if axes:
        axis, known = axes[-1], _AXES | _PLACE | _QUATERNION | _TURN
        if present & _QUATERNION:
            return "q" + axis, known
        if present & _TURN - {"r", "o"} or (present & _TURN and not present & _PLACE):
            return "r" + axis, known
        return axis, known if present & _PLACE else _AXES
    if present & _TIME - {"t"} or present - _FILLER == {"t"}:
        return "t", _TIME
    if present & _FRAME and present <= _FRAME | _FILLER | {"id"}:
        return "frame", _FRAME | {"id"}
    return ("id", _ID) if present & _ID and present <= _ID | {"rigid"} else ("", frozenset())


def roles_named(names: Sequence[str]) -> tuple[str, ...]:
    """Equal rivals for a place in the pose all keep their role, so that the user is asked."""
    headings = [heading(name) for name in names]
    roles = [each.role for each in headings]
    if "rw" in roles:
        roles = [
            "q" + role[1] if role in (*EULER, "rw") and not each.aircraft else role
            for role, each in zip(roles, headings, strict=True)
        ]
    elif "w" in roles and "qw" not in roles:
        # Beside tx, ty and tz, a plain x, y, z and w are the quaternion.
        placed = any(each.role in POSITION and not each.bare for each in headings)
        roles = [
            "q" + role if each.bare and (placed or (role == "w" and "qx" in roles)) else role
            for role, each in zip(roles, headings, strict=True)
        ]
    spare = {"other", "w", *(EULER if "qx" in roles else ()), *["frame"] * ("t" in roles)}
    least: dict[str, int] = {}
    for role, each in zip(roles, headings, strict=True):
        least[role] = min(least.get(role, each.doubt), each.doubt)
    return tuple(
        "" if role in spare or each.doubt > least[role] else role
        for role, each in zip(roles, headings, strict=True)
    )


def is_unit(cell: str) -> bool:
    return cell.strip(" ()[]").lower() in {*_UNITS, "°"}
