from dataclasses import replace
from threading import Event

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialogButtonBox, QLabel, QLineEdit, QSlider

from weldline.editor.dialogs.fit import FitDialog
from weldline.model import Scene, SceneObject, Spline, edits

T = np.arange(600) / 30
PATH = np.c_[np.sin(T), np.cos(T / 2), T / 10]
DRONE = SceneObject("Drone", Spline.through(T, PATH, "linear"))
SCENE = Scene([DRONE])


def dialogs(user):
    return [each for each in user.window.findChildren(FitDialog) if each.isVisible()]


def opened(user, scene=SCENE):
    user.load(scene)
    user.pick("Motion", "Fit Keys")
    (dialog,) = dialogs(user)
    assert user.docks.inspector.isAncestorOf(dialog) and not dialog.isWindow()
    return dialog


def previewed(user, tolerance):
    wanted = edits.fit(SCENE, tolerance=tolerance)
    user.until(lambda: user.workspace.shown_scene == wanted)
    return wanted


def push(user, dialog, text):
    (button,) = [b for b in dialog.findChild(QDialogButtonBox).buttons() if b.text() == text]
    user.click(button.rect().center(), on=button)


def type_distance(user, text):
    field = user.find("Distance", QLineEdit)
    user.click(field.rect().center(), on=field)
    user.write(text)
    return field


def test_the_slider_previews_and_apply_is_one_undo_step(user):
    dialog = opened(user)
    first = previewed(user, 0.001)
    slider = user.find("Distance", QSlider)
    along = [(slider.width() * share, slider.height() / 2) for share in (0.41, 0.5, 0.6, 0.8)]
    user.drag(*along, on=slider)
    millimetres = user.read("Distance")
    assert 50 < millimetres < 200
    wanted = previewed(user, millimetres / 1000)
    path = wanted["Drone"].position
    assert len(path) < len(first["Drone"].position)
    assert user.find("Position: keys after", QLabel).text() == str(len(path))
    error = float(user.find("Position: error at samples", QLabel).text().removesuffix(" mm"))
    assert error == pytest.approx(1000 * np.linalg.norm(path(T) - PATH, axis=1).max(), rel=0.01)
    assert user.scene is SCENE

    push(user, dialog, "Apply")
    user.until(lambda: not dialogs(user))
    assert user.scene == wanted
    user.activate()
    user.keys("Ctrl+Z")
    assert user.scene is SCENE


def test_slow_work_blocks_nothing_and_apply_waits_for_the_last_number(user, monkeypatch):
    release, fit = Event(), edits.fit

    def held_back(*arguments):
        release.wait(10)
        return fit(*arguments)

    monkeypatch.setattr(edits, "fit", held_back)
    dialog = opened(user)
    QTest.keyClick(type_distance(user, "3"), Qt.Key_Return)
    type_distance(user, "20")
    push(user, dialog, "Apply")
    assert user.workspace.shown_scene is SCENE
    release.set()
    user.until(lambda: not dialogs(user))
    assert user.scene == fit(SCENE, tolerance=0.02)


@pytest.mark.parametrize("way", ["Cancel", "Esc", "Esc in the window", "edit", "repair"])
def test_ways_to_drop_it(way, user):
    dialog = opened(user)
    fitted = previewed(user, 0.001)
    if way == "Cancel":
        push(user, dialog, "Cancel")
    elif way == "Esc":
        QTest.keyClick(dialog.windowHandle(), Qt.Key_Escape)
    else:
        user.activate()
        if way == "edit":
            user.enter("Duration", "30")
        else:
            user.keys("Shift+S" if way == "repair" else "Esc")
    user.until(lambda: not dialogs(user))
    assert user.scene["Drone"] == DRONE
    assert user.workspace.shown_scene != fitted
    assert (user.workspace.proposal is not None) == (way == "repair")


def test_a_tolerance_of_zero_is_refused(user):
    dialog = opened(user)
    fitted = previewed(user, 0.001)
    field = type_distance(user, "0")
    QTest.keyClick(field, Qt.Key_Return)
    assert "more than zero" in field.refusal
    assert user.workspace.shown_scene == fitted
    push(user, dialog, "Cancel")


def test_locked_objects_are_left_and_one_can_be_chosen(user):
    scene = Scene([DRONE, replace(DRONE, name="Twin"), replace(DRONE, name="Safe", locked=True)])
    dialog = opened(user, scene)

    def thinned():
        return [len(each.position) < len(T) for each in user.workspace.shown_scene]

    user.until(lambda: thinned() == [True, True, False])
    user.choose("Objects", "Twin")
    user.until(lambda: thinned() == [False, True, False])
    push(user, dialog, "Apply")
    assert user.scene["Drone"] == DRONE != replace(user.scene["Twin"], name="Drone")


def test_there_is_nothing_to_apply_to_few_smooth_keys(user):
    dialog = opened(user, Scene([SceneObject("Cube", Spline.through([0, 1], PATH[:2]))]))
    user.until(lambda: "already" in user.find("Status", QLabel).text())
    assert not dialog.accept_button.isEnabled()
    push(user, dialog, "Cancel")
