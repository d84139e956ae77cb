"""Import, export and linked files, through the window."""

import threading

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QCheckBox, QComboBox, QDialog, QLabel, QPushButton

from weldline.editor.files.export_dialog import ExportDialog
from weldline.editor.widgets.job import run_job
from weldline.model import Scene, SceneObject, Spline, load
from weldline.render.theme import THEME

SQUARE = """mtllib card.mtl
usemtl paint
v -1 0 0\nv 1 0 0\nv 1 2 0\nv -1 2 0
vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1
f 1/1 2/2 3/3 4/4
"""


@pytest.fixture
def card(tmp_path):
    """A square whose picture is red above and blue below."""
    picture = np.repeat([[(255, 0, 0)], [(0, 0, 255)]], 8, axis=0).repeat(16, axis=1)
    Image.fromarray(picture.astype(np.uint8)).save(tmp_path / "card.png")
    (tmp_path / "card.mtl").write_text("newmtl paint\nKd 1 1 1\nmap_Kd card.png\n")
    (tmp_path / "card.obj").write_text(SQUARE)
    return tmp_path / "card.obj"


def colour_at(user, point):
    x, y = user.canvas.view.project(np.array(point, float)).astype(int)
    return user.pixels()[y, x]


def in_dialog(user, title, act):
    """Act on the dialog with this title, once it has opened."""

    def look():
        dialog = QApplication.activeModalWidget()
        if (
            dialog is not None
            and dialog.windowTitle().startswith(title)
            and hasattr(dialog, "accept_button")
        ):
            try:
                act(dialog)
            except BaseException:
                dialog.reject()  # Or the test would wait for it for ever.
                raise
        else:
            QTimer.singleShot(10, user.window, look)

    look()


def test_a_dropped_mesh_is_added_framed_and_textured_the_right_way_up(user, card):
    user.drop(card)
    assert [each.name for each in user.scene] == ["Cube", "card"]
    assert colour_at(user, (0.8, 1.8, 0)).argmax() == 0
    assert colour_at(user, (0.8, 0.2, 0)).argmax() == 2
    user.keys("Ctrl+Z")
    assert [each.name for each in user.scene] == ["Cube"]


def test_a_drag_across_a_set_orbits_and_a_click_selects_it(user, card):
    user.drop(card)
    user.workspace.select_object("Cube")
    scene, place = user.scene, user.canvas.view.project(np.array([0.8, 1.8, 0]))
    user.drag(place, place + 5)
    assert user.scene is scene
    user.click(user.canvas.view.project(np.array([0.8, 1.8, 0])))
    assert user.workspace.selection.name == "card"


def test_a_point_cloud_keeps_its_colours_and_is_framed_without_its_strays(user, tmp_path):
    points = np.vstack([np.random.default_rng(0).normal(size=(500, 3)), (900, 0, 0)]) + 5e6
    header = "ply\nformat ascii 1.0\nelement vertex 501\n"
    header += "".join(f"property double {axis}\n" for axis in "xyz")
    header += "".join(f"property uchar {part}\n" for part in ("red", "green", "blue"))
    rows = "".join(f"{x} {y} {z} 255 0 255\n" for x, y, z in points)
    (tmp_path / "scan.ply").write_text(f"{header}end_header\n{rows}")
    user.drop(tmp_path / "scan.ply", held="shift")
    assert [each.kind for each in user.scene] == ["point_cloud"]
    assert user.canvas.view.distance < 30
    assert (user.pixels() == (255, 0, 255)).all(axis=2).sum() > 2000


def test_a_missing_mesh_has_a_stand_in_and_can_be_relinked(user, card, tmp_path):
    user.drop(card, held="shift")
    user.answer(tmp_path / "scene.weld")
    user.keys("Ctrl+S")
    moved = card.rename(tmp_path / "found.obj")
    user.drop(tmp_path / "scene.weld")
    assert "card.obj" in user.window.notes.text.text()
    assert user.shows(THEME.error)
    user.answer(moved)
    user.pick("Object", "Relink")
    assert user.scene["card"].asset.path == str(moved)
    assert not user.shows(THEME.error)


def test_an_ambiguous_table_is_asked_about(user, tmp_path):
    (tmp_path / "turn.csv").write_text("t,x,y,z,rx,ry,rz\n0,0,0,0,0,0,0\n1,1000,0,0,0,1.5,0\n")
    waited = []

    def reply(dialog):
        waited.append(not dialog.accept_button.isEnabled())
        choices = {each.accessibleName(): each for each in dialog.findChildren(QComboBox)}
        user.choose(choices["Angles in"], "rad")
        user.choose(choices["Lengths in"], "mm")
        dialog.accept_button.click()

    in_dialog(user, "Read", reply)
    user.drop(tmp_path / "turn.csv")
    position, q = user.scene.pose(user.workspace.selection.name, 1)
    assert waited == [True]
    assert np.allclose(position, (1, 0, 0)) and np.allclose(q, (np.cos(0.75), 0, np.sin(0.75), 0))


def test_saving_an_opened_table_never_writes_over_it(user, tmp_path):
    table = tmp_path / "path.csv"
    table.write_text(text := "t,x,y,z,speed\n0,0,0,0,1\n1,4,0,0,2\n")
    user.drop(table, held="shift")
    assert user.window.windowHandle().title() == "path.csv — Weldline"
    user.answer(tmp_path / "path")
    user.keys("Ctrl+S")
    assert table.read_text() == text
    assert load(tmp_path / "path.weld") == user.scene


@pytest.mark.parametrize("for_blender", [False, True])
def test_an_export_plays_the_same_and_says_how_closely(user, tmp_path, for_blender):
    def reply(dialog):
        (box,) = (x for x in dialog.findChildren(QCheckBox) if x.text() == "Keys for Blender")
        box.setChecked(for_blender)
        user.answer(tmp_path / "flight")
        dialog.accept_button.click()

    in_dialog(user, "Export", reply)
    user.keys("Ctrl+E")
    t = np.linspace(0, 6.5, 99)
    exported = load(tmp_path / "flight.glb").pose("Cube", t)[0]
    assert np.abs(exported - user.scene.pose("Cube", t)[0]).max() < 1e-4
    assert "keys" in user.window.notes.text.text()
    assert (b"CUBICSPLINE" in (tmp_path / "flight.glb").read_bytes()) != for_blender


def exported_rows(user, path, title, fps=None):
    """The rate that the dialog showed, and the rows that it wrote."""
    shown = []

    def reply(dialog):
        user.choose(user.find("Format", within=dialog), title)
        field = user.find("Frame rate", within=dialog)
        if fps:
            field.selectAll()
            QTest.keyClicks(field, f"{fps}\r")
        shown.append(field.value)
        user.answer(path)
        dialog.accept_button.click()

    in_dialog(user, "Export", reply)
    user.keys("Ctrl+E")
    return shown[0], np.loadtxt(path)


@pytest.mark.parametrize(("typed", "fps"), [(None, 10), (30, 30)])
def test_the_export_dialog_writes_the_rate_that_it_shows(user, tmp_path, typed, fps):
    shown, rows = exported_rows(user, tmp_path / "poses.txt", "KITTI poses", typed)
    t = np.minimum(np.arange(np.ceil(user.scene.stop * fps) + 1) / fps, user.scene.stop)
    assert shown == fps
    assert rows[:, 3::4] == pytest.approx(user.scene.pose("Cube", t)[0])


def test_imu_readings_are_exported_at_the_times_of_a_file(user, tmp_path):
    (times := tmp_path / "times.txt").write_text("0.25\n0.5\n")
    user.workspace.apply("Rest", lambda _: Scene((SceneObject("Cube"),), end=1))

    def reply(dialog):
        user.choose(user.find("Format", within=dialog), "IMU readings (EuRoC)")
        (button,) = (x for x in dialog.findChildren(QPushButton) if "frame rate" in x.text())
        user.answer(times)
        button.click()
        gravity = user.find("Gravity", within=dialog)
        gravity.selectAll()
        QTest.keyClicks(gravity, "1.62\r")
        user.answer(tmp_path / "imu.csv")
        dialog.accept_button.click()

    in_dialog(user, "Export", reply)
    user.keys("Ctrl+E")
    rows = np.loadtxt(tmp_path / "imu.csv", delimiter=",")
    assert rows[:, [0, 5]].tolist() == [[250e6, 1.62], [500e6, 1.62]]


def test_a_recording_keeps_its_times_until_a_rate_is_typed(user, tmp_path):
    t = (np.arange(41) / 20 + 0.002 * np.sin(np.arange(41) * np.pi / 2)).round(3)
    path = Spline.through(t, np.outer(t, (1, 2, 3)), "linear")
    user.workspace.apply("Record", lambda _: Scene((SceneObject("Cube", path),)))
    shown, rows = exported_rows(user, tmp_path / "own.txt", "TUM trajectory")
    assert (shown, rows[:, 0].tolist()) == (20, t.tolist())
    shown, rows = exported_rows(user, tmp_path / "even.txt", "TUM trajectory", 30)
    assert shown == 30 and rows[:, 0] == pytest.approx(np.arange(61) / 30)


def test_a_plugin_s_format_is_exported_and_dropped(user, tmp_path, way_plugin):
    def reply(dialog):
        user.choose(user.find("Format", within=dialog), "Waypoints")
        user.answer(tmp_path / "flight")
        dialog.accept_button.click()

    in_dialog(user, "Export", reply)
    user.keys("Ctrl+E")
    user.drop(tmp_path / "flight.way")
    assert len(user.scene["flight"].position) == 11


def test_long_work_leaves_the_window_alive_and_can_be_cancelled(user):
    release = threading.Event()
    user.answer("Cancel")
    assert run_job(user.window, "Working", lambda: release.wait(30)) is None
    QTimer.singleShot(0, release.set)
    assert run_job(user.window, "Working", lambda: release.wait(30)) is True
    assert not [each for each in user.window.findChildren(QDialog) if each.isVisible()]


def test_cancelled_work_stops(user):
    path, stopped = user.path, threading.Event()

    def endless():
        try:
            while True:
                path(np.linspace(0, 5, 5000))
        finally:
            stopped.set()

    user.answer("Cancel")
    assert run_job(user.window, "Working", endless) is None
    assert stopped.wait(30)


def test_an_import_hides_the_cube_of_a_new_scene_and_can_be_stood_upright(user, tmp_path):
    (tmp_path / "spire.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 0 3\nf 1 2 3\n")
    user.keys("Ctrl+N")
    user.drop(tmp_path / "spire.obj")
    assert [each.hidden for each in user.scene] == [True, False]
    assert "Stand Upright" in user.window.notes.text.text()
    user.pick("Object", "Stand Upright", "With Its +Z")
    assert np.allclose(user.scene.transform("spire", 0).to_world(np.array([0, 0, 3])), (0, 3, 0))


def test_no_caption_of_the_export_dialog_is_cut_short(user):
    dialog = ExportDialog(user.window, user.scene, "Cube")
    dialog.show()
    user.choose(user.find("Format", within=dialog), "glTF binary")
    captions = [each for each in dialog.findChildren(QLabel) if each.isVisible()]
    assert all(
        each.width() >= each.fontMetrics().horizontalAdvance(each.text()) for each in captions
    )
    dialog.reject()
