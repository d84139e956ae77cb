"""Every question about a table can be answered in the window."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QPushButton

from .test_transfers import in_dialog

RIVALS = "t,c_x,c_y,c_z,d_x,d_y,d_z\n0,0,0,0,9,9,9\n2,1,0,0,9,9,9\n"
TURNS = "t,who,x,y,z\n0,A,0,0,0\n1,B,9,9,9\n2,A,1,0,0\n3,B,9,9,9\n"


@pytest.mark.parametrize(
    ("text", "control", "answer", "end"),
    [
        (RIVALS, "Use These Columns", None, 2),
        (RIVALS, "Column 7", "ignore", 2),
        (TURNS, "Use These Columns", None, 2),
        ("time,x,y,z\n10:00,0,0,0\n10:02,1,0,0\n", "Times in", "min", 2),
        ("Date,x,y,z\n1/2/2024,0,0,0\n2/2/2024,1,0,0\n", "Date order", "dmy", 86400),
        ("# units: px\nt,x,y,z\n0,0,0,0\n2,100,0,0\n", "Lengths in", "cm", 2),
        ("# up: y; Z up\nt,x,y,z\n0,0,0,0\n2,1,0,0\n", "Up axis", "+y", 2),
    ],
)
def test_one_answer_lets_the_table_be_read(user, tmp_path, text, control, answer, end):
    (file := tmp_path / "A.csv").write_text(text)
    enabled = []

    def reply(dialog):
        enabled.append(dialog.accept_button.isEnabled())
        if answer:
            choices = {each.accessibleName(): each for each in dialog.findChildren(QComboBox)}
            user.choose(choices[control], answer)
        else:
            (button,) = (b for b in dialog.findChildren(QPushButton) if b.text() == control)
            user.click(button.rect().center().toTuple(), on=button)
        enabled.append(dialog.accept_button.isEnabled())
        dialog.done(enabled[-1])

    in_dialog(user, "Read", reply)
    user.drop(file, held="shift")
    assert enabled == [False, True]
    assert np.allclose(user.scene.pose("A", [0, end])[0], [(0, 0, 0), (1, 0, 0)])
    assert user.scene["A"].position.times[-1] == end


def test_an_imported_table_keeps_the_up_axis_that_it_states(user, tmp_path):
    (file := tmp_path / "A.csv").write_text("t,x,y,z,up_z\n0,0,0,0,1\n1,0,0,5,1\n")
    in_dialog(user, "Read", lambda dialog: dialog.accept_button.click())
    user.drop(file)
    assert np.allclose(user.scene.pose("A", 1)[0], (0, 5, 0))


def test_rows_can_be_kept_as_a_recording(user, tmp_path):
    (file := tmp_path / "A.csv").write_text("t,x,y,z\n0,0,0,0\n1,2,0,0\n2,2,2,0\n")

    def reply(dialog):
        choices = {each.accessibleName(): each for each in dialog.findChildren(QComboBox)}
        user.choose(choices["Rows are"], "A recording, to keep as it is")
        dialog.accept_button.click()

    in_dialog(user, "Import", reply)
    user.window.transfers.import_file(file, review=True)
    assert np.allclose(user.scene.pose("A", 0.5)[0], (1, 0, 0))


def test_a_bag_with_several_topics_asks_which(user, tmp_path, robotics):
    messages = robotics.drive()
    messages += [("/odom", "odometry", rows) for _, _, rows in messages[1:]]
    offered = []

    def reply(dialog):
        topic = {each.accessibleName(): each for each in dialog.findChildren(QComboBox)}["Topic"]
        offered.extend(
            [dialog.accept_button.isEnabled(), *map(topic.itemText, range(topic.count()))]
        )
        user.choose(topic, "/odom@map")
        dialog.done(dialog.accept_button.isEnabled())

    in_dialog(user, "Read", reply)
    user.drop(robotics.write_bag(tmp_path / "A.bag", messages), held="shift")
    assert offered == [False, "/odom", "/odom@map", "/tf"]
    assert np.allclose(user.scene.pose("base_link", 1)[0], (1, 5, 0))


def test_an_import_can_be_scaled_and_stand_still(user, tmp_path):
    (file := tmp_path / "A.csv").write_text("t,x,y,z\n0,300,0,0\n1,2,0,0\n2,2,2,0\n")

    def reply(dialog):
        scale = user.find("Scale", within=dialog)
        scale.selectAll()
        QTest.keyClicks(scale, "0.01")
        QTest.keyClick(scale, Qt.Key_Return)
        user.find("No animation", within=dialog).click()
        dialog.accept_button.click()

    in_dialog(user, "Import", reply)
    user.window.transfers.import_file(file, review=True)
    assert np.allclose(user.scene.poses([0, 1])[0][-1], (3, 0, 0))
