import pytest

from weldline.model import Scene, WeldlineError, edits, load, save
from weldline.model.document import Document, backup_of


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
