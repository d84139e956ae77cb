"""Waypoints and recordings are told apart by their content, or by `read_as`."""

import numpy as np
import pytest

from weldline.model import Mode, WeldlineError, load

pytestmark = pytest.mark.filterwarnings("ignore::weldline.model.WeldlineWarning")


def helix(count, per_turn):
    angles = np.arange(count) * 2 * np.pi / per_turn
    return np.column_stack([3 * np.cos(angles), angles / 10, 3 * np.sin(angles)])


def mode_of(folder, points, step=None, **options):
    rows = points if step is None else np.column_stack([np.arange(len(points)) * step, points])
    header = "x,y,z" if step is None else "t,x,y,z"
    np.savetxt(folder / "A.csv", rows, "%.3f", ",", header=header, comments="")
    return load(folder / "A.csv", **options)["A"].position.mode(1)


@pytest.mark.parametrize("step", [None, 1.0])
@pytest.mark.parametrize("count", [24, 25, 201, 400])
def test_more_waypoints_are_still_waypoints(tmp_path, count, step):
    survey = np.array([(x % 20 if x // 20 % 2 else 19 - x % 20, 5, x // 20) for x in range(count)])
    for points in helix(count, 12), helix(count, 60), survey * 7.3:
        assert mode_of(tmp_path, points, step) == Mode.LEVEL


@pytest.mark.parametrize("step", [None, 1.0])
def test_noise_or_closeness_makes_a_recording(tmp_path, rng, step):
    noisy = helix(150, 150) + rng.normal(0, 0.01, (150, 3))
    for points in noisy, helix(2000, 2000), rng.normal(size=(500, 3)):
        assert mode_of(tmp_path, points, step) == Mode.LINEAR
    assert mode_of(tmp_path, rng.normal(size=(60, 3)), step) == Mode.LEVEL


def test_it_can_be_said(tmp_path):
    assert mode_of(tmp_path, helix(30, 12), 0.1) == Mode.LINEAR
    assert mode_of(tmp_path, helix(30, 12), 0.1, read_as="waypoints") == Mode.LEVEL
    assert mode_of(tmp_path, helix(30, 12), read_as="recording") == Mode.LINEAR
    with pytest.raises(WeldlineError, match="read_as"):
        mode_of(tmp_path, helix(30, 12), read_as="samples")
