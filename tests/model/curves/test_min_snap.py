"""The `min-snap` mode, against SciPy's splines of degree 7."""

import numpy as np
import pytest
from scipy.interpolate import make_interp_spline

from weldline.model import Spline
from weldline.model.curves.spline_edits import with_degree, with_weld_at


def ends(*orders):
    return ([(order, np.zeros(3)) for order in orders],) * 2


def keys(count):
    random = np.random.default_rng(count)
    return np.cumsum(random.uniform(0.3, 3, count)), random.normal(size=(count, 3))


@pytest.mark.parametrize("count", [4, 9, 200])
@pytest.mark.parametrize(
    ("end", "conditions"),
    [("min-snap", ends(4, 5, 6)), ("rest", ends(1, 2, 3)), ("loop", "periodic")],
)
def test_it_is_scipys_spline(count, end, conditions):
    times, values = keys(count)
    loop = end == "loop"
    values[-1] = values[0] if loop else values[-1]
    modes = "min-snap" if loop else [end, *["min-snap"] * (count - 2), end]
    spline = Spline.through(times, values, modes, loop=loop)
    reference = make_interp_spline(times, values, 7, bc_type=conditions)
    probes = np.linspace(times[0], times[-1], 999)[:-1]
    for order in range(5):
        assert spline(probes, order) == pytest.approx(reference(probes, order), abs=1e-7)


@pytest.mark.parametrize("count", [2, 3])
def test_a_few_keys_give_a_line_or_a_parabola(count):
    times, values = keys(count)
    probes, reference = np.linspace(*times[[0, -1]]), make_interp_spline(times, values, count - 1)
    assert Spline.through(times, values, "min-snap")(probes) == pytest.approx(reference(probes))


@pytest.mark.parametrize("end", ["min-snap", "rest", "auto", "linear", "c1"])
def test_a_new_weld_or_a_higher_degree_keeps_the_motion(end):
    times, values = keys(6)
    spline = Spline.through(times, values, [end, *["min-snap"] * 4, end])
    probes = np.linspace(*times[[0, -1]], 200)
    for segment in range(5):
        for edited in with_weld_at(spline, times[segment] + 0.2), with_degree(spline, segment, 9):
            assert edited(probes) == pytest.approx(spline(probes), abs=1e-8)
