import numpy as np
import pytest
from pytest import approx

from weldline.model import QuaternionSpline, Scene, SceneObject, Spline, continuity
from weldline.model.analysis.decimation import STRETCHES
from weldline.model.analysis.trace import Trace


def played(*objects):
    return Scene(objects).played(objects[0].name)


def traced(track, samples=600):
    obj = SceneObject("A", **{"position" if isinstance(track, Spline) else "rotation": track})
    return Trace(played(obj), track.times[0], track.times[-1], samples, order=3)


def test_samples_are_the_motion_in_order(ten_points, measure):
    path = Spline.bezier(ten_points)
    trace = traced(path)
    assert (np.diff(trace.times) > 0).all()
    assert trace.times[[0, -1]] == approx([0, 3], abs=1e-9)
    for order in range(4):
        measure.assert_close(trace.linear(order).values, path(trace.times, order))


@pytest.mark.parametrize("kind", ["mixed_path", "mixed_rotation"])
def test_jumps_and_only_jumps_are_breaks(make, placed, kind):
    for _ in range(15):
        track = placed(getattr(make, kind)(3))
        trace, measured = traced(track), continuity(track)
        signal_of = trace.linear if isinstance(track, Spline) else trace.angular
        for order, jumps in ((1, measured.velocity_jumps), (2, measured.acceleration_jumps)):
            signal, keys = signal_of(order), 1 + np.flatnonzero(jumps[1:-1])
            assert track.times.searchsorted(trace.times[signal.breaks]).tolist() == keys.tolist()
            assert signal.jumps == approx(jumps[keys], rel=0.01)


def test_a_step_is_a_break_in_position():
    trace = traced(Spline.through(range(4), np.outer([0, 2, 2, 2], (1, 0, 0)), "step"))
    assert trace.linear(0).jumps == approx([2])
    assert not trace.linear(1).values.any()


@pytest.mark.parametrize("mode", ["auto", "natural", "linear"])
def test_a_steady_move_is_flat(make, placed, mode):
    times = make.times(9)
    trace = traced(placed(Spline.through(times, np.outer(times, (0.1, 0.7, -0.3)), mode)))
    assert trace.linear(1).values.all()
    assert not np.ptp(trace.linear(1).values, axis=0).any()
    for signal in (trace.linear(2), trace.linear(3), trace.bending()):
        assert not signal.values.any()
        assert not len(signal.breaks)


def test_a_steady_turn_is_flat(make, placed):
    times = make.times(9)
    turns = np.outer(np.diff(times), (1, 3, 2))
    trace = traced(placed(QuaternionSpline.turning(times, make.quaternions(1)[0], turns)))
    assert trace.angular(1).values.all()
    assert not np.ptp(trace.angular(1).values, axis=0).any()
    assert not trace.angular(2).values.any()
    assert not trace.angular(3).values.any()


def test_a_straight_line_does_not_bend_however_it_is_timed(make, placed):
    path = Spline.through(make.times(5), np.outer([0, 1, 5, 6, 2], (0.1, 0.7, -0.3)))
    assert not traced(placed(path)).bending().values.any()


def test_the_curvature_of_a_parabola():
    trace = traced(Spline.bezier([(-1, 1, 0), (0, -1, 0), (1, 1, 0)], 2, [-1, 1]))
    assert trace.bending().sizes == approx(2 / (1 + 4 * trace.times**2) ** 1.5)
    assert (trace.bending().values[:, 1] > 0).all()


def test_every_lap_of_a_loop_and_every_parent_breaks_the_trace():
    loop = Spline.through([0, 1, 2], np.outer([0, 1, 0], (1, 0, 0)), "linear", loop=True)
    parent = SceneObject("B", Spline.through([0, 2.5], np.outer([0, 1], (0, 1, 0))))
    trace = Trace(played(SceneObject("A", loop, parent="B"), parent), 0, 5, 300, order=1)
    assert trace.times[trace.linear(1).breaks] == approx([1, 2, 2.5, 3, 4])


def test_the_number_of_samples_stays_near_what_was_asked(make):
    for count in (2, 150, 50_000):
        trace = traced(Spline.through(range(count), make.points(count)))
        # In a crowd, each of three rates adds the two extremes of four curves in each stretch.
        assert len(trace.times) <= 900 + trace.crowded * 24 * STRETCHES
    brief = Spline.through([0, 1e-6, 2e-6], make.points(3, loop=True), loop=True)
    assert len(Trace(played(SceneObject("A", brief)), 0, 1e6, 600, order=1).times) == 600


@pytest.mark.parametrize("stop", [0, 3])
def test_an_object_at_rest(stop):
    trace = Trace(played(SceneObject("A")), 0, stop, 100, order=3)
    for signal in (trace.linear(0), trace.linear(3), trace.angular(2), trace.bending()):
        assert not signal.values.any()


def test_one_cut_does_not_flatten_the_plot_of_the_rest():
    times = np.array([0, 1, 2, 2 + 1e-7, 3, 4])
    path = Spline.through(times, np.outer([0, 1, 3, 3, 2, 0], (1, 0, 0)) + 50, "rest")
    trace = Trace(played(SceneObject("A", path)), 0, 4, 400, order=2)
    first = trace.times < 1
    assert trace.linear(2).values[first] == pytest.approx(path(trace.times[first], 2), abs=1e-9)
