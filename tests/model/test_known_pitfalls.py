"""Inputs that animation tools are known to get wrong, with the right answers."""

import numpy as np
import pytest
from pytest import approx

from weldline.model import (
    QuaternionSpline,
    Scene,
    SceneObject,
    Smoothness,
    Spline,
    continuity,
    find_problems,
    load,
    save,
)
from weldline.model.analysis.trace import Trace

UPRIGHT = (1, 0, 0, 0)


def along_x(*places):
    return np.outer(places, (1, 0, 0))


def problems_of(path):
    return [(p.kind, p.time, p.reading[0]) for p in find_problems(Scene((SceneObject("A", path),)))]


def test_a_hold_does_not_wander():
    assert (Spline.through([0, 1, 3, 4], [0, 10, 10, 20])(np.linspace(1, 3, 99)) == 10).all()


def test_a_near_hold_does_not_reverse():
    assert Spline.through(range(4), [0, 10, 10.1, 20])(np.linspace(0, 3, 999), 1).min() >= 0


def test_a_repeated_point_is_a_hold():
    path = Spline.through(range(4), [(0, 0), (1, 0), (1, 0), (2, 1)])
    assert all(np.isfinite(path(np.linspace(0, 3, 31), order)).all() for order in range(4))
    assert (path(np.linspace(1, 2, 9)) == (1, 0)).all()


def test_linear_keys_have_two_velocities_and_a_break():
    path = Spline.through(range(3), along_x(0, 1, 4), "linear")
    assert (path(1, 1, "left")[0], path(1, 1, "right")[0]) == (1, 3)
    assert Trace(Scene([SceneObject("A", path)]).played("A"), 0, 2, 100, 1).linear(
        1
    ).jumps == approx([2])


def test_a_shared_velocity_is_only_c1():
    path = Spline.bezier([(0, 0), (1, 0), (2, 0), (3, 0), (4, 0), (5, 1), (5, 2)])
    assert continuity(path)[1] == Smoothness.C1
    assert continuity(path).acceleration_jumps[1] == approx(6)


def test_a_slight_kink_is_listed():
    end = (1 + np.cos(np.radians(3)), np.sin(np.radians(3)), 0)
    path = Spline.through(range(3), [(0, 0, 0), (1, 0, 0), end], "linear")
    assert problems_of(path) == [("kink", 1, approx(3))]


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_natural_loop_has_no_seam(side):
    path = Spline.through(range(5), [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 0)], "natural", True)
    assert np.allclose(path([0, 4], 1, side), (0, 1.5))
    assert np.allclose(path([0, 4], 2, side), (-3, 0))


def test_both_ends_of_an_open_loop_can_be_seen_and_its_gap_is_listed():
    path = Spline.through([0, 2], along_x(0, 1), loop=True)
    assert [SceneObject("A", path).value("position", t)[0] for t in (0, 2)] == [0, 1]
    assert (path(2, side="left")[0], path(2, side="right")[0]) == (1, 0)
    assert problems_of(path) == [("open loop", 2, approx(1))]


@pytest.mark.parametrize("mode", QuaternionSpline.MODES)
def test_q_then_minus_q_is_no_motion(make, measure, mode):
    q, t = make.quaternions(1)[0], np.linspace(0, 1, 9)
    spin = QuaternionSpline.through([0, 1], [q, -q], mode)
    assert measure.angles(spin(t), q).max() < 1e-14
    assert np.abs(spin(t, 1)).max() < 1e-14


def test_yaw_350_to_10_passes_zero(measure, yaw):
    assert measure.angles(QuaternionSpline.through([0, 1], yaw([350, 10]))(0.5), UPRIGHT) < 1e-12


def test_slerp_is_steady(measure, yaw):
    spin = QuaternionSpline.through([0, 1], yaw([0, 170]), "linear")
    assert measure.angles(spin(0.25), yaw(42.5)) < 1e-12
    assert np.allclose(np.degrees(spin(np.linspace(0, 1, 9), 1)), (0, 170, 0))


@pytest.mark.parametrize("mode", ["squad", "auto"])
def test_uneven_keys_of_a_steady_turn_play_steadily(yaw, mode):
    spin = QuaternionSpline.through([0, 1, 4], yaw([0, 30, 120]), mode)
    assert np.allclose(np.degrees(spin(np.linspace(0, 4, 33), 1)), (0, 30, 0))


def test_a_whole_turn_survives_saving(measure, yaw, tmp_path):
    spin = QuaternionSpline.turning([0, 2], UPRIGHT, [(0, 2 * np.pi, 0)])
    save(Scene((SceneObject("A", rotation=spin),)), tmp_path / "spin.weld")
    assert measure.angles(load(tmp_path / "spin.weld").pose("A", 0.5)[1], yaw(90)) < 1e-12


def test_the_long_way_round(measure, yaw):
    spin = QuaternionSpline.turning([0, 1], UPRIGHT, [(0, np.radians(270), 0)])
    assert measure.angles(spin(0.5), yaw(135)) < 1e-12


def test_equal_keys_among_large_turns_are_still(measure):
    turns = np.radians([(150, 0, 0), (0, 0, 0), (0, 150, 0)])
    spin = QuaternionSpline.turning([0, 1, 5, 6], UPRIGHT, turns)
    assert measure.angles(spin(np.linspace(1, 5, 9)), spin.values[1]).max() < 1e-14
