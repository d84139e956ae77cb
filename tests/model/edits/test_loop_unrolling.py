"""Keying a loop outside its first lap, and keying a hold after one."""

from dataclasses import replace

import numpy as np
import pytest

from weldline.model import (
    QuaternionSpline,
    Scene,
    SceneObject,
    Spline,
    TrackId,
    continuity,
    edits,
    quaternion,
)
from weldline.model.edits import presets

PATH, SPIN = TrackId("A", "position"), TrackId("A", "rotation")
BARE = Scene((SceneObject("A", kind="camera"),))
PLACES = [(0, 0, 0), (2, 1, 0), (3, 0, 2), (0, 1, 3), (0, 0, 0)]
TIMES = np.array([0, 1, 2.5, 3.75, 5])


def looping(mode, places=PLACES, times=TIMES):
    turns = quaternion.from_turn(np.array(places) / 2)
    spin = QuaternionSpline.through(times, turns, "linear" if mode == "linear" else "auto", True)
    return Scene((SceneObject("A", Spline.through(times, places, mode, loop=True), spin),))


LOOPS = {
    "orbit": presets.orbit(BARE, "A", (1, 0, 0), 3, 5),
    "aimed orbit": presets.orbit(BARE, "A", (1, 0, 0), 3, 5, height=1, look="centre"),
    "eight": presets.figure_of_eight(BARE, "A", (0, 0, 0), 8, 4, 5),
    "turntable": presets.turntable(BARE, "A", 5),
    **{mode: looping(mode) for mode in ("auto", "natural", "catmull-rom", "linear", "step")},
}
TIMINGS = [
    {},
    {"pace": "constant"},
    {"duration": 4.0, "ease_in": 1.0, "reverse": True},
]


def lasting(scene, seconds, **timing):
    return replace(edits.set_timing(scene, "A", **timing) if timing else scene, end=seconds)


def apart(one, other, start, stop):
    """The largest distance and angle between two motions."""
    times = np.linspace(start, stop, 400, endpoint=False) + 1e-4
    (here, q), (there, r) = one.pose("A", times), other.pose("A", times)
    return max(np.abs(here - there).max(), quaternion.angle_between(q, r).max())


@pytest.mark.parametrize("name", LOOPS)
@pytest.mark.parametrize("stop", [7.0, 9.0, 10.0, 23.0])
def test_a_view_is_keyed_at_its_time_and_the_other_laps_stay(name, stop):
    before, eye = lasting(LOOPS[name], stop), np.array([9.0, 2, 4])
    after = edits.key_view(before, "A", 9.0, eye, quaternion.from_turn((0, 0, 1.0)))
    assert after.pose("A", 9.0)[0] == pytest.approx(eye)
    assert after.stop == max(stop, 9)
    assert apart(before, after, 0, 5 if name == "turntable" else 8.5) < 1e-7
    if stop > 10:
        assert apart(before, after, 10, stop) < 1e-7


@pytest.mark.parametrize("name", LOOPS)
@pytest.mark.parametrize("time", [9.0, 10.0, 12.0])
def test_keying_the_pose_leaves_the_path(name, time):
    before = lasting(LOOPS[name], 12.0)
    after = edits.key_pose(before, "A", time)
    assert after["A"].position.key_at(time) is not None
    times = np.linspace(0.001, 11.999, 500)
    assert after.pose("A", times)[0] == pytest.approx(before.pose("A", times)[0], abs=1e-9)
    assert apart(before, after, 0, 12) < 2e-3


@pytest.mark.parametrize("timing", TIMINGS[1:])
@pytest.mark.parametrize("name", ["aimed orbit", "auto"])
def test_under_a_timing_layer_too(name, timing):
    before = lasting(LOOPS[name], 10.0, **timing)
    after = edits.move_by(before, "A", 9.0, np.array([0, 1.0, 0]))
    assert after.pose("A", 9.0)[0] - before.pose("A", 9.0)[0] == pytest.approx((0, 1, 0), abs=1e-3)
    assert apart(before, after, 0, 7.4) < 2e-3
    assert after["A"].aim == before["A"].aim
    assert after.stop == 10


def test_a_key_before_the_first_lap():
    before = lasting(looping("auto", times=TIMES + 7), 12.0)
    after = edits.set_key(before, PATH, 1.5, (9, 9, 9))
    assert after.pose("A", 1.5)[0] == pytest.approx((9, 9, 9))
    assert (after.start, after.stop) == (0, 12)
    assert apart(before, after, 2, 12) < 1e-9
    assert apart(before, after, 0, 0.7) < 1e-9


def test_a_late_key_leaves_the_laps_before_the_first():
    before = lasting(looping("auto", times=TIMES + 3), 13.0)
    assert apart(before, edits.set_key(before, PATH, 12.0, (9, 9, 9)), 0, 11.7) < 1e-9


def test_a_loop_that_jumps_back_goes_on_jumping():
    before = lasting(looping("auto", [*PLACES[:-1], (1, 1, 1)]), 15.0)
    assert apart(before, edits.set_key(before, PATH, 14.0, (9, 9, 9)), 0, 13.7) < 1e-4


def test_pasted_keys_land_in_a_later_lap():
    before = lasting(LOOPS["orbit"], 15.0)
    copy = edits.copy_keys(looping("auto"), "A", {"position": np.array([1, 2])})
    after = edits.paste_keys(before, "A", copy, 9.0)
    assert after.pose("A", [9, 10.5])[0] == pytest.approx(np.array(PLACES[1:3]))
    assert max(apart(before, after, 0, 8.75), apart(before, after, 11.25, 15)) < 1e-9


@pytest.mark.parametrize("name", ["orbit", "eight", "natural", "catmull-rom", "linear", "auto"])
@pytest.mark.parametrize(("time", "held"), [(7.0, (5, 7)), (-2.0, (-2, 0))])
def test_keying_an_end_pose_again_is_a_hold(name, time, held):
    opened = edits.open_loop(LOOPS[name], PATH)
    if opened["A"].rotation:
        opened = edits.open_loop(edits.set_mode(opened, SPIN, [0], "c2"), SPIN)
    places, turns = edits.key_pose(opened, "A", time).pose("A", np.linspace(*held, 50))
    assert np.ptp(places, axis=0).max() < 1e-12
    assert quaternion.angle_between(turns, turns[0]).max() < 1e-7


def test_pasting_or_duplicating_the_last_pose_is_a_hold_too():
    opened, last = edits.open_loop(LOOPS["orbit"], PATH), {"position": np.array([4])}
    pasted = edits.paste_keys(opened, "A", edits.copy_keys(opened, "A", last), 7.0)
    for scene in (pasted, edits.duplicate_keys(opened, "A", last)[0]):
        assert np.ptp(scene.pose("A", np.linspace(5, scene.stop, 50))[0], axis=0).max() < 1e-12


def test_an_orbit_stays_round_as_it_comes_to_rest():
    scene = edits.key_pose(edits.open_loop(LOOPS["orbit"], PATH), "A", 7.0)
    places = scene.pose("A", np.linspace(0, 7, 200))[0]
    assert np.linalg.norm(places - (1, 0, 0), axis=1) == pytest.approx(3, rel=0.015)
    assert continuity(scene["A"].position).worst.label == "C2"


def test_a_hold_leaves_the_rest_of_a_min_jerk_path():
    opened = edits.open_loop(LOOPS["eight"], PATH)
    assert apart(opened, edits.key_pose(opened, "A", 7.0), 0, 4.5) < 1e-9


@pytest.mark.parametrize("timing", [*TIMINGS, {"duration": 8.0, "reverse": True}])
@pytest.mark.parametrize("path_loops", [True, False])
def test_a_short_spin_is_turned_in_its_own_lap(timing, path_loops):
    spin = QuaternionSpline.turning([0, 1.3], (1, 0, 0, 0), [(0, 2 * np.pi, 0)], "linear", True)
    scene = LOOPS["orbit"] if path_loops else edits.open_loop(LOOPS["orbit"], PATH)
    before = lasting(scene.with_track(SPIN, spin), 10.0, **timing)
    after = edits.turn_by(before, "A", 9.0, np.array([0.3, 0, 0]))
    turns = (each.pose("A", 9.0)[1] for each in (before, after))
    assert quaternion.angle_between(*turns) == pytest.approx(0.3, abs=1e-3)
    assert apart(before, after, 0, 6.9) < 2e-3
