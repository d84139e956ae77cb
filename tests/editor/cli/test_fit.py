import re
from pathlib import Path

import numpy as np
import pytest

from weldline.model import Scene, SceneObject, Spline, load, save

T = np.arange(600) / 30
PATH = np.c_[np.sin(T), np.cos(T / 2), T / 10]


@pytest.fixture(autouse=True)
def recording(scene):
    rows = np.c_[T, PATH, np.cos(T / 2), 0 * T, np.sin(T / 2), 0 * T]
    np.savetxt("flight.csv", rows, delimiter=",", header="t,x,y,z,qw,qx,qy,qz", comments="")


def test_it_reports_what_the_file_holds(weldline):
    result = weldline("fit flight.csv out.weld --tolerance 0.005 --angle-tolerance 1")
    assert (result.status, result.out) == (0, "")
    path = load("out.weld").lead.position
    before, after, error = re.search(r"Position +(\d+) +(\d+) +(\S+) mm", result.err).groups()
    assert (int(before), int(after)) == (len(T), len(path))
    measured = 1000 * np.linalg.norm(path(T) - PATH, axis=1).max()
    assert 1 < measured <= 5
    assert float(error) == pytest.approx(measured, rel=0.01)
    assert weldline("check out.weld").status == 0


def test_only_the_named_object_is_fitted(weldline, scene):
    assert weldline("fit move.weld out.weld --object Cube").status == 0
    assert load("out.weld")["Bäll"] == scene["Bäll"]
    weldline("fit move.weld out.weld --object Bäll")
    assert weldline("check out.weld").status == 0


@pytest.mark.parametrize(
    ("rest", "reason"),
    [
        ("out.csv", "only samples"),
        ("out.weld --tolerance 0", "more than zero"),
        ("out.weld --angle-tolerance -1", "more than zero"),
        ("out.weld --tolerance nan", "finite"),
        ("out.weld --object Nobody", "no object 'Nobody'"),
    ],
)
def test_refusals_write_nothing(rest, reason, weldline):
    result = weldline(f"fit flight.csv {rest}")
    assert result.status == 2
    assert reason in result.err
    assert not list(Path().glob("out.*"))


def test_keyed_corners_are_rounded_within_the_tolerance(weldline):
    path = Spline.through([0, 1, 2], [(0, 0, 0), (2, 0, 0), (2, 2, 0)], "linear")
    save(Scene((SceneObject("Cube", path),)), "corner.weld")
    report = weldline("fit corner.weld out.weld").err
    times = np.linspace(0, 2, 20_001)
    apart = np.linalg.norm(load("out.weld").lead.position(times) - path(times), axis=1).max()
    assert apart <= 0.001
    assert float(re.search(r"(\S+) mm", report)[1]) == pytest.approx(1000 * apart, rel=0.01)
    assert "samples" not in report
