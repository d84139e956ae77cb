"""A frame may pause between any two steps, or be dropped there, and the picture stays right."""

import numpy as np
import pytest

from weldline.editor.viewport import gl_surface, gl_targets
from weldline.model import Asset, Rest, Scene, SceneObject, Spline
from weldline.model.document import Document
from weldline.model.scene import shapes
from weldline.model.scene.geometry import Geometry, Part
from weldline.render.gl import progressive_renderer, surfaces
from weldline.render.look import Look


@pytest.fixture(params=["window", "widget"])
def studio(request, user, monkeypatch):
    """Glass, a mesh that stands still and a moving cube, with shadows in the small view."""
    if request.param == "widget":
        user.finish()
        monkeypatch.setattr(gl_surface, "target_over", gl_targets.WidgetTarget)
        user.start()
    ball = shapes.sphere().parts[0]
    meshes = {
        Asset(f"/{name}.glb"): Geometry((Part(ball.positions, ball.triangles, base_colour=colour),))
        for name, colour in (("red", (1, 0, 0, 0.5)), ("blue", (0, 0, 1, 0.5)), ("grey", (1,) * 4))
    }
    objects = [
        SceneObject("Cube", Spline.through([0, 2], [(-1, 1, -1), (1, 2, -1)])),
        SceneObject("Eye", kind="camera", rest=Rest((0, 1.5, 6))),
    ]
    for index, asset in enumerate(meshes):
        place = Rest((0.4 * index, 0.6, 1 - index))
        objects.append(SceneObject(str(index), kind="mesh", asset=asset, rest=place))
    monkeypatch.setattr(progressive_renderer, "_HEAVY", 0)
    user.workspace.open(Document(Scene(tuple(objects))), meshes)
    user.canvas.update_display(look=Look(ground=True), camera="Eye")
    user.wait()
    assert user.canvas._camera_overlays(user.canvas.display, user.canvas.view, 0.0)[1]
    return user


def pause_at_every_step(monkeypatch):
    monkeypatch.setattr(gl_surface, "_TURN_SECONDS", -1)
    monkeypatch.setattr(gl_surface, "_LEAST_SECONDS", -1)
    monkeypatch.setattr(surfaces, "_TRIANGLES_A_STEP", 500)


def differs(a, b):
    return (np.abs(a - b).max(axis=2) > 2).sum() > 20


def test_a_frame_that_pauses_at_every_step_looks_the_same(studio, monkeypatch):
    studio.go_to(1.0)
    expected = studio.pixels()
    studio.go_to(0.0)
    assert differs(studio.pixels(), expected)
    pause_at_every_step(monkeypatch)
    studio.clock.go_to(1.0)
    assert not differs(studio.pixels(), expected)


def test_a_change_in_the_middle_of_a_frame_gets_one_more_frame(studio, monkeypatch):
    surface, begun, shown = studio.canvas.surface, [], []
    studio.idle(300)
    paint = surface._screen._paint
    surface._screen._paint = lambda: begun.append(studio.canvas.time) or paint()
    surface.frame_shown.connect(lambda: shown.append(begun[-1]))
    pause_at_every_step(monkeypatch)
    studio.clock.go_to(1.0)
    while not begun:
        studio.idle(0)
    assert surface._screen.is_paused
    studio.clock.go_to(2.0)
    studio.until(lambda: 2.0 in shown)
    assert begun == [1.0, 2.0] and shown[0] == 1.0


def test_a_frame_that_is_dropped_at_any_step_leaves_no_trace(studio, monkeypatch):
    surface, view = studio.canvas.surface, studio.canvas.view
    size, expected = surface.size, {}
    for time in (0.0, 1.0):
        studio.go_to(time)
        expected[time] = studio.pixels()
    for steps in range(1, 1000, 2):
        # Both the shadows and the picture of what stands still are then due in the next frame.
        studio.clock.go_to(time := float(steps % 4 == 1))
        studio.canvas.set_view(view)
        studio.canvas._renderer.parts_done = 0
        with monkeypatch.context() as patch:
            pause_at_every_step(patch)
            surface.make_current()
            if any(surface._screen.fill(size, -1) for _ in range(steps)):
                break
        assert not differs(studio.pixels(), expected[time]), steps
    assert 20 < steps < 999


def test_a_frame_starts_again_at_a_new_size(studio, monkeypatch):
    surface, shown = studio.canvas.surface, []
    pause_at_every_step(monkeypatch)
    studio.clock.go_to(1.0)
    while not surface._screen.is_paused:
        studio.idle(0)
    size = surface._screen._size
    studio.window.resize(1200, 760)
    surface.frame_shown.connect(lambda: shown.append(surface._screen._size))
    studio.until(lambda: shown)
    assert shown[0] == surface.size != size


def test_a_hidden_view_keeps_no_half_drawn_frame(studio, monkeypatch):
    pause_at_every_step(monkeypatch)
    studio.clock.go_to(1.0)
    while not studio.canvas.surface._screen.is_paused:
        studio.idle(0)
    studio.window.hide()
    assert not studio.canvas.surface._screen.is_paused
