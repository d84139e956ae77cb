from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.model import Lens, Rest, Scene, SceneObject
from weldline.render import camera_view
from weldline.render.scene_display import Layers, SceneDisplay
from weldline.render.view import View

TURN, EYE, FIELD = Rotation.from_rotvec((0.3, -0.8, 0.4)), np.array([3.0, 2.0, 7.0]), 0.9
AHEAD = np.array([(0.5, 0.2, -3), (-2, 1, -9), (0, 0, -1)])  # in a graphics camera's own space


def display_of(lens, *others):
    rest = Rest(EYE, TURN.as_quat(scalar_first=True), field_of_view=(FIELD,))
    return SceneDisplay(
        Scene((SceneObject("Camera", kind="camera", lens=lens, rest=rest), *others))
    )


@pytest.mark.parametrize("up", [(0, 1, 0), (0, 0, 1), (-1, 0, 0)])
@pytest.mark.parametrize(("looks", "signs"), [("-z", (1, 1, 1)), ("+z", (1, -1, -1))])
def test_the_view_through_a_camera_is_a_pinhole(up, looks, signs):
    body = display_of(Lens(looks=looks)).body("Camera", 0)
    view = camera_view.view_through(body, (640, 360), np.array(up, float))
    focal_length = 180 / np.tan(FIELD / 2)
    wanted = (320, 180) + focal_length * AHEAD[:, :2] / -AHEAD[:, 2:] * (1, -1)
    assert view.project(EYE + TURN.apply(AHEAD * signs)) == pytest.approx(wanted)


def test_an_orthographic_camera_shows_its_height_in_metres():
    body = display_of(Lens(8, 4, projection="orthographic")).body("Camera", 0)
    pixels = camera_view.view_through(body, (400, 200)).project(EYE + TURN.apply(AHEAD))
    assert pixels == pytest.approx((200, 100) + 50 * AHEAD[:, :2] * (1, -1))


@pytest.mark.parametrize("size", [(900, 400), (400, 900)])
def test_the_frame_is_drawn_round_what_the_camera_sees(size):
    body = display_of(Lens(1600, 900)).body("Camera", 0)
    view = camera_view.framed_view(body, size, np.array([0.0, 1.0, 0.0]))
    corners = np.array([(-16 / 9, 1, 0), (16 / 9, -1, 0)]) * np.tan(FIELD / 2) - (0, 0, 1)
    seen = view.project(EYE + TURN.apply(corners))
    *shades, _, outline = camera_view.frame_guides(view, 16 / 9, Layers())
    ends = outline.ends.reshape(-1, 2)
    assert np.array([ends.min(axis=0), ends.max(axis=0)]) == pytest.approx(seen, abs=0.51)
    shaded = sum(np.abs(np.diff(each.ends, axis=1)).sum() * each.width for each in shades)
    assert shaded + np.ptp(ends, axis=0).prod() == np.prod(size)


def test_the_small_view_shows_the_camera_last_used_in_its_own_shape():
    display = display_of(Lens(), SceneObject("Square", kind="camera", lens=Lens(500, 500)))
    assert camera_view.camera_of(display) == "Camera"
    corner, size = camera_view.inset_box(display.changed(camera="Square"), View())
    assert size[0] == size[1] and ((corner > 0) & (corner + size < (800, 600))).all()
    assert camera_view.inset_box(display, View(through="Camera")) is None


def test_the_caption_says_when_the_view_has_left_the_camera():
    display = display_of(Lens())
    view = camera_view.framed_view(display.body("Camera", 0), (800, 600), np.array([0.0, 1, 0]))
    assert camera_view.caption(display, view, 0) == "Through Camera"
    assert camera_view.caption(display, view.flown(np.ones(3)), 0).startswith("Moved off Camera")
    assert not camera_view.caption(display, replace(view, through=None), 0)
