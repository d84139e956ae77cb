"""Keys for a motion that can be sampled exactly, by quintic Hermite interpolation.

Each key takes the motion's value, velocity and acceleration, so a segment depends on its two ends
alone. Segments are halved until each is within the tolerance.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, Flags, lengths
from ..curves.jets import Jet
from ..curves.knots import SIDES, Side
from ..curves.modes import Mode
from ..curves.sampling_grids import refined
from ..curves.track import Track
from ..rotation import quaternion
from ..rotation.spline import QuaternionSpline
from .refinement import refine

MOST_KEYS = 4_000_000
SHORTEST_SEGMENT = 1e-6  # seconds
_MOST_ROUNDS = 30
# Where a segment is compared with the motion, and the share of the tolerance that it may use there.
# The rest is for a peak between two probes.
_PROBES, _MARGIN = np.array([0.15, 0.35, 0.5, 0.65, 0.85]), 0.9
# Radians. A segment that turned much further could be taken the short way round.
_WIDEST_TURN = 1.5


class _Attempt(NamedTuple):
    times: Array  # those of the track, without the steps that it has before gaps
    sides: list[Jet]  # the motion just before those times, and just after
    track: Track
    unchecked: Flags  # by segment


@dataclass(frozen=True)
class Hermite:
    """Makes tracks that follow a motion. `sample` gives its value, velocity and acceleration."""

    kind: type[Track]
    sample: Callable[[Array, Side], Jet]
    tolerance: float
    loop: bool
    # A jump of acceleration is smoothed over unless this is set, but then overshoots on both sides.
    exact_jumps: bool = False

    def track(self, times: Array) -> Track:
        """Keys at these times, which include every jump of a rate, and as many more as it takes."""
        if self.kind is QuaternionSpline:
            times = refined(times, self._turns_far, _MOST_ROUNDS)
        before, after = sides = [self.sample(times, side) for side in SIDES]
        # An open track's ends take the inner rates, but its last value may still be a step away.
        for left, right in zip(before[1:], after[1:], strict=True):
            right[-1], left[0] = (right[-1], left[0]) if self.loop else (left[-1], right[0])
        first = _Attempt(times, sides, self._through(times, *sides), np.ones(len(times) - 1, bool))
        return refine(first, self._split).track

    def _split(self, attempt: _Attempt) -> _Attempt | None:
        times, sides, track, unchecked = attempt
        starts, spans = times[:-1], np.diff(times)
        probes = (starts[unchecked] + np.outer(_PROBES, spans[unchecked])).ravel()
        wanted = self.sample(probes, "right")
        errors = track.distance(track(probes), wanted[0])
        failing = unchecked & (spans > SHORTEST_SEGMENT)
        failing[unchecked] &= errors.reshape(len(_PROBES), -1).max(0) > _MARGIN * self.tolerance
        if not failing.any() or len(times) > MOST_KEYS:
            return None
        # The middle probe becomes a key. No rate jumps there, so it serves for both sides.
        middles = np.flatnonzero(failing[unchecked]) + len(_PROBES) // 2 * unchecked.sum()
        order = (times := np.append(times, probes[middles])).argsort(kind="stable")
        sides = [
            [
                np.concatenate([old, new[middles]])[order]
                for old, new in zip(jet, wanted, strict=True)
            ]
            for jet in sides
        ]
        track = self._through(times[order], *sides)
        return _Attempt(times[order], sides, track, failing.repeat(1 + failing))

    def _turns_far(self, starts: Array, ends: Array) -> Flags:
        speeds = lengths(self.sample((starts + ends) / 2, "right")[1])
        return speeds * (ends - starts) > _WIDEST_TURN

    def _through(self, times: Array, before: Jet, after: Jet) -> Track:
        """C2 keys, but for a corner where the velocity jumps and a step just before each gap."""
        kind, loop = self.kind, self.loop
        distance = (
            quaternion.angle_between if kind is QuaternionSpline else lambda a, b: lengths(a - b)
        )
        gaps = 1 + np.flatnonzero(distance(before[0][1:], after[0][1:]) > self.tolerance / 10)
        sharp = _jumps(before[1], after[1], 1e-5)
        jumps = _jumps(before[2], after[2], 1e-4) if self.exact_jumps else False
        two_sided = Mode.NORMALISED if kind is QuaternionSpline else Mode.CORNER
        columns = (
            times,
            after[0],
            np.where(sharp, two_sided, np.where(jumps, Mode.C1, Mode.C2)),
            np.stack([before[1], after[1]], axis=1),
            (before[2] + after[2]) / 2,
        )
        early = times[gaps] - np.minimum(SHORTEST_SEGMENT / 10, np.diff(times)[gaps - 1] / 4)
        steps: tuple[Any, ...] = (early, before[0][gaps], Mode.STEP, before[1][gaps, None], 0.0)
        times, values, modes, velocities, accelerations = (
            np.insert(column, gaps, step, axis=0) if len(gaps) else column
            for column, step in zip(columns, steps, strict=True)
        )
        return kind(
            times, values, modes, loop=loop, velocities=velocities, accelerations=accelerations
        )


def _jumps(before: Array, after: Array, share: float) -> Flags:
    """Where a rate jumps by more than a share of its usual size, which is the 90th percentile."""
    sizes = np.sort(lengths(before) + lengths(after))
    return lengths(after - before) > share * np.interp(0.9, np.linspace(0, 1, len(sizes)), sizes)
