"""How smooth a track really is at each key, whatever its modes promise."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..arrays import EPSILON, Array, Flags, angle_between, lengths, ratio
from ..curves.knots import SIDES
from ..curves.neighbours import per_side
from ..curves.remembering import local
from ..curves.spline import Spline
from ..curves.track import IN, OUT, Track
from ..errors import WeldlineError

# A jump counts when it exceeds this share of the motion around it.
TOLERANCE = 1e-6


class Smoothness(IntEnum):
    GAP = 0
    C0 = 1
    G1 = 2
    C1 = 3
    C2 = 4

    @classmethod
    def of(cls, given: "Smoothness | str") -> "Smoothness":
        """A class, or its name as the command line spells it."""
        if (found := cls.__members__.get(str(given).upper(), given)) not in list(cls):
            raise WeldlineError(f"the class must be c0, g1, c1 or c2, not {given!r}")
        return cls(found)

    @property
    def label(self) -> str:
        return "gap" if self == Smoothness.GAP else self.name


@dataclass(frozen=True)
class Continuity:
    """One entry per key. Jumps within rounding are zero. Rotations are measured in radians."""

    classes: NDArray[np.uint8]
    gaps: Array
    kinks: Array  # the angle by which the direction of travel jumps
    velocity_jumps: Array
    acceleration_jumps: Array
    ends: Flags  # the two ends of an open track, where there is nothing to join

    @classmethod
    def of(
        cls,
        gaps: Array,
        kinks: Array,
        turned: Flags,
        velocity: Array,
        acceleration: Array,
        ends: Flags,
    ) -> Self:
        """`turned` is where the direction of travel is not kept."""
        failures = [gaps > 0, turned, velocity > 0, acceleration > 0]
        classes = np.select(failures, list(Smoothness)[:4], Smoothness.C2).astype(np.uint8)
        return cls(classes, gaps, kinks, velocity, acceleration, ends)

    def __getitem__(self, key: int) -> Smoothness:
        return Smoothness(self.classes[key])

    @property
    def worst(self) -> Smoothness:
        return Smoothness(self.classes.min(initial=Smoothness.C2))


@local("key")
def continuity(track: Track) -> Continuity:
    ends = np.zeros(len(track), bool)
    ends[[0, -1]] = not track.loop
    rates = [np.stack([track(track.times, k, side) for side in SIDES], axis=1) for k in (1, 2)]
    floors = _noise_floors(track, rates)
    jumps = [_gaps(track), *(lengths(rate[:, OUT] - rate[:, IN]) for rate in rates)]
    gaps, velocity, acceleration = (
        np.where(jump > floor, jump, 0.0) for jump, floor in zip(jumps, floors, strict=False)
    )

    jolted = np.flatnonzero(velocity)
    headings, blur = _headings(track, jolted, [floor[jolted] for floor in floors])
    angles = angle_between(headings[:, IN], headings[:, OUT])
    both_move = lengths(headings).min(axis=1) > 0
    kinks, turned = np.zeros(len(track)), np.zeros(len(track), bool)
    kinks[jolted] = np.where(both_move & (angles > blur), angles, 0.0)
    turned[jolted] = (kinks[jolted] > 0) | ~both_move

    return Continuity.of(gaps, kinks, turned, velocity, acceleration, ends)


def _gaps(track: Track) -> Array:
    gaps = np.zeros(len(track))
    if track.holds.any() or track.loop:
        gaps = track.distance(track(track.times, 0, "left"), track(track.times, 0, "right"))
    return gaps


def _noise_floors(track: Track, rates: list[Array]) -> list[Array]:
    """For orders 0 to 3, the smallest jump that means anything at each key.

    Both parts scale with the scene: a share of the local motion, and what rounding the keys'
    values and times can cause.
    """
    if len(track) < 2:
        return [np.zeros(1)] * 4
    durations = per_side(track.durations, track.loop, np.inf)
    moves = per_side(lengths(track.chords) * ~track.holds, track.loop, 0.0)
    speeds = np.maximum(lengths(rates[0]), moves / durations)
    pushes = np.maximum(lengths(rates[1]), speeds / durations)
    local = [moves, speeds, pushes, pushes / durations]

    if isinstance(track, Spline):
        sizes, degrees = lengths(track.values), per_side(track.segments.degrees, track.loop, 1)
    else:
        sizes, degrees = np.full(len(track), np.pi), np.array(5)
    rounding = 4 * EPSILON * (sizes[:, None] + moves + np.abs(track.times)[:, None] * speeds)
    return [
        (TOLERANCE * scale + rounding * (2 * degrees / durations) ** order).max(axis=1)
        for order, scale in enumerate(local)
    ]


def _headings(track: Track, keys: NDArray[np.intp], floors: list[Array]) -> tuple[Array, Array]:
    """The direction of travel on both sides of some keys, and how uncertain their angle is.

    Where the velocity is zero, the first derivative that is not gives the direction.
    """
    headings, blur = np.zeros((len(keys), 2, track.rate_dimensions)), np.zeros((len(keys), 2))
    for index, side in enumerate(SIDES):
        unknown = np.arange(len(keys))
        for order in (1, 2, 3):
            rate = track(track.times[keys[unknown]], order, side)
            sizes, floor = lengths(rate), floors[order][unknown]
            found = sizes > floor
            # Slowing into a key, acceleration points against the travel.
            sign = -1 if side == "left" and order == 2 else 1
            headings[unknown[found], index] = sign * rate[found]
            blur[unknown[found], index] = ratio(floor, sizes)[found]
            unknown = unknown[~found]
    return headings, blur.max(axis=1)
