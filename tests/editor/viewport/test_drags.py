import numpy as np
import pytest

from weldline.model import (
    Mode,
    QuaternionSpline,
    Scene,
    SceneObject,
    Smoothness,
    Spline,
    continuity,
    quaternion,
)

EMPTY = np.array([60, 60])


@pytest.fixture
def at_one(user):
    """The cube at 1 s, clear of welds and keys."""
    user.go_to(1.0)
    return user


def rim(ball, degrees):
    return [
        ball.centre + ball.ring * np.array([np.cos(a), -np.sin(a)]) for a in np.radians(degrees)
    ]


def test_a_drag_is_one_undo_step_and_the_plots_follow_it(user):
    before, start, plot = user.scene, user.weld(3), user.docks.plots.plots[0]
    peak = plot.signal.sizes.max()
    user.press(start)
    for step in (20, 60, 120):
        user.move(start - (0, step))
    user.until(lambda: plot.signal.sizes.max() > 1.1 * peak)
    user.release(start - (0, 120))
    assert np.allclose(user.weld(3), start - (0, 120))
    user.keys("Ctrl+Z")
    assert user.scene is before
    assert not user.window.commands["edit.undo"].isEnabled()


def test_escape_cancels_and_undo_cannot_cut_in(user):
    user.drag(user.weld(1), user.weld(1) + 20)
    before, start = user.scene, user.weld(3)
    user.press(start)
    user.move(start + 40)
    user.keys("Ctrl+Z", "Del", "Esc")
    user.move(start + 60)
    user.release(start + 60)
    assert user.scene is before


@pytest.mark.parametrize("axis", range(3))
def test_a_key_locks_an_axis_and_ctrl_snaps(user, axis):
    before, start = user.path.values[3], user.weld(3)
    user.press(start)
    user.move(start + (47, 33), held="ctrl")
    user.keys("XYZ"[axis])
    user.release(start + (47, 33))
    after = user.path.values[3]
    assert np.flatnonzero(after != before).tolist() == [axis]
    assert after[axis] * 10 == pytest.approx(round(after[axis] * 10))


def test_a_box_selects_welds_that_then_move_together(user):
    low, high = np.min([user.weld(3), user.weld(4)], 0), np.max([user.weld(3), user.weld(4)], 0)
    user.drag(low - 40, high + 12, held="shift")
    user.click(user.weld(1), held="shift")
    assert user.selected == [1, 3, 4]
    before = user.path.values
    user.drag(user.weld(3), user.weld(3) + 30)
    moved = user.path.values - before
    assert moved[3].any() and np.allclose(moved[[1, 4]], moved[3])
    assert not moved[[0, 2, 5, 6]].any()


def test_dragging_an_automatic_handle_keeps_the_weld_c2(user):
    weld = user.canvas.display.handles.welds[4]
    user.drag(user.handle(4), user.handle(4) + (35, -20))
    assert user.path.mode(weld) == Mode.C2
    assert continuity(user.path).worst == Smoothness.C2


def test_on_a_weld_the_cube_turns_unless_that_weld_is_selected(user):
    path, spin, grip = user.path, user.spin, user.weld(0)
    user.drag(grip, grip + 20)
    assert user.path is path and user.spin != spin
    user.click(grip)
    spin = user.spin
    user.drag(grip, grip + 20)
    assert user.spin is spin and user.path != path


def test_a_closed_square_leaves_no_turn(at_one):
    before, grip = at_one.spin(1.0), at_one.ball().centre.round() + (-8, 12)
    at_one.drag(grip, *(grip + step for step in ((20, 0), (20, -25), (0, -25), (0, 0))))
    assert quaternion.angle_between(before, at_one.spin(1.0)) < 1e-12


def test_winding_the_ring_twice_spins_twice(user):
    still = QuaternionSpline.through([0, 2], [quaternion.IDENTITY] * 2)
    user.load(Scene((SceneObject("Cube", rotation=still),)))
    user.go_to(2.0)
    user.drag(*rim(user.ball(), np.arange(0, 721, 40)))
    assert np.degrees(np.linalg.norm(user.spin.turns[0])) == pytest.approx(720)
    assert user.read("Turn") == 720


@pytest.mark.parametrize(("button", "held"), [("middle", ""), ("right", "shift")])
def test_the_second_button_moves_the_cube_and_keys_it(at_one, button, held):
    centre, welds = at_one.ball().centre, len(at_one.path)
    at_one.drag(centre + 12, centre + (52, -18), button=button, held=held)
    assert np.allclose(at_one.ball().centre, centre + (40, -30), atol=0.01)
    assert len(at_one.path) == welds + 1


def test_the_third_button_zooms(at_one):
    scene, ball = at_one.scene, at_one.ball()
    at_one.drag(ball.centre, ball.centre - (0, 60), button="right")
    assert at_one.ball().ring > 1.3 * ball.ring
    assert at_one.scene is scene


def test_empty_space_and_alt_move_the_view_and_not_the_scene(user):
    scene, view = user.scene, user.canvas.view
    user.drag(EMPTY, EMPTY + (40, 0))
    user.drag(user.weld(3), user.weld(3) + (0, 10), held="alt")
    assert user.canvas.view.yaw < view.yaw and user.canvas.view.pitch > view.pitch
    for projection in ("5", "5"):
        user.keys(projection)
        start = user.weld(4)
        user.drag(start, start + (30, 25), button="middle")
        assert np.allclose(user.weld(4), start + (30, 25), atol=1)
    assert user.scene is scene


def test_the_wheel_zooms_and_home_frames_everything(user):
    span = np.linalg.norm(user.weld(0) - user.weld(6))
    user.wheel(user.weld(3), 4)
    assert np.linalg.norm(user.weld(0) - user.weld(6)) > 1.5 * span
    user.keys("Home")
    assert np.linalg.norm(user.weld(0) - user.weld(6)) == pytest.approx(span, abs=2)


def test_a_double_click_inserts_a_weld_and_delete_removes_it(user):
    before, t = user.path, np.linspace(0, 6.5, 200)
    user.double_click(user.canvas.view.project(before(5.6)))
    assert user.selected == [6] and len(user.path) == len(before) + 1
    assert np.allclose(user.path(t), before(t), rtol=0, atol=1e-12)
    user.keys("Del")
    assert np.array_equal(user.path.times, before.times)


def test_a_weld_follows_the_pointer_under_a_turned_and_scaled_parent(user):
    tilt = QuaternionSpline.through([0], [quaternion.from_turn((0.4, 1.0, 0.2))])
    parent = SceneObject(
        "Arm", rotation=tilt, scale=Spline.through([0], [(2, -1, 1)]), kind="empty"
    )
    path = Spline.through([0, 1, 2], [(0, 0, 0), (2, 3, 0), (4, 0, 1)])
    user.load(Scene((parent, SceneObject("Cube", path, parent="Arm"))))
    start = user.weld(1)
    user.drag(start, start + (30, -20))
    assert np.allclose(user.weld(1), start + (30, -20))


def test_hover_says_what_a_press_would_take(user):
    plain = user.pixels()
    user.move(user.weld(3))
    assert user.status.startswith("Weld 4")
    assert (user.pixels() != plain).any()
    user.move(EMPTY)
    assert "orbits" in user.status
