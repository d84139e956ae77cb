from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from weldline.model import (
    Limits,
    QuaternionSpline,
    Smoothness,
    Spline,
    Timing,
    edits,
    find_problems,
)

FASTEST = Timing("limits")


def sizes(vectors):
    return np.linalg.norm(vectors, axis=-1)


def shortest_time(path, speed, acceleration):
    """A forward and a backward pass over squared speed, on a fine grid."""
    t = np.linspace(0, path.times[-1], 300 * len(path))
    velocity, steps = path(t, 1), sizes(np.diff(path(t), axis=0))
    bends = sizes(np.cross(velocity, path(t, 2))) / sizes(velocity) ** 3
    squares = np.minimum(speed**2, acceleration / np.maximum(bends, 1e-12))
    squares[[0, -1]] = 0
    for order in (range(len(t)), range(len(t) - 1, -1, -1)):
        for here, there in pairwise(order):
            push = np.sqrt(max(acceleration**2 - (bends[here] * squares[here]) ** 2, 0))
            squares[there] = min(squares[there], squares[here] + 2 * steps[min(here, there)] * push)
    return (2 * steps / (np.sqrt(squares[:-1]) + np.sqrt(squares[1:]))).sum()


def worst_share(scene, count=20_001):
    motion = scene.motion("Cube", np.linspace(0, scene.stop, count), 3)
    return max(
        sizes((motion.angular if each.turning else motion.linear)[each.order]).max() / each.most
        for each in scene["Cube"].limits.given
    )


def test_a_peak_between_samples_is_found(one, along_x):
    path = Spline.hermite([0, 0.1], along_x(0, 0.1), np.zeros((2, 3)))
    (problem,) = find_problems(one(path, limits=Limits(speed=1.2)))
    assert (problem.kind, problem.time, problem.size) == (
        "speed over limit",
        pytest.approx(0.05, abs=1e-5),
        pytest.approx(1.5),
    )
    assert not find_problems(one(path, limits=Limits(speed=1.5)))


@pytest.mark.parametrize(
    "name", ["speed", "acceleration", "jerk", "turn_rate", "turn_acceleration"]
)
def test_each_limit_is_checked_against_its_true_peak(one, make, name):
    for _ in range(5):
        tracks = (
            Spline.through(make.times(5), make.points(5)),
            QuaternionSpline.through(make.times(4), make.quaternions(4)),
        )
        peak = worst_share(one(*tracks, limits=Limits(**{name: 1})), 100_001)
        problems = find_problems(one(*tracks), limits=Limits(**{name: peak * 0.999}))
        assert problems[0].size == pytest.approx(peak, rel=2e-3)
        assert problems[0].size >= peak * (1 - 1e-7)


def test_a_corner_has_no_bound_on_its_acceleration(one, along_x):
    scene = one(Spline.through(range(3), along_x(0, 1, 4), "linear"), limits=Limits(9, 1e6))
    assert [each.size_text for each in find_problems(scene, Smoothness.C0)] == ["unbounded"]


@pytest.mark.parametrize("count", [2, 4, 12, 100])
def test_it_is_nearly_as_fast_as_can_be_and_within_its_limits(one, make, rng, count):
    for _ in range(2 if count > 20 else 6):
        path = Spline.through(
            make.times(count), 3 * make.points(count), rng.choice(["auto", "natural"])
        )
        speed, acceleration = 10 ** rng.uniform(-1, 1.3, 2)
        scene = one(path, timing=FASTEST, limits=Limits(speed, acceleration))
        assert 0.99 < scene.stop / shortest_time(path, speed, acceleration) <= 1.15
        assert worst_share(scene) <= 1.0001
        assert np.allclose(scene.motion("Cube", [0, scene.stop]).linear[1:], 0)
        assert not find_problems(scene)


def test_a_long_line_under_a_jerk_limit_takes_about_as_long_as_an_s_curve(one, along_x):
    scene = one(Spline.through([0, 1], along_x(0, 20)), timing=FASTEST, limits=Limits(2, 1, 1))
    assert 1 <= scene.stop / (20 / 2 + 2 / 1 + 1 / 1) < 1.1
    assert worst_share(scene) <= 1.0001


def test_any_motion_keeps_any_limits_with_continuous_acceleration(make, rng):
    for _ in range(40):
        scene = make.scene()
        tracks = scene["Cube"].tracks.values()
        chosen = {name: 10 ** rng.uniform(-0.5, 1) for name in vars(Limits()) if rng.random() < 0.5}
        scene = edits.set_limits(scene, "Cube", **chosen or {"speed": 1})
        scene = edits.set_timing(scene, "Cube", pace="limits", reverse=rng.random() < 0.3)
        assert worst_share(scene, 5001) <= 1.001
        if not any(track.holds.any() or track.loop for track in tracks):
            assert not find_problems(scene)


def test_it_stops_at_corners_and_curvature_jumps_until_they_are_repaired(one, ten_points):
    scene = one(Spline.bezier(ten_points), timing=FASTEST, limits=Limits(2, 3))
    at_welds = scene.played("Cube").scene_times(np.array([1.0, 2.0]))
    assert not scene.motion("Cube", at_welds).linear[1].any()
    assert scene.played("Cube").warp.corners.tolist() == [1, 2]
    repaired = edits.repair(scene)
    assert not len(repaired.played("Cube").warp.corners)
    assert repaired.stop < scene.stop


def test_a_mere_change_of_pace_is_no_stop(one, along_x):
    scene = one(
        Spline.through(range(3), along_x(0, 1, 10), "linear"), timing=FASTEST, limits=Limits(2, 1)
    )
    assert scene.stop < 1.15 * (10 / 2 + 2 / 1)


def test_a_hold_and_a_pause_keep_their_lengths(one, along_x):
    path = Spline.through([0, 1, 3, 4], along_x(0, 1, 1, 4))
    plain = one(path, timing=FASTEST, limits=Limits(5, 9))
    assert np.diff(plain.played("Cube").scene_times(path.times))[1] == pytest.approx(2)
    paused = one(path, timing=replace(FASTEST, pauses=[(1, 3)]), limits=Limits(5, 9))
    assert paused.stop == pytest.approx(plain.stop + 3)


def test_a_turn_on_the_spot_is_timed_by_its_own_limits(one):
    spin = QuaternionSpline.turning([0, 1], (1, 0, 0, 0), [(0, 4 * np.pi, 0)])
    scene = one(None, spin, timing=FASTEST, limits=Limits(turn_rate=2, turn_acceleration=1))
    assert 1 <= scene.stop / (4 * np.pi / 2 + 2) < 1.15
