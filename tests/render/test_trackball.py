import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.render.trackball import Ball, Trackball
from weldline.render.view import View


@pytest.fixture(params=[(0.3, 0.4), (3.0, -1.2), (-2.0, np.pi / 2)])
def view(request):
    yaw, pitch = request.param
    return View(yaw=yaw, pitch=pitch, orthographic=True)


@pytest.fixture
def ball(view):
    return Ball.around(view, np.zeros(3), 1.0)


def on_ring(ball, degrees, share=1.0):
    angle = np.radians(degrees)
    return ball.centre + share * ball.ring * np.array([np.cos(angle), -np.sin(angle)])


def test_the_grabbed_point_follows_the_pointer_from_any_view(view, ball):
    press, pixel = on_ring(ball, 30, 0.3), on_ring(ball, 200, 0.55)
    assert np.allclose(view.project(ball.point(press)), press)
    turn, _ = Trackball(ball, press).turn(pixel)
    assert np.allclose(view.project(Rotation.from_rotvec(turn).apply(ball.point(press))), pixel)


def test_there_is_no_jump_at_the_rim(ball):
    trackball = Trackball(ball, on_ring(ball, 0, 0.2))
    turns = [trackball.turn(on_ring(ball, 60, share))[0] for share in np.linspace(0, 2, 400)]
    assert np.linalg.norm(np.diff(turns, axis=0), axis=1).max() < 0.02


def test_the_ring_rolls_and_counts_whole_turns(view, ball):
    trackball = Trackball(ball, on_ring(ball, 10))
    for degrees in [*range(10, 800, 35), *range(800, -500, -35)]:
        total = np.add(*trackball.turn(on_ring(ball, degrees)))
        assert np.allclose(total, view.axes[2] * np.radians(degrees - 10))


def test_a_drag_that_returns_leaves_no_turn(ball):
    press = on_ring(ball, 40, 0.4)
    trackball = Trackball(ball, press)
    for degrees in range(40, 760, 30):
        trackball.turn(on_ring(ball, degrees, 0.5))
    assert np.allclose(trackball.turn(press), 0)
