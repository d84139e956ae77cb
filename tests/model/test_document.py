from pathlib import Path

import pytest

from weldline.model import Scene, WeldlineError, edits, load, save
from weldline.model.document import Document, backup_of
from weldline.model.history import MOST_STEPS, History
from weldline.model.snapshot import Snapshot


def test_undo_and_redo_walk_the_steps_and_stop_at_the_ends():
    history = History(Scene(fps=1))
    history.commit("Two", Scene(fps=2))
    history.commit("Three", Scene(fps=3))
    seen = []
    for move in [history.undo] * 3 + [history.redo] * 3:
        move()
        seen.append((history.undo_label, history.scene.fps, history.redo_label))
    first, second, third = (None, 1, "Two"), ("Two", 2, "Three"), ("Three", 3, None)
    assert seen == [second, first, first, second, third, third]


def test_only_a_real_change_drops_what_could_be_redone(make):
    history = History(make.scene())
    history.commit("Rate", edits.set_frame_rate(history.scene, 24))
    history.undo()
    history.commit("Nothing", edits.move_welds(history.scene, "Cube", [0], (0, 0, 0)))
    assert (history.undo_label, history.redo_label) == (None, "Rate")
    history.commit("Move", edits.move_welds(history.scene, "Cube", [0], (1, 0, 0)))
    assert (history.undo_label, history.redo_label) == ("Move", None)


def test_the_oldest_steps_are_forgotten():
    history = History(Scene(fps=1))
    for fps in range(2, MOST_STEPS + 12):
        history.commit("Rate", Scene(fps=fps))
    while history.undo_label:
        history.undo()
    assert history.scene.fps == 11


def test_steps_share_what_did_not_change(make):
    scene = make.scene()
    moved = edits.move_welds(scene, "Cube", [0], (1, 0, 0))
    assert moved["Cube"].rotation is scene["Cube"].rotation
    assert moved["Cube"].position.times is scene["Cube"].position.times


def test_modified_follows_edits_undo_and_saving(make, tmp_path):
    document = Document(make.scene())
    assert (document.title, document.modified) == ("Untitled", False)
    document.history.commit("Rate", edits.set_frame_rate(document.scene, 24))
    assert document.modified
    document.save(tmp_path / "move.weld")
    assert (document.title, document.modified) == ("move.weld", False)
    document.history.undo()
    assert document.modified
    document.history.redo()
    assert not document.modified
    assert Document.open(document.path).scene == load(document.path) == document.scene


def test_a_failed_save_leaves_the_document_unsaved(tmp_path):
    document = Document(Scene())
    document.history.commit("Rate", Scene(fps=24))
    with pytest.raises(WeldlineError, match=r"Cannot save .*move\.weld: no such file"):
        document.save(tmp_path / "missing" / "move.weld")
    assert (document.path, document.modified) == (None, True)


def test_the_previous_version_is_kept_as_privately_as_the_file(tmp_path):
    document, file = Document(Scene(fps=1)), tmp_path / "move.weld"
    document.save(file)
    file.chmod(0o600)
    document.history.commit("Rate", Scene(fps=2))
    for _ in range(2):
        document.save(file)
    assert (load(file).fps, load(backup_of(file)).fps) == (2, 1)
    assert backup_of(file).stat().st_mode == file.stat().st_mode


def test_a_backup_that_cannot_be_written_does_not_stop_the_save(tmp_path):
    document, file = Document(Scene(fps=2)), tmp_path / "move.weld"
    save(Scene(), file)
    backup_of(file).mkdir()
    assert "could not be kept" in document.save(file)[0]
    assert load(file).fps == 2


@pytest.mark.parametrize("long", [0, 4, 50])
def test_a_snapshot_holds_the_whole_scene(make, tmp_path, monkeypatch, long):
    monkeypatch.setattr("weldline.model.snapshot._LONG_TRACK", long)
    for _ in range(10):
        snapshot = Snapshot(make.scene(fewest=1), "Ünï", tmp_path / "a.weld", (1, 2, 3))
        snapshot.write(tmp_path / "work")
        assert Snapshot.read(tmp_path / "work") == snapshot


def test_a_recovery_file_of_an_earlier_release_still_opens():
    folder = Path(__file__).parent / "formats"
    assert Snapshot.read(folder / "version-1.recovery").scene == load(folder / "version-1.weld")


def test_a_full_disk_leaves_the_earlier_snapshot(make, tmp_path):
    resource = pytest.importorskip("resource")
    first, second = (Snapshot(make.scene(), "Untitled", None, ()) for _ in range(2))
    first.write(tmp_path / "work")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (400, usual[1]))
    try:
        with pytest.raises(WeldlineError, match="too large"):
            second.write(tmp_path / "work")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert Snapshot.read(tmp_path / "work") == first
