"""The records of a `.weld` file. Fields at their default are left out when writing."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from ...rotation import look_at
from ...scene.channels import CHANNELS
from ...scene.kinds import KINDS
from ...scene.lens import Lens, Looks, Projection
from ...scene.objects import Rest
from ...timing import settings

FORMAT = "weldline"
VERSION = 2

Vector = tuple[float, ...]
_LENS = Lens()


class Header(Struct):
    """Read first and leniently, so that a newer file is refused for its version, not its fields."""

    format: Any = None
    version: Any = None


class Record(Struct, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """The base of all records. An unknown field is an error."""


class Key(Record):
    """What all keys have."""

    time: float
    value: Vector
    mode: str = ""
    velocity: Vector | None = None
    velocity_in: Vector | None = None
    velocity_out: Vector | None = None
    acceleration: Vector | None = None
    intended: bool = False


class Weld(Key):
    """A key of any track but a rotation."""

    tcb: tuple[float, float, float] | None = None
    straight: bool = False
    inner: tuple[Vector, ...] | None = None


class RotationKey(Key):
    """A key of a rotation track."""

    stretch: tuple[float, float] | None = None
    turn: tuple[float, float, float] | None = None


class Curve(Record, kw_only=True):
    """Any track but a rotation."""

    loop: bool = False
    keys: list[Weld]


class RotationCurve(Record, kw_only=True):
    """A rotation track."""

    loop: bool = False
    keys: list[RotationKey]


# A field for each channel: its resting value in one record, and its keys in the other.
Resting = msgspec.defstruct(
    "Resting", [(name, Vector, each.default) for name, each in CHANNELS.items()], bases=(Record,)
)
_Tracks = msgspec.defstruct(
    "Tracks",
    [(name, (RotationCurve if name == "rotation" else Curve) | None, None) for name in CHANNELS],
    bases=(Record,),
    kw_only=True,  # which puts them after an object's other fields
)


class Camera(Record):
    width: float = _LENS.width
    height: float = _LENS.height
    looks: Looks = _LENS.looks
    projection: Projection = _LENS.projection
    near: float = _LENS.near
    far: float | None = None


class Timing(Record):
    pace: settings.Pace = "keys"
    duration: float | None = None
    ease_in: float = 0.0
    ease_out: float = 0.0
    reverse: bool = False
    pauses: tuple[tuple[float, float], ...] = ()
    speeds: tuple[tuple[float, float], ...] = ()
    start: float | None = None
    enabled: bool = True
    stretch_holds: bool = False
    stretch: float = 1.0


class Limits(Record):
    speed: float | None = None
    acceleration: float | None = None
    jerk: float | None = None
    turn_rate: float | None = None
    turn_acceleration: float | None = None


class Aim(Record):
    target: str | None = None
    point: Vector | None = None
    twist: look_at.Twist = "level"
    banking: float = 0.0
    offset: Vector = (0.0, 0.0, 0.0)


class Object(_Tracks):  # type: ignore[misc,valid-type]
    """One object of the scene."""

    name: str
    kind: Annotated[str, Meta(extra_json_schema={"enum": list(KINDS)})] = "cube"
    parent: str | None = None
    pivot: Vector = (0.0, 0.0, 0.0)
    file: str | None = None
    mesh: Annotated[int, Meta(ge=0)] | None = None
    mesh_name: str | None = None
    hidden: bool = False
    locked: bool = False
    lens: Camera | None = None
    rest: Resting | None = None  # type: ignore[valid-type]
    timing: Timing | None = None
    limits: Limits | None = None
    aim: Aim | None = None


class File(Record, kw_only=True):
    """A whole scene."""

    format: Literal["weldline"]
    version: Annotated[int, Meta(ge=1, le=VERSION)]
    up: str = ""
    fps: float | None = None
    end: float | None = None
    time_origin: float = 0.0
    time_origin_remainder: float = 0.0
    clip_name: str = ""
    objects: list[Object]


# The fields of an object that are copied as they are, and those that have a record of their own.
PLAIN_FIELDS = ("name", "kind", "parent", "pivot", "hidden", "locked")
GROUPS: dict[str, tuple[type, type]] = {
    "rest": (Rest, Resting),
    "lens": (Lens, Camera),
    "timing": (settings.Timing, Timing),
    "limits": (settings.Limits, Limits),
    "aim": (look_at.Aim, Aim),
}


def json_schema() -> bytes:
    """The JSON Schema of the file, which `scripts/make_docs.py` writes to docs/."""
    about = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "Weldline scene"}
    return msgspec.json.format(msgspec.json.encode(about | msgspec.json.schema(File))) + b"\n"
