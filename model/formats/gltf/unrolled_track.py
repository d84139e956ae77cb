"""A track laid out on a clip's time: loops unrolled, the ends cut, and the values converted."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from ...arrays import Array, Flags, Indices, agreeing_signs, lengths
from ...curves.knots import Side
from ...curves.modes import Mode
from ...curves.segments import by_segment
from ...curves.spline import Spline
from ...curves.track import Track
from ...rotation.spline import QuaternionSpline
from ...scene.capacity import MOST_KEYS, check_size
from .keys import rotation_error
from .schema import Interpolation

# Turns a value and its derivatives from the track's terms into the file's.
Conversion = Callable[[list[Array]], list[Array]]


class UnrolledTrack:
    """A row of spans, each playing one of the track's segments, or the hold after its last key.

    Times are found by their span and never wrapped, so a loop's seam is exact on every lap.
    `knots` are the times at which the spans meet.
    """

    def __init__(
        self,
        track: Track,
        start: float,
        stop: float,
        shift: float = 0.0,
        convert: Conversion = list,
        curve: Interpolation | None = None,
        hold_before: bool = False,
        hold_after: bool = False,
    ) -> None:
        """Lay out the scene's times from `start` to `stop`, as clip times that are `shift` later.

        A `curve` stands in for all of the track's own. The holds extend a shorter track to
        `start` and to `stop`.
        """
        self.track, self._convert, self._curve = track, convert, curve
        self.is_rotation = isinstance(track, QuaternionSpline)
        times, segments, offsets = track.times, np.arange(len(track)), np.zeros(len(track))
        if track.loop:
            period = times[-1] - times[0]
            first, last = (int(np.floor((each - times[0]) / period)) for each in (start, stop))
            check_size((last - first) * (len(track) - 1), MOST_KEYS, "keys of an unrolled loop")
            segments = np.tile(segments[:-1], last - first + 1)
            offsets = np.repeat(np.arange(first, last + 1.0) * period, len(track) - 1)
        begins = times[segments] + offsets
        # Rounding must not drop a lap that begins just as the clip ends.
        latest = stop + 4 * np.spacing(abs(stop)) if track.loop else stop
        kept = (begins <= latest) & (np.append(begins[1:], np.inf) > start)
        kept[0] |= not kept.any()
        self.segments, self._offsets = segments[kept], offsets[kept] + shift
        self._begins = begins[kept] + shift
        self._ends, self._segment_ends = (np.append(x[1:], np.inf) for x in (self._begins, times))
        end = stop if track.loop or hold_after else min(stop, times[-1])
        ends = [start, end] if hold_before else [end]
        self.knots = np.union1d(begins[kept].clip(start, stop), ends) + shift

    def at(self, times: Array, order: int = 0, side: Side = "right") -> list[Array]:
        """The values at some clip times, and their derivatives up to `order`.

        For a rotation those are the quaternion's own derivatives, not angular rates.
        """
        track, spans = self.track, self._spans(times, side)
        segments = self.segments[spans]
        low, high = track.times[segments], self._segment_ends[segments]
        local = times - self._offsets[spans]
        if side == "right":
            local = np.where(times == self._begins[spans], low, local)
            local = local.clip(low, np.nextafter(high, -np.inf))
        else:
            local = np.where(times == self._ends[spans], high, local)
            local = local.clip(np.nextafter(low, np.inf), high)
        jet = track.jet(local, order, side)
        waiting = times < self._begins[0] if side == "right" else times <= self._begins[0]
        for rate in jet[1:]:
            rate[waiting | (segments == len(track) - 1)] = 0
        return self._convert(jet)

    def distance(self, a: Array, b: Array) -> Array:
        """How far apart two rows of values are. For rotations it is an angle."""
        return rotation_error(a, b) if self.is_rotation else lengths(a - b)

    def sides(self, times: Array) -> tuple[Array, Array, Array]:
        """The values before and after some times, and the tangents on both sides."""
        (before, arriving), (after, leaving) = self.at(times, 1, "left"), self.at(times, 1)
        if self.is_rotation:
            arriving = arriving * agreeing_signs(before, after)[:, None]
        return before, after, np.stack([arriving, leaving], axis=1)

    def segments_at(self, times: Array) -> Indices:
        """Which of the track's segments plays at each clip time."""
        return self.segments[self._spans(times, "right")]

    @cached_property
    def interpolation(self) -> Interpolation:
        """The simplest of glTF's curves that suits the track."""
        track = self.track
        if track.holds.all():
            return "STEP"
        if self._curve:
            return self._curve
        if track.retimed:
            return "CUBICSPLINE"
        if isinstance(track, Spline):
            straight = track.segments.degrees == 1
        else:
            straight = ~by_segment(track.derivatives.counts).any(axis=1) & ~self.blended[:-1]
        return "LINEAR" if (straight | track.holds).all() else "CUBICSPLINE"

    @cached_property
    def native(self) -> bool:
        """Whether glTF has the track's own kind of curve, so that its keys are worth keeping."""
        track = self.track
        if self._curve or self.interpolation != "CUBICSPLINE":
            return not self._curve
        cubic = track.segments.degrees <= 3 if isinstance(track, Spline) else self.blended[:-1]
        return not track.retimed and bool((cubic | track.holds).all())

    @cached_property
    def blended(self) -> Flags:
        """Which segments are glTF's own normalised cubics. The final hold has an entry too."""
        normalised = self.track.modes == Mode.NORMALISED
        return np.append(normalised[:-1] & normalised[1:], False)

    def _spans(self, times: Array, side: Side) -> Indices:
        return np.maximum(self._begins.searchsorted(times, side) - 1, 0)
