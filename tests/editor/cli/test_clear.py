import json

import pytest

from weldline.model import Rest, Scene, SceneObject, Spline, save


def write_crossing(kind="cube"):
    path = Spline.through([0, 6], [(-4, 0, 0), (4, 0, 0)], "rest")
    pillar = SceneObject("Pillar", kind="cylinder", rest=Rest((0, 0, 0.2), scale=(1, 6, 1)))
    save(Scene((SceneObject("A", path, kind=kind), pillar)), "crossing.weld")


def test_check_lists_what_clear_then_mends(weldline):
    write_crossing()
    assert weldline("check crossing.weld").status == 0
    status, out, _ = weldline("check crossing.weld --clearance 0.3 --json")
    (row,) = json.loads(out)["problems"]
    assert (status, row["kind"], row["with"], row["size"]) == (1, "too close", "Pillar", 0)
    assert row["from"] + row["to"] == pytest.approx(6) and row["from"] < row["time"] < row["to"]
    assert weldline("clear crossing.weld clear.weld --clearance 0.3").status == 0
    assert weldline("check clear.weld --clearance 0.3").status == 0


def test_a_camera_in_the_set_fails_only_a_strict_check(weldline):
    write_crossing("camera")
    status, out, _ = weldline("check crossing.weld")
    assert status == 0 and "through Pillar" in out
    assert weldline("check crossing.weld --strict").status == 1
