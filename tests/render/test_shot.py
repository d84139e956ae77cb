"""Shots, and the pixels that the renderer makes of them with no window and no Qt."""

import sys
from dataclasses import replace

import numpy as np
import pytest

from weldline.model import Lens, Rest, Scene, SceneObject, Spline, WeldlineError
from weldline.render.look import FLAT
from weldline.render.shot import Shot, usual_size
from weldline.render.theme import THEME, rgba

CAMERA = SceneObject("Camera", kind="camera", rest=Rest((0, 0, 5.5), field_of_view=(np.pi / 2,)))


def test_frames_add_no_time(scene):
    assert Shot(scene).frame_times(2) == pytest.approx(np.arange(6) / 2)
    assert Shot(scene, part=(1, 2)).frame_times(2) == pytest.approx([1, 1.5])
    there_and_back = Spline.through([0, 1, 2], [(0, 0, 0), (1, 0, 0), (0, 0, 0)])
    closed = Shot(Scene((SceneObject("Cube", there_and_back),)))
    assert closed.frame_times(2) == pytest.approx([0, 0.5, 1, 1.5])


def test_the_overview_keeps_every_frame_in_the_picture(scene, track, pinhole):
    _, view = Shot(scene, (320, 200)).at(0)
    shares = pinhole(view, track(np.linspace(0, 3, 99))) / (320, 200)
    assert shares.min() > 0 and shares.max() < 1


@pytest.mark.parametrize(
    ("lens", "size"),
    [((1001, 500), (1001, 500)), ((4, 3), (1920, 1440)), ((16384, 100), (8192, 50))],
)
def test_the_usual_size_is_the_cameras_own_or_has_its_shape(lens, size):
    assert usual_size(Scene((replace(CAMERA, lens=Lens(*lens)),)), "Camera") == size


def test_what_cannot_be_rendered_is_refused(scene):
    with pytest.raises(WeldlineError, match="no camera 'Cube'"):
        Shot(scene, viewpoint="Cube")
    with pytest.raises(WeldlineError, match="from 1 to 8192 pixels"):
        Shot(scene, (0, 100))
    with pytest.raises(WeldlineError, match="more than 1,000,000 frames"):
        Shot(scene).frame_times(1e6)


@pytest.mark.skipif(sys.platform != "linux", reason="a context with no window needs EGL")
def test_a_cube_covers_the_pixels_that_a_pinhole_gives_and_hides_what_is_behind_it():
    from weldline.render.gl.offscreen import Framebuffer, surfaceless_context
    from weldline.render.gl.renderer import Renderer

    near = SceneObject("Near", rest=Rest((1, 0.5, 0), scale=(3, 2, 1), colour=(1, 0, 0)))
    far = SceneObject("Far", rest=Rest((1, 0.5, -3), colour=(0, 1, 0)))
    items, view = Shot(Scene((CAMERA, near, far)), (300, 200), "Camera", None, look=FLAT).at(0)
    with surfaceless_context():
        picture = Framebuffer((300, 200), halvings=0)
        picture.bind()
        Renderer(lambda *_: np.zeros((2, 2), np.uint8)).draw(items, view)
        pixels = picture.read()
    rows, columns = np.nonzero(np.abs(pixels / 255 - rgba(THEME.viewport)[:3]).max(axis=2) > 0.02)
    # The front face is 5 m from a lens with a focal length of 100 pixels: 20 pixels to the metre.
    outline = columns.min(), columns.max() + 1, rows.min(), rows.max() + 1
    assert outline == pytest.approx((140, 200, 70, 110), abs=1.5)
    inside = pixels[75:105, 145:195]
    assert inside[..., 0].min() > 20 and not inside[..., 1].any()
