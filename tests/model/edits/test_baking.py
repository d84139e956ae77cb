from dataclasses import replace

import numpy as np
import pytest

from weldline.model import Aim, Limits, Rest, Scene, SceneObject, Spline, Timing, edits

TOLERANCES = {"position": 1e-4, "rotation": np.radians(0.05), "field_of_view": np.radians(0.05)}
POINTS = [(0, 0, 0), (2, 1, 0), (2, 0, 2), (4, 0, 3), (1, 1, 5)]


@pytest.mark.parametrize("seed", [2, 3, 6, 9])
def test_everything_stays_within_the_tolerance(seed, random_scene, sampled_difference):
    scene = random_scene(seed)
    name = next(each.name for each in scene if each.aim or each.timing)
    baked = edits.bake(scene, name)
    assert (baked[name].aim, baked[name].timing) == (None, None)
    for each in scene:
        for channel, tolerance in TOLERANCES.items():
            assert sampled_difference(scene, baked, each.name, channel)[0] <= tolerance


def test_a_scaled_parent_and_a_far_child_tighten_it(sampled_difference):
    rig = SceneObject("Rig", rest=Rest(scale=(50, 50, 50)))
    arm = SceneObject("Arm", Spline.through(range(5), POINTS), parent="Rig", aim=Aim())
    tip = SceneObject("Tip", parent="Arm", rest=Rest(position=(0, 0, 2)))
    scene = Scene((rig, replace(arm, timing=Timing("constant")), tip))
    assert sampled_difference(scene, edits.bake(scene, "Arm"), "Tip", "position")[0] <= 1e-4


@pytest.mark.parametrize(
    ("limits", "aim"), [(Limits(2, 3, 10), None), (Limits(2, 3, None, 2, 5), Aim())]
)
def test_limits_are_kept(limits, aim):
    path = Spline.through(range(5), POINTS)
    scene = Scene((SceneObject("Cube", path, timing=Timing("limits"), limits=limits, aim=aim),))
    motion = edits.bake(scene, "Cube").motion("Cube", np.linspace(0, scene.stop, 50_000), 3)
    for limit in limits.given:
        rates = (motion.angular if limit.turning else motion.linear)[limit.order]
        assert np.linalg.norm(rates, axis=1).max() <= limit.most * 1.0001


def test_a_target_that_stops_dead_leaves_one_corner():
    stopping = Spline.through([0.5, 2], [(0, 0, -3), (4, 1, -3)], "linear")
    eye = SceneObject("Eye", Spline.through([0, 3], [(0, 0, 0), (1, 0, 0)]), aim=Aim("Cube"))
    baked = edits.bake(Scene((SceneObject("Cube", stopping), eye)), "Eye", 1e-6, 1e-6)
    # Keys that crowded in on it would be merged by Blender, and the frame there would be off.
    assert baked["Eye"].rotation.durations.min() > 0.01
