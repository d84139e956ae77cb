import subprocess
import sys

SCRIPT = """
import sys
import weldline.editor.cli
from weldline.model import QuaternionSpline, Scene, SceneObject, Spline, find_problems

path = Spline.through([0, 1, 3], [(0, 0, 0), (1, 2, 0), (3, 0, 1)])
spin = QuaternionSpline.turning([0, 1], (1, 0, 0, 0), [(0, 9, 0)])
find_problems(Scene([SceneObject("Cube", path, spin)]))
print(*{name.partition(".")[0] for name in sys.modules})
"""


def test_the_model_and_the_commands_load_nothing_heavy():
    result = subprocess.run(
        [sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=True
    )
    loaded = set(result.stdout.split())
    assert "numpy" in loaded
    assert not loaded & {"PySide6", "pyqtgraph", "OpenGL", "scipy"}
