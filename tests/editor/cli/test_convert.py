import json
import sys
from dataclasses import fields
from pathlib import Path
from types import SimpleNamespace

import pytest
from pytest import approx

from weldline.editor import cli
from weldline.model import load
from weldline.model.formats import ReadOptions

EVERY_OPTION = (
    "--from csv --clip 1 --input-fps 24 --up -y --columns x,_,Y,z,rz --length-unit mm "
    "--angle-unit deg --time-unit ms --euler-order XYZ --decimal point"
)


def test_a_table_is_what_sample_prints(weldline):
    status, out, err = weldline("convert move.weld move.csv --fps 12 --derivatives")
    assert (status, out) == (0, "")
    assert "only 'Cube'" in err and "25 frames" in err
    assert Path("move.csv").read_text() == weldline("sample move.weld --fps 12 --derivatives").out


@pytest.mark.parametrize("name", ["weld", "csv", "tsv", "tum", "kitti", "euroc", "nerfstudio"])
def test_every_command_reads_what_convert_writes(weldline, name):
    assert weldline(f"convert move.weld out.dat --to {name} --object Bäll --fps 10").status == 0
    # A camera path shows its last frame for a frame's length too.
    duration = 2.1 if name == "nerfstudio" else 2
    assert json.loads(weldline("info out.dat --json").out)["duration"] == approx(duration)
    assert weldline("check out.dat --require c0").status == 0
    position = weldline("sample out.dat --at 1.5").out.splitlines()[1].split(",")[1:4]
    assert list(map(float, position)) == approx([3, 0, 0])
    assert weldline("smooth out.dat smooth.weld").status == 0
    assert weldline("check smooth.weld").status == 0


def test_reading_options_reach_the_reader(weldline):
    Path("log").write_text("1000,9,0,0,90\n2000,9,0,500,180\n")
    assert weldline(f"convert log out.weld {EVERY_OPTION}").status == 0
    scene = load("out.weld")
    assert (scene.up, scene.fps) == ("-y", 24)
    assert [*scene["log"].position(1), *scene["log"].rotation(1)] == approx([2, 0, 0.5, 0, 0, 0, 1])


def test_the_editor_takes_every_reading_option(weldline, monkeypatch):
    calls = []
    stubs = {
        "requirements": SimpleNamespace(create_application=lambda: None),
        "application": SimpleNamespace(run_editor=lambda *given: calls.append(given) or 0),
    }
    for name, stub in stubs.items():
        monkeypatch.setitem(sys.modules, f"weldline.editor.{name}", stub)
    others = "--allow . --date-order dmy --loop --read-as recording --topic /odom"
    assert cli.main(["log", *EVERY_OPTION.split(), *others.split()]) == 0
    ((_, file, options),) = calls
    assert file == Path("log")
    assert all(getattr(options, each.name) for each in fields(ReadOptions))


def test_notes_go_to_standard_error(weldline):
    Path("points.csv").write_text("0,0,0\n1,1,1\n")
    _, out, err = weldline("info points.csv --json")
    assert (json.loads(out)["fps"], "no times" in err) == (30, True)
    assert "--tolerance has no effect" in weldline("convert move.weld a.tum --tolerance 1").err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("convert move.weld out.txt", "could mean tum or kitti"),
        ("convert move.weld out.txt --to ply", "'ply' is not one of"),
        ("convert move.weld out.txt --to tum --fps 0", "frame rate must be"),
        ("convert move.weld out.txt --to glb --tolerance 0", "more than zero"),
        ("convert move.weld out.txt --to tum --object Cone", "no object 'Cone'"),
        ("convert bare.csv out.txt --to tum", "--columns"),
        ("fit move.weld bare.csv", "holds only samples"),
    ],
)
def test_a_refusal_leaves_the_output_alone(weldline, line, cause):
    old = "0,1,2,3,0,0,0,1\n"
    files = [Path("out.txt"), Path("bare.csv")]
    for file in files:
        file.write_text(old)
    status, _, err = weldline(line)
    assert (status, [file.read_text() for file in files]) == (2, [old, old])
    assert cause in err
