from dataclasses import replace

import numpy as np
import pytest

from weldline.model import Aim, QuaternionSpline, Rest, Scene, SceneObject, Spline, TrackId, edits
from weldline.model.analysis.difference import (
    differences,
    path_difference,
    worst_by_channel,
    worst_differences,
)
from weldline.model.analysis.wording import difference_text
from weldline.model.scene.channels import CHANNELS


def line(*points, mode="linear", times=None):
    return Spline.through(times or range(len(points)), points, mode)


def nudged(scene, seed):
    """With one key of one track moved a little."""
    rng = np.random.default_rng(seed)
    obj = scene.objects[rng.integers(2)]
    channel = rng.choice([each for each in obj.tracks if each != "rotation"])
    track = obj.track(channel)
    return scene.with_track(
        TrackId(obj.name, channel), track.updated([1], values=track.values[1] + 0.05)
    )


@pytest.mark.parametrize("seed", range(8))
def test_figures_agree_with_dense_sampling(random_scene, sampled_difference, seed):
    before = random_scene(seed)
    after = nudged(before, seed) if seed % 2 else edits.repair(before)
    found = {(each.name, each.channel): each for each in differences(before, after)}
    assert found
    for name in "ABC":
        for channel in CHANNELS:
            largest, rms = sampled_difference(before, after, name, channel)
            if (said := found.get((name, channel))) is None:
                assert largest < 1e-9
                continue
            assert said.largest >= 0.995 * largest
            assert said.rms == pytest.approx(rms, rel=0.05, abs=1e-9)
            there = sampled_difference(before, after, name, channel, np.array([said.time]))[0]
            assert there == pytest.approx(said.largest, rel=1e-3, abs=1e-9)


def test_the_worst_of_many_objects_is_that_of_dense_sampling(rng):
    """The copy has more keys than are compiled at once, and its objects share a parent."""
    frames, dense = np.linspace(0, 4, 400), np.linspace(0, 4, 40_000)
    paths = [line(*rng.normal(size=(5, 3)), mode="auto") for _ in range(30)]
    coarse = [Spline.through(frames, path(frames), "linear") for path in paths]
    scene, copy = (
        Scene([SceneObject(str(n), x, parent="0" if n else None) for n, x in enumerate(tracks)])
        for tracks in (paths, coarse)
    )
    (worst,) = worst_differences(scene, copy, dict.fromkeys(scene.by_name, CHANNELS))
    apart = {
        name: np.linalg.norm(scene.pose(name, dense)[0] - copy.pose(name, dense)[0], axis=1).max()
        for name in scene.by_name
    }
    assert worst.name == max(apart, key=apart.get)
    assert worst.largest == pytest.approx(apart[worst.name], rel=0.005)
    assert worst_differences(scene, copy, dict.fromkeys(scene.by_name, ("rotation",))) == []


def test_a_scaled_parent_magnifies_and_an_aimer_follows():
    parent = SceneObject("Parent", rest=Rest(scale=(100, 100, 100)))
    child = SceneObject("Child", line((0, 0, 0), (0, 0, 0), (0, 0, 0)), parent="Parent")
    camera = SceneObject("Camera", rest=Rest(position=(0, 0, 10)), aim=Aim(target="Child"))
    before = Scene((parent, child, camera))
    after = before.with_object(replace(child, position=line((0, 0, 0), (0.1, 0, 0), (0, 0, 0))))
    worst = worst_by_channel(differences(before, after))
    assert [each.name for each in worst.values()] == ["Child", "Camera"]
    assert worst["rotation"].largest == pytest.approx(np.radians(45))
    assert (
        difference_text(worst["position"]) == "the path moves by at most 10 m (5.77 m RMS), at 1 s"
    )
    (at_times,) = differences(before, after, ["Child"], times=[0, 0.5])
    assert (at_times.largest, at_times.time) == pytest.approx((5, 0.5))


def test_a_brief_whip_of_an_aim_is_found(sampled_difference):
    def passing(miss):
        path = line((-50, 0, miss), (61, 0, miss), times=(0, 100))
        return Scene((SceneObject("Camera", path, aim=Aim(point=(0, 0, 0))),))

    scenes, passing_by = (passing(0.1), passing(0.4)), np.linspace(44, 46, 4001)
    largest, _ = sampled_difference(*scenes, "Camera", "rotation", passing_by)
    worst = worst_by_channel(differences(*scenes))["rotation"]
    assert worst.largest == pytest.approx(largest, rel=0.005)
    assert largest > 0.1


def test_jumps_within_the_slack_are_simultaneous():
    def jumping(time):
        path = line((0, 0, 0), (1, 0, 0), (2, 0, 0), mode="step", times=(0, time, 2))
        return Scene((SceneObject("Cube", path),))

    assert differences(jumping(1), jumping(1 + 1e-7))[0].largest == 1
    assert not differences(jumping(1), jumping(1 + 1e-7), skipped=lambda _, t: abs(t - 1) < 1e-6)


@pytest.mark.parametrize("seed", [10, 22, 36])
def test_an_even_stretch_of_everything_keeps_each_path(random_scene, seed):
    slow = scene = random_scene(seed)
    for name in "ABC":
        slow = edits.scale_time(slow, name, 2, 0)
    assert max(path_difference(scene, slow, name) for name in "ABC") < 1e-6


def test_a_recording_differs_from_its_copy_by_anything_above_rounding():
    def recording(last):
        keys = [(1, 0, 0, 0), (3, 1, 0, 0), last]
        return Scene((SceneObject("A", None, QuaternionSpline.through([0, 1, 2], keys, "linear")),))

    assert not differences(recording((0, 1, 0, 0)), recording((0, -1, 0, 0)))
    (change,) = differences(recording((0, 1, 0, 0)), recording((0, 1, 1e-9, 0)))
    assert change.largest == pytest.approx(2e-9, rel=0.01)


@pytest.mark.parametrize(("step", "offset"), [(0.02, 0.0), (0.05, 1.5), (0.8, 0.0)])
def test_two_recordings_agree_with_dense_sampling(step, offset):
    rng = np.random.default_rng(1)
    points, turns = rng.normal(size=(30, 3)).cumsum(axis=0), rng.uniform(-step, step, (29, 3))

    def recording(times, start):
        spin = QuaternionSpline.turning(times, start, turns, "linear")
        return Scene([SceneObject("A", Spline.through(times, points, "linear"), spin)])

    before = recording(np.arange(30.0), (1, 0, 0, 0))
    late = np.arange(30.0) + rng.uniform(0, 0.8, 30)
    after = recording(late, (-np.cos(offset / 2), np.sin(offset / 2), 0, 0))
    found = differences(before, after)
    times = np.linspace(0, late[-1], 60_001)
    moved = np.linalg.norm(after.pose("A", times)[0] - before.pose("A", times)[0], axis=1)
    turned = (after.as_rotation("A", times) * before.as_rotation("A", times).inv()).magnitude()
    for each, sizes in zip(found, (moved, turned), strict=True):
        wanted = sizes.max(), np.sqrt(np.mean(sizes**2))
        assert (each.largest, each.rms) == pytest.approx(wanted, rel=0.002)
