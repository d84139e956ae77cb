import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.model import QuaternionSpline, Rest, Scene, SceneObject, Spline
from weldline.render.view import View


@pytest.fixture(params=[False, True], ids=["perspective", "orthographic"])
def view(request):
    return View(np.array([1.0, 0.5, -1.0]), 25.0, 0.6, 0.5, orthographic=request.param)


@pytest.fixture
def pinhole():
    """Projects points for a view with +Y up, by the textbook formula and SciPy's rotations."""

    def project(view, points):
        turn = Rotation.from_euler("YXZ", [view.yaw, -view.pitch, view.roll])
        seen = turn.inv().apply(np.subtract(points, view.target)) - (0, 0, view.distance)
        depths = view.distance if view.orthographic else -seen[..., 2:]
        focal_length = view.size[1] / 2 / view.half_height
        return focal_length * seen[..., :2] / depths * (1, -1) + np.divide(view.size, 2)

    return project


@pytest.fixture
def track():
    points = [(-5, 0, 0), (-2, 3, 1), (2, -1, 2), (6, 1, -3)]
    return Spline.through([0, 1, 2, 3], np.array(points, float))


@pytest.fixture
def scene(track):
    """A cube on a path, and a still one apart from it."""
    return Scene((SceneObject("Cube", track), SceneObject("Post", rest=Rest((0, 4, -6)))))


@pytest.fixture
def carried(track):
    """The cube with a pivot, under a stretched parent that turns a quarter about Y in 3 s.

    Also gives a function from points of the path's own space, at some times, to the world.
    """
    quarter = Rotation.from_rotvec([(0, 0, 0), (0, np.pi / 2, 0)]).as_quat(scalar_first=True)
    turning = QuaternionSpline.through([0, 3], quarter, "linear")
    arm = SceneObject("Arm", None, turning, kind="empty", rest=Rest((1, 0, 0), scale=(1, 2, 0.5)))
    cube = SceneObject("Cube", track, parent="Arm", pivot=(0, 0.5, 0))

    def to_world(points, times):
        turns = Rotation.from_rotvec(np.outer(times, (0, np.pi / 6, 0)))
        return turns.apply(np.add(points, cube.pivot) * (1, 2, 0.5)) + np.array([1, 0, 0])

    return Scene((arm, cube)), to_world


@pytest.fixture
def long_scene():
    """A helix of 5,000 welds, smooth but for a step at weld 3,210."""
    angles = np.arange(5000) / 100
    points = np.column_stack([5 * np.cos(angles), angles / 10 - 2.5, 5 * np.sin(angles)])
    modes = ["step" if each == 3210 else "auto" for each in range(5000)]
    return Scene((SceneObject("Cube", Spline.through(angles, points, modes)),))
