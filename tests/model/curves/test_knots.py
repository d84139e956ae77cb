import numpy as np
import pytest

from weldline.model.curves.knots import SIDES, Knots, KnotSearch


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("span", [(-2, 12), (3, 7), (3.2, 3.4), (11, 12)])
def test_many_times_find_their_pieces_in_any_order(side, span):
    knots = Knots(np.arange(10.0), loop=False)
    times = np.sort(np.append(np.linspace(*span, 5000), knots.times.clip(*span)))
    for each in times, times[::-1], np.roll(times, 7):
        pieces, _ = knots.locate(each, side, inner_ends=False)
        assert np.array_equal(pieces, knots.times.searchsorted(each, side))


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize("count", [0, 1, 12, 3000])
def test_a_search_among_repeated_knots_agrees_with_numpy(side, count, rng):
    knots = np.sort(rng.integers(0, count // 2 + 1, count)).astype(float)
    times = np.sort(np.append(rng.uniform(-1, count, 5000), knots))
    for each in times, rng.permutation(times):
        assert np.array_equal(KnotSearch(knots).search(each, side), knots.searchsorted(each, side))
