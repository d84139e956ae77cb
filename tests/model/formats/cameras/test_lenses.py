"""Focal lengths and projections, from COLMAP and transforms.json to nerfstudio."""

import json
from math import atan, radians, tan

import numpy as np
import pytest
from PIL import Image
from pytest import approx

from weldline.model import WeldlineError
from weldline.model.formats import WriteOptions, encode

IMAGES = "1 1 0 0 0 0 0 0 1 a.png\n\n2 1 0 0 0 1 0 0 1 b.png\n\n"
ONE, TWO = "400 512 384", "390 400 512 384"
# Each has a vertical focal length of 400.
MODELS = {
    "perspective": [
        *(f"{name} {ONE} 0" for name in ("SIMPLE_RADIAL", "SIMPLE_DIVISION")),
        *(f"{name} {TWO} 0" for name in ("FOV", "DIVISION")),
        *(f"SIMPLE_PINHOLE {ONE}", f"RADIAL {ONE} 0 0", f"PINHOLE {TWO}", f"EUCM {TWO} 0 1"),
        *(f"OPENCV {TWO}{' 0' * 4}", f"FULL_OPENCV {TWO}{' 0' * 8}"),
    ],
    "fisheye": [
        *(f"SIMPLE_FISHEYE {ONE}", f"SIMPLE_RADIAL_FISHEYE {ONE} 0", f"RADIAL_FISHEYE {ONE} 0 0"),
        *(f"FISHEYE {TWO}", f"OPENCV_FISHEYE {TWO}{' 0' * 4}", f"EUCM {TWO} 0.6 1.1"),
        *(f"THIN_PRISM_FISHEYE {TWO}{' 0' * 8}", f"RAD_TAN_THIN_PRISM_FISHEYE {TWO}{' 0' * 12}"),
    ],
}


def transforms(**top):
    frames = [{"file_path": f"r_{n}", "transform_matrix": np.eye(4).tolist()} for n in range(2)]
    return json.dumps({"frames": frames, **top})


def as_ns_render_sees(scene):
    """The camera's type and its focal length, which for a fisheye too is a pinhole's."""
    file = json.loads(encode(scene, "path.json", WriteOptions()).data)
    fov = radians(file["camera_path"][0]["fov"])
    return file["camera_type"], approx(file["render_height"] / 2 / tan(fov / 2))


@pytest.mark.parametrize(("kind", "model"), [(k, m) for k in MODELS for m in MODELS[k]])
def test_every_colmap_model_keeps_its_focal_length(opened, file_of, kind, model):
    file_of("1 " + model.replace(" ", " 1024 768 ", 1), "cameras.txt")
    assert as_ns_render_sees(opened(IMAGES, "images.txt").scene) == (kind, 400)


@pytest.mark.parametrize(
    "camera",
    [
        {"camera_model": "OPENCV_FISHEYE", "fl_x": 390, "fl_y": 400},
        {"is_fisheye": True, "camera_angle_x": 2 * atan(512 / 400)},
    ],
)
def test_a_fisheye_has_its_true_angle_and_keeps_it_through_nerfstudio(opened, camera):
    scene = opened(transforms(w=1024, h=768, **camera), "transforms.json").scene
    assert as_ns_render_sees(scene) == ("fisheye", 400)
    again = opened(encode(scene, "path.json", WriteOptions()).data, "back.json").scene
    for each in (scene, again):
        assert each["Camera"].value("field_of_view", 0) == approx([768 / 400])


def test_a_panorama_and_an_unknown_model(opened, file_of):
    file_of("1 EQUIRECTANGULAR 2048 1024 2048 1024", "cameras.txt")
    lens = opened(IMAGES, "images.txt").scene["Camera"].lens
    assert (lens.projection, lens.width, lens.height) == ("equirectangular", 2048, 1024)
    file_of("1 CYLINDER 2048 1024 2048 1024", "cameras.txt")
    with pytest.raises(WeldlineError, match="line 1: 'CYLINDER' is not one of COLMAP's"):
        opened(IMAGES, "images.txt")


@pytest.mark.parametrize("more", [{"camera_angle_y": 2 * atan(0.5)}, {"cx": 20, "cy": 10}, {}])
def test_a_size_that_is_left_out_follows_from_the_rest(opened, tmp_path, more):
    if not more:
        Image.new("RGB", (40, 20)).save(tmp_path / "r_0.png")
    camera = opened(transforms(camera_angle_x=np.pi / 2, **more), "a.json").scene["Camera"]
    assert camera.lens.aspect == approx(2)
    assert camera.value("field_of_view", 0) == approx([2 * atan(0.5)])
