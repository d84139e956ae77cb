"""transforms.json, as nerfstudio, instant-ngp and the synthetic Blender scenes write it."""

from math import atan, nan, tan
from operator import attrgetter
from typing import Annotated, Any

import msgspec
import numpy as np

from ...errors import WeldlineError
from ...scene.lens import Lens, Projection
from ...scene.scene import Scene
from ..exchange import Source, Survey
from .common import Matrix, from_json, poses_of, survey_images, through_images

Size = Annotated[float, msgspec.Meta(ge=0, le=1e12)]
Angle = Annotated[float, msgspec.Meta(ge=0, lt=7)]
_BLENDER_SIZE = 800
_PROJECTIONS: dict[str, Projection] = {
    "OPENCV_FISHEYE": "fisheye",
    "EQUIRECTANGULAR": "equirectangular",
}


class Intrinsics(msgspec.Struct, kw_only=True):
    w: Size | None = None
    h: Size | None = None
    fl_x: Size | None = None
    fl_y: Size | None = None
    camera_angle_x: Angle | None = None
    camera_angle_y: Angle | None = None
    camera_model: str | None = None


_INTRINSICS = attrgetter(*Intrinsics.__struct_fields__)


class Frame(Intrinsics):
    transform_matrix: Matrix
    file_path: str = ""


class File(Intrinsics):
    frames: list[Frame]


def read(source: Source) -> Scene:
    file = from_json(source.data, File)
    if not file.frames:
        raise WeldlineError("it has no frames")
    poses = poses_of([frame.transform_matrix for frame in file.frames], _place)
    # Most files have one camera for all their frames.
    cameras = list(map(_INTRINSICS, file.frames))
    view_of = {each: _vertical_view(_merged(file, each)) for each in set(cameras)}
    views, first = np.array([view_of[each] for each in cameras]), _merged(file, cameras[0])
    if unknown := bool(np.isnan(views).any()):
        source.notes.append("Not every frame has a field of view, so the camera has the usual one.")
    elif not (first.w and first.h):
        source.notes.append("The file gives no image size, so the images are taken to be square.")
    model = (first.camera_model or "").upper()
    lens = Lens(
        first.w or first.h or _BLENDER_SIZE,
        first.h or first.w or _BLENDER_SIZE,
        projection=_PROJECTIONS.get(model, "perspective"),
    )
    names = [frame.file_path for frame in file.frames]
    return through_images(source, names, poses, None if unknown else views, lens, "+z", _place)


def survey(source: Source) -> Survey:
    return survey_images(source, "+z")


def _place(row: int) -> str:
    return f"frames[{row}]"


def _merged(file: File, own: tuple[Any, ...]) -> Intrinsics:
    """What stands at the top wins, as it does in nerfstudio."""
    fields = zip(Intrinsics.__struct_fields__, own, strict=True)
    return Intrinsics(**{name: getattr(file, name) or value for name, value in fields})


def _vertical_view(camera: Intrinsics) -> float:
    focal = camera.fl_y or camera.fl_x
    if focal and camera.h:
        return 2 * atan(camera.h / (2 * focal))
    if camera.camera_angle_y:
        return camera.camera_angle_y
    if camera.camera_angle_x:
        shape = camera.h / camera.w if camera.w and camera.h else 1
        return 2 * atan(tan(camera.camera_angle_x / 2) * shape)
    return nan
