import pickle
from dataclasses import replace

import numpy as np
import pytest

from weldline.model import Aim, Rest, Scene, SceneObject, Spline, TrackId, WeldlineError, edits
from weldline.model.scene import authored, frames


def moving(name, *times):
    return SceneObject(name, Spline.through(times, np.outer(times, (1, 0, 0))))


def test_a_scene_lasts_from_zero_or_its_first_key_to_its_last():
    assert Scene().duration == 0
    assert Scene((moving("A", 1, 2), moving("B", 3, 5))).duration == 5
    assert Scene((moving("A", -1, 2),)).duration == 3


def test_a_set_duration_grows_only_for_new_keys_beyond_it():
    scene, which = edits.set_duration(Scene((moving("A", 0, 4),)), 2), TrackId("A", "position")
    assert edits.set_key(scene, which, 3).duration == 2
    assert edits.set_key(scene, which, 6).duration == 6
    assert edits.set_duration(scene, None).duration == 4


@pytest.mark.parametrize("others", [0, 40])
def test_replacing_one_object_checks_all_that_building_a_scene_does(others, monkeypatch):
    watcher = SceneObject("B", kind="camera", aim=Aim("A"))
    rest = [SceneObject(f"{i}") for i in range(others)]
    scene = edits.add_cut(Scene((moving("A", 0, 1), watcher, *rest)), 0.5, "B")
    moved = edits.move_welds(scene, "A", [1], (0, 2, 0))
    assert moved == replace(scene, objects=(moved["A"], watcher, *rest))
    assert moved.pose("A", 1)[0].tolist() == [1, 2, 0]
    assert edits.set_times(moved, TrackId("A", "position"), [1], [3]).duration == 3
    assert moved.with_settings("B", kind="cube").cuts == ()
    with pytest.raises(WeldlineError, match="does not exist"):
        moved.with_settings("B", aim=Aim("C"))
    with pytest.raises(WeldlineError, match="moves with it"):
        moved.with_settings("A", parent="B")
    monkeypatch.setattr(authored, "MOST_KEYS", 2)
    with pytest.raises(WeldlineError, match="3 keys"):
        edits.insert_weld(moved, "A", 0.5)


def test_the_lead_is_the_first_animated_object():
    assert Scene((SceneObject("A"), moving("B", 0), moving("C", 0, 1))).lead.name == "C"
    assert Scene((SceneObject("A"),)).lead.name == "A"
    assert Scene().lead is None


def test_objects_may_be_nested_deeper_than_python_recurses():
    rest = Rest(position=(1, 0, 0))
    chain = [SceneObject(f"{i}", parent=f"{i - 1}" if i else None, rest=rest) for i in range(1000)]
    assert Scene(chain[::-1]).pose("999", 0)[0].tolist() == [1000, 0, 0]
    with pytest.raises(WeldlineError, match="nested more than 1000"):
        Scene([*chain, SceneObject("Last", parent="999")])


@pytest.mark.parametrize("fps", [24, 29.97, 30000 / 1001, 240])
def test_frames_survive_rounding(fps):
    for frame in (*range(-3, 200), 10**7):
        time = frame / fps
        assert frames.frame_at(time, fps) == frame
        assert frames.frames_between(time, time, fps) == range(frame, frame + 1)
        assert frames.snapped(time + 0.4 / fps, fps) == time
        assert frames.stepped(time, fps, 1) == (frame + 1) / fps
        assert frames.stepped(time + 0.4 / fps, fps, -1) == time


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: SceneObject(""), "needs a name"),
        (lambda: SceneObject("A", Spline.through([0], [0])), "3 numbers per key"),
        (lambda: SceneObject("A", rotation=Spline.through([0], [[1] * 4])), "QuaternionSpline"),
        (lambda: Scene([SceneObject("A")] * 2), "two objects are named 'A'"),
        (lambda: Scene([SceneObject("A", parent="B")]), "'B', does not exist"),
        (lambda: Scene([SceneObject("A", parent="A")]), "its own ancestor"),
        (lambda: Scene([SceneObject("A")])["B"], "no object 'B'; the scene has 'A'"),
        (lambda: Scene(up="up"), "up must be"),
        (lambda: Scene(fps=0), "frame rate"),
        (lambda: Scene(end=-1), "duration"),
    ],
)
def test_bad_input_is_named(attempt, cause):
    with pytest.raises(WeldlineError, match=cause):
        attempt()


def test_a_scene_that_has_played_can_be_pickled():
    scene = edits.set_timing(Scene((moving("A", 0, 1, 4),)), "A", pace="constant", duration=2)
    position = scene.pose("A", 1)[0]
    copy = pickle.loads(pickle.dumps(scene))
    assert copy == scene
    assert np.array_equal(copy.pose("A", 1)[0], position)
