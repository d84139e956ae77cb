"""Timing, limits and aims, through the window."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from weldline.model import Scene, SceneObject, Spline, find_problems
from weldline.render.theme import THEME


@pytest.fixture
def constant(user):
    user.pick("Motion", "Timing", "Constant Speed")
    user.open_page("Timing")
    return user


def speed(user, time):
    return np.linalg.norm(user.scene.motion("Cube", time).linear[1], axis=1)


def test_constant_speed_leaves_the_keys_and_can_be_switched_off(user):
    before, plot = user.scene, user.docks.plots.plots[0]
    user.pick("Motion", "Timing", "Constant Speed")
    assert user.path is before["Cube"].position
    assert speed(user, 0) == 0 and not user.docks.problems.problems
    user.open_page("Timing")
    user.enter("Ease in", "0")
    user.enter("Ease out", "0")
    assert np.ptp(plot.signal.sizes) < 1e-6
    user.push("Timing on")
    assert np.array_equal(user.scene.pose("Cube", 2.0)[0], before.pose("Cube", 2.0)[0])


def test_keys_are_shown_and_edited_where_they_play(constant):
    user = constant
    user.enter("Timed duration", "13")
    plays_at = user.workspace.times_of("position")[3]
    user.click(user.on_timeline(plays_at, 0), on=user.docks.timeline)
    assert user.selected == [3]
    assert np.allclose(user.ball().centre, user.weld(3), atol=1)
    user.go_to(2.0)
    grip, welds = user.ball().centre, len(user.path)
    user.drag(grip + (0, -20), grip + (25, -20))
    assert user.workspace.times_of("rotation")[user.selected] == pytest.approx(2.0)
    user.keys("Ins")
    assert len(user.path) == welds + 1
    assert np.allclose(user.weld(user.selected[0]), grip, atol=1)


def test_a_pause_is_added_changed_and_removed(constant):
    user = constant
    user.go_to(3.0)
    user.push("Add Pause")
    user.enter("Pause 1", "2")
    assert speed(user, [3.6, 4.9]).max() == 0
    user.push("Remove")
    assert user.scene.duration == 6.5


def test_the_speed_graph_is_shaped_by_dragging_and_stays_c2(constant):
    user, plot = constant, constant.docks.plots.plots[0]
    user.enter("Ease in", "0.5")
    user.enter("Ease out", "0.5")
    before, on = speed(user, 3.0), plot.graph.viewport()
    user.double_click((plot.axis.x_at(3.0), 10), on=on)
    grip = plot.speed_graph.pixels()[1]
    user.drag(grip, grip + (0, 12), on=on)
    assert speed(user, 3.0) < 0.8 * before
    assert user.scene.duration == 6.5
    assert not user.docks.problems.problems
    user.click(plot.speed_graph.pixels()[1], "right", on=on)
    assert speed(user, 3.0) == pytest.approx(before)


def test_a_limit_is_drawn_listed_and_then_met(user):
    plot, problems = user.docks.plots.plots[0], user.docks.problems
    user.pick("Motion", "Timing", "Limits")
    user.enter("Speed limit", "3")
    user.push("Acceleration")
    assert plot.graph.limit.isVisible() and plot.graph.limit.value() == 3
    assert {each.kind for each in problems.problems} == {
        "speed over limit",
        "acceleration over limit",
    }
    user.push("Retime to Limits")
    user.until(lambda: not problems.problems)
    assert plot.signal.sizes.max() == pytest.approx(3, rel=1e-3)


def test_times_are_chosen_for_the_quickest_flight(user):
    user.pick("Motion", "Timing", "Limits")
    user.enter("Speed limit", "3")
    user.push("Acceleration")
    user.push("Choose Times and Shape")
    user.until(lambda: "The flight takes" in user.status and not user.docks.problems.problems)
    assert speed(user, np.linspace(0, user.scene.stop, 500)).max() == pytest.approx(3, rel=0.01)


def test_selected_objects_are_retimed_in_step(user):
    paths = (Spline.through([0, 1], [(x, 0, 0), (x, 1, x)], "rest") for x in (-2, 4))
    user.load(Scene(tuple(map(SceneObject, "AB", paths))))
    user.workspace.select_objects(["B", "A"])
    user.pick("Motion", "Timing", "Limits")
    user.enter("Speed limit", "1")
    user.push("Retime the Selected in Step")
    user.until(lambda: user.scene.in_step_with("A") == ["A", "B"])
    assert user.scene.played("A").span == user.scene.played("B").span
    assert not find_problems(user.scene)


def test_needless_stops_are_named_and_repaired(user):
    user.pick("Examples", "Ten-Point")
    user.pick("Motion", "Timing", "Limits")
    user.enter("Speed limit", "2")
    user.push("Retime to Limits")
    assert "2 stops" in user.status
    user.open_tab(user.docks.inspector, "Timing")
    user.push("Repair to Avoid the Stops")
    user.keys("Return")
    assert speed(user, np.linspace(1, user.scene.stop - 1, 200)).min() > 0.1


def test_a_camera_looks_at_the_cube_and_its_aim_can_be_baked(user):
    user.pick("Object", "Add", "Camera")
    user.pick("Motion", "Aim", "Look At")
    user.choose("Looks", "At Cube")
    assert user.shows(THEME.camera)
    assert user.docks.plots.plots[1].signal.sizes.max() > 10
    messages = []
    user.workspace.status_message.connect(messages.append)
    user.push("Bake to Keys")
    user.until(lambda: user.scene["Camera"].aim is None)
    assert messages[-1].startswith("Baked 'Camera'. The motion differs by at most 0.0")
    t = np.linspace(0, 6.5, 50)
    position, q = user.scene.pose("Camera", t)
    apart = user.scene.pose("Cube", t)[0] - position
    ahead = Rotation.from_quat(q, scalar_first=True).apply((0, 0, -1))
    assert np.allclose(ahead, apart / np.linalg.norm(apart, axis=1, keepdims=True), atol=1e-3)
