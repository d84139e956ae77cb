from dataclasses import replace
from functools import partial

import numpy as np

from weldline.editor.state import budget
from weldline.editor.state.verdicts import close_calls
from weldline.model import Rest, Scene, SceneObject, Spline, edits, find_problems
from weldline.render.quantities import CLEARANCE
from weldline.render.theme import THEME


def past_a_pillar():
    path = Spline.through([0, 3, 6], [(-4, 1, 0), (0, 1, 0.7), (4, 1, 0)], ["rest", "auto", "rest"])
    drone = SceneObject("Drone", path, rest=Rest(scale=(0.2,) * 3))
    return Scene((drone, SceneObject("Pillar", kind="cylinder", rest=Rest(scale=(1, 6, 1)))))


def test_a_radius_is_listed_drawn_plotted_and_bent_clear(user):
    user.load(past_a_pillar())
    user.open_page("Object")
    user.enter("Radius", "0.5")
    docks = user.window.docks
    user.until(lambda: docks.problems.list.count() == 1)
    assert docks.problems.list.item(0).text().startswith("Too close to Pillar\n0.2 m")
    assert user.shows(THEME.error)
    plot = docks.plots.plots[-1]
    user.until(lambda: plot.quantity is CLEARANCE and plot.signal is not None)
    assert np.isclose(plot.signal.sizes.min(), 0.2, atol=1e-3)
    user.push("Bend Clear")
    user.until(lambda: plot.signal.sizes.min() >= 0.5)
    assert find_problems(user.scene)
    user.push("Apply")
    assert not find_problems(user.scene)


def test_the_stretch_and_the_plot_follow_a_drag(user):
    user.load(past_a_pillar().with_settings("Drone", radius=0.5))
    plot, canvas = user.window.docks.plots.plots[-1], user.window.canvas
    start = user.weld(1)
    user.press(start)
    user.move(start + (0, -12))
    user.move(start + (0, -25))
    (call,) = find_problems(user.scene)
    assert abs(call.size - 0.2) > 1e-3
    user.until(lambda: [each.size for each in canvas.display.close_calls] == [call.size])
    user.until(lambda: np.isclose(plot.signal.sizes.min(), call.size, atol=1e-3))
    user.release(start + (0, -25))


def test_what_is_slow_to_check_waits_for_the_release_and_is_plotted_later(user, monkeypatch):
    for name in ("_FOR_DRAG", "_FOR_PANEL"):
        monkeypatch.setattr(budget, name, 0.0)
    user.load(scene := past_a_pillar().with_settings("Drone", radius=0.5))
    plot, problems, start = user.docks.plots.plots[-1], user.docks.problems, user.weld(1)
    user.press(start)
    user.move(start + (0, -25))
    assert user.workspace.previewing and user.workspace.checked_scene is scene
    (call,) = find_problems(replace(user.scene))
    user.until(lambda: plot.signal and np.isclose(plot.signal.sizes.min(), call.size, atol=1e-2))
    user.release(start + (0, -25))
    user.until(lambda: [each.size for each in problems.problems] == [call.size])
    assert [each.size for each in user.canvas.display.close_calls] == [call.size]


def test_a_drag_to_a_scene_that_cannot_be_checked_is_refused_at_its_release(user):
    path = Spline.through([0, 1, 2], [(0, 1, 0), (1, 1, 0), (0, 1, 0)], loop=True)
    drones = (SceneObject(name, path, radius=0.1) for name in ("Drone", "Twin"))
    user.load(scene := Scene(tuple(drones)))
    with user.workspace.editing("Set duration"):
        user.workspace.preview(partial(edits.set_duration, seconds=1e8))
        assert user.workspace.checked_scene is scene and close_calls(user.workspace) == []
    user.until(lambda: user.scene is scene and "too many to keep clear" in user.status)


def test_the_floor_and_the_volume_are_edited(user):
    user.load(past_a_pillar())
    user.open_page("Object")
    user.push("Floor")
    user.push("Flight volume")
    assert not find_problems(user.scene)
    user.enter("Floor height", "2")
    user.enter("Volume to X", "3")
    assert {each.other for each in find_problems(user.scene)} == {"the floor", "the flight volume"}
