import numpy as np
import pytest
from scipy.interpolate import make_lsq_spline

from weldline.model.fitting.least_squares import QuinticLeastSquares


@pytest.mark.parametrize("count", [1, 2, 3, 7, 200])
def test_a_loop_is_solved_as_a_dense_least_squares_problem_would_be(count):
    rng = np.random.default_rng(count)
    knots, times = np.arange(count + 1.0), np.sort(rng.uniform(0, count, 30 * count))
    values = rng.normal(size=(len(times), 1))
    problem = QuinticLeastSquares(knots, times.astype(int), times, np.ones(len(times)))
    units = np.eye(3 * count).reshape(count, 3, -1)
    design = problem.values(np.concatenate([units, units[:1]]), 0)
    expected = np.linalg.lstsq(design, values)[0].reshape(count, 3, 1)
    found = problem.correction(values, np.ones((count + 1, 3), bool), loop=True)
    np.testing.assert_allclose(found, np.concatenate([expected, expected[:1]]), atol=1e-6)


def test_least_squares_agrees_with_a_quintic_b_spline_of_triple_knots():
    rng = np.random.default_rng(1)
    knots, times = np.array([0, 0.4, 2, 2.5, 6]), np.sort(rng.uniform(0, 6, 400))
    values, weights = rng.normal(size=(400, 2)), rng.uniform(0.1, 1, 400)
    tripled = np.repeat(knots, [6, 3, 3, 3, 6])
    reference = make_lsq_spline(times, values, tripled, 5, np.sqrt(weights))

    quintics = QuinticLeastSquares(knots, knots.searchsorted(times) - 1, times, weights)
    state = quintics.correction(values, np.ones((5, 3), bool), loop=False)
    for order in range(3):
        np.testing.assert_allclose(state[:, order], reference(knots, order), rtol=1e-6)
    np.testing.assert_allclose(quintics.values(state, 0), reference(times), atol=1e-8)
