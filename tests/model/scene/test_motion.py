"""World poses against 4 by 4 matrices, and their rates against sampled ones."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.model import QuaternionSpline, Rest, Scene, SceneObject, Spline


@pytest.fixture
def family(make):
    """Three generations that move, turn and stretch about pivots, and one that rests."""
    times, members = [0, 1, 3, 4], []
    for name, parent in (("C", "B"), ("A", None), ("B", "Still")):
        position = Spline.through(times, make.points(4))
        rotation = QuaternionSpline.through(times, make.quaternions(4))
        scale = Spline.through(times, 1 + 0.2 * make.points(4))
        pivot = make.points(1)[0]
        members.append(SceneObject(name, position, rotation, scale, parent=parent, pivot=pivot))
    rest = Rest((1, 2, 3), (1, 2, 3, 4), (2, 1, -1))
    return Scene((*members, SceneObject("Still", parent="A", rest=rest)))


def transform(scene, name, time):
    """The matrix, and the orthogonal part that its parents' turns and mirrors leave it with."""
    if name is None:
        return np.eye(4), np.eye(3), np.eye(3)
    each, local = scene[name], np.eye(4)
    turned = Rotation.from_quat(each.value("rotation", time).copy(), scalar_first=True).as_matrix()
    local[:3, :3] = turned @ np.diag(each.value("scale", time))
    local[:3, 3] = each.value("position", time) + each.pivot - local[:3, :3] @ each.pivot
    above, _, axes = transform(scene, each.parent, time)
    return above @ local, axes @ turned, axes @ turned * np.sign(each.value("scale", time))


@pytest.mark.parametrize("name", ["A", "Still", "B", "C"])
def test_poses_and_frames_are_products_of_matrices(family, measure, name):
    point = np.array([0.3, -2, 1])
    for time in (-1, 0.4, 1, 3.7, 9):
        matrix, axes, _ = transform(family, name, time)
        (position, q), frame = family.pose(name, time), family.transform(name, time)
        measure.assert_close(position, matrix[:3, 3])
        expected = Rotation.from_matrix(axes * (np.linalg.det(axes), 1, 1))
        parent = family.transform(family[name].parent, time)
        found = [q, parent.rotation_to_world(family[name].value("rotation", time))]
        assert measure.angles(found, expected.as_quat(scalar_first=True)).max() < 1e-12
        placed = (matrix @ (*point, 1))[:3]
        measure.assert_close(frame.to_world(point), placed)
        measure.assert_close(frame.from_world(placed), point)


@pytest.mark.parametrize("name", ["A", "C"])
@pytest.mark.parametrize(("side", "reach"), [("left", -0.1), ("right", 0.1)])
def test_rates_are_exact_through_parents_and_pivots(family, measure, name, side, reach):
    t = np.array([0.5, 1, 2.2, 3])
    motion = family.motion(name, t, 3, side)
    linear = measure.derivatives(lambda t: family.pose(name, t)[0], t, reach)
    angular = measure.angular(lambda t: family.pose(name, t)[1], t, reach)
    for order in (1, 2, 3):
        measure.assert_close(motion.linear[order], linear[order], 1e-11 * 100**order)
        measure.assert_close(motion.angular[order], angular[order], 1e-11 * 100**order)


def test_a_pivot_stays_where_it_is(yaw, measure):
    spin = QuaternionSpline.through([0, 1], yaw([0, 90]))
    scene = Scene((SceneObject("Door", rotation=spin, pivot=(1, 0, 0)),))
    measure.assert_close(scene.pose("Door", 1)[0], (1, 0, 1))
    measure.assert_close(scene.transform("Door", 0.3).to_world(np.array([1, 0, 0])), (1, 0, 0))
