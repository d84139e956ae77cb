"""Random tracks, and measures of them that use sampled values alone."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.polynomial import chebyshev
from scipy.spatial.transform import Rotation

from weldline.model import Mode, QuaternionSpline, Scene, SceneObject, Smoothness, Spline

PROMISES = {
    Mode.STEP: Smoothness.C0,
    Mode.LINEAR: Smoothness.C0,
    Mode.CORNER: Smoothness.C0,
    Mode.NORMALISED: Smoothness.C0,
    Mode.ALIGNED: Smoothness.G1,
    Mode.C1: Smoothness.C1,
    Mode.CATMULL_ROM: Smoothness.C1,
    Mode.SQUAD: Smoothness.C1,
}


class Make:
    def __init__(self, rng):
        self.rng = rng

    def times(self, count, unevenness=3):
        """Half of the intervals are at one extreme or the other."""
        powers = np.clip(self.rng.uniform(-1, 1, count - 1), -0.5, 0.5)
        return np.append(0, np.cumsum(float(unevenness) ** powers))

    def points(self, count, loop=False):
        points = self.rng.normal(size=(count, 3))
        points[-1] = points[0 if loop else -1]
        return points

    def quaternions(self, count, loop=False, widest=150):
        while True:
            keys = [Rotation.random(random_state=self.rng)]
            for axis in self.rng.normal(size=(count - 1, 3)):
                turn = axis / np.linalg.norm(axis) * self.rng.uniform(1, widest)
                keys.append(keys[-1] * Rotation.from_rotvec(turn, degrees=True))
            keys[-1] = keys[0 if loop else -1]
            if count < 2 or (keys[-2].inv() * keys[-1]).magnitude() <= np.radians(widest):
                return np.array([key.as_quat(scalar_first=True) for key in keys])

    def _layout(self, kind, fewest, unevenness):
        count = int(self.rng.integers(fewest, 8))
        # A few modes at a time, so that runs of one mode occur too.
        palette = self.rng.choice([mode.label for mode in kind.MODES], self.rng.integers(1, 6))
        loop = count > 1 and self.rng.random() < 0.4
        return self.times(count, unevenness), list(self.rng.choice(palette, count)), loop

    def mixed_path(self, fewest=1, unevenness=3):
        """Any modes, with some straight segments and some raised degrees."""
        times, modes, loop = self._layout(Spline, fewest, unevenness)
        path = Spline.through(times, self.points(len(times), loop), modes, loop)
        straight, raised = self.rng.random((2, len(times))) < 0.15
        straight[-1] = raised[-1] = False
        inner = np.where((raised & ~straight)[:, None, None], 0.3, np.nan)
        inner = inner * self.rng.normal(size=(len(times), 2, 3))
        return replace(path, straight=straight, inner=inner)

    def mixed_rotation(self, fewest=1, unevenness=3):
        """Any modes, with some segments that wind the long way round or whole turns."""
        times, modes, loop = self._layout(QuaternionSpline, fewest, unevenness)
        spin = QuaternionSpline.through(times, self.quaternions(len(times), loop), modes, loop)
        laps = self.rng.choice([0, 0, 0, 0, 0, -1, 1, 2], (len(times) - 1, 1))
        axes = spin.turns / np.maximum(np.linalg.norm(spin.turns, axis=1, keepdims=True), 1e-9)
        windings = (spin.turns + 2 * np.pi * laps * axes) * (laps != 0)
        return replace(spin, windings=np.vstack([windings, np.zeros(3)]))

    def scene(self, fewest=2):
        return Scene((SceneObject("Cube", self.mixed_path(fewest), self.mixed_rotation(fewest)),))


class Measure:
    NODES = chebyshev.chebpts1(14)
    _fit = np.linalg.inv(chebyshev.chebvander(NODES, 13))

    @classmethod
    def derivatives(cls, function, times, reaches):
        """Orders 0 to 3 at `times`, of the polynomial through samples on one side of each."""
        times, reaches = np.broadcast_arrays(np.atleast_1d(times), reaches)
        samples = function(times + reaches * (cls.NODES[:, None] + 1) / 2)
        series = np.tensordot(cls._fit, samples - samples[0], 1)
        orders = [
            chebyshev.chebval(-1.0, chebyshev.chebder(series, k)) * (2 / reaches[:, None]) ** k
            for k in range(4)
        ]
        return [orders[0] + samples[0], *orders[1:]]

    @classmethod
    def angular(cls, function, times, reaches):
        """The matrix, then angular velocity, acceleration and jerk in the world, from R' R^T."""

        def matrices(t):
            turned = Rotation.from_quat(function(t).reshape(-1, 4), scalar_first=True)
            return turned.as_matrix().reshape(*t.shape, 9)

        r = [each.reshape(-1, 3, 3) for each in cls.derivatives(matrices, times, reaches)]
        back = [each.swapaxes(1, 2) for each in r]
        skews = [
            r[1] @ back[0],
            r[2] @ back[0] + r[1] @ back[1],
            r[3] @ back[0] + 2 * r[2] @ back[1] + r[1] @ back[2],
        ]
        return [r[0].reshape(-1, 9), *(each[:, (2, 0, 1), (1, 2, 0)] for each in skews)]

    @classmethod
    def sides(cls, track):
        """The welds that join two segments, and their sampled derivatives before and after."""
        welds = np.arange(1, len(track) - (not track.loop))
        following = welds % max(len(track) - 1, 1)
        measure, share = (cls.derivatives, 1) if isinstance(track, Spline) else (cls.angular, 0.04)
        reaches = share * track.durations
        if not isinstance(track, Spline) and Mode.NATURAL in track.modes:
            # It may swing through many turns, which no polynomial would follow.
            reaches = np.minimum(reaches, 1 / np.abs(track(track.times, 1)).max(initial=1e-9))
        before = measure(track, track.times[welds], -reaches[welds - 1])
        after = measure(track, track.times[following], reaches[following])
        return welds, before, after

    @staticmethod
    def promises(track):
        """The class that each key's mode promises, as far as its neighbours allow."""
        classes = np.array([PROMISES.get(Mode(mode), Smoothness.C2) for mode in track.modes])
        if isinstance(track, Spline):
            classes[track.tcb[:, 1] != 0] = Smoothness.C0
            classes[1:-1][track.straight[:-2] & track.straight[1:-1]] = Smoothness.C0
            if track.loop and track.straight[0] and track.straight[-2]:
                classes[[0, -1]] = Smoothness.C0
        classes[1:][track.holds] = Smoothness.GAP
        if track.loop:
            classes[[0, -1]] = classes[-1] * track.closed
        return classes

    @classmethod
    def assert_promises_kept(cls, track):
        if len(track) < 3 - track.loop:
            return
        welds, before, after = cls.sides(track)
        promised = cls.promises(track)[welds]
        pace = 1 / track.durations.min()
        for order, needed in enumerate((Smoothness.C0, Smoothness.C1, Smoothness.C2)):
            scale = np.abs(before[order]).max() + pace**order
            jumps = np.abs(after[order] - before[order]).max(axis=1)
            assert (jumps[promised >= needed] <= 1e-8 * 10**order * scale).all(), f"order {order}"
        arriving, leaving = (
            before[1][promised == Smoothness.G1],
            after[1][promised == Smoothness.G1],
        )
        speeds = np.linalg.norm(arriving, axis=1) * np.linalg.norm(leaving, axis=1)
        assert np.allclose((arriving * leaving).sum(axis=1), speeds, rtol=1e-7, atol=1e-7)

    @staticmethod
    def assert_close(found, expected, tolerance=1e-9):
        """Absolutely for small numbers, and relative to the largest for large ones."""
        error = np.abs(np.subtract(found, expected)).max()
        assert error <= tolerance * max(1, np.abs(expected).max())

    @staticmethod
    def grid(track, per_segment=16):
        """Times inside every segment, a row for each."""
        fractions = (np.arange(per_segment) + 0.5) / per_segment
        return track.times[:-1, None] + track.durations[:, None] * fractions

    @staticmethod
    def angles(a, b):
        a, b = (Rotation.from_quat(np.reshape(q, (-1, 4)), scalar_first=True) for q in (a, b))
        return (a.inv() * b).magnitude()


@pytest.fixture
def rng():
    return np.random.default_rng(2718)


@pytest.fixture
def make(rng):
    return Make(rng)


@pytest.fixture
def measure():
    return Measure


@pytest.fixture
def ten_points():
    """The worked example: three cubics that share a velocity at both welds."""
    x = (0, 1, 2, 3, 4, 5, 6, 7, 9, 10)
    y = (0, 2, 2, 0, -2, -2, 0, 2, 1, 0)
    z = (0, 0, 0, 0, 0, 1, 2, 3, 3, 0)
    return np.column_stack([x, y, z]).astype(float)


@pytest.fixture
def yaw():
    """Quaternions for turns about +Y, in degrees."""

    def turned(degrees):
        halves = np.radians(degrees)[..., None] / 2
        return np.cos(halves) * (1, 0, 0, 0) + np.sin(halves) * (0, 0, 1, 0)

    return turned
