import numpy as np
import pytest
from PySide6.QtWidgets import QComboBox, QLineEdit

from weldline.model import Mode, edits

TIME, X, Y, MODE = 1, 2, 3, 5


@pytest.fixture
def table(user):
    user.pick("Examples", "Ten-Point")
    return user.docks.tables.welds


def cell(table, row, column):
    return table.view.visualRect(table.model.index(row, column)).center()


def row_text(table, row):
    return [table.model.index(row, column).data() for column in range(7)]


def edit(user, table, row, column, text):
    user.double_click(cell(table, row, column), on=table.view.viewport())
    user.write(text)
    user.keys("Return")


def test_the_ten_points_are_listed_in_order(table):
    rows = [row_text(table, row) for row in range(table.model.rowCount())]
    assert [float(row[X]) for row in rows] == [0, 1, 2, 3, 4, 5, 6, 7, 9, 10]
    assert rows[3] == ["2", "1.000", "3.000", "0.000", "0.000", "c1", "C1"]
    assert [row[0] for row in rows if row[0]] == ["1", "2", "3", "4"]


def test_welds_and_handles_are_edited_in_place(user, table):
    edit(user, table, 3, Y, "1,5")
    edit(user, table, 4, X, "4.5")
    edit(user, table, 6, TIME, "2.25")
    assert user.path.values[1].tolist() == [3, 1.5, 0]
    assert np.allclose(user.path(1, 1), (4.5, -6, 0))
    assert user.path.times[2] == 2.25
    user.double_click(cell(table, 3, MODE), on=table.view.viewport())
    user.choose(table.view.findChild(QComboBox), "rest")
    assert user.path.mode(1) == Mode.REST


@pytest.mark.parametrize(
    ("column", "text", "cause"), [(X, "x", "not a number"), (TIME, "2", "cannot reach")]
)
def test_a_bad_entry_is_refused_with_its_cause(user, table, column, text, cause):
    before = user.scene
    edit(user, table, 3, column, text)
    assert user.scene is before
    assert cause in user.status
    assert table.view.findChild(QLineEdit).property("refusing")


def test_the_selection_is_shared_with_the_viewport(user, table):
    user.click(cell(table, 6, X), on=table.view.viewport())
    assert user.selected == [2]
    user.click(user.weld(1))
    assert [index.row() for index in table.view.selectionModel().selectedRows()] == [3]


def test_new_keys_are_scrolled_into_sight(user):
    table = user.docks.tables.welds
    user.click(user.weld(5))
    user.click(user.weld(6), held="shift")
    user.keys(*["Ctrl+D"] * 4)
    assert table.view.verticalScrollBar().value() > 0
    for row in table.model.rows.key_rows[user.selected].tolist():
        assert table.view.viewport().rect().contains(cell(table, row, X))


def test_rotation_keys_are_edited_as_angles(user):
    user.open_tab(user.docks.tables, "Keys")
    table = user.docks.tables.keys
    assert row_text(table, 3)[Y] == "360.0"
    edit(user, table, 1, Y, "45")
    assert user.clock.time == 2.2
    assert np.allclose(
        np.degrees(edits.euler_angles(user.scene, "Cube", 2.2, "yxz")), (-15, 45, 20)
    )


def test_the_table_is_redrawn_wherever_a_drag_changes_it(user):
    table, start, painted = user.docks.tables.welds, user.weld(3), set()
    user.press(start)
    user.move(start + 20)
    table.refresh()
    user.wait()

    def lines():
        rows = table.model.rows
        return [[rows.text(row, column) for column in range(7)] for row in range(len(rows))]

    before = lines()
    table.model.dataChanged.connect(lambda a, b: painted.update(range(a.row(), b.row() + 1)))
    user.move(start + 60)
    table.refresh()
    changed = {row for row, line in enumerate(lines()) if line != before[row]}
    assert changed and changed <= painted and len(painted) < len(before)
    user.release(start + 60)
