"""The meaning of a column's name, in the many spellings that tools use."""

import re
import unicodedata
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from .roles import QUATERNION


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SPELLINGS = {
    "m": "meter meters metre metres",
    "cm": "centimeter centimeters centimetre centimetres",
    "mm": "millimeter millimeters millimetre millimetres",
    "um": "μm micron microns micrometers micrometres",
    "km": "kilometers kilometres",
    "in": "inch inches",
    "ft": "foot feet",
    "deg": "degs degree degrees",
    "rad": "rads radian radians",
    "s": "sec secs second seconds",
    "ms": "msec msecs millis millisecond milliseconds",
    "us": "μs usec usecs micros microsecond microseconds",
    "ns": "nsec nsecs nanos nanosec nanosecs nanosecond nanoseconds",
    "min": "minutes",
    "h": "hours",
    "d": "days",
}
UNIT_WORDS = {word: unit for unit, words in _SPELLINGS.items() for word in (unit, *words.split())}
_AXES = _words("x y z w")
_PLACE = _words("p t pos position loc location trans translate translation coord center centre")
_QUATERNION = _words("q quat quaternion")
_TURN = _words("r o rot rotate rotation ori orient orientation euler angle att attitude rotvec")
_TIME = _words("t time times timestamp timestamps stamp ts elapsed datetime epoch zeit temps")
_DATE = _words("date datum day")
_FRAME = _words("frame frames frameno framenumber")
_ID = _words("id name object obj body drone robot agent vehicle track")
_FILLER = _words("pose field world global local in of no number index idx unix utc rs ned enu")
# Columns that go with a pose but are no part of it.
_OTHER = _words(
    "v a b vel velocity speed acc accel acceleration jerk rate dot linear angular twist alpha "
    "omega gyro mag bias scale size force torque cov covariance var std sigma err error delta "
    "exposure shutter step"
)
_AIRCRAFT = {"roll": "rx", "pitch": "ry", "yaw": "rz", "heading": "rz"}
# The columns of `extra_columns.py` that are read back.
_EXTRA = {f"scale {axis}": f"s{axis}" for axis in "xyz"}
_EXTRA |= {"fov": "fov", "focal length": "focal", "looks z": "looks"}
# Words that a name may have in brackets, besides its unit.
_NOT_UNITS = {*_AXES, *_AIRCRAFT, *"0123-", "", "up", "down", "north", "east", "ned", "enu", "utc"}
_STEMS = "|".join(sorted(_PLACE | _QUATERNION | _TURN | _OTHER | {"w"}))
_GLUED = re.compile(rf"({_STEMS})([xyzw])|([xyzw])({_STEMS})")
_BRACKETS = re.compile(r"[(\[{]([^()\[\]{}]*)[)\]}]")


class Match(IntEnum):
    """How well a name fits its role. Among rivals for a role, the lowest wins."""

    EXACT = 0  # x
    KNOWN = 1  # pos_x
    QUALIFIED = 2  # target_pos_x
    LOOSE = 3  # target_x


@dataclass(frozen=True)
class Heading:
    """What a column's name says of it."""

    # Besides the roles: "rw", the "w" of an unnamed group, and "other" for rates and the like.
    role: str = ""
    unit: str = ""  # as the options spell it, or as it stands if it is unknown
    match: Match = Match.EXACT
    words: tuple[str, ...] = ()  # in lower case, without the unit

    @property
    def stem(self) -> frozenset[str]:
        """What the columns of one vector have in common, such as "pos" in pos_x and pos_y."""
        return frozenset(self.words).difference(_AXES, _AIRCRAFT, "0123")

    @property
    def aircraft(self) -> bool:
        """Whether it is roll, pitch or yaw."""
        return self.role in _AIRCRAFT.values() and not _AIRCRAFT.keys().isdisjoint(self.words)


@lru_cache(maxsize=4096)
def heading(name: str) -> Heading:
    """Parse a column's name, such as "Pos X (mm)"."""
    name = unicodedata.normalize("NFKC", name[:200].replace("º", "°")).replace("°", " deg ")
    unit = ""
    for inside in map(str.strip, _BRACKETS.findall(name)):
        if inside.lower() not in _NOT_UNITS:
            unit = UNIT_WORDS.get(inside.lower(), inside)
            name = re.sub(rf"[(\[{{]\s*{re.escape(inside)}\s*[)\]}}]", " ", name)
    words = re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
    if ("/" in unit or re.search(r"/ ?s", name.lower())) and not (_TIME | _DATE) & set(words):
        return Heading("other")
    if words and words[-1] in UNIT_WORDS.keys() - {"d"} and words != ["h"] and not unit:
        unit = UNIT_WORDS[words.pop()]
        if not words and unit in ("s", "ms", "us", "ns"):
            return Heading("t", unit, Match.QUALIFIED)
    exact = "".join(words)
    words = [part for word in words for part in _unglued(word)]
    role, known = _role(words)
    if role in ("fov", "focal") and unit not in ("deg", "mm"):
        return Heading("other")  # It may as well be in radians or in pixels.
    match = Match.LOOSE if known <= _AXES else Match.QUALIFIED
    if set(words) <= known | _FILLER:
        match = Match.EXACT if exact in (role, "time", "roll", "pitch", "yaw") else Match.KNOWN
    return Heading(role, unit, match, tuple(words))


def _unglued(word: str) -> list[str]:
    found = None if word in _TURN else _GLUED.fullmatch(word)
    return [word] if found is None else [found[1] or found[4], found[2] or found[3]]


def _role(words: list[str]) -> tuple[str, frozenset[str]]:
    """The role, and the words that gave it away."""
    present, axes = set(words), [word for word in words if word in _AXES]
    if extra := _EXTRA.get(" ".join(words)):
        return extra, frozenset(words)
    # One letter is a rate only in front, as in v_x. Further on it names a frame of reference.
    if {word for word in words if len(word) > 1 or word == words[0]} & _OTHER:
        return "other", _OTHER
    if (words[:1] == ["w"] and len(axes) > 1) or (words[:1] == ["up"] and axes):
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
        return "t", _TIME | _DATE
    if present & _DATE and present <= _DATE | _FILLER:
        return "date", _DATE
    if present - {"id"} == {"parent", "frame"}:
        return "parent", frozenset(present)
    if present & _FRAME and present <= _FRAME | _FILLER | {"id"}:
        return "frame", _FRAME | {"id"}
    return ("id", _ID) if present & _ID and present <= _ID | {"rigid"} else ("", frozenset())


def is_unit(cell: str) -> bool:
    """Whether a cell holds only a unit, as in a row of units below the names."""
    return cell.strip(" ()[]").lower() in {*UNIT_WORDS, "°"}
