"""Scripts and the commands that draw nothing never load Qt or OpenGL."""

import subprocess
import sys

from weldline.editor.cli.dispatch import COMMANDS

LINES = [
    "info a.weld",
    "sample a.weld --fps 1",
    "check a.weld",
    "smooth a.weld b.weld",
    "clear a.weld b.weld",
    "retime a.weld b.weld --scale 2",
    "fit a.weld b.weld",
    "convert a.weld b.glb",
]
SCRIPT = """
import sys
from pathlib import Path
from weldline.editor.cli import main
from weldline.model import QuaternionSpline, Scene, SceneObject, Spline, save

def record(name):
    Path(name).write_text(" ".join({name.partition(".")[0] for name in sys.modules}))

path = Spline.through([0, 1, 3], [(0, 0, 0), (1, 2, 0), (3, 0, 1)])
spin = QuaternionSpline.turning([0, 3], (1, 0, 0, 0), [(0, 9, 0)])
save(Scene([SceneObject("Cube", path, spin)]), "a.weld")
record("after a script")
assert [main(line.split()) for line in sys.argv[1:]] == [0] * len(sys.argv[1:])
record("after the commands")
"""


def test_the_model_and_the_commands_load_nothing_heavy(tmp_path):
    assert {line.split()[0] for line in LINES} == set(COMMANDS) - {"render", "plot"}
    subprocess.run([sys.executable, "-c", SCRIPT, *LINES], cwd=tmp_path, check=True)
    by_script, by_commands = (
        set((tmp_path / f"after {name}").read_text().split())
        for name in ("a script", "the commands")
    )
    assert "numpy" in by_script and "scipy" not in by_script
    assert not by_commands & {"PySide6", "shiboken6", "pyqtgraph", "OpenGL"}


def test_the_window_loads_no_reader_of_meshes_or_tables_until_it_needs_one():
    script = "import sys, weldline.editor.application; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    readers = {f"weldline.model.formats.{each}" for each in ("assets", "tables.reader")}
    assert "pyqtgraph" in loaded and not loaded & {"scipy", "PIL", *readers}
