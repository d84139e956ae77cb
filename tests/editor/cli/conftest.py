from typing import NamedTuple

import numpy as np
import pytest

from weldline.editor.cli import main
from weldline.model import QuaternionSpline, Rest, Scene, SceneObject, Spline, save


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def scene(tmp_path, monkeypatch):
    """Saved as move.weld in the working folder. Only the ball's motion is rough."""
    path = Spline.through([0, 0.7, 2], [(0, 0, 0), (1, 2, 0), (3, 0, 1)])
    spin = QuaternionSpline.turning([0, 2], (1, 0, 0, 0), [(0, 4 * np.pi, 0)])
    corners = Spline.through([0, 1, 1.5, 2], [(0, 0, 0), (1, 0, 0), (3, 0, 0), (3, 4, 0)], "linear")
    scene = Scene(
        (
            SceneObject("Arm", kind="empty", rest=Rest((1, 2, 3), (1, 1, 0, 0))),
            SceneObject("Cube", path, spin, parent="Arm"),
            SceneObject("Bäll", corners),
        )
    )
    monkeypatch.chdir(tmp_path)
    save(scene, "move.weld")
    return scene


@pytest.fixture
def weldline(scene, capsys):
    def run(line):
        try:
            status = main(line.split())
        except SystemExit as stop:
            status = stop.code
        return Result(status, *capsys.readouterr())

    return run
