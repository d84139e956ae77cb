"""Brief accelerations far above the rest of a move."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from weldline.model import (
    Aim,
    Limits,
    QuaternionSpline,
    Rest,
    Scene,
    SceneObject,
    Spline,
    Timing,
    TrackId,
    edits,
    find_problems,
)
from weldline.model.edits import presets

PATH = TrackId("A", "position")
CAMERA = Scene((SceneObject("A", kind="camera"),))
ORBIT = presets.orbit(CAMERA, "A", (0, 0, 0), 3, 5)
WHIP = edits.set_key(ORBIT, PATH, 1.5, ORBIT.pose("A", 1.25)[0] + (0, 3, 0))


def alone(*tracks, end=None, **layers):
    return Scene((SceneObject("A", *tracks, **layers),), end=end)


def spikes(scene, **options):
    return [each for each in find_problems(scene, **options) if each.kind == "spike"]


def along_x(places):
    return np.outer(places, (1, 0, 0))


def test_a_key_too_soon_after_its_neighbour_is_a_spike_with_the_sampled_peak():
    (spike,) = find_problems(WHIP)
    times = np.linspace(0, 5, 20_001)
    sampled = np.linalg.norm(np.diff(WHIP.pose("A", times)[0], 2, axis=0), axis=1) / times[1] ** 2
    assert (spike.kind, spike.size) == ("spike", approx(sampled.max(), rel=1e-3))
    assert spike.span[0] < times[sampled.argmax()] < spike.span[1] < spike.span[0] + 1


def test_the_verdict_does_not_depend_on_units_or_origins(placed):
    for scene, count in (ORBIT, 0), (WHIP, 1):
        opened = replace(scene.track(PATH), loop=False)
        assert len(spikes(alone(placed(opened)))) == count


def test_it_is_listed_once_through_laps_timing_and_parents():
    assert len(spikes(replace(WHIP, end=17))) == 1
    (slow,), (usual,) = spikes(edits.scale_time(WHIP, "A", 2)), spikes(WHIP)
    assert (slow.time, slow.size) == approx((2 * usual.time, usual.size / 4), rel=1e-3)
    carried = WHIP.with_object(SceneObject("B", parent="A", rest=Rest((1, 0, 0))))
    assert [each.track.name for each in spikes(carried, names=["B"])] == ["A"]


def test_a_sudden_turn_and_a_close_pass_of_a_target_are_angular_spikes(yaw):
    turn = QuaternionSpline.through([0, 2, 2.1, 5], yaw([0, 20, 80, 110]))
    passing = Spline.through([0, 5], [(-9, 0, 0.2), (9, 0, 0.2)], "linear")
    for scene in alone(None, turn), alone(passing, aim=Aim(point=(0, 0, 0))):
        assert [each.title for each in find_problems(scene)] == ["angular spike"]


def test_one_stray_key_among_very_many_is_found():
    times = np.arange(50_000) / 100
    places = np.column_stack([np.cos(times), np.sin(times), 0 * times])
    assert not spikes(alone(Spline.through(times, places)))
    places[31_415, 2] = 0.01
    assert [each.time for each in spikes(alone(Spline.through(times, places)))] == [
        approx(314.15, abs=0.02)
    ]


def test_a_spike_may_be_meant_or_allowed_by_a_limit():
    (spike,) = spikes(WHIP)
    assert not spikes(edits.mark_intended(WHIP, *spike.cause))
    assert not spikes(WHIP, limits=Limits(acceleration=spike.size * 1.01))
    assert edits.repair(WHIP) == WHIP


LONG_RUN = Spline.through(range(500), along_x(range(500)), "linear")
CALM = {
    "long holds": alone(Spline.through([0, 60, 60.2, 200], along_x([0, 0, 5, 5]))),
    "a quick move and a slow one": alone(Spline.through([0, 0.1, 5, 60], along_x([0, 5, 5, 6]))),
    "brief eases": alone(LONG_RUN, timing=Timing("constant", None, 0.05, 0.05)),
    "a pause": edits.add_pause(alone(LONG_RUN), "A", 200.5, 2),
    "an eased dead stop": edits.repair(alone(LONG_RUN, end=600)),
    "a rest on the way": edits.set_mode(
        alone(Spline.through(range(500), LONG_RUN.values)), PATH, [200], "rest"
    ),
    "a plan under limits": alone(LONG_RUN, timing=Timing("limits"), limits=Limits(1, 50)),
}


@pytest.mark.parametrize("name", CALM)
def test_eases_and_holds_are_no_spikes(name):
    assert not find_problems(CALM[name])


@pytest.mark.parametrize("look", ["unchanged", "centre", "path"])
def test_no_preset_has_a_problem_however_long_the_scene(look):
    for scene in (
        presets.line(CAMERA, "A", (0, 0, 0), (3, 1, 0), 5, look=look),
        presets.orbit(CAMERA, "A", (0, 0, 0), 3, 5, look=look),
        presets.helix(CAMERA, "A", (0, 0, 0), 3, 3, 2, 5, look=look),
        presets.figure_of_eight(
            CAMERA, "A", (0, 0, 0), 6, 3, 5, look=look.replace("centre", "path")
        ),
        presets.dolly_zoom(CAMERA, "A", (0, 0, 0), (0, 0, 2), 20, 1, 5),
        presets.turntable(CAMERA, "A", 5),
    ):
        assert not find_problems(replace(scene, end=12))


def test_each_of_a_crowd_has_the_spikes_that_it_has_alone(rng):
    """Some hold half way, some have a key out of step, and some lie under a stretched parent."""
    parent, crowd = SceneObject("Parent", rest=Rest(scale=(1, 40, 1))), []
    for number in range(24):
        times = np.arange(30.0) + rng.uniform(0, 0.2, 30)
        places = along_x(times + 0.05 * np.sin(times))
        places[rng.integers(3, 27), 1] += (0, 0.02, 3)[number % 3]
        places[15] = places[15 - number % 2]
        path = Spline.through(times, places)
        crowd.append(SceneObject(str(number), path, parent="Parent" if number > 15 else None))

    def found(*objects):
        listed = spikes(Scene((parent, *objects), end=31))
        return sorted((each.track.name, round(each.time, 6)) for each in listed)

    singly = [found(replace(each, position=replace(each.position))) for each in crowd]
    assert any(singly) and not all(singly)
    assert found(*crowd) == sorted(spike for own in singly for spike in own)
    assert [each.position.length for each in crowd] == approx(
        [replace(each.position).length for each in crowd]
    )
