import csv
import json

import numpy as np
import pytest
from pytest import approx

from weldline.model import Scene, SceneObject, Spline, save


def table(result):
    assert result.status == 0
    header, *rows = csv.reader(result.out.splitlines())
    return ",".join(header), np.array(rows, float)


def test_info_for_programs(weldline):
    report = json.loads(weldline("info move.weld --json").out)
    assert (report["duration"], report["up"]) == (2, "+y")
    fields = ("name", "kind", "parent", "position_keys", "rotation_keys")
    assert [[each[field] for field in fields] for each in report["objects"]] == [
        ["Arm", "empty", None, 0, 0],
        ["Cube", "cube", "Arm", 3, 2],
        ["Bäll", "cube", None, 4, 0],
    ]


def test_info_for_people(weldline):
    status, out, _ = weldline("info move.weld --object Bäll")
    assert status == 0
    assert out.splitlines()[0] == "2 s at 30 fps, +Y up"
    assert " ".join(out.splitlines()[-1].split()) == "Bäll cube - 4 keys, C0 - 7 m"
    assert "Cube" not in out


def test_control_characters_in_names_are_spelled_out(weldline):
    save(Scene((SceneObject("a\x1b[2Jb"),)), "odd.weld")
    assert r"a\x1b[2Jb" in weldline("info odd.weld").out


def test_sample_gives_the_first_animated_object_in_the_world_with_every_digit(weldline, scene):
    header, rows = table(weldline("sample move.weld --fps 30"))
    t = np.arange(61) / 30
    assert header == "t,x,y,z,qw,qx,qy,qz"
    assert np.array_equal(rows, np.column_stack([t, *scene.pose("Cube", t)]))


def test_sampled_derivatives_match_differences_of_the_samples(weldline):
    header, rows = table(weldline("sample move.weld --at 0.3999 0.4 0.4001 --derivatives"))
    assert header.endswith("qz,vx,vy,vz,ax,ay,az,wx,wy,wz,alphax,alphay,alphaz")
    slopes = (rows[2] - rows[0]) / 0.0002
    assert rows[1, 8:14] == approx([*slopes[1:4], *slopes[8:11]], abs=1e-5)
    # One turn a second about the cube's +Y, which its parent has laid along +Z.
    assert rows[1, 14:] == approx([0, 0, 2 * np.pi, 0, 0, 0], abs=1e-9)


def test_sample_at_any_times_in_the_order_given(weldline):
    _, rows = table(weldline("sample move.weld --object Bäll --at 9 -1e-3 --at 1/2"))
    assert rows[:, :3].tolist() == [[9, 3, 4], [-0.001, 0, 0], [0.5, 0.5, 0]]


@pytest.mark.parametrize(("fps", "count"), [("29.97", 61), ("30000/1001", 61), ("1e4", 20_001)])
def test_sample_at_any_rate(weldline, fps, count):
    _, rows = table(weldline(f"sample move.weld --fps {fps}"))
    assert len(rows) == count
    assert np.diff(rows[:-1, 0]) == approx(rows[1, 0])
    assert rows[-1, 0] == 2


def test_check_lists_problems_worst_first(weldline):
    status, out, err = weldline("check move.weld")
    assert (status, err) == (1, "")
    assert [" ".join(line.split()) for line in out.splitlines()] == [
        "Time Object Problem Size",
        "1.500 s Bäll kink 90°",
        "1.000 s Bäll velocity jump 3 m/s",
        "",
        "2 problems: the motion is not C2.",
    ]


@pytest.mark.parametrize(
    ("options", "problems"),
    [
        ("", [("kink", 90, "deg"), ("velocity jump", 3, "m/s")]),
        ("--require G1", [("kink", 90, "deg")]),
        ("--require c0", []),
        ("--object Cube --object Arm", []),
    ],
)
def test_check_for_build_scripts(weldline, options, problems):
    status, out, _ = weldline(f"check move.weld --json {options}")
    assert status == bool(problems) == weldline(f"check move.weld {options}").status
    listed = json.loads(out)["problems"]
    assert [(each["kind"], approx(each["size"]), each["unit"]) for each in listed] == problems


def test_check_gives_a_recording_one_row(weldline):
    points = np.random.default_rng(1).normal(size=(2002, 3))
    save(Scene((SceneObject("A", Spline.through(range(2002), points, "linear")),)), "long.weld")
    _, row, _, total = weldline("check long.weld").out.splitlines()
    assert row.endswith("raw recording  2,002 samples  from 0 to 2001 s")
    assert total.startswith("1 problem") and "weldline smooth" in total


def test_an_empty_scene(weldline):
    save(Scene(), "none.weld")
    lines = ("info none.weld", "check none.weld", "sample none.weld --at 0")
    assert [weldline(line).status for line in lines] == [0, 0, 2]
