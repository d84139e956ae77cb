import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from weldline.model import Aim, Limits, Scene, SceneObject, Shake, Spline, Timing, edits, load, save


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
    "options",
    [
        "",
        "--max-speed 0",
        "--duration -1",
        "--max-speed 1 --constant-speed",
        "--pause 1 5 --duration 3 --object Cube",
    ],
)
def test_bad_usage(weldline, options):
    assert weldline(f"retime move.weld out.weld {options}").status == 2


def line(name, times, places, **more):
    path = Spline.through(times, np.outer(places, (1, 0, 0)), "linear", **more)
    return SceneObject(name, path)


def retimed(weldline, scene, options):
    save(scene, "in.weld")
    assert weldline(f"retime in.weld out.weld {options}").status == 0
    return load("out.weld")


def xs(scene, name, times):
    return scene.pose(name, times)[0][:, 0]


def test_a_duration_is_that_of_the_motion_and_a_hold_keeps_its_length(weldline):
    scene = Scene((line("A", [2, 3, 4, 5], [0, 1, 1, 2]),))
    slow = retimed(weldline, scene, "--duration 9")
    assert np.allclose(xs(slow, "A", [2, 4, 6, 7, 9, 11]), [0, 0.5, 1, 1, 1.5, 2])
    for options in ("--scale 0.25", "--duration 0.75"):
        quick = retimed(weldline, scene, options)
        assert np.allclose(xs(quick, "A", [2.125, 2.25, 2.5, 2.625]), [0.5, 1, 1, 1.5])


@pytest.mark.parametrize(
    ("options", "source"), [("--reverse", lambda t: 6 - t), ("--duration 8", lambda t: (t + 1) / 2)]
)
def test_several_objects_stay_in_step(weldline, options, source):
    scene = Scene((line("A", [1, 2, 3, 5], [0, 1, 1, 2]), line("B", [2, 3], [0, 1])))
    changed, times = retimed(weldline, scene, options), np.linspace(1, 9, 33)
    for name in "AB":
        assert np.allclose(xs(changed, name, times), xs(scene, name, source(times)))


@pytest.mark.parametrize(("loop", "options"), [(False, "--constant-speed"), (True, "--pause 1 1")])
def test_a_set_duration_of_the_scene_stays(weldline, loop, options):
    scene = Scene((line("A", [0, 1, 5], [0, 1, 0], loop=loop),), end=15)
    assert retimed(weldline, scene, options).stop == 15


def test_an_option_that_could_have_no_effect_is_refused(weldline):
    assert "no motion to pause" in weldline("retime move.weld out.weld --pause 99 1").err
    weldline("retime move.weld out.weld --max-speed 1")
    assert "timed by its limits" in weldline("retime out.weld eased.weld --ease 1").err


def test_a_recording_is_advised_a_fit(weldline):
    rng = np.random.default_rng(0)
    save(
        Scene((SceneObject("A", Spline.through(range(200), rng.random((200, 3)), "linear")),)),
        "in.weld",
    )
    assert "a fit" in weldline("retime in.weld out.weld --max-speed 1").err


@pytest.mark.parametrize(
    "timing",
    [
        Timing("constant", ease_in=0.3),
        Timing("limits"),
        Timing("constant", duration=9, enabled=False),
    ],
)
def test_a_timed_motion_is_scaled_and_reversed_as_it_plays(weldline, timing):
    held = line("A", [0, 1, 3, 4], [0, 1, 1, 4])
    scene = Scene((replace(held, timing=timing, limits=Limits(2, 3)),))
    times = np.linspace(0, scene.stop, 21)
    for options, later in (("--scale 0.25", times / 4), ("--reverse", times[::-1])):
        assert np.allclose(xs(retimed(weldline, scene, options), "A", later), xs(scene, "A", times))


def test_an_ease_of_zero_takes_it_out(weldline):
    scene = Scene((replace(line("A", [0, 4], [0, 4]), timing=Timing(ease_in=2)),))
    assert xs(retimed(weldline, scene, "--ease 0"), "A", [1]) == pytest.approx(1)


@pytest.mark.parametrize("options", ["", "--each", "--choose-times --max-speed 9"])
def test_an_unkeyed_camera_is_kept_within_the_limits(weldline, options):
    camera = SceneObject("Camera", parent="Rig", aim=Aim(point=(0, 0, 1)))
    save(Scene((line("Rig", [0, 1], [-2, 2]), camera)), "in.weld")
    assert weldline(f"retime in.weld out.weld --max-turn-rate 9 {options}").status == 0
    assert "over limit" not in weldline("check out.weld --max-turn-rate 9").out


def test_a_limit_that_no_slowing_keeps_is_refused_with_its_cause(weldline):
    lift = replace(line("Lift", [0, 2], [0, 1]), parent="Cart")
    save(Scene((line("Cart", [0, 2], [0, 4]), lift)), "lift.weld")
    save(Scene((replace(line("Eye", [0, 2], [0, 1]), shake=Shake()),)), "eye.weld")
    for options, words in (
        ("lift.weld out.weld --max-speed 1 --object Lift", "the motion of 'Cart': speed over"),
        ("eye.weld out.weld --max-jerk 1", "the shake of 'Eye': jerk over"),
    ):
        result = weldline(f"retime {options}")
        assert result.status == 2 and words in result.err and not Path("out.weld").exists()


@pytest.mark.parametrize("options", ["--scale 1.1", "--reverse"])
def test_a_child_that_is_timed_apart_stays_within_its_limits(weldline, options):
    lift = replace(line("Lift", [0, 2], [0, 1]), parent="Cart")
    save(Scene((line("Cart", [0, 2], [0, 4]), lift)), "lift.weld")
    assert weldline(f"retime lift.weld out.weld --each --max-speed 1 {options}").status == 0
    assert "over limit" not in weldline("check out.weld").out
    assert load("out.weld").duration < 6


def test_it_says_how_the_motion_differs_and_whether_the_path_is_kept(weldline):
    cart = SceneObject("Cart", Spline.through([0, 2], [(0, 0, 0), (4, 0, 0)], "linear"))
    lift = SceneObject(
        "Lift", Spline.through([0, 2], [(0, 0, 0), (0, 3, 0)], "linear"), parent="Cart"
    )
    save(Scene((cart, lift)), "lift.weld")
    together = weldline("retime lift.weld out.weld --scale 2").err
    assert "Its path is kept. At equal times it differs by at most 2.5 m in position." in together
    assert "moves by" not in together
    alone = weldline("retime lift.weld out.weld --scale 2 --object Lift").err
    assert "Its path in the world moves by at most 2 m" in alone
    carrying = weldline("retime lift.weld out.weld --scale 2 --object Cart").err
    assert "carried or aimed along, and differ by at most 2 m" in carrying
    assert "It plays as it did." in weldline("retime lift.weld out.weld --scale 1").err


def test_scaling_everything_keeps_followers_and_cuts_in_step(weldline, scene):
    scene = edits.add_objects(scene, SceneObject("Eye", kind="camera"))
    save(edits.add_cut(edits.follow(scene, "Eye", "Cube", 0.5), 1, "Eye"), "shot.weld")
    assert weldline("retime shot.weld slow.weld --scale 2").status == 0
    slow = load("slow.weld")
    assert (slow["Eye"].follow.delay, slow.cuts[0].time, slow.stop) == (1, 2, 5)


def test_several_objects_share_a_clock_unless_each_is_timed_apart(weldline):
    rows = ["id,t,x,y,z", "a,0,0,0,1", "a,2,4,0,1", "b,0,2,-1,1", "b,1,2,-0.9,1", "b,2,2,1,1"]
    Path("in.csv").write_text("\n".join(rows))
    for options, clocks in ("", 1), ("--each", 2), ("--scale 2 --reverse --pause 1 1", 1):
        done = weldline(f"retime in.csv out.weld --max-speed 1 --max-acceleration 2 {options}")
        assert done.status == 0
        scene = load("out.weld")
        assert len({scene.played(name).span for name in "ab"}) == clocks
        assert weldline("check out.weld").status == 0
    assert "--each" in weldline("retime in.csv out.weld --max-speed 1 --choose-times").err


def test_a_constant_speed_says_when_it_takes_away_a_rest(weldline):
    path = Spline.through([0, 1, 2], [(0, 0, 0), (1, 0, 0), (1, 1, 0)], ["rest", "auto", "rest"])
    save(Scene([SceneObject("A", path)]), "rests.weld")
    assert "--ease" in weldline("retime rests.weld out.weld --constant-speed").err
    assert "--ease" not in weldline("retime rests.weld out.weld --constant-speed --ease 0.4").err
