import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.model import (
    Asset,
    QuaternionSpline,
    Rest,
    Scene,
    SceneObject,
    Spline,
    WeldlineError,
    edits,
    load,
    save,
)
from weldline.model.edits.objects import check_locks


@pytest.fixture
def family():
    return Scene((SceneObject("Hand", parent="Arm"), SceneObject("Arm"), SceneObject("Ball")))


def parents(scene):
    return {each.name: each.parent for each in scene}


def test_children_follow_a_rename_a_copy_and_a_deletion(family):
    assert parents(edits.rename(family, "Arm", "Crane"))["Hand"] == "Crane"
    assert parents(edits.duplicate(family, "Arm"))["Hand.001"] == "Arm.001"
    assert parents(edits.duplicate(family, "Hand"))["Hand.001"] == "Arm"
    assert parents(edits.delete_object(family, "Arm")) == {"Ball": None}


@pytest.mark.parametrize(("name", "cause"), [("Ball", "already"), ("", "needs a name")])
def test_a_name_must_be_its_own(family, name, cause):
    with pytest.raises(WeldlineError, match=cause):
        edits.rename(family, "Arm", name)


def test_an_import_keeps_both_of_two_objects_with_one_name(family):
    merged = edits.add_scene(family, family)
    assert merged.objects[:3] == family.objects
    assert parents(merged)["Hand.001"] == "Arm.001"
    assert len(merged.objects) == 6


def test_an_import_with_another_up_axis_keeps_its_numbers_and_stands_upright(family):
    drone = SceneObject("Drone", Spline.through([0, 9], [(1, 2, 3), (1, 2, 4)]))
    merged = edits.add_scene(family, Scene((drone,), up="+z", fps=100))
    assert merged["Drone"].position is drone.position
    assert np.allclose(merged.pose("Drone", 0)[0], (1, 3, -2))
    assert (merged.duration, merged.fps) == (9, 100)


def test_a_lock_stops_edits_of_its_own_object_alone(family):
    locked = edits.set_locked(family, "Hand", True)
    check_locks(locked, edits.key_pose(locked, "Arm", 1))
    for edited in (edits.key_pose(locked, "Hand", 1), edits.delete_object(locked, "Arm")):
        with pytest.raises(WeldlineError, match="'Hand' is locked"):
            check_locks(locked, edited)


def test_links_survive_saving_elsewhere_and_moving_the_folder(tmp_path):
    project = tmp_path / "project"
    (project / "shots").mkdir(parents=True)
    mesh = SceneObject("Set", kind="mesh", asset=Asset(str(project / "set.obj")))
    save(Scene((mesh,)), project / "a.weld")
    save(load(project / "a.weld"), project / "shots" / "b.weld")
    moved = project.rename(tmp_path / "moved")
    assert load(moved / "shots" / "b.weld")["Set"].asset.path == str(moved / "set.obj")


def world_matrices(scene, name, times):
    frames = [scene.transform(name, time) for time in times]
    return np.array([np.column_stack([each.matrix, each.origin]) for each in frames])


@pytest.mark.parametrize("scale", [(1, 1, 1), (2, 2, 2), (-3, 3, 3), (1, -1, 1), (-2, -2, 2)])
def test_a_still_parent_leaves_the_whole_motion_as_it_was(make, scale):
    for _ in range(8):
        child = edits.set_pivot(make.scene(), "Cube", make.points(1)[0])["Cube"]
        rest = Rest(make.points(1)[0], make.quaternions(1)[0], scale)
        scene, times = Scene((child, SceneObject("Arm", rest=rest))), make.rng.uniform(0, 4, 6)
        carried = edits.set_parent(scene, "Cube", "Arm", 1.0)
        for each in (carried, edits.set_parent(carried, "Cube", None, 2.0)):
            assert np.allclose(
                world_matrices(each, "Cube", times), world_matrices(scene, "Cube", times)
            )


def test_a_moving_and_stretching_parent_leaves_the_pose_at_that_moment(make, measure):
    for _ in range(20):
        stretch = Spline.through([0, 4], make.rng.uniform(0.5, 3, (2, 3)) * (1, -1, 1))
        arm = SceneObject("Arm", make.mixed_path(2), make.mixed_rotation(2), stretch)
        scene, time = Scene((make.scene()["Cube"], arm)), make.rng.uniform(0, 3)
        before = scene.pose("Cube", time)
        after = edits.set_parent(scene, "Cube", "Arm", time).pose("Cube", time)
        assert np.allclose(before[0], after[0])
        assert measure.angles(before[1], after[1]).max() < 1e-9


def test_impossible_parents_are_refused(family):
    with pytest.raises(WeldlineError, match="own child"):
        edits.set_parent(family, "Arm", "Hand")
    flat = family.with_object(SceneObject("Ball", rest=Rest(scale=(1, 0, 1))))
    with pytest.raises(WeldlineError, match="scale of zero"):
        edits.set_parent(flat, "Arm", "Ball")


def test_a_turn_in_the_world_is_that_turn_under_a_mirror(make):
    spin = QuaternionSpline.through([0], make.quaternions(1))
    mirror = SceneObject("Mirror", rest=Rest(rotation=(1, 2, 3, 4), scale=(1, -2, 1)))
    scene, turn = (
        Scene((mirror, SceneObject("Cube", rotation=spin, parent="Mirror"))),
        (0.3, 0.5, -0.2),
    )
    before, after = (
        Rotation.from_quat(each.pose("Cube", 0)[1], scalar_first=True)
        for each in (scene, edits.turn_by(scene, "Cube", 0, turn))
    )
    assert np.allclose((after * before.inv()).as_rotvec(), turn)
