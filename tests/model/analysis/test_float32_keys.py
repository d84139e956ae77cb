"""The rounding of a glTF file's keys is no jolt, and a real step among them still is one."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.interpolate import CubicSpline

from weldline.model import Limits, Scene, SceneObject, Spline, edits, find_problems, load, save


def rounded_cubic(offset=0.0, nudge=0.0):
    """SciPy's C2 spline, keyed on every frame in float32, with one tangent off by `nudge`."""
    curve = CubicSpline(range(5), offset + np.random.default_rng(1).normal(size=(5, 3)))
    times = np.arange(121) / 30
    velocities = curve(times, 1)
    velocities[45, 0] += nudge
    times, values, velocities = (
        each.astype(np.float32).astype(float) for each in (times, curve(times), velocities)
    )
    path = Spline.through(times, values, "c1")
    return Scene((SceneObject("A", replace(path, velocities=np.stack([velocities] * 2, 1))),))


def test_rounding_is_no_jolt():
    assert find_problems(rounded_cubic()) == []


def test_a_small_step_beyond_rounding_is_found():
    found = find_problems(rounded_cubic(nudge=0.002))
    assert sorted(each.key for each in found) == [44, 45, 46]


def test_rounding_that_can_be_felt_is_a_jolt():
    assert "acceleration jump" in {each.kind for each in find_problems(rounded_cubic(5000))}


@pytest.mark.parametrize(("seed", "up"), [(0, "+y"), (1, "+z"), (2, "+y")])
def test_an_export_under_a_jerk_limit_passes_that_limit(tmp_path, seed, up):
    path = Spline.through(range(4), np.random.default_rng(seed).uniform(-3, 3, (4, 3)))
    limits = Limits(speed=2, acceleration=3, jerk=10)
    scene = Scene((SceneObject("A", path, limits=limits),), up=up)
    save(edits.set_timing(scene, "A", pace="limits"), tmp_path / "a.glb")
    played = load(tmp_path / "a.glb")
    assert find_problems(played, limits=limits) == []
    (over, *_) = find_problems(played, limits=Limits(jerk=8))
    assert 9 < over.size <= 10
