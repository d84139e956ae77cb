from dataclasses import replace

import numpy as np
import pytest

from weldline.model import (
    Rest,
    Scene,
    SceneObject,
    Spline,
    Timing,
    bend_clear,
    continuity,
    edits,
    find_problems,
)

PILLAR = SceneObject("Pillar", kind="cylinder", rest=Rest(scale=(1, 20, 1)))
TIMES = np.linspace(0, 12, 2401)


def drone(offset=0.0, mode="auto", **fields):
    points = [(x, 0, offset) for x in (-9, -6, -3, 3, 6, 9)]
    return SceneObject(
        "A", Spline.through([0, 2, 4, 8, 10, 12], points, mode), radius=0.25, **fields
    )


def too_close(scene, **options):
    return [each for each in find_problems(scene, **options) if each.kind == "too close"]


def strayed(before, after, name="A"):
    return np.linalg.norm(after.pose(name, TIMES)[0] - before.pose(name, TIMES)[0], axis=1)


@pytest.mark.parametrize("mode", ["auto", "level", "natural", "min-jerk", "linear", "rest"])
@pytest.mark.parametrize("offset", [0.0, 0.6])
def test_a_path_bends_round_a_pillar_by_no_more_than_it_must(mode, offset):
    scene = Scene((drone(offset, mode), PILLAR))
    bent, remaining = bend_clear(scene)
    assert not remaining and not too_close(bent)
    points = bent.pose("A", TIMES)[0]
    assert 0.75 <= np.hypot(points[:, 0], points[:, 2]).min() < 0.76
    assert strayed(scene, bent).max() < 1.05 * (0.75 - offset) + 0.01
    old = scene["A"].position
    assert np.allclose(bent["A"].position(old.times), old.values, atol=1e-12)
    assert strayed(scene, bent)[TIMES < 2].max() < 1e-9
    assert continuity(bent["A"].position).classes.min() == continuity(old).classes.min()


def test_five_drones_that_meet_inside_a_pillar_all_get_by():
    angles = np.linspace(0, 2 * np.pi, 5, endpoint=False)
    ends = 5 * np.column_stack([np.cos(angles), 0 * angles, np.sin(angles)])
    drones = [
        SceneObject(
            f"D{row}", Spline.through([0, 4, 8], [end, 0 * end, -end], ["rest", "auto", "rest"])
        )
        for row, end in enumerate(ends)
    ]
    bent, remaining = bend_clear(Scene((*drones, PILLAR)), separation=0.5, clearance=0.2)
    assert not remaining
    assert all(x.may_be_meant for x in find_problems(bent, separation=0.5, clearance=0.2))


@pytest.mark.parametrize("setting", ["timed", "eased", "parented", "looped", "recorded"])
def test_it_works_through_timing_eases_parents_loops_and_samples(setting):
    scene = Scene((drone(0.3), PILLAR))
    if setting == "timed":
        scene = scene.with_settings("A", timing=Timing(pace="constant", duration=5))
    elif setting == "eased":
        scene = edits.ease(scene, "A", [2, 3])
    elif setting == "parented":
        rig = SceneObject(
            "Rig", kind="empty", rest=Rest(rotation=(0.8, 0, 0.6, 0), scale=(2, 1, 1))
        )
        scene = scene.with_object(rig).with_settings("A", parent="Rig")
    elif setting == "looped":
        points = [(-3, 0, -1), (3, 0, -1), (3, 0, -4), (-3, 0, -4), (-3, 0, -1)]
        loop = Spline.through([0, 4, 6, 10, 12], points, loop=True)
        scene = Scene((SceneObject("A", loop, radius=1), PILLAR), end=40)
    else:
        times = np.linspace(0, 12, 361)
        scene = scene.with_settings(
            "A", position=Spline.through(times, drone(0.3).position(times), "linear")
        )
    assert too_close(scene)
    bent, remaining = bend_clear(scene)
    assert not remaining and not too_close(bent)
    if setting != "recorded":
        assert continuity(bent["A"].position).classes.min() == 4


def test_it_goes_round_a_thin_wall():
    wall = SceneObject("Wall", kind="box", rest=Rest((0, 0, 0.5), scale=(0.001, 10, 3)))
    scene = Scene((drone(), wall))
    bent, remaining = bend_clear(scene)
    assert not remaining and 1.25 <= strayed(scene, bent).max() < 1.3


def test_it_says_when_it_cannot():
    wall = SceneObject("Wall", kind="box", rest=Rest(scale=(0.1, 9, 9)))
    boxed = edits.set_volume(Scene((drone(), wall)), (-10, -2, -2), (10, 2, 2))
    for scene in boxed, Scene((replace(drone(), locked=True), PILLAR)):
        bent, remaining = bend_clear(scene)
        assert bent == scene and len(remaining) == 1


def test_a_timed_path_goes_round_a_pillar_and_another_object_without_a_spike():
    """Bending it round the pillar makes it meet the other object later."""
    modes = ["rest", "auto", "auto", "rest"]
    red, blue = (
        SceneObject(name, Spline.through([0, 2, 4, 6], points, modes), radius=0.25)
        for name, points in (
            ("Red", [(-3, 1, 0.1), (-1.5, 1.2, 0.7), (1.5, 1, -0.2), (3, 1, 0.1)]),
            ("Blue", [(2, 1, -3), (1.6, 1.3, -1.6), (1.5, 1, -0.1), (1, 1, 3)]),
        )
    )
    pillar = SceneObject("Pillar", kind="cylinder", rest=Rest((0, 1, 0), scale=(0.6, 2, 0.6)))
    scene = Scene((red, blue, pillar))
    scene = edits.set_timing(scene, "Red", pace="constant", ease_in=1, ease_out=1)
    assert len(find_problems(scene)) == 2
    assert not find_problems(bend_clear(scene).scene)
