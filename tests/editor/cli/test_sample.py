"""Stamps, several objects, and the object that is picked when none is named."""

import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from weldline.model import Scene, load, save


def rows_of(result):
    assert result.status == 0
    return list(csv.DictReader(result.out.splitlines()))


@pytest.mark.parametrize("origin", [52000.25, 1305031098.5])
def test_a_time_on_the_recordings_clock_is_a_stamp(weldline, origin):
    lines = "".join(f"{origin + n / 60!r},{n},0,0\n" for n in range(61))
    Path("phone.csv").write_text("time,x,y,z\n" + lines)
    asked = [origin + 0.5, 0.5, origin - 3, origin + 3, 3]
    rows = rows_of(weldline(f"sample phone.csv --at {' '.join(map(str, asked))}"))
    assert [float(row["t"]) for row in rows] == asked
    assert [float(row["x"]) for row in rows] == approx([30, 30, 0, 60, 60])
    assert f"Time 0 is {origin} s" in weldline("info phone.csv").out
    report = json.loads(weldline("info phone.csv --json").out)
    assert (report["time_origin"], report["duration"]) == (origin, 1)


def test_several_objects_read_back_under_their_names(weldline, scene):
    result = weldline("sample move.weld --fps 4 --object Bäll --object Cube")
    assert [row["object"] for row in rows_of(result)] == ["Bäll"] * 9 + ["Cube"] * 9
    Path("both.csv").write_text(result.out, encoding="utf-8")
    for name in ("Bäll", "Cube"):
        assert load("both.csv").pose(name, 0.75)[0] == approx(scene.pose(name, 0.75)[0])


@pytest.mark.parametrize("hidden", ["Cube", "Arm"])
@pytest.mark.parametrize("command", ["sample {} --at 1", "convert {} a.tum", "convert {} a.glsl"])
def test_the_pick_is_named_and_never_hidden(weldline, scene, hidden, command):
    assert "'Cube'" in weldline(command.format("move.weld")).err
    save(scene.with_object(replace(scene[hidden], hidden=True)), "hidden.weld")
    result = weldline(command.format("hidden.weld"))
    assert (result.status, "'Bäll'" in result.err, "'Cube'" in result.err) == (0, True, False)
    save(Scene(tuple(replace(each, hidden=True) for each in scene)), "none.weld")
    result = weldline(command.format("none.weld"))
    assert (result.status, "hidden" in result.err) == (2, True)
    assert weldline(command.format("none.weld") + " --object Cube").status == 0


def test_a_recording_stays_upright_through_a_table(weldline):
    Path("up.txt").write_text("0 0 0 0 0 0 0 1\n1 0 0 5 0 0 0 1\n")
    assert weldline("convert up.txt up.csv").status == weldline("convert up.csv up.glb").status == 0
    assert Path("up.csv").read_text().startswith("t,x,y,z,qw,qx,qy,qz")
    assert np.allclose(load("up.glb").pose("up", 1)[0], (0, 5, 0), atol=1e-6)


@pytest.mark.parametrize("up", ["+x", "-x", "+y", "-y", "+z", "-z"])
@pytest.mark.parametrize("start", [0, -2.5, 1e-7])
def test_printed_rows_stay_upright_when_converted(weldline, up, start):
    climb = Scene(up=up).up_vector
    rows = [f"{t},{','.join(map(str, start + t * climb))}\n" for t in range(3)]
    Path("climb.csv").write_text("t,x,y,z\n" + "".join(rows))
    printed = weldline(f"sample climb.csv --up={up} --at 0 1 2").out
    Path("rows.csv").write_text(printed)
    assert printed.startswith("t,x,y,z,qw,qx,qy,qz\n")
    assert np.loadtxt("rows.csv", delimiter=",", skiprows=1)[0, 1:4].tolist() == [start] * 3
    assert weldline("convert rows.csv rows.glb").status == 0
    first, last = load("rows.glb").motion("rows", [0, 2]).linear[0]
    assert last - first == approx([0, 2, 0], abs=1e-5)


def test_exponents_in_every_column_name_no_up_axis(weldline):
    Path("a.csv").write_text("t,x,y,z\n0.0E+0,1.0E+1,2.0E+1,3.0E+0\n1.0E+0,1.0E+1,2.0E+1,4.0E+0\n")
    assert load("a.csv").up == "+y"
