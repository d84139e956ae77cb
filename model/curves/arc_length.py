"""How far a track travels."""

import numpy as np

from ..arrays import Array, lengths
from ..runtime.caching import remembered
from .remembering import local
from .track import Track

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(4)
_SAMPLE_BUDGET = 4096


@remembered
def travelled(track: Track) -> float:
    """A path's length or a rotation's total angle, to about four digits. Jumps do not count."""
    return float(_segment_lengths(track).sum()) if len(track) > 1 else 0.0


@local("segment")
def _segment_lengths(track: Track) -> Array:
    parts = int(np.clip(_SAMPLE_BUDGET // (len(track) * len(_NODES)), 1, 32))
    fractions = (np.arange(parts)[:, None] + (_NODES + 1) / 2).ravel() / parts
    speeds = lengths(track(track.times[:-1, None] + track.durations[:, None] * fractions, 1))
    return track.durations * (speeds @ np.tile(_WEIGHTS, parts)) / (2 * parts)
