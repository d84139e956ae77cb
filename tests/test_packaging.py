"""The ways to get Weldline: a wheel, and a clone that is not installed."""

import os
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[1]
LAYERS = ("editor", "model", "render", "resources")

pytestmark = pytest.mark.skipif(not (CHECKOUT / ".git").exists(), reason="needs a git checkout")


def project_files(*folders):
    """What git tracks, or would once it is added."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", *folders]
    listing = subprocess.check_output(command, cwd=CHECKOUT, encoding="utf-8")
    return {name for name in listing.split("\0") if (CHECKOUT / name).is_file()}


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A copy with no build leftovers, in a folder whose name cannot be imported."""
    folder = tmp_path_factory.mktemp("packaging") / "my clone-2.0"
    for name in project_files():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, folder / name)
    return folder


@pytest.fixture(scope="module")
def wheel_files(clone, tmp_path_factory):
    output = tmp_path_factory.mktemp("wheel")
    build = "import sys; from setuptools import build_meta; build_meta.build_wheel(sys.argv[1])"
    subprocess.run([sys.executable, "-I", "-c", build, output], cwd=clone, check=True)
    (wheel,) = output.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        return {name for name in archive.namelist() if ".dist-info/" not in name}


def run_main(clone, *arguments, import_path):
    # -S leaves out site-packages, and with it the editable install of this checkout.
    return subprocess.run(
        [sys.executable, "-S", clone / "main.py", *arguments],
        cwd=clone.parent,
        env=os.environ | {"PYTHONPATH": import_path},
        capture_output=True,
        text=True,
        timeout=60,
    )


def test_wheel_holds_exactly_the_source_files(wheel_files):
    assert wheel_files == {f"weldline/{name}" for name in project_files(*LAYERS)}


def test_wheel_installs_one_import_name(wheel_files):
    assert {name.split("/")[0] for name in wheel_files} == {"weldline"}


def test_main_runs_in_a_clone_that_is_not_installed(clone):
    result = run_main(clone, "--help", import_path=sysconfig.get_path("platlib"))
    assert (result.returncode, result.stderr) == (0, "")
    assert "usage: weldline" in result.stdout


def test_main_passes_on_the_exit_status(clone):
    result = run_main(clone, "info", "absent.weld", import_path=sysconfig.get_path("platlib"))
    assert result.returncode == 2
    assert "absent.weld" in result.stderr


def test_main_gives_the_remedy_when_dependencies_are_missing(clone):
    result = run_main(clone, import_path="")
    assert result.returncode == 2
    (message,) = result.stderr.splitlines()
    assert "is missing" in message
    assert "pip install ." in message
