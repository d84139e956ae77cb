"""How smooth a track really is at each key, whatever its modes promise."""

from dataclasses import dataclass
from enum import IntEnum
from numbers import Integral
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from ..arrays import EPSILON, Array, Flags, Indices, angle_between, lengths, ratio
from ..curves.bundle import Bundle, member_of
from ..curves.knots import SIDES
from ..curves.neighbours import per_side
from ..curves.spline import Spline
from ..curves.track import IN, OUT, Track, incremental
from ..errors import WeldlineError

# A jump counts when it exceeds this share of the motion around it.
TOLERANCE = 1e-6
SmoothnessName = Literal["c0", "g1", "c1", "c2", "C0", "G1", "C1", "C2"]


class Smoothness(IntEnum):
    """The continuity classes, from the roughest to the smoothest."""

    GAP = 0
    C0 = 1
    G1 = 2
    C1 = 3
    C2 = 4

    @classmethod
    def of(cls, given: "Smoothness | str") -> "Smoothness":
        """The class that is given as itself, or by its name as the command line spells it."""
        if isinstance(given, cls):
            return given
        found = cls.__members__.get(str(given).upper(), given)
        if not isinstance(found, Integral) or found not in list(cls):
            raise WeldlineError(f"the class must be c0, g1, c1 or c2, not {given!r}")
        return cls(found)

    @property
    def label(self) -> str:
        """Its name as people read it."""
        return "gap" if self == Smoothness.GAP else self.name


@dataclass(frozen=True)
class Continuity:
    """One row for each key. Jumps within rounding are zero. Rotations are measured in radians."""

    classes: NDArray[np.uint8]
    jumps: Array  # (keys, 3): in the value, the velocity and the acceleration
    kinks: Array  # the angle by which the direction of travel jumps
    still: Flags  # (keys, 2): whether the motion is at a standstill before and after
    ends: Flags  # the two ends of an open track, where there is nothing to join
    # At an end: the speed and the acceleration that it starts or stops with.
    end_rates: Array

    @classmethod
    def of(cls, jumps: Array, kinks: Array, turned: Flags, still: Flags, ends: Flags) -> Self:
        """Classify jumps. `turned` is where the direction of travel is not kept."""
        failures = [jumps[:, 0] > 0, turned, jumps[:, 1] > 0, jumps[:, 2] > 0]
        classes = np.select(failures, list(Smoothness)[:4], Smoothness.C2).astype(np.uint8)
        return cls(classes, jumps, kinks, still, ends, np.zeros((len(jumps), 2)))

    @property
    def gaps(self) -> Array:
        """How far the value jumps at each key."""
        return self.jumps[:, 0]

    @property
    def velocity_jumps(self) -> Array:
        """The length of the change in velocity at each key."""
        return self.jumps[:, 1]

    @property
    def acceleration_jumps(self) -> Array:
        """The length of the change in acceleration at each key."""
        return self.jumps[:, 2]

    def with_standstill_beyond(self, chosen: Flags | bool) -> Self:
        """Judge the ends among some keys as joints with the standstill that lies beyond them."""
        if (
            not len(ends := (self.ends & chosen).nonzero()[0])
            or not (rates := self.end_rates[ends]).any()
        ):
            return self
        classes, jumps = self.classes.copy(), self.jumps.copy()
        jumps[ends, 1:] = rates
        for end, (speed, acceleration) in zip(ends.tolist(), rates.tolist(), strict=True):
            reached = Smoothness.C0 if speed else Smoothness.C1 if acceleration else Smoothness.C2
            classes[end] = min(int(classes[end]), int(reached))
        return type(self)(classes, jumps, self.kinks, self.still, self.ends, self.end_rates)

    def __getitem__(self, key: int) -> Smoothness:
        return Smoothness(int(self.classes[key]))

    @property
    def worst(self) -> Smoothness:
        """The lowest class of any key."""
        return Smoothness(self.classes.min(initial=Smoothness.C2))


@incremental("key")
def continuity(track: Track) -> Continuity:
    """Measure a track at each of its keys, in its own space and time."""
    track = track.as_rows if isinstance(track, Spline) else track
    if member := member_of(track):
        return member.own(member.bundle.cached(_of_bundle))
    return _measured(track, track.times, per_side(np.zeros(len(track) - 1, bool), track.loop, True))


def _of_bundle(bundle: Bundle) -> Continuity:
    return _measured(bundle.joined, bundle.times, bundle.outer)


def _measured(track: Track, times: Array, outer: Flags) -> Continuity:
    """`times` are the keys' true times, and `outer` marks their sides that lie beyond an end."""
    jumps, sizes = [_gaps(track)], []
    for before, after in zip(*(track.rates(track.times, side) for side in SIDES), strict=True):
        jumps.append(lengths(after - before))
        sizes.append(np.array([lengths(before), lengths(after)]).T)
    floors = _noise_floors(track, times, outer, sizes)
    for jump, floor in zip(jumps, floors, strict=False):
        jump[jump <= floor] = 0.0
    still = (sizes[0] <= floors[1][:, None]) & (sizes[1] <= floors[2][:, None])

    kinks, turned = np.zeros(len(track)), np.zeros(len(track), bool)
    if len(jolted := np.flatnonzero(jumps[1])):
        headings, uncertainty = _headings(track, jolted, [floor[jolted] for floor in floors])
        angles = angle_between(headings[:, IN], headings[:, OUT])
        both_move = lengths(headings).min(axis=1) > 0
        kinks[jolted] = np.where(both_move & (angles > uncertainty), angles, 0.0)
        turned[jolted] = (kinks[jolted] > 0) | ~both_move
    measured = Continuity.of(
        np.array(jumps).T, kinks, turned, still | outer, outer[:, IN] | outer[:, OUT]
    )
    ends, sides = outer.nonzero()
    for order, size in enumerate(each[ends, 1 - sides] for each in sizes):
        measured.end_rates[ends, order] = size * (size > floors[order + 1][ends])
    return measured


def _gaps(track: Track) -> Array:
    if track.holds.any() or track.loop:
        return track.distance(*(track(track.times, 0, side) for side in SIDES))
    return np.zeros(len(track))


def _noise_floors(track: Track, times: Array, outer: Flags, rate_sizes: list[Array]) -> list[Array]:
    """For orders 0 to 3, the smallest jump that means anything at each key.

    Both parts scale with the scene: a share of the local motion, and what rounding the keys'
    values and times can cause.
    """
    if len(track) < 2:
        return [np.zeros(1)] * 4
    durations = np.where(outer, np.inf, per_side(track.durations, track.loop, np.inf))
    moves = per_side(lengths(track.chords) * ~track.holds, track.loop, 0.0)
    speeds = np.maximum(rate_sizes[0], moves / durations)
    accelerations = np.maximum(rate_sizes[1], speeds / durations)
    local = [moves, speeds, accelerations, accelerations / durations]

    if isinstance(track, Spline):
        sizes, degrees = lengths(track.values), per_side(track.segments.degrees, track.loop, 1)
    else:
        sizes, degrees = np.full(len(track), np.pi), np.array(5)
    rounding = 4 * EPSILON * (sizes[:, None] + moves + np.abs(times)[:, None] * speeds)
    floors, growth = [], 2 * degrees / durations
    for scale in local:
        floors.append(np.maximum(*(TOLERANCE * scale + rounding).T))
        rounding *= growth
    return floors


def _headings(track: Track, keys: Indices, floors: list[Array]) -> tuple[Array, Array]:
    """The direction of travel on both sides of some keys, and how uncertain their angle is.

    Where the velocity is zero, the first derivative that is not gives the direction.
    """
    headings = np.zeros((len(keys), 2, track.rate_dimensions))
    uncertainty = np.zeros((len(keys), 2))
    for index, side in enumerate(SIDES):
        unknown = np.arange(len(keys))
        for order in (1, 2, 3):
            if not len(unknown):
                break
            rate = track(track.times[keys[unknown]], order, side)
            sizes, floor = lengths(rate), floors[order][unknown]
            found = sizes > floor
            # Slowing into a key, acceleration points against the travel.
            sign = -1 if side == "left" and order == 2 else 1
            headings[unknown[found], index] = sign * rate[found]
            uncertainty[unknown[found], index] = ratio(floor, sizes)[found]
            unknown = unknown[~found]
    return headings, uncertainty.max(axis=1)
