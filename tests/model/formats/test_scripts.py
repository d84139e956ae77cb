"""`load` and `save` follow the commands' rule for writing, and give their notes as warnings."""

import warnings
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import pytest

from weldline.model import (
    Asset,
    Scene,
    SceneObject,
    Spline,
    WeldlineError,
    WeldlineWarning,
    edits,
    load,
    save,
)

MOVE = Spline.through([0, 1], [(0, 0, 0), (1, 0, 0)])


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("in", "other"):
        Path(name).mkdir()
    Path("other/a.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    save(load("other/a.obj"), "in/far.weld")


def test_a_loaded_file_is_not_saved_over():
    Path("log.csv").write_text(text := "t,x,y,z,note\n0,0,0,0,1\n1,1,0,0,2\n")
    with pytest.raises(WeldlineError, match=r"it is the input log\.csv"):
        save(edits.fit(load("log.csv")), "in/../log.csv")
    assert Path("log.csv").read_text() == text


def test_a_script_may_replace_its_own_output_after_reading_it_back():
    for name in "AB":
        save(Scene((SceneObject(name, MOVE),)), "out.glb")
        assert name in load("out.glb")


def test_a_scene_saved_over_its_file_keeps_a_backup():
    before = load("in/far.weld")
    save(replace(before, fps=5), "in/far.weld")
    assert load("in/far.weld.bak") == before and load("in/far.weld").fps == 5


def test_each_scene_may_use_only_the_folder_that_it_was_loaded_from():
    theirs, mine = load("in/far.weld"), load("other/a.obj")
    save(mine, "mine.glb")
    for scene in (theirs, edits.rename(theirs, "a", "b"), edits.add_scene(mine, theirs, "far")):
        with pytest.raises(WeldlineError, match=r"a\.obj.*allow="):
            save(scene, "theirs.glb")
    with pytest.raises(WeldlineError, match="allow="):
        save(deepcopy(load("in/far.weld")), "theirs.glb")


@pytest.mark.parametrize("allow", ["other", Path("other"), ["in", Path("other")]])
def test_a_folder_is_allowed_for_one_load_or_one_save(allow):
    save(load("in/far.weld", allow=allow), "a.glb")
    save(scene := load("in/far.weld"), "b.glb", allow=allow)
    assert load("a.glb")["a"].kind == load("b.glb")["a"].kind == "mesh"
    with pytest.raises(WeldlineError, match="allow="):
        save(scene, "c.glb")


def test_a_mesh_that_is_named_in_code_is_its_own_input():
    mesh = Path("other/a.obj").rename("other/b.obj").absolute()
    scene = Scene((SceneObject("B", kind="mesh", asset=Asset(str(mesh))),))
    save(scene, "in/out.glb")
    assert load("in/out.glb")["B"].kind == "mesh"
    with pytest.raises(WeldlineError, match="the scene links"):
        save(scene, mesh, "csv")


def test_notes_are_warnings_at_the_callers_line():
    Path("bare.csv").write_text("x,y,z\n0,0,0\n1,0,0\n")
    with pytest.warns(WeldlineWarning, match=r"bare\.csv: .*no times") as caught:
        load("bare.csv")
    assert caught[0].filename == __file__
    with pytest.warns(WeldlineWarning, match="'A'"):
        save(Scene(tuple(SceneObject(name, MOVE) for name in "ABC")), "one.csv")


@pytest.mark.parametrize("name", ["a.weld", "a.csv", "a.glb", "a.glsl"])
def test_plain_success_is_silent(name):
    path = Spline.through([0, 1, 2], [(0, 0, 0), (1, 1, 0), (2, 0, 0)])
    with warnings.catch_warnings(action="error"):
        save(Scene((SceneObject("A", path),)), name)
        if name != "a.glsl":
            load(name)
