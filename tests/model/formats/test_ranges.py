import warnings

import numpy as np
import pytest

from weldline.model import (
    Aim,
    Scene,
    SceneObject,
    Spline,
    Timing,
    WeldlineError,
    load,
    save,
)

PATH = Spline.through([0, 1, 2, 4], [(0, 0, 0), (2, 1, 0), (3, 0, 2), (0, 1, 3)])
LOOP = Spline.through([0, 0.4, 0.9], [(0, 0, 0), (1, 0, 0), (0, 0, 0)], loop=True)
EARLY = Spline.through([0, 1], [(0, 0, 0), (0, 0, 1)])
LATE = Spline.through([3.5, 4], [(0, 0, 0), (0, 1, 0)])
SCENE = Scene(
    (
        SceneObject("Eye", PATH, parent="Rig", timing=Timing("constant"), aim=Aim(point=(9, 0, 1))),
        SceneObject("Rig", LOOP, parent="Early"),
        SceneObject("Early", EARLY, parent="Late"),
        SceneObject("Late", LATE),
    ),
    up="+z",
    fps=20,
)


def saved(scene, path, **options):
    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always")
        save(scene, path, **options)
    assert not [each for each in notes if "cannot hold the tolerances" in str(each.message)]
    return path


@pytest.mark.filterwarnings("ignore::weldline.model.WeldlineWarning")
@pytest.mark.parametrize(
    "name",
    [
        "glb",
        "csv",
        "tum",
        "euroc",
        "kitti",
        "nerfstudio",
        "chan",
        "usda",
        "colmap",
        "transforms",
        "supersplat",
    ],
)
def test_an_export_keeps_to_a_range(tmp_path, name):
    back = load(saved(SCENE, tmp_path / f"part.{name}", range=(1.5, 3), fps=10), name, input_fps=10)
    obj = back["Eye"] if name in ("glb", "usda") else back.lead
    first = 0 if name == "glb" else obj.position.times[0]
    assert back.last_key_time - first == pytest.approx(1.5)
    times = np.linspace(0, 1.5, 16)
    distances = np.linalg.norm(back.pose(obj.name, first + times)[0], axis=1)
    wanted = np.linalg.norm(SCENE.pose("Eye", 1.5 + times)[0], axis=1)
    assert np.allclose(distances, wanted, atol=2e-4)


def test_a_shader_has_keys_only_for_its_range(tmp_path):
    whole = saved(SCENE, tmp_path / "whole.glsl").read_text()
    part = saved(SCENE, tmp_path / "part.glsl", range=(1.5, 3)).read_text()
    assert "runs from 1.5 to 3" in part
    assert len(part) < len(whole)


def test_a_recording_keeps_its_own_stamps_within_the_range(tmp_path):
    times = np.arange(100) / 25
    walk = SceneObject("Walk", Spline.through(times, np.outer(times, (1, 0, 0)), "linear"))
    path = saved(Scene((walk,), time_origin=1000), tmp_path / "part.tum", range=(1.02, 2))
    assert np.allclose(np.loadtxt(path)[:, 0] - 1000, [1.02, *times[26:51]])


def test_a_scene_file_takes_the_range_as_its_play_range(tmp_path):
    back = load(saved(SCENE, tmp_path / "part.weld", range=(1.5, 9)))
    assert (back.objects, back.play_span) == (SCENE.objects, (1.5, 4))


@pytest.mark.parametrize("wrong", [(5, 6), (2, 1), (2, 2), (0, float("nan")), 3])
def test_a_range_that_holds_nothing_is_refused(tmp_path, wrong):
    with pytest.raises(WeldlineError, match="range"):
        save(SCENE, tmp_path / "part.csv", range=wrong)
