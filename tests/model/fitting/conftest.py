import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.model import QuaternionSpline, Scene, SceneObject, Spline, find_problems


@pytest.fixture
def jolts():
    """A fit's problems, but for those of the motion it follows: its spikes and a late start."""

    def followed(scene, problem):
        first = problem.time == scene.track(problem.track).times[0]
        return problem.type.value == "spike" or (problem.type.value == "dead start" and first)

    return lambda scene: [each for each in find_problems(scene) if not followed(scene, each)]


@pytest.fixture
def recorded():
    """A scene of one object, "Move", from positions and SciPy's rotations."""

    def scene(times, path=None, turns=None, mode="linear", loop=False):
        tracks = {}
        if path is not None:
            tracks["position"] = Spline.through(times, path, mode, loop)
        if turns is not None:
            q = turns.as_quat(scalar_first=True)
            tracks["rotation"] = QuaternionSpline.through(times, q, mode, loop)
        return Scene([SceneObject("Move", **tracks)])

    return scene


@pytest.fixture
def wandering():
    """A seeded smooth move at any times."""

    def move(times, seed=0):
        rng = np.random.default_rng(seed)
        rates, phases = rng.uniform(0.03, 0.25, (2, 6)), rng.uniform(0, 6, (2, 6))
        waves = (np.sin(times[:, None, None] * rates + phases) * 0.05 / rates).sum(axis=1)
        angles = waves[:, 3:] / 2 + np.outer(times, (0.06, 0, 0))
        return 3 * waves[:, :3], Rotation.from_euler("ZYX", angles)

    return move


@pytest.fixture
def strays():
    """The largest distance and angle between a scene's object and some poses, judged by SciPy."""

    def measure(scene, times, path, turns, name="Move"):
        places, q = scene.pose(name, times)
        angles = (Rotation.from_quat(q, scalar_first=True) * turns.inv()).magnitude()
        return np.linalg.norm(places - path, axis=1).max(), angles.max()

    return measure
