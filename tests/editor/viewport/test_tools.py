"""Gizmos, drawing and camera work."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from scipy.spatial.transform import Rotation

from weldline.model import Smoothness, continuity, find_problems
from weldline.render.camera_view import inset_box
from weldline.render.gizmo import Grip
from weldline.render.grid_and_legends import compass_tips
from weldline.render.theme import DARK, LIGHT, THEME


@pytest.fixture
def cube(user):
    user.keys("Ctrl+N")
    return user


def grip(user, *which, share=0.7):
    lines = user.canvas.display.gizmo(user.canvas.view, user.clock.time).strokes()[Grip(*which)]
    start, end = lines[len(lines) // 4]
    return start + share * (end - start)


def typed_drag(user, start, text):
    user.press(start)
    user.move(start + (9, 4))
    user.write(text)
    user.keys("Return")
    user.release(start)


def turned(user, name="Cube", time=0):
    return Rotation.from_quat(user.scene.pose(name, time)[1], scalar_first=True)


def test_an_arrow_moves_along_its_axis_and_a_square_within_its_plane(cube):
    cube.keys("W")
    assert cube.shows(THEME.axes[1], grip(cube, 1))
    cube.drag(grip(cube, 1), grip(cube, 1) + (25, -40))
    x, lifted, z = cube.path.values[0]
    assert (x, z) == (0, 0) and lifted > 0.2
    cube.drag(grip(cube, 1, True), grip(cube, 1, True) + (40, 10))
    assert cube.path.values[0, 1] == pytest.approx(lifted) and cube.path.values[0, 0] > 0.2


def test_typed_values_are_exact_in_world_and_in_local_axes(cube):
    cube.keys("E")
    typed_drag(cube, grip(cube, 1), "90")
    assert np.allclose(turned(cube).as_rotvec(degrees=True), (0, 90, 0))
    cube.keys("W", ",")
    typed_drag(cube, grip(cube, 0), "-1,5")
    assert np.allclose(cube.path.values[0], (0, 0, 1.5))
    cube.keys("R")
    typed_drag(cube, grip(cube, 2), "3")
    assert cube.scene["Cube"].rest.scale == (1, 1, 3)


def test_a_ring_follows_the_pointer_and_snaps(cube):
    cube.keys("E", "1")
    centre = cube.canvas.view.project(np.zeros(3))
    angles = np.radians([40, 80, 128])
    cube.drag(*(centre + 78 * np.column_stack([np.cos(angles), -np.sin(angles)])), held="ctrl")
    assert np.allclose(turned(cube).as_rotvec(degrees=True), (0, 0, 90))


def test_welds_turn_and_scale_about_their_middle_with_their_handles(user):
    user.pick("Examples", "Ten-Point")
    before, t = user.path, np.linspace(0, 3, 31)
    centre = before.values.mean(axis=0)
    user.keys("Ctrl+A", "E")
    typed_drag(user, grip(user, 1), "40")
    user.keys("R")
    typed_drag(user, user.canvas.view.project(centre), "2")
    expected = centre + 2 * Rotation.from_euler("y", 40, degrees=True).apply(before(t) - centre)
    assert np.allclose(user.path(t), expected)


def test_a_drawn_stroke_becomes_a_few_smooth_welds(cube):
    angles = np.linspace(0, 5, 40)
    stroke = (500, 300) + np.column_stack([250 * np.cos(angles), 110 * np.sin(angles)])
    cube.keys("D")
    cube.drag(*stroke)
    assert len(cube.path) < 12 and continuity(cube.path).worst == Smoothness.C2
    drawn = cube.canvas.view.project(cube.path(np.linspace(0, 5, 2000)))
    assert np.linalg.norm(drawn - stroke[:, None], axis=2).min(axis=1).max() < 9


def test_a_weld_lands_on_the_mesh_that_is_clicked(cube, tmp_path):
    (tmp_path / "ramp.obj").write_text("v -3 1 -3\nv 3 1 -3\nv 0 4 3\nf 1 2 3\n")
    cube.drop(tmp_path / "ramp.obj")
    cube.keys("Ctrl+L", "7")
    cube.workspace.select_object("Cube")
    cube.keys("H")
    cube.click(cube.canvas.view.project(np.array([1.5, 1.5, -2])), held="ctrl")
    x, y, z = cube.path.values[-1]
    assert y == pytest.approx(2.5 + z / 2) and x == pytest.approx(1.5, abs=0.05)


def test_a_click_on_the_compass_looks_along_that_axis(user):
    for expected in ((1, 0, 0), (-1, 0, 0)):
        user.click(compass_tips(user.canvas.view)[0])
        assert np.allclose(user.canvas.view.axes[2], expected)


def test_one_key_press_keys_each_view_and_looking_through_gives_it_back(user):
    views = []
    for _ in range(3):
        views.append(user.canvas.view)
        user.keys("K")
        user.drag((60, 60), (120, 70))
    assert user.path.times.tolist() == [0, 2, 4] and not find_problems(user.scene)
    user.keys("0")
    assert user.shows(THEME.camera)
    for time, view in zip((0, 2, 4), views, strict=True):
        user.go_to(time)
        assert np.allclose(user.canvas.view.eye, view.eye)
        assert np.allclose(user.canvas.view.axes, view.axes)
    user.keys("0")
    assert user.canvas.view.through is None


def test_the_small_view_follows_the_camera_while_its_path_is_edited(user):
    user.keys("K")
    user.drag((60, 60), (160, 60))
    user.keys("K", "Home")
    user.go_to(0)
    user.click(user.weld(0))
    corner = (slice(-150, -40), slice(-250, -20))
    before = user.pixels()[corner]
    user.drag(user.weld(0), user.weld(0) + (0, -15))
    assert (user.pixels()[corner] != before).any()
    user.click(np.subtract(user.canvas.view.size, (60, 60)))
    assert user.canvas.view.through == "Camera"


def test_framing_leaves_no_weld_under_the_small_view(user):
    user.pick("Examples", "Camera Move")
    for view in ("9", "7", "5"):
        user.keys(view, "Home")
        corner, _ = inset_box(user.canvas.display, user.canvas.view)
        assert not any((user.weld(each) > corner).all() for each in range(len(user.path)))


def test_flying_moves_ahead_and_a_drag_looks_around_on_the_spot(user):
    user.keys("Shift+F")
    start, window = user.canvas.view, user.window.windowHandle()
    QTest.keyPress(window, Qt.Key_W)
    user.until(lambda: user.canvas.view is not start)
    QTest.keyRelease(window, Qt.Key_W)
    way = user.canvas.view.eye - start.eye
    assert np.allclose(way / np.linalg.norm(way), -start.axes[2])
    eye = user.canvas.view.eye
    user.drag((300, 300), (380, 300))
    assert np.allclose(user.canvas.view.eye, eye)
    assert user.canvas.view.axes[2] @ start.axes[0] < -0.1
    user.keys("Esc", "W")
    assert user.canvas.display.tool.value == "move"


def test_the_theme_changes_and_the_work_stays(user):
    user.drag(user.weld(3), user.weld(3) + 20)
    scene = user.scene
    user.open_tab(user.docks.inspector, "Limits")
    user.choose(user.docks.plots.plots[1].choice, "Jerk (m/s³)")
    user.push("Handles")
    user.wheel(user.on_timeline(4.0), 5, on=user.docks.timeline)
    user.workspace.notice.emit("A file", ["A note"])
    span = user.clock.span
    for theme in (LIGHT, DARK):
        user.pick("View", "Light Theme")
        user.adopt(next(each for each in QApplication.topLevelWidgets() if each.isVisible()))
        assert user.shows(theme.viewport, tolerance=1) and user.shows(theme.continuity[-1])
        assert user.scene is scene and user.window.isWindowModified()
        assert user.docks.inspector.pages["Limits"].isVisible() and user.window.notes.isVisible()
        assert user.docks.plots.plots[1].quantity.title == "Jerk"
        assert user.docks.tables.welds.model.rowCount() == len(user.path)
        assert user.clock.span == pytest.approx(span)


def test_a_view_keyed_at_constant_speed_stays_on_show(user):
    for _ in range(3):
        user.keys("K")
        user.drag((60, 60), (120, 70))
    user.pick("Motion", "Timing", "Constant Speed")
    user.go_to(1.0)
    user.keys("0")
    user.drag((300, 200), (300, 260), held="alt")
    eye = user.canvas.view.eye
    user.keys("K")
    assert np.allclose(user.canvas.view.eye, eye) and user.clock.time != 1
