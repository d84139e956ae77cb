import json
from dataclasses import replace

import numpy as np
import pytest

from weldline.model import Aim, Limits, Scene, SceneObject, Spline, Timing, load, save
from weldline.model.evaluation import clock_planning
from weldline.model.formats.weld import plans
from weldline.model.timing.speed_planner import SpeedPlanner

LIMITS = Limits(speed=2.0, acceleration=3.0)


def flight(name="Drone", mode="linear", start=0.0, seed=0, **settings):
    points = np.random.default_rng(seed).normal(size=(6, 3))
    path = Spline.through(start + np.arange(6), points, mode)
    return SceneObject(name, path, **{"timing": Timing("limits"), "limits": LIMITS} | settings)


def in_step(name, seed):
    return flight(name, "auto", seed=seed, timing=Timing("limits", clock=1))


CARRIER = SceneObject("Carrier", Spline.through([0, 60], [(0, 0, 0), (30, 0, 0)]))
SCENES = {
    "recording": [flight()],
    "reversed, with a pause": [flight(timing=Timing("limits", reverse=True, pauses=((1.5, 2),)))],
    "set duration, at clock times": [flight(start=1e9, timing=Timing("limits", duration=90))],
    "aimed, from standstills": [
        flight(mode="rest", aim=Aim(point=(9, 0, 0)), limits=replace(LIMITS, turn_rate=1.0))
    ],
    "on a moving parent": [CARRIER, flight(parent="Carrier")],
    "in step": [in_step("First", 1), in_step("Second", 2)],
}


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.setattr(plans, "FEWEST_KEYS", 6)

    def saved(objects):
        save(scene := Scene(objects), path := tmp_path / "timed.weld")
        return scene, path

    return saved


def forbid_planning(monkeypatch):
    monkeypatch.setattr(SpeedPlanner, "plan", None)
    monkeypatch.setattr(clock_planning.Clock, "within_limits", None)


def assert_alike(found, wanted):
    assert found.stop == wanted.stop
    for name in wanted.by_name:
        times = np.linspace(*wanted.played(name).span, 200)
        a, b = (scene.motion(name, times) for scene in (found, wanted))
        np.testing.assert_array_equal(np.hstack(a.linear), np.hstack(b.linear))
        np.testing.assert_array_equal(np.hstack(a.angular), np.hstack(b.angular))


@pytest.mark.parametrize("case", SCENES)
def test_a_file_plays_to_the_last_digit_with_no_planning(case, saved, monkeypatch):
    scene, path = saved(SCENES[case])
    forbid_planning(monkeypatch)
    opened = load(path)
    assert opened == scene
    assert_alike(opened.changed(fps=24), scene)
    save(opened, again := path.with_name("again.weld"))
    assert again.read_bytes() == path.read_bytes()


def test_other_ends_of_lines_keep_the_plan(saved, monkeypatch):
    scene, path = saved([flight()])
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode("utf-16"))
    forbid_planning(monkeypatch)
    assert_alike(load(path), scene)


def test_an_edited_file_is_planned_anew(saved):
    _, path = saved([flight()])
    path.write_text(path.read_text().replace('"acceleration": 3.0', '"acceleration": 1.0'))
    assert_alike(load(path), Scene([flight(limits=replace(LIMITS, acceleration=1.0))]))


def test_an_edit_after_opening_is_planned_anew(saved):
    slower = flight(limits=Limits(speed=0.1))
    assert_alike(load(saved([flight()])[1]).with_object(slower), Scene([slower]))


def test_another_release_plans_anew(saved, monkeypatch):
    _, path = saved([flight()])
    monkeypatch.setattr("importlib.metadata.version", lambda _: "99.0")
    forbid_planning(monkeypatch)
    with pytest.raises(TypeError, match="not callable"):
        load(path).played("Drone")


@pytest.mark.parametrize(
    "damage",
    [{"pieces": 3}, {"pieces": 10**12}, {"progress": "AAAA"}, {"corners": 1}, {"name": "Nobody"}],
)
def test_a_damaged_plan_is_ignored_even_if_its_checksum_holds(damage, saved, monkeypatch):
    monkeypatch.setattr(plans, "_checksum", lambda _: "holds")
    scene, path = saved([flight()])
    file = json.loads(path.read_bytes())
    file["plans"][0] |= damage
    path.write_text(json.dumps(file))
    assert_alike(load(path), scene)


def test_a_plan_of_another_path_is_ignored(saved, monkeypatch):
    monkeypatch.setattr(plans, "_checksum", lambda _: "holds")
    other = json.loads(saved([flight(seed=1)])[1].read_bytes())["plans"]
    scene, path = saved([flight()])
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"plans": other}))
    assert_alike(load(path), scene)


def test_a_short_motion_keeps_no_plan(tmp_path):
    save(Scene([flight()]), path := tmp_path / "short.weld")
    assert "plans" not in json.loads(path.read_bytes())
