"""How far a track travels, by Gauss-Legendre quadrature of its speed."""

from functools import cache

import numpy as np

from ..arrays import Array
from .track import Track, incremental

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(4)
_SAMPLE_BUDGET = 4096  # A short track splits its segments until it has about this many samples.


def total_length(track: Track) -> float:
    """A path's length or a rotation's total angle, to about four digits. Jumps do not count."""
    return track.cached(_summed_lengths) if len(track) > 1 else 0.0


def _summed_lengths(track: Track) -> float:
    return float(_segment_lengths(track).sum())


@incremental("segment")
def _segment_lengths(track: Track) -> Array:
    parts = min(max(_SAMPLE_BUDGET // (len(track) * len(_NODES)), 1), 32)
    fractions, weights = _rule(parts)
    return track.durations * (track.speeds_within(fractions) @ weights)


@cache
def _rule(parts: int) -> tuple[Array, Array]:
    """The nodes and weights for the interval from 0 to 1, cut into equal parts."""
    fractions = (np.arange(parts)[:, None] + (_NODES + 1) / 2).ravel() / parts
    return fractions, np.tile(_WEIGHTS, parts) / (2 * parts)
