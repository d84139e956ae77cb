from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.model import (
    Limits,
    QuaternionSpline,
    Rest,
    Scene,
    SceneObject,
    Smoothness,
    Spline,
    Timing,
    WeldlineError,
    continuity,
    edits,
    find_problems,
)
from weldline.model.scene.lens import Lens

T = np.arange(601) / 30
SLOW = np.c_[np.sin(T / 2), np.cos(T / 3), T / 10]
WOBBLE = 0.03 * np.sin(np.outer(T, (7, 9, 11)))
MIDDLE = slice(60, -60)


def spin_through(rotations):
    return QuaternionSpline.through(T, rotations.as_quat(scalar_first=True))


SHAKY = SceneObject(
    "A", Spline.through(T, SLOW + WOBBLE), spin_through(Rotation.from_rotvec(SLOW / 2 + WOBBLE))
)
SCENE = Scene([SHAKY])


def test_quick_motion_goes_and_slow_motion_stays_with_no_lag():
    calm = edits.smooth(SCENE, calm=1)["A"]
    assert np.abs(calm.position(T) - SLOW)[MIDDLE].max() < 0.002
    turns = Rotation.from_quat(calm.rotation(T), scalar_first=True).as_rotvec()
    assert np.abs(turns - SLOW / 2)[MIDDLE].max() < 0.002
    assert len(calm.position) < 60
    gentle = edits.calm(SCENE, 0.1)["A"]
    assert np.abs(gentle.position(T) - SLOW - WOBBLE).max() < 0.001


SPARSE = np.random.default_rng(0).normal(size=(8, 3))


@pytest.mark.parametrize("span", [(5.01, 12.2), (0, 6), (15, 99)])
@pytest.mark.parametrize(
    "obj",
    [
        SHAKY,
        SceneObject(
            "A",
            Spline.through(np.arange(8) * 3, SPARSE, "natural"),
            QuaternionSpline.turning(np.arange(9) * 3, (1, 0, 0, 0), 3 * SPARSE),
        ),
    ],
)
def test_a_range_has_c2_joins_and_the_rest_stays(obj, span):
    calm = edits.calm(Scene([obj]), 1.5, span=span)["A"]
    outside = (span[0] > T) | (span[1] < T)
    for channel, old in obj.tracks.items():
        new = calm.track(channel)
        assert continuity(new).worst == Smoothness.C2
        assert old.distance(old(T), new(T))[outside].max() < 1e-6
        assert old.distance(old(T), new(T))[~outside].max() > 1e-3


@pytest.mark.parametrize("eased", [[0, 6], [2, 5]])
def test_eases_outside_a_range_stay(eased):
    scene = Scene([SceneObject("A", Spline.through(np.arange(8) * 3, SPARSE, "level"))])
    scene = edits.ease(scene, "A", eased)
    calm, outside = edits.calm(scene, 2, span=(7, 13)), T[(T < 7) | (T > 13)]
    assert np.allclose(calm.pose("A", outside)[0], scene.pose("A", outside)[0], atol=1e-6)


def test_a_range_is_in_the_scenes_time():
    timed = edits.set_timing(SCENE, "A", duration=10)
    calm, times = edits.calm(timed, 0.5, span=(2, 6)), T / 2
    moved = np.abs(calm.pose("A", times)[0] - (SLOW + WOBBLE)).max(axis=1)
    assert moved[(times < 2) | (times > 6)].max() < 1e-6
    assert np.abs(calm.pose("A", times)[0] - SLOW)[(times > 2.5) & (times < 5.5)].max() < 0.002


KEYED = Spline.through(T[::10], (SLOW + 3 * WOBBLE)[::10])
RING = Spline.through(np.arange(9.0), SPARSE[[*range(8), 0]], loop=True)


@pytest.mark.parametrize(
    "obj",
    [
        SceneObject("A", KEYED, timing=Timing("constant")),
        SceneObject("A", KEYED, timing=Timing("limits"), limits=Limits(speed=1)),
        SceneObject("A", RING),
        SceneObject("A", Spline.through(np.arange(8.0) * 2, SPARSE, "linear")),
        SceneObject("A", Spline.through(T, SLOW + 0.002 * np.sin(np.outer(T, (60, 70, 0))))),
    ],
    ids=["constant speed", "limits", "loop", "corners", "shake"],
)
def test_nothing_moves_outside_a_range(obj):
    scene = Scene([obj], end=20)
    calm = edits.smooth(scene, 1, span=(9, 13))
    moved = np.linalg.norm(calm.pose("A", T)[0] - scene.pose("A", T)[0], axis=1)
    assert moved[(T <= 9) | (T >= 13)].max() < 2e-6 and moved.max() > 1e-3


@pytest.mark.parametrize("miss", [0, 2, 8, 20])
def test_levelling_does_not_whip_past_straight_up(miss):
    over = Rotation.from_euler("ZX", np.c_[miss + 0 * T, 9 * T], degrees=True)
    scene = Scene([SceneObject("A", rotation=spin_through(over * Rotation.from_rotvec(WOBBLE)))])
    turns, rates, accelerations = edits.calm(scene, 1.5, level=True).motion("A", T, 2).angular
    assert np.degrees(np.linalg.norm(rates, axis=1).max()) < 50
    assert np.degrees(np.linalg.norm(accelerations, axis=1).max()) < 120
    rights = Rotation.from_quat(turns, scalar_first=True).apply((1, 0, 0))
    assert np.abs(rights[np.abs(T - 10) > 4, 1]).max() < 0.002


def test_a_camera_with_no_rotation_keys_is_levelled_on_its_rig():
    scene = Scene([SHAKY, SceneObject("Camera", kind="camera", parent="A")])
    turns = edits.calm(scene, 0.3, names=["Camera"], level=True).pose("Camera", T)[1]
    tilts = np.abs(Rotation.from_quat(turns, scalar_first=True).apply((1, 0, 0))[:, 1])
    assert tilts[10:-10].max() < 0.002 and tilts[[0, -1]].max() < 1e-9
    level = Scene([SceneObject("Camera", SHAKY.position, kind="camera")])
    assert edits.calm(level, 1, level=True)["Camera"].rotation is None


def test_one_channel_alone():
    assert edits.smooth(SCENE, 1, only="position")["A"].rotation is SHAKY.rotation
    assert edits.smooth(SCENE, 1, only="rotation")["A"].position is SHAKY.position


def test_ends_at_rest_steps_and_loops_survive():
    modes = ["rest", "auto", "step", "auto", "linear", "auto", "auto", "rest"]
    path = Spline.through(np.arange(8.0), SPARSE, modes)
    calm = edits.calm(Scene([SceneObject("A", path)]), 1)["A"].position
    assert np.allclose(calm([0, 7]), SPARSE[[0, -1]]) and not calm([0, 7], 1).any()
    assert calm.times[:-1][calm.holds].tolist() == [2] and not calm(2.5, 1).any()
    loop = Spline.through(np.arange(9.0), SPARSE[[*range(8), 0]], "linear", loop=True)
    scene = edits.calm(Scene([SceneObject("A", loop)], end=30), 1)
    assert scene["A"].position.closed and not find_problems(scene)


@pytest.mark.parametrize(("looks", "top"), [("-z", 1), ("+z", -1)])
def test_the_horizon_is_levelled_in_the_world(looks, top):
    rig = SceneObject("Rig", rest=Rest(rotation=(1, 0.1, 0, 0.2)))
    angles = np.c_[T / 2, 0.4 * np.sin(T / 2), 0.3 + (top < 0) * np.pi + 0 * T] + WOBBLE
    turning = spin_through(Rotation.from_euler("YXZ", angles))
    camera = replace(SHAKY, rotation=turning, kind="camera", lens=Lens(looks=looks), parent="Rig")
    scene = Scene([rig, camera])
    level, calm = (
        Rotation.from_quat(edits.calm(scene, 1, level=on).pose("A", T)[1], scalar_first=True)
        for on in (True, False)
    )
    assert np.abs(level.apply((1, 0, 0))[:, 1]).max() < 0.002
    assert (top * level.apply((0, 1, 0))[:, 1] > 0).all()
    assert np.abs(level.apply((0, 0, 1)) - calm.apply((0, 0, 1))).max() < 0.01


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"calm": 0}, "at least"),
        ({"calm": np.nan}, "calming time"),
        ({"calm": 1, "span": (30, 40)}, "runs from 0 to 20 s"),
        ({"calm": 1, "span": (4, 2)}, "nothing to calm"),
        ({"span": (2, 4)}, "give its seconds"),
        ({"calm": 1, "only": "colour"}, "only must be"),
        ({"calm": 1, "names": ["B"]}, "no object"),
    ],
)
def test_bad_settings_are_refused(settings, cause):
    with pytest.raises(WeldlineError, match=cause):
        edits.smooth(SCENE, **settings)
