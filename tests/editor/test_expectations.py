"""Small things that a newcomer takes for granted."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit


def test_enter_in_a_form_goes_on_wherever_the_focus_has_been(user):
    before = user.scene
    user.pick("Path", "Presets", "Helix")
    user.until(lambda: QApplication.activeWindow() not in (None, user.window))
    dialog = QApplication.activeWindow()
    for _ in range(20):
        QTest.keyClick(QApplication.focusWidget(), Qt.Key_Tab)
    field = user.find("Rise", QLineEdit, dialog)
    user.click(field.rect().center(), on=field)
    user.write("3")
    for _ in range(2):
        assert user.scene is before
        QTest.keyClick(dialog.windowHandle(), Qt.Key_Return)
    assert np.ptp(user.path.values[:, 1]) == pytest.approx(3)


def test_an_import_hides_the_cube_of_a_new_scene_and_can_be_stood_upright(user, tmp_path):
    (tmp_path / "spire.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 0 3\nf 1 2 3\n")
    user.keys("Ctrl+N")
    user.drop(tmp_path / "spire.obj")
    assert [each.hidden for each in user.scene] == [True, False]
    assert "Stand Upright" in user.window.notes.text.text()
    user.pick("Object", "Stand Upright", "With Its +Z")
    assert np.allclose(user.scene.frame("spire", 0).to_world(np.array([0, 0, 3])), (0, 3, 0))


def test_a_duplicate_keeps_the_rotation_in_step_and_undo_restores_the_selection(user):
    for weld in (2, 3, 4):
        user.click(user.weld(weld), held="shift")
    user.keys("Ctrl+D")
    assert user.path.times[-1] == pytest.approx(user.spin.times[-1]) and len(user.path) == 10
    user.keys("Ctrl+Z")
    assert user.selected == [2, 3, 4]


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


def test_a_render_covers_the_play_range_in_the_format_that_is_typed(user, tmp_path):
    user.clock.set_range(1, 2)
    fields = {"Width": "32", "Height": "18", "Frame rate": "4"}
    summary = user.through_dialog("Render", {}, fields, "Render…", tmp_path / "part.gif")
    assert summary == "5 frames, 1 s: the play range."
    assert (tmp_path / "part.gif").read_bytes().startswith(b"GIF")
