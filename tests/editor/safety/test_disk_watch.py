import pytest

from weldline.editor.examples import example
from weldline.editor.safety import disk_watch
from weldline.model import edits, load, save

FIRST = example().scene
THEIRS = edits.move_welds(FIRST, "Cube", [2], (0, 1, 0))


@pytest.fixture(autouse=True)
def hurried(monkeypatch):
    monkeypatch.setattr(disk_watch, "_QUIET_MS", 10)


@pytest.fixture
def file(user, tmp_path):
    save(FIRST, tmp_path / "move.weld")
    user.drop(tmp_path / "move.weld")
    return tmp_path / "move.weld"


@pytest.fixture
def mine(user, file):
    user.drag(user.weld(1), user.weld(1) + 20)
    save(THEIRS, file)
    user.until(user.window.notes.isVisible)
    user.activate()
    return user.scene


def test_with_no_edits_each_change_is_loaded(user, file):
    for scene in (THEIRS, FIRST):
        save(scene, file)
        user.until(lambda: user.scene == scene)  # noqa: B023
        assert not user.window.isWindowModified()


def test_a_change_waits_for_a_drag_to_end(user, file):
    user.press(user.weld(1))
    user.move(goal := user.weld(1) + 20)
    save(THEIRS, file)
    user.idle(80)
    user.release(goal)
    user.until(user.window.notes.isVisible)
    assert user.scene not in (FIRST, THEIRS)


def test_saving_over_a_change_asks_and_keeps_it_as_the_backup(user, file, mine):
    assert mine != THEIRS
    said = user.answer("Cancel")
    user.keys("Ctrl+S")
    assert "changed by another program" in said[0] and load(file) == THEIRS
    user.activate()
    user.answer("Overwrite")
    user.keys("Ctrl+S")
    assert (load(file), load(f"{file}.bak")) == (mine, THEIRS)
    assert not user.window.isWindowModified()


def test_revert_loads_the_change_and_can_be_undone(user, file, mine):
    user.pick("File", "Revert")
    assert user.scene == THEIRS and not user.window.isWindowModified()
    user.keys("Ctrl+Z")
    assert user.scene is mine


@pytest.mark.parametrize("harm", [lambda file: file.unlink(), lambda file: file.write_text("{")])
def test_a_file_that_is_lost_leaves_the_scene_unsaved_until_it_is_back(user, file, harm):
    harm(file)
    user.until(user.window.isWindowModified)
    assert user.scene == FIRST
    save(FIRST, file)
    user.until(lambda: not user.window.isWindowModified())
