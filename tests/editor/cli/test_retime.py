import json

import numpy as np
import pytest

from weldline.model import load


def test_limits_that_failed_a_check_pass_it_after_a_retime(weldline):
    limits = "--object Bäll --max-speed 2 --max-acceleration 1"
    before = json.loads(weldline(f"check move.weld --json --require c0 {limits}").out)["problems"]
    assert {(each["kind"], each["size"]) for each in before} == {
        ("speed over limit", 8),
        ("acceleration over limit", None),
    }
    assert "1 stop at corners" in weldline(f"retime move.weld out.weld {limits}").err
    assert weldline(f"check out.weld {limits}").status == 0


def test_turn_limits_are_in_degrees(weldline):
    weldline("retime move.weld out.weld --object Cube --max-turn-rate 90")
    scene = load("out.weld")
    rates = scene.motion("Cube", np.linspace(0, scene.stop, 999)).angular[1]
    assert np.degrees(np.linalg.norm(rates, axis=1).max()) == pytest.approx(90, rel=1e-3)


@pytest.mark.parametrize("option", ["--duration 5", "--scale 2.5"])
def test_a_duration_stretches_every_object_alike(weldline, scene, option):
    weldline(f"retime move.weld out.weld {option}")
    slow, t = load("out.weld"), np.linspace(0, 2, 9)
    assert slow.duration == 5
    for name in ("Cube", "Bäll"):
        assert np.allclose(slow.pose(name, 2.5 * t)[0], scene.pose(name, t)[0])


def test_a_table_holds_the_timed_motion(weldline):
    weldline("retime move.weld out.weld --constant-speed --reverse --object Bäll")
    weldline("convert out.weld out.csv --object Bäll --fps 7")
    rows = np.loadtxt("out.csv", delimiter=",", skiprows=1)
    assert np.allclose(rows[[0, 4, 8, 14], 1:3], [(3, 4), (3, 2), (3, 0), (0, 0)])


def test_a_limit_that_cannot_be_met_is_named(weldline):
    result = weldline("retime move.weld out.weld --object Bäll --max-speed 1 --duration 2")
    assert "speed over limit" in result.err


@pytest.mark.parametrize(
    "options", ["", "--max-speed 0", "--duration -1", "--max-speed 1 --constant-speed"]
)
def test_bad_usage(weldline, options):
    assert weldline(f"retime move.weld out.weld {options}").status == 2
