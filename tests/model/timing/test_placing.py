"""Timing and aims stay as they play when an object is parented, imported or baked."""

from dataclasses import replace

import numpy as np
import pytest

from weldline.model import Aim, Limits, QuaternionSpline, SceneObject, Spline, Timing, edits
from weldline.model.scene.objects import Rest

TIMES = np.linspace(0, 4, 81)


@pytest.fixture
def tracks(make):
    return (
        Spline.through(range(5), make.points(5)),
        QuaternionSpline.through(range(5), make.quaternions(5)),
    )


@pytest.mark.parametrize("scale", [(1, 1, 1), (-1, 1, 1), (1, -1, 1), (-1, 1, -1), (-2, -2, -2)])
@pytest.mark.parametrize("timing", [None, Timing("limits")])
def test_a_still_parent_changes_nothing(one, tracks, make, measure, scale, timing):
    stand = SceneObject("Stand", rest=Rest((1, 2, 3), make.quaternions(1)[0], scale))
    scene = edits.add_objects(one(*tracks, aim=Aim(), timing=timing, limits=Limits(2, 1)), stand)
    places, q = scene.pose("Cube", TIMES)
    held = edits.set_parent(scene, "Cube", "Stand")
    for moved in (held, edits.set_parent(held, "Cube", None)):
        assert np.abs(moved.pose("Cube", TIMES)[0] - places).max() < 1e-5
        assert measure.angles(moved.pose("Cube", TIMES)[1], q).max() < 1e-4


def test_an_import_turns_the_point_that_an_object_looks_at(one, tracks):
    other = replace(one(tracks[0], aim=Aim(point=(1, 9, 3))), up="+z")
    merged = edits.add_scene(replace(other, objects=(), up="+y"), other)
    ahead = [merged.transform("Cube", time).to_world(np.array([0, 0, -1.0])) for time in TIMES]
    places = merged.pose("Cube", TIMES)[0]
    wanted = (1, 3, -9) - places
    assert np.allclose(ahead - places, wanted / np.linalg.norm(wanted, axis=1, keepdims=True))


def test_a_bake_holds_its_tolerance_about_a_pivot(one, tracks):
    scene, times = one(*tracks, pivot=(2, 1, 2), timing=Timing("constant")), np.linspace(0, 4, 4001)
    apart = edits.bake(scene, "Cube").pose("Cube", times)[0] - scene.pose("Cube", times)[0]
    assert np.linalg.norm(apart, axis=1).max() < 1e-4
