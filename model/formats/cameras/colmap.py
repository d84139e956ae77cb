"""COLMAP's images.txt, with the cameras.txt beside it. Its poses take the world to the camera."""

import os
import re
from typing import NamedTuple

import numpy as np

from ... import storage
from ...arrays import LARGEST, Array, read_only
from ...errors import WeldlineError, within
from ...evaluation.scene import Scene
from ...rotation import quaternion
from ...scene.authored import UpAxis
from ...scene.capacity import MOST_CAMERA_FRAMES, check_size
from ...scene.lens import Lens
from ..exchange import Source, Survey
from ..tables.cells import is_number
from ..tables.poses import checked_quaternions
from ..text import counted, decoded, opening, shown
from .camera_path import CAMERA_MODELS, scene_from_images, shared_lens, survey_images, vertical_view

_FIELDS = "IMAGE_ID QW QX QY QZ TX TY TZ CAMERA_ID NAME"
_IMAGE = re.compile(r"\d+(?: [-+.\deE]+){7} \d+ \S*[^-+.\deE\s]")
_OTHER_PART = re.compile(r"^# (Camera|3D point|Rig|Frame) list with", re.MULTILINE)
_AXES: tuple[UpAxis, ...] = ("+x", "+y", "+z", "-x", "-y", "-z")
_TOP_OF_PICTURE = read_only((0, -1, 0))


class Image(NamedTuple):
    """One image's line: its number, its seven numbers, its camera's id and its file's name."""

    line: int
    pose: list[float]
    camera: str
    name: str


def recognises(source: Source) -> bool:
    """Whether a text has one of COLMAP's headers, or begins with the line of an image."""
    text = source.parsed_once(opening)
    first_row = next((line for line in text.split("\n") if line and line[0] != "#"), "")
    return "IMAGE_ID, QW" in text or bool(_OTHER_PART.search(text) or _IMAGE.match(first_row))


def read(source: Source) -> Scene:
    """A camera through the images, one at a time."""
    if _OTHER_PART.search(source.parsed_once(opening)):
        raise WeldlineError("this part of a COLMAP model has no images; open its images.txt")
    # Each image has two lines, which are quick to count.
    lines = source.data.count(b"\n") - source.data.count(b"#")
    check_size(lines // 2, MOST_CAMERA_FRAMES, "images")
    images = _images(decoded(source.data))

    def place(row: int) -> str:
        return f"line {images[row].line}"

    table = np.array([image.pose for image in images])
    to_camera = quaternion.normalise(checked_quaternions(table[:, :4], place, source.notes))
    rotations = quaternion.conjugate(to_camera)
    poses = -quaternion.rotate(rotations, table[:, 4:]), rotations
    cameras, lens, views = _cameras(source), Lens(looks="+z"), None
    if all(image.camera in cameras for image in images):
        used = {image.camera: cameras[image.camera] for image in images}
        lens = shared_lens([lens for lens, _ in used.values()], source.notes)
        view_of = {key: vertical_view(lens.projection, height) for key, (_, height) in used.items()}
        views = np.array([view_of[image.camera] for image in images])
    else:
        source.notes.append(
            "No cameras.txt lists these cameras, so the field of view is not known."
        )
    names = [image.name for image in images]
    return scene_from_images(source, names, poses, views, lens, _up(rotations), place)


def survey(source: Source) -> Survey:
    """How the images would be read, with the up axis that they suggest."""
    return survey_images(source, read(source).up)


def _up(rotations: Array) -> UpAxis:
    """The axis nearest the top of the pictures. Most photographs are taken upright."""
    top = quaternion.rotate(rotations, _TOP_OF_PICTURE).mean(axis=0)
    return _AXES[int(np.append(top, -top).argmax())]


def _images(text: str) -> list[Image]:
    """The lines of images. Each is followed by one of points, which may be empty or left out."""
    images: list[Image] = []
    points_due = False
    for number, line in enumerate(text.split("\n"), 1):
        words = line.split(maxsplit=10)
        if not words or words[0].startswith("#"):
            points_due = False
            continue
        # Points come in threes, so never ten numbers. Ids are whole, and a point's comes third.
        named = len(words) == 10 or (len(words) > 10 and not is_number(words[9]))
        points = not named and len(words) in (3, 6, 9, 11) and "." not in words[2]
        if points and (points_due or "." in words[0]):
            points_due = False
            continue
        if not named:
            found = counted(len(line.split()), "value")
            raise WeldlineError(f"line {number} has {found}, where an image has {_FIELDS}")
        pose = _numbers(words[1:8], number)
        images.append(Image(number, pose, words[8], " ".join(words[9:]).strip()))
        check_size(len(images), MOST_CAMERA_FRAMES, "images")
        points_due = True
    if not images:
        raise WeldlineError("it lists no images")
    return images


def _numbers(words: list[str], line: int) -> list[float]:
    values = []
    for word in words:
        try:
            values.append(float(word))
        except ValueError:
            raise WeldlineError(f"line {line}: {shown(word)} is not a number") from None
        if not abs(values[-1]) <= LARGEST:
            raise WeldlineError(f"line {line}: {shown(word)} is not a finite number")
    return values


def _cameras(source: Source) -> dict[str, tuple[Lens, float]]:
    """By id, each lens and its picture's height in focal lengths."""
    file, cameras = source.path.with_name("cameras.txt"), dict[str, tuple[Lens, float]]()
    if not os.path.isfile(file):  # noqa: PTH113 (it never raises)
        return cameras
    with within(file.name):
        for number, line in enumerate(decoded(storage.read_bytes(file)).split("\n"), 1):
            if (words := line.split()) and not words[0].startswith("#"):
                cameras[words[0]] = _camera(words, number)
    return cameras


def _camera(words: list[str], line: int) -> tuple[Lens, float]:
    if len(words) < 6:
        raise WeldlineError(f"line {line} needs an id, a model, a size and the model's parameters")
    if (model := CAMERA_MODELS.get(name := words[1].upper())) is None:
        raise WeldlineError(f"line {line}: {shown(words[1])} is not one of COLMAP's camera models")
    width, height, *parameters = _numbers(words[2:], line)
    # A panorama has no focal length, and its parameters repeat its size.
    projection, focal = model.projection, parameters[model.focal_lengths - 1]
    if min(width, height, focal) <= 0:
        raise WeldlineError(f"line {line}: the size and the focal length must be more than zero")
    # The unified model is a pinhole where alpha times beta is 0, and to the third order an
    # equidistant fisheye where it is 2/3. The nearer of the two is taken.
    if name == "EUCM" and len(parameters) == 6 and parameters[4] * parameters[5] > 1 / 3:
        projection = "fisheye"
    return Lens(width, height, "+z", projection), height / focal
