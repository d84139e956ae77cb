import numpy as np
import pytest
from scipy.interpolate import make_splprep
from scipy.spatial.transform import Rotation

from weldline.model import Mode, WeldlineError, edits, load, save

MM, TENTH = 0.001, np.radians(0.1)


def smoothing_knots(times, path, tolerance):
    s = len(times) * tolerance**2
    while True:
        spline, _ = make_splprep(path.T, u=times, s=s)
        if np.linalg.norm(spline(times).T - path, axis=1).max() <= tolerance:
            return len(np.unique(spline.t))
        s /= 2


@pytest.fixture
def fitted(recorded, strays, jolts):
    """Fits samples, and checks what every fit promises."""

    def fit(times, path, turns, distance=MM, angle=TENTH):
        scene = edits.fit(recorded(times, path, turns), None, distance, angle)
        assert np.less_equal(strays(scene, times, path, turns), (distance, angle)).all()
        # A tolerance below the noise keeps the noise, which shakes.
        assert not [each for each in jolts(scene) if each.kind != "shake"]
        for track in scene["Move"].tracks.values():
            assert len(track) <= len(times) or len(times) < 5  # So few are keyed motion.
            assert np.array_equal(track.times[[0, -1]], times[[0, -1]])
        return scene

    return fit


def test_the_benchmark_move(fitted, tmp_path):
    t = np.arange(10_000) / 24
    u, sin = t / 7, np.sin
    x, y = 5 * sin(0.31 * u) + sin(1.1 * u), 4 * np.cos(0.23 * u) + 0.5 * sin(1.7 * u)
    angles = np.c_[0.4 * u + 0.5 * sin(0.7 * u), 0.6 * sin(0.45 * u), 0.3 * sin(0.9 * u)]
    scene = fitted(t, np.c_[x, y, 2 + sin(0.5 * u)], Rotation.from_euler("ZYX", angles))
    move = scene["Move"]
    assert len(move.position) <= 50
    assert len(move.rotation) <= 31
    for track in move.tracks.values():
        assert (track.modes == Mode.C2).all()
        assert np.isfinite(track.velocities).all()
        assert np.isfinite(track.accelerations).all()
    save(scene, tmp_path / "fit.weld")
    assert load(tmp_path / "fit.weld") == scene


@pytest.mark.parametrize("noise", [0, 0.0002, 0.002])
def test_fewer_welds_than_a_smoothing_spline_has_knots(noise, wandering, fitted):
    t = np.arange(500) / 5
    path, turns = wandering(t, seed=3)
    path += np.random.default_rng(3).normal(0, noise, path.shape)
    assert len(fitted(t, path, turns)["Move"].position) < smoothing_knots(t, path, MM)


def test_the_tum_recording(fitted, samples):
    rows = np.loadtxt(samples / "tum" / "freiburg1_xyz-groundtruth.txt")
    t, path = rows[:, 0] - rows[0, 0], rows[:, 1:4]
    scene = fitted(t, path, Rotation.from_quat(rows[:, 4:]), 0.005)
    assert len(scene["Move"].position) <= smoothing_knots(t, path, 0.005)


@pytest.mark.parametrize("count", [1, 2, 3, 4, 60])
def test_samples_with_nothing_in_common(count, fitted):
    rng = np.random.default_rng(count)
    t, path = np.cumsum(rng.uniform(0.1, 1, count)), rng.normal(size=(count, 3))
    scene = fitted(t, path, Rotation.from_quat(rng.normal(size=(count, 4))))
    assert np.array_equal(scene["Move"].position.values[[0, -1]], path[[0, -1]])


def test_map_coordinates_cost_no_keys(wandering, fitted):
    t = np.arange(2000) / 10
    path, turns = wandering(t)
    near, far = (fitted(t, path + shift, turns)["Move"].position for shift in (0, 5e6))
    assert len(far) <= len(near) + 1


@pytest.mark.parametrize("noise", [0, 0.005])
@pytest.mark.parametrize("uneven", [False, True])
def test_no_swing_inside_gaps(noise, uneven, wandering, fitted):
    rng = np.random.default_rng(5)
    steps = 10 ** rng.uniform(-6, -1, 600) if uneven else np.full(600, 0.01)
    gaps = np.array([0, 150, 151, 400])
    steps[gaps + 1] = 5, 20, 3, 60
    t = np.cumsum(steps)
    path, turns = wandering(t)
    path += rng.normal(0, noise, path.shape)
    track = fitted(t, path, turns)["Move"].position
    for gap in gaps:
        line = np.linspace(path[gap], path[gap + 1], 500)
        apart = np.linalg.norm(track(np.linspace(t[gap], t[gap + 1], 500)) - line, axis=1)
        assert apart.max() < 0.27 * np.linalg.norm(line[-1] - line[0]) + MM


def test_a_lone_spike_among_many_samples_is_met_and_progress_is_told(recorded, wandering):
    t = np.arange(100_000) / 200
    path, _ = wandering(t)
    path[54_321] += 0.01
    told = []
    track = edits.fit(recorded(t, path), None, MM, progress=told.append)["Move"].position
    assert np.linalg.norm(track(t) - path, axis=1).max() <= MM
    assert len(track) < 100
    assert told == sorted(told)
    assert (told[0], told[-1]) == (0, 1)


@pytest.mark.parametrize("bad", [0, -1, np.nan, np.inf, "tight"])
@pytest.mark.parametrize("option", ["tolerance", "angle_tolerance"])
def test_bad_tolerances_are_refused(option, bad, recorded):
    with pytest.raises(WeldlineError, match="tolerance"):
        edits.fit(recorded([0, 1, 2], np.eye(3)), **{option: bad})
