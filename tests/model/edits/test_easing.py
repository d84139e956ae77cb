"""Eases, weighted handles and holds."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.interpolate import BPoly
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from weldline.model import (
    Scene,
    SceneObject,
    Smoothness,
    Spline,
    TrackId,
    WeldlineError,
    continuity,
    differences,
    edits,
    find_problems,
    load,
    save,
)
from weldline.model.analysis.acceleration import peak_and_rms
from weldline.model.edits import presets
from weldline.model.edits.holds import holds

PATH, SPIN = TrackId("Cube", "position"), TrackId("Cube", "rotation")


def scene_of(times, points, mode="auto", **settings):
    return Scene((SceneObject("Cube", Spline.through(times, points, mode)),), **settings)


@pytest.mark.parametrize("amount", [1, 0.3])
def test_an_eased_orbit_stays_a_circle(amount):
    orbit = presets.orbit(Scene((SceneObject("Cube"),)), "Cube", (0, 0, 0), 3, 4)
    before, after = orbit.track(PATH), edits.ease(orbit, "Cube", [0, 1], amount).track(PATH)
    assert np.allclose(np.linalg.norm(after(np.linspace(0, 9, 500)), axis=1), 3, atol=1e-4)
    assert np.array_equal(after.times, before.times)
    assert np.allclose(after([0, 1, 4], 1), (1 - amount) * before([0, 1, 4], 1))
    assert np.allclose(after(np.linspace(2, 3, 9)), before(np.linspace(2, 3, 9)))
    assert continuity(after).worst == Smoothness.C2


def test_an_aim_along_the_path_comes_to_rest_with_it():
    orbit = presets.orbit(Scene((SceneObject("Cube"),)), "Cube", (0, 0, 0), 3, 4, look="path")
    eased = edits.ease(orbit, "Cube", [0, 1])
    places, turns = eased.pose("Cube", np.linspace(0, 8, 81))
    ahead = Rotation.from_quat(turns, scalar_first=True).apply((0, 0, -1))
    assert np.allclose(ahead, np.cross((0, 1, 0), places) / 3, atol=1e-3)
    assert not find_problems(eased)


def test_any_eased_track_keeps_its_shape_and_its_classes(make):
    for _ in range(20):
        scene = make.scene(fewest=3)
        for which in PATH, SPIN:
            before = scene.track(which)
            eased = edits.ease(scene, "Cube", [1], 0.8, which.channel)
            after = eased.track(which)
            assert (continuity(after).classes >= continuity(before).classes).all()
            curve = before(np.linspace(*before.times[:2], 4000), side="left")
            found, _ = KDTree(curve).query(after(np.linspace(*before.times[:2], 9)[1:-1]))
            assert found.max() <= np.linalg.norm(np.diff(curve, axis=0), axis=1).max() + 1e-12
            assert edits.ease(eased, "Cube", [1], 0, which.channel) == scene


@pytest.fixture
def paced(make):
    times = make.times(5)
    scene = scene_of(times, make.points(5), "level")
    spin = type(make.mixed_rotation()).through(times, make.quaternions(5))
    scene = edits.ease(scene.with_track(SPIN, spin), "Cube", [0, 2])
    scene = edits.ease(scene, "Cube", [2], 0.5, "rotation")
    return edits.set_weight(edits.set_weight(scene, PATH, 3, 0, 1.6), SPIN, 1, 1, 0.5)


def test_rates_are_the_derivatives_of_what_plays(paced, measure):
    path, spin = paced.track(PATH), paced.track(SPIN)
    times = measure.grid(path, 3).ravel()
    for track, sampled in (path, measure.derivatives), (spin, measure.angular):
        for order, expected in enumerate(sampled(track, times, 0.02)[1:], start=1):
            measure.assert_close(track(times, order), expected, 1e-4)
        assert continuity(track).worst == Smoothness.C2
    measure.assert_close(path(times, 4), (path(times + 1e-6, 3) - path(times, 3)) / 1e-6, 1e-3)


@pytest.mark.filterwarnings("ignore::weldline.model.WeldlineWarning")
def test_the_pace_survives_saving_exporting_and_inserting(paced, tmp_path):
    save(paced, tmp_path / "a.weld")
    assert load(tmp_path / "a.weld") == paced
    save(paced, tmp_path / "a.glb")
    assert max(each.largest for each in differences(paced, load(tmp_path / "a.glb"))) < 2e-4
    times = paced.track(PATH).times
    for scene, error in (paced, 1e-3), (edits.set_weight(paced, PATH, 3, 0, 1), 1e-6):
        for time in (times[1:] + times[:-1]) / 2:
            cut = edits.insert_weld(scene, "Cube", time)
            assert max((each.largest for each in differences(scene, cut)), default=0) < error
            assert continuity(cut.track(PATH)).worst == Smoothness.C2


def test_a_mode_or_a_handle_leaves_the_ease_and_a_velocity_is_as_it_plays(paced):
    assert not differences(paced, edits.set_mode(paced, PATH, [2], "c2"))
    for amount in 0.5, 1:
        moved = edits.set_velocity(edits.ease(paced, "Cube", [2], amount), PATH, 2, 1, (1, 2, 3))
        assert np.allclose(moved.track(PATH)(paced.track(PATH).times[2], 1), (1, 2, 3))
    with pytest.raises(WeldlineError, match="from 0 to 1"):
        edits.ease(paced, "Cube", [1], 1.5)


def test_weighted_handles_make_the_bezier_curve_of_other_graph_editors():
    path = Spline.hermite([0, 3], [(0, 0, 0), (2, 0, 0)], [(1.5, 0, 0), (-1, 0, 0)])
    scene = edits.set_weight(Scene((SceneObject("Cube", path),)), PATH, 0, 1, 2)
    path = edits.set_weight(scene, PATH, 1, 0, 0.25).track(PATH)
    points = np.array([(0, 0), (2, 3), (2.75, 2.25), (3, 2)])
    times, values = BPoly(points[:, None], [0, 1])(np.linspace(0, 1, 40)).T
    assert np.allclose(path(times)[:, 0], values, atol=1e-12)


@pytest.mark.parametrize("key", [1, 2])
def test_a_hold_survives_moving_either_key(key):
    scene = scene_of([0, 1, 2, 3], [(0, 0, 0), (1, 1, 0), (1, 1, 0), (2, 0, 1)], "level")
    for moved in (
        edits.move_welds(scene, "Cube", [key], (0, 1, 0)),
        edits.set_value(scene, PATH, key, (1, 2, 0)),
        edits.shift_component(scene, PATH, [key], 1, 1.0),
        edits.move_by(scene, "Cube", key, np.array([0, 1, 0])),
        edits.transform_welds(
            scene, "Cube", np.array([key]), 0, np.eye(3), np.zeros(3), np.eye(3)[1]
        ),
    ):
        assert np.allclose(moved.pose("Cube", [0, 1, 1.5, 2])[0][:, 1], (0, 2, 2, 2))
    assert holds(edits.slide_keys(scene, PATH, [key], 0.4).track(PATH)).tolist() == [[1, 2]]


@pytest.mark.parametrize("key", [1, 2])
def test_a_hold_of_rotation_or_scale_survives_changing_either_key(key):
    turn, size = TrackId("Cube", "rotation"), TrackId("Cube", "scale")
    scene, up, times = Scene((SceneObject("Cube"),)), np.eye(3)[1], [1, 1.3, 1.5, 2]

    def heading(angle):
        return Rotation.from_rotvec(angle * up).as_quat(scalar_first=True)

    for time, amount in enumerate([1, 1.5, 1.5, 2]):
        scene = edits.set_key(scene, turn, time, heading(amount))
        scene = edits.set_key(scene, size, time, [amount] * 3)
    for turned in (
        edits.set_value(scene, turn, key, heading(1.2)),
        edits.shift_component(scene, turn, [key], 1, -0.3, "yxz"),
        edits.turn_by(scene, "Cube", key, -0.3 * up),
        edits.set_euler(scene, "Cube", key, (1.2 + 2 * np.pi) * up, "yxz"),
    ):
        assert np.allclose(abs(turned.pose("Cube", times)[1] @ heading(1.2)), 1)
        assert holds(turned.track(turn)).tolist() == [[1, 2]]
    assert np.allclose(edits.scale_by(scene, "Cube", key, np.full(3, 2)).track(size)(times), 3)


def test_a_pose_that_is_keyed_ahead_can_still_be_changed():
    scene = Scene((SceneObject("Cube"),))
    for time in range(4):
        scene = edits.key_pose(scene, "Cube", time)
    scene = edits.move_by(scene, "Cube", 1, np.ones(3))
    scene = edits.move_by(scene, "Cube", 3, -np.ones(3))
    assert scene.track(PATH).values[:, 0].tolist() == [0, 1, 0, -1]


@pytest.mark.parametrize("reverse", [False, True])
def test_choosing_a_constant_speed_keeps_a_resting_end_at_rest(reverse):
    points = [(0, 0, 0), (2, 0, 1), (3, 0, -2), (5, 0, 0)]
    scene = scene_of(range(4), points, ["rest", "level", "level", "auto"])
    scene = edits.set_timing(scene, "Cube", reverse=reverse)
    steady = edits.set_pace(scene, "Cube", "constant")
    timing = steady["Cube"].timing
    assert (timing.ease_in > 0, timing.ease_out > 0) == (not reverse, reverse)
    assert not find_problems(steady) and steady.duration == 3
    assert find_problems(
        steady.with_settings("Cube", timing=replace(timing, ease_in=0, ease_out=0))
    )


@pytest.mark.parametrize("times", [(0, 1, 2), (0, 1, 4)])
def test_the_gentlest_repair_accelerates_least(times):
    corner = [(0, 0, 0), (2, 0, 0), (2, 2, 0)]
    rough, auto = scene_of(times, corner, "linear"), scene_of(times, corner)
    gentle = edits.repair(rough, method="gentlest")
    assert not find_problems(gentle)
    figures = [peak_and_rms(each, "Cube")[0] for each in (gentle, edits.repair(rough), auto)]
    assert (figures[0] < figures[1]).all() and figures[0][0] < figures[2][0]
    sizes = np.linalg.norm(gentle.track(PATH)(np.linspace(0, times[-1], 4001), 2), axis=1)
    assert np.allclose(
        peak_and_rms(gentle, "Cube")[0], (sizes.max(), np.mean(sizes**2) ** 0.5), 3e-3
    )
