"""Problems as they are felt in the world, through parents."""

import numpy as np
import pytest

from weldline.model import (
    QuaternionSpline,
    Rest,
    Scene,
    SceneObject,
    Smoothness,
    Spline,
    edits,
    find_problems,
)

FASTER = Spline.through([0, 1, 2], [(0, 0, 0), (1, 0, 0), (4, 0, 0)], "linear")


def listed(scene, *arguments):
    return [(each.track.name, each.kind, each.size) for each in find_problems(scene, *arguments)]


@pytest.mark.parametrize("scale", [0.01, -5])
def test_sizes_are_those_in_the_world(scale):
    parent = SceneObject("Arm", rest=Rest(rotation=(1, 2, 3, 4), scale=(scale, 1, 1)))
    scene = Scene((parent, SceneObject("Cube", FASTER, parent="Arm")))
    assert listed(scene) == [("Cube", "velocity jump", pytest.approx(2 * abs(scale)))]


def test_a_moving_parent_makes_a_kink_of_a_change_of_speed():
    belt = SceneObject("Belt", Spline.through([0, 2], [(0, 0, 0), (0, 2, 0)]))
    scene = Scene((belt, SceneObject("Cube", FASTER, parent="Belt")))
    kink = np.arctan2(1, 1) - np.arctan2(1, 3)
    assert listed(scene, Smoothness.G1) == [("Cube", "kink", pytest.approx(kink))]
    assert not listed(edits.repair(scene, Smoothness.G1), Smoothness.G1)


def test_a_child_is_told_of_the_jolts_that_its_parents_give_it():
    spin = QuaternionSpline.turning([0, 1, 2], (1, 0, 0, 0), [(0, 1, 0), (0, 2, 0)], "linear")
    growth = Spline.through([0, 1, 2], np.outer([1, 1, 2], (1, 0, 0)) + (0, 1, 1), "linear")
    arm = SceneObject("Arm", rotation=spin, scale=growth)
    hand = SceneObject("Hand", parent="Arm", rest=Rest((2, 0, 0)))
    scene = Scene((arm, hand, SceneObject("Other", FASTER)))
    kinds = [kind for _, kind, _ in listed(scene, Smoothness.C2, ["Hand"])]
    assert kinds == ["dead start", "angular velocity jump"]
    smooth = edits.repair(scene)
    sides = [smooth.motion("Hand", 1, 2, side).linear for side in ("left", "right")]
    assert np.allclose(*sides)
