import numpy as np
import pytest
from pytest import approx

from weldline.model import (
    Handle,
    Mode,
    QuaternionSpline,
    Smoothness,
    Spline,
    TrackId,
    WeldlineError,
    continuity,
    edits,
)

PATH, ROTATION = TrackId("Cube", "position"), TrackId("Cube", "rotation")


@pytest.fixture
def scene(make, scene_of):
    times = [0, 1, 3, 4]
    return scene_of(
        Spline.through(times, make.points(4)), QuaternionSpline.through(times, make.quaternions(4))
    )


def test_keying_adds_a_key_or_changes_the_one_that_is_there(scene):
    path = edits.set_key(edits.set_key(scene, PATH, 2), PATH, 1, (7, 8, 9)).track(PATH)
    assert path.times.tolist() == [0, 1, 2, 3, 4]
    assert np.allclose(path([1, 2]), [[7, 8, 9], scene.track(PATH)(2)], 0, 1e-14)


def test_a_size_without_keys_changes_without_being_animated(scene):
    sized = edits.set_at(scene, TrackId("Cube", "scale"), 2, (1, 2, 3))["Cube"]
    assert (sized.scale, sized.rest.scale) == (None, (1, 2, 3))
    assert len(edits.set_at(scene, PATH, 2, (1, 2, 3)).track(PATH)) == 5


@pytest.mark.parametrize("which", [PATH, ROTATION])
def test_a_closed_loop_is_smooth_and_stays_closed_when_a_key_goes(scene, which):
    looped = edits.close_loop(scene, which)
    for keys in ([], [0], [2], [4], [0, 1]):
        track = edits.delete_keys(looped, which, keys).track(which)
        assert len(track) == 5 - len(keys)
        assert track.durations.sum() == approx(looped.track(which).durations.sum())
        assert track.loop
        assert continuity(track).worst == Smoothness.C2


def test_without_its_keys_an_object_rests_where_it_started(scene):
    emptied = edits.delete_keys(scene, PATH, range(4))
    assert emptied["Cube"].position is None
    assert np.array_equal(emptied.pose("Cube", 2)[0], scene.pose("Cube", 0)[0])


@pytest.mark.parametrize(
    ("keys", "seconds", "times"),
    [
        ([1, 2], 0.5, [0, 1.5, 3.5, 4]),
        ([1], 9, [0, 89 / 30, 3, 4]),
        ([1], -9, [0, 1 / 30, 3, 4]),
        ([0, 1], -9, [0, 1, 3, 4]),
        ([], 1, [0, 1, 3, 4]),
    ],
)
def test_sliding_stops_a_frame_short_of_a_neighbour(scene, keys, seconds, times):
    assert edits.slide_keys(scene, PATH, keys, seconds).track(PATH).times.tolist() == times


@pytest.mark.parametrize("which", [PATH, ROTATION])
def test_a_set_velocity_and_acceleration_hold_on_both_sides(scene, which, measure):
    changed = edits.set_velocity(scene, which, 1, 0, (1, 2, 3))
    track = edits.set_acceleration(changed, which, 1, (-4, 5, 6)).track(which)
    _, before, after = measure.sides(track)
    for side in (before, after):
        measure.assert_close([side[1][0], side[2][0]], [(1, 2, 3), (-4, 5, 6)], 1e-6)


@pytest.mark.parametrize("which", [PATH, ROTATION])
def test_taking_over_an_auto_key_leaves_the_motion(scene, which, measure):
    before, after = scene.track(which), edits.set_mode(scene, which, [1], "c2").track(which)
    assert after.mode(1) == Mode.C2
    measure.assert_close(after(measure.grid(before)), before(measure.grid(before)))


def test_full_tension_stops_at_the_weld(scene):
    assert edits.set_tcb(scene, PATH, [1], (1, 0, 0)).track(PATH)(1, 1) == approx([0, 0, 0])


@pytest.mark.parametrize(
    ("edit", "arguments", "cause"),
    [
        (edits.set_key, (TrackId("Ball", "position"), 1), "no object 'Ball'"),
        (edits.set_key, (TrackId("Cube", "size"), 1), "no channel 'size'"),
        (edits.set_key, (TrackId("Cube", "size"), 1, (1, 1, 1)), "no channel 'size'"),
        (edits.set_key, (PATH, np.nan, (0, 0, 0)), "the time must be finite"),
        (edits.set_key, (ROTATION, 1, (0, 0, 0, 0)), "zero quaternion"),
        (edits.set_value, (PATH, 1, (1, 2)), "needs 3 numbers"),
        (edits.set_value, (PATH, 1, 5), "needs 3 numbers"),
        (edits.set_value, (PATH, 9, (1, 2, 3)), "no key 9"),
        (edits.set_times, (PATH, [1], [3]), "pass the one at 3 s"),
        (edits.slide_keys, (PATH, [9], 1), "no key 9"),
        (edits.delete_keys, (TrackId("Cube", "scale"), [0]), "no scale keys"),
        (edits.delete_keys, (PATH, [0.5]), "whole number"),
        (edits.set_mode, (ROTATION, [0], "corner"), "no mode 'corner'"),
        (edits.set_velocity, (PATH, 1, 0, (1, np.inf, 0)), "finite"),
        (edits.move_welds, ("Cube", [1], (1, 2)), "needs 3 numbers"),
        (edits.move_handle, ("Cube", Handle(0, 5), (1, 2, 3)), "no handle 5"),
        (edits.extend_path, ("Cube", (1, 2)), "needs 3 numbers"),
        (edits.set_degree, ("Cube", 3, 2), "no segment 3"),
        (edits.set_turn, ("Cube", 3, (1, 2, 3)), "no segment 3"),
        (edits.set_turn, ("Cube", 0, (1, 2)), "needs 3 numbers"),
        (edits.add_turns, ("Cube", 3, 1), "no segment 3"),
        (edits.flip_turn, ("Cube", 3), "no segment 3"),
        (edits.move_by, ("Cube", 1, (1, 2)), "needs 3 numbers"),
        (edits.turn_by, ("Cube", 1, (1, 2)), "needs 3 numbers"),
        (edits.set_duration, (0,), "more than zero"),
        (edits.set_frame_rate, (-1,), "frame rate"),
    ],
)
def test_bad_input_is_named(scene, edit, arguments, cause):
    with pytest.raises(WeldlineError, match=cause):
        edit(scene, *arguments)
