"""Camera cuts: editing them, keeping them, and writing them as one camera."""

import json
from dataclasses import replace

import numpy as np
import pytest

from weldline.model import (
    Aim,
    Cut,
    Lens,
    Rest,
    Scene,
    SceneObject,
    Spline,
    WeldlineError,
    edits,
    find_problems,
    load,
    quaternion,
    save,
)
from weldline.model.formats.cut_sequence import cut_sequence

pytestmark = pytest.mark.filterwarnings("ignore::weldline.model.WeldlineWarning")


@pytest.fixture
def scene():
    path = Spline.through([0, 3], [(0, 0, 0), (4, 0, 1)], "rest")
    dolly = Spline.through([0, 3], [(0, 1, 5), (3, 2, 4)], "rest")
    zoom = Spline.through([0, 3], [[0.9], [0.4]], "rest")
    objects = (
        SceneObject("Car", path),
        SceneObject("A", dolly, field_of_view=zoom, kind="camera", aim=Aim("Car")),
        SceneObject("B", kind="camera", parent="Car", rest=Rest((0, 1, 2)), lens=Lens(looks="+z")),
    )
    return edits.add_cut(edits.add_cut(Scene(objects), 2.1, "A"), 0.1 * 3, "B")


def test_each_time_has_the_camera_of_the_last_cut(scene):
    assert [scene.camera_at(t) for t in (0, 0.29, 9 / 30, 2, 2.1, 99)] == list("AABBAA")
    assert Scene().camera_at(0) is None
    assert edits.add_cut(scene, 0.3, "A").cuts == (Cut(0.3, "A"), Cut(2.1, "A"))
    assert edits.move_cut(scene, 0.3, 2.5).cuts == (Cut(2.1, "A"), Cut(2.5, "B"))
    assert edits.delete_cut(scene, 2.1).camera_at(3) == "B"


@pytest.mark.parametrize(
    ("time", "camera", "cause"),
    [(1, "Car", "no camera"), (1, "C", "no object"), (np.nan, "A", "time")],
)
def test_a_bad_cut_is_refused(scene, time, camera, cause):
    with pytest.raises(WeldlineError, match=cause):
        edits.add_cut(scene, time, camera)


def test_cuts_survive_saving_renaming_deleting_and_importing(scene, tmp_path):
    save(scene, tmp_path / "shot.weld")
    assert load(tmp_path / "shot.weld") == scene
    assert edits.rename(scene, "B", "Chase").camera_at(1) == "Chase"
    assert edits.delete_object(scene, "Car").cuts == (Cut(2.1, "A"),)
    other = Scene((SceneObject("B"),), up="+z")
    assert edits.add_scene(other, scene).camera_at(1) == "B.001"


def test_a_cut_is_no_problem(scene):
    assert find_problems(scene) == find_problems(replace(scene, cuts=())) == []


def test_the_sequence_has_the_view_of_each_shot(scene):
    sequence = cut_sequence(scene)
    for time in np.arange(91) / 30:
        name = scene.camera_at(time)
        (position, q), (wanted, turn) = sequence.pose("Cuts", time), scene.pose(name, time)
        turn = quaternion.multiply(turn, scene[name].lens.to_graphics)
        assert np.abs(position - wanted).max() < 1e-7
        assert quaternion.angle_between(q, turn) < 1e-7


def test_a_camera_path_follows_the_cuts_unless_a_camera_is_named(scene, tmp_path):
    def fields_of_view(**options):
        save(scene, tmp_path / "path.json", **options)
        frames = json.loads((tmp_path / "path.json").read_text())["camera_path"]
        return np.radians([each["fov"] for each in frames])

    times = np.arange(91) / 30
    zoom = scene["A"].field_of_view(times)[:, 0]
    assert fields_of_view() == pytest.approx(np.where((times < 0.3) | (times >= 2.1), zoom, 0.8))
    assert fields_of_view(names=["A"]) == pytest.approx(zoom)


def test_a_table_takes_the_cuts_when_asked(scene, tmp_path):
    save(scene, tmp_path / "cuts.tum", cuts=True)
    rows = np.loadtxt(tmp_path / "cuts.tum")
    wanted = [scene.pose(scene.camera_at(time), time)[0] for time in np.arange(91) / 30]
    assert np.abs(rows[:, 1:4] - wanted).max() < 1e-7
    with pytest.raises(WeldlineError, match="whole scenes"):
        save(scene, tmp_path / "cuts.glb", cuts=True)


def test_the_cuts_keep_to_a_range(scene, tmp_path):
    save(scene, tmp_path / "cuts.csv", cuts=True, range=(1, 2.5))
    rows = np.loadtxt(tmp_path / "cuts.csv", delimiter=",", skiprows=1)
    wanted = [scene.pose(scene.camera_at(time), time)[0] for time in np.arange(30, 76) / 30]
    assert np.abs(rows[:, 1:4] - wanted).max() < 1e-7
