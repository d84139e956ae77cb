"""Whittaker's smoother on divided differences, in short windows of samples.

It needs no search for a weight, and gives in closed form how well the other samples predict any.
The constants are empirical.
"""

from typing import NamedTuple, Self

import numpy as np

from ..arrays import Array, Flags, Indices, dot, lengths
from .samples import MEDIAN_LENGTH, Samples, median

ORDER = 5
# A difference is suspect at this many times its usual size.
_SUSPECT = 4.0
# A motion's power is not spread as evenly as the model has it, so it is taken to be this much more.
_SPARE = 10.0
_STRIDES, _PROBES = np.array([1, 2, 4, 8]), 100
_STENCIL = np.arange(ORDER + 1)[:, None]


class Roughness(NamedTuple):
    """How large the divided differences of some samples should be."""

    noise: float  # RMS, in their coordinates
    motion: float  # the variance of their fifth derivative, as a multiple of the noise's

    @classmethod
    def of(cls, samples: Samples, noise: float) -> Self:
        """The motion is measured between samples that are just far enough apart for it to show."""
        strides = _STRIDES[: max(_STRIDES.searchsorted(len(samples) / (2 * ORDER)), 1), None]
        starts = np.arange(_PROBES) * (len(samples) - ORDER * strides) // _PROBES
        found = samples.differences((starts + strides * _STENCIL[..., None]).reshape(ORDER + 1, -1))
        sizes, gains = (
            median(x.reshape(starts.shape)) for x in (lengths(found.values), found.gains)
        )
        excess = (sizes / (MEDIAN_LENGTH * noise)) ** 2 - 1
        shown = np.append(excess[:-1] > 2, True).argmax()
        return cls(noise, max(excess[shown], 1) / gains[shown] ** 2)

    def suspicion(self, samples: Samples) -> Array:
        """For each sample, the difference round it as a multiple of what would be suspect."""
        found = samples.differences(np.arange(len(samples) - ORDER) + _STENCIL)
        sizes = lengths(found.values) / np.sqrt(1 + self.motion * found.gains**2)
        sizes /= _SUSPECT * np.maximum(median(sizes), self.noise / 2)
        return np.concatenate([sizes[:1].repeat(2), sizes, sizes[-1:].repeat(3)])


class Windows:
    """Windows of samples, each smoothed by itself. Values are in units of the noise there."""

    def __init__(self, samples: Samples, middles: Indices, size: int, rough: Roughness) -> None:
        count, size = len(middles), min(size, len(samples))
        self.rows = (middles - size // 2).clip(0, len(samples) - size)[:, None] + np.arange(size)
        self._times = (samples.times[self.rows] - samples.times[middles, None]) / samples.usual_step
        places = np.arange(size - ORDER)
        found = samples.differences(self.rows[:, :-ORDER].ravel() + _STENCIL)
        matrix = np.zeros((count, len(places), size))
        matrix[:, places, places + _STENCIL] = found.weights.reshape(
            -1, count, len(places)
        ).swapaxes(0, 1)
        differences = found.values.reshape(count, len(places), -1)
        motion = _SPARE * rough.motion * found.gains.reshape(count, -1) ** 2
        # Vigorous motion can be far rougher than the rest of a recording.
        local = np.sort(lengths(differences) / np.sqrt(1 + motion))[:, int(0.4 * len(places))]
        differences = differences / np.maximum(rough.noise, local)[:, None, None]
        covariance = matrix @ matrix.mT
        covariance[:, places, places] += motion + 1e-10
        whitening = np.linalg.inv(np.linalg.cholesky(covariance))
        whitened, misses = whitening @ matrix, whitening @ differences
        self.squares = (misses**2).sum(axis=(1, 2))
        # The matrix that takes a window's values to its residuals, and those residuals.
        self.precision = whitened.mT @ whitened
        self.residuals = whitened.mT @ misses

    def best_break(self, places: Indices, allowed: Flags, with_outlier: bool) -> Array:
        """Allow a jump of value and velocity at the best of some samples, and give the saving.

        `with_outlier` chooses the one that is best together with leaving out a sample.
        """
        steps = (self.rows[:, None] >= places[..., None]) & allowed[..., None]
        starts = np.take_along_axis(self._times, places - self.rows[:, :1], axis=1)
        shapes = np.stack([steps, steps * (self._times[:, None] - starts[..., None])], axis=2)
        return self._sweep(shapes, with_outlier)

    def best_outlier(self) -> tuple[Indices, Array]:
        """Leave out the sample that saves most, and give it with that saving."""
        savings = _savings(self.residuals, np.einsum("nii->ni", self.precision))
        rows = np.take_along_axis(self.rows, savings.argmax(axis=1)[:, None], axis=1)
        return rows[:, 0], self._sweep((self.rows == rows)[:, None, None].astype(float), False)

    def _sweep(self, shapes: Array, with_outlier: bool) -> Array:
        """Let each window add that one of some sets of shapes which lowers its squares most."""
        columns, pulls = shapes @ self.precision[:, None], shapes @ self.residuals[:, None]
        inverses = np.linalg.inv(columns @ shapes.mT + 1e-9 * np.eye(shapes.shape[2]))
        scores = savings = (pulls * (inverses @ pulls)).sum(axis=(2, 3))
        gains = columns.mT @ inverses
        if with_outlier:
            diagonals = np.einsum("nii->ni", self.precision)[:, None] - dot(gains, columns.mT)
            scores = savings + _savings(self.residuals[:, None] - gains @ pulls, diagonals).max(2)
        best = np.arange(len(shapes)), scores.argmax(axis=1)
        self.precision = self.precision - gains[best] @ columns[best]
        self.residuals = self.residuals - gains[best] @ pulls[best]
        return savings[best]


def _savings(residuals: Array, diagonals: Array) -> Array:
    """How much leaving out each sample alone would lower the sum of squares."""
    return dot(residuals, residuals) / (diagonals + 1e-6)
