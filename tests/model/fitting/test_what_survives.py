import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.model import Mode, QuaternionSpline, Scene, SceneObject, Spline, edits

MM, TENTH = 0.001, np.radians(0.1)
AXIS = np.array([0, 0.6, 0.8])


def turned(track):
    t = np.linspace(track.times[0], track.times[-1], 20_001)
    return np.trapezoid(track(t, 1), t, axis=0)


@pytest.mark.parametrize(("laps", "samples"), [(1, 361), (-40, 2000)])
def test_whole_turns(laps, samples, recorded):
    t = np.linspace(0, 1, samples)
    scene = recorded(t, turns=Rotation.from_rotvec(np.outer(2 * np.pi * laps * t, AXIS)))
    track = edits.fit(scene)["Move"].rotation
    assert len(track) == 2
    np.testing.assert_allclose(turned(track), 2 * np.pi * laps * AXIS, atol=1e-6)


def test_whole_turns_between_two_keys(jolts):
    angles = np.array([4 * np.pi, 0.3, -2 * np.pi, 7])
    spin = QuaternionSpline.turning(range(5), (1, 0, 0, 0), np.outer(angles, AXIS), "linear")
    scene = edits.fit(Scene([SceneObject("Wheel", rotation=spin)]))
    np.testing.assert_allclose(turned(scene["Wheel"].rotation), angles.sum() * AXIS, atol=1e-3)
    assert not jolts(scene)


@pytest.mark.parametrize("mode", ["linear", "auto"])
def test_holds_stay_exactly_still(mode, recorded, wandering, strays, jolts):
    t = np.arange(1201) / 20
    poses = wandering(np.clip(t, 2, 20) + np.clip(t - 30, 0, 10) + np.clip(t - 40.25, 0, 15))
    scene = edits.fit(recorded(t, *poses, mode))
    assert np.less_equal(strays(scene, t, *poses), (MM, TENTH)).all()
    assert not jolts(scene)
    for track in scene["Move"].tracks.values():
        assert len(track) < 40
        for start, end in ((0, 2), (20, 30), (40, 40.25), (55.25, 60)):
            during = np.linspace(start, end, 100, endpoint=False)
            assert not np.ptp(track(during), axis=0).any()
            assert not track(during, 1).any()


def test_the_treads_of_rounded_numbers_are_not_holds(recorded):
    t = np.arange(3000) / 30
    path = np.outer(t, (0.003, 0.001, 0.0007)).round(3)
    assert len(edits.fit(recorded(t, path), tolerance=2 * MM)["Move"].position) == 2


@pytest.mark.parametrize("noise", [0, 0.003])
def test_loops_stay_closed_and_smooth(noise, recorded, strays, jolts):
    t = np.linspace(0, 2 * np.pi, 301)
    path = np.c_[np.cos(t), np.sin(2 * t), np.abs(np.sin(t / 2))]
    path += np.random.default_rng(2).normal(0, noise, path.shape)
    path[-1] = path[0]
    turns = Rotation.from_euler("ZYX", np.c_[t, 0.4 * np.sin(t), 0.2 * np.cos(2 * t)])
    scene = edits.fit(recorded(t, path, turns, loop=True), None, MM, TENTH)
    assert np.less_equal(strays(scene, t, path, turns), (MM, TENTH)).all()
    assert [each.kind for each in jolts(scene)] == ["shake"] * bool(noise)
    for track in scene["Move"].tracks.values():
        assert track.loop and track.closed
        for order in (1, 2):
            np.testing.assert_allclose(track(0, order), track(t[-1], order, "left"), atol=1e-7)


def test_steps_stay_steps(recorded, wandering, strays, jolts):
    t, steps = np.arange(400) / 10, np.array([0, 100, 101, 250, 398])
    modes = np.where(np.isin(np.arange(400), steps), "step", "linear")
    poses = wandering(t)
    before = recorded(t, *poses, list(modes))
    scene = edits.fit(before)
    assert np.less_equal(strays(scene, t, *poses), (MM, TENTH)).all()
    assert {problem.kind for problem in jolts(scene)} == {"gap", "angular gap"}
    for channel, track in scene["Move"].tracks.items():
        assert len(track) < 50
        assert np.array_equal(track.times[track.modes == Mode.STEP], t[steps])
        held = t[steps] + 0.09
        assert track.distance(track(held), before["Move"].track(channel)(held)).max() < 1e-12


def test_baked_steps_lose_only_their_repeats(recorded):
    t = np.arange(100.0)
    scene = recorded(t, np.outer(t // 30, (1, 2, 3)), mode="step")
    track, between = edits.fit(scene)["Move"].position, np.linspace(0, 99, 1000)
    assert track.times.tolist() == [0, 30, 60, 90, 99]
    assert np.array_equal(track(between), scene["Move"].position(between))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("kind", [Spline, QuaternionSpline])
def test_curves_are_followed_between_their_keys(kind, seed, jolts):
    rng = np.random.default_rng(seed)
    t, channel = np.cumsum(rng.uniform(0.1, 2, 9)), "position" if kind is Spline else "rotation"
    modes = rng.choice([mode.label for mode in kind.MODES if mode != Mode.STEP], 9)
    modes[4] = "linear"
    track = kind.through(t, rng.normal(size=(9, 3 if kind is Spline else 4)), list(modes))
    scene = edits.fit(Scene([SceneObject("Move", **{channel: track})]), None, MM, MM)
    dense = np.union1d(t, np.linspace(t[0], t[-1], 30_000))
    assert track.distance(track(dense), scene["Move"].track(channel)(dense)).max() <= MM
    assert not jolts(scene)


def test_few_smooth_keys_are_left_alone(recorded):
    rng = np.random.default_rng(0)
    turns = Rotation.from_quat(rng.normal(size=(6, 4)))
    scene = recorded(np.arange(6), rng.normal(size=(6, 3)), turns, "auto")
    assert edits.fit(scene) is scene


def test_ends_at_rest_stay_at_rest(jolts):
    points, modes = [(0, 0, 0), (2, 0, 0), (2, 2, 0)], ["rest", "linear", "rest"]
    scene = edits.fit(Scene([SceneObject("Move", Spline.through([0, 1, 2], points, modes))], end=5))
    # Whether the sum of a polynomial's terms is exactly zero depends on the system's rounding.
    assert np.abs(scene["Move"].position([0, 2], 1)).max() < 1e-24
    assert not jolts(scene)
