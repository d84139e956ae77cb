"""The keywords of `load` and `save`, for type checkers. `exchange.py` says what each means."""

import os
from collections.abc import Sequence
from typing import Literal, TypedDict

from numpy.typing import ArrayLike

from ..rotation.euler import EulerOrder
from ..scene.authored import UpAxis
from .exchange import ExtraColumn, RowKind

FileName = str | os.PathLike[str]


class LoadKeywords(TypedDict, total=False):
    """How to read a file. The commands' reading options have the same names."""

    clip: int | None
    loop: bool
    topic: str | None
    input_fps: float | None
    up: UpAxis | None
    read_as: RowKind | None
    columns: Sequence[str] | None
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
