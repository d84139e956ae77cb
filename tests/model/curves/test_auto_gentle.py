"""`auto` accelerates little harder than the natural cubic, on keys from smooth motions."""

import numpy as np
import pytest
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation

from weldline.model import QuaternionSpline, Spline

PROMISED = 1.25


def waves(dimensions, count, quickest):
    """Keys are about a second apart, so a rate of 1.2 has five of them to its period."""

    def motion(rng, times):
        shape = (count, dimensions)
        rates, phases = rng.uniform(quickest / 6, quickest, shape), rng.uniform(0, 7, shape)
        return (rng.normal(size=shape) * np.sin(times[:, None, None] * rates + phases)).sum(axis=1)

    return motion


def helix(rate, rise):
    def motion(rng, times):
        angles = times * rate * rng.uniform(0.7, 1)
        return np.column_stack([np.cos(angles), np.sin(angles), rise * angles])

    return motion


def surging(rng, times):
    """Along a line, never turning back. Where it does, no overshoot means a stop at a key."""
    return 0.9 * times[:, None] + np.sin(rng.uniform(0.3, 0.8) * times[:, None] + rng.uniform(0, 7))


MOTIONS = {
    "slow waves in space": waves(3, 3, 0.3),
    "waves in space": waves(3, 3, 0.7),
    "quick waves in space": waves(3, 3, 1.2),
    "slow waves in a plane": waves(2, 3, 0.3),
    "waves in a plane": waves(2, 3, 0.7),
    "Lissajous figure": waves(3, 1, 0.7),
    "slow helix": helix(0.4, 0.3),
    "quick helix": helix(1.6, 0.3),
    "circle": helix(1.0, 0),
    "surging on a line": surging,
    "very quick waves in space": waves(3, 3, 1.8),
    "quick waves in a plane": waves(2, 3, 1.2),
    "quick Lissajous figure": waves(3, 1, 1.5),
}


def peak_ratio(ours, natural, times, steps_of):
    """By second differences of both curves."""
    t = np.linspace(0, times[-1], 24 * len(times))
    peaks = [np.linalg.norm(np.diff(steps_of(c(t)), axis=0), axis=1).max() for c in (ours, natural)]
    return peaks[0] / peaks[1]


def path_ratio(times, keys):
    curves = Spline.through(times, keys), CubicSpline(times, keys, bc_type="natural")
    return peak_ratio(*curves, times, lambda points: np.diff(points, axis=0))


def rotation_ratio(times, keys):
    """The natural cubic runs through the quaternions' components, and is normalised."""

    def turns(q):
        turned = Rotation.from_quat(q, scalar_first=True)
        return (turned[1:] * turned[:-1].inv()).as_rotvec()

    keys = np.pad(keys, ((0, 0), (0, 3 - keys.shape[1])))
    keys = Rotation.from_rotvec(keys / 2).as_quat(scalar_first=True)
    curves = QuaternionSpline.through(times, keys), CubicSpline(times, keys, bc_type="natural")
    return peak_ratio(*curves, times, turns)


def median(ratio, motion, count, make, rounds):
    tracks = (make.times(count) for _ in range(rounds))
    return np.median([ratio(times, motion(make.rng, times)) for times in tracks])


@pytest.mark.parametrize("count", [3, 10, 30])
@pytest.mark.parametrize("name", MOTIONS)
def test_paths(make, name, count):
    assert median(path_ratio, MOTIONS[name], count, make, rounds=31) <= PROMISED


@pytest.mark.parametrize("count", [3, 10])
@pytest.mark.parametrize("name", MOTIONS)
def test_rotations(make, name, count):
    assert median(rotation_ratio, MOTIONS[name], count, make, rounds=121) <= PROMISED


@pytest.mark.parametrize("count", [6, 20])
def test_loops(make, rng, count):
    ratios = []
    for _ in range(31):
        times = make.times(count)
        angles = 2 * np.pi * times[:, None, None] / times[-1] * np.array([[1], [2]])
        keys = (rng.normal(size=(2, 3)) * np.sin(angles + rng.uniform(0, 7, (2, 3)))).sum(axis=1)
        keys[-1] = keys[0]
        curves = (
            Spline.through(times, keys, loop=True),
            CubicSpline(times, keys, bc_type="periodic"),
        )
        ratios.append(peak_ratio(*curves, times, lambda points: np.diff(points, axis=0)))
    assert np.median(ratios) <= PROMISED
