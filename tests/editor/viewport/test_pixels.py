"""What the viewport really draws."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.model import QuaternionSpline, Scene, SceneObject, Smoothness, Spline
from weldline.render.theme import THEME, along_ramp, rgba

NORMALS = np.repeat(np.eye(3), 2, axis=0) * np.tile([1, -1], 3)[:, None]
HUES = np.array([rgba(colour)[:3] / np.linalg.norm(rgba(colour)[:3]) for colour in THEME.faces])


def face_at(pixels, pixel):
    x, y = pixel.astype(int)
    return int((HUES @ pixels[y, x]).argmax())


def test_the_shader_turns_the_cube_as_scipy_does(user):
    seen = set()
    for rotation in Rotation.random(8, random_state=3):
        spin = QuaternionSpline.through([0], [rotation.as_quat(scalar_first=True)])
        user.load(Scene((SceneObject("Cube", rotation=spin),)))
        user.keys("F")
        pixels, view = user.pixels(), user.canvas.view
        for face, normal in enumerate(NORMALS):
            beside_name = rotation.apply(normal / 2 + 0.36 * (normal == 0))
            if rotation.apply(normal) @ view.towards_eye(beside_name) > 0.3:
                assert face_at(pixels, view.project(beside_name)) == face
                seen.add(face)
    assert len(seen) == 6


@pytest.mark.parametrize("origin", [0, 5e6])
def test_the_path_is_coloured_by_speed_anywhere_in_the_world(user, origin):
    points = np.array([(0, 0, 0), (0, 6, 0), (1, 6, 0), (12, 6, 0)]) + origin
    user.load(Scene((SceneObject("Cube", Spline.through([0, 1, 5, 6], points, "linear")),)))
    user.pick("View", "Ghosts")
    slow, fast = (user.canvas.view.project(user.path(time)) for time in (3, 5.5))
    assert user.shows(THEME.ramp[0], slow, tolerance=20)
    assert user.shows(THEME.ramp[-1], fast)
    assert user.shows(THEME.continuity[Smoothness.C0], user.weld(1))
    assert user.shows(THEME.continuity[Smoothness.G1], user.weld(2))


@pytest.mark.parametrize(
    "layer",
    [
        "Grid",
        "Path",
        "Frame Dots",
        "Handles",
        "Ghosts",
        "Velocity",
        "Construction",
        "Curvature",
        "Colour by",
    ],
)
def test_each_layer_comes_and_goes(user, layer):
    user.go_to(3.6)
    before = user.pixels()
    user.pick("View", layer)
    assert (np.abs(user.pixels() - before).max(axis=2) > 10).sum() > 50
    user.pick("View", layer)
    assert np.array_equal(user.pixels(), before)


def test_the_construction_starts_from_the_control_points(user):
    user.pick("Examples", "Ten-Point")
    user.pick("View", "Path")
    user.go_to(2.5)
    between = user.canvas.view.project(np.array([(7, 2, 3), (9, 1, 3)]).mean(axis=0))
    second_level = "#{:02x}{:02x}{:02x}".format(*(255 * along_ramp(1 / 3)[:3]).astype(int))
    assert not user.shows(second_level, between)
    user.keys("C")
    assert user.shows(second_level, between)


def test_the_cube_stands_on_its_corner_and_is_reset(user):
    user.pick("Object", "Stand on a Corner")
    diagonal = Rotation.from_quat(user.spin(0), scalar_first=True).apply([1, 1, 1])
    assert np.allclose(diagonal, (0, 3**0.5, 0))
    user.pick("Object", "Reset the Pose")
    assert np.allclose(np.abs(user.spin(0)), (1, 0, 0, 0))


def test_scenes_with_nothing_to_show_still_draw(user):
    flat = SceneObject("Flat", scale=Spline.through([0, 1], [(0, 0, 0), (0, 0, 0)]))
    for scene in (Scene(), Scene((flat,)), Scene((SceneObject("Empty", kind="empty"),), up="-z")):
        user.load(scene)
        user.keys("Space", "Space", "F", "Home", "Up", "Ctrl+A", "Del", "I", "7", "5")
        user.drag((300, 300), (340, 320))
        assert user.shows(THEME.viewport, tolerance=1)
