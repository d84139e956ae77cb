"""The parts of a binary COLMAP model. Each is a count, and then records of varying length."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from ...arrays import LARGEST
from ...errors import WeldlineError
from ...runtime.jobs import stop_if_cancelled
from ...scene.capacity import MOST_CAMERA_FRAMES, check_size
from ...scene.geometry import MOST_VERTICES, Part

# By COLMAP's number for each model: its name, and how many parameters it has.
_MODELS = (
    *(("SIMPLE_PINHOLE", 3), ("PINHOLE", 4), ("SIMPLE_RADIAL", 4), ("RADIAL", 5), ("OPENCV", 8)),
    *(("OPENCV_FISHEYE", 8), ("FULL_OPENCV", 12), ("FOV", 5), ("SIMPLE_RADIAL_FISHEYE", 4)),
    *(("RADIAL_FISHEYE", 5), ("THIN_PRISM_FISHEYE", 12), ("RAD_TAN_THIN_PRISM_FISHEYE", 16)),
    *(("SIMPLE_DIVISION", 4), ("DIVISION", 5), ("SIMPLE_FISHEYE", 3), ("FISHEYE", 4)),
    *(("EUCM", 6), ("EQUIRECTANGULAR", 2)),
)
_CAMERA_SENSOR = 0
_POINT = np.dtype([("id", "<u8"), ("position", "<f8", 3), ("rgb", "u1", 3), ("error", "<f8")])


class Image(NamedTuple):
    """One photograph: where the file has it, its seven numbers, its camera and its file's name."""

    place: str
    pose: list[float]
    camera: str
    name: str


class _Cursor:
    """Reads values one after another."""

    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def take(self, layout: str) -> tuple[Any, ...]:
        values = struct.unpack_from(f"<{layout}", self.data, self.at)
        self.at += struct.calcsize(f"<{layout}")
        return values

    def text(self) -> str:
        start, self.at = self.at, self.data.index(0, self.at) + 1
        return self.data[start : self.at - 1].decode(errors="replace")


@contextmanager
def _records(data: bytes, what: str, most: int, smallest: int) -> Iterator[tuple[_Cursor, range]]:
    """A cursor after the count. The records, of at least `smallest` bytes, must fill the file."""
    cursor = _Cursor(data)
    damaged = WeldlineError(f"it is cut short, or is not COLMAP's binary list of {what}")
    try:
        (count,) = cursor.take("Q")
        if count * smallest > len(data):
            raise damaged
        check_size(count, most, what)
        yield cursor, range(count)
    except WeldlineError:
        raise
    except (struct.error, ValueError, OverflowError):
        raise damaged from None
    if cursor.at != len(data):
        raise damaged


def images(data: bytes) -> list[Image]:
    """The records of images.bin, without their points."""
    found = []
    with _records(data, "images", MOST_CAMERA_FRAMES, 73) as (cursor, rows):
        for _ in rows:
            number, *pose, camera = cursor.take("I7dI")
            found.append(Image(f"image {number}", pose, str(camera), cursor.text()))
            (point_count,) = cursor.take("Q")
            cursor.at += 24 * point_count
    for each in found:
        if not all(abs(value) <= LARGEST for value in each.pose):
            raise WeldlineError(f"{each.place}: its pose holds a number that is not finite")
    return found


def cameras(data: bytes) -> list[tuple[str, list[str]]]:
    """Where cameras.bin has each camera, and the words that cameras.txt would have for it."""
    found = []
    with _records(data, "cameras", MOST_CAMERA_FRAMES, 40) as (cursor, rows):
        for _ in rows:
            number, model, *size = cursor.take("IiQQ")
            if not 0 <= model < len(_MODELS):
                raise WeldlineError(f"camera {number}: COLMAP has no camera model {model}")
            name, count = _MODELS[model]
            values = number, name, *size, *cursor.take(f"{count}d")
            found.append((f"camera {number}", list(map(str, values))))
    return found


def rigs(data: bytes) -> list[list[str]]:
    """The ids of the cameras of each rig in rigs.bin."""
    found = []
    with _records(data, "rigs", MOST_CAMERA_FRAMES, 8) as (cursor, rows):
        for _ in rows:
            sensors = []
            for index in range(cursor.take("II")[1]):
                sensors.append(cursor.take("iI"))
                if index and cursor.take("B")[0]:
                    cursor.take("7d")  # its pose on the rig, which each image's pose includes
            found.append([str(number) for kind, number in sensors if kind == _CAMERA_SENSOR])
    return found


def points(data: bytes) -> Part:
    """The positions and colours of points3D.bin."""
    size, fixed = _POINT.itemsize, bytearray()
    with _records(data, "points", MOST_VERTICES, size + 8) as (cursor, rows):
        track_length = struct.Struct("<Q").unpack_from
        for row in rows:
            if not row % 65_536:
                stop_if_cancelled()
            fixed += data[cursor.at : cursor.at + size]
            cursor.at += size + 8 + 8 * track_length(data, cursor.at + size)[0]
    table = np.frombuffer(fixed, _POINT)
    return Part(table["position"], colours=np.insert(table["rgb"], 3, 255, axis=1))
