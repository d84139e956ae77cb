"""What a format's reader and writer are given, and what they can say besides their result."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from math import inf, radians
from pathlib import Path
from typing import Any, Literal, NoReturn, TypeVar

import msgspec
import numpy as np

from ..errors import WeldlineError
from ..evaluation.aim import GRAVITY
from ..evaluation.scene import Scene
from ..scene.authored import UpAxis
from ..scene.geometry import Asset, Geometry

ExtraColumn = Literal["frame", "euler", "scale", "lens"]
ColumnRole = Literal[
    "", "t", "frame", "x", "y", "z", "qw", "qx", "qy", "qz", "rx", "ry", "rz", "lat", "lon",
    "id", "parent", "date", "nanosec", "sx", "sy", "sz", "fov", "focal", "looks",
]  # fmt: skip
RowKind = Literal["waypoints", "recording"]


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. An option that is None is taken from the file, or has its default."""

    format: str | None = None
    clip: int | None = None  # counted from 0
    loop: bool = False  # whether that clip repeats
    input_fps: float | None = None  # for files with no times
    up: UpAxis | None = None
    columns: tuple[str, ...] | None = None  # the role of each column of a table; "" ignores it
    length_unit: str | None = None
    angle_unit: str | None = None
    time_unit: str | None = None
    euler_order: str | None = None
    decimal: str | None = None  # "point" or "comma"
    date_order: str | None = None  # "dmy", "mdy" or "ymd"
    allow: tuple[str, ...] = ()  # folders, besides its own, whose meshes and textures it may use
    read_as: RowKind | None = None  # what the rows of a table are
    topic: str | None = None  # of a ROS bag, such as "/odom", "/odom@map" or "/tf:base_link"

    def is_recording(self, guess: bool = True) -> bool:
        """Whether to read poses as a recording: as `read_as` says, or else as guessed."""
        return guess if self.read_as is None else self.read_as == "recording"


@dataclass(frozen=True)
class WriteOptions:
    """How to write a file. Each format uses only the options that apply to it."""

    format: str | None = None
    names: tuple[str, ...] | None = None  # by default all objects, or the lead for a single track
    fps: float | None = None
    derivatives: bool = False
    range: tuple[float, float] | None = None  # only the motion between these times of the scene
    tolerance: float = 1e-4
    angle_tolerance: float = radians(0.01)
    extra_columns: tuple[ExtraColumn, ...] = ()  # for a CSV or TSV table
    angle_order: str | None = None  # of the Euler angles in those columns, or in a .chan file
    compact: bool = False  # few glTF keys, which Blender and Godot play wrongly, not one a frame
    for_blender: bool = False  # linear glTF keys, which Blender plays rightly between frames too
    allow: tuple[str, ...] = ()  # further folders whose meshes and textures may be embedded
    cuts: bool = False  # for a format of one object: one camera that follows the scene's cuts
    dataparser: str | None = None  # nerfstudio's dataparser_transforms.json, for its model's space
    times: str | tuple[float, ...] | None = None  # the rows' times, or a file whose first column is
    gravity: float = GRAVITY  # that an IMU feels, in m/s²
    sensor_offset: tuple[float, float, float] = (0.0, 0.0, 0.0)  # of an IMU, in the object's axes


Parsed = TypeVar("Parsed")
_POSITIVE_OPTIONS = {"input_fps", "tolerance", "angle_tolerance"}
Options = TypeVar("Options", ReadOptions, WriteOptions)


def options_from(kind: type[Options], /, **keywords: Any) -> Options:
    """Options from a script's keywords, after checking their names, types and ranges."""
    known = [each.name for each in fields(kind)]
    if unknown := keywords.keys() - known:
        raise WeldlineError(f"there is no option {min(unknown)!r}; choose from {', '.join(known)}")
    plain = {
        name: value.tolist() if isinstance(value, np.generic | np.ndarray) else value
        for name, value in keywords.items()
    }
    for name in plain.keys() & _POSITIVE_OPTIONS:
        if isinstance(value := plain[name], int | float) and not 0 < value < inf:
            raise WeldlineError(f"{name} must be more than zero, and finite, not {value}")
    if plain.get("names") in ([], ()):
        raise WeldlineError("names must list at least one object")
    for name in ("dataparser", "times"):
        if isinstance(plain.get(name), os.PathLike):
            plain[name] = os.fspath(plain[name])
    if "allow" in plain:
        plain["allow"] = _folder_names(plain["allow"])
    try:
        return msgspec.convert(plain, kind)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise WeldlineError(f"an option is wrong: {error}") from None


def _folder_names(given: object) -> list[str]:
    """One folder or several, each as text or as a path."""
    folders: Any = (
        given if isinstance(given, list | tuple | set) else [] if given is None else [given]
    )
    for each in folders:
        if not (isinstance(each, str | os.PathLike) and os.path.exists(each)):  # noqa: PTH110
            raise WeldlineError(f"there is no folder {each!r} to allow")
    return [os.fspath(each) for each in folders]


class Routine(str):
    """A note that only reports success or gives a tip, so that scripts are not warned of it."""


@dataclass(frozen=True)
class Source:
    """What a reader is given: the bytes of a file, and a list to add its notes to."""

    data: bytes  # Of a ROS bag, which is read piece by piece, only the first few.
    path: Path  # absolute
    options: ReadOptions = ReadOptions()
    notes: list[str] = field(default_factory=list)  # sentences on what was mended or left out
    _parsed: dict[object, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    def parsed_once(self, parse: Callable[[bytes], Parsed]) -> Parsed:
        """`parse(data)`, kept so that the formats that look at a file can share the work."""
        if parse not in self._parsed:
            self._parsed[parse] = parse(self.data)
        return self._parsed[parse]

    @property
    def object_name(self) -> str:
        """The file's name as valid text, for an object that has no name of its own."""
        return os.fsencode(self.path.stem).decode(errors="replace") or "Object"


def _not_read(link: Asset | str) -> NoReturn:
    raise WeldlineError(f"{link if isinstance(link, str) else link.path} was not read")


@dataclass(frozen=True)
class Target:
    """What a writer is given: a scene, where it will go, and a list to add its notes to."""

    scene: Scene
    path: Path  # absolute
    options: WriteOptions = WriteOptions()
    notes: list[str] = field(default_factory=list)  # sentences on what was written, how exactly
    # Reads a linked mesh, of whatever format, for a writer that embeds it.
    load_geometry: Callable[[Asset], Geometry] = field(kw_only=True, default=_not_read)
    # The `GltfFile` at a linked path, for a writer that carries over what Weldline does not edit.
    load_model: Callable[[str], Any] = field(kw_only=True, default=_not_read)
    # For a scan's own formats: the object whose space has the coordinates to write in.
    space: str | None = field(kw_only=True, default=None)
    # Further files that the writer adds, by their names in the same folder.
    beside: dict[str, bytes] = field(kw_only=True, default_factory=dict)


@dataclass(frozen=True)
class Survey:
    """What a reader made of a file, for a person to check before it is read."""

    options: ReadOptions  # as given, with whatever the file settles filled in
    offered: tuple[str, ...] = ()  # the names of the options that apply to this file
    clips: tuple[str, ...] = ()
    topics: tuple[str, ...] = field(default=(), kw_only=True)
    headers: tuple[str, ...] = ()  # one for each column of a table, even if blank
    rows: tuple[tuple[str, ...], ...] = ()  # its first few
    question: str = ""  # what must be answered before it can be read
    suggested_columns: tuple[str, ...] = ()  # the likeliest answer, if it is about the columns
    states_up: bool = False  # this file says which way is up, although its format need not


class AmbiguousError(WeldlineError):
    """The file can be read in more than one way. The message names the option that settles it."""
