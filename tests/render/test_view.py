from dataclasses import replace

import numpy as np
import pytest

from weldline.render.unprojection import dragged_to, level_with
from weldline.render.view import View

UPS = np.vstack([np.eye(3), -np.eye(3)])


@pytest.fixture(params=range(12))
def rng(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def view(rng):
    yaw, pitch, up = rng.uniform(-4, 4), rng.uniform(-1.5, 1.5), rng.choice(UPS)
    return View(rng.normal(size=3), 15.0, yaw, pitch, up, (900, 500), rng.random() < 0.5)


def test_the_gpu_and_the_pointer_agree_on_where_things_are(view, rng):
    points, origin = rng.normal(size=(5, 3)), rng.normal(size=3)
    clip = np.column_stack([points - origin, np.ones(5)]) @ view.clip_matrix(origin).T
    assert np.allclose(
        (clip[:, :2] / clip[:, 3:] * (1, -1) + 1) / 2 * view.size, view.project(points)
    )
    assert (np.abs(clip[:, 2]) < clip[:, 3]).all()


def test_up_is_up_and_the_picture_is_not_mirrored(view):
    right, down = view.project(view.target + view.up) - view.project(view.target)
    assert down < 0 and right == pytest.approx(0, abs=1e-9)
    assert np.linalg.det(view.axes) == pytest.approx(1)


def test_panning_and_zooming_keep_the_point_under_the_pointer(view, rng):
    point, pixel = rng.normal(size=3), rng.uniform(0, 500, 2)
    assert np.allclose(view.panned(point, pixel).project(point), pixel)
    assert np.allclose(view.zoomed(0.6, view.project(point)).project(point), view.project(point))


def test_zooming_never_stalls():
    view, steps = View(), []
    for _ in range(200):
        closer = view.zoomed(0.85, np.array([400, 300]))
        steps.append(np.linalg.norm(closer.eye - view.eye))
        view = closer
    assert min(steps) > 0.04


def test_framing_fills_the_picture(view, rng):
    points = rng.normal(size=(30, 3)) * 10 ** rng.uniform(-4, 4)
    shares = view.framing(points).project(points) / view.size
    assert shares.min() > 0 and shares.max() < 1
    assert np.ptp(shares, axis=0).max() > 0.8


def test_framing_can_spare_the_right_of_the_picture(view, rng):
    points = rng.normal(size=(30, 3)) + 9 * rng.normal(size=(30, 1)) * view.axes[0]
    across = view.framing(points, spare=0.3).project(points)[:, 0] / view.size[0]
    assert np.allclose([across.min(), across.max()], 0.35 + np.array([-0.35, 0.35]) / 1.12)


def test_a_locked_drag_stays_on_its_axis_and_follows_the_pointer(view, rng):
    point, axis = rng.normal(size=3), np.eye(3)[np.abs(view.axes[0]).argmax()]
    moved = view.project(point + 2 * axis) - view.project(point)
    assert np.allclose(dragged_to(view, point, moved, axis), point + 2 * axis)


def test_a_new_weld_lies_under_the_pointer_even_in_a_level_view(view, rng):
    for seen in (view, replace(view, pitch=0.0)):
        pixel = rng.uniform(0, 500, 2)
        assert np.allclose(seen.project(level_with(seen, view.target, pixel)), pixel)
