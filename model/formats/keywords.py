"""The keywords of `load` and `save`, for type checkers. `exchange.py` says what each means."""

import os
from collections.abc import Sequence
from typing import Literal, NewType, TypedDict

from numpy.typing import ArrayLike

from ..rotation.euler import EulerOrder
from ..scene.authored import UpAxis
from .exchange import ColumnRole, ExtraColumn, RowKind

FileName = str | os.PathLike[str]
# The built-in formats that go both ways, and then those that only go one.
_TwoWayFormat = Literal[
    "weld", "glb", "gltf", "usd", "usda", "usdc", "usdz", "chan", "csv", "tsv", "colmap",
    "crazyflie", "skybrush", "tum", "kitti", "euroc", "gpx", "nerfstudio", "transforms",
    "supersplat",
]  # fmt: skip
ReadFormat = Literal[_TwoWayFormat, "rosbag", "cameras", "obj", "stl", "ply", "splat", "spz", "sog"]
WriteFormat = Literal[_TwoWayFormat, "fbx", "blender", "imu", "glsl"]
# The name of a plug-in's format, or any name that is known only at run time: `FormatName("abc")`.
FormatName = NewType("FormatName", str)


class LoadKeywords(TypedDict, total=False):
    """How to read a file. The commands' reading options have the same names."""

    clip: int | None
    loop: bool
    topic: str | None
    input_fps: float | None
    up: UpAxis | None
    read_as: RowKind | None
    columns: Sequence[ColumnRole] | None
    length_unit: Literal["m", "cm", "mm", "um", "km", "in", "ft"] | None
    angle_unit: Literal["deg", "rad"] | None
    time_unit: Literal["s", "ms", "us", "ns", "min", "h", "d"] | None
    euler_order: EulerOrder | Literal["vector"] | None
    decimal: Literal["point", "comma"] | None
    date_order: Literal["dmy", "mdy", "ymd"] | None
    allow: FileName | Sequence[FileName] | None


class SaveKeywords(TypedDict, total=False):
    """How to write a file. The options of `weldline convert` have the same names."""

    names: Sequence[str] | None
    fps: float | None
    times: FileName | ArrayLike | None
    range: tuple[float, float] | None
    cuts: bool
    derivatives: bool
    tolerance: float
    angle_tolerance: float
    compact: bool
    for_blender: bool
    extra_columns: Sequence[ExtraColumn]
    angle_order: EulerOrder | None
    dataparser: FileName | None
    gravity: float
    sensor_offset: ArrayLike
    allow: FileName | Sequence[FileName] | None
