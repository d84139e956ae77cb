import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.model import WeldlineError, euler, quaternion


@pytest.fixture
def turned(rng):
    """Random rotations, with those at which formulas break: none, tiny and half way round."""
    awkward = Rotation.from_rotvec(np.outer([0, 1e-9, np.pi - 1e-9, np.pi], (0.6, 0, -0.8)))
    return Rotation.concatenate([Rotation.random(50, random_state=rng), awkward])


def numbers_of(rotation):
    return rotation.as_quat(scalar_first=True)


def test_products_compose_as_matrices_do(turned, measure):
    product = quaternion.multiply(numbers_of(turned), numbers_of(turned[::-1]))
    measure.assert_close(
        quaternion.to_matrix(product), turned.as_matrix() @ turned[::-1].as_matrix()
    )


def test_the_product_norm_and_inverse_of_any_quaternions(rng, measure):
    a, b = rng.normal(size=(2, 4))
    expected = [
        a[0] * b[0] - a[1:] @ b[1:],
        *(a[0] * b[1:] + b[0] * a[1:] + np.cross(a[1:], b[1:])),
    ]
    measure.assert_close(quaternion.multiply(a, b), expected)
    measure.assert_close(quaternion.norm(expected), np.linalg.norm(a) * np.linalg.norm(b))
    measure.assert_close(quaternion.multiply(a, quaternion.inverse(a)), (1, 0, 0, 0))


def test_quarter_turns_about_x_and_y(measure):
    x, y = quaternion.from_axis_angle(np.eye(3)[:2], np.pi / 2)
    measure.assert_close(quaternion.multiply(x, y), [0.5] * 4)


def test_turning_points(turned, make, measure):
    points = make.points(len(turned))
    measure.assert_close(quaternion.rotate(numbers_of(turned), points), turned.apply(points))


def test_conversions_both_ways(turned, measure):
    q = numbers_of(turned)
    for sign in (1, -1):
        axes, angles = quaternion.to_axis_angle(sign * q)
        measure.assert_close(angles, turned.magnitude())
        measure.assert_close(quaternion.to_turn(sign * q)[:-1], turned.as_rotvec()[:-1])
        assert measure.angles(quaternion.from_axis_angle(axes, angles), q).max() < 1e-12
    assert measure.angles(quaternion.from_turn(turned.as_rotvec()), q).max() < 1e-12
    assert measure.angles(quaternion.from_matrix(turned.as_matrix()), q).max() < 1e-12


def test_a_drifted_matrix_gives_the_nearest_rotation(turned, rng, measure):
    drifted = turned.as_matrix() + 0.02 * rng.normal(size=(len(turned), 3, 3))
    left, _, right = np.linalg.svd(drifted)
    measure.assert_close(quaternion.to_matrix(quaternion.from_matrix(drifted)), left @ right)


def test_aligning_takes_the_least_turn(make, measure):
    a, b = make.points(2)
    for target in (b, 2 * a, -a):
        q = quaternion.aligning(a, target)
        arrived = quaternion.rotate(q, a) / np.linalg.norm(a)
        measure.assert_close(arrived, target / np.linalg.norm(target))
        angle = np.arctan2(np.linalg.norm(np.cross(a, target)), a @ target)
        measure.assert_close(measure.angles(q, (1, 0, 0, 0)), angle)


@pytest.mark.parametrize("order", euler.ORDERS)
def test_euler_angles(turned, measure, order):
    q, angles = numbers_of(turned[:50]), turned[:50].as_euler(order.upper())
    measure.assert_close(euler.to_euler(q, order), angles)
    assert measure.angles(euler.from_euler(angles, order), q).max() < 1e-12


@pytest.mark.parametrize("order", euler.ORDERS)
@pytest.mark.parametrize("middle", [90, -90, 90 - 1e-7])
def test_gimbal_lock_loses_no_orientation(measure, order, middle):
    q = numbers_of(Rotation.from_euler(order.upper(), (25, middle, 40), degrees=True))
    assert measure.angles(euler.from_euler(euler.to_euler(q, order), order), q) < 1e-9


@pytest.mark.parametrize("order", euler.ORDERS)
def test_euler_angles_count_on_through_whole_turns(measure, order):
    angles = np.linspace((0.1, 0.2, 0.3), (7, 13, -9), 200)
    q = numbers_of(Rotation.from_euler(order.upper(), angles))
    measure.assert_close(euler.continuous_euler(q, order), angles)
    measure.assert_close(euler.nearest_euler(q[-1], angles[-5], order), angles[-1])


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: quaternion.normalise((0, 0, 0, 0)), "zero quaternion"),
        (lambda: quaternion.normalise((1, 0, 0)), "four numbers"),
        (lambda: quaternion.inverse((0, 0, 0, 0)), "zero quaternion"),
        (lambda: quaternion.from_axis_angle((0, 0, 0), 1), "axis"),
        (lambda: euler.from_euler((0, 0, 0), "xyx"), "one of xyz"),
    ],
)
def test_bad_input_is_named(attempt, cause):
    with pytest.raises(WeldlineError, match=cause):
        attempt()
