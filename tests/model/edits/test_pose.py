import numpy as np
import pytest
from pytest import approx

from weldline.model import (
    QuaternionSpline,
    Rest,
    Scene,
    SceneObject,
    Spline,
    TrackId,
    edits,
    quaternion,
)
from weldline.model.formats import weld
from weldline.model.rotation.winding import running_euler

ROTATION = TrackId("Cube", "rotation")


def about_y(*degrees):
    return np.outer(np.radians(degrees), (0, 1, 0))


@pytest.fixture
def spinning(scene_of):
    def scene(*degrees, loop=False):
        times = np.arange(len(degrees) + 1) * 2
        return scene_of(
            None, QuaternionSpline.turning(times, (1, 0, 0, 0), about_y(*degrees), loop=loop)
        )

    return scene


def swept(scene):
    """Degrees about +Y in each segment, added up from samples of the scene as saved."""
    spin = weld.decode(weld.encode(scene))["Cube"].rotation
    q = spin(np.linspace(spin.times[:-1], spin.times[1:] - 1e-12, 200))
    angles = np.unwrap(2 * np.arctan2(q[..., 2], q[..., 0]), axis=0)
    return np.degrees(angles[-1] - angles[0])


def test_winding_twice_spins_twice(scene_of):
    scene = edits.turn_by(edits.key_pose(scene_of(), "Cube", 0), "Cube", 2, about_y(720)[0])
    assert swept(scene) == approx([720])
    assert np.degrees(running_euler(scene["Cube"].rotation, 2, "yxz")) == approx([720, 0, 0])


def test_the_angles_of_a_long_track_count_the_spins_that_an_edit_adds(spinning):
    scene = spinning(*[1] * 3000)
    for spins in range(3):
        last = running_euler(scene["Cube"].rotation, 6000, "yxz")
        assert np.degrees(last) == approx([3000 + 360 * spins, 0, 0])
        scene = edits.turn_by(scene, "Cube", 1000, about_y(360)[0])
        assert scene["Cube"].rotation.patch


@pytest.mark.parametrize("degrees", [[170] * 30_000, [0.1, 0.1, 100] * 40_000, [360 * 50_000]])
def test_the_angles_count_every_turn_of_a_very_long_spin(spinning, degrees):
    last = edits.euler_angles(spinning(*degrees), "Cube", 2 * len(degrees), "yxz")
    assert np.degrees(last) == approx([0, sum(degrees), 0], abs=1e-3)


def test_small_turns_add_to_a_wound_segment(spinning):
    scene = spinning(720)
    for _ in range(3):
        scene = edits.turn_by(scene, "Cube", 2, about_y(100)[0])
    assert swept(scene) == approx([1020])


def test_small_turns_of_its_first_key_come_off_a_wound_segment(spinning):
    scene = spinning(720)
    for _ in range(3):
        scene = edits.turn_by(scene, "Cube", 0, about_y(100)[0])
    assert swept(scene) == approx([420])


def test_winding_the_seam_of_a_loop_winds_the_segment_that_arrives(spinning):
    scene = edits.turn_by(spinning(90, -90, loop=True), "Cube", 0, about_y(720)[0])
    assert swept(scene) == approx([90, 630])


@pytest.mark.parametrize("degrees", [270, 360, 720, -1000])
@pytest.mark.parametrize("count", [1, 7])
def test_turns_survive_adding_keys_and_deleting_them(spinning, degrees, count):
    scene = spinning(degrees)
    for time in np.linspace(0, 2, count + 2)[1:-1]:
        scene = edits.set_key(scene, ROTATION, time)
    assert swept(scene).sum() == approx(degrees)
    assert swept(edits.delete_keys(scene, ROTATION, range(1, count + 1))) == approx([degrees])


def test_a_loop_keeps_its_turns_when_its_seam_is_deleted(spinning):
    scene = edits.delete_keys(spinning(400, 100, 220, loop=True), ROTATION, [0])
    assert swept(scene) == approx([100, 620])


def test_deleting_a_key_among_short_turns_about_many_axes_leaves_a_short_turn(make, scene_of):
    for _ in range(30):
        scene = scene_of(None, QuaternionSpline.through(range(3), make.quaternions(3)))
        assert (
            np.linalg.norm(edits.delete_keys(scene, ROTATION, [1])["Cube"].rotation.turns) < np.pi
        )


def test_turns_survive_new_times_modes_and_loops(spinning):
    scene = edits.set_times(spinning(30, 720, -30), ROTATION, [2], [5.5])
    for mode in ("linear", "squad", "normalised", "c1", "c2", "rest", "auto"):
        scene = edits.set_mode(scene, ROTATION, range(4), mode)
        assert swept(scene) == approx([30, 720, -30])
    assert swept(edits.close_loop(scene, ROTATION)) == approx([30, 720, -30])


def test_tilting_a_key_only_tilts_a_whole_turn(spinning, measure):
    scene, t = spinning(720), np.linspace(0, 2, 50)
    tilted = edits.turn_by(scene, "Cube", 2, np.array([0.01, 0, 0]))
    assert measure.angles(scene.pose("Cube", t)[1], tilted.pose("Cube", t)[1]).max() < 0.011


@pytest.mark.parametrize(("before", "after"), [(90, -270), (-270, 90), (450, -630), (720, -720)])
def test_flipping_goes_round_the_other_way(spinning, before, after):
    assert swept(edits.flip_turn(spinning(before), "Cube", 0)) == approx([after])


@pytest.mark.parametrize("segment", [1, -1])
def test_adding_and_setting_turns(spinning, segment):
    assert swept(edits.add_turns(spinning(10, 90), "Cube", segment, 2)) == approx([10, 810])
    assert swept(edits.add_turns(spinning(10, 0), "Cube", segment, 1)) == approx([10, 360])
    assert swept(edits.set_turn(spinning(10, 90), "Cube", segment, about_y(-500)[0])) == approx(
        [10, -500]
    )


@pytest.fixture
def child(make):
    rest = Rest((1, 2, 3), make.quaternions(1)[0], (2, 2, 2))
    cube = SceneObject("Cube", Spline.through([0, 2], make.points(2)), parent="Arm")
    return Scene((SceneObject("Arm", rest=rest), cube), up="+z")


def test_moves_and_turns_are_in_the_world(child, make, measure):
    offset, turn = make.points(2)
    position, q = child.pose("Cube", 1)
    changed = edits.turn_by(edits.move_by(child, "Cube", 1, offset), "Cube", 1, turn)
    measure.assert_close(changed.pose("Cube", 1)[0], position + offset)
    expected = quaternion.multiply(quaternion.from_turn(turn), q)
    assert measure.angles(changed.pose("Cube", 1)[1], expected) < 1e-12


def test_standing_on_a_corner_and_resetting(child, measure):
    standing = edits.stand_on_corner(child, "Cube", 1)
    diagonal = quaternion.rotate(standing.pose("Cube", 1)[1], (1, 1, 1))
    measure.assert_close(diagonal, (0, 0, np.sqrt(3)))
    reset = edits.reset_pose(standing, "Cube", 1)["Cube"]
    assert reset.value("rotation", 1).tolist() == [1, 0, 0, 0]
    assert reset.position == child["Cube"].position
