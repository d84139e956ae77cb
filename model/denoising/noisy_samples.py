"""Few keys for the true motion behind noisy samples that have no jumps.

The samples are smoothed by the likeliest filter, the outliers that this shows are dropped, the
holds are found, and the spline is given few keys. The constants are empirical.
"""

from typing import NamedTuple

import numpy as np

from ..analysis.shake import SHAKE_FREQUENCY, shakes
from ..arrays import Array, Flags, lengths
from ..curves.track import Track
from .bandwidth import ORDER, WIDEST, Bandwidth, likeliest_filter
from .holds import Hold, find_holds
from .keys import SmoothCurve, c2_keys
from .outliers import find_outliers
from .penalised_spline import BSpline, EvenKnots, Smoother
from .samples import DROPOUT, MEDIAN_LENGTH, Samples, median
from .whittaker import Roughness

_MOST_ROUNDS = 4
_OUTLIER = 2.5  # A residual is suspect at this many times their ninth decile.
# A filter this many times as wide as shake is quick leaves a thousandth of it.
_CALM_WIDTH = 2
_STIFFEST = 1e9  # A heavier prior would cost the solve its precision.
# The keys may add this share of the estimate's own error.
_KEY_ERROR = 0.35


class Piece(NamedTuple):
    """The keys for some samples, and what was found in them."""

    keys: Track
    outliers: Array = np.empty(0)  # their times
    holds: int = 0
    residual: float = 0.0  # the median distance of a sample, in the track's unit


def smoothed(samples: Samples, span: tuple[float, float], shake: float) -> Piece:
    """Samples with no jumps, as keys over a span whose quick accelerations are below `shake`."""
    all_times = samples.times[(samples.times >= span[0]) & (samples.times <= span[1])]
    for attempt in range(_MOST_ROUNDS):
        band = likeliest_filter(samples.times, samples.coordinates)
        spline = _restrained(samples, band)
        residuals = lengths(samples.coordinates - spline.jet(samples.times, 0)[0])
        outliers = _stray(samples, residuals)
        if not outliers.any() or attempt == _MOST_ROUNDS - 1 or (~outliers).sum() <= ORDER + 1:
            break
        samples = samples.taken(~outliers)
    while _shakes(SmoothCurve(spline, samples.turning), band.width, shake):
        band = _widened(samples, band)
        spline = _restrained(samples, band)

    # The errors of an ideal low-pass filter on white noise, in the value and its two rates.
    width = float(np.clip(band.width, 0.4 * samples.usual_step, np.ptp(samples.times) / 12))
    powers = np.array([1, 3, 5])
    errors = np.sqrt(band.variance * samples.usual_step / (np.pi * powers * width**powers))
    errors = np.maximum(errors, 1e-12)
    holds, curve = find_holds(samples, spline, width, errors), SmoothCurve(spline, samples.turning)
    first, last = samples.times[[0, -1]].clip(*span)
    holds = [
        Hold(max(a, first), min(b, last), value) for a, b, value in holds if a < last and b > first
    ]
    edges = np.unique([first, last, *(time for hold in holds for time in hold[:2])])
    times = curve.key_times(edges, *_KEY_ERROR * errors[[0, 2]])
    for hold in holds:
        times = times[(times <= hold.start) | (times >= hold.stop)]
    ends = times.copy()
    ends[[0, -1]] = span
    jet, resting = curve.jet(ends), np.zeros(len(times), bool)
    for hold in holds:
        held = times.searchsorted(hold[:2])
        jet[0][held], resting[held] = hold.value, True
    keys = c2_keys(ends, jet, samples.turning, resting)
    dropped = np.setdiff1d(all_times, samples.times, True) if attempt else np.empty(0)
    return Piece(keys, dropped, len(holds), samples.unit * float(median(residuals)))


def _stray(samples: Samples, residuals: Array) -> Flags:
    """The outliers that only show against the smoothed motion."""
    decile = 9 * len(residuals) // 10
    suspicion = residuals / (_OUTLIER * np.partition(residuals, decile)[decile] + 1e-300)
    # The spline bends to meet an outlier at an end.
    suspicion[[0, 1, 2, -3, -2, -1]] *= 2
    if suspicion.max() <= 1 or not (noise := float(median(residuals)) / MEDIAN_LENGTH):
        return np.zeros(len(samples), bool)
    return find_outliers(samples, Roughness.of(samples, noise), suspicion)


def _restrained(samples: Samples, band: Bandwidth) -> BSpline:
    """The smoothed spline, restrained where samples are lacking: at its ends and in dropouts.

    There, its derivatives are taken to be as small as they are elsewhere. That prior counts for
    little where the samples show how the motion goes on, and otherwise stops it swinging wide.
    """
    smoother, spacing = band.smoother, band.smoother.knots.spacing
    coefficients = smoother.spline(band.width).coefficients
    dropouts = np.diff(samples.times).max() > max(DROPOUT * band.width, 2 * spacing)
    priors = {}
    for order in range(1 if dropouts else 2, ORDER):
        margin = 2 if order < 4 else 1
        squares = (np.diff(coefficients, order) ** 2).sum(axis=0)
        filled = smoother.filled.take(np.arange(len(squares)) - margin, mode="clip")
        # It counts as one sample at each end, and for the two lowest orders one a second in a gap.
        counts = ~filled * spacing * (dropouts and order < 3)
        counts[[margin // 2, -1 - margin // 2]] += order > 1
        priors[order] = counts * min(band.variance / (squares[filled].mean() + 1e-300), _STIFFEST)
    return smoother.spline(band.width, priors)


def _shakes(curve: SmoothCurve, width: float, limit: float) -> bool:
    """Whether a curve has half of the shake that is listed, which leaves room for its keys."""
    if limit == np.inf or width > _CALM_WIDTH / (2 * np.pi * SHAKE_FREQUENCY):
        return False
    knots = curve.spline.knots
    return shakes(lambda times: curve.jet(times)[1], knots.times, limit / 2) is not None


def _widened(samples: Samples, band: Bandwidth) -> Bandwidth:
    width, smoother = 1.2 * band.width, band.smoother
    if width > WIDEST * smoother.knots.spacing:
        knots = EvenKnots.spaced(smoother.knots.start, smoother.knots.stop, width / 2)
        smoother = Smoother(knots, samples.times, samples.coordinates, ORDER)
    return Bandwidth(smoother, width, band.variance)
