from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp

from weldline.model import QuaternionSpline, WeldlineError, quaternion


def rotations(q):
    return Rotation.from_quat(np.array(q), scalar_first=True)


def test_linear_is_slerp(make, measure):
    times, keys = make.times(30, 100), make.quaternions(30, widest=179)
    spin = QuaternionSpline.through(times, keys, "linear")
    t = measure.grid(spin).ravel()
    expected = Slerp(times, rotations(keys))(t).as_quat(scalar_first=True)
    assert measure.angles(spin(t), expected).max() < 1e-12
    assert (
        measure.angles(quaternion.slerp(*keys[:2], t[:16] / times[1]), expected[:16]).max() < 1e-12
    )


def test_squad_at_even_times_is_shoemakes(make, measure):
    keys = make.quaternions(4, widest=80)
    r, u = rotations(keys), np.linspace(0, 1, 7)

    def slerp(a, b, fractions):
        return a * Rotation.from_rotvec((a.inv() * b).as_rotvec() * fractions[:, None])

    def inner(i):
        logs = (r[i].inv() * r[i + 1]).as_rotvec() + (r[i].inv() * r[i - 1]).as_rotvec()
        return r[i] * Rotation.from_rotvec(-logs / 4)

    expected = slerp(slerp(r[1], r[2], u), slerp(inner(1), inner(2), u), 2 * u * (1 - u))
    spin = QuaternionSpline.through(range(4), keys, "squad")
    assert measure.angles(spin(1 + u), expected.as_quat(scalar_first=True)).max() < 1e-12


def test_normalised_blends_the_components(make, measure):
    (a, b), u = make.quaternions(2), np.linspace(0, 1, 7)[:, None]
    spin = QuaternionSpline.through([0, 1], [a, -b], "normalised")
    assert measure.angles(spin(u[:, 0]), (1 - u) * a + u * b).max() < 1e-12


@pytest.mark.parametrize("side", [-1, 1])
def test_rates_match_sampled_ones_in_any_modes(make, measure, side):
    for _ in range(40):
        spin = make.mixed_rotation(2)
        t = measure.grid(spin, 2).ravel()
        sampled = measure.angular(spin, t, side * 0.04 * spin.durations.repeat(2))
        for order in (1, 2, 3):
            # The sampled jerk of a steady spin carries rounding noise of about 1e-4.
            measure.assert_close(spin(t, order), sampled[order], (1e-8, 1e-6, 5e-4)[order - 1])


@pytest.mark.parametrize("mode", QuaternionSpline.MODES)
def test_the_signs_of_keys_do_not_matter(make, measure, rng, yaw, mode):
    times = make.times(6)
    for keys in (make.quaternions(6), yaw([0, 180, 200, 20, 20, 200])):
        spin = QuaternionSpline.through(times, keys, mode)
        flipped = QuaternionSpline.through(times, keys * rng.choice([-1, 1], (6, 1)), mode)
        t = measure.grid(spin).ravel()
        assert measure.angles(spin(t), flipped(t)).max() < 1e-12


def test_samples_are_unit_length_and_never_change_sign(make, measure, rng):
    keys = make.quaternions(8) * rng.choice([-3, 0.5], (8, 1))
    spin = QuaternionSpline.through(make.times(8), keys)
    q = spin(measure.grid(spin).ravel())
    measure.assert_close(np.linalg.norm(q, axis=1), 1)
    assert (q[1:] * q[:-1]).sum(axis=1).min() > 0.9


def test_turns_of_any_size_are_made_in_the_objects_own_frame(make, measure):
    start, turns = make.quaternions(1)[0], 5 * make.points(6)
    spin, reached = QuaternionSpline.turning(range(7), start, turns, "linear"), rotations(start)
    for segment, turn in enumerate(turns):
        expected = (reached * Rotation.from_rotvec(0.3 * turn)).as_quat(scalar_first=True)
        assert measure.angles(spin(segment + 0.3), expected) < 1e-12
        reached = reached * Rotation.from_rotvec(turn)


@pytest.mark.parametrize("degrees", [180, 359.9999, 360, 720, 3600])
def test_whole_turns_join_their_neighbours_smoothly(make, measure, degrees):
    turns = make.points(3)
    turns[1] = (0, np.radians(degrees), 0)
    spin = QuaternionSpline.turning([0, 1, 3, 4], (1, 0, 0, 0), turns)
    measure.assert_promises_kept(spin)
    q = spin(np.linspace(1, 3, 400))
    assert 0.9 <= measure.angles(q[:-1], q[1:]).sum() / np.radians(degrees) <= 1.2


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: QuaternionSpline.through([0, 1], [(1, 0, 0, 0), (0, 0, 0, 0)]), "index 1"),
        (lambda: QuaternionSpline.through([0, 1], np.eye(2, 3)), "four numbers"),
        (lambda: QuaternionSpline.through([0, 1], np.eye(2, 4), "min-jerk"), "no mode 'min-jerk'"),
        (lambda: QuaternionSpline.through([0, 1], np.eye(2, 4))(0, 4), "0 to 3"),
        (lambda: QuaternionSpline.turning([0, 1], (1, 0, 0, 0), np.eye(3)), "need 1 turns"),
        (lambda: QuaternionSpline.turning([0, 1], np.eye(2, 4), [(1, 0, 0)]), "needs 4 numbers"),
    ],
)
def test_bad_input_is_named(attempt, cause):
    with pytest.raises(WeldlineError, match=cause):
        attempt()


@pytest.mark.parametrize("loop", [False, True])
def test_a_track_of_slerps_plays_as_it_does_beside_a_curved_key(loop):
    rng = np.random.default_rng(3)
    times, keys = rng.uniform(0.2, 1, 12).cumsum(), rng.normal(size=(12, 4))
    keys[2], keys[5:7] = keys[1], [(1, 0, 0, 0), (0, 0, -1, 0)]  # a hold, and exactly half a turn
    modes = ["linear"] * 3 + ["step"] + ["linear"] * 8
    bare = QuaternionSpline.through(times, keys, modes, loop)
    mixed = QuaternionSpline.through(times, keys, [*modes[:10], "auto", "linear"], loop)
    t = np.append(np.linspace(times[0], times[8], 99)[1:], times[1:9])
    for side in ("left", "right"):
        for order in range(4):
            np.testing.assert_allclose(bare(t, order, side), mixed(t, order, side), atol=1e-9)


def test_a_normalised_blend_through_zero_is_still_a_rotation():
    spin = QuaternionSpline.through([0, 1], [(1, 0, 0, 0)] * 2, "normalised")
    # The cubic 1 - 4u(1 - u) touches zero in its middle.
    spin = replace(spin, velocities=np.zeros((2, 2, 3)), stretches=[(-4, -4), (4, 4)])
    assert spin(np.array([0.25, 0.5])).tolist() == [[1, 0, 0, 0]] * 2
