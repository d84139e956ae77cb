"""Fisheye and panoramic renders put each thing where the lens's own formula says."""

import numpy as np
import pytest
from PIL import Image
from pytest import approx
from scipy.ndimage import center_of_mass, label
from scipy.spatial.transform import Rotation

from weldline.model import Lens, Rest, Scene, SceneObject, save

TURN = Rotation.from_euler("yxz", (40, -90, 15), degrees=True)


def rendered_spots(weldline, projection, rays, field_of_view=1.0):
    """The pixel of each small cube that stands along a ray of a turned camera."""
    rest = Rest((1, 2, 3), TURN.as_quat(scalar_first=True), field_of_view=(field_of_view,))
    camera = SceneObject("Eye", kind="camera", rest=rest, lens=Lens(projection=projection))
    cubes = [
        SceneObject(f"Cube {n}", rest=Rest(position=TURN.apply(12 * ray) + (1, 2, 3)))
        for n, ray in enumerate(rays)
    ]
    save(Scene((camera, *cubes)), "a.weld")
    status, said = weldline(
        "render a.weld a.png --camera Eye --size 400x200 --background transparent --look flat"
    )
    assert status == 0, said
    with Image.open("a.png") as picture:
        alpha = np.asarray(picture)[..., 3]
    spots, count = label(alpha > 0)
    return (
        np.array(sorted(x[::-1] for x in center_of_mass(alpha, spots, range(1, count + 1)))) + 0.5
    )


@pytest.mark.parametrize("degrees", [30, 110, 150])
def test_a_fisheye_is_equidistant(weldline, degrees):
    pixels = np.array([(25, 130), (110, 40), (200, 100), (282, 160), (370, 70)])
    angles = (pixels - (200, 100)) * (1, -1) * np.radians(degrees) / 200
    off = np.linalg.norm(angles, axis=1, keepdims=True)
    rays = np.hstack([angles * np.sinc(off / np.pi), -np.cos(off)])
    spots = rendered_spots(weldline, "fisheye", rays * 150 / degrees, np.radians(degrees))
    assert spots == approx(pixels, abs=0.7)


def test_a_panorama_is_longitude_by_latitude(weldline):
    east, north = np.radians([(-165, -100, -45, 0, 60, 135), (5, -50, 35, 0, 60, -20)])
    rays = np.stack([np.sin(east) * np.cos(north), np.sin(north), -np.cos(east) * np.cos(north)], 1)
    pixels = np.column_stack([200 + east * 200 / np.pi, 100 - north * 200 / np.pi])
    assert rendered_spots(weldline, "equirectangular", rays) == approx(pixels, abs=0.7)
