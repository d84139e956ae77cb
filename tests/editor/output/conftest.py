import numpy as np
import pytest

from weldline.editor.cli import main
from weldline.model import Rest, Scene, SceneObject, Spline, save


@pytest.fixture
def loop():
    """A cube that circles in 2 s."""
    points = [(2, 0, 0), (0, 2, 0), (-2, 0, 0), (0, -2, 0), (2, 0, 0)]
    return Scene((SceneObject("Cube", Spline.through(np.linspace(0, 2, 5), points, loop=True)),))


@pytest.fixture
def filmed():
    """A cube that crosses in front of one camera in 1 s, and behind the other."""
    square = Rest(position=(0, 0, 5.5), field_of_view=(np.pi / 2,))
    return Scene(
        (
            SceneObject("Cube", Spline.through([0, 1], [(-2, 0, 0), (2, 0, 0)], "linear")),
            SceneObject("Front", kind="camera", rest=square),
            SceneObject("Away", kind="camera", rest=Rest(position=(0, 0, -5))),
        )
    )


@pytest.fixture
def weldline(qapp, loop, filmed, tmp_path, monkeypatch, capsys):
    """Runs a command beside loop.weld and filmed.weld. Returns its status and its messages."""
    monkeypatch.chdir(tmp_path)
    save(loop, "loop.weld")
    save(filmed, "filmed.weld")

    def run(line):
        try:
            status = main(line.split())
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        assert not out
        return status, err

    return run
