import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.model import (
    Mode,
    QuaternionSpline,
    Scene,
    SceneObject,
    Smoothness,
    continuity,
    quaternion,
)


@pytest.fixture
def weld(user):
    user.click(user.weld(3))
    user.open_page("Weld")
    return user


@pytest.fixture
def second_key(user):
    still = QuaternionSpline.through([0, 2], [quaternion.IDENTITY] * 2)
    user.load(Scene((SceneObject("Cube", rotation=still),)))
    user.keys("Up")
    user.push("Quaternion and axis")
    return user


def turned(user, time=2):
    return Rotation.from_quat(user.spin(time), scalar_first=True)


def test_typing_one_number_leaves_the_others_exact(weld):
    weld.drag(weld.weld(3), weld.weld(3) + 13)
    x, _, z = weld.path.values[3]
    weld.enter("Position Y", "7,25 m")
    assert weld.path.values[3].tolist() == [x, 7.25, z]


@pytest.mark.parametrize(
    ("field", "text", "cause"),
    [
        ("Position X", "abc", "not a number"),
        ("Position X", "1e999", "finite"),
        ("Degree", "0", "whole number"),
    ],
)
def test_nonsense_is_refused_in_place(weld, field, text, cause):
    before = weld.scene
    weld.enter(field, text)
    assert weld.find(field).text() == text
    assert weld.find(field).property("refusing")
    assert cause in weld.find(field).refusal
    weld.keys("Esc")
    assert weld.scene is before
    assert weld.find(field).text() != text


def test_scrubbing_a_number_is_one_undo_step(weld):
    before, field = weld.scene, weld.find("Position X")
    weld.drag((20, 10), (40, 10), (70, 10), on=field)
    assert weld.path.values[3, 0] == pytest.approx(before["Cube"].position.values[3, 0] + 0.5)
    weld.keys("Ctrl+Z")
    assert weld.scene is before


def test_a_weld_as_velocity_and_as_handles(weld):
    for axis, value in zip("XYZ", (-4, 0, 1), strict=True):
        weld.enter(f"Velocity {axis}", str(value))
    weld.choose("Show as", "Handles")
    reach = weld.path.durations[3] / 5
    assert weld.read("Handle out X") == pytest.approx(weld.path.values[3, 0] - 4 * reach, abs=1e-3)
    weld.enter("Handle out Y", str(weld.path.values[3, 1] + 2 * reach))
    assert np.allclose(weld.path(weld.path.times[3], 1, "left"), (-4, 2, 1))


@pytest.mark.parametrize("degree", [1, 2, 3, 7])
def test_a_segment_takes_any_degree(weld, degree):
    weld.enter("Degree", str(degree))
    assert len(weld.path.control_points(3)) == degree + 1


def test_tension_slows_a_catmull_rom_weld(weld):
    weld.choose("Mode", "catmull-rom")
    loose = weld.path(weld.path.times[3], 1)
    weld.enter("Shape tension", "0.5")
    assert np.allclose(weld.path(weld.path.times[3], 1), loose / 2)


def test_a_quaternion_can_be_typed_a_number_at_a_time(second_key):
    for part in "WXYZ":
        second_key.enter(f"Quaternion {part}", "0.5")
    assert np.allclose(second_key.spin(2), 0.5)
    assert second_key.read("Angle") == 120


def test_an_axis_and_an_angle_can_be_typed(second_key):
    for name, text in (("Axis X", "1"), ("Axis Y", "2"), ("Axis Z", "2"), ("Angle", "60")):
        second_key.enter(name, text)
    assert np.allclose(turned(second_key).as_rotvec(degrees=True), (20, 40, 40))


@pytest.mark.parametrize("order", ["YXZ", "ZYX", "XYZ"])
def test_euler_angles_agree_with_scipy(second_key, order):
    second_key.choose("Euler order", order)
    angles = {"X": 20, "Y": -35, "Z": 50}
    for axis, angle in angles.items():
        second_key.enter(f"Euler angle {axis}", f"{angle}")
    assert np.allclose(turned(second_key).as_euler(order, degrees=True), [angles[a] for a in order])


@pytest.mark.parametrize("field", ["Angle", "Euler angle Y", "Turn"])
def test_typing_720_spins_twice(second_key, field):
    second_key.enter(field, "720")
    assert np.allclose(np.degrees(second_key.spin.turns), [(0, 720, 0)])
    assert np.allclose(turned(second_key, 0.25).as_rotvec(degrees=True), (0, 90, 0))
    assert second_key.read(field) == 720


def test_a_turn_can_be_flipped_and_added_to(user):
    user.go_to(4.2)
    turn = user.read("Turn")
    user.push("Flip")
    assert user.read("Turn") == pytest.approx(360 - turn, abs=0.11)
    user.push("+360")
    assert user.read("Turn") == pytest.approx(720 - turn, abs=0.11)
    assert continuity(user.spin).worst == Smoothness.C2


def test_every_rotation_mode_can_be_chosen(user):
    user.go_to(2.2)
    for mode in QuaternionSpline.MODES:
        user.choose("Mode", mode.label)
        assert user.spin.mode(1) == Mode(mode)


def test_scale_is_keyed_on_request_and_the_pivot_stays_put(user):
    user.enter("Scale X", "2")
    assert user.workspace.active.scale is None
    user.push("Key scale")
    user.go_to(2.0)
    user.enter("Scale X", "4")
    assert np.allclose(user.workspace.active.scale(1.0), (3, 1, 1))
    user.open_page("Object")
    user.enter("Pivot Y", "0.5")
    pivot = user.scene.transform("Cube", 2.0).to_world(np.array([0, 0.5, 0]))
    assert np.allclose(pivot, user.path(2.0) + (0, 0.5, 0))


@pytest.mark.parametrize(
    ("first", "numbers", "expected"),
    [
        ("Euler angle X", (120, 20, 30), Rotation.from_euler("YXZ", (20, 120, 30), degrees=True)),
        ("Quaternion W", (0, 1, 0, 0), Rotation.from_rotvec((np.pi, 0, 0))),
        ("Axis X", (0, 0, 1, 90), Rotation.from_rotvec((0, 0, np.pi / 2))),
    ],
)
def test_a_row_typed_with_tabs_means_what_it_says(user, first, numbers, expected):
    user.keys("Ctrl+N")
    user.push("Quaternion and axis")
    field = user.find(first)
    user.click(field.rect().center(), on=field)
    for number in numbers:
        user.write(str(number))
        user.keys("Tab")
    assert (turned(user, 0).inv() * expected).magnitude() < 1e-9


def test_a_half_typed_number_never_reaches_another_weld(weld):
    others = np.delete(weld.path.values, 3, axis=0)
    field = weld.find("Position X")
    weld.click(field.rect().center(), on=field)
    weld.write("7")
    weld.push("Delete")
    weld.click((60, 60))
    assert np.array_equal(weld.path.values, others)


def test_a_weld_eases_by_a_key_or_by_an_amount(weld):
    time, before = weld.path.times[3], weld.path
    weld.keys("F9")
    assert np.allclose(weld.path(time, 1), 0)
    weld.open_tab(weld.docks.inspector, "Weld")
    weld.enter("Ease", "25")
    assert np.allclose(weld.path(time, 1), 0.75 * before(time, 1))
