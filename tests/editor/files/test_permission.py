"""The window follows the rule for writing, and asks before it passes on outside files."""

from pathlib import Path

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog

from weldline.model import load, save
from weldline.model.document.snapshot import Snapshot


@pytest.fixture
def far(tmp_path):
    """A scene that links a mesh outside its own folder."""
    (tmp_path / "in").mkdir()
    (tmp_path / "private.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    save(load(tmp_path / "private.obj"), tmp_path / "in" / "far.weld")
    return tmp_path / "in" / "far.weld"


@pytest.fixture
def log(tmp_path):
    (tmp_path / "log.csv").write_text("t,x,y,z\n0,0,0,0\n1,4,0,0\n")
    return tmp_path / "log.csv"


def export(user, title, *replies):
    user.through_dialog("Export…", {"Format": title}, {}, "Export…", *replies)


def test_an_export_suggests_a_new_name(user, log):
    suggested = []

    def look():
        if isinstance(dialog := QApplication.activeModalWidget(), QFileDialog):
            suggested.extend(map(Path, dialog.selectedFiles()))
            dialog.reject()
        else:
            QTimer.singleShot(10, user.window, look)

    user.drop(log, held="shift")
    look()
    export(user, "CSV table")
    assert suggested == [log.with_name("log-2.csv")]


@pytest.mark.parametrize("held", ["shift", ""])
def test_an_opened_or_imported_file_is_not_replaced_even_after_recovery(user, log, tmp_path, held):
    before = log.read_bytes()
    user.drop(log, held=held)
    Snapshot.of(user.workspace.document).write(tmp_path / "work")
    for document in (user.workspace.document, Snapshot.read(tmp_path / "work").document()):
        user.workspace.open(document)
        export(user, "CSV table", log.with_suffix(""), "Replace", "OK")
        assert log.read_bytes() == before


def test_an_outside_mesh_is_shown_and_exported_only_with_consent(user, far, tmp_path):
    user.drop(far)
    assert not user.workspace.lacks_geometry(user.scene["private"])
    assert "private.obj" in user.window.notes.text.text()
    export(user, "glTF binary", tmp_path / "a.glb", "Cancel")
    assert not (tmp_path / "a.glb").exists()
    export(user, "glTF binary", tmp_path / "a.glb", "Use Them")
    export(user, "glTF binary", tmp_path / "b.glb")
    assert load(tmp_path / "b.glb")["private"].kind == "mesh"


def test_a_render_asks_too(user, far, tmp_path):
    user.drop(far)
    user.through_dialog("Render", {}, {}, "Render…", tmp_path / "a.png", "Cancel")
    assert not (tmp_path / "a.png").exists()


def test_saving_beside_an_outside_mesh_asks(user, far, tmp_path):
    user.drop(far)
    said = user.answer(tmp_path / "near.weld", "Cancel")
    user.keys("Ctrl+Shift+S")
    assert "private.obj" in said[1] and not (tmp_path / "near.weld").exists()


def test_a_mesh_that_the_user_imported_needs_no_question(user, far, tmp_path):
    user.drop(tmp_path / "private.obj")
    export(user, "glTF binary", tmp_path / "in" / "a.glb")
    assert load(tmp_path / "in" / "a.glb")["private"].kind == "mesh"


def test_saving_over_a_damaged_file_keeps_the_backup_that_was_opened(user, far):
    backup = far.with_name("far.weld.bak")
    backup.write_bytes(good := far.read_bytes())
    far.write_bytes(good[:40])
    user.answer("Open the Backup")
    user.drop(far)
    user.answer(far.with_suffix(""), "Replace")
    user.keys("Ctrl+S")
    assert load(far) == user.scene and backup.read_bytes() == good
