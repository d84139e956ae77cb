"""Orientation in time, from keys with modes."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Flags, Indices, QuaternionLike, dot, lengths, numbers, read_only, vector
from ..curves.arc_length import total_length
from ..curves.auto_mode import ROTATION_DETOUR_LIMIT
from ..curves.blocks import jet_in_blocks
from ..curves.bundle import member_of
from ..curves.columns import UNSET, Column, is_blank, rising_times
from ..curves.easing import SegmentPace, apply_weights
from ..curves.jets import MAX_JET_ORDER, Jet, compose_vectors
from ..curves.knots import Side
from ..curves.mode_rules import ModeRules
from ..curves.modes import ROTATION_MODES, Mode, RotationMode
from ..curves.piecewise import check_sampling
from ..curves.segments import Segments, by_segment, no_inner_points
from ..curves.svg_plot import svg_plot
from ..curves.track import Derivatives, Track, incremental
from ..errors import WeldlineError
from ..runtime.caching import cached_property
from . import quaternion
from .interpolation import Arcs, ExponentialArcs, NormalisedArcs, SegmentEnds, SlerpArcs, SquadArcs
from .natural_mode import solve_keys
from .rates import angular_rate, angular_rates, body_rates
from .segment_turns import as_windings, nearest_turns

if TYPE_CHECKING:
    from scipy.spatial.transform import Rotation

RateFrame = Literal["world", "body"]
_ROUNDING_TILT = 1e-9  # radians. A smaller tilt is only rounding.
_OWN_COLUMNS = {
    "stretches": Column(0.0, (2,), (Mode.NORMALISED,)),
    "windings": Column(0.0, (3,), of_segment=True),
}


@dataclass(frozen=True, eq=False, repr=False)
class QuaternionSpline(Track):
    """A track of orientations.

    Its value is a unit quaternion (w, x, y, z), and its derivatives are angular rates in the world.
    """

    _: KW_ONLY
    # The way to the next key, in this key's frame. Zero is the shortest way.
    windings: Array = UNSET
    # For `normalised` keys, the part of each tangent that lies along the quaternion itself.
    stretches: Array = UNSET

    MODES = ROTATION_MODES
    MAX_ORDER = MAX_JET_ORDER

    @classmethod
    def through(
        cls,
        times: ArrayLike,
        quaternions: QuaternionLike,
        mode: RotationMode | Mode | Sequence[RotationMode | Mode] = "auto",
        loop: bool = False,
    ) -> Self:
        """A spline through each orientation at its time, by the shortest way.

        The orientations are quaternions (w, x, y, z), or a SciPy `Rotation`.
        """
        times, keys = rising_times(times), numbers(quaternions, "quaternions")
        return cls(times, keys, cls.modes_from(mode, len(times)), loop=loop)

    @classmethod
    def turning(
        cls,
        times: ArrayLike,
        start: QuaternionLike,
        turns: ArrayLike,
        mode: RotationMode | Mode | Sequence[RotationMode | Mode] = "auto",
        loop: bool = False,
    ) -> Self:
        """A spline that starts at one orientation and makes one turn in each segment.

        A turn is a rotation vector in the object's own frame. It may be of any size, such as 4π.
        """
        times, turns = rising_times(times), np.atleast_2d(numbers(turns, "turns"))
        if turns.shape != (len(times) - 1, 3):
            raise WeldlineError(f"{len(times)} times need {len(times) - 1} turns of three numbers")
        start = quaternion.normalise(vector(start, 4, "the starting quaternion"))
        keys = np.vstack([start, quaternion.from_turn(turns)])
        # A running product by doubling, which takes log n passes.
        for reach in 2 ** np.arange((len(keys) - 1).bit_length()):
            keys[reach:] = quaternion.multiply(keys[:-reach], keys[reach:])
        windings = np.vstack([as_windings(turns), np.zeros(3)])
        return replace(cls.through(times, keys, mode, loop), windings=windings)

    def _checked_values(self, values: Array, count: int) -> Array:
        return read_only(quaternion.normalise(super()._checked_values(values, count)))

    def columns(self) -> dict[str, Column]:
        """The common columns, and those for windings and for `normalised` keys."""
        return super().columns() | _OWN_COLUMNS

    def __call__(
        self, t: ArrayLike, order: int = 0, side: Side = "right", frame: RateFrame = "world"
    ) -> Array:
        """The quaternion at a time or at an array of times, or the angular rate of some order.

        Rates are in the world frame by default. With `frame="body"` they are in the object's own,
        as a gyroscope reads them and as SciPy's `RotationSpline` gives them.
        """
        if not isinstance(frame, str) or frame not in get_args(RateFrame):
            raise WeldlineError(f'the frame must be "world" or "body", not {frame!r}')
        check_sampling(order, self.MAX_ORDER, side)
        if frame == "world" or not order:
            return super().__call__(t, order, side)
        times = numbers(t, "times")
        return body_rates(self.jet(times.ravel(), int(order), side))[-1].reshape(*times.shape, 3)

    def as_rotation(self, t: ArrayLike, side: Side = "right") -> "Rotation":
        """The orientation at a time or at an array of times, as a SciPy `Rotation`."""
        return quaternion.to_rotation(self(t, 0, side))

    @property
    def length(self) -> float:
        """The angle that it turns through from its first key to its last, in radians."""
        return total_length(self)

    def _repr_svg_(self) -> str:
        """The plot that a notebook shows."""
        rates = "Angular velocity, in the world frame", "Angular acceleration, in the world frame"
        return svg_plot(self, ("Quaternion", *rates))

    @property
    def rate_dimensions(self) -> int:
        """An angular rate has three components."""
        return 3

    def distance(self, a: Array, b: Array) -> Array:
        """The angle between orientations, in radians."""
        return quaternion.angle_between(a, b)

    @property
    def closed(self) -> bool:
        """Whether it ends in the orientation that it starts in, with either sign."""
        return len(self) > 1 and bool(self.distance(*self.values[[0, -1]]) < quaternion.ROUNDING)

    @property
    def played_values(self) -> Array:
        """The keys' quaternions, each with the sign in which it plays."""
        return np.multiply(self.values, self._signs[:, None], order="F")

    @property
    def turns(self) -> Array:
        """Each segment's rotation vector, in the frame of its first key."""
        return self._turns_and_tilts[0] + self._turns_and_tilts[1]

    @property
    def main_turns(self) -> Array:
        """The `turns`, less the small tilt that a nearly whole one needs to reach its key."""
        return self._turns_and_tilts[0]

    @property
    @incremental("segment")
    def chords(self) -> Array:
        """Each segment's rotation vector in the world."""
        return quaternion.rotate(self.values[:-1], self.turns)

    @property
    @incremental("key")
    def derivatives(self) -> Derivatives:
        """The angular rates, in the world frame, that each key's mode has chosen."""
        if member := member_of(self):
            return member.own(member.bundle.joined.derivatives)
        chosen = ModeRules(self, detour=ROTATION_DETOUR_LIMIT).derivatives(natural_as=Mode.AUTO)
        apply_weights(chosen, self)
        if Mode.NATURAL in self.used_modes and len(self) > 1:
            solve_keys(chosen, self._ends(chosen), self.modes == Mode.NATURAL, self.loop)
        return chosen

    def rates(self, times: Array, side: Side = "right") -> Jet:
        """The angular velocity and acceleration in the world frame, at a flat array of times."""
        return jet_in_blocks(lambda block: angular_rates(self._jet(block, 2, side)), times)

    def within(self, pieces: Indices, fractions: Array, order: int, firsts: Indices) -> Jet:
        """The quaternion and its own derivatives, at a fraction of each piece.

        The quaternion has the sign that follows on from each of the keys `firsts`.
        """
        jet, signs = self._jet_within(pieces, fractions, order), self._signs.take(firsts)
        return [part * signs[..., None] for part in jet] if signs.min(initial=1) < 0 else jet

    def rates_of(self, jet: Jet) -> Jet:
        """The angular rates in the world frame."""
        return angular_rates(jet)

    def _jet(self, times: Array, order: int, side: Side) -> Jet:
        pieces, fractions = self.knots.locate(times, side, inner_ends=order > 0)
        if order and side == "right" and not self.loop and Mode.STEP in self.modes[-2:-1].tobytes():
            # A last step has jumped by its end, and is as still as the hold that follows it.
            pieces += times == self.times[-1]
        if self.patch is None:
            return self._jet_within(pieces, fractions, order)
        jet = [np.empty((*times.shape, 4), order="F") for _ in range(order + 1)]
        for source, mine, own in self.patch.sources(pieces):
            # An edit may change which of q and -q follows on, for all the keys after it.
            signs = (
                self._signs[np.maximum(pieces[mine] - 1, 0)] * source._signs[np.maximum(own - 1, 0)]
            )
            for whole, part in zip(
                jet, source._jet_within(own, fractions[mine], order), strict=True
            ):
                whole[mine] = part * signs[..., None]
        return jet

    def _jet_within(self, pieces: Indices, fractions: Array, order: int) -> Jet:
        if member := member_of(self):
            first: Any = member.rows.start
            return member.bundle.joined.within(pieces + first, fractions, order, first)
        if not self.retimed:
            return self._arcs_jet(pieces, fractions, order)
        fractions, pace = self.cached(SegmentPace).parameters(pieces, fractions, order)
        return compose_vectors(self._arcs_jet(pieces, fractions, order), pace)

    def _arcs_jet(self, pieces: Indices, fractions: Array, order: int) -> Jet:
        if len(self._arcs) == 1:
            return self._arcs[0][0].jet(pieces, fractions, order)
        jet = [np.empty((*pieces.shape, 4), order="F") for _ in range(order + 1)]
        for arcs, served in self._arcs:
            mine = served.take(pieces)
            if mine.all():
                return arcs.jet(pieces, fractions, order)
            if mine.any():
                parts = arcs.jet(pieces[mine], fractions[mine], order)
                for whole, part in zip(jet, parts, strict=True):
                    whole[mine] = part
        return jet

    def _sample(self, times: Array, order: int, side: Side) -> Array:
        jet = self._jet(times, order, side)
        return angular_rate(jet, order) if order else jet[0]

    @property
    @incremental("segment")
    def _turns_and_tilts(self) -> tuple[Array, Array]:
        return nearest_turns(
            quaternion.relative(self.values[:-1], self.values[1:]), self.windings[:-1]
        )

    @property
    @incremental("segment")
    def _flips(self) -> Flags:
        """Which segments arrive at the negative of their last key's quaternion."""
        agreement = dot(self.values[:-1], self.values[1:])
        if is_blank(self.windings) and np.abs(agreement).min(initial=1) > 2 * quaternion.ROUNDING:
            return agreement < 0  # Each takes the shortest way, and none is in doubt.
        reached = quaternion.multiply(self.values[:-1], quaternion.from_turn(self.main_turns))
        return dot(reached, self.values[1:]) < 0

    @cached_property
    def _signs(self) -> Array:
        """The sign with which each key follows on from the one before, with no jump."""
        return 1.0 - 2.0 * np.logical_xor.accumulate(np.append(False, self._flips))

    def _ends(self, chosen: Derivatives) -> SegmentEnds:
        turns, tilts = self._turns_and_tilts
        keys, holds = self.played_values, self.holds[:, None]
        natural = self.modes == Mode.NATURAL.value
        return SegmentEnds(
            self.knots,
            keys,
            arrivals=np.where(holds, keys[:-1], keys[1:]),
            turns=np.where(holds, 0.0, turns),
            tilted=lengths(tilts) > _ROUNDING_TILT,
            swinging=natural[:-1] | natural[1:],
            shapes=Segments.between(chosen, self.durations, turns, no_inner_points(turns)),
        )

    @cached_property
    def _arcs(self) -> list[tuple[Arcs, Flags]]:
        """Each form of arc in use, with the pieces that it plays."""
        remaining = np.ones(len(self) + 1, bool)
        if self.is_linear:
            return [(SlerpArcs(self.knots, self.played_values, self.holds), remaining)]
        special: list[tuple[Arcs, Flags]] = []
        ends = self._ends(self.derivatives)
        for mode in (each for each in (Mode.SQUAD, Mode.NORMALISED) if each in self.used_modes):
            between = (self.modes[:-1] == mode) & (self.modes[1:] == mode) & ~self.holds
            if between.any():
                arcs = (
                    SquadArcs(ends)
                    if mode == Mode.SQUAD
                    else NormalisedArcs(ends, by_segment(self.stretches))
                )
                served = np.pad(between & arcs.usable & ~ends.tilted, 1)
                if mode == Mode.NORMALISED and (served[1:-1] | self.holds).all():
                    return [(arcs, remaining)]  # They can hold still too, so no others are needed.
                special.append((arcs, served))
                remaining &= ~served
        return [(ExponentialArcs(ends), remaining), *special]
