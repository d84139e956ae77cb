"""The quickest flight through waypoints."""

import numpy as np
import pytest

from weldline.model import (
    Aim,
    Limits,
    QuaternionSpline,
    Scene,
    SceneObject,
    Spline,
    WeldlineError,
    edits,
    find_problems,
    load,
    save,
)
from weldline.model.analysis.problem_search import find_excesses

LIMITS = Limits(1, 2, 10)


def through(points, start=0.0, limits=LIMITS, **settings):
    path = Spline.through(start + np.arange(len(points)), points)
    return Scene((SceneObject("Drone", path, limits=limits, **settings),), up="+z")


def test_the_public_waypoints_take_at_most_10_6_seconds(samples):
    points = np.loadtxt(samples / "drone_csv/uav_trajectories_waypoints1.csv", delimiter=",")
    flown = edits.choose_times(through(points), "Drone")
    assert flown.duration <= 10.6
    assert not find_problems(flown)


# What Retime to Limits of release 0.1.0 takes for these waypoints, by the side of their cube.
RELEASE_SECONDS = {
    1: [10.432, 11.528, 13.016],
    2: [15.221, 16.53, 20.016],
    4: [26.483, 28.586, 35.216],
}


@pytest.mark.parametrize(("size", "share"), [(1, 0.85), (2, 0.90), (4, 0.96)])
def test_random_waypoints_are_quicker_than_along_their_own_path(size, share):
    scenes = map(through, np.random.default_rng(1).uniform(0, size, (3, 10, 3)))
    chosen = [edits.choose_times(each, "Drone").duration for each in scenes]
    assert np.median(np.divide(chosen, RELEASE_SECONDS[size])) <= share


@pytest.mark.parametrize(
    "limits", [LIMITS, Limits(speed=2), Limits(acceleration=3), Limits(jerk=5)]
)
@pytest.mark.parametrize(("count", "size"), [(2, 5), (7, 0.01), (12, 100), (30, 3)])
def test_it_passes_the_waypoints_within_limits_and_fits_a_crazyflie(count, size, limits, tmp_path):
    points = np.random.default_rng(count).uniform(0, size, (count, 3))
    flown = edits.choose_times(through(points, 1.0, limits), "Drone")
    path = flown["Drone"].position
    assert [each for each in path.values.tolist() if each in points.tolist()] == points.tolist()
    times = np.linspace(0, flown.stop, 20001)
    shares = [np.linalg.norm(path(times, x.order), axis=1).max() / x.most for x in limits.given]
    assert 0.98 < max(shares) <= 1
    save(flown, tmp_path / "plan.crazyflie")
    again = load(tmp_path / "plan.crazyflie").lead.position
    assert len(again) <= 32
    assert np.abs(again(times) - path(times)).max() < 1e-9 * max(size, 1)


def test_a_hold_stays_and_other_keys_move_with_their_waypoints():
    points = [(0, 0, 0), (1, 0, 0), (1, 0, 0), (1, 1, 0), (0, 2, 1)]
    turn = QuaternionSpline.turning([0, 3], (1, 0, 0, 0), [(0, 0, 3)], "rest")
    scene = through(points, limits=Limits(1, 2, turn_rate=0.5), rotation=turn)
    flown = edits.choose_times(scene, "Drone")
    path = flown["Drone"].position
    assert path.durations[~path.chords.any(axis=1)] == pytest.approx([1])
    assert path(flown["Drone"].rotation.times[1]) == pytest.approx(points[3])
    assert not find_excesses(flown, None, Limits())


def test_limits_hold_in_the_world_under_a_scaled_parent_and_with_an_aim():
    scene = through(np.random.default_rng(0).uniform(0, 1, (5, 3)), aim=Aim(point=(5, 5, 0)))
    scene = scene.with_object(SceneObject("Room").with_rest("scale", (3, 1, 2)))
    flown = edits.choose_times(scene.with_settings("Drone", parent="Room"), "Drone")
    assert not find_excesses(flown, None, Limits())
    assert find_excesses(edits.stretch_scene(flown, 0.98), None, Limits())


def test_a_piece_is_kept_for_waiting_while_a_follower_arrives():
    scene = through(np.random.default_rng(0).uniform(0, 4, (28, 3)))
    scene = edits.follow(scene.with_object(SceneObject("Tail")), "Tail", "Drone", 1)
    assert len(edits.choose_times(scene, "Drone")["Drone"].position.durations) == 30


def test_it_needs_a_limit_and_a_path():
    with pytest.raises(WeldlineError, match="set a limit"):
        edits.choose_times(through(np.eye(3), limits=Limits()), "Drone")
    with pytest.raises(WeldlineError, match="no path"):
        edits.choose_times(through(np.ones((3, 3))), "Drone")


def test_an_aim_along_the_chosen_path_has_no_jolts():
    points = np.random.default_rng(4).uniform(0, 3, (7, 3)) * (1, 1, 0.2)
    flown = edits.choose_times(through(points, aim=Aim()), "Drone")
    assert [each for each in find_problems(flown) if not each.may_be_meant] == []
    assert flown.duration < 1.02 * edits.choose_times(through(points), "Drone").duration
