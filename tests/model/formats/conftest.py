import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.model import QuaternionSpline, Scene, SceneObject, Spline
from weldline.model.formats import ReadOptions, read


@pytest.fixture
def file_of(tmp_path):
    def written(content, name="move.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return written


@pytest.fixture
def opened(file_of):
    return lambda content, name="move.csv", **options: read(
        file_of(content, name), ReadOptions(**options)
    )


@pytest.fixture
def text_of():
    def joined(table, separator=" "):
        return "".join(separator.join(map(repr, row)) + "\n" for row in np.asarray(table).tolist())

    return joined


@pytest.fixture
def recording():
    """Uneven times from zero, positions and rotations."""
    rng = np.random.default_rng(4)
    times = np.append(0, np.cumsum(rng.uniform(0.04, 0.06, 39))).round(4)
    turns = Rotation.from_rotvec(np.cumsum(rng.normal(0, 0.2, (40, 3)), axis=0))
    return times, rng.normal(size=(40, 3)), turns


@pytest.fixture
def flight():
    path = Spline.through([0, 0.7, 2], [(0, 0, 0), (1, 2, 0), (3, 0, 1)])
    spin = QuaternionSpline.turning([0, 2], (1, 0, 2, 1), [(1, 9, 0)])
    return Scene((SceneObject("Flyer", path, spin, kind="camera"),))


@pytest.fixture
def apart():
    """The largest angle between quaternions (w first) and SciPy's rotations."""
    return lambda q, turns: (
        (Rotation.from_quat(q, scalar_first=True).inv() * turns).magnitude().max()
    )
