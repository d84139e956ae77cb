"""How far a track travels."""

import numpy as np

from ..arrays import lengths
from .track import Track, remembered

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(4)
_SAMPLE_BUDGET = 4096


@remembered
def travelled(track: Track) -> float:
    """A path's length or a rotation's total angle, to about four digits. Jumps do not count."""
    if len(track) < 2:
        return 0.0
    parts = int(np.clip(_SAMPLE_BUDGET // (len(track) * len(_NODES)), 1, 32))
    fractions = (np.arange(parts)[:, None] + (_NODES + 1) / 2).ravel() / parts
    speeds = lengths(track(track.times[:-1, None] + track.durations[:, None] * fractions, 1))
    return float(track.durations @ speeds @ np.tile(_WEIGHTS, parts) / (2 * parts))
