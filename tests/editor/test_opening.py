"""macOS hands a file to the running editor as an event, which any system can send."""

import pytest
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QDialog

from weldline.editor.session.opening import OpenRequests
from weldline.editor.window import open_windows
from weldline.model import Scene, SceneObject, edits, save


@pytest.fixture
def send(qapp, user, tmp_path):
    def send(name):
        if not (file := tmp_path / f"{name}.weld").exists():
            save(Scene((SceneObject(name),)), file)
        qapp.sendEvent(qapp, QFileOpenEvent(str(file)))

    requests = OpenRequests(qapp)
    yield send
    requests.deleteLater()
    for window in set(open_windows()) - {user.window}:
        window.close()


def titles():
    return sorted(each.workspace.document.title for each in open_windows())


def test_each_file_gets_one_window_and_the_first_takes_the_place_of_the_example(user, send):
    for name in "ABAC":
        send(name)
    user.until(lambda: "C.weld" in titles())
    assert titles() == ["A.weld", "B.weld", "C.weld"]
    assert user.scene == Scene((SceneObject("A"),))


def test_a_file_waits_for_an_answer_and_leaves_unsaved_work_alone(user, send):
    user.workspace.apply("Rate", lambda scene: edits.set_frame_rate(scene, 17))
    question = QDialog(user.window)
    question.open()
    send("A")
    user.idle(250)
    assert "A.weld" not in titles()
    question.reject()
    user.until(lambda: "A.weld" in titles())
    assert user.scene.fps == 17
