import numpy as np
import pytest

from weldline.model import Scene, SceneObject, Smoothness, Spline, continuity, edits


@pytest.fixture
def editor(user):
    user.keys("G")
    return user.docks.graph_editor


def test_a_key_drags_in_time_and_value_as_one_step(user, editor):
    graph, before, value = editor.graph, user.scene, user.path.values[3]
    assert not user.docks.plots.isVisible()
    start, scale = graph.key_pixels()[3, 1].round(), graph.value_per_pixel
    assert editor.view.mapToGlobal(editor.view.rect().topLeft()).x() + graph.axis.x_at(2) == (
        pytest.approx(
            user.docks.timeline.mapToGlobal(editor.rect().topLeft()).x() + user.on_timeline(2)[0]
        )
    )
    user.move(start, on=editor.view)
    assert "Weld 4, Y 4.600 m" in user.status
    user.drag(start, start + (9, 9), (graph.axis.x_at(3.5), start[1] + 20), on=editor.view)
    assert user.path.times[3] == 3.5
    assert np.allclose(user.path.values[3], value - (0, 20 * scale, 0))
    user.keys("Ctrl+Z")
    assert user.scene is before
    user.press(start, on=editor.view)
    user.move(start + (40, 20), on=editor.view)
    user.keys("Y")
    assert user.path.times[3] == 3.25 and user.path.values[3, 1] < value[1]
    user.keys("Esc")
    user.release(start, on=editor.view)
    assert user.scene is before


def test_a_handle_points_at_the_pointer_and_keeps_the_class(user, editor):
    graph, before = editor.graph, user.path(3.25, 1)
    user.click(graph.key_pixels()[3, 1], on=editor.view)
    root, tip = (each[1, 1] for each in graph.arms())
    slope = (root[1] - tip[1] + 15) * graph.value_per_pixel
    slope /= (tip[0] - root[0]) * graph.axis.seconds_per_pixel
    user.drag(tip.round(), tip.round() - (0, 15), on=editor.view)
    assert np.allclose(user.path(3.25, 1), (before[0], slope, before[2]))
    assert continuity(user.path).worst == Smoothness.C2


def test_a_box_takes_only_the_curves_on_show_and_f_frames_it(user, editor):
    graph = editor.graph
    user.click((8, 8), held="ctrl", on=user.find("Show the Y curve"))
    assert graph.shown == [1]
    places = graph.key_pixels()[:, 1]
    user.drag(places[2] + (-15, 12), (places[4, 0] + 15, 1), on=editor.view)
    assert user.selected == [2, 3, 4]
    view = user.canvas.view
    user.keys("F")
    assert np.allclose(user.clock.span, (2.5, 4), atol=0.1) and user.canvas.view is view
    user.keys("Home")
    assert user.clock.span[0] == 0


def test_double_clicks_start_and_shape_a_lens_track(user, editor):
    user.load(Scene((SceneObject("Eye", kind="camera"),), end=4))
    user.choose("Graphed track", "Field of view (°)")
    graph = editor.graph
    for time, degrees in ((1, np.degrees(0.8)), (3, 60)):
        user.double_click((graph.axis.x_at(time), graph.y_at(degrees)), on=editor.view)
    lens = user.workspace.active.field_of_view
    assert lens.times.tolist() == [1, 3] and lens.values[0] == 0.8
    assert np.degrees(lens.values[1]) == pytest.approx(60, abs=0.5)


def test_a_typed_angle_winds_a_rotation_key(user, editor):
    user.click(user.on_timeline(6.5, 1), on=user.docks.timeline)
    before, place = editor.graph.key_values[-1], editor.graph.key_pixels()[-1, 1]
    user.press(place, on=editor.view)
    user.keys("7", "2", "0", "Return")
    user.release(place, on=editor.view)
    assert np.allclose(editor.graph.key_values[-1], before + (0, 720, 0))


def test_many_keys_are_drawn_as_curves_until_zoomed(user, editor):
    times = np.arange(5000) / 100
    user.load(
        Scene((SceneObject("Cube", Spline.through(times, np.sin(np.outer(times, (1, 2, 3))))),))
    )
    assert editor.graph.crowded and len(editor.graph.times) < 2000
    user.wheel((300, 50), 14, on=editor.view)
    assert len(editor.graph.keys)


def test_a_point_in_each_plot_sets_that_rate(user):
    for plot in user.docks.plots.plots:
        lower_a_point(user, plot)


def lower_a_point(user, plot):
    channel, order = plot.quantity.channel, plot.quantity.order
    point = next(each for each in plot.rate_points.points if each.key == 1)
    before, place = (
        user.workspace.active.track(channel)(point.time, order),
        plot.rate_points.pixel(point),
    )
    drop = 5 * plot.graph.box.viewPixelSize()[1]
    user.drag(place.round(), place.round() + (0, 5), on=plot.graph.viewport())
    track = user.workspace.active.track(channel)
    assert np.allclose(
        track(point.time, order), before * max(1 - drop / point.values[3], 0), atol=1e-6
    )
    assert continuity(track).worst == Smoothness.C2
    assert {each.part for each in plot.rate_points.points if each.key == 1} == {0, 1, 2, 3}


def test_under_constant_speed_the_speed_graph_has_the_velocity_plot(user):
    user.workspace.apply("Pace", lambda scene: edits.set_timing(scene, "Cube", pace="constant"))
    user.wait()
    velocity, turning, *_ = user.docks.plots.plots
    assert len(velocity.speed_graph.points) and not velocity.rate_points.points
    assert turning.rate_points.points


def test_a_click_that_comes_before_the_panel_has_caught_up_meets_the_new_scene(user, editor):
    user.load(Scene())
    user.window.commands["add.cube"].trigger()
    user.double_click((200, 40), on=editor.view)
    assert len(user.path) == 1


def test_pulling_a_handle_sideways_sets_its_weight(user, editor):
    graph = editor.graph
    user.click(graph.key_pixels()[3, 1], on=editor.view)
    tip = graph.arms()[1][1, 1]
    user.drag(tip.round(), tip.round() + (12, 0), on=editor.view)
    assert user.path.weights[3, 0] == 1 < user.path.weights[3, 1]
    assert np.allclose(graph.arms()[1][1, 1], tip + (12, 0), atol=0.5)
    assert continuity(user.path).worst == Smoothness.C2
