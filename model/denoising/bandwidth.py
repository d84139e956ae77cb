"""How much to smooth, by restricted maximum likelihood (REML).

The motion is taken to be an integrated random walk, and the noise to be white. Real noise is white
only over a band, so what is quicker than the knots can follow is left out of the likelihood. The
noise is then judged at the frequencies where it competes with the motion.
"""

from math import log
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .penalised_spline import NARROWEST, EvenKnots, Smoother

# The penalty is on this derivative. A higher one separates smooth motion from noise more sharply.
ORDER = 5
# Seconds between knots, unless the samples are sparser, or would have fewer knots than this.
_FINEST_KNOTS, _FEWEST_INTERVALS = 1 / 30, 40
# In knot spacings. A wider filter would be ill-conditioned, so it gets coarser knots.
WIDEST, _COARSENING = 5.0, 4
_TRIED_WIDTHS = 7


class Bandwidth(NamedTuple):
    """The likeliest filter for some samples."""

    smoother: Smoother
    width: float  # seconds
    variance: float  # of white noise that is as strong near that width, summed over components


def finest_knots(times: Array) -> EvenKnots:
    """Knots that can follow all the motion that samples at these times show."""
    steps = np.sort(np.diff(times))
    step = steps[: 1 + int(0.95 * (len(steps) - 1))].mean()
    spacing = max(step, min(_FINEST_KNOTS, step * len(steps) / _FEWEST_INTERVALS))
    return EvenKnots.spaced(times[0], times[-1], spacing)


def likeliest_filter(times: Array, values: Array) -> Bandwidth:
    """The filter under which these samples are likeliest. There must be more than `ORDER`."""
    start, stop, smoother = times[0], times[-1], Smoother(finest_knots(times), times, values, ORDER)
    ignored, freedom = 0.0, len(times) - ORDER
    if _FEWEST_INTERVALS <= smoother.filled.sum() < len(times) / 1.5:
        ignored, freedom = smoother.least_squares, int(smoother.filled.sum())

    def squares_and_cost(width: float) -> tuple[float, float]:
        squares, determinant = smoother.likelihood_terms(width)
        squares = max(squares - ignored, 1e-300)
        return squares, freedom * log(squares) + determinant

    narrowest = NARROWEST
    while True:
        widths = np.geomspace(narrowest, WIDEST, _TRIED_WIDTHS) * smoother.knots.spacing
        costs = np.array([squares_and_cost(each)[1] for each in widths])
        best = int(costs.argmin())
        if best < _TRIED_WIDTHS - 1 or smoother.knots.intervals == 1:
            break
        coarser = EvenKnots.spaced(start, stop, _COARSENING * smoother.knots.spacing)
        smoother, narrowest = Smoother(coarser, times, values, ORDER), WIDEST / _COARSENING / 1.6
    width = widths[best]
    if 0 < best < _TRIED_WIDTHS - 1:
        # The cost is far from a parabola at first, so the bracket is halved before one is used.
        ratio, (low, middle, high) = widths[1] / widths[0], costs[best - 1 : best + 2]
        near = width * ratio ** np.linspace(-1, 1, 5)
        costs = np.array([low, squares_and_cost(near[1])[1], middle, squares_and_cost(near[3])[1]])
        costs = np.append(costs, high)
        least = 1 + int(costs[1:-1].argmin())
        low, middle, high = costs[least - 1 : least + 2]
        width = near[least] * ratio ** ((low - high) / (4 * (low - 2 * middle + high) + 1e-300))
    return Bandwidth(smoother, float(width), squares_and_cost(width)[0] / freedom)
