"""A crash is played by dropping a window without closing it, which frees its lock."""

import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import QSettings

from weldline.editor.examples import example
from weldline.editor.safety import recovery
from weldline.editor.safety.recovery import Slot, data_folder
from weldline.editor.session.start import resume
from weldline.editor.window import open_windows
from weldline.model import load, save
from weldline.model.document.snapshot import Snapshot
from weldline.model.formats import ReadOptions


@pytest.fixture(autouse=True)
def hurried(monkeypatch):
    monkeypatch.setattr(recovery, "DELAY_MS", 10)


def kept():
    return list(data_folder().glob("recovery/*/work.recovery"))


def edit(user):
    user.drag(user.weld(1), user.weld(1) + 20)
    user.until(lambda: any(Snapshot.read(each).scene == user.scene for each in kept()))
    return user.scene


def restart(user, *replies, file=None, crash=True):
    if crash:
        user.window.recovery._slot.release()
        user.window.recovery._slot = Slot(data_folder() / "nothing")
    user.finish()
    user.start()
    said = user.answer(*replies) if replies else []
    resume(user.window, file, ReadOptions())
    return said


@pytest.fixture
def file(tmp_path):
    save(example("ten-point-spline").scene, tmp_path / "move.weld")
    return tmp_path / "move.weld"


def test_untitled_work_comes_back_and_survives_a_second_crash(user):
    scene = edit(user)
    for _ in range(2):
        assert "First Flight" in restart(user, "Recover")[0]
        assert user.scene == scene and user.window.isWindowModified()


def test_recovered_work_saves_to_its_file_and_is_then_cleared(user, file):
    user.drop(file)
    scene = edit(user)
    restart(user, "Recover", file=file)
    assert len(open_windows()) == 1
    user.keys("Ctrl+S")
    assert load(file) == scene
    user.until(lambda: not kept())


def test_later_keeps_it_and_discard_removes_it(user):
    edit(user)
    restart(user, "Later")
    assert len(kept()) == 1 and not user.window.isWindowModified()
    restart(user, "Discard")
    assert not list(data_folder().glob("recovery/*"))


def test_undoing_or_quitting_leaves_nothing(user):
    edit(user)
    user.keys("Ctrl+Z")
    user.until(lambda: not kept())
    edit(user)
    user.answer("Discard")
    user.keys("Ctrl+Q")
    assert not list(data_folder().glob("recovery/*"))


def test_a_running_editors_work_is_left_alone_until_it_is_killed(user):
    edit(user)
    assert Slot.abandoned() == []
    folder = data_folder() / "recovery" / "other"
    script = (
        "import sys, pathlib; from weldline.editor.safety.recovery import *;"
        "from weldline.model import Scene; slot = Slot(pathlib.Path(sys.argv[1]));"
        "slot.write(Snapshot(Scene(), 'Other', None, ())); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, folder], **pipes) as other:
        other.stdout.readline()
        assert Slot.abandoned() == [] and len(kept()) == 2
        other.kill()
    assert [slot.folder for slot in Slot.abandoned()] == [folder]


def test_a_damaged_recovery_file_is_named_once_and_kept_aside(user):
    edit(user)
    kept()[0].write_bytes(kept()[0].read_bytes()[:300])
    assert "damaged" in restart(user, "OK")[0]
    assert not kept() and len(list(data_folder().glob("damaged-*"))) == 1


def test_the_user_hears_if_nothing_can_be_kept(user):
    data_folder().parent.write_text("a file where the folder should be")
    user.drag(user.weld(1), user.weld(1) + 20)
    user.until(user.window.notes.isVisible)
    assert "cannot be kept" in user.window.notes.text.text()


def test_the_last_file_opens_again_and_if_damaged_offers_its_backup(user, file):
    user.drop(file)
    first, second = user.scene, edit(user)
    user.keys("Ctrl+S")
    restart(user, crash=False)
    assert user.scene == second
    user.finish()
    file.write_bytes(half := file.read_bytes()[:400])
    user.start()
    said = user.answer("Open the Backup")
    resume(user.window, None, ReadOptions())
    assert "move.weld" in said[0] and "cut short" in said[0]
    assert user.scene == first and file.read_bytes() == half


@pytest.mark.parametrize(
    "value", ["@Invalid()", "@Rect(1 2 3 4)", "a, b", r"@ByteArray(\0\0\0\xff\xfd)", r"x\0y"]
)
def test_damaged_settings_do_not_stop_the_start(user, value):
    names = "geometry", "layout", "recent", "theme", "last%20file"
    settings = Path(QSettings().fileName())
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_bytes("".join(f"{name}={value}\n" for name in names).encode() + b"[\xff\0")
    restart(user, crash=False)
    assert user.scene == example().scene and QSettings().contains("layout")
    assert all(each.name for each in user.window.documents.recent)
