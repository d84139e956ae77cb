"""Short monotone C2 curves that stand in for a track's clock where its rate would jump."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, Flags, ratio
from ..curves.jets import Jet
from ..curves.knots import Side
from ..curves.monotone_curve import MonotoneCurve

# The most of a blend that each of its two ramps takes, so that a steady part is left between.
_RAMP_SHARE = 0.45


class Blend(NamedTuple):
    """Some stretches of the scene, and the key time that a clock must read at their ends."""

    spans: Array  # rows of start and stop
    ends: Array  # by row and end: the key time and its first two derivatives


class MonotoneBlends:
    """Curves that meet a value, a rate and an acceleration at both ends, and never turn back.

    The rate of each ramps along a cubic to a steady value, and from there to the rate at the far
    end. One quintic would be simpler, but it runs backwards when the two rates are far apart.
    """

    def __init__(self, blends: list[Blend]) -> None:
        spans, ends = (np.concatenate(column) for column in zip(*blends, strict=True))
        in_order = spans[:, 0].argsort()
        spans, ends = spans[in_order], ends[in_order]
        self._sign = np.sign(np.sum(ends[:, 1, 0] - ends[:, 0, 0]))
        values, rates, accelerations = np.moveaxis(ends * self._sign, 2, 0)
        lasting, rise = np.diff(spans), np.diff(values)
        inwards = accelerations * (1, -1)
        # These bounds keep each ramp's rate positive, and its rise under half of the whole.
        ramps = np.minimum(_RAMP_SHARE * lasting, ratio(rise, 2 * rates, np.inf))
        ramps = np.minimum(ramps, ratio(3 * rates, np.abs(inwards) * (rates > 0), np.inf))
        ramps = np.maximum(ramps, 1e-4 * lasting)
        handles = rates + inwards * ramps / 3
        left = rise[:, 0] - (ramps * (rates + handles)).sum(axis=1) / 4
        steady = left / (lasting[:, 0] - ramps.sum(axis=1) / 2)

        times = np.column_stack([spans[:, 0], spans + ramps * (1, -1), spans[:, 1]])
        # A fourth piece lies unused between each blend and the next, unless the two touch.
        slopes = np.tile(steady[:, None, None], (1, 4, 4))
        slopes[:, 0, 0], slopes[:, 2, 3] = rates.T
        slopes[:, 0, 1], slopes[:, 2, 2] = handles.T
        rises = np.diff(times) * slopes[:, :3].mean(axis=2)
        levels = values[:, :1] + np.pad(rises.cumsum(axis=1), ((0, 0), (1, 0)))
        kept = np.diff(times.ravel(), append=np.inf) > 0
        self.times = times.ravel()[kept]
        offsets = MonotoneCurve.integral(self.times, slopes.reshape(-1, 4)[kept][:-1]).offsets
        self._curve = MonotoneCurve(self.times, levels.ravel()[kept], offsets)
        self._spans, self._values = spans.ravel(), values.ravel()

    def cover(self, times: Array, side: Side) -> Flags:
        """Which of the times lie in a blend."""
        return self._spans.searchsorted(times, side) % 2 == 1

    def jet(self, times: Array, order: int, side: Side) -> Jet:
        """The clock's reading and its derivatives, at times that a blend covers."""
        return [self._sign * part for part in self._curve.jet(times, order, side)]

    def times_of(self, values: Array, elsewhere: Array) -> Array:
        """When each value is reached within a blend, or else its entry in `elsewhere`."""
        values = self._sign * values
        inside = self._values.searchsorted(values) % 2 == 1
        return np.where(inside, self._curve.inverse(values), elsewhere)
