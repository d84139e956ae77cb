import numpy as np
import pytest

from weldline.model import Scene, SceneObject, Spline, edits
from weldline.model.curves import sampling_grids
from weldline.model.curves.blocks import BLOCK
from weldline.model.timing import topp
from weldline.model.timing.range_maximum import range_maximum


def test_the_highest_over_ranges_is_that_of_a_plain_loop():
    random = np.random.default_rng(0)
    lows, highs = np.sort(random.integers(20, 300, (2, 60)), axis=0)
    highs[0], values, expected = lows[0], random.normal(size=60), np.full(300, -np.inf)
    for low, high, value in zip(lows, highs, values, strict=True):
        expected[low:high] = np.maximum(expected[low:high], value)
    assert np.array_equal(range_maximum(300, lows, highs, values), expected)


def test_a_push_carries_on_from_block_to_block():
    count = 3 * BLOCK
    places = np.arange(count) / 1000
    caps = np.pad(np.full(count - 2, 10.0), 1)
    push = np.tile([0.5, 0, 0], (count, 1)), np.zeros((count, 3))
    squares = topp.max_squared_speeds(np.diff(places), 4 * caps, [push], np.full(count - 1, 9.0))
    assert squares == pytest.approx(np.minimum(4 * np.minimum(places, places[::-1]), 40))


@pytest.mark.parametrize("noise", [1e-5, 2e-3])
def test_limits_hold_with_the_few_probes_of_a_very_long_track(monkeypatch, noise):
    monkeypatch.setattr(sampling_grids, "SAMPLE_BUDGET", 1)
    times = np.arange(200) / 30
    points = np.column_stack([times, np.sin(times / 3), 0 * times])
    points += np.random.default_rng(0).normal(scale=noise, size=points.shape)
    scene = Scene([SceneObject("Cube", Spline.through(times, points))])
    scene = edits.set_limits(scene, "Cube", speed=2, acceleration=1, jerk=2)
    scene = edits.set_timing(scene, "Cube", pace="limits")
    rates = scene.motion("Cube", np.linspace(0, scene.stop, 50_000), order=3).linear[1:]
    assert (np.linalg.norm(rates, axis=2).max(axis=1) <= np.multiply([2, 1, 2], 1.0001)).all()


def test_many_short_moves_are_planned_abreast_as_they_are_in_turn(monkeypatch):
    rng = np.random.default_rng(0)
    steps, caps = rng.uniform(0.01, 0.1, 2000), rng.uniform(0.5, 4, 2001)
    caps[[0, -1, *rng.integers(2000, size=400)]] = 0.0
    bounds = [(rng.normal(size=(2001, 3)), rng.normal(size=(2001, 3)))]
    abreast = topp.max_squared_speeds(steps, caps, bounds, np.full(2000, 2.0))
    monkeypatch.setattr(topp, "_FEWEST_ABREAST", 10**6)
    in_turn = topp.max_squared_speeds(steps, caps, bounds, np.full(2000, 2.0))
    assert (abreast < caps).mean() > 0.5
    np.testing.assert_allclose(abreast, in_turn, rtol=1e-12)
