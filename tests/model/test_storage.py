import errno
import os
import subprocess
import sys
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
