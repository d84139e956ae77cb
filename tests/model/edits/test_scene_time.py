import numpy as np
import pytest

from weldline.model import (
    Aim,
    Limits,
    Marker,
    PlayRange,
    QuaternionSpline,
    Scene,
    SceneObject,
    Spline,
    Timing,
    WeldlineError,
    edits,
    quaternion,
)
from weldline.model.formats import weld
from weldline.model.scene.stamps import Stamps

POINTS = [(0, 0, 0), (2, 1, 0), (2, 1, 0), (3, 0, 2), (0, 1, 3)]
PATH = Spline.through([0.5, 1, 2, 3, 4.5], POINTS)
LOOP = Spline.through([0, 1, 2, 3], [(0, 0, 0), (2, 1, 0), (1, 0, 2), (0, 0, 0)], loop=True)
SPIN = QuaternionSpline.through([0, 1.5, 4], quaternion.from_turn(np.eye(3)))
TIMINGS = [
    None,
    Timing("constant", ease_in=0.5, ease_out=1, start=1),
    Timing("constant", duration=7, pauses=[(2.5, 1)]),
    Timing(duration=6, reverse=True),
    Timing(pauses=[(0.8, 0.5)]),
    Timing("limits"),
    Timing(duration=6, enabled=False),
]


def shot(timing, path=PATH):
    limits = Limits(speed=3, acceleration=4)
    return Scene(
        (
            SceneObject("Rig", LOOP),
            SceneObject("Car", path, SPIN, parent="Rig", timing=timing, limits=limits),
            SceneObject("Eye", Spline.through([0], [(9, 9, 9)]), kind="camera", aim=Aim("Car")),
        ),
        end=12,
        markers=(Marker(2, "Hit"),),
        play_range=PlayRange(1, None),
    )


def assert_plays_alike(before, after, times, new_times):
    (positions, rotations), (moved, turned) = before.poses(times), after.poses(new_times)
    assert np.allclose(moved, positions, atol=1e-6)
    assert np.allclose(np.abs((rotations * turned).sum(axis=-1)), 1, atol=1e-10)


@pytest.mark.parametrize("factor", [1.2, 0.5])
@pytest.mark.parametrize("timing", TIMINGS)
def test_a_stretched_scene_plays_the_same_at_another_speed(timing, factor):
    before, times = shot(timing), np.linspace(0, 12, 97)
    after = edits.stretch_scene(before, factor)
    assert_plays_alike(before, after, times, times * factor)
    assert after.markers == (Marker(2 * factor, "Hit"),)
    assert after.play_span == pytest.approx((factor, 12 * factor))


@pytest.mark.parametrize("timing", TIMINGS)
def test_a_slid_scene_plays_the_same_later(timing):
    before, times = shot(timing), np.linspace(0, 12, 97)
    after = edits.slide_scene(before, 1.5)
    assert_plays_alike(before, after, times, times + 1.5)
    assert (after.markers[0].time, after.play_span) == (3.5, (2.5, 13.5))


def test_markers_stay_in_order_and_a_moment_has_one():
    scene = edits.add_markers(shot(None), Marker(3), Marker(2), Marker(1, "Go"))
    assert scene.markers == (Marker(1, "Go"), Marker(2, "Hit"), Marker(3))
    scene = edits.rename_marker(edits.move_marker(scene, 0, 5), 1, "Beat")
    assert edits.delete_marker(scene, 0).markers == (Marker(3, "Beat"), Marker(5, "Go"))
    assert weld.decode(weld.encode(scene)) == scene
    assert edits.add_scene(Scene(), scene).markers == scene.markers


def test_an_end_of_the_range_at_the_scenes_own_follows_it():
    scene = edits.set_play_range(shot(None), 2, 12)
    assert edits.set_duration(scene, 20).play_span == (2, 20)
    assert edits.set_duration(scene, 1).play_span == (0, 1)
    with pytest.raises(WeldlineError, match="stop after it starts"):
        edits.set_play_range(scene, 3, 2)


def test_cuts_delays_lags_and_shakes_stay_in_step():
    before = edits.add_objects(shot(None), SceneObject("Chaser"))
    before = edits.add_cut(edits.follow(before, "Chaser", "Car", 0.5), 2, "Eye")
    before = edits.set_shake(before.with_settings("Eye", aim=Aim("Car", lag=0.3)), "Eye")
    after, times = edits.stretch_scene(before, 1.2), np.linspace(0, 12, 49)
    assert_plays_alike(before, after, times, times * 1.2)
    assert after.cuts[0].time == 2.4


def test_a_recordings_stamps_go_with_its_keys():
    scene = Scene((SceneObject("Walk", PATH, stamps=Stamps(np.array([0.5, 2, 4.5]))),))
    assert edits.stretch_scene(scene, 2)["Walk"].stamps.times.tolist() == [1, 4, 9]
