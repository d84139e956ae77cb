"""A spline as its author sees it: keys with modes, compiled to one playable curve."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cache, partial
from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import (
    Array,
    Flags,
    Indices,
    angle_between,
    is_set,
    lengths,
    numbers,
    rows_of,
    unit,
    vector,
)
from ..errors import WeldlineError
from ..runtime.caching import cached_property
from . import jets
from .arc_length import total_length
from .bezier import MAX_DEGREE, checked_degree
from .blocks import jet_in_blocks
from .bundle import member_of
from .columns import UNSET, Column, is_blank, key_values, rising_times
from .easing import SegmentPace, apply_weights
from .global_modes import solve_welds
from .jets import Jet
from .knots import Side
from .least_snap import SnapRuns
from .level_mode import limit_heights
from .mode_rules import ModeRules
from .modes import SOLVED_TOGETHER, WELD_MODES, Mode, Modes, WeldMode, among
from .neighbours import Neighbours, per_side
from .piecewise import Piecewise
from .segments import Segments
from .svg_plot import svg_plot
from .track import IN, OUT, Derivatives, Track, incremental

# Handles that agree to this many parts are one velocity, or one direction.
SAME_HANDLE = 1e-12
MOST_INNER_POINTS = 10_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Spline(Track):
    """A track of values of any dimension, such as positions, scales or colours.

    Its keys are called welds, as they join the Bezier segments.
    """

    _: KW_ONLY
    tcb: Array = UNSET  # tension, continuity, bias of catmull-rom
    straight: Flags = UNSET
    inner: Array = UNSET  # see `Segments`
    # The direction of height for `level` welds, and empty without any. By default it is the second
    # axis. A scene sets that of each path to its own up axis.
    up: tuple[float, ...] = ()
    # Its values were given as a flat list, so a call gives a number for each time, not a row.
    scalar: bool = field(default=False, compare=False)

    MODES = WELD_MODES
    MAX_ORDER = MAX_DEGREE

    @classmethod
    def through(
        cls,
        times: ArrayLike,
        values: ArrayLike,
        mode: WeldMode | Mode | Sequence[WeldMode | Mode] = "auto",
        loop: bool = False,
    ) -> Self:
        """A spline through each value at its time, in one mode or in a mode for each weld."""
        if hasattr(values, "as_quat"):
            raise WeldlineError("rotations need a QuaternionSpline")
        times, values = rising_times(times), numbers(values, "values")
        modes = cls.modes_from(mode, len(times))
        spline = cls(times, values, modes, loop=loop, scalar=values.ndim == 1)
        if Mode.CORNER not in spline.used_modes:
            return spline
        corners = np.flatnonzero(spline.modes == Mode.CORNER.value)
        return spline.updated(corners, velocities=Neighbours.of(spline).slopes[corners])

    @classmethod
    def hermite(cls, times: ArrayLike, values: ArrayLike, velocities: ArrayLike) -> Self:
        """A cubic Hermite spline, with the given velocity per second at each weld."""
        spline = cls.through(times, values, "c1")
        rates = key_values(velocities, len(spline), "velocities")
        if rates.shape != spline.values.shape:
            raise WeldlineError("velocities must have as many components as the values")
        return replace(spline, velocities=np.stack([rates, rates], axis=1))

    @classmethod
    def bezier(cls, points: ArrayLike, degree: int = 3, times: ArrayLike | None = None) -> Self:
        """A chain of Bezier curves that share their end points: degree * n + 1 points in all."""
        degree, points = checked_degree(degree), np.atleast_1d(numbers(points, "points"))
        count, spare = divmod(len(points) - 1, degree)
        if spare or count < 1:
            raise WeldlineError(f"degree {degree} needs {degree} * n + 1 points, not {len(points)}")
        flat, points = points.ndim == 1, key_values(points, len(points), "points")
        times = np.arange(count + 1.0) if times is None else rising_times(times)
        if len(times) != count + 1:
            raise WeldlineError(f"{count} segments need {count + 1} times, not {len(times)}")
        line = cls.through(times, points[::degree, 0] if flat else points[::degree], "linear")
        if degree == 1:
            return line
        offsets = points[:-1].reshape(count, degree, -1) - line.values[:-1, None]
        pace = degree / line.durations[:, None]
        velocities = np.full(line.velocities.shape, np.nan)
        velocities[:-1, OUT] = offsets[:, 1] * pace
        if degree > 2:
            velocities[1:, IN] = (line.chords - offsets[:, -1]) * pace
            velocities[0, IN], velocities[-1, OUT] = velocities[0, OUT], velocities[-1, IN]
        on_chord = line.chords[:, None] * (np.arange(degree) / degree)[:, None]
        inner = (offsets - on_chord)[:, 2:-1]
        inner = np.concatenate([inner, np.full_like(inner[:1], np.nan)])
        modes = _modes_of_handles(velocities)
        return replace(line, modes=modes, velocities=velocities, inner=inner)

    def __call__(self, t: ArrayLike, order: int = 0, side: Side = "right") -> Array:
        """The value at a time or at an array of times, or its derivative of some order.

        Each time gives a row, or a number if the spline was made from a flat list. Where the motion
        jumps, `side="left"` gives the limit from before and "right" from after.
        """
        values = Track.__call__(self, t, order, side)
        return values[..., 0][()] if self.scalar else values

    @property
    def as_rows(self) -> Self:
        """The same spline, which gives a row for each time even if it has one component."""
        return replace(self, scalar=False) if self.scalar else self

    @property
    def length(self) -> float:
        """The distance that it travels from its first key to its last. Jumps do not count."""
        return total_length(self.as_rows)

    def _repr_svg_(self) -> str:
        """The plot that a notebook shows."""
        return svg_plot(self, ("Value", "Velocity", "Acceleration"))

    def columns(self) -> dict[str, Column]:
        """The common columns, and those for Catmull-Rom welds and for shaped segments."""
        most_inner = (
            np.shape(self.inner)[1] if self.inner is not None and np.ndim(self.inner) > 1 else 0
        )
        return super().columns() | _own_columns(most_inner, self.rate_dimensions)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._store("scalar", self.scalar and self.rate_dimensions == 1)
        if self.inner.size:
            most_inner = int(is_set(self.inner).any(axis=0).sum())
            self.check_size(len(self), most_inner)
            self._store("inner", self.inner[:, :most_inner])
        self._store("up", self._checked_up() if Mode.LEVEL in self.used_modes else ())

    def _checked_up(self) -> tuple[float, ...]:
        width = self.rate_dimensions
        up = vector(self.up, width, "up") if np.size(self.up) else np.eye(width)[min(width - 1, 1)]
        if not up.any():
            raise WeldlineError("up must be a direction, not zero")
        return tuple(up.tolist())

    def with_rows(self, rows: dict[str, Any], loop: bool) -> Self:
        """A spline with these columns and the same `up`. Those that are left out are blank."""
        return super().with_rows({"up": self.up, "scalar": self.scalar, **rows}, loop)

    @staticmethod
    def check_size(welds: int, most_inner: int) -> None:
        """Refuse a degree that would take too much memory.

        Every segment is played at the highest degree that any of them has.
        """
        if most_inner >= MAX_DEGREE:
            raise WeldlineError(f"a segment's degree may be at most {MAX_DEGREE}")
        if welds * most_inner > MOST_INNER_POINTS:
            raise WeldlineError(f"{welds:,} welds are too many for a degree above {most_inner}")

    @property
    def rate_dimensions(self) -> int:
        """A derivative has as many components as a value."""
        return self.values.shape[1]

    @cached_property
    def chords(self) -> Array:
        """The straight move from each weld to the next."""
        return self.values[1:] - self.values[:-1]

    def distance(self, a: Array, b: Array) -> Array:
        """The Euclidean distance between values."""
        return lengths(b - a)

    def shifted(self, welds: ArrayLike, offset: ArrayLike) -> Self:
        """A copy with some welds moved. Their handles are relative to them, and so follow."""
        welds = self.key_indices(welds)
        offset = rows_of(offset, len(welds), self.rate_dimensions, "the offset")
        return self.updated(welds, values=self.values[welds] + offset)

    @property
    @incremental("key")
    def derivatives(self) -> Derivatives:
        """Each weld's rates: by the local rules first, and then by the global solve."""
        if member := member_of(self):
            return member.own(member.bundle.joined.derivatives)
        rules = ModeRules(self, self.tcb)
        chosen = rules.derivatives()
        free: Flags | bool = True
        if not is_blank(self.straight):
            free = ~rules.follow_straight(chosen, self.straight[:-1])
        if self.up:
            level = free & (self.modes == Mode.LEVEL)
            limit_heights(chosen, rules.around, level, unit(np.array(self.up)), rules.auto_rates[0])
        apply_weights(chosen, self)
        together = not self.used_modes.isdisjoint(SOLVED_TOGETHER)
        if together and (solved := free & among(self.modes, *SOLVED_TOGETHER)).any():
            natural = solved & (self.modes == Mode.NATURAL)
            shapes = self._segments_with(chosen)
            solve_welds(chosen, rules.around, natural, solved & ~natural, shapes, self._curved)
            if self.snap_runs:
                self.snap_runs.solve_rates(chosen, shapes)
        return chosen

    @cached_property
    def snap_runs(self) -> SnapRuns | None:
        """The segments that `min-snap` welds shape, if it has any such welds."""
        if Mode.MIN_SNAP not in self.used_modes or len(self) < 2:
            return None
        free = np.asarray(~per_side(self.straight[:-1], self.loop, False).any(axis=1))
        plain = self._curved & ~is_set(self.inner[:-1]).any(axis=1)
        return SnapRuns(self.modes, self.loop, free, plain, self._curved & ~plain)

    @cached_property
    def segments(self) -> Segments:
        """The Bezier form of every segment."""
        shapes = self._segments_with(self.derivatives)
        return self.snap_runs.shaped(self.derivatives, shapes) if self.snap_runs else shapes

    def shapes(self, segments: ArrayLike) -> Segments:
        """The Bezier form of some segments, without compiling the rest after a local edit."""
        chosen = np.atleast_1d(np.asarray(segments, np.intp))
        if self.patch:
            return self.patch.assemble(lambda spline: spline.segments, chosen)
        return self.segments.select(chosen)

    def control_points(self, segment: int) -> Array:
        """One segment's Bezier control points, at its own degree."""
        segment = self.segment_index(segment)
        _, offsets = next(self.shapes(segment).groups())
        return self.values[segment] + offsets[0]

    @cached_property
    def curve(self) -> Piecewise:
        """All the segments, raised to one degree. Eases and weights set the pace along it."""
        if member := member_of(self):
            pieces = slice(member.rows.start, member.rows.stop + 1)
            return cast(Spline, member.bundle.joined).curve.part(pieces, self.knots)
        if self.is_linear:
            return Piecewise.lines(self.knots, self.values, self.holds)
        starts = np.concatenate([self.values[:1], self.values])
        return Piecewise(self.knots, starts, self.segments.offsets())

    @property
    def _curved(self) -> Flags:
        """Which segments may bend, being neither held by a step nor made straight."""
        return ~(self.holds | self.straight[:-1])

    def _segments_with(self, chosen: Derivatives) -> Segments:
        chords, inner = self.chords, self.inner[:-1]
        if np.count_nonzero(self.holds):
            chords = np.where(self.holds[:, None], 0.0, chords)
        if inner.size:
            inner = np.where(self._curved[:, None, None], inner, np.nan)
        return Segments.between(chosen, self.durations, chords, inner)

    def rates(self, times: Array, side: Side = "right") -> Jet:
        """The velocity and the acceleration at a flat array of times."""
        locate = partial(self.knots.locate, side=side, inner_ends=True)
        return jet_in_blocks(lambda block: self._within(*locate(block), (1, 2)), times)

    def within(self, pieces: Indices, fractions: Array, order: int, firsts: Indices) -> Jet:
        """The value and its rates at a fraction of each piece. Earlier keys have no say in them."""
        return self._within(pieces, fractions, range(order + 1))

    def speeds_within(self, fractions: Array) -> Array:
        """The speed at the same fractions of each segment's time, with a row for each segment."""
        if self.retimed:
            return super().speeds_within(fractions)
        if member := member_of(self):
            whole = cast(Spline, member.bundle.joined).curve
            return lengths(
                whole.across(slice(member.rows.start + 1, member.rows.stop), fractions, 1)
            )
        return lengths(self.curve.across(slice(1, -1), fractions, 1))

    def _sample(self, times: Array, order: int, side: Side) -> Array:
        pieces, fractions = self.knots.locate(times, side, inner_ends=order > 0)
        if self.patch is None:
            return self._evaluate(pieces, fractions, order)
        return self._within(pieces, fractions, [order])[0]

    def _jet(self, times: Array, order: int, side: Side) -> Jet:
        jet = [self._sample(times, 0, side)]
        if order:
            places = self.knots.locate(times, side, inner_ends=True)
            jet += self._within(*places, range(1, order + 1))
        return jet

    def _within(self, pieces: Indices, fractions: Array, orders: Sequence[int]) -> Jet:
        """The derivatives of some orders, at a fraction of each piece."""
        (source, _, own), *rest = (
            self.patch.sources(pieces) if self.patch else [(self, ..., pieces)]
        )
        found = source._evaluate_all(own, fractions, orders)
        for source, mine, own in rest:
            for whole, order in zip(found, orders, strict=True):
                whole[mine] = source._evaluate(own, fractions[mine], order)
        return found

    def _evaluate_all(self, pieces: Indices, fractions: Array, orders: Sequence[int]) -> Jet:
        if self.retimed:
            return [self._evaluate(pieces, fractions, order) for order in orders]
        return self.curve.jet(pieces, fractions, orders[-1], orders[0])

    def _evaluate(self, pieces: Indices, fractions: Array, order: int) -> Array:
        if not self.retimed:
            return self.curve.evaluate(pieces, fractions, order)
        fractions, pace = self.cached(SegmentPace).parameters(pieces, fractions, order)
        jet = [self.curve.evaluate(pieces, fractions, each) for each in range(order + 1)]
        return jets.compose_vectors(jet, pace)[order]


@cache
def _own_columns(most_inner: int, width: int) -> dict[str, Column]:
    return {
        "tcb": Column(0.0, (3,), (Mode.CATMULL_ROM,)),
        "straight": Column(False, of_segment=True),
        "inner": Column(np.nan, (most_inner, width), of_segment=True),
    }


def quintic_through(times: Array, values: Array, velocities: Array, accelerations: Array) -> Spline:
    """A quintic Hermite spline: `c2` welds with these values and rates."""
    both = np.stack([velocities, velocities], axis=1)
    return replace(
        Spline.through(times, values, "c2"),
        velocities=both,
        accelerations=accelerations,
        scalar=False,
    )


def is_polyline(track: Track) -> bool:
    """Whether a track only joins its keys with lines or steps."""
    shaped = isinstance(track, Spline) and track.inner.size
    return track.is_linear or not (shaped or track.retimed or track.derivatives.counts.any())


def _modes_of_handles(velocities: Array) -> Modes:
    """The smoothest mode that each pair of handles already satisfies."""
    arriving, leaving = velocities[:, IN], velocities[:, OUT]
    same = lengths(leaving - arriving) <= SAME_HANDLE * lengths(leaving)
    parallel = angle_between(arriving, leaving) <= SAME_HANDLE
    return np.select([same, parallel], [Mode.C1, Mode.ALIGNED], Mode.CORNER)
