"""The samples of one track: their noise, and the outliers and cuts that show as jumps.

The constants are empirical. They were chosen on motion capture, on synthetic noise at even and
uneven stamps, and on baked animations with bounces and quick moves.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Array, Flags, Indices, agreeing_signs, lengths
from ..curves.track import Track
from ..rotation import quaternion
from ..rotation.spline import QuaternionSpline

# Differences of these orders are taken, in at most so many places, to find the noise.
_ORDERS, _MOST_WINDOWS = (1, 2, 4, 6, 8), 400
# Too few samples cannot tell noise from quick motion. Those of a brief clip can only if the noise
# hides the motion's own acceleration, and the clip does not close as a walk cycle does.
_FEWEST_TO_TELL, _BRIEF = 16, 40
# Noise under the first share of the tolerance is none. Nor is noise under the second at the frame
# rate of a film, where it adds next to no acceleration.
_CLEAN, _FAINT, _FILM_RATE = 0.2, 2.0, 24
# Differences come in bursts if their highest eighth is this many times their lowest. For white
# noise it is 3. Strong noise needs the larger ratio, as a real sensor's varies.
_BURSTS = 6.0, 20.0
# A step is a jump if it strays by this many times the noise plus the nearby changes of step.
_JUMP = 3.0
# A jump of less than this many tolerances is a fault of the sensor, and is smoothed over.
_LEAST_CUT = 100
# Jumps this few samples apart are one event. Beyond this share of steps, they are the motion.
_BURST, _MOST_JUMPS = 8, 0.3
# An interval this many times the usual one is a dropout.
DROPOUT = 4.0
_NEAR_ENOUGH = 0.5  # radians, between where a spin was heading and where it is after a dropout
# So few samples, so many seconds apart, may be keys that a person placed. Their zigzag is meant.
_MOST_PLACED, _SLOW_STEP = 200, 0.25


class Noise(NamedTuple):
    """The RMS length of the noise in a track's unit, and whether there is really none."""

    level: float
    clean: bool


class Jumps(NamedTuple):
    """What the jumps among some samples are."""

    outliers: Flags  # by sample
    cuts: Flags  # by step: the motion goes on somewhere else
    leaps: Flags  # by step: a move that is too quick for the samples, or is hidden by a dropout


@dataclass(frozen=True)
class Samples:
    """Values at rising times. If `turning`, they are quaternions."""

    times: Array
    values: Array
    turning: bool

    @classmethod
    def of(cls, track: Track) -> Self:
        """A track's keys as samples."""
        return cls(track.times, track.values, isinstance(track, QuaternionSpline))

    def __len__(self) -> int:
        return len(self.times)

    def taken(self, which: Flags | slice) -> Self:
        """Only these samples."""
        return replace(self, times=self.times[which], values=self.values[which])

    @cached_property
    def usual_step(self) -> float:
        """The median interval between the samples."""
        return float(np.median(np.diff(self.times)))

    @cached_property
    def coordinates(self) -> Array:
        """Values that can be smoothed linearly: for rotations, quaternions with no sign flips."""
        if not self.turning:
            return self.values
        reached, steps = self.values[:-1].copy(), np.diff(self.times)
        # A steady spin goes on through a dropout, even if it then passes half a turn.
        gaps = _BURST + np.flatnonzero(steps[_BURST:] > DROPOUT * self.usual_step)
        if len(gaps):
            since = self.times[gaps] - self.times[gaps - _BURST]
            turns = self.moves(gaps - _BURST, gaps) * (steps[gaps] / since)[:, None]
            spun = quaternion.multiply(quaternion.from_turn(turns), reached[gaps])
            arrives = quaternion.angle_between(spun, self.values[gaps + 1]) < _NEAR_ENOUGH
            reached[gaps[arrives]] = spun[arrives]
        signs = np.cumprod(np.append(1.0, agreeing_signs(reached, self.values[1:])))
        return self.values * signs[:, None]

    @property
    def unit(self) -> float:
        """The metres or radians that a small change of one in the coordinates stands for."""
        return 2.0 if self.turning else 1.0

    def moves(self, starts: Indices | slice, ends: Indices | slice) -> Array:
        """The moves, or the turns in the world, from some samples to others."""
        start, end = self.values[starts], self.values[ends]
        if self.turning:
            return quaternion.to_turn(quaternion.multiply(end, quaternion.conjugate(start)))
        return end - start


def noise_of(samples: Samples, tolerance: float) -> Noise:
    """The noise, from divided differences, which cancel a smooth motion but not white noise.

    What they leave of an animation's keys can be as large. But it falls with the order, or comes in
    bursts, where noise does neither.
    """
    brief, closes = len(samples) < _BRIEF, lengths(samples.values[-1] - samples.values[0]) < 1e-6
    if len(samples) < _FEWEST_TO_TELL or (brief and closes):
        return Noise(0.0, True)
    # An animation on twos or threes repeats each frame, and is as clean as those that differ.
    steps = lengths(np.diff(samples.values[: 20 * _MOST_WINDOWS], axis=0))
    if 0.4 < np.mean(steps == 0) < 0.9 and np.median(steps[steps > 0]) > _LEAST_CUT / 4 * tolerance:
        fresh = samples.taken(slice(len(steps) + 1)).taken(np.append(True, steps > 0))
        if noise_of(fresh, tolerance).clean:
            return Noise(0.0, True)
    found = [_differences(samples, order) for order in _ORDERS]
    if not all(map(len, found)):
        return Noise(0.0, True)
    eighths = np.array([np.sort(sizes)[len(sizes) * np.array([1, 4, 7]) // 8] for sizes in found])
    first, second, fourth, sixth, eighth = eighths[:, 1]
    least = eighths[1:, 1].min()
    # The median length of white noise in three dimensions is 0.89 of its RMS.
    level = float(samples.unit * least / 0.89)
    falling = eighth < min(0.87 * sixth, 0.78 * fourth, 0.3 * second)
    # Noise in one component spreads its lengths three times as widely as noise in all three.
    steps = np.diff(samples.coordinates[: 2 * _MOST_WINDOWS], 4, axis=0)
    strengths = np.linalg.eigvalsh(steps.T @ steps)
    widest = _BURSTS[int(level > 3 * tolerance)] * 3 * strengths[-1] / (strengths.sum() + 1e-300)
    bursts = least < 0.15 * first and (eighths[2:, 2] > widest * eighths[2:, 0]).any()
    falling |= brief and least < 0.7 * second
    placed = len(samples) <= _MOST_PLACED and samples.usual_step > _SLOW_STEP
    zigzag = placed and least > 0.25 * first
    faint = level < tolerance * np.clip(
        _FAINT * (_FILM_RATE * samples.usual_step) ** 2, _CLEAN, _FAINT
    )
    return Noise(level, bool(faint or falling or bursts or zigzag))


def _differences(samples: Samples, order: int) -> Array:
    """The lengths of divided differences, scaled to leave white noise as it is. Holds give none."""
    count = len(samples) - order
    rows = np.arange(0, count, -(-count // _MOST_WINDOWS)) + np.arange(order + 1)[:, None]
    times = (samples.times[rows] - samples.times[rows[0]]) / samples.usual_step
    weights = 1 / (times[:, None] - times + np.eye(order + 1)[..., None]).prod(axis=1)
    weights /= np.sqrt((weights**2).sum(axis=0))
    offsets = samples.coordinates[rows] - samples.coordinates[rows[0]]
    moving = offsets.any(axis=(0, 2))
    return lengths(np.einsum("kn,knd->nd", weights, offsets))[moving] + 1e-300


def find_jumps(samples: Samples, noise: Noise, tolerance: float) -> Jumps:
    """Find the steps that the velocity round them does not explain, and say what each one is.

    Jumps that come back enclose outliers. One that does not is a cut.
    """
    count, steps = len(samples), np.diff(samples.times)
    found = Jumps(np.zeros(count, bool), *np.zeros((2, count - 1), bool))
    if count <= _BURST:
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
    if noise.clean:
        # An animation may twitch on purpose, so its jumps must dwarf its quick moves.
        allowed = np.maximum(allowed, _JUMP * np.quantile(lengths(moves), 0.9))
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
    strides = np.maximum(lengths(expected) / 2, _JUMP * bend * spans**2)
    for event, net in zip(np.split(jumps, parted + 1), nets, strict=True):
        first, last = event[[0, -1]]
        if noise.clean and len(event) > _BURST // 2:
            continue
        if strays[event].sum() > 1.5 * net:
            found.outliers[_between(samples, event, travelled, strays)] = True
        elif net < max(_LEAST_CUT * tolerance, _JUMP * strides[first]):
            continue
        elif first < last or spans[first] > DROPOUT:
            found.leaps[event] = True
        else:
            found.cuts[first] = True
    return found


def _between(samples: Samples, jumps: Indices, travelled: Array, strays: Array) -> Indices:
    """The samples between some jumps that lie far from where the one before them was heading."""
    rows, start = np.arange(jumps[0], jumps[-1]) + 1, jumps[:1]
    away = lengths(samples.moves(start, rows) - (travelled[rows] - travelled[start]))
    return rows[away > strays[jumps].min() / 2]


def running_median(values: Array, size: int) -> Array:
    """The median of each row and its neighbours, `size` in all, by component."""
    rows = np.pad(np.arange(len(values)), size // 2, "reflect")
    return np.sort(sliding_window_view(values[rows], size, axis=0))[..., size // 2]
