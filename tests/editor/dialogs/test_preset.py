import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QLineEdit

from weldline.editor.dialogs.preset import PresetDialog
from weldline.model import Rest, Scene, SceneObject, load, quaternion
from weldline.model.formats.assets import load_geometry

CARD = """mtllib card.mtl
usemtl paint
v 2 0 1\nv 4 0 1\nv 4 2 1\nv 2 2 1
vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1
f 1/1 2/2 3/3 4/4
"""


def open_preset(user, title):
    user.pick("Path", "Presets", title)
    (dialog,) = [each for each in user.window.findChildren(PresetDialog) if each.isVisible()]
    assert user.docks.inspector.isAncestorOf(dialog) and not dialog.isWindow()
    return dialog


def type_in(user, name, text):
    field = user.find(name, QLineEdit, user.docks.inspector)
    user.click(field.rect().center(), on=field)
    user.write(text)
    QTest.keyClick(field, Qt.Key_Return)
    return field


def test_an_orbit_follows_its_numbers_and_is_one_undo_step(user):
    before, dialog = user.scene, open_preset(user, "Orbit")
    assert not dialog.isModal()
    for name, text in [("Radius", "1"), ("Centre X", "0"), ("Centre Z", "0"), ("Duration", "9")]:
        type_in(user, name, text)
    x, _, z = user.canvas.display.scene.pose("Cube", np.linspace(0, 9, 200))[0].T
    assert np.abs(np.hypot(x, z) - 1).max() < 0.001
    assert user.scene is before and user.clock.span[1] >= 9

    field = user.find("Radius", QLineEdit)
    user.drag((10, 8), (30, 8), (60, 8), on=field)
    assert user.read("Radius") > 1.2
    assert user.workspace.shown_scene.pose("Cube", 0)[0][0] == pytest.approx(user.read("Radius"))
    user.choose("Look", "At the centre")
    user.push("Apply")
    assert user.scene.duration == 9 and user.scene["Cube"].aim.point
    assert user.workspace.document.history.labels == ["Orbit"]


def test_the_preview_gives_the_acceleration(user, qtbot):
    dialog = open_preset(user, "Orbit")
    type_in(user, "Radius", "2")
    type_in(user, "Duration", "6.283")
    figures = user.find("Acceleration", QLabel, dialog)
    qtbot.waitUntil(lambda: figures.text().count("→ 2 m/s²") == 2)


def test_nonsense_is_refused_in_place_and_cancel_leaves_all_as_it_was(user):
    user.go_to(2)
    before, time, dialog = user.scene, user.clock.time, open_preset(user, "Helix")
    shown = user.workspace.shown_scene
    assert "more than zero" in type_in(user, "Radius", "-1").refusal
    assert user.workspace.shown_scene is shown
    QTest.keyClick(QApplication.focusWidget(), Qt.Key_Escape)
    QTest.keyClick(dialog, Qt.Key_Escape)
    assert user.workspace.shown_scene is before and user.clock.time == time


def test_every_preset_applies_to_a_camera_with_its_first_numbers(user):
    camera = SceneObject("Camera", kind="camera", rest=Rest((3, 2, 5)))
    for title in ("Line", "Orbit", "Helix", "Figure", "Turntable", "Dolly"):
        user.load(Scene((camera, SceneObject("Cube"))))
        QTest.keyClick(open_preset(user, title).accept_button, Qt.Key_Return)
        user.activate()
        assert user.scene["Camera"].animated and user.scene.duration == 6
        assert not user.clock.playing


def test_another_edit_ends_the_trial_and_a_cube_cannot_zoom(user):
    open_preset(user, "Line")
    user.activate()
    user.keys("H")
    assert not [each for each in user.window.findChildren(PresetDialog) if each.isVisible()]
    user.pick("Path", "Presets", "Dolly")
    assert "Object > Add > Camera" in user.status


def test_a_locked_object_gets_a_reason_and_no_preview(user):
    user.keys("Ctrl+L")
    dialog = open_preset(user, "Line")
    assert "locked" in dialog.status.text() and not dialog.accept_button.isEnabled()
    assert user.workspace.proposal is None


def test_a_textured_mesh_is_imported_given_a_turntable_and_exported(user, tmp_path):
    Image.new("RGB", (8, 8), (255, 0, 0)).save(tmp_path / "card.png")
    (tmp_path / "card.mtl").write_text("newmtl paint\nKd 1 1 1\nmap_Kd card.png\n")
    (tmp_path / "card.obj").write_text(CARD)
    user.keys("Ctrl+N")
    user.answer(tmp_path / "card.obj", "Import")
    user.keys("Ctrl+I")
    user.activate()
    name = user.workspace.active.name
    open_preset(user, "Turntable")
    assert user.clock.playing
    type_in(user, "Duration", "4")
    user.push("Apply")
    user.activate()

    def export():
        if (dialog := QApplication.activeModalWidget()) is None:
            QTimer.singleShot(10, user.window, export)
            return
        user.answer(tmp_path / "spin.glb")
        QTest.mouseClick(dialog.accept_button, Qt.LeftButton)

    QTimer.singleShot(0, export)
    user.keys("Ctrl+E")
    scene = load(tmp_path / "spin.glb")
    (card,) = [each for each in scene if each.asset and name in each.name]
    geometry = load_geometry(card.asset)
    assert tuple(geometry.parts[0].texture[0, 0, :3]) == (255, 0, 0)
    assert scene.duration == 4
    for t in np.linspace(0, 4, 11):
        frame = scene.transform(card.name, t)
        assert np.allclose(frame.to_world(geometry.bounds.mean(axis=0)), (3, 1, 1), atol=1e-3)
        turned = quaternion.from_turn((0, t * np.pi / 2, 0))
        assert quaternion.angle_between(frame.rotation, turned) < 1e-3


def test_selected_welds_that_the_preview_lacks_do_no_harm(user):
    user.keys("Ctrl+A")
    open_preset(user, "Line")
    user.activate()
    user.keys("Ctrl+A", "F")
    assert user.pixels().any()


def test_enter_in_a_form_goes_on_wherever_the_focus_has_been(user):
    before = user.scene
    dialog = open_preset(user, "Helix")
    for _ in range(21):
        QTest.keyClick(QApplication.focusWidget(), Qt.Key_Tab)
    field = user.find("Rise", QLineEdit, dialog)
    user.click(field.rect().center(), on=field)
    user.write("3")
    for _ in range(2):
        assert user.scene is before
        user.keys("Return")
    assert np.ptp(user.path.values[:, 1]) == pytest.approx(3)


def test_a_weld_that_only_the_preview_has_is_not_selected(user):
    user.keys("Ctrl+N")
    dialog = open_preset(user, "Orbit")
    user.clock.pause()
    user.click(user.weld(2))
    assert user.selected == [] and dialog.isVisible()
    dialog.reject()
