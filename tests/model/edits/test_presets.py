from dataclasses import replace

import numpy as np
import pytest

from weldline.model import (
    QuaternionSpline,
    Rest,
    Scene,
    SceneObject,
    Spline,
    Timing,
    WeldlineError,
    find_problems,
    quaternion,
)
from weldline.model.edits import presets
from weldline.model.edits.preset_defaults import PresetDefaults
from weldline.model.formats import weld

T = np.linspace(0, 4, 801)
CENTRE = np.array([1.0, 2.0, 3.0])
TILT = tuple(quaternion.from_turn((0.3, -0.8, 0.5)))
UPS = ["+x", "-x", "+y", "-y", "+z", "-z"]


def carried(up="+y", scale=(2, 2, 2), **fields):
    rig = SceneObject("Rig", kind="empty", rest=Rest((5, -1, 2), TILT, scale))
    return Scene((rig, SceneObject("It", parent="Rig", **fields)), up=up)


def sight(scene, t=T):
    return quaternion.rotate(scene.pose("It", t)[1], (0, 0, -1))


def towards(points, goal):
    return (goal - points) / np.linalg.norm(goal - points, axis=1, keepdims=True)


@pytest.mark.parametrize("up", UPS)
@pytest.mark.parametrize("scale", [(1, 1, 1), (3, 0.5, -2)])
def test_an_orbit_is_round_level_and_loops_c2_under_any_parent(up, scale):
    scene = presets.orbit(carried(up, scale), "It", CENTRE, 1, 4, angle=0.7, look="path")
    arms, path = scene.pose("It", T)[0] - CENTRE, scene["It"].position
    assert np.abs(np.linalg.norm(arms, axis=1) - 1).max() < 1e-5
    assert np.abs(arms @ scene.up_vector).max() < 1e-12
    assert np.cross(arms[0], arms[50]) @ scene.up_vector > 0
    assert np.allclose(np.linalg.norm(scene.motion("It", T).linear[1], axis=1), np.pi / 2, 0.0013)
    assert len(path) == 5 and path.loop and path.closed
    for order in range(3):
        assert np.allclose(path(path.times, order, "left"), path(path.times, order, "right"))
    assert not find_problems(scene)
    assert weld.decode(weld.encode(scene)) == scene


def test_an_orbit_keeps_looking_at_its_centre_in_place_of_rotation_keys():
    spin = QuaternionSpline.turning([0, 9], TILT, [(0, 7, 0)])
    before = carried(kind="camera", rotation=spin)
    scene = presets.orbit(before, "It", CENTRE, 2, 4, height=1, clockwise=True, look="centre")
    places = scene.pose("It", T)[0]
    assert np.allclose(sight(scene), towards(places, CENTRE))
    assert np.allclose(places[[0, 200]] - CENTRE, [(2, 1, 0), (0, 1, 2)])
    assert not find_problems(scene)


def test_a_moving_parent_carries_the_centre_that_is_looked_at():
    rig = SceneObject("Rig", Spline.through([0, 4], [(0, 0, 0), (8, 0, 0)], "linear"))
    scene = Scene((rig, SceneObject("It", kind="camera", parent="Rig")))
    for _ in range(2):
        scene = presets.orbit(scene, "It", CENTRE, 2, 4, look="centre")
    goal = CENTRE + scene.pose("Rig", T)[0]
    assert np.allclose(sight(scene), towards(scene.pose("It", T)[0], goal))
    assert len(scene.objects) == 3


@pytest.mark.parametrize("eased", [True, False])
def test_a_line_leads_the_pivot_from_start_to_end(eased):
    scene = presets.line(carried(pivot=(1, 0, 0)), "It", (0, 0, 0), (8, 0, 0), 4, eased=eased)
    pivots = [scene.transform("It", t).to_world(np.array([1.0, 0, 0])) for t in (0, 2, 4)]
    assert np.allclose(pivots, [(0, 0, 0), (4, 0, 0), (8, 0, 0)])
    assert np.allclose(scene.motion("It", [0]).linear[1], (0 if eased else 2, 0, 0))


def test_a_helix_climbs_steadily_through_a_part_turn():
    scene = presets.helix(carried("+z"), "It", CENTRE, 1, 3, 2.3, 4, eased=False, look="path")
    angles = T / 4 * 2.3 * 2 * np.pi
    true = CENTRE + np.column_stack([np.cos(angles), np.sin(angles), T * 0.75])
    assert np.abs(scene.pose("It", T)[0] - true).max() < 4e-4
    assert not find_problems(scene)


def test_a_figure_of_eight_loops_c2_and_its_passes_miss_each_other():
    scene = presets.figure_of_eight(carried("+z"), "It", CENTRE, 2, 1, 4, gap=0.2, look="path")
    a = T * np.pi / 2
    true = CENTRE + np.column_stack([np.cos(a), np.sin(2 * a) / 2, np.sin(a) / 10])
    assert np.abs(scene.pose("It", T)[0] - true).max() < 4e-4
    assert scene["It"].position.closed and not find_problems(scene)


@pytest.mark.parametrize("up", UPS)
@pytest.mark.parametrize("scale", [(2, 2, 2), (-1, 1, 1)])
def test_a_turntable_turns_steadily_about_the_middle_from_the_present_pose(up, scale):
    path = Spline.through([0, 9], [(0, 0, 0), (3, 1, 0)])
    spin = QuaternionSpline.turning([0, 9], TILT, [(2, 0, 1)])
    before = carried(up, scale, position=path, rotation=spin, rest=Rest(scale=(1, 2, 3)))
    scene = presets.turntable(before, "It", 4, middle=CENTRE, time=5)
    then = before.transform("It", 5)
    assert np.allclose(scene.transform("It", 0).matrix, then.matrix)
    for t in (0, 1.3, 2, 7):
        assert np.allclose(scene.transform("It", t).to_world(CENTRE), then.to_world(CENTRE))
    assert np.allclose(scene.motion("It", T * 2).angular[1], scene.up_vector * np.pi / 2)
    assert scene.duration == 4 and not find_problems(scene)


def test_a_turntable_can_keep_the_path():
    before = carried(position=Spline.hermite([0, 8], [(0, 0, 0), (3, 1, 0)], np.eye(3)[:2]))
    scene = presets.turntable(before, "It", 4, keep_path=True)
    assert np.allclose(scene.pose("It", T)[0], before.pose("It", 2 * T)[0])


@pytest.mark.parametrize("eased", [True, False])
@pytest.mark.parametrize("distance", [0.2, 4, 8, 400])
def test_a_dolly_zoom_keeps_the_subject_the_same_size(eased, distance):
    start, before = CENTRE + np.array([0, 0, 4]), carried(kind="camera")
    scene = presets.dolly_zoom(before, "It", CENTRE, start, distance, 0.8, 4, eased=eased)
    places, zoom = scene.pose("It", T)[0], scene["It"].field_of_view
    reach = np.linalg.norm(places - CENTRE, axis=1)
    assert np.allclose(reach[[0, -1]], (4, distance))
    assert np.abs(reach * np.tan(zoom(T)[:, 0] / 2) / (4 * np.tan(0.4)) - 1).max() < 1e-4
    assert np.allclose(sight(scene), (0, 0, -1))
    assert len(zoom) <= 16 and not find_problems(scene)


@pytest.mark.parametrize("duration", [0.7, 4, 30])
def test_the_scene_lasts_as_long_as_the_preset_on_its_only_moving_object(duration):
    spin = QuaternionSpline.turning([1, 9], TILT, [(0, 7, 0)])
    before = replace(carried(rotation=spin, timing=Timing(duration=3)), end=12.0)
    scene = presets.orbit(before, "It", CENTRE, 1, duration)
    assert scene.duration == duration == scene["It"].rotation.times[-1]


def test_a_preset_does_not_cut_another_object_short():
    other = SceneObject("Other", Spline.through([0, 9], [(0, 0, 0), (1, 0, 0)]))
    assert presets.orbit(carried().with_object(other), "It", CENTRE, 1, 4).duration == 9


def test_a_camera_s_first_orbit_starts_where_it_stands_and_circles_what_there_is():
    camera = SceneObject("It", kind="camera", rest=Rest((4, 5, 7)))
    before = Scene((SceneObject("Cube", rest=Rest(tuple(CENTRE))), camera))
    s = PresetDefaults.of(before, "It", 0, {})
    scene = presets.orbit(before, "It", s.centre, s.radius, 4, height=s.height, angle=s.angle)
    assert np.allclose(s.centre, CENTRE)
    assert np.allclose(scene.pose("It", 0)[0], (4, 5, 7), atol=0.01)


@pytest.mark.parametrize("size", [1e-3, 1, 1e4])
def test_first_numbers_suit_the_size_of_the_object(size):
    assert PresetDefaults.of(carried(rest=Rest(scale=(size,) * 3)), "It", 0, {}).radius / size > 4


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: presets.orbit(carried(), "It", CENTRE, 0, 4), "radius"),
        (lambda: presets.orbit(carried(), "It", CENTRE, 1, -4), "duration"),
        (lambda: presets.orbit(carried(scale=(1, 0, 1)), "It", CENTRE, 1, 4), "scale of zero"),
        (lambda: presets.helix(carried(), "It", CENTRE, 1, 1, 1e9, 4), "turns"),
        (lambda: presets.dolly_zoom(carried(), "It", CENTRE, (0, 0, 0), 1, 1, 4), "camera"),
    ],
)
def test_nonsense_is_refused(make, words):
    with pytest.raises(WeldlineError, match=words):
        make()
