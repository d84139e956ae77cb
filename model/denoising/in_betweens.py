"""Tells a baked animation with a key every few frames from noise, which is as rough.

The frames between its keys were interpolated, so they obey a rule that noise meets only by chance:
a linear one between successive steps, or, under any easing, that they lie in a line. The constants
are empirical.
"""

from math import comb

import numpy as np

from ..arrays import Array, Indices, cross, lengths, unit
from .samples import Samples, median

# Weights of six successive steps, which sum to nothing round a frame between two keys.
_RULES = np.array(
    [
        (0, 0, 1, -1, 0, 0),  # a straight line, or a symmetric ease over two frames
        (0, 1, 0, -1, 0, 0),  # a symmetric ease over three frames
        (0, 1, 0, 0, -1, 0),  # the same, over four frames
        (0, 1, -2, 1, 0, 0),  # a parabola
        (0, 1, -3, 3, -1, 0),  # a cubic
        (1, -7, 16, -16, 7, -1),  # a C2 cubic, with keys two frames apart
        (1, -7, 15, -13, 4, 0),  # the same, three frames apart
        (1, 1, -8, 8, -1, -1),  # a Catmull-Rom spline, with keys two frames apart
    ]
)
_GAINS = np.linalg.norm(np.diff(_RULES, prepend=0, append=0), axis=1)  # of white noise
_FIFTH = np.array([0, 1, -4, 6, -4, 1]) / np.sqrt(252)
_FRAME_RATES = 11, 61
_RUN, _FEWEST_RUNS, _MOST_RUNS = 6, 3, 24
# A rule must be met in this share of the runs of frames. A filled dropout is too few.
_SHARE = 0.75
# Noise may meet it as closely in this share of them, and in as many with at most this chance.
_CHANCE, _LUCK = 0.3, 1e-7
_ROUGH = 0.1  # A component says something if it has this share of the noise.


def has_in_betweens(samples: Samples, roughness: float) -> bool:
    """Whether samples are frames of an animation. `roughness` is the noise they seem to have."""
    if not _FRAME_RATES[0] < 1 / samples.usual_step < _FRAME_RATES[1]:
        return False
    # Holds and repeated frames say nothing.
    moving = np.flatnonzero((samples.values[1:] != samples.values[:-1]).any(axis=1))
    if (runs := min((len(moving) - 5) // _RUN, _MOST_RUNS)) < _FEWEST_RUNS:
        return False
    rows = moving[np.arange(runs) * ((len(moving) - 5) // runs) + np.arange(_RUN + 5)[:, None]]
    steps = samples.moves(rows.ravel(), rows.ravel() + 1).reshape(*rows.shape, -1)
    windows = steps[np.arange(6)[:, None] + np.arange(_RUN)].reshape(6, -1)
    misses = abs(_RULES / _GAINS[:, None] @ windows).reshape(len(_RULES), _RUN * runs, -1)
    fifths = (_FIFTH @ windows).reshape(_RUN * runs, -1)
    # The standard deviation of each component, were it noise.
    scales = np.minimum(median(abs(fifths.T)) / 0.67, roughness)
    rough = scales > _ROUGH * roughness
    if not rough.any():
        return False
    grid = _grid(samples, rows, roughness)
    # Rounding makes misses of nothing common. For noise, this is the chance of one as small.
    alone = (0.8 * (misses + grid / (2 * _GAINS[:, None, None]))[..., rough] / scales[rough]).clip(
        0, 1
    )
    # The fewer directions noise has, the more often it comes near zero.
    alike = unit((fifths[:, rough] / scales[rough]).clip(-2, 2).T)
    directions = rough.sum() ** 2 / ((alike @ alike.T) ** 2).sum()
    strengths = np.linalg.eigvalsh(fifths.T @ fifths)
    chances = [alone.max(axis=2) ** directions, rough.sum() * alone.min(axis=2)]
    if steps.shape[2] == 3 and strengths[1] > _ROUGH * strengths[2]:
        before, after = (windows[k].reshape(-1, 3) for k in (2, 3))
        aside = lengths(cross(before, after)) / (lengths(before) + lengths(after))
        spread = roughness * np.sqrt(strengths[1] / strengths.sum())
        chances.append(
            [(2 * (aside + grid.max()) / spread) ** max(strengths.sum() / strengths[2] - 1, 1)]
        )
    least = _RUN * np.vstack(chances).reshape(-1, _RUN, runs).min(axis=1)
    # Keys at uneven intervals take several rules between them.
    least = np.vstack([least, len(_RULES) * least.min(axis=0)])
    needed = int(np.ceil(_SHARE * runs))
    chance = np.sort(least)[:, needed - 1].min()
    return bool(chance < _CHANCE and chance**needed * comb(runs, needed) < _LUCK)


def _grid(samples: Samples, rows: Indices, roughness: float) -> Array:
    """For each component of some runs of frames, the step that it is rounded to, or zero."""
    values = samples.unit * samples.values[rows][..., int(samples.turning) :]
    changes = np.diff(values, 2, 0).reshape(-1, values.shape[2])
    gaps = np.diff(np.sort(changes, 0), axis=0)
    least = np.where(gaps > roughness / 100, gaps, np.inf).min(axis=0)
    on_grid = (np.cos(2 * np.pi * changes / least).mean(axis=0) > 0.5) & (least < np.inf)
    return np.maximum(np.where(on_grid, least, 0), samples.rounding(2 * roughness))
