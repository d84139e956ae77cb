import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.model import Aim, Cut, Lens, QuaternionSpline, Scene, SceneObject, Spline, Timing
from weldline.model.scene.objects import Rest


@pytest.fixture(scope="session")
def shoot():
    """Two seconds at 25 fps with +Z up: parents, a pivot, a loop, aim, timing, zoom and a cut."""
    t = np.array([0, 0.5, 1.1, 1.5, 2])
    points = np.array([(0, 0, 0), (2, 1, 0), (3, 0, -2), (1, 2, -3), (-1, 1, 0)])
    angles = [(0, 0, 0), (80, 20, 0), (150, -30, 40), (260, 45, 90), (-20, 0, 30)]
    turns = Rotation.from_euler("yxz", angles, degrees=True).as_quat(scalar_first=True)
    path, spin = Spline.through(t, points), QuaternionSpline.through(t, turns)
    zoom = Spline.through([0, 1, 2], np.radians([[60], [20], [45]]))
    lap = Spline.through(0.4 * t, points[[0, 1, 2, 3, 0]] / 4, loop=True)
    tumble = QuaternionSpline.turning([0, 2], (1, 0, 0, 0), [(5, 9, 7)])
    vision = Lens(640, 480, looks="+z")
    objects = (
        SceneObject("Rig", path, spin, kind="empty", rest=Rest(scale=(2, 2, 2))),
        SceneObject("Eye", lap, spin, None, None, zoom, kind="camera", parent="Rig", lens=vision),
        SceneObject("Lamp", lap, parent="Eye", kind="sphere"),
        SceneObject("Door", path, tumble, pivot=(1, 0.5, 0)),
        SceneObject(
            "Wide", path, kind="camera", aim=Aim(point=(0, 9, 0)), timing=Timing("constant")
        ),
    )
    return Scene(objects, fps=25, up="+z", end=2, cuts=(Cut(0, "Eye"), Cut(1.2, "Wide")))


@pytest.fixture
def errors():
    """The worst distance, and angle in degrees, from an object to some 4 by 4 world matrices.

    `world` and `own` are the turns of the world and of the object's own axes that they have had.
    """

    def worst(scene, name, times, matrices, world=None, own=None):
        world, own = (each or Rotation.identity() for each in (world, own))
        position, q = scene.pose(name, times)
        matrices, wanted = np.array(matrices), Rotation.from_quat(q, scalar_first=True)
        if scene[name].lens.looks == "+z":
            wanted = wanted * Rotation.from_euler("x", np.pi)
        axes = matrices[:, :3, :3] / np.linalg.norm(matrices[:, :3, :3], axis=1, keepdims=True)
        angles = ((world * wanted * own).inv() * Rotation.from_matrix(axes)).magnitude()
        apart = np.linalg.norm(world.apply(position.copy()) - matrices[:, :3, 3], axis=1)
        return np.array([apart.max(), np.degrees(angles.max())])

    return worst


@pytest.fixture
def judge(tmp_path):
    """Runs a script of this folder in the Python that has `bpy` and `ufbx`, and gives its JSON."""
    if not (python := os.environ.get("WELDLINE_BPY_PYTHON")):
        pytest.skip("WELDLINE_BPY_PYTHON does not name a Python that has bpy")

    def run(script, *arguments):
        command = [python, Path(__file__).with_name(script), *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr
        return json.loads((tmp_path / "played.json").read_bytes())

    return run
