import pytest

from weldline.editor.examples import example
from weldline.model import load, save


@pytest.fixture
def edited(user):
    user.drag(user.weld(3), user.weld(3) + 20)
    return user.scene


@pytest.fixture
def other(tmp_path):
    save(example("ten-point-spline").scene, tmp_path / "other.weld")
    return tmp_path / "other.weld"


def test_the_title_marks_changes_until_they_are_undone(user, edited):
    assert user.window.windowHandle().title() == "First Flight* — Weldline"
    user.keys("Ctrl+Z")
    assert user.window.windowHandle().title() == "First Flight — Weldline"
    user.keys("Ctrl+Y")
    assert user.scene is edited


@pytest.mark.parametrize("keys", ["Ctrl+N", "Ctrl+Q"])
def test_cancelling_keeps_unsaved_work(user, edited, keys):
    said = user.answer("Cancel")
    user.keys(keys)
    assert said == ["Save the changes to First Flight?"]
    assert user.window.isVisible()
    assert user.scene is edited


def test_a_cancelled_save_keeps_unsaved_work(user, edited):
    user.answer("Save", "Cancel")
    user.keys("Ctrl+N")
    assert user.scene is edited


def test_work_is_saved_before_a_dropped_file_opens(user, edited, other, tmp_path):
    user.answer("Save", tmp_path / "take 1.5")
    user.drop(other)
    assert load(tmp_path / "take 1.5.weld") == edited
    assert user.scene == load(other)


def test_a_bad_file_is_named_and_costs_nothing(user, edited, other):
    other.write_bytes(other.read_bytes()[:200])
    said = user.answer(other, "OK")
    user.keys("Ctrl+O")
    assert "other.weld" in said[1]
    assert user.scene is edited
    assert user.window.isWindowModified()


def test_an_added_suffix_never_overwrites_silently(user, edited, other):
    before = other.read_bytes()
    said = user.answer(other.with_suffix(""), "Cancel")
    user.keys("Ctrl+S")
    assert "other.weld already exists" in said[1]
    assert other.read_bytes() == before


def test_a_failed_save_leaves_the_work_unsaved(user, other):
    user.drop(other)
    user.drag(user.weld(1), user.weld(1) + 20)
    other.unlink()
    other.mkdir()
    said = user.answer("OK")
    user.keys("Ctrl+S")
    assert "Cannot save" in said[0]
    assert user.window.isWindowModified()


def test_a_number_still_being_typed_is_saved(user, other):
    user.drop(other)
    user.click(user.weld(1))
    user.open_page("Weld")
    field = user.find("Position Y")
    user.click(field.rect().center(), on=field)
    user.write("4.5")
    user.keys("Ctrl+S")
    assert load(other)["Cube"].position.values[1, 1] == 4.5


def test_the_layout_is_remembered_and_can_be_reset(user):
    user.push("Close Problems")
    user.keys("Ctrl+Q")
    user.finish()
    user.start()
    assert not user.docks.problems.isVisible()
    user.pick("View", "Panels", "Reset")
    assert user.docks.problems.isVisible()
