import numpy as np
import pytest
from scipy.interpolate import make_lsq_spline

from weldline.model.fitting.quintics import Quintics
from weldline.model.fitting.ring import solve_ring


@pytest.mark.parametrize("count", [1, 2, 3, 4, 7, 16, 37])
def test_a_ring_is_solved_as_a_dense_matrix_would_be(count):
    rng = np.random.default_rng(count)
    own = np.tile(20 * np.eye(3), (count, 1, 1))
    links, totals = rng.normal(size=(count, 3, 3)), rng.normal(size=(count, 3, 2))
    dense = np.zeros((count, 3, count, 3))
    for i in range(count):
        dense[i, :, i] += own[i]
        dense[i, :, (i + 1) % count] += links[i]
        dense[(i + 1) % count, :, i] += links[i].T
    expected = np.linalg.solve(dense.reshape(3 * count, -1), totals.reshape(-1, 2))
    np.testing.assert_allclose(solve_ring(own, links, totals).reshape(-1, 2), expected, atol=1e-12)


def test_least_squares_agrees_with_a_quintic_b_spline_of_triple_knots():
    rng = np.random.default_rng(1)
    knots, times = np.array([0, 0.4, 2, 2.5, 6]), np.sort(rng.uniform(0, 6, 400))
    values, weights = rng.normal(size=(400, 2)), rng.uniform(0.1, 1, 400)
    tripled = np.repeat(knots, [6, 3, 3, 3, 6])
    reference = make_lsq_spline(times, values, tripled, 5, np.sqrt(weights))

    quintics = Quintics(knots, knots.searchsorted(times) - 1, times, weights)
    state = quintics.correction(values, np.ones((5, 3), bool), loop=False)
    for order in range(3):
        np.testing.assert_allclose(state[:, order], reference(knots, order), rtol=1e-6)
    np.testing.assert_allclose(quintics.values(state, 0), reference(times), atol=1e-8)
