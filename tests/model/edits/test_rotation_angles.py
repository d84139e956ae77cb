import numpy as np
import pytest
from pytest import approx
from scipy.spatial.transform import Rotation

from weldline.model import edits, euler

EASED_PEAK = 15 / 8  # times the mean rate, halfway through a quintic from rest to rest


@pytest.fixture
def keyed(scene_of):
    return edits.key_pose(scene_of(), "Cube", 0)


@pytest.mark.parametrize("order", euler.ORDERS)
def test_typed_angles_give_their_orientation_and_read_back(keyed, measure, rng, order):
    for angles in rng.uniform(-1.2, 1.2, (10, 3)):
        scene = edits.set_euler(keyed, "Cube", 2, angles, order)
        expected = Rotation.from_euler(order.upper(), [angles["xyz".index(axis)] for axis in order])
        assert measure.angles(scene.pose("Cube", 2)[1], expected.as_quat(scalar_first=True)) < 1e-12
        assert edits.euler_angles(scene, "Cube", 2, order) == approx(angles)


@pytest.mark.parametrize("order", euler.ORDERS)
@pytest.mark.parametrize("axis", np.eye(3))
@pytest.mark.parametrize("degrees", [350, -720])
def test_a_typed_turn_is_taken_as_typed(keyed, order, axis, degrees):
    turn = axis * np.radians(degrees)
    scene = edits.set_euler(keyed, "Cube", 2, turn, order)
    assert scene["Cube"].rotation(1, 1) == approx(EASED_PEAK * turn / 2, abs=1e-9)
    assert edits.euler_angles(scene, "Cube", 2, order) == approx(turn, abs=1e-9)


def test_a_typed_angle_about_an_axis_is_taken_as_typed(keyed):
    scene = edits.set_axis_angle(keyed, "Cube", 2, (0, 3, 4), 10, angle_before=0)
    assert scene["Cube"].rotation(1, 1) == approx(EASED_PEAK * np.array([0, 3, 4]))
