import numpy as np
import pytest
from PySide6.QtCore import QEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from weldline.editor.window import Window
from weldline.model import Asset, QuaternionSpline, Scene, SceneObject, Spline

POINTS = [(0, 0, 0), (2, 1, 0), (4, 0, 2), (7, 2, 1)]


@pytest.fixture
def moving(user):
    user.load(Scene((SceneObject("Cube", Spline.through(range(4), POINTS, "corner")),)))
    return user


def test_a_weld_is_cut_and_pasted_at_the_playhead_with_its_handles(moving):
    user, before = moving, moving.path
    user.click(user.weld(2))
    user.keys("Ctrl+X")
    assert len(user.path) == 3 and '"weldline"' in QApplication.clipboard().text()
    user.keys("Shift+Right", "Left", "Ctrl+V")
    assert user.selected == [2] and user.path.times[2] == user.clock.time
    assert np.array_equal(user.path.velocities, before.velocities)
    assert user.workspace.document.history.labels == ["Cut 1 weld", "Paste 1 weld"]


def test_ctrl_d_repeats_keys_or_else_the_object(moving):
    moving.keys("Ctrl+A", "Ctrl+D")
    assert moving.selected == [4, 5, 6, 7] and moving.scene.duration == 7
    moving.keys("Ctrl+Shift+A", "Ctrl+D")
    assert moving.workspace.active.name == "Cube.001"


def test_a_whole_turn_is_copied_to_an_object_with_no_keys(user):
    spin = QuaternionSpline.turning([0, 2], (1, 0, 0, 0), [(0, 2 * np.pi, 0)])
    user.load(Scene((SceneObject("Top", rotation=spin),)))
    user.keys("Ctrl+A", "Ctrl+C")
    user.pick("Object", "Add", "Cube")
    user.keys("Ctrl+V")
    assert user.scene["Cube"].rotation == spin


def test_ctrl_m_and_a_letter_mirror_the_motion(moving):
    moving.keys("Ctrl+M")
    QTest.keyClick(QApplication.activePopupWidget(), "x")
    assert moving.path.values[:, 0].tolist() == [7, 5, 3, 0]


def test_junk_on_the_clipboard_is_named_and_changes_nothing(moving):
    before = moving.scene
    moving.keys("Ctrl+C")
    whole = QApplication.clipboard().text()
    for text, words in [("", "no keys"), ("<b>hi</b>", "no keys"), (whole[:200], "cut short")]:
        QApplication.clipboard().setText(text)
        moving.keys("Ctrl+V")
        assert words in moving.status and moving.scene is before


def test_a_mesh_goes_to_a_new_window_with_its_geometry(user, tmp_path, monkeypatch):
    (tmp_path / "flag.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    asset, first = Asset(str(tmp_path / "flag.obj")), user.window
    flag = SceneObject("Flag", Spline.through(range(4), POINTS), kind="mesh", asset=asset)
    user.load(Scene((flag,)))
    user.keys("Ctrl+C", "Ctrl+Shift+N")
    windows = [each for each in QApplication.topLevelWidgets() if isinstance(each, Window)]
    (user.window,) = [each for each in windows if each is not first]
    second = user.window.workspace
    monkeypatch.chdir(tmp_path)
    user.activate()
    user.keys("Ctrl+V")
    assert second.scene["Flag"] == flag and asset in second.geometries
    assert not first.workspace.document.modified
    user.keys("Ctrl+Z", "Ctrl+W")
    QApplication.sendPostedEvents(None, QEvent.DeferredDelete)
    user.window = first
    assert [each for each in QApplication.topLevelWidgets() if isinstance(each, Window)] == [first]


def test_a_duplicate_keeps_the_rotation_in_step_and_undo_restores_the_selection(user):
    for weld in (2, 3, 4):
        user.click(user.weld(weld), held="shift")
    user.keys("Ctrl+D")
    assert user.path.times[-1] == pytest.approx(user.spin.times[-1]) and len(user.path) == 10
    user.keys("Ctrl+Z")
    assert user.selected == [2, 3, 4]


def test_keys_of_two_rows_are_cut_and_pasted_together(user):
    before = user.workspace.active
    user.click((40, user.on_timeline(0, 0)[1]), on=user.docks.timeline)
    user.click((40, user.on_timeline(0, 1)[1]), held="shift", on=user.docks.timeline)
    user.keys("Ctrl+X")
    assert not user.workspace.active.animated
    user.keys("Ctrl+V")
    assert (user.path, user.spin) == (before.position, before.rotation)
    assert list(user.workspace.selection.group) == ["position", "rotation"]


def test_a_paste_that_opens_a_loop_says_so(user):
    user.pick("Examples", "Multi-Turn")
    user.click(user.weld(1))
    user.keys("Ctrl+C")
    user.go_to(6.2)
    user.keys("Ctrl+V")
    assert not user.path.loop and "now open" in user.status
