"""The records of a `.weld` file. Fields at their default are left out when writing."""

from dataclasses import MISSING, fields
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from ...rotation.look_at import Aim
from ...scene.capture import Capture
from ...scene.channels import CHANNELS
from ...scene.constraints import Axis, Follow, Shake
from ...scene.kinds import KINDS
from ...scene.lens import Lens
from ...scene.objects import Rest
from ...scene.source_node import SourceNode
from ...timing.settings import Limits, Timing

FORMAT = "weldline"
VERSION = 2

Vector = tuple[float, ...]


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
    ease: float | None = None
    weights: tuple[float, float] | None = None


class Weld(Key):
    """A key of any track but a rotation."""

    tcb: tuple[float, float, float] | None = None
    straight: bool = False
    inner: tuple[Vector, ...] | None = None


class RotationKey(Key):
    """A key of a rotation track."""

    stretch: tuple[float, float] | None = None
    turn: tuple[float, float, float] | None = None


class Packed(Record):
    """Every key of a very long track. Numbers are little-endian doubles."""

    times: bytes
    values: bytes
    mode_names: tuple[str, ...]
    modes: bytes  # for each key, the index of its mode's name
    velocities: bytes | None = None  # in and out; NaN where there is none
    accelerations: bytes | None = None


class Curve(Record, kw_only=True):
    """Any track but a rotation."""

    loop: bool = False
    packed: Packed | None = None
    keys: list[Weld]


class RotationCurve(Record, kw_only=True):
    """A rotation track."""

    loop: bool = False
    packed: Packed | None = None
    keys: list[RotationKey]


def _record_for(group: type) -> Any:
    """A record with the fields and defaults of one of the scene's dataclasses."""
    members = [
        (each.name, each.type, msgspec.NODEFAULT if each.default is MISSING else each.default)
        for each in fields(group)
    ]
    return msgspec.defstruct(group.__name__, members, bases=(Record,))


# The fields of an object that are copied as they are, and those that have a record of their own.
# A field that is added to one of those dataclasses, with a default, is then saved and loaded.
PLAIN_FIELDS = ("name", "kind", "parent", "pivot", "forward", "top", "radius", "hidden", "locked")
GROUPS = {
    "source": SourceNode,
    "lens": Lens,
    "capture": Capture,
    "rest": Rest,
    "timing": Timing,
    "limits": Limits,
    "follow": Follow,
    "aim": Aim,
    "shake": Shake,
}
GROUP_RECORDS = {name: _record_for(group) for name, group in GROUPS.items()}
_TRACK_RECORDS = {name: RotationCurve if name == "rotation" else Curve for name in CHANNELS}
_GroupsAndTracks = msgspec.defstruct(
    "GroupsAndTracks",
    [(name, record | None, None) for name, record in (GROUP_RECORDS | _TRACK_RECORDS).items()],
    bases=(Record,),
    kw_only=True,  # which puts them after an object's other fields
)


class Object(_GroupsAndTracks):  # type: ignore[misc,valid-type]
    """One object of the scene."""

    name: str
    kind: Annotated[str, Meta(extra_json_schema={"enum": list(KINDS)})] = "cube"
    parent: str | None = None
    pivot: Vector = (0.0, 0.0, 0.0)
    file: str | None = None
    mesh: Annotated[int, Meta(ge=0)] | None = None
    mesh_name: str | None = None
    forward: Axis = "-z"
    top: Axis = "+y"
    radius: Annotated[float, Meta(ge=0)] = 0.0
    hidden: bool = False
    locked: bool = False
    stamps: Vector | None = None


class CutRecord(Record):
    """A cut to a camera."""

    time: float
    camera: str


class MarkerRecord(Record):
    """A named moment."""

    time: float
    name: str = ""


class RangeRecord(Record):
    """The part of the scene that plays."""

    start: float | None = None
    stop: float | None = None


class GeoRecord(Record):
    """Where on the Earth the scene lies, in degrees and metres."""

    latitude: float
    longitude: float
    height: float = 0.0


class SoundRecord(Record):
    """The link to a sound track."""

    file: str
    start: float = 0.0
    speed: float = 1.0


class VolumeRecord(Record):
    """The flight volume."""

    low: Vector
    high: Vector


class File(Record, kw_only=True):
    """A whole scene."""

    format: Literal["weldline"]
    version: Annotated[int, Meta(ge=1, le=VERSION)]
    up: str = ""
    up_is_guess: bool = False
    fps: float | None = None
    end: float | None = None
    time_origin: float = 0.0
    time_origin_remainder: float = 0.0
    geo_origin: GeoRecord | None = None
    clip_name: str = ""
    cuts: list[CutRecord] | None = None
    play_range: RangeRecord | None = None
    markers: list[MarkerRecord] | None = None
    sound: SoundRecord | None = None
    floor: float | None = None
    volume: VolumeRecord | None = None
    objects: list[Object]
    # A cache. It is looked at only if its checksum holds, and nothing in it can refuse a file.
    plans: Any = None
    checksum: str = ""


def json_schema() -> bytes:
    """The JSON Schema of the file, which `scripts/make_docs.py` writes to docs/."""
    about = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "Weldline scene"}
    return msgspec.json.format(msgspec.json.encode(about | msgspec.json.schema(File))) + b"\n"
