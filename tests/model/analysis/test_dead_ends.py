"""Starts and stops in motion, as problems, under limits, and after a repair."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from weldline.model import (
    Aim,
    Limits,
    QuaternionSpline,
    Rest,
    Scene,
    SceneObject,
    Spline,
    Timing,
    TrackId,
    edits,
    find_problems,
)
from weldline.model.analysis.problem_search import count_repaired, repairable
from weldline.model.edits import presets

PATH = TrackId("A", "position")
DASH = Spline.through([0, 1], [(0, 0, 0), (5, 0, 0)], "linear")
SPIN = QuaternionSpline.turning([0, 1], (1, 0, 0, 0), [(0, 2, 0)], "linear")
BENDS = [(0, 0, 0), (3, 0, 1), (4, 1, 4), (8, 0, 5)]


def alone(*tracks, end=None, **layers):
    return Scene((SceneObject("A", *tracks, **layers),), end=end)


def rows(scene, **options):
    return [(p.track.name, p.title, p.time, p.size) for p in find_problems(scene, **options)]


def test_only_the_scenes_own_first_and_last_moment_may_be_in_motion():
    assert not rows(alone(DASH))
    assert rows(alone(DASH, end=3)) == [("A", "dead stop", 1, 5)]
    assert rows(alone(replace(DASH, times=[2, 3]))) == [("A", "dead start", 2, 5)]


def test_a_hold_stops_as_dead_as_the_last_key_does():
    held = Spline.through([0, 1, 3], [(0, 0, 0), (5, 0, 0), (5, 0, 0)], "linear")
    assert rows(alone(held)) == rows(alone(DASH, end=3))


def test_an_end_that_is_still_braking_is_a_jump_of_acceleration():
    cubic = Spline.hermite([0, 1], DASH.values, np.zeros((2, 3)))
    assert rows(alone(cubic, end=3)) == [("A", "acceleration jump", 1, approx(30))]


def test_what_a_set_duration_cuts_off_is_not_judged():
    corner = Spline.through(range(3), [(0, 0, 0), (1, 0, 0), (1, 9, 0)], "linear")
    assert not rows(alone(corner, end=1), limits=Limits(speed=2))


def test_a_loop_is_judged_in_the_lap_that_plays():
    loop = Spline.through([4, 5, 6], [(0, 0, 0), (1, 0, 0), (0, 0, 0)], "linear", loop=True)
    assert [(each.kind, each.time) for each in find_problems(alone(loop, end=1.5))] == [("kink", 1)]


ZOOM = Spline.through([0, 1], [0.5, 1.0], "linear")
GROWTH = Spline.through([0, 1], [(1, 1, 1), (3, 1, 1)], "linear")
CHILD = SceneObject("B", parent="A", rest=Rest((0, 0, 2)))
STOPS = {
    "a path": ([SceneObject("A", DASH)], "dead stop", 1, 5),
    "a turn": ([SceneObject("A", rotation=SPIN)], "angular dead stop", 1, 2),
    "a zoom": ([SceneObject("A", field_of_view=ZOOM, kind="camera")], "zoom dead stop", 1, 0.5),
    "a scale": ([SceneObject("A", scale=GROWTH)], "scale dead stop", 1, 2),
    "a parent": ([SceneObject("A", rotation=SPIN), CHILD], "angular dead stop", 1, 2),
    "a scaled child": (
        [SceneObject("A", DASH, parent="P"), SceneObject("P", rest=Rest(scale=(3, 3, 3)))],
        *("dead stop", 1, 15),
    ),
    "a duration": ([SceneObject("A", DASH, timing=Timing(duration=2))], "dead stop", 2, 2.5),
    "a reversal": ([SceneObject("A", DASH, timing=Timing(reverse=True))], "dead stop", 1, 5),
    "a constant speed": (
        [SceneObject("A", Spline.through([0, 1], DASH.values, "rest"), timing=Timing("constant"))],
        *("dead stop", 1, 5),
    ),
}


@pytest.mark.parametrize("name", STOPS)
def test_a_dead_stop_is_listed_eased_and_can_be_meant(name):
    objects, title, time, size = STOPS[name]
    scene = Scene(objects, end=3)
    assert rows(scene) == [("A", title, approx(time), approx(size))]
    (problem,) = find_problems(scene)
    assert problem.kind == "dead stop"
    assert not rows(edits.mark_intended(scene, *problem.cause))

    eased = edits.repair(scene)
    assert not rows(eased)
    for obj in scene:
        before, arriving, after = (
            np.hstack(eased.pose(obj.name, time + step)) for step in (-1e-3, 0, 1)
        )
        assert np.abs(arriving - before).max() < 1e-5
        assert after == approx(np.hstack(scene.pose(obj.name, time + 1)))


def test_a_camera_stops_dead_with_its_target_and_is_eased_with_it():
    camera = SceneObject("Camera", rest=Rest((5, 0, 5)), aim=Aim("A"), kind="camera")
    scene = Scene((SceneObject("A", DASH), camera), end=3)
    _, turn = find_problems(scene)
    assert (turn.track, turn.kind, turn.size) == (("Camera", "rotation"), "dead stop", approx(1))
    assert not rows(edits.repair(scene, problems=[turn]))
    assert not rows(edits.mark_intended(scene, *turn.cause))


@pytest.mark.parametrize("timing", [None, Timing("constant")])
@pytest.mark.parametrize("end", ["auto", "rest"])
def test_an_aim_along_a_path_comes_to_rest_with_it(end, timing):
    path = Spline.through([1, 2, 3, 4], BENDS, [end, "auto", "auto", end])
    scene = alone(path, aim=Aim(), timing=timing, end=6)
    assert {"dead start", "dead stop"} <= {each.kind for each in find_problems(scene)}
    eased = edits.repair(scene)
    assert all(1.01 < each.time < 3.99 for each in find_problems(eased))
    assert np.abs(eased.motion("A", [1.001, 3.999]).angular[1]).max() < 1e-4


def test_easing_a_min_jerk_path_leaves_the_aim_along_it_smooth():
    scene = alone(Spline.through([1, 2, 3, 4], BENDS, "min-jerk"), aim=Aim(), end=6)
    eased = edits.repair(scene)
    assert find_problems(scene) and not rows(eased)
    left, right = (eased.motion("A", np.array([2, 3]) + x).angular[2] for x in (-1e-7, 1e-7))
    assert left == approx(right, abs=1e-3)


def test_a_repair_under_timing_counts_what_it_mends_and_leaves_the_path():
    places = [(-2, 1, -1.5), (-0.1, 1.1, -1.2), (1.8, -1.2, -1.7), (-2, 1, -1.5)]
    loop = Spline.through(range(4), places, ["auto", "step", "auto", "auto"], loop=True)
    scene = alone(loop, timing=Timing("constant"), aim=Aim(point=(-0.7, 4.2, 0.6)))
    eased = edits.repair(scene)
    assert eased["A"].position is loop
    assert not any(each.kind.startswith("dead") for each in find_problems(eased))
    assert count_repaired(repairable(scene), repairable(eased)) == 2


@pytest.mark.parametrize("seed", range(12))
def test_sizes_are_those_of_sampled_poses_and_a_repair_leaves_none(random_scene, seed):
    scene = random_scene(seed, jolts=False)
    scene = replace(scene, end=1.5 * scene.stop)
    for each in find_problems(scene):
        if each.kind == "dead stop" and each.track.channel == "position":
            places = scene.pose(each.track.name, each.time + np.array([-1e-5, 0, 1e-5]))[0]
            assert np.linalg.norm(np.diff(places, 2, axis=0)) / 1e-5 == approx(each.size, rel=1e-2)
    assert not any(each.standstill for each in find_problems(edits.repair(scene)))


def test_under_a_limit_a_start_or_end_in_motion_is_over_it():
    gentle = Limits(acceleration=0.1)
    (excess,) = find_problems(alone(DASH), limits=gentle)
    assert (excess.size_text, excess.span, excess.count) == ("unbounded", (0, 1), 2)
    assert not rows(alone(DASH), limits=Limits(speed=6))
    assert not rows(edits.mark_intended(alone(DASH, end=3), PATH, [0, 1]), limits=gentle)
    assert not rows(alone(None, SPIN), limits=gentle)
    assert rows(alone(None, SPIN), limits=Limits(turn_acceleration=9))


def test_a_loop_may_be_in_motion_at_the_ends_but_a_move_that_is_cut_short_may_not():
    roomy = Limits(acceleration=999)
    orbit = presets.orbit(alone(), "A", (0, 0, 0), 1, 5)
    assert not rows(replace(orbit.with_object(CHILD), end=7), limits=roomy)
    eased = Spline.through([0, 1], DASH.values, "rest")
    assert not rows(alone(eased), limits=roomy)
    assert [each.time for each in find_problems(alone(eased, end=0.5), limits=roomy)] == [0.5]


def test_limits_hold_for_the_origin_as_it_swings_round_a_pivot():
    door = alone(None, SPIN, pivot=(2, 0, 0))
    assert [(p.kind, p.size) for p in find_problems(door, limits=Limits(speed=1))] == [
        ("speed over limit", approx(4))
    ]
    assert [p.size for p in find_problems(door, limits=Limits(acceleration=9))] == [np.inf]


def test_an_aim_along_a_loop_is_not_blamed_on_a_rotation_track_that_is_at_rest():
    orbit = presets.orbit(alone(), "A", (0, 0, 0), 1, 5, look="path")
    turn = QuaternionSpline.turning([1, 2], (1, 0, 0, 0), [(0, 1, 0)], "rest")
    scene = orbit.with_track(TrackId("A", "rotation"), turn)
    assert not rows(scene, limits=Limits(turn_acceleration=99))
