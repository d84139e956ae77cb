"""Whittaker's smoother on divided differences, in short windows of samples.

It needs no search for a weight, and gives in closed form how well the other samples predict any.
The constants are empirical.
"""

from typing import NamedTuple, Self

import numpy as np

from ..arrays import Array, Indices, lengths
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

    def break_savings(self, places: Indices) -> Array:
        """How much a jump of value and velocity at some samples would lower the sum of squares."""
        steps = self.rows[:, None] >= places[..., None]
        starts = np.take_along_axis(self._times, places - self.rows[:, :1], axis=1)
        shapes = np.stack([steps, steps * (self._times[:, None] - starts[..., None])], axis=2)
        blocks = shapes @ self.precision[:, None] @ shapes.mT + 1e-9 * np.eye(2)
        pulls = shapes @ self.residuals[:, None]
        return (pulls * np.linalg.solve(blocks, pulls)).sum(axis=(2, 3))
