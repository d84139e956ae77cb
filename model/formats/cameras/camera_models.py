"""COLMAP's camera models, whose names transforms.json uses too. Distortion is left out."""

from math import atan
from typing import NamedTuple

from ...scene.lens import Projection


class CameraModel(NamedTuple):
    """How a model projects, and how many of its first parameters are focal lengths."""

    projection: Projection
    focal_lengths: int  # f alone, or fx and then fy


_NAMES = {
    CameraModel("perspective", 1): "SIMPLE_PINHOLE SIMPLE_RADIAL RADIAL SIMPLE_DIVISION",
    CameraModel("perspective", 2): "PINHOLE OPENCV FULL_OPENCV FOV DIVISION EUCM",
    CameraModel("fisheye", 1): "SIMPLE_FISHEYE SIMPLE_RADIAL_FISHEYE RADIAL_FISHEYE",
    CameraModel(
        "fisheye", 2
    ): "FISHEYE OPENCV_FISHEYE THIN_PRISM_FISHEYE RAD_TAN_THIN_PRISM_FISHEYE",
    CameraModel("equirectangular", 0): "EQUIRECTANGULAR",
}
CAMERA_MODELS = {name: model for model, names in _NAMES.items() for name in names.split()}


def vertical_view(projection: Projection, height_in_focal_lengths: float) -> float:
    """The field of view. A fisheye is equidistant: its picture's radius is f times the angle."""
    if projection == "fisheye":
        return height_in_focal_lengths
    return 2 * atan(height_in_focal_lengths / 2)
