"""The promises of `auto`, for paths and rotations alike, judged from sampled values."""

import numpy as np
import pytest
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
    for count in [2, 3, 4, 7] * 5:
        track = random_track(make, kind, count, loop)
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
    for count in [1, 2, 3, 5, 5] * 20:
        moves = rng.choice([-1, 1, 1], count) * np.radians(150) * rng.random(count) ** 3
        places, times = np.append(0, np.cumsum(moves)), make.times(count + 1, 100)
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


def test_a_straight_run_among_bends_stays_straight_and_a_steady_one_steady(make, rng):
    for _ in range(20):
        times, keys = make.times(8, 100), make.points(8)
        keys[2:6] = np.outer(np.sort(rng.random(4)), (1, 0, 0))
        t = np.linspace(times[3], times[4], 9)
        assert np.abs(Spline.through(times, keys)(t)[:, 1:]).max() < 1e-14
        keys[2:6, 0] = times[2:6]
        assert np.allclose(Spline.through(times, keys)(t)[:, 0], t, rtol=0, atol=1e-11)


def test_a_nudge_to_a_key_only_nudges_the_motion(make, measure, rng):
    """Also from keys that are equal or on a line, where the limits are at their tightest."""
    for _ in range(50):
        times, keys = make.times(6), np.outer(rng.integers(3, size=6), (1, 2, 2))
        path = Spline.through(times, keys)
        nudged = Spline.through(times, keys + 1e-7 * make.points(6))
        assert np.abs(nudged(measure.grid(path)) - path(measure.grid(path))).max() < 1e-4


def route_ratio(measure, spin):
    q = spin(np.linspace(spin.times[:-1], spin.times[1:], 40, axis=1))
    shortest = measure.angles(spin.values[:-1], spin.values[1:]).sum()
    return measure.angles(q[:, :-1], q[:, 1:]).sum() / shortest


@either_end
def test_rotations_take_a_short_route(make, measure, rng, loop):
    for _ in range(100):
        spin = random_track(make, QuaternionSpline, int(rng.integers(3, 7)), loop)
        assert route_ratio(measure, spin) <= 1.2


def climb(score, size, rng, steps):
    """The highest score that a random walk uphill finds."""
    place, best = np.zeros(size), -np.inf
    for step in range(steps):
        trial = rng.normal(size=size)
        if step > steps / 4:
            trial = place + trial * rng.choice([0.03, 0.15, 0.5]) * (rng.random(size) < 0.4)
        if (found := score(trial)) > best:
            place, best = trial, found
    return best


def times_from(powers):
    return np.append(0, np.cumsum(10 ** np.clip(powers, -1, 1)))


@either_end
def test_a_search_finds_no_long_route(measure, rng, loop):
    def score(trial):
        keys = Rotation.from_rotvec(trial[3:].reshape(4, 3)).as_quat(scalar_first=True)
        keys[-1] = keys[0 if loop else -1]
        if measure.angles(keys[:-1], keys[1:]).max() > np.radians(150):
            return 0
        return route_ratio(
            measure, QuaternionSpline.through(times_from(trial[:3]), keys, loop=loop)
        )

    assert 1.1 < climb(score, 15, rng, steps=300) <= 1.2


@either_end
def test_a_search_finds_no_overshoot(measure, rng, loop):
    def score(trial):
        places = np.append(0, np.cumsum(np.sinh(2 * trial[4:])))
        places[-1] *= not loop
        path = Spline.through(times_from(trial[:4]), places, loop=loop)
        return (-np.diff(path(measure.grid(path, 40))) / np.diff(places)[:, None]).max()

    assert climb(score, 8, rng, steps=400) <= 0
