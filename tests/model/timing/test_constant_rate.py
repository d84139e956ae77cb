"""Constant speed, eases, pauses, durations and the speed graph, judged from sampled poses."""

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.spatial.transform import Rotation

from weldline.model import (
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
from weldline.model.formats import weld

CONSTANT = Timing("constant")


def speeds(scene, times, step=1e-6):
    ahead, behind = (scene.pose("Cube", np.add(times, each))[0] for each in (step, -step))
    return np.linalg.norm(ahead - behind, axis=-1) / (2 * step)


def test_uneven_legs_are_passed_at_one_speed(one, along_x):
    scene = one(Spline.through([0, 1, 2], along_x(0, 1, 10), "linear"), timing=CONSTANT)
    assert scene.pose("Cube", [0.2, 1, 2])[0][:, 0] == pytest.approx([1, 5, 10])
    assert scene.motion("Cube", [0, 0.2, 1, 2]).linear[1][:, 0] == pytest.approx(5)
    assert not find_problems(scene)


def test_a_lopsided_cubic_is_halfway_at_half_time(one, along_x):
    scene = one(Spline.bezier(along_x(0, 0.1, 0.2, 9)), timing=CONSTANT)
    assert scene.pose("Cube", 0.5)[0][0] == pytest.approx(4.5)


@pytest.mark.parametrize("mode", ["auto", "natural", "rest", "linear", "catmull-rom"])
@pytest.mark.parametrize("flat", [False, True], ids=["in space", "back and forth"])
def test_speed_is_constant_to_a_part_in_ten_thousand(one, make, mode, flat):
    path = Spline.through(make.times(7, 100), make.points(7) * (1, not flat, not flat), mode)
    scene = one(path, timing=CONSTANT)
    pieces = zip(path.times, path.times[1:], strict=False)
    length = sum(
        quad(lambda t: np.linalg.norm(path(t, 1)), *ends, limit=200, epsrel=1e-7)[0]
        for ends in pieces
    )
    sampled = speeds(scene, make.rng.uniform(0.001, 0.999, 400) * scene.stop)
    assert scene.stop == pytest.approx(path.times[-1])
    assert sampled == pytest.approx(length / scene.stop, rel=1e-5)


def test_speed_is_constant_in_the_world_under_an_uneven_scale(make):
    cube = SceneObject(
        "Cube", Spline.through(range(5), make.points(5)), parent="Arm", timing=CONSTANT
    )
    scene = Scene((SceneObject("Arm", rest=Rest(scale=(1, -5, 2))), cube))
    assert np.ptp(speeds(scene, np.linspace(0.1, 3.9, 50))) < 1e-6


def test_each_pose_stays_at_its_place_and_the_rates_are_exact(make, measure, rng):
    for _ in range(25):
        cube = make.scene()["Cube"]
        timing = Timing(
            str(rng.choice(["keys", "constant"])),
            None,
            *rng.uniform(0, 0.5, 2),
            rng.random() < 0.5,
            [(0.4, 0.7)],
            [(0, 1), (0.4, 3), (1, 0.5)],
        )
        scene = Scene((SceneObject("Cube", cube.position, cube.rotation, timing=timing),))
        played = scene.played("Cube")
        assert weld.decode(weld.encode(scene)) == scene
        own = rng.uniform(0, played.authored.span[1], 20)
        position, q = scene.pose("Cube", played.scene_times(own))
        assert np.allclose(position, cube.position(own), atol=1e-7)
        # Just before and after a hold, a turn gives way so as to stay smooth.
        blends = played.clocks["rotation"].blends if "rotation" in played.clocks else None
        exact = ~blends.cover(played.scene_times(own), "right") if blends else slice(None)
        assert measure.angles(q, cube.rotation(own))[exact].max() < 1e-5
        t, step = rng.uniform(0.01, scene.stop - 0.01, 40), 1e-6
        at, ahead, behind = (scene.motion("Cube", t + each, 3) for each in (0, step, -step))
        for order in (1, 2, 3):
            sampled = (ahead.linear[order - 1] - behind.linear[order - 1]) / (2 * step)
            assert np.allclose(at.linear[order], sampled, rtol=1e-3, atol=1e-3)


def test_a_hold_keeps_its_length(one, along_x):
    path = Spline.through([0, 1, 3, 4], along_x(0, 1, 1, 4))
    scene = one(path, timing=Timing("constant", duration=10))
    assert scene.pose("Cube", [1, 2, 3, 4, 7])[0][:, 0] == pytest.approx([0.5, 1, 1, 1, 2.5])


def test_a_turn_within_a_hold_plays_as_it_was_keyed(one, along_x, yaw, measure):
    path = Spline.through([0, 1, 3, 4], along_x(0, 1, 1, 4))
    spin, t = QuaternionSpline.through([1, 3], yaw([0, 90])), np.linspace(0, 2, 9)
    scene = one(path, spin, timing=Timing("constant", duration=10))
    assert measure.angles(scene.pose("Cube", 2 + t)[1], spin(1 + t)).max() < 1e-7


def test_eases_start_and_end_at_rest_and_are_c2(one, make):
    scene = one(Spline.through(range(5), make.points(5)), timing=Timing("constant", None, 1, 0.5))
    assert np.allclose(scene.motion("Cube", [0, 4]).linear[1:], 0)
    assert np.ptp(speeds(scene, np.linspace(1.01, 3.49, 30))) < 1e-6
    assert scene.stop == 4
    assert all(each.kind == "spike" for each in find_problems(scene))


def test_eases_that_are_too_long_share_the_time(one, along_x):
    scene = one(Spline.through([0, 1], along_x(0, 1)), timing=Timing(ease_in=5, ease_out=5))
    assert (scene.stop, scene.pose("Cube", 0.5)[0][0]) == pytest.approx((1, 0.5))


def test_duration_reverse_and_switching_off(one, make):
    path, t = Spline.through(range(5), make.points(5)), np.linspace(0, 4, 21)
    slow = edits.set_timing(one(path), "Cube", duration=10, reverse=True)
    assert slow["Cube"].position is path
    assert slow.duration == 10
    assert np.allclose(slow.pose("Cube", 10 - 2.5 * t)[0], path(t))
    assert np.array_equal(edits.set_timing(slow, "Cube", enabled=False).pose("Cube", t)[0], path(t))


def test_a_pause_is_still_and_smooth_and_stays_at_its_place(one, make):
    path = Spline.through(range(5), make.points(5))
    scene = edits.add_pause(one(path), "Cube", 1.5, 2.0)
    t = np.linspace(0, scene.stop, 6501)
    still = t[~scene.motion("Cube", t).linear[1].any(axis=1)]
    assert np.ptp(still) == pytest.approx(2.0, abs=0.003)
    assert np.allclose(scene.pose("Cube", still)[0], path(1.5))
    assert not find_problems(scene)


def test_timing_stays_true_as_the_path_is_edited(one, make):
    scene = one(Spline.through(range(5), make.points(5)), timing=CONSTANT)
    scene = edits.move_by(scene, "Cube", 1.3, np.array([0, 3, 0]))
    assert len(scene["Cube"].position) == 6
    assert np.ptp(speeds(scene, np.linspace(0.1, 3.9, 50))) < 1e-6


def test_a_loop_stays_a_smooth_loop(one, make):
    scene = one(
        Spline.through(make.times(6), make.points(6, loop=True), loop=True), timing=CONSTANT
    )
    t = np.linspace(0, 1, 9)
    assert np.allclose(scene.pose("Cube", t + 2 * scene.stop)[0], scene.pose("Cube", t)[0])
    assert all(each.kind == "spike" for each in find_problems(scene))


def test_with_no_path_the_turn_rate_is_constant(one, yaw):
    scene = one(None, QuaternionSpline.through([0, 1, 2], yaw([0, 10, 100])), timing=CONSTANT)
    turned = Rotation.from_quat(scene.pose("Cube", [0.5, 1])[1], scalar_first=True)
    assert np.degrees(turned.magnitude()) == pytest.approx([25, 50])


@pytest.mark.parametrize("reverse", [False, True])
def test_a_point_of_the_speed_graph_takes_the_speed_it_is_given(one, make, reverse):
    scene = one(Spline.through(range(5), make.points(5)), timing=Timing(reverse=reverse))
    scene = edits.add_speed_point(scene, "Cube", 1.0)
    wanted = 1.4 * speeds(scene, 1.0)
    scene = edits.move_speed_point(scene, "Cube", 1, 1.5, wanted)
    assert edits.speed_points(scene, "Cube")[1] == pytest.approx([1.5, wanted], rel=1e-5)
    assert speeds(scene, 1.5) == pytest.approx(wanted, rel=1e-5)
    assert scene.stop == 4
    assert all(each.kind == "spike" for each in find_problems(scene))
    assert not edits.delete_speed_point(scene, "Cube", 1)["Cube"].timing.speeds


def test_jolts_are_listed_at_the_times_when_they_play(one, ten_points):
    scene = one(Spline.bezier(ten_points), timing=Timing(duration=6))
    assert [(each.time, each.key, each.size) for each in find_problems(scene)] == [
        (pytest.approx(4), 2, pytest.approx(972**0.5 / 4)),
        (pytest.approx(2), 1, pytest.approx(612**0.5 / 4)),
    ]
    assert not find_problems(edits.repair(scene))
    assert len(find_problems(edits.mark_intended(scene, TrackId("Cube", "position"), [1]))) == 1
