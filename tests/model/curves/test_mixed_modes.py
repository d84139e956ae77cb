"""Each weld keeps its mode's promise beside any neighbour that allows it."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from weldline.model import QuaternionSpline, Spline, continuity


def assert_sound(track, measure):
    times = np.concatenate([track.times, measure.grid(track, 3).ravel(), [-7.0, 1e3]])
    for order in range(4):
        assert np.isfinite(track(times, order)).all()
    assert track.distance(track(track.times), track.values).max() < 1e-12
    measure.assert_promises_kept(track)
    assert (continuity(track).classes >= measure.promises(track)).all()


@pytest.mark.parametrize("unevenness", [3, 100])
def test_random_paths(make, measure, unevenness):
    for _ in range(250):
        assert_sound(make.mixed_path(unevenness=unevenness), measure)


@pytest.mark.parametrize("unevenness", [3, 100])
def test_random_rotations(make, measure, unevenness):
    for _ in range(50):
        assert_sound(make.mixed_rotation(unevenness=unevenness), measure)


@pytest.mark.parametrize("loop", [False, True])
def test_every_pair_of_weld_modes(make, measure, loop):
    for first, second in product(Spline.MODES, repeat=2):
        modes = [first, second, first][: 2 + loop]
        points = make.points(len(modes), loop)
        assert_sound(Spline.through(make.times(len(modes)), points, modes, loop), measure)


@pytest.mark.parametrize("kind", [Spline, QuaternionSpline])
def test_equal_keys_stand_still_in_every_mode(kind):
    for mode, count in product(kind.MODES, (1, 2, 4)):
        track = kind.through(range(count), [(0.5, 0.5, 0.5, 0.5)] * count, mode, loop=count > 2)
        assert np.allclose(track(np.linspace(-1, 4, 23)), 0.5, rtol=0, atol=1e-15)


@pytest.mark.parametrize("mode", ["auto", "c1", "c2", "natural", "min-jerk", "catmull-rom", "rest"])
def test_smooth_welds_take_their_velocity_from_a_straight_segment(make, mode):
    points = make.points(4)
    path = replace(Spline.through([0, 1, 3, 4], points, mode), straight=[False, True, False, False])
    assert np.allclose(path(1.5), 0.75 * points[1] + 0.25 * points[2])
    assert np.allclose([path(1, 1, "left"), path(3, 1, "right")], (points[2] - points[1]) / 2)


def test_a_step_holds_until_its_next_weld():
    path = Spline.through([0, 1, 2], [0, 5, 7], "step")
    assert path([0, 0.999, 1, 1.5, 2, 9]).tolist() == [0, 0, 5, 5, 7, 7]
    assert path([1, 2], side="left").tolist() == [0, 5]


def test_rest_has_no_velocity_or_acceleration(make, measure):
    path = Spline.through(make.times(3), make.points(3), ["natural", "rest", "auto"])
    _, before, after = measure.sides(path)
    assert np.allclose([before[1:3], after[1:3]], 0, atol=1e-8)
