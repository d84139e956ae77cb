"""The jumps among some samples: cuts, leaps, and outliers that are too gross to smooth.

A jump is a step that the velocity round it does not explain. The constants are empirical.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Array, Flags, Indices, lengths
from ..rotation import quaternion
from .noise import Noise
from .samples import DROPOUT, Samples

# A step is a jump if it strays by this many times the noise plus the nearby changes of step.
_JUMP = 3.0
# A jump of less than this many tolerances is a fault of the sensor, and is smoothed over.
_LEAST_CUT = 100
# Jumps this few samples apart are one event. Beyond this share of steps, they are the motion.
_BURST, _MOST_JUMPS = 8, 0.3


class Jumps(NamedTuple):
    """What the jumps among some samples are."""

    outliers: Flags  # by sample
    cuts: Flags  # by step: the motion goes on somewhere else
    leaps: Flags  # by step: a move that is too quick for the samples, or is hidden by a dropout


def find_jumps(
    samples: Samples, noise: Noise, tolerance: float, suspicion: Array | None = None
) -> Jumps:
    """Find the steps that the velocity round them does not explain, and say what each one is.

    Jumps that come back enclose outliers. One that does not is a cut. With a `suspicion` for each
    sample, a jump must lie beside one that is over 1.
    """
    count, steps = len(samples), np.diff(samples.times)
    found = Jumps(np.zeros(count, bool), *np.zeros((2, count - 1), bool))
    if count <= _BURST or (suspicion is not None and suspicion.max() <= 1):
        return found
    moves, spans = samples.moves(slice(-1), slice(1, None)), steps / samples.usual_step
    paces = moves / spans[:, None]
    usual = running_median(paces, 7)
    expected = usual * spans[:, None]
    changes = np.column_stack([lengths(np.diff(each, axis=0)) for each in (paces, usual)])
    jitter, bend = running_median(np.vstack([changes, changes[-1:]]), 11).T
    strays, spans = lengths(moves - expected), np.maximum(spans, 1)
    if samples.turning and len(far := np.flatnonzero(lengths(expected) > np.pi / 2)):
        # Across a dropout, a spin may have gone the long way round.
        heading = quaternion.multiply(quaternion.from_turn(expected[far]), samples.values[far])
        strays[far] = quaternion.angle_between(heading, samples.values[far + 1])
    allowed = spans * (_JUMP * (max(noise.level, tolerance) + jitter) + spans * bend)
    sizes, usual_move = lengths(moves), 0.0
    if noise.clean:
        usual_move = float(np.quantile(sizes[sizes >= sizes.max() * 1e-6], 0.9))
        # An animation may twitch on purpose, so its jumps must dwarf its quick moves.
        allowed = np.maximum(allowed, _JUMP * np.quantile(sizes, 0.9))
    if suspicion is not None:
        allowed[np.convolve(suspicion > 1, np.ones(6))[3:-3] == 0] = np.inf
    jumps = np.flatnonzero(strays > allowed)
    if not 0 < len(jumps) <= _MOST_JUMPS * count:
        return found

    parted = np.flatnonzero(np.diff(jumps) > _BURST)
    firsts, lasts = jumps[np.append(0, parted + 1)], jumps[np.append(parted, -1)]
    travelled = np.vstack([np.zeros_like(expected[0]), expected.cumsum(axis=0)])

    def net_over(margin: int) -> Array:
        before, after = np.maximum(firsts - margin, 0), np.minimum(lasts + 1 + margin, count - 1)
        return lengths(samples.moves(before, after) - (travelled[after] - travelled[before]))

    # Only one of the two jumps round some outliers may have been found, so a cut must last.
    nets = np.minimum(net_over(1), net_over(_BURST // 2))
    # Where samples are sparse for the motion, a lone outlier can pass for a small cut.
    strides = np.maximum(noise.clean * lengths(expected) / 2, _JUMP * bend * spans**2)
    for event, net in zip(np.split(jumps, parted + 1), nets, strict=True):
        first, last = event[[0, -1]]
        if noise.clean and len(event) > _BURST // 2:
            continue
        if strays[event].sum() > 1.5 * net:
            if noise.clean and not _is_glitch(sizes, event, usual_move):
                continue
            found.outliers[_between(samples, event, travelled, strays)] = True
        elif net < max(_LEAST_CUT * tolerance, _JUMP * strides[first]):
            continue
        elif first < last or spans[first] > DROPOUT:
            found.leaps[event] = True
        else:
            found.cuts[first] = True
    return found


def _is_glitch(sizes: Array, jumps: Indices, usual: float) -> bool:
    """Whether clean samples leave their motion at once and briefly, and hold no pose there."""
    ends, beside = sizes[jumps[[0, -1]]], sizes.take([jumps[0] - 1, jumps[-1] + 1], mode="clip")
    abrupt = ends.min() > _JUMP * max(usual, beside[beside < ends].max(initial=0))
    return bool(
        abrupt and jumps[-1] - jumps[0] <= len(jumps) + 1 and sizes[jumps[0] : jumps[-1]].all()
    )


def _between(samples: Samples, jumps: Indices, travelled: Array, strays: Array) -> Indices:
    """The samples between some jumps that lie far from where the one before them was heading."""
    rows, start = np.arange(jumps[0], jumps[-1]) + 1, jumps[:1]
    away = lengths(samples.moves(start, rows) - (travelled[rows] - travelled[start]))
    return rows[away > strays[jumps].min() / 2]


def running_median(values: Array, size: int) -> Array:
    """The median of each row and its neighbours, `size` in all, by component."""
    rows = np.pad(np.arange(len(values)), size // 2, "reflect")
    return np.sort(sliding_window_view(values[rows], size, axis=0))[..., size // 2]


def stranded(samples: Samples, jumps: Jumps) -> Flags:
    """The outliers at an end or beside a dropout, which have no jump back."""
    found, breaks = np.zeros(len(samples), bool), np.flatnonzero(jumps.cuts | jumps.leaps)
    if len(breaks):
        gaps = np.flatnonzero(np.diff(samples.times) > DROPOUT * samples.usual_step)
        edges = np.concatenate([[-1, len(samples) - 1], gaps])
        bounds = np.union1d(edges, breaks)
        broken, outer = np.isin(bounds, breaks), np.isin(bounds, edges)
        lone = (np.diff(bounds) <= 2) & (broken[:-1] | broken[1:]) & (outer[:-1] | outer[1:])
        found = lone.repeat(np.diff(bounds))
    return found
