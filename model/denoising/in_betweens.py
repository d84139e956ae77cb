"""Tells a baked animation with a key every two or three frames from noise, which is as rough.

The frames between its keys were interpolated, so each obeys a linear rule that noise meets only by
chance. The constants are empirical.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Array, lengths
from .samples import Samples

# Weights of six successive steps, which sum to nothing round a frame between two keys.
_RULES = np.array(
    [
        (0, 0, 1, -1, 0, 0),  # a straight line, or a symmetric ease over two frames
        (0, 1, 0, -1, 0, 0),  # a symmetric ease over three frames
        (1, -7, 16, -16, 7, -1),  # a C2 cubic, with keys two frames apart
        (1, -7, 15, -13, 4, 0),  # the same, three frames apart
        (1, 1, -8, 8, -1, -1),  # a Catmull-Rom spline, with keys two frames apart
    ]
)
_GAINS = np.linalg.norm(np.diff(_RULES, prepend=0, append=0), axis=1)  # of white noise
_FRAME_RATES = 11, 61
_CHANCE = 0.004  # about how often white noise meets a rule
# One component meets a rule within this share of its usual miss, if it has so much of the noise.
_EXACT, _ROUGH = 3e-4, 0.1
# In this share of at least so many runs of frames, a rule must be met. A filled dropout is too few.
_RUN, _FEWEST_RUNS, _SHARE = 6, 3, 0.8
# Rounded values meet the rules too, unless their roughness is this many times the rounding.
_ROUNDING = 12
_MOST_FRAMES = 2000


def has_in_betweens(samples: Samples, roughness: float) -> bool:
    """Whether samples are frames of an animation. `roughness` is the noise they seem to have."""
    if not _FRAME_RATES[0] < 1 / samples.usual_step < _FRAME_RATES[1]:
        return False
    samples = samples.taken(slice(_MOST_FRAMES))
    steps = samples.moves(slice(-1), slice(1, None))
    # Holds and repeated frames say nothing.
    steps = steps[steps.any(axis=1)]
    if (runs := (len(steps) - _RULES.shape[1] + 1) // _RUN) < _FEWEST_RUNS:
        return False
    windows = sliding_window_view(steps, _RULES.shape[1], axis=0)[: runs * _RUN]
    misses = np.einsum("rk,ndk->rnd", _RULES / _GAINS[:, None], windows, optimize=True)
    # The fewer directions noise has, the more often it comes near zero.
    strengths = np.linalg.eigvalsh(misses[0].T @ misses[0])
    directions = max(strengths.sum() / (strengths[-1] + 1e-300), 1)
    rounding = samples.unit * _rounding(
        samples.values[:, int(samples.turning) :], roughness / _ROUNDING**2
    )
    fine = roughness > _ROUNDING * rounding
    met = fine.any() & (lengths(misses) < roughness * _CHANCE ** (1 / directions))
    # Clamped handles give each component its own rule. One that is smooth anyway says nothing.
    sizes = np.median(abs(misses), axis=1, keepdims=True)
    met |= (fine & (abs(misses) < _EXACT * sizes) & (sizes > _ROUGH * roughness)).any(axis=2)
    return bool(met.any(axis=0).reshape(runs, _RUN).any(axis=1).mean() >= _SHARE)


def _rounding(values: Array, least: float) -> Array:
    """The most that each component can have been rounded to, ignoring differences under `least`."""
    gaps = np.vstack([np.diff(np.sort(np.diff(values, n, 0), 0), axis=0) for n in (0, 1, 2)])
    return np.where(gaps > least, gaps, np.inf).min(axis=0)
