"""Telling outliers from quick motion, alone or in runs, at any spacing of samples.

This is stepwise selection. Round each suspect, the run whose removal most lowers the sum of squares
is left out, unless a cut or a bounce would lower it as much. Once nothing is suspect, the samples
that lie where the others say they should are taken back. The constants are empirical.
"""

from collections.abc import Iterator

import numpy as np

from ..arrays import Array, Flags, Indices, lengths, runs_of
from ..runtime.jobs import stop_if_cancelled
from .samples import Samples
from .whittaker import ORDER, Roughness, Windows

# Leaving out a sample must save this many times the noise's variance.
_PRICE = 14.0
# A run has at most this many samples, seconds, and share of all. Two samples are always allowed.
_LONGEST, _MOST_SECONDS, _MOST_SHARE = 20, 1.0, 0.04
_MARGIN = 12  # samples on each side of a run, by which it is judged
# An offset of under this share of another is slight. A real bump sets in with such offsets.
_SLIGHT = 0.25
_EXPLAINED = 0.95  # A lone outlier accounts for this share of its window's sum of squares.
_MOST_ROUNDS, _BATCH = 12, 256


def find_outliers(samples: Samples, roughness: Roughness, suspicion: Array) -> Flags:
    """Which samples are outliers. The search starts where `suspicion` is over 1."""
    if suspicion.max() <= 1:
        return np.zeros(len(samples), bool)
    count, kept = len(samples), np.arange(len(samples))
    most = min(_MOST_SECONDS / samples.usual_step, _MOST_SHARE * count)
    longest, rest = int(np.clip(most, 2, _LONGEST)), samples
    for _ in range(_MOST_ROUNDS):
        found = np.zeros(len(rest), bool)
        # Lone outliers go first. They are quick to judge, and would mislead the search for runs.
        for length in 1, longest:
            peaks = _peaks(suspicion, length + ORDER)
            inner = (peaks >= ORDER) & (peaks < len(rest) - ORDER)
            for batch in _batches(peaks[inner | (length > 1)]):
                found[_best_runs(rest, batch, length, roughness)] = True
            if found.any():
                break
        if not found.any() or len(rest) - found.sum() < max(_MARGIN, count / 2):
            break
        kept, rest = kept[~found], rest.taken(~found)
        suspicion = roughness.suspicion(rest)
    outliers = np.ones(count, bool)
    outliers[kept] = False
    runs = runs_of(outliers)
    for batch in _batches(runs[runs[:, 1] - runs[:, 0] > 1]):
        outliers[_innocent(samples, outliers, batch, roughness)] = False
    return outliers


def _batches(rows: Indices) -> Iterator[Indices]:
    for first in range(0, len(rows), _BATCH):
        stop_if_cancelled()
        yield rows[first : first + _BATCH]


def _peaks(suspicion: Array, reach: int) -> Indices:
    """The suspects that have no worse one within `reach` samples."""
    suspects, padded = np.flatnonzero(suspicion > 1), np.pad(suspicion, reach)
    return suspects[padded[suspects[:, None] + np.arange(2 * reach + 1)].argmax(axis=1) == reach]


def _best_runs(samples: Samples, peaks: Indices, longest: int, roughness: Roughness) -> Indices:
    """The samples in the runs that are worth leaving out, of one run at each peak."""
    windows = Windows(samples, peaks, 2 * (longest + min(_MARGIN, 7 * longest)), roughness)
    firsts, size, each = windows.rows[:, 0], windows.rows.shape[1], np.arange(len(peaks))
    starts = ((peaks - firsts)[:, None] + np.arange(-longest - 3, 5)).clip(0, size - 1)
    runs = starts[..., None] + np.arange(longest)
    inside, runs = runs < size, runs.clip(0, size - 1)
    blocks = windows.precision[each[:, None, None, None], runs[..., None], runs[..., None, :]]
    # Row by row, Cholesky's method gives the saving of every run that begins at one sample.
    factors = np.linalg.cholesky(blocks + 1e-9 * np.eye(longest))
    whitened = np.linalg.solve(factors, windows.residuals[each[:, None, None], runs])
    savings = np.where(inside, lengths(whitened) ** 2 - _PRICE, -np.inf).cumsum(axis=2)
    best, last = np.divmod(savings.reshape(len(peaks), -1).argmax(axis=1), longest)
    saving = savings[each, best, last]
    rival, beside = _best_rival(windows, peaks, longest, len(samples))
    worthwhile = saving > rival
    first = firsts + starts[each, best]
    end = first + last + 1
    # Between a run and an end, a few samples can pass for any motion.
    reach = np.minimum(last + 1, ORDER)
    first, end = np.where(first <= reach, 0, first), end + reach * (end + reach >= len(samples))
    chosen = (windows.rows >= first[:, None]) & (windows.rows < end[:, None])
    return np.append(
        windows.rows[chosen & worthwhile[:, None]], beside[~worthwhile & (beside >= 0)]
    )


def _best_rival(
    windows: Windows, peaks: Indices, longest: int, count: int
) -> tuple[Array, Indices]:
    """What a run must save to beat a cut or a bounce, and any outlier beside that, or else -1."""
    reach = max(longest, ORDER)
    places = (peaks[:, None] + np.arange(-reach, reach + 1)).clip(0, count - 1)
    # So few samples beyond a break are outliers.
    inner = (places > longest) & (places < count - longest)
    saving = windows.best_break(places, inner, longest > 1) - 2 * _PRICE
    if longest == 1:
        explained = _EXPLAINED * windows.squares - 2 * windows.rows.shape[1] - _PRICE
        return np.maximum(saving, explained).clip(0), np.full(len(peaks), -1)
    (worst, first), (_, second) = windows.best_outlier(), windows.best_outlier()
    saving += (saving > 0) * (np.array([first, second]) - 2 * _PRICE).clip(0).sum(axis=0)
    return saving.clip(0), np.where(first > 4 * _PRICE, worst, -1)


def _innocent(samples: Samples, outliers: Flags, runs: Indices, roughness: Roughness) -> Indices:
    """Those samples in some runs of outliers that belong to the motion after all."""
    size = min(int(np.diff(runs).max()), 3 * _LONGEST) + 3 * _MARGIN
    windows, each = Windows(samples, runs.sum(axis=1) // 2, size, roughness), np.arange(len(runs))
    rows, out = windows.rows, outliers[windows.rows]
    own = (rows >= runs[:, :1]) & (rows < runs[:, 1:])
    blocks = windows.precision * out[:, None] * out[..., None]
    covariance = np.linalg.inv(blocks + np.eye(rows.shape[1]) * (~out + 1e-9)[:, None])
    offsets = covariance @ (windows.residuals * out[..., None])
    at_end = (runs[:, 0] == 0) | (runs[:, 1] == len(samples))
    while True:
        squares, variances = lengths(offsets) ** 2, np.einsum("nii->ni", covariance).clip(1)
        slight = _SLIGHT**2 * (squares * (own & out)).max(axis=1, keepdims=True)
        fits = own & out & (squares < _PRICE * np.clip(slight / _PRICE, 1, variances))
        # Far out towards an end, a sample can lie near a wild guess by chance.
        beside = ~(np.roll(out, 1, axis=1) & np.roll(out, -1, axis=1))
        fits &= ~at_end[:, None] | beside | (variances < np.maximum(slight / _PRICE, _PRICE))
        if not fits.any():
            break
        # The surest goes first, and tells more of where the others should lie.
        taken = np.where(fits, squares / variances + 3 * np.log(variances), np.inf).argmin(axis=1)
        column = covariance[each, taken] * fits.any(axis=1)[:, None]
        gain = (column / variances[each, taken, None])[..., None]
        offsets, covariance = (
            offsets - gain * offsets[each, taken, None],
            covariance - gain * column[:, None],
        )
        out[each, taken] &= ~fits.any(axis=1)
    # A real bump sets in gently, where outliers leave and rejoin the motion at once.
    leaps = lengths(np.diff(offsets * out[..., None], 2, axis=1)) * (own & out)[:, 1:-1]
    gentle = leaps.max(axis=1) < 0.8 * np.sqrt((squares * (own & out)).max(axis=1))
    return rows[own & (~out | (gentle & ~at_end)[:, None])]
