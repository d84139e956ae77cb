"""Timing and aims play, or are refused in words, whatever the size of their numbers."""

import numpy as np
import pytest

from weldline.model import (
    Aim,
    Scene,
    SceneObject,
    Spline,
    Timing,
    WeldlineError,
    edits,
    find_problems,
)

POINTS = [(0, 0, 0), (1, 2, 0), (3, 0, 1)]


def watched(path, timing=None, **more):
    camera = SceneObject("Camera", aim=Aim("Cube"))
    return Scene((SceneObject("Cube", path, timing=timing), camera), **more)


@pytest.mark.parametrize(("first", "ease"), [(1e-160, 0.2), (0, 5e-324)])
def test_a_tiny_number_is_as_good_as_zero(first, ease):
    path = Spline.through([0, 0.5, 1], [(first, 0, 0), *POINTS[1:]])
    scene = watched(path, Timing("constant", duration=2, ease_in=ease))
    assert np.isfinite(scene.pose("Camera", [0, 1, 2])[1]).all()


def test_a_timing_that_overflows_is_refused():
    scene = watched(Spline.through([-1e29, 0.5, 1], POINTS), Timing("constant", duration=2))
    with pytest.raises(WeldlineError, match="timing of 'Cube' has numbers too far apart"):
        find_problems(scene)


def test_an_aim_through_countless_laps_repeats_or_is_refused():
    scene = watched(Spline.through([0, 1, 2, 3], [*POINTS, POINTS[0]], loop=True), end=1e6)
    first, last = scene.pose("Camera", [0.5, 999_999.5])[1]
    assert abs(first @ last) == pytest.approx(1)
    scene = edits.set_aim(scene, "Camera", Aim("Cube", twist="least"))
    with pytest.raises(WeldlineError, match=r"aim of 'Camera' follows loops.*limit"):
        scene.pose("Camera", 0)
