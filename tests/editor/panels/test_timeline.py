import numpy as np
import pytest
from PySide6.QtCore import QPointF

from weldline.model import Scene, SceneObject, Spline
from weldline.render.theme import THEME


def after(user, seconds):
    """Let the wall clock jump, as it does when frames are dropped."""
    now = user.clock.now() + seconds
    user.clock.now = lambda: now
    time = user.clock.time
    user.until(lambda: user.clock.time != time)
    return user.clock.time


def test_playback_keeps_real_time_and_loops(user):
    user.clock.now = lambda: 100.0
    user.keys("Space")
    assert after(user, 2.51) == pytest.approx(2.51)
    assert after(user, 5) == pytest.approx(1.01)
    user.keys("Space")
    assert user.clock.time == 1
    user.pick("Motion", "Loop Playback")
    user.keys("Space")
    assert after(user, 60) == 6.5
    assert not user.clock.playing


def test_stepping_by_frames_and_keys(user):
    user.enter("Frame rate", "29.97")
    user.keys("Right", "Right", "Right", "Left")
    assert user.clock.time == 2 / 29.97
    assert user.read("Frame") == 2
    user.keys("Up", "Up", "Up", "Down")
    assert user.clock.time == 2.2


def test_the_playhead_is_shared_with_the_plots(user):
    plot = user.docks.plots.plots[0]
    ends = [(plot.axis.x_at(time), 30) for time in (0.5, 5.6)]
    user.drag(*ends, on=plot.graph.viewport())
    assert user.read("Time") == 5.6
    assert [each.graph.playhead.value() for each in user.docks.plots.plots] == [5.6] * 4
    shown = [float(text) for text, _ in plot.readout.parts[-4:]]
    assert np.allclose(shown[:3], user.path(5.6, 1), atol=0.1)


def test_the_playhead_leaves_no_part_of_a_label_beside_it(user):
    timeline = user.docks.timeline
    label = user.on_timeline(2.0) + (14, 0)
    assert user.shows(THEME.muted, label, 5, timeline, tolerance=40)
    user.go_to(2.0 - 17 * timeline.axis.seconds_per_pixel)
    assert not user.shows(THEME.muted, label + (4, 0), 5, timeline, tolerance=40)


def test_a_dead_stop_is_read_out_as_a_jump(user):
    user.load(Scene((SceneObject("Cube", Spline.through([0, 2], [(0, 0, 0), (4, 0, 0)])),), end=4))
    user.go_to(2)
    assert user.docks.plots.plots[0].readout.parts == [("|v| 2 → 0, |Δv| 2", THEME.continuity[2])]


def test_keys_are_added_dragged_and_deleted(user):
    timeline, before = user.docks.timeline, user.spin.times.tolist()
    user.double_click(user.on_timeline(1.0, row=1), on=timeline)
    assert user.spin.times[1] == 1.0
    user.drag(user.on_timeline(1.0, 1), user.on_timeline(1.5, 1), on=timeline)
    assert user.spin.times[1] == 1.5
    user.drag(user.on_timeline(1.5, 1), user.on_timeline(5, 1), on=timeline)
    assert user.spin.times[1] == pytest.approx(2.2 - 1 / 30)
    user.keys("Del")
    assert user.spin.times.tolist() == before


def test_a_longer_duration_leaves_the_keys_and_widens_the_plots(user):
    path = user.path
    user.enter("Duration", "10")
    assert user.scene.duration == 10 and user.path is path
    assert user.docks.plots.plots[0].graph.box.viewRange()[0][1] >= 10


def test_zooming_keeps_the_time_under_the_pointer(user):
    place = user.on_timeline(4.0).round()
    time = user.docks.timeline.axis.time_at(place[0])
    user.wheel(place, 5, on=user.docks.timeline)
    assert user.docks.timeline.axis.time_at(place[0]) == pytest.approx(time)
    start, stop = user.docks.plots.plots[3].graph.box.viewRange()[0]
    assert stop - start < 3


def test_a_steady_move_is_plotted_flat(user):
    times = np.array([0, 0.3, 1.7, 2.1])
    user.load(Scene((SceneObject("Cube", Spline.through(times, np.outer(times, (0.7, 0.1, 0)))),)))
    velocity, _, acceleration, _ = user.docks.plots.plots
    assert np.ptp(velocity.graph.curves[-1].yData) == 0
    assert not acceleration.graph.curves[-1].yData.any()


def test_any_plot_can_show_jerk_or_curvature(user):
    plot = user.docks.plots.plots[1]
    user.choose(plot.choice, "Jerk (m/s³)")
    assert np.allclose(plot.signal.values, user.path(plot.times, 3), atol=1e-6)
    user.choose(plot.choice, "Curvature (1/m)")
    v, a = (user.path(plot.times[300], order) for order in (1, 2))
    assert plot.signal.sizes[300] == pytest.approx(
        np.linalg.norm(np.cross(v, a)) / np.linalg.norm(v) ** 3
    )


def test_curves_are_drawn_to_their_ends_when_the_scales_grow(user):
    path = Spline.hermite([0, 20], [(0, 0, 0), (2000, 0, 0)], [(0, 0, 0), (200, 0, 0)])
    user.load(Scene((SceneObject("Cube", path),)))
    graph = user.docks.plots.plots[0].graph
    place = graph.mapFromScene(graph.box.mapViewToScene(QPointF(19, 190)))
    assert user.shows(THEME.text, place.toTuple(), widget=graph, tolerance=70)
