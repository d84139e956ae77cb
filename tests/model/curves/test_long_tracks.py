"""The quick ways of playing long tracks and many times give what the plain ways do."""

from dataclasses import astuple, replace

import numpy as np
import pytest

from weldline.model import (
    Mode,
    QuaternionSpline,
    Scene,
    SceneObject,
    Spline,
    TrackId,
    WeldlineError,
    continuity,
    edits,
)
from weldline.model.curves.arc_length import total_length
from weldline.model.curves.knots import Knots
from weldline.model.curves.resampling import FixedTimes, resampled
from weldline.model.document import history

COUNT = 2500


def long_scene(make, rng, loop):
    times, tracks = make.times(COUNT, 10), []
    for kind, values in (
        (Spline, make.points(COUNT)),
        (QuaternionSpline, rng.normal(size=(COUNT, 4))),
    ):
        local = [mode for mode in kind.MODES if mode not in (Mode.NATURAL, Mode.MIN_JERK)]
        modes = np.repeat(rng.choice(local + [Mode.AUTO] * 9, COUNT // 5), 5)
        values[-1] = values[0 if loop else -1]
        tracks.append(kind(times, values, modes, loop=loop))
    return Scene([SceneObject("Cube", *tracks)])


def edited(scene, rng):
    which = TrackId("Cube", ("position", "rotation")[rng.integers(2)])
    track, vector = scene.track(which), rng.normal(size=3)
    key = int(rng.choice([0, 1, 6, len(track) - 2, *rng.integers(len(track) - 1, size=6)]))
    between = track.times[key : key + 2].mean()
    edit, *arguments = [
        (edits.set_value, which, key, rng.normal(size=track.values.shape[1])),
        (edits.delete_keys, which, [key, key + 1]),
        (edits.set_key, which, between),
        (edits.set_times, which, [key], [between]),
        (edits.set_mode, which, [key], track.MODES[rng.integers(len(track.MODES))]),
        (edits.add_turns, "Cube", key, 1),
        (edits.turn_by, "Cube", between, 3 * vector),
        (edits.set_degree, "Cube", key, int(rng.choice([1, 7]))),
    ][rng.integers(8)]
    try:
        return edit(scene, *arguments)
    except WeldlineError:
        return scene


def assert_plays_as_if_new(track):
    new = replace(track)
    assert new.patch is None
    times = np.concatenate([track.times, track.times + 0.03, [-5.0]])
    for order, side in ((0, "right"), (1, "left"), (2, "right")):
        wanted = new(times, order, side)
        assert np.allclose(track(times, order, side), wanted, 1e-9, 1e-9)
        for row in (0, 900, COUNT - 9):
            assert np.allclose(track(times[row], order, side), wanted[row], 1e-9, 1e-9)
    for ours, theirs in zip(astuple(continuity(track)), astuple(continuity(new)), strict=True):
        assert np.allclose(ours, theirs, 1e-7, 1e-7)
    assert total_length(track) == pytest.approx(total_length(new), rel=1e-3)
    if isinstance(track, Spline):
        every = np.arange(len(track) - 1)
        assert np.allclose(track.shapes(every).offsets(), new.segments.offsets())


@pytest.mark.parametrize("loop", [False, True])
def test_an_edited_track_plays_as_one_compiled_afresh(make, rng, loop):
    steps, patched = history.History(long_scene(make, rng, loop)), 0
    steps.scene.pose("Cube", 0.0)
    for count in range(36):
        if count % 6 == 5:
            steps.go_to(steps.place - 3)
        else:
            steps.commit("Edit", edited(steps.scene, rng))
        for track in steps.scene["Cube"].tracks.values():
            patched += track.patch is not None
            assert_plays_as_if_new(track)
    assert patched > 30


def test_old_steps_keep_their_keys_alone_and_within_a_budget(make, monkeypatch):
    path = Spline.through(np.arange(COUNT), make.points(COUNT))
    monkeypatch.setattr(history, "MOST_BYTES", 10.9 * path.values.nbytes)
    steps, paths = history.History(Scene([SceneObject("Cube", path)])), []
    results = []
    for weld in range(20):
        steps.commit("Move", edits.move_welds(steps.scene, "Cube", [weld], (1, 0, 0)))
        paths.append(steps.scene["Cube"].position)
        results.append(continuity(paths[-1]))
    assert len(steps.labels) == 9
    kept = [continuity(each) is result for each, result in zip(paths, results, strict=True)]
    assert kept[-4:] == [False, False, True, True]


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("unevenness", [2, 1e5])
def test_the_grid_finds_the_pieces_that_a_search_does(make, rng, side, unevenness):
    knots = make.times(700, unevenness) - 40
    times = np.concatenate(
        [np.tile(knots, 3), rng.uniform(-50, knots[-1] + 9, 4000), [-1e30, 1e30]]
    )
    pieces, _ = Knots(knots, False).locate(times, side, inner_ends=False)
    assert np.array_equal(pieces, knots.searchsorted(times, side))


@pytest.mark.parametrize("count", [5, 9000])
@pytest.mark.parametrize("rate", [0, 1])
def test_times_give_the_same_in_any_order_and_one_by_one(make, rng, count, rate):
    path = Spline.through(make.times(count), make.points(count))
    times, order = np.linspace(-1, path.times[-1] + 1, 140_000), rng.permutation(140_000)
    wanted = path(times, rate)
    shuffled = path(times[order].reshape(2, -1), rate)
    assert np.allclose(shuffled, wanted[order].reshape(2, -1, 3), 1e-12, 1e-12)
    assert np.allclose([path(each, rate) for each in times[::999]], wanted[::999], 1e-12, 1e-12)


@pytest.mark.parametrize("loop", [False, True])
def test_compiling_in_stretches_changes_nothing(make, rng, monkeypatch, loop):
    for track in long_scene(make, rng, loop)["Cube"].tracks.values():
        times = track.times + 0.03
        with monkeypatch.context() as patch:
            patch.setattr("weldline.model.curves.mode_rules._STRETCH", 50)
            patch.setattr("weldline.model.curves.blocks.BLOCK", 70)
            stretched = replace(track)(times, 1)
        assert np.allclose(stretched, track(times, 1), 1e-11, 1e-11)


@pytest.mark.parametrize("loop", [False, True])
def test_resampling_after_an_edit_gives_the_new_motion(make, rng, loop):
    scene = long_scene(make, rng, loop)
    times = np.sort(rng.uniform(scene.start - 5, scene.stop + 5, 4 * COUNT))
    for _ in range(12):
        for track in scene["Cube"].tracks.values():
            wanted = replace(track).jet(times, 2)
            assert np.allclose(resampled(track, times, 2, "test"), wanted, 1e-9, 1e-9)
        scene = edited(scene, rng)
        times = np.union1d(times[50:], rng.uniform(scene.start, scene.stop, 50))


@pytest.mark.parametrize("mode", ["auto", "linear", "step", "c1", "min-snap"])
def test_fixed_times_sample_each_version_of_a_spline(make, rng, mode):
    path = Spline.through(make.times(9), make.points(9), mode)
    fixed = FixedTimes(np.sort(rng.uniform(path.times[0] - 1, path.times[-1] + 1, 80)))
    for version in range(4):
        assert np.allclose(fixed.jet(path, 3), path.jet(fixed.times, 3), 1e-9, 1e-9)
        moved = path.shifted([4], rng.normal(size=3))
        path = moved.at_times(path.times * 1.1) if version == 1 else moved


@pytest.mark.parametrize("mode", ["auto", "linear", "step", "natural"])
@pytest.mark.parametrize("laps", [0, 1, 3])
def test_fixed_times_follow_a_drag_and_leave_earlier_samples_alone(make, rng, mode, laps):
    path = Spline.through(make.times(60), make.points(60), mode, loop=laps > 0)
    first, last = path.times[[0, -1]]
    fixed = FixedTimes(np.sort(rng.uniform(first - 1, last + laps * (last - first) + 1, 900)))
    versions = [path]
    for welds in ([30], [0], [59], [5, 50], [30], []):
        versions += [each.shifted(welds, rng.normal(size=3)) for each in (path, versions[-1])]
    for each, jet in [(each, fixed.jet(each, 2)) for each in versions]:
        assert np.allclose(jet, replace(each).jet(fixed.times, 2), 1e-9, 1e-9)


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("mode", ["auto", "linear", "step"])
@pytest.mark.parametrize("loop", [False, True])
def test_many_poses_on_shared_key_times_are_those_of_each_track(rng, side, mode, loop):
    keys = np.cumsum(rng.uniform(0.1, 1, 9000))
    path = Spline.through(keys, rng.normal(size=(9000, 3)), mode, loop=loop)
    spin = QuaternionSpline.through(keys, rng.normal(size=(9000, 4)), mode, loop=loop)
    times = rng.permutation(np.append(keys, rng.uniform(-9, keys[-1] + 9, 11_000))).reshape(-1, 2)
    positions, rotations = Scene((SceneObject("A", path, spin),)).pose("A", times, side)
    assert np.allclose(positions, path(times, 0, side), rtol=0, atol=1e-11)
    assert np.allclose(rotations, spin(times, 0, side), rtol=0, atol=1e-11)
