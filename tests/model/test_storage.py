import errno
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from weldline.model import WeldlineError, storage


@pytest.fixture
def file(tmp_path):
    (tmp_path / "move.weld").write_bytes(b"old")
    return tmp_path / "move.weld"


@pytest.mark.parametrize(
    ("fault", "raised"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), WeldlineError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(file, monkeypatch, fault, raised):
    def fail(_):
        raise fault

    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised):
        storage.write_atomically(file, b"new")
    assert file.read_bytes() == b"old"
    assert list(file.parent.iterdir()) == [file]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links and permissions")
def test_links_and_permissions_are_kept(file):
    link = file.with_name("link.weld")
    link.symlink_to(file)
    file.chmod(0o640)
    storage.write_atomically(link, b"new")
    assert link.is_symlink()
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (b"new", 0o640)


@pytest.mark.parametrize("name", ["n" * 250, "動" * 83])
def test_the_longest_names_can_be_saved(tmp_path, name):
    storage.write_atomically(tmp_path / f"{name}.weld", b"new")
    assert storage.read_bytes(tmp_path / f"{name}.weld") == b"new"


def test_folders_and_read_only_files_are_not_replaced(file, monkeypatch):
    with pytest.raises(WeldlineError, match="folder"):
        storage.write_atomically(file.parent, b"new")
    # Permissions do not bind the root user.
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(WeldlineError, match="read-only"):
        storage.write_atomically(file, b"new")
    assert file.read_bytes() == b"old"


@pytest.fixture
def held(file, monkeypatch):
    """The file is open elsewhere. Other systems then refuse to replace it, as Windows does."""
    with file.open("rb") as reader:

        def replace(draft, target, usual=os.replace):
            if target == file and not reader.closed:
                raise PermissionError(errno.EACCES, "Access is denied")
            usual(draft, target)

        if sys.platform != "win32":
            monkeypatch.setattr(storage, "_OPEN_FILES_STAY", True)
            monkeypatch.setattr(os, "replace", replace)
        yield reader


def test_a_save_waits_for_a_brief_reader_who_sees_the_old_file_whole(file, held, monkeypatch):
    seen = []
    monkeypatch.setattr(time, "sleep", lambda _: (seen.append(held.read()), held.close()))
    storage.write_atomically(file, b"new")
    assert (seen, file.read_bytes()) == ([b"old"], b"new")


@pytest.mark.parametrize("data", [b"n", b"much longer"])
def test_a_file_that_stays_open_elsewhere_is_still_saved(file, held, monkeypatch, data):
    monkeypatch.setattr(storage, "_READERS_GRACE", 0.05)
    storage.write_atomically(file, data, backup=True)
    found = {each.name: each.read_bytes() for each in file.parent.iterdir()}
    assert found == {"move.weld": data, "move.weld.bak": b"old"}


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows lets a reader forbid writing")
def test_a_file_that_is_locked_is_left_as_it_is(file):
    import _winapi

    share_read = 1
    handle = _winapi.CreateFile(
        str(file), _winapi.GENERIC_READ, share_read, 0, _winapi.OPEN_EXISTING, 0, 0
    )
    with pytest.raises(WeldlineError, match="another program has locked move"):
        storage.write_atomically(file, b"new")
    _winapi.CloseHandle(handle)
    assert [each.read_bytes() for each in file.parent.iterdir()] == [b"old"]


def test_an_oversized_file_is_refused(file, monkeypatch):
    monkeypatch.setattr(storage, "LARGEST_FILE", 2)
    with pytest.raises(WeldlineError, match="larger than"):
        storage.read_bytes(file)


KILLED = """
import os, sys, pathlib
from weldline.model import storage
os.fsync = lambda _: os._exit(9)
storage.write_atomically(pathlib.Path(sys.argv[1]), b"half")
"""


def test_the_next_save_clears_what_a_killed_one_left(file):
    assert subprocess.run([sys.executable, "-c", KILLED, file]).returncode == 9
    assert file.read_bytes() == b"old" and len(list(file.parent.iterdir())) == 2
    storage.write_atomically(file, b"new")
    assert list(file.parent.iterdir()) == [file]


def test_saves_that_race_all_succeed(file):
    versions = [bytes([number]) * 50_000 for number in range(60)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda data: storage.write_atomically(file, data), versions))
    assert file.read_bytes() in versions
    assert list(file.parent.iterdir()) == [file]
