"""Names stay text wherever they go, and a command that is cut off ends quietly."""

import csv
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from weldline.model import Scene, SceneObject, Spline, save

NAMES = ("=1+1", '\t@A1",\n-2', "\x1b[2J\x9b\u202e", "*/ \\\n#error <b>&")
MAIN = "import sys, weldline.editor.cli as cli; sys.exit(cli.main())"
INTERRUPT_AN_IMPORT = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(lambda event, about: (event, *about[:1]) == ("import", "numpy")
                 and signal.raise_signal(signal.SIGINT))
"""


@pytest.fixture
def names(scene):
    path = Spline.through([0, 1, 2], [(0, 0, 0), (1, 0, 0), (1, 1, 0)], "linear")
    scene = Scene(tuple(SceneObject(name, path) for name in NAMES))
    save(scene, "names.weld")
    return scene


@pytest.mark.parametrize(
    "line",
    [
        "info",
        "info --json",
        "check",
        "check --json",
        "check --object Cone",
        "smooth out.weld",
        "fit out.weld",
        "retime out.weld --scale 2",
        "convert out.csv",
        "convert out.glb",
    ],
)
def test_no_name_controls_the_terminal(weldline, names, line):
    status, out, err = weldline(re.sub(r"^\w+", r"\g<0> names.weld", line))
    assert (status == 2) == ("Cone" in line), err
    assert (text := (out + err).replace("\n", ""))
    assert text.isprintable()


def test_no_name_is_a_formula(names):
    save(names, "names.csv", names=NAMES)
    with Path("names.csv").open(newline="", encoding="utf-8") as file:
        cells = {row["object"] for row in csv.DictReader(file)}
    assert len(cells) == len(NAMES)
    assert all(cell.isprintable() and cell[0] not in "=+-@ " for cell in cells)


def test_no_name_is_shader_code(names):
    save(names, "names.glsl", names=NAMES[-1:])
    assert not set(Path("names.glsl").read_text()) & set("#\\&")


def test_an_interrupt_during_the_start_is_quiet():
    command = [sys.executable, "-c", INTERRUPT_AN_IMPORT + MAIN, "--version"]
    result = subprocess.run(command, capture_output=True)
    assert (result.returncode, result.stdout, result.stderr) == (130, b"", b"")


@pytest.mark.parametrize(
    ("line", "status"), [("--help", 0), ("info gone.weld", 2), ("convert in.csv out.weld", 0)]
)
def test_the_work_is_done_though_nobody_reads_its_messages(scene, line, status):
    Path("in.csv").write_text("x,y,z\n0,0,0\n")
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as closed:
        command = [sys.executable, "-c", MAIN, *line.split()]
        assert subprocess.run(command, stdout=closed, stderr=closed).returncode == status
    assert Path("out.weld").exists() == ("out.weld" in line)
