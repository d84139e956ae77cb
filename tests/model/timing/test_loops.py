"""Every loop keeps running through a timing layer, and tracks pass smoothly through holds."""

from dataclasses import replace

import numpy as np
import pytest

from weldline.model import (
    Aim,
    Limits,
    QuaternionSpline,
    Scene,
    Spline,
    Timing,
    edits,
    find_problems,
)

TIMES = np.linspace(0, 9, 541)[1:-1]
SQUARE = [(0, 0, 0), (2, 0, 0), (2, 0, 1), (0, 1, 3), (0, 0, 0)]
TIMINGS = {
    "slower and later": Timing(duration=4.5, start=1.25),
    "eased": Timing(ease_in=0.5, ease_out=0.7),
    "paused and reversed": Timing(pauses=[(0.4, 0.5)], reverse=True, start=1),
    "constant": Timing("constant", start=0.5),
    "constant, eased and reversed": Timing("constant", 4, 0.3, 0.6, True, start=1),
    "speed graph": Timing("constant", speeds=[(0, 1), (0.1, 1), (0.5, 3), (0.9, 1), (1, 1)]),
    "limits": Timing("limits", start=1),
    "limits, reversed": Timing("limits", reverse=True, start=1),
}


@pytest.fixture(params=["open path", "long path loop", "short path loop", "open turn"])
def scene(request, one, yaw):
    """A path and a turn of unequal lengths, of which one or both loop."""
    length = {"short path loop": 0.8}.get(request.param, 3)
    path = Spline.through(np.linspace(0, length, 5), SQUARE, loop=request.param != "open path")
    if request.param == "open turn":
        turn = QuaternionSpline.through([0.5, 2], yaw([0, 90]), "rest")
    else:
        turn = QuaternionSpline.through([0, 0.3, 0.9, 1.2], yaw([0, 120, 240, 360]), loop=True)
    return replace(one(path, turn, limits=Limits(20, 100, turn_rate=5)), end=9)


def assert_alike(measure, poses, others, distance=1e-9, angle=1e-7):
    assert np.abs(poses[0] - others[0]).max() < distance
    assert measure.angles(poses[1], others[1]).max() < angle


@pytest.mark.parametrize("factor", [1, 0.37, 2])
def test_scaling_stretches_every_lap(scene, measure, factor):
    scaled = edits.scale_time(scene, "Cube", factor)
    for played in (scaled, edits.bake(scaled, "Cube")):
        poses = played.pose("Cube", TIMES)
        assert_alike(measure, poses, scene.pose("Cube", TIMES / factor), 1e-4, 1e-3)
    assert_alike(measure, scaled.pose("Cube", 9 * TIMES), scene.pose("Cube", 9 * TIMES / factor))


def test_a_start_shifts_and_a_reversal_mirrors_every_lap(scene, measure):
    later = edits.set_timing(scene, "Cube", start=2.5)
    assert_alike(measure, later.pose("Cube", TIMES), scene.pose("Cube", TIMES - 2.5))
    mirrored = scene.pose("Cube", scene.last_key_time - TIMES)
    backwards = edits.set_timing(scene, "Cube", reverse=True)
    assert_alike(measure, backwards.pose("Cube", TIMES), mirrored)


@pytest.mark.parametrize("timing", TIMINGS.values(), ids=list(TIMINGS))
def test_loops_run_on_smoothly_and_are_baked_so(scene, measure, timing):
    scene = scene.with_object(replace(scene["Cube"], timing=timing))
    motion, step = scene.motion("Cube", TIMES + 1e-3), 1e-6
    ahead, behind = (scene.motion("Cube", TIMES + 1e-3 + each) for each in (step, -step))
    for channel, name in ("position", "linear"), ("rotation", "angular"):
        if scene["Cube"].track(channel).loop:
            velocity, acceleration = getattr(motion, name)[1:]
            assert np.linalg.norm(velocity[:-59].reshape(8, -1), axis=1).min() > 1
            sampled = (getattr(ahead, name)[1] - getattr(behind, name)[1]) / (2 * step)
            assert np.allclose(acceleration, sampled, rtol=1e-3, atol=1e-2)
            assert not [each for each in find_problems(scene) if is_jump(each, channel)]
    baked = edits.bake(scene, "Cube")
    assert baked.stop == scene.stop
    assert_alike(measure, baked.pose("Cube", TIMES), scene.pose("Cube", TIMES), 1e-4, 1e-3)


def is_jump(problem, channel):
    return problem.track.channel == channel and not problem.limit and problem.kind != "spike"


@pytest.mark.parametrize("reverse", [False, True])
def test_limits_hold_in_every_lap(scene, reverse):
    timed = edits.set_timing(scene, "Cube", pace="limits", reverse=reverse, start=3)
    motion = timed.motion("Cube", np.linspace(0, 60, 30_001))
    peaks = [np.linalg.norm(each, axis=1).max() for each in (*motion.linear[1:], motion.angular[1])]
    assert (np.divide(peaks, (20, 100, 5)) < 1.0001).all()


def test_a_short_path_loop_keeps_its_constant_speed(one, yaw):
    path = Spline.through([0, 0.1, 0.5, 0.6, 0.8], SQUARE, loop=True)
    turn = QuaternionSpline.through([0, 3], yaw([0, 90]))
    scene = replace(one(path, turn, timing=Timing("constant", start=2)), end=9)
    speeds = np.linalg.norm(scene.motion("Cube", TIMES).linear[1], axis=1)
    assert speeds == pytest.approx(speeds.mean(), rel=1e-5)


@pytest.mark.parametrize("mode", ["auto", "linear"])
@pytest.mark.parametrize("loop", [False, True], ids=["open", "loop"])
@pytest.mark.parametrize(
    "timing",
    [
        Timing("constant"),
        Timing("constant", 40, 0.5, 0.5, reverse=True),
        Timing("constant", 2.5, pauses=[(2, 0.2)]),
    ],
    ids=["plain", "slow, eased and reversed", "quick, with a pause in the hold"],
)
def test_what_changes_through_a_hold_is_c2(one, along_x, yaw, mode, loop, timing):
    places = along_x(0, 1, 1, 0, 0) if loop else along_x(0, 1, 1, 4)
    path = Spline.through([0, 1, 3, 4, 4.2][: len(places)], places, mode, loop=loop)
    end = path.times[-1]
    turn = QuaternionSpline.through(np.linspace(0, end, 4), yaw([0, 120, 240, 360]), loop=loop)
    colour = Spline.through([0, end / 2, end], [(0, 0, 0), (0.3, 1, 1), (0, 0, 0)], loop=loop)
    scene: Scene = one(path, turn, colour=colour, timing=timing)
    played = scene.played("Cube")
    events = np.unique(np.concatenate([times for times, _ in played.timelines]))
    events = events[1:] if loop else events[1:-1]
    for channel in "rotation", "colour":
        before, after = (played.jet(channel, events + step, 2, "right") for step in (-1e-10, 1e-10))
        for order, (a, b) in enumerate(zip(before, after, strict=True)):
            # The same rotation may be written with either sign.
            signs = np.sign((before[0] * after[0]).sum(axis=1, keepdims=True) + 1e-9)
            assert np.allclose(a, b * signs, rtol=1e-3, atol=1e-4 * 10**order)
    rates = scene.motion("Cube", np.linspace(0, scene.stop, 4001)[1:-1]).angular[1][:, 1]
    assert (rates * (-1 if timing.reverse else 1) >= 0).all()
    assert not [each for each in find_problems(scene) if is_jump(each, "rotation")]


@pytest.mark.parametrize("mode", ["rest", "linear"])
def test_a_turn_through_a_hold_is_c2_at_the_other_welds_too(one, along_x, yaw, mode):
    path = Spline.through(range(6), along_x(0, 1, 1, 4, 9, 10), mode)
    turn = QuaternionSpline.through([0, 5], yaw([0, 170]))
    scene = one(path, turn, timing=Timing("constant"))
    times, step = np.linspace(0.05, 4.95, 49_001, retstep=True)
    _, rates, accelerations = scene.motion("Cube", times).angular
    assert np.abs(np.diff(rates, axis=0)).max() < 1.01 * step * np.abs(accelerations).max()
    assert np.abs(np.diff(accelerations, axis=0)).max() < 0.05 * np.abs(accelerations).max()


@pytest.mark.parametrize("pace", ["keys", "constant", "limits"])
@pytest.mark.parametrize("duration", [None, 9])
@pytest.mark.parametrize("factor", [1, 0.4, 3])
def test_scaling_stretches_a_timed_motion_evenly(one, along_x, measure, pace, duration, factor):
    path = Spline.through([0, 1, 3, 4], along_x(0, 1, 1, 4))
    timing = Timing(pace, duration, 0.2, 0.3, pauses=[(3.5, 1)])
    scene = one(path, timing=timing, limits=Limits(2, 3))
    scaled = edits.scale_time(edits.scale_time(scene, "Cube", 2 * factor), "Cube", 0.5)
    assert_alike(measure, scaled.pose("Cube", TIMES * factor), scene.pose("Cube", TIMES))


def test_braking_into_a_short_blend_of_an_aim_keeps_its_limit(one):
    points = np.array([(1.1138, 0.8892, -0.5244), (0.7806, 0.1937, -0.1164)])[[0, 1, 1, 0]]
    path = Spline.through([0, 1.0038, 1.3666, 2.0269], points, "rest", loop=True)
    scale = Spline.through([0.7792, 1.4553, 1.9962, 2.3023, 3.0215], np.ones((5, 3)), loop=True)
    limits = Limits(7.31, 6.53, turn_acceleration=7.5)
    scene = one(path, scale=scale, aim=Aim(), timing=Timing("limits"), limits=limits)
    accelerations = scene.motion("Cube", np.linspace(0, scene.stop, 100_000)).angular[2]
    assert np.linalg.norm(accelerations, axis=1).max() < 7.5 * 1.0001


def test_a_bake_keeps_the_limits_of_a_loop_that_runs_on(one, yaw):
    path = Spline.through(np.linspace(1, 3, 5), SQUARE, "natural", loop=True)
    turn = QuaternionSpline.through([1.2, 3.6], yaw([0, 90]), "rest")
    scene = replace(one(path, turn, timing=Timing("limits"), limits=Limits(5, 4, 3)), end=30)
    assert not [each for each in find_problems(edits.bake(scene, "Cube")) if each.limit]


def test_scaling_stretches_the_holds_of_later_laps_under_limits(one, along_x, measure):
    path = Spline.through([0, 0.5, 0.9, 1.4], along_x(0, 1, 1, 0), loop=True)
    scale = Spline.through([0, 2], np.ones((2, 3)))
    scene = one(path, scale=scale, timing=Timing("limits"), limits=Limits(2, 3))
    slower = edits.scale_time(scene, "Cube", 3)
    assert_alike(measure, slower.pose("Cube", 6 * TIMES), scene.pose("Cube", 2 * TIMES))
