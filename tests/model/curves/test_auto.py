"""The promises of `auto`, for paths and rotations alike, judged from sampled values."""

import numpy as np
import pytest
from scipy.interpolate import CubicSpline
from scipy.spatial.transform import Rotation

from weldline.model import QuaternionSpline, Spline

either_end = pytest.mark.parametrize("loop", [False, True], ids=["open", "loop"])
either_kind = pytest.mark.parametrize("kind", [Spline, QuaternionSpline])


def random_track(make, kind, count, loop):
    keys = make.points if kind is Spline else make.quaternions
    return kind.through(make.times(count, 100), keys(count, loop), loop=loop)


def rotations(q):
    return Rotation.from_quat(np.reshape(q, (-1, 4)), scalar_first=True)


def on_a_line(kind, times, places, loop=False):
    """A track along or about one slanted axis, and a function that reads its place back."""
    axis = np.array([2, -1, 2]) / 3
    if kind is Spline:
        path = Spline.through(times, places[:, None] * axis, loop=loop)
        return lambda t: path(t) @ axis
    keys = Rotation.from_rotvec(places[:, None] * axis).as_quat(scalar_first=True)
    spin = QuaternionSpline.through(times, keys, loop=loop)

    def read(t):
        q = spin(t)
        return 2 * np.unwrap(np.arctan2(q[..., 1:] @ axis, q[..., 0]).ravel()).reshape(t.shape)

    return read


@either_kind
@either_end
def test_c2_through_every_key(make, measure, kind, loop):
    for _ in range(20):
        track = random_track(make, kind, 7, loop)
        assert track.distance(track(track.times), track.values).max() < 1e-12
        measure.assert_promises_kept(track)


@either_kind
@either_end
def test_moving_a_key_changes_nothing_over_three_segments_away(make, measure, kind, loop):
    for key in range(loop, 12):
        track, other = (random_track(make, kind, 13, loop) for _ in range(2))
        values = track.values.copy()
        values[key] = other.values[key]
        moved, grid = kind.through(track.times, values, loop=loop), measure.grid(track, 4)
        away = np.abs(np.arange(12) + 0.5 - key)
        away = np.minimum(away, 12 - away) if loop else away
        change = track.distance(track(grid), moved(grid)).max(axis=1)
        assert change[away > 3].max() < 1e-13 < change[away < 1].min()


@either_end
def test_turning_the_world_turns_the_motion_and_nothing_else(make, measure, rng, loop):
    for _ in range(20):
        world = Rotation.random(random_state=rng)
        path, spin = (random_track(make, kind, 6, loop) for kind in (Spline, QuaternionSpline))
        t = measure.grid(path).ravel()
        turned = Spline.through(path.times, world.apply(path.values.copy()), loop=loop)
        assert np.allclose(turned(t), world.apply(path(t)), rtol=0, atol=1e-10)

        t, keys = measure.grid(spin).ravel(), world * rotations(spin.values)
        keys = keys.as_quat(scalar_first=True) * rng.choice([-1, 1], (6, 1))
        turned = QuaternionSpline.through(spin.times, keys, loop=loop)
        assert (rotations(turned(t)).inv() * world * rotations(spin(t))).magnitude().max() < 1e-10


@either_kind
@either_end
def test_still_between_equal_keys(make, measure, kind, loop):
    for key in range(5):
        track = random_track(make, kind, 6, loop)
        values = np.insert(track.values, key, track.values[key], axis=0)
        held = kind.through(make.times(7, 100), values, loop=loop)
        assert held.distance(held(measure.grid(held)[key]), values[key]).max() < 1e-14


@either_kind
@either_end
def test_keys_on_a_line_are_never_overshot(make, rng, kind, loop):
    for _ in range(100):
        moves = rng.choice([-1, 1, 1], 5) * np.radians(150) * rng.random(5) ** 3
        places, times = np.append(0, np.cumsum(moves)), make.times(6, 100)
        if loop:
            places = np.append(places[:-1] / 4, 0)
        grid = np.linspace(times[:-1], times[1:], 100, axis=1)
        steps = np.diff(on_a_line(kind, times, places, loop)(grid), axis=1)
        assert (steps * np.sign(np.diff(places))[:, None]).min() > -1e-13


@either_kind
def test_steady_keys_play_as_a_steady_move(make, kind):
    for count in range(2, 12):
        times = make.times(count, 100)
        t = np.linspace(0, times[-1], 500)
        assert np.allclose(on_a_line(kind, times, times / 4)(t), t / 4, rtol=0, atol=1e-12)


def smooth_motion(rng, times):
    """Three waves on each axis, the quickest with about five keys to its period."""
    rates, phases = rng.uniform(0.2, 1.2, (3, 3)), rng.uniform(0, 2 * np.pi, (3, 3))
    return (rng.normal(size=(3, 3)) * np.sin(times[:, None, None] * rates + phases)).sum(axis=1)


def gentleness(make, rng, kind):
    """Peak acceleration over that of a natural cubic, by second differences of both."""
    times = make.times(10)
    t, keys = np.linspace(0, times[-1], 600), smooth_motion(rng, times)
    if kind is Spline:
        curves = Spline.through(times, keys), CubicSpline(times, keys, bc_type="natural")
        steps = [np.diff(curve(t), axis=0) for curve in curves]
    else:
        keys = Rotation.from_rotvec(keys / 2).as_quat(scalar_first=True)
        curves = QuaternionSpline.through(times, keys), CubicSpline(times, keys, bc_type="natural")
        steps = [(r[1:] * r[:-1].inv()).as_rotvec() for r in (rotations(c(t)) for c in curves)]
    ours, natural = (np.linalg.norm(np.diff(each, axis=0), axis=1).max() for each in steps)
    return ours / natural


@either_kind
def test_gentle(make, rng, kind):
    assert np.median([gentleness(make, rng, kind) for _ in range(100)]) <= 1.25


@either_end
def test_rotations_take_a_short_route(make, measure, rng, loop):
    for _ in range(100):
        spin = random_track(make, QuaternionSpline, int(rng.integers(3, 7)), loop)
        q = spin(np.linspace(spin.times[:-1], spin.times[1:], 40, axis=1))
        shortest = measure.angles(spin.values[:-1], spin.values[1:]).sum()
        assert measure.angles(q[:, :-1], q[:, 1:]).sum() <= 1.2 * shortest
