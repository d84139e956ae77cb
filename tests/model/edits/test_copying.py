from dataclasses import replace

import numpy as np
import pytest

from weldline.model import (
    Aim,
    QuaternionSpline,
    Rest,
    Scene,
    SceneObject,
    Spline,
    TrackId,
    WeldlineError,
    edits,
    quaternion,
)
from weldline.model.edits import presets
from weldline.model.formats import weld

POSITION, ROTATION = TrackId("It", "position"), TrackId("It", "rotation")
POINTS = np.random.default_rng(3).normal(size=(16, 3))
QUINTICS = Spline.bezier(POINTS, degree=5)
TILT = tuple(quaternion.from_turn((0.3, -0.8, 0.5)))
SPINS = QuaternionSpline.turning([0, 1, 2, 3], (1, 0, 0, 0), [(0, 7, 0), (0, 13, 0), (0, 1, 0)])
T = np.linspace(0, 3, 61)


def scene_of(**fields):
    return Scene((SceneObject("It", **fields),))


def as_text(copy):
    return weld.decode(weld.encode(copy))


def test_pasted_keys_keep_their_shape_and_replace_those_in_the_way():
    copy = as_text(edits.copy_keys(scene_of(position=QUINTICS), "It", {"position": [1, 2]}))
    target = scene_of(position=Spline.through([0, 1, 2, 3], POINTS[:4]))
    path = edits.paste_keys(target, "It", copy, 1.5)["It"].position
    assert path.times.tolist() == [0, 1, 1.5, 2.5, 3]
    assert (path.modes[2:4] == QUINTICS.modes[1:3]).all()
    assert np.allclose(path(1.5 + T / 3), QUINTICS(1 + T / 3))


def test_whole_turns_survive_a_copy_that_skips_a_key():
    copy = as_text(edits.copy_keys(scene_of(rotation=SPINS), "It", {"rotation": [0, 2]}))
    spin = edits.paste_keys(scene_of(rotation=SPINS), "It", copy, 5)["It"].rotation
    assert np.allclose(spin.turns[[0, 1, 2, 4], 1], (7, 13, 1, 20))


def test_a_key_pasted_into_a_spin_leaves_its_whole_turns():
    scene = scene_of(rotation=SPINS)
    spin = edits.paste_keys(scene, "It", edits.copy_keys(scene, "It", {"rotation": [3]}), 1.5)[
        "It"
    ].rotation
    assert spin.turns[:, 1].sum() == pytest.approx(21)


@pytest.mark.parametrize("time", [0, 2, 4])
def test_a_loop_stays_closed_when_a_key_is_pasted_in_it_or_on_its_seam(time):
    copy = edits.copy_keys(scene_of(position=QUINTICS), "It", {"position": [1]})
    orbit = presets.orbit(scene_of(), "It", (0, 0, 0), 1, 4)
    path = edits.paste_keys(orbit, "It", copy, time)["It"].position
    assert path.loop and path.closed and path.modes[time] == QUINTICS.modes[1]
    assert np.array_equal(path.velocities[time], QUINTICS.velocities[1])


def test_duplicated_keys_follow_the_originals_and_push_the_rest_along():
    scene, times = edits.duplicate_keys(scene_of(rotation=SPINS), "It", {"rotation": [0, 1]})
    assert times["rotation"].tolist() == [2, 3] and scene.duration == 5
    assert np.allclose(scene["It"].rotation.turns[[0, 2, 3, 4], 1], (7, 7, 13, 1))


def test_a_duplicated_loop_goes_round_twice():
    orbit = presets.orbit(scene_of(), "It", (0, 0, 0), 1, 4)
    twice, _ = edits.duplicate_keys(orbit, "It", {"position": range(5)})
    assert twice.duration == 8 and twice["It"].position.loop
    assert np.allclose(twice.pose("It", T * 2.6)[0], orbit.pose("It", T * 2.6)[0])


def test_a_zoom_cannot_be_pasted_on_a_cube():
    camera = scene_of(kind="camera", field_of_view=Spline.through([0], [1.0]))
    copy = edits.copy_keys(camera, "It", {"field_of_view": [0]})
    with pytest.raises(WeldlineError, match="no camera"):
        edits.paste_keys(scene_of(), "It", copy, 0)


def test_a_pasted_object_keeps_its_place_its_children_and_its_target():
    scene = Scene(
        (
            SceneObject("Rig", rest=Rest((1, 2, 3), TILT)),
            SceneObject("Goal", rest=Rest((9, 0, 0))),
            SceneObject("It", QUINTICS, parent="Rig", aim=Aim("Goal"), locked=True),
            SceneObject("Child", parent="It"),
        )
    )
    copy = as_text(edits.copy_object(scene, "It"))
    same, other = edits.paste_objects(scene, copy), edits.paste_objects(Scene(), copy)
    assert [each.name for each in same][4:] == ["It.001", "Child.001"]
    assert same["It.001"].aim.target == "Goal" and not same["It.001"].locked
    assert [each.name for each in other] == ["It", "Child"]
    for found, wanted in zip(other.pose("Child", T), scene.pose("Child", T), strict=True):
        assert np.allclose(np.abs(found), np.abs(wanted))


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("scale", [(1, 1, 1), (3, 0.5, -2)])
@pytest.mark.parametrize("path", [QUINTICS, Spline.through(range(4), POINTS[:4])])
def test_a_mirrored_path_is_the_mirror_image_in_the_world(axis, scale, path):
    rig = SceneObject("Rig", rest=Rest((1, 2, 3), TILT, scale))
    scene, flip = Scene((rig, SceneObject("It", path, parent="Rig"))), 1 - 2 * np.eye(3)[axis]
    mirrored = edits.mirror(scene, "It", axis, at=0)
    assert np.allclose(mirrored.pose("It", T)[0], scene.pose("It", T)[0] * flip)


@pytest.mark.parametrize("axis", range(3))
def test_a_mirrored_rotation_keeps_its_whole_and_half_turns(axis):
    turns = [(1, 9, 2), (0, np.pi, 0), (1, 0, 0)]
    scene = scene_of(rotation=QuaternionSpline.turning(range(4), TILT, turns))
    scene = edits.set_velocity(scene, ROTATION, 1, 0, (1, 2, 3))
    flip = np.diag(1 - 2 * np.eye(3)[axis])
    before, after = (
        quaternion.to_matrix(each.pose("It", T)[1])
        for each in (scene, edits.mirror(scene, "It", axis))
    )
    assert np.allclose(after, flip @ before @ flip)


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("aim", [None, Aim(point=(5, 1, -2))])
def test_a_mirrored_camera_looks_the_mirrored_way_and_stays_upright(axis, aim):
    scene = scene_of(kind="camera", position=QUINTICS, rotation=SPINS, aim=aim)
    if aim is None:
        scene = scene.with_object(replace(scene["It"], rotation=None, rest=Rest(rotation=TILT)))
    before, after = (
        quaternion.to_matrix(each.pose("It", T)[1])
        for each in (scene, edits.mirror(scene, "It", axis))
    )
    assert np.allclose(after[..., 2], before[..., 2] * (1 - 2 * np.eye(3)[axis]))
    assert np.allclose(after[:, 1, 1], before[:, 1, 1])


def test_chosen_welds_are_mirrored_about_their_own_middle():
    path = edits.mirror(scene_of(position=QUINTICS), "It", 0, [1, 2])["It"].position
    assert np.allclose(path.values[:, 0], QUINTICS.values[[0, 2, 1, 3], 0])
    assert np.allclose(path(1.1 + T / 4, 1), QUINTICS(1.1 + T / 4, 1) * (-1, 1, 1))


@pytest.mark.parametrize("turning", [[0, 1, 2], [1], [1, 2, 3]])
def test_keys_of_several_tracks_stay_in_step(turning):
    scene = scene_of(position=QUINTICS, rotation=SPINS)
    group = {"position": [1, 2], "rotation": turning}
    first, last = min(1, *turning), max(2, *turning)
    copy = as_text(edits.copy_keys(scene, "It", group))
    pasted = edits.paste_keys(scene_of(), "It", copy, 10)["It"]
    assert pasted.position.times.tolist() == [11 - first, 12 - first]
    assert pasted.rotation.times.tolist() == [10 - first + each for each in turning]

    twice, landed = edits.duplicate_keys(scene, "It", group)
    shift = last - first + 1
    for channel, keys in group.items():
        before, after = scene["It"].tracks[channel], twice["It"].tracks[channel]
        assert landed[channel].tolist() == [each + shift for each in keys]
        assert len(after) == len(before) + len(keys) and after.times[-1] == 3 + shift
        assert np.allclose(np.abs(after(landed[channel])), np.abs(before.values[keys]))
