from pathlib import Path

import pytest

from weldline.model import WeldlineError, load
from weldline.model.document.snapshot import Snapshot


@pytest.mark.parametrize("long", [0, 4, 50])
def test_a_snapshot_holds_the_whole_scene(make, tmp_path, monkeypatch, long):
    monkeypatch.setattr("weldline.model.document.snapshot._LONG_TRACK", long)
    for _ in range(10):
        snapshot = Snapshot(make.scene(fewest=1), "Ünï", tmp_path / "a.weld", (1, 2, 3))
        snapshot.write(tmp_path / "work")
        assert Snapshot.read(tmp_path / "work") == snapshot


@pytest.mark.parametrize("name", ["version-1", "release-0.2.0"])
def test_the_files_of_each_release_still_open(name):
    # Never write these again: they stand for the files that people have.
    folder = Path(__file__).parents[1] / "formats" / "weld"
    assert Snapshot.read(folder / f"{name}.recovery").scene == load(folder / f"{name}.weld")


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
