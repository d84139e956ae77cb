"""Heights stay between their keys, along whichever axis is up."""

from dataclasses import replace

import numpy as np
import pytest

from weldline.model import (
    Mode,
    Rest,
    Scene,
    SceneObject,
    Smoothness,
    Spline,
    TrackId,
    continuity,
    edits,
    load,
    save,
)

TIMES = [0, 2, 8, 10]


def overshoot(heights):
    """How far rows of heights, one for each leg, leave the range of their two ends."""
    ends = heights[:, [0, -1]]
    return max((heights.max(1) - ends.max(1)).max(), (ends.min(1) - heights.min(1)).max())


def legs(times):
    return np.linspace(times[:-1], times[1:], 101, axis=1)


def test_a_cruise_is_flat_where_auto_climbs_past_it():
    points = [(0, 0, 0), (1, 1, 0), (7, 1, 0), (8, 0, 0)]
    level, auto = (Spline.through(TIMES, points, mode) for mode in ("level", "auto"))
    times = np.linspace(2, 8, 50)
    assert np.allclose(level(times)[:, 1], 1, atol=1e-14) and auto(times)[:, 1].max() > 1.2
    assert np.allclose(level(times)[:, 0], auto(times)[:, 0])


@pytest.mark.parametrize("unevenness", [3, 100])
def test_each_leg_is_monotone_and_c2(make, unevenness):
    for trial in range(60):
        loop, times = trial % 3 == 0, make.times(7, unevenness)
        modes = ["level", "level", "rest", "level", "linear", "level", "level"]
        modes = modes if trial % 2 else "level"
        path = Spline.through(times, make.points(7, loop), modes, loop)
        heights = path(legs(times), side="left")[..., 1]
        assert overshoot(heights) < 1e-12
        assert (np.diff(heights) * np.sign(path.chords[:, 1:2])).min() > -1e-12
        assert (continuity(path).classes[path.modes == Mode.LEVEL] == Smoothness.C2).all()


def test_inserting_a_weld_leaves_the_motion(make):
    times = make.times(7)
    scene = Scene((SceneObject("Cube", Spline.through(times, make.points(7), "level")),))
    for time in (times[1:] + times[:-1]) / 2:
        cut = edits.insert_weld(scene, "Cube", time)
        assert np.allclose(cut.pose("Cube", legs(times))[0], scene.pose("Cube", legs(times))[0])


def test_it_is_local_and_plays_a_steady_climb_steadily(make):
    path = Spline.through(np.arange(14), make.points(14), "level")
    times = np.r_[np.linspace(0, 4, 30), np.linspace(10, 13, 30)]
    assert np.array_equal(path.shifted([7], (1, 2, 3))(times), path(times))
    times = make.times(8)
    assert np.allclose(
        Spline.through(times, np.outer(times, (1, 2, 3)), "level")(1.3, 1), (1, 2, 3)
    )


@pytest.mark.parametrize("up", ["+y", "+z", "-x"])
@pytest.mark.parametrize("parent", [None, "Rig"])
def test_up_is_the_scenes_through_any_parent(make, tmp_path, up, parent):
    times, rest = make.times(8), Rest((1, 2, 3), (1, 0.4, 0.2, 0.7), (1, 3, 0.5))
    cube = SceneObject("Cube", Spline.through(times, make.points(8), "level"), parent=parent)
    scene = Scene((SceneObject("Rig", kind="empty", rest=rest), cube), up=up)
    save(scene, tmp_path / "a.weld")
    assert load(tmp_path / "a.weld") == scene
    for each in scene, replace(scene, up="-z"):
        assert overshoot(each.pose("Cube", legs(times))[0] @ each.up_vector) < 1e-12


def test_new_paths_are_level_and_auto_paths_stay_auto():
    which, points = TrackId("Cube", "position"), [(0, 0, 2), (1, 0, 0.5), (7, 0, 0.5), (8, 0, 2)]
    scene = Scene((SceneObject("Cube"),), up="+z")
    for time, point in zip(TIMES, points, strict=True):
        scene = edits.set_key(scene, which, time, point)
    assert scene.track(which).modes.tolist() == [Mode.REST, Mode.LEVEL, Mode.LEVEL, Mode.REST]
    assert scene.pose("Cube", np.linspace(0, 10, 500))[0][:, 2].min() > 0.5 - 1e-12
    saved = edits.set_mode(scene, which, [1, 2], "auto")
    assert Mode.LEVEL not in edits.extend_path(saved, "Cube", (9, 9, 9)).track(which).modes
