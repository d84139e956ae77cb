"""Splines against SciPy, and against formulas written out afresh."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.interpolate import BPoly, CubicHermiteSpline, CubicSpline, make_interp_spline

from weldline.model import Mode, Spline, WeldlineError
from weldline.model.curves import bezier
from weldline.model.curves.arc_length import total_length
from weldline.model.curves.blocks import BLOCK


def assert_agree(spline, reference, measure, orders=range(4)):
    t = measure.grid(spline, 7)
    for order in orders:
        measure.assert_close(spline(t, order), reference(t, order))


@pytest.mark.parametrize("dimensions", [1, 2, 3, 7])
@pytest.mark.parametrize("degree", [1, 2, 3, 4, 5, 9, 20])
def test_bezier_is_bpoly_from_both_sides(make, measure, rng, degree, dimensions):
    times, points = make.times(5, 100) - 3, rng.normal(size=(4 * degree + 1, dimensions))
    table = np.stack([points[i * degree : (i + 1) * degree + 1] for i in range(4)], axis=1)
    spline, reference = Spline.bezier(points, degree, times), BPoly(table, times)
    assert_agree(spline, reference, measure, range(min(degree + 2, 7)))
    for segment in range(4):
        start, end = times[segment : segment + 2]
        piece = BPoly(table[:, segment, None], [start, end])
        measure.assert_close(spline.control_points(segment - 4), table[:, segment])
        for order in range(min(degree, 3) + 1):
            measure.assert_close(spline(start, order, "right"), piece(start, order))
            measure.assert_close(spline(end, order, "left"), piece(end, order))


@pytest.mark.parametrize("count", [2, 3, 9])
def test_hermite(make, measure, count):
    given = make.times(count, 100), make.points(count), make.points(count)
    assert_agree(Spline.hermite(*given), CubicHermiteSpline(*given), measure)


@pytest.mark.parametrize("count", [3, 4, 5, 40])
@pytest.mark.parametrize(("ends", "loop"), [("natural", False), ("periodic", True)])
def test_natural(make, measure, count, ends, loop):
    times, points = make.times(count, 100), make.points(count, loop)
    spline = Spline.through(times, points, "natural", loop)
    assert_agree(spline, CubicSpline(times, points, bc_type=ends), measure)


def test_natural_is_clamped_by_its_neighbours(make, measure):
    times, points, velocities = make.times(6, 100), make.points(6), make.points(2)
    spline = Spline.through(times, points, ["c1", *["natural"] * 4, "c1"])
    spline = spline.updated([0, 5], velocities=velocities[:, None])
    reference = CubicSpline(times, points, bc_type=[(1, each) for each in velocities])
    assert_agree(spline, reference, measure)


@pytest.mark.parametrize(("end", "orders"), [("min-jerk", (3, 4)), ("rest", (1, 2))])
@pytest.mark.parametrize("count", [3, 4, 12])
def test_min_jerk_is_the_quintic_spline(make, measure, count, end, orders):
    times, points = make.times(count, 10), make.points(count)
    spline = Spline.through(times, points, [end, *["min-jerk"] * (count - 2), end])
    zero = [(order, np.zeros(3)) for order in orders]
    reference = make_interp_spline(times, points, 5, bc_type=(zero, zero))
    assert_agree(spline, reference, measure, range(3))


def test_min_jerk_loop(make, measure):
    times, points = make.times(9, 10), make.points(9, loop=True)
    reference = make_interp_spline(times, points, 5, bc_type="periodic")
    assert_agree(Spline.through(times, points, "min-jerk", True), reference, measure, range(5))


def test_rest_to_rest_is_the_classic_move_of_least_jerk(measure):
    u = np.linspace(0, 1, 11)
    moved = Spline.through([0, 2], [0, 1], "rest")(2 * u)
    measure.assert_close(moved, 10 * u**3 - 15 * u**4 + 6 * u**5)


def test_kochanek_bartels_at_even_times(make, measure, rng):
    points, tcb = make.points(7), rng.uniform(-1, 1, (7, 3))
    spline = replace(Spline.through(range(7), points, "catmull-rom"), tcb=tcb)
    for key in range(1, 6):
        (t, c, b), (before, after) = tcb[key], np.diff(points[key - 1 : key + 2], axis=0)
        arriving = (1 - t) * ((1 - c) * (1 + b) * before + (1 + c) * (1 - b) * after) / 2
        leaving = (1 - t) * ((1 + c) * (1 + b) * before + (1 - c) * (1 - b) * after) / 2
        measure.assert_close(spline(key, 1, "left"), arriving)
        measure.assert_close(spline(key, 1, "right"), leaving)


def test_catmull_rom_at_uneven_times_is_barry_and_goldmans_pyramid(make, measure):
    times, points = make.times(4, 100), make.points(4)
    t = np.linspace(times[1], times[2], 9)[:, None]

    def blend(a, b, first, last):
        return a + (b - a) * (t - times[first]) / (times[last] - times[first])

    lines = [blend(points[i], points[i + 1], i, i + 1) for i in range(3)]
    parabolas = [blend(lines[i], lines[i + 1], i, i + 2) for i in range(2)]
    spline = Spline.through(times, points, "catmull-rom")
    measure.assert_close(spline(t[:, 0]), blend(*parabolas, 1, 2))


def test_the_worked_example(ten_points, measure):
    spline = Spline.bezier(ten_points)
    assert (spline.modes == Mode.C1).all()
    measure.assert_close(spline([1, 2], 1, "left"), [(3, -6, 0), (3, 6, 3)])
    measure.assert_close(spline([1, 2], 1, "right"), [(3, -6, 0), (3, 6, 3)])
    measure.assert_close(spline([1, 2], 2, "left"), [(0, -12, 0), (0, 12, 0)])
    measure.assert_close(spline([1, 2], 2, "right"), [(0, 12, 6), (6, -18, -6)])


def test_splitting_and_raising_keep_a_curve(make, measure):
    points, u = make.points(6), np.linspace(0, 1, 9)

    def curve(points):
        return BPoly(points[:, None], [0, 1])

    first, second = bezier.split(points, 0.3)
    measure.assert_close(bezier.casteljau(points, 0.3)[-1][0], curve(points)(0.3))
    measure.assert_close(curve(first)(u), curve(points)(0.3 * u))
    measure.assert_close(curve(second)(u), curve(points)(0.3 + 0.7 * u))
    measure.assert_close(curve(bezier.at_degree(points, 11))(u), curve(points)(u))
    measure.assert_close(bezier.at_degree(bezier.at_degree(points, 11), 5), points)


def test_length(ten_points):
    spline = Spline.bezier(ten_points)
    expected, _ = quad(lambda t: np.linalg.norm(spline(t, 1)), 0, 3, points=[1, 2])
    assert total_length(spline) == pytest.approx(expected, rel=1e-4)


def test_open_ends_hold_and_give_the_inner_derivative_from_both_sides():
    line = Spline.through([1, 3], [5, 9])
    assert line([-4, 1, 3, 8]).tolist() == [5, 5, 9, 9]
    for side in ("left", "right"):
        assert line([-4, 1, 3, 8], 1, side) == pytest.approx([0, 2, 2, 0])


def test_a_loop_wraps_both_ways(make, measure):
    spline = Spline.through(make.times(5) + 2, make.points(5, loop=True), loop=True)
    t, period = measure.grid(spline), spline.durations.sum()
    for laps in (-3, 1, 1000):
        measure.assert_close(spline(t + laps * period, 1), spline(t, 1))


def test_results_take_the_shape_of_the_times(ten_points):
    spline, many = Spline.bezier(ten_points), np.linspace(0, 3, 2 * BLOCK + 5)
    assert [spline(t).shape for t in (1, [], [1], np.ones((2, 5)))] == [
        (3,),
        (0, 3),
        (1, 3),
        (2, 5, 3),
    ]
    assert np.allclose(spline(many)[::1000], spline(many[::1000]), 1e-14, 1e-14)


def test_a_spline_is_a_value(make):
    points = make.points(3)
    spline, same = Spline.through(range(3), points), Spline.through(range(3), points)
    points[0] = 9
    assert len({spline, same, Spline.through(range(3), points)}) == 2
    with pytest.raises(ValueError, match="read-only"):
        spline.values[0] = 9


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: Spline.through([], []), "at least one"),
        (lambda: Spline.through([0, 2, 1], [0, 1, 2]), "2 is followed by 1"),
        (lambda: Spline.through([0, 0], [0, 1]), "must rise"),
        (lambda: Spline.through([0, 1], [0, np.nan]), "found nan at index 1"),
        (lambda: Spline.through([0, 1], [[0, 1], [2]]), "equal length"),
        (lambda: Spline.through([0, 1], [0, 1, 2]), "2 times need 2 rows"),
        (lambda: Spline.through([0, 1], [0, 1], "squad"), "choose from level, auto"),
        (lambda: Spline.through([0, 1], [0, 1], ["auto"]), "1 modes were given for 2"),
        (lambda: Spline.through([0], [0], loop=True), "at least two"),
        (lambda: Spline.hermite([0, 1], np.eye(2), [0, 1]), "as many components"),
        (lambda: Spline.bezier(np.eye(5)), "not 5"),
        (lambda: Spline.bezier(np.eye(4), 0), "degree"),
        (lambda: Spline.bezier(np.eye(4), times=[0, 1, 2]), "need 2 times"),
        (lambda: Spline.bezier(np.eye(4))(np.nan), "finite"),
        (lambda: Spline.bezier(np.eye(4))(0, -1), "order"),
        (lambda: Spline.bezier(np.eye(4))(0, 1, "up"), "side"),
    ],
)
def test_bad_input_is_named(attempt, cause):
    with pytest.raises(WeldlineError, match=cause):
        attempt()


@pytest.mark.parametrize("count", [2048, 5001, 140_003])
@pytest.mark.parametrize("order", [0, 2])
def test_long_and_uneven_runs_of_samples_agree_with_scipy(count, order):
    rng = np.random.default_rng(count)
    times = np.append(0, rng.exponential(1, 11) ** 3 + 1e-3).cumsum()
    path = Spline.through(times, values := rng.normal(size=(12, 3)), "natural")
    moments = np.sort(rng.uniform(0, times[-1], count))
    moments[::997] = rng.uniform(0, times[-1], len(moments[::997]))  # Some break the runs.
    expected = CubicSpline(times, values, bc_type="natural")(moments, order)
    np.testing.assert_allclose(path(moments, order), expected, atol=1e-9 * np.abs(expected).max())
