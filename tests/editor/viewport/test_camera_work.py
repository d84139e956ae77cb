"""Keying, aiming, choosing and zooming cameras and views, with real input events."""

import sys
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QComboBox

from weldline.model import Rest, Scene, SceneObject, Spline, edits, euler, quaternion
from weldline.model.edits import presets
from weldline.render.camera_view import camera_of, inset_box

CUBE = SceneObject("Cube")
CAMERAS = [SceneObject(name, kind="camera", rest=Rest((0, 1, 6))) for name in ("One", "Two")]
ORBIT = presets.orbit(Scene((CAMERAS[0], CUBE)), "One", (0, 0, 0), 3, 5)


def move_it(user):
    user.drag(
        centre := user.canvas.view.project(user.canvas.display.pivot(9.0)),
        centre + 30,
        button="middle",
    )


def type_it(user):
    user.enter("Position Y", "2")


def paste_it(user):
    user.workspace.select("position", [1, 2])
    user.keys("Ctrl+C", "Ctrl+V")


def double_click_it(user):
    user.double_click(user.on_timeline(9.0, 0), on=user.docks.timeline)


@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize("way", ["K", "I", "Ins", move_it, type_it, paste_it, double_click_it])
def test_every_way_of_keying_a_later_lap_keys_that_lap(user, way, timed):
    before = replace(edits.set_timing(ORBIT, "One", pace="constant") if timed else ORBIT, end=12.0)
    user.load(before)
    user.clock.go_to(9.0)
    user.keys(way) if isinstance(way, str) else way(user)
    assert np.abs(user.workspace.times_of("position") - 9).min() < 1e-9
    times = np.linspace(0, 8.7, 200)
    for old, new in zip(before.pose("One", times), user.scene.pose("One", times), strict=True):
        assert new == pytest.approx(old, abs=2e-4)
    assert user.scene.stop == 12
    assert way == "K" or "Only this lap" in user.status


def test_a_camera_keyed_from_the_view_centres_a_mesh_in_one_step(user, tmp_path):
    (path := tmp_path / "Set.obj").write_text("v 10 0 0\nv 12 0 0\nv 11 4 2\nf 1 2 3\n")
    user.drop(path)
    user.keys("K")
    user.drag((60, 200), (160, 230))
    user.keys("K")
    user.open_tab(user.docks.inspector, "Aim")
    user.choose("Looks", "At Set")
    user.canvas.setFocus()
    user.keys("0")
    for time in (0.0, 1.0, 2.0):
        user.clock.go_to(time)
        view = user.canvas.view
        assert view.project(np.array([11.0, 2, 1])) == pytest.approx(np.divide(view.size, 2))
        assert view.roll == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("leaving", [False, True])
def test_the_camera_looked_through_is_rendered_and_in_the_small_view(user, leaving):
    user.load(Scene((*CAMERAS, CUBE)))
    user.workspace.select_object("Two")
    user.keys("0")
    user.workspace.select_object("Cube")
    user.keys(*"0" * leaving)
    assert camera_of(user.canvas.display) == "Two"
    offered = []

    def read():
        dialog = QApplication.activeModalWidget()
        offered.append(user.find("View", QComboBox, dialog).currentText())
        dialog.reject()

    QTimer.singleShot(0, read)
    user.keys("F12")
    assert offered == ["Through Two"]


@pytest.mark.parametrize("miss", [0, 15])
def test_the_wheel_reaches_a_weld_far_beyond_the_centre(user, miss):
    user.load(Scene((SceneObject("Cube", Spline.through([0, 1], [(0, 0, 0), (8, 1, -20)])),)))
    view = replace(user.canvas.view, target=np.zeros(3), distance=3.0, framed=3.0, yaw=0.0)
    user.canvas.set_view(replace(view, pitch=0.0))
    pixel, depths = user.weld(1) + miss, []
    for _ in range(40):
        user.wheel(pixel, 1)
        depths.append(user.canvas.view.depth(user.path.values[1]))
    assert min(depths) < 0.2


def test_the_small_view_gives_way_to_a_weld(user):
    user.load(ORBIT)
    corner, size = inset_box(user.canvas.display, user.canvas.view)
    grabbed = user.canvas.display.active_path.welds[2]
    user.canvas.set_view(user.canvas.view.panned(grabbed, corner + size / 2))
    user.click(user.weld(2))
    assert user.selected == [2]


@pytest.mark.parametrize("first", [True, False])
@pytest.mark.parametrize("typed", [(720, 360, 0), (100, 170, 170), (90, 30, 40), (-400, 0, 900)])
def test_euler_angles_read_as_typed_in_every_panel(user, typed, first):
    user.load(edits.key_pose(edits.key_pose(Scene((CUBE,)), "Cube", 0), "Cube", 2))
    key = 0 if first else 1
    user.clock.go_to(2.0 * key)
    user.keys("G")
    user.open_tab(user.docks.tables, "Keys")
    user.workspace.select("rotation", [key])
    user.idle(100)
    for letter, angle in zip("XYZ", typed, strict=True):
        user.enter(f"Euler angle {letter}", str(angle))
    user.idle(100)
    graph, table = user.docks.graph_editor.view.graph, user.docks.tables.keys.model
    assert [user.read(f"Euler angle {letter}") for letter in "XYZ"] == pytest.approx(typed)
    assert [float(table.index(key, column).data()) for column in (2, 3, 4)] == pytest.approx(typed)
    assert graph.key_values[key] == pytest.approx(typed, abs=1e-6)
    # Every point of the curves is the orientation that plays then.
    drawn = euler.from_euler(np.radians(graph.values[:, [1, 0, 2]]), "yxz")
    assert quaternion.angle_between(drawn, user.spin(graph.times)).max() < 1e-6
    start = graph.key_pixels()[key, 0]
    assert graph.under(start).component == 0
    if typed[0] != 90:  # In gimbal lock the other two angles are free to trade.
        user.press(start, on=user.docks.graph_editor.view)
        user.keys("5", "Return")
        user.release(start, on=user.docks.graph_editor.view)
        user.idle(100)
        assert graph.key_values[key] == pytest.approx(np.add(typed, (5, 0, 0)), abs=1e-6)


def russian(user, letter, scan_code, kind=QEvent.KeyPress):
    key = ord(letter.upper())
    scan_code -= 8 * (sys.platform == "win32")  # They are given as X11 numbers them.
    event = QKeyEvent(kind, key, Qt.NoModifier, scan_code, 0, 0, letter)
    QApplication.sendEvent(user.window.windowHandle(), event)
    user.wait()


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has no scan codes")
def test_keys_go_by_their_place_on_a_russian_keyboard(user):
    russian(user, "ц", 25)
    assert user.canvas.display.tool.value == "move"
    russian(user, "й", 24)

    before = user.path.values[1]
    user.press(user.weld(1))
    user.move(user.weld(1) + 40)
    russian(user, "ч", 53)
    user.release(user.weld(1))
    assert (user.path.values[1] != before).tolist() == [True, False, False]

    user.keys("Shift+F")
    view = user.canvas.view
    russian(user, "ц", 25)
    user.until(lambda: user.canvas.view.depth(view.target) < view.distance - 0.01)
    russian(user, "ц", 25, QEvent.KeyRelease)
    assert user.canvas.display.tool.value == "trackball"

    user.keys("Esc", "F2")
    russian(user, "ц", 25)
    assert QApplication.focusWidget().text() == "ц"
    user.keys("Esc")
