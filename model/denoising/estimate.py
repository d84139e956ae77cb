"""The estimate of a track's true motion from its samples, with no setting.

Jumps first show the gross outliers and the cuts. Each piece between cuts is then smoothed by the
likeliest filter, its remaining outliers are dropped, its holds are found, and it is given few keys.
Clean samples have nothing to remove, and are fitted instead.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..analysis.shake import SHAKE_FREQUENCY, shakes
from ..arrays import Array, Flags, lengths
from ..curves.track import Track
from .bandwidth import ORDER, WIDEST, Bandwidth, likeliest_filter
from .clean_samples import fitted
from .holds import Hold, find_holds
from .keys import SmoothCurve, c2_keys, joined, looped_like
from .noise import ROUNDED
from .outliers import find_outliers
from .penalised_spline import BSpline, EvenKnots, Smoother
from .samples import DROPOUT, MEDIAN_LENGTH, Samples, median
from .screening import screened
from .whittaker import Roughness

# All of these are empirical.
# A change of this many times the noise, and so many tolerances, took away a frantic animation.
_FRANTIC = 5, 1000
_FEWEST_SAMPLES = 12  # Fewer say too little about their noise.
_MOST_ROUNDS = 4
# An outlier is this many times the ninth decile of the residuals, and of those round it.
_OUTLIER = 2.5
# A dropout of this many seconds and samples, or one longer than all the rest, parts the samples.
_LONG_DROPOUT, _MANY_MISSING = 5.0, 50
# A filter this many times as wide as shake is quick leaves a thousandth of it.
_CALM_WIDTH = 2
_STIFFEST = 1e9  # A heavier prior would cost the solve its precision.
# The keys may add this share of the estimate's own error.
_KEY_ERROR = 0.35


@dataclass(frozen=True)
class Estimate:
    """A track's true motion, and what was found in its samples."""

    track: Track
    samples: int
    noise: float  # RMS, in the track's unit. Zero for clean samples
    outliers: Array  # the times of the rejected samples
    cuts: int
    dropouts: int
    holds: int


def estimate(track: Track, tolerance: float, shake: float, closeness: float) -> Estimate:
    """The motion that a track's keys are samples of. Noise is judged against `tolerance`.

    Clean samples are met within `closeness`, which a long lever makes the smaller of the two.
    Noisy ones are smoothed at least until their quick accelerations are below `shake`.
    """
    samples = Samples.of(track)
    kept, jumps, (level, clean, _) = screened(samples, tolerance)
    steps = np.diff(kept.times)
    cuts = jumps.cuts | track.holds[track.times.searchsorted(kept.times[1:]) - 1]
    covered = len(kept) * kept.usual_step
    long = steps > min(max(_LONG_DROPOUT, _MANY_MISSING * kept.usual_step), covered)
    breaks = np.flatnonzero(cuts if clean else cuts | jumps.leaps | long)
    bounds = np.concatenate([[0], breaks + 1, [len(kept)]])
    pieces, outliers, holds = [], [np.setdiff1d(samples.times, kept.times, True)], 0
    for first, end in pairwise(bounds):
        part = kept.taken(slice(first, end))
        # Where an outlier was the first or last sample, the track must still reach its time.
        start = samples.times[0] if first == 0 else part.times[0]
        stop = samples.times[-1] if end == len(kept) else part.times[-1]
        if clean or len(part) < _FEWEST_SAMPLES:
            loop = track.loop and not len(breaks)
            pieces.append(fitted(part, closeness if clean else 2 * level, loop))
            continue
        cyclic = track.loop and track.closed and not len(breaks)
        around = _three_laps(part, stop - start) if cyclic else part
        piece, dropped, held = _smoothed(around, (start, stop), shake)
        if slack := _close_fit_needed(piece, part, level, tolerance):
            piece, dropped, held = fitted(part, slack * closeness, False), np.empty(0), 0
        pieces.append(piece)
        outliers.append(dropped)
        holds += held
    return Estimate(
        looped_like(track, joined(pieces, cuts[breaks])),
        len(track),
        0.0 if clean else level,
        np.sort(np.concatenate(outliers)),
        int(cuts.sum()),
        int((track.durations > 2 * DROPOUT * samples.usual_step).sum()),
        holds,
    )


def _three_laps(samples: Samples, period: float) -> Samples:
    """A closed loop with a lap before and after it, so that its seam is like any other place."""
    lap = samples.taken(samples.times < samples.times[0] + period)
    times = (lap.times + period * np.array([[-1], [0], [1]])).ravel()
    return Samples(times, np.tile(lap.values, (3, 1)), lap.turning)


def _close_fit_needed(smooth: Track, samples: Samples, noise: float, tolerance: float) -> float:
    """If smoothing took more than noise can explain: how many tolerances off a sample may be."""
    step = max(tolerance, 0 if samples.turning else samples.rounding(6 * noise))
    rounded = noise < ROUNDED * step
    some = samples.taken(slice(None, None, 1 if rounded else 8))
    distances = smooth.distance(smooth(some.times), some.values)
    if rounded:
        return step / tolerance * bool(distances.max() > 1.25 * step)
    return float(median(distances) > max(_FRANTIC[0] * noise, _FRANTIC[1] * tolerance))


def _smoothed(
    samples: Samples, span: tuple[float, float], shake: float
) -> tuple[Track, Array, int]:
    """A piece with no jumps as keys, with the times of its outliers and its number of holds."""
    all_times = samples.times[(samples.times >= span[0]) & (samples.times <= span[1])]
    for attempt in range(_MOST_ROUNDS):
        band = likeliest_filter(samples.times, samples.coordinates)
        spline = _restrained(samples, band)
        residuals = lengths(samples.coordinates - spline.jet(samples.times, 0)[0])
        outliers = _stray(samples, residuals, band)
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
    return keys, np.setdiff1d(all_times, samples.times, True), len(holds)


def _stray(samples: Samples, residuals: Array, band: Bandwidth) -> Flags:
    """The outliers that only show against the smoothed motion."""
    suspicion = residuals / (_OUTLIER * np.quantile(residuals, 0.9) + 1e-300)
    # The spline bends to meet an outlier at an end.
    suspicion[[0, 1, 2, -3, -2, -1]] *= 2
    if suspicion.max() <= 1:
        return suspicion > 1
    return find_outliers(
        samples, Roughness.of(samples, median(residuals) / MEDIAN_LENGTH), suspicion
    )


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
        margins = (2, 3 - order) if order < 4 else (1, 0)
        squares = (np.diff(coefficients, order) ** 2).sum(axis=0)
        filled = np.pad(smoother.filled, margins, "edge")
        # It counts as one sample at each end, and for the two lowest orders one a second in a gap.
        counts = ~filled * spacing * (dropouts and order < 3)
        counts[[margins[0] // 2, -1 - margins[0] // 2]] += order > 1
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
