"""Many samples take other routes than few do, and must give the same values."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.interpolate import BPoly

from weldline.model import QuaternionSpline, Scene, SceneObject, Spline
from weldline.model.curves.knots import SIDES, Knots
from weldline.model.curves.monotone_curve import MonotoneCurve
from weldline.model.curves.piecewise import Piecewise
from weldline.model.rotation import quaternion


@pytest.mark.parametrize("degree", [1, 3, 5, 9])
@pytest.mark.parametrize("segments", [1, 40, 300, 30_000])
def test_every_layout_agrees_with_scipy(degree, segments, rng):
    times = np.cumsum(rng.uniform(0.2, 2, segments + 1))
    points = rng.normal(size=(segments, degree + 1, 3))
    starts = np.concatenate([points[:1, 0], points[:, 0], points[-1:, -1]])
    curve = Piecewise(Knots(times, loop=False), starts, points - points[:, :1])
    reference = BPoly(points.swapaxes(0, 1), times)
    rising = np.sort(rng.uniform(times[0], times[-1], 20_011))
    for t in rising, rising[::-1], rng.permutation(rising):
        for order in range(3):
            found = curve.evaluate(*curve.knots.locate(t, "right", inner_ends=True), order)
            np.testing.assert_allclose(found, reference(t, order), atol=1e-10)


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("differs_in", ["nothing", "one time", "looping"])
@pytest.mark.parametrize("name", ["Parent", "Child"])
def test_tracks_share_a_search_only_if_they_play_their_keys_together(side, differs_in, name, rng):
    times = np.arange(9.0)
    turns = quaternion.from_turn(rng.normal(size=(9, 3)))
    turns[-1] = turns[0]
    moved = times + 0.3 * (times == 4) * (differs_in == "one time")
    spin = replace(QuaternionSpline.through(moved, turns), loop=differs_in == "looping")
    path = Spline.through(times, rng.normal(size=(9, 3)), "step")
    parent = SceneObject("Parent", path, spin)
    scene = Scene([parent, replace(parent, name="Child", parent="Parent")])
    t = np.arange(-(2**14), 12 * 2**14) / 2**14  # Enough for two threads, with some on the keys.
    for many, few in zip(scene.pose(name, t, side), scene.pose(name, t[::512], side), strict=True):
        np.testing.assert_allclose(many[::512], few, atol=1e-12)


@pytest.mark.parametrize("degree", [2, 5, 8])
@pytest.mark.parametrize("slowest", [0.0, 0.9])
def test_the_inverse_of_a_monotone_curve_is_right_to_rounding(degree, slowest, rng):
    times = np.cumsum(rng.uniform(0.2, 2, 51))
    slopes = rng.uniform(-0.5, 1, (50, degree)).clip(0) * (1 - slowest) + slowest
    curve = MonotoneCurve.integral(times, slopes)
    values = np.sort(rng.uniform(0, curve.levels[-1], 10_000))
    reference = BPoly((curve.offsets + curve.levels[:-1, None]).T, times)
    np.testing.assert_allclose(reference(curve.inverse(values)), values, rtol=0, atol=1e-13)
