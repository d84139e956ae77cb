"""The lists of cameras that training leaves: 3D Gaussian Splatting's cameras.json, and the
transforms_train.json or transforms_eval.json of nerfstudio's `ns-export cameras`.
"""

import re
from typing import Annotated

import msgspec
import numpy as np

from ...errors import WeldlineError
from ...evaluation.scene import Scene
from ...scene.capacity import MOST_CAMERA_FRAMES
from ...scene.capture import Capture
from ...scene.lens import Lens
from ..exchange import Source, Survey
from ..json_text import check_field_count
from ..text import opening
from .camera_path import (
    Matrix,
    from_json,
    poses_from_matrices,
    scene_from_images,
    shared_lens,
    survey_images,
    up_of_pictures,
    vertical_view,
)

Positive = Annotated[float, msgspec.Meta(ge=1e-6, le=1e12)]
Triple = tuple[float, float, float]
_FIRST_RECORD = re.compile(r'\s*\[\s*\{[^{}]*"(img_name|fy|transform)"\s*:')


class Camera(msgspec.Struct):
    """An entry of cameras.json. It looks along +Z, and its rotation is to the world, by rows."""

    position: Triple
    rotation: tuple[Triple, Triple, Triple]
    width: Positive
    height: Positive
    fy: Positive
    img_name: str = ""


class Exported(msgspec.Struct):
    """An entry of nerfstudio's list. It looks along -Z, in the space of the trained model."""

    transform: Matrix
    file_path: str = ""


def recognises(source: Source) -> bool:
    """Whether a JSON file is a list that begins with one of those entries."""
    return bool(_FIRST_RECORD.match(source.parsed_once(opening)))


def read(source: Source) -> Scene:
    """A camera through the photographs, one at a time."""
    for field in ("rotation", "transform"):
        check_field_count(source.data, field, MOST_CAMERA_FRAMES, "cameras")
    first = _FIRST_RECORD.match(source.parsed_once(opening))
    if first and first[1] == "transform":
        return _exported(source, from_json(source.data, list[Exported]))
    if not (cameras := from_json(source.data, list[Camera])):
        raise WeldlineError("it lists no cameras")
    matrices: list[Matrix] = [
        [[*row, offset] for row, offset in zip(each.rotation, each.position, strict=True)]
        for each in cameras
    ]
    poses = poses_from_matrices(matrices, _place)
    sizes = dict.fromkeys((each.width, each.height) for each in cameras)
    lens = shared_lens([Lens(*size, looks="+z") for size in sizes], source.notes)
    views = np.array([vertical_view("perspective", each.height / each.fy) for each in cameras])
    names = [each.img_name for each in cameras]
    return scene_from_images(source, names, poses, views, lens, up_of_pictures(poses[1]), _place)


def survey(source: Source) -> Survey:
    """How the cameras would be read, with the up axis that they suggest."""
    return survey_images(source, read(source).up)


def _exported(source: Source, frames: list[Exported]) -> Scene:
    poses = poses_from_matrices([each.transform for each in frames], _place)
    source.notes.append("The file has no lenses, so the camera has the usual one.")
    names, capture = [each.file_path for each in frames], Capture(trained=True)
    return scene_from_images(source, names, poses, None, Lens(), "+z", _place, capture)


def _place(row: int) -> str:
    return f"entry {row}"
