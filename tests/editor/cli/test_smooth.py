from pathlib import Path

from weldline.model import Rest, Scene, SceneObject, Spline, load, save


def test_its_output_passes_check_and_a_second_run_changes_nothing(weldline, scene):
    result = weldline("smooth move.weld out.weld")
    assert (result.status, result.out) == (0, "")
    assert "Repaired 2 problems to C2" in result.err
    assert weldline("check out.weld").status == 0
    assert load("out.weld")["Cube"] == scene["Cube"]
    weldline("smooth out.weld again.weld")
    assert Path("again.weld").read_bytes() == Path("out.weld").read_bytes()


def test_it_goes_only_as_far_as_asked(weldline, scene):
    weldline("smooth move.weld out.weld --to c1")
    assert weldline("check out.weld --require c1").status == 0
    assert weldline("check out.weld").status == 1
    weldline("smooth move.weld out.weld --object Cube")
    assert load("out.weld") == scene


def test_what_is_left_is_named(weldline):
    path = Spline.through([0, 1, 2], [(0, 0, 0), (1, 0, 0), (3, 0, 0)], ["linear", "step", "auto"])
    save(Scene((SceneObject("Door", path),)), "step.weld")
    assert "2.000 s  Door    gap      2 m" in weldline("smooth step.weld step.weld").err


def test_a_format_that_cannot_keep_the_class_is_explained(weldline):
    assert "cannot stay C2" in weldline("smooth move.weld out.glb").err
    assert weldline("check out.glb").status == 1
    assert "cannot stay" not in weldline("smooth move.weld out.glb --to c1").err
    assert weldline("check out.glb --require c1").status == 0


def test_the_change_is_that_in_the_world(weldline, sampled_difference):
    path = Spline.through([0, 1, 2], [(0, 0, 0), (1, 0, 0), (1, 1, 0)], "linear")
    parent = SceneObject("Rig", rest=Rest(scale=(100, 100, 100)))
    save(before := Scene((parent, SceneObject("Cube", path, parent="Rig"))), "scaled.weld")
    report = weldline("smooth scaled.weld out.weld").err
    largest, rms = sampled_difference(before, load("out.weld"), "Cube", "position")
    assert f"'Cube': the path moves by at most {largest:.3g} m ({rms:.3g} m RMS)" in report


def test_the_gentlest_repair_and_its_accelerations(weldline):
    peaks = []
    for method in "least-change", "gentlest":
        said = weldline(f"smooth move.weld {method}.weld --method {method}").err
        peaks.append(float(said.split("Acceleration: peak 0 plus jolts → ")[1].split()[0]))
        assert weldline(f"check {method}.weld").status == 0
    assert peaks[1] < peaks[0]


def test_a_table_is_read_as_said(weldline):
    Path("a.csv").write_text("t,x,y,z\n0,0,0,0\n1,1,0,0\n2,1,1,0\n")
    assert [weldline(f"check a.csv{x}").status for x in ("", " --read-as recording")] == [0, 1]
