from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.model import (
    Aim,
    Limits,
    QuaternionSpline,
    Rest,
    Scene,
    SceneObject,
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
        problems = [each for each in problems if each.limit and np.isfinite(each.size)]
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
            assert all(each.kind == "spike" for each in find_problems(scene))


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


def sampled_share(scene, count=20_001):
    """The worst share of a limit, by differences of sampled poses."""
    times, step = np.linspace(*scene.played("Cube").span, count, retstep=True)
    places, q = scene.pose("Cube", times)
    turned = Rotation.from_quat(q, scalar_first=True)
    moves = {False: np.diff(places, axis=0), True: (turned[1:] * turned[:-1].inv()).as_rotvec()}
    return max(
        sizes(np.diff(moves[x.turning], x.order - 1, axis=0)).max() / step**x.order / x.most
        for x in scene["Cube"].limits.given
    )


WINDING = np.random.default_rng(3).normal(size=(6, 3)) * 2
HELD = Spline.through(range(6), WINDING[[0, 1, 2, 2, 4, 5]])
CORNER = Spline.through(range(3), [(0, 0, 0), (1, 0, 0), (1, 0, 1)], "linear")
UNEVEN = [
    Spline.through(
        [0, 0.23, 0.27, 26.63, 28.58, 36.01],
        [(2, 3, 3), (-3, 1, 2), (-2, 0, 3), (1, -2, -1), (1, -2, 1), (1, 1, 2)],
    ),
    Spline.through(
        [0, 0.14, 27.71, 28.24, 49], [(3, 0, -2), (-3, -1, -2), (3, 0, -2), (0, 0, 2), (-1, 2, 3)]
    ),
    Spline.through([0, 0.001, 1, 1.01, 100, 101], WINDING),
]


@pytest.mark.parametrize("path", [*UNEVEN, HELD])
@pytest.mark.parametrize("limits", [Limits(2, 1), Limits(None, 1), Limits(2, 1, 2)])
def test_unevenly_timed_keys_keep_the_limits_and_pass_the_check(one, path, limits):
    scene = one(path, timing=FASTEST, limits=limits)
    assert sampled_share(scene) <= 1.001
    assert not find_problems(scene)
    assert scene.stop < 45


def test_a_hairpin_is_nearly_as_fast_as_a_stop(one):
    path = Spline.through(range(3), [(0, 0, 0), (1, 0, 0), (0, 1e-3, 0)], "natural")
    assert one(path, timing=FASTEST, limits=Limits(2, 1)).stop < 1.1 * 4


@pytest.mark.parametrize(
    ("path", "aim"),
    [
        (CORNER, Aim()),
        (Spline.through([0, 4.3, 4.7], WINDING[:3], ["rest", "auto", "rest"]), Aim()),
        (Spline.through(range(3), WINDING[:3], "rest"), Aim()),
        (Spline.through(range(4), WINDING[:4], ["rest", "auto", "auto", "rest"]), Aim()),
        (Spline.through(range(3), CORNER.values[[0, 1, 0]], "natural"), Aim()),
        (HELD, Aim(twist="least")),
        (HELD, Aim(point=(0, 0, 0))),
        (Spline.through(range(4), CORNER.values[[0, 1, 1, 2]], "linear"), Aim()),
        (Spline.through(range(2), [(-1, 1, 0), (1, 1, 0)], "linear"), Aim(point=(0, 0, 0))),
    ],
)
@pytest.mark.parametrize("reverse", [False, True])
def test_turn_limits_hold_through_the_blends_of_an_aim(one, path, aim, reverse):
    timing = replace(FASTEST, reverse=reverse)
    scene = one(path, aim=aim, timing=timing, limits=Limits(1, 1, None, 0.7, 1))
    assert sampled_share(scene, 5001) <= 1.001
    assert not [each for each in find_problems(scene) if each.limit]


def test_rounding_does_not_change_the_plan(one, make):
    for points in (make.points(6) for _ in range(5)):
        paths = (Spline.through(range(6), points + 1e-9 * k * np.eye(6, 3)) for k in (0, 1))
        first, second = (one(path, timing=FASTEST, limits=Limits(2, 1)).stop for path in paths)
        assert first == pytest.approx(second, abs=1e-4)


@pytest.mark.parametrize("timing", [FASTEST, Timing("constant", 7, 1, 1, reverse=True)])
def test_keys_at_clock_times_play_as_they_would_at_zero(one, timing):
    near, far = (
        one(Spline.through(start + np.arange(6), WINDING), timing=timing, limits=Limits(2, 1))
        for start in (0, 1.7e9)
    )
    times = np.arange(0, near.stop, 1 / 64)
    assert np.allclose(far.pose("Cube", 1.7e9 + times)[0], near.pose("Cube", times)[0], atol=1e-9)
    assert {each.kind for each in find_problems(far)} == {each.kind for each in find_problems(near)}


def test_a_child_that_only_rides_on_its_parent_does_not_repeat_its_excesses(one):
    scene = edits.add_objects(one(CORNER), SceneObject("Lens", parent="Cube"))
    assert {each.track.name for each in find_problems(scene, limits=Limits(0.5))} == {"Cube"}
    assert "Lens" in {
        x.track.name for x in find_problems(scene, names=["Lens"], limits=Limits(0.5))
    }


@pytest.mark.parametrize("swing", ["turn", "scale", "aim", "aim at a point", "all"])
@pytest.mark.parametrize("limits", [Limits(1), Limits(2, 1), Limits(2, 3, 5)])
def test_limits_hold_for_the_origin_as_it_swings_round_a_pivot(make, yaw, swing, limits):
    path = Spline.through(range(5), make.points(4)[[0, 1, 1, 2, 3]] / 4)
    turn = QuaternionSpline.through([0, 1.5, 4], yaw([0, 170, 300]))
    scale = Spline.through([0, 2.5, 4], [(1, 1, 1), (3, 1, 2), (0.5, 1, 1)])
    layers = {
        "turn": {"rotation": turn},
        "scale": {"scale": scale},
        "aim": {"aim": Aim()},
        "aim at a point": {"aim": Aim(point=(0, 2, 0))},
        "all": {"rotation": turn, "scale": scale, "aim": Aim()},
    }[swing]
    door = SceneObject("Door", path, pivot=(2, 0, 1), parent="Wall", limits=limits, **layers)
    scene = Scene((SceneObject("Wall", rest=Rest(scale=(1, 2, 3))), door))
    scene = edits.set_timing(scene, "Door", pace="limits")
    times, step = np.linspace(0, scene.stop, 20_001, retstep=True)
    places = scene.pose("Door", times)[0]
    shares = [
        np.linalg.norm(np.diff(places, each.order, axis=0), axis=1).max()
        / (step**each.order * each.most)
        for each in limits.given
    ]
    assert 0.9 < max(shares) < 1.001
