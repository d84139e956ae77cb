from dataclasses import replace

import numpy as np
import pytest

from weldline.model import (
    QuaternionSpline,
    Scene,
    SceneObject,
    Spline,
    TrackId,
    WeldlineError,
    continuity,
    edits,
)
from weldline.model.analysis.component_curves import KeyTangents, components_at
from weldline.model.curves.modes import WELD_MODES, Mode
from weldline.model.rotation import euler

TIMES = np.array([0.0, 1, 2.5, 4, 5])
POINTS = np.array([(0, 0, 0), (1, 2, 0), (3, 1, 1), (4, 4, 2), (6, 3, 0)], float)
PATH, SPIN = TrackId("Cube", "position"), TrackId("Cube", "rotation")


def flight(mode="auto", **more):
    spin = QuaternionSpline.through(TIMES, euler.from_euler(POINTS * 0.2))
    return Scene((SceneObject("Cube", Spline.through(TIMES, POINTS, mode), spin, **more),))


def carried():
    base = flight()["Cube"]
    parent = replace(base, name="Arm", scale=Spline.through([0, 5], [(1, 2, -1), (2, 1, -3)]))
    return Scene((parent, replace(base, parent="Arm")))


@pytest.mark.parametrize("timing", [{}, {"duration": 8, "reverse": True, "ease_in": 3}])
@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("which", [PATH, SPIN])
def test_a_rate_is_set_in_the_world_through_parents_and_timing(which, order, timing):
    scene = edits.set_timing(carried(), "Cube", **timing) if timing else carried()
    scene = edits.set_world_rate(scene, which, 2, 1, order, (1, -2, 0.5))
    motion = scene.motion("Cube", scene.played("Cube").scene_times(TIMES[[2]]))
    reached = (motion.linear if which == PATH else motion.angular)[order]
    assert np.allclose(reached, (1, -2, 0.5), atol=1e-5)


@pytest.mark.parametrize("order", [1, 2])
@pytest.mark.parametrize("mode", [each.label for each in WELD_MODES if each != Mode.STEP])
@pytest.mark.parametrize("points", [POINTS, np.outer(TIMES, (1, 2, 3))])
def test_setting_a_rate_never_lowers_the_weld(mode, order, points):
    path = Spline.through(TIMES, points, mode)
    scene = Scene((SceneObject("Cube", path),))
    after = edits.change_world_rate(scene, PATH, 2, 1, order, None, 1.5).track(PATH)
    assert continuity(after).classes[2] >= continuity(path).classes[2]
    sizes = [np.linalg.norm(each(2.5, order)) for each in (path, after)]
    assert sizes[1] == pytest.approx(sizes[0] + 1.5, abs=1e-5)


def test_a_rate_that_a_hold_or_the_timing_owns_is_refused():
    steady = edits.set_timing(flight(), "Cube", pace="constant")
    for scene, reason in ((flight("step"), "a hold"), (steady, "the timing")):
        with pytest.raises(WeldlineError, match=reason):
            edits.set_world_rate(scene, PATH, 2, 1, 1, (1, 0, 0))


def test_scaling_every_key_plays_the_same_motion_slower():
    scene = edits.set_acceleration(flight("c1"), PATH, 2, (1, 2, 3))
    scene = edits.set_velocity(scene, SPIN, 1, 1, (1, 0, 1))
    group = dict.fromkeys(("position", "rotation"), np.arange(5))
    slower, times = edits.scale_group(scene, "Cube", group, 0, 2), np.linspace(0, 5, 40)
    for before, after in zip(
        scene.pose("Cube", times), slower.pose("Cube", 2 * times), strict=True
    ):
        assert np.allclose(before, after)


@pytest.mark.parametrize("pushing", [False, True])
@pytest.mark.parametrize("amount", [-100, -1, 0, 0.01, 100])
def test_a_group_stops_short_of_other_keys(amount, pushing):
    group = {"position": np.array([1, 3]), "rotation": np.array([2])}
    for scene in (
        edits.shift_group(flight(), "Cube", group, amount, pushing),
        edits.scale_group(flight(), "Cube", group, 1, amount, pushing, on_frames=True),
    ):
        for track in scene["Cube"].tracks.values():
            assert track.times[0] == 0 and track.durations.min() > 0.02


@pytest.mark.parametrize("order", euler.ORDERS)
@pytest.mark.parametrize("component", range(3))
def test_an_euler_angle_and_its_slope_change_alone(component, order):
    scene, step = flight(), np.eye(3)[component]
    before = components_at(scene.track(SPIN), TIMES, order)
    before[2] += 0.3 * step
    scene = edits.shift_component(scene, SPIN, [2], component, 0.3, order)
    assert np.allclose(components_at(scene.track(SPIN), TIMES, order), before)
    slopes = KeyTangents.of(scene.played("Cube"), scene.track(SPIN), np.array([2])).slopes(
        scene.track(SPIN), order
    )
    tilted = edits.tilt_component(scene, SPIN, 2, 1, component, 0.5, order).track(SPIN)
    around = components_at(tilted, 2.5 + np.array([-1e-5, 1e-5]), order)
    assert np.allclose(np.diff(around, axis=0) / 2e-5, slopes[1] + 0.5 * step, atol=1e-5)


@pytest.mark.parametrize("keys", [[2], [1, 2], [2, 3, 4]])
def test_winding_some_keys_leaves_the_angles_of_the_others(keys):
    spin = QuaternionSpline.turning(TIMES, (1, 0, 0, 0), np.outer([1, 7, -1, 2], (0, 1, 0)))
    scene = edits.shift_component(
        Scene((SceneObject("Cube", rotation=spin),)), SPIN, keys, 1, 9, "yxz"
    )
    wanted = np.array([0, 1, 8, 7, 9]) + 9 * np.isin(range(5), keys)
    assert np.allclose(components_at(scene.track(SPIN), TIMES, "yxz")[:, 1], wanted)


def test_a_colour_stays_within_its_range():
    scene = flight(colour=Spline.through([0, 1], [(0, 0, 0), (1, 1, 0.5)]))
    which = TrackId("Cube", "colour")
    assert edits.shift_component(scene, which, [1], 2, 4).track(which).values[1, 2] == 1
