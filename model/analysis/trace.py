"""An object's motion sampled for drawing, with every jump kept as a jump."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from operator import sub
from typing import NamedTuple

import numpy as np

from ..arrays import EPSILON, Array, Flags, Indices, dot, group_ranks, lengths, ratio, unit
from ..curves.jets import Jet
from ..curves.resampling import FixedTimes, resampled, same_knots_between
from ..curves.track import Track
from ..evaluation.sampling import EvaluatedObject, Motion, Sampler
from ..runtime.caching import cached_property
from ..scene.channels import Channel
from .channel_motion import POSE_CHANNELS
from .continuity import TOLERANCE
from .decimation import peak_times

# Samples stop this share of an interval short of its ends, which gives the one-sided limits.
_INSET = 1e-10
_MOST_PER_INTERVAL = 96  # samples, unless a quarter of all of them is more
_CUT = 1e-4  # seconds; keys that are closer make a jump, and set no pace for the others
_KEYS_IN_CLOSE_UP = 24
# A sample that is this many times the eighth highest would flatten the rest of a plot.
_LONE_PEAK = 30
_CRAWL = 0.02  # of the top speed. Slower than this, a curvature is mostly noise.


def display_peak(sizes: Array) -> float:
    """The highest of some sizes, unless a lone one dwarfs the rest, as at a cusp."""
    highest = sizes.max(initial=0.0)
    eighth = np.partition(sizes, -8)[-8] if len(sizes) > 8 else 0.0
    return float(2 * eighth if 0 < _LONE_PEAK * eighth <= highest else highest)


@dataclass(frozen=True)
class Signal:
    """A vector quantity at each sample of a trace, and where it jumps."""

    values: Array  # (samples, components)
    breaks: Indices  # each sample that a jump follows

    @cached_property
    def sizes(self) -> Array:
        """The magnitude at each sample."""
        return lengths(self.values)

    @cached_property
    def peak(self) -> float:
        """The magnitude to scale a picture by."""
        return display_peak(self.sizes)

    @cached_property
    def usual_top(self) -> float:
        """The size that all but the largest 2% of the samples stay under."""
        return float(np.quantile(self.sizes, 0.98))

    @property
    def joined(self) -> Flags:
        """Which samples a line leads on from."""
        joined = np.ones(len(self.values), bool)
        joined[self.breaks] = False
        return joined

    @property
    def jumps(self) -> Array:
        """The length of the change at each break."""
        return lengths(self.values[self.breaks + 1] - self.values[self.breaks])


class Trace:
    """An object's motion in the world, sampled closely enough to draw."""

    def __init__(
        self,
        obj: EvaluatedObject,
        start: float,
        stop: float,
        samples: int,
        order: int,
        channel: Channel | None = None,
    ) -> None:
        """Take about `samples` samples, with derivatives up to `order`.

        If there are too many keys to sample both sides of each, the trace is `crowded`. It then
        keeps the peaks of `channel`, or of both position and rotation.
        """
        self._timelines = obj.world_timelines
        knots = same_knots_between(self._timelines, start, stop, most=samples // 3)
        self.crowded = knots is None and bool(self._timelines) and start < stop
        self._close_up: tuple[float, Trace] | None = None
        if knots is None:
            self._fixed, self._joins = None, np.empty(0, np.intp)
            self.times = _decimated_times(obj, (start, stop), samples, order, channel)
            jet_of = partial(resampled, times=self.times, order=order, purpose=(samples, channel))
        else:
            self._fixed, self._joins = _times_by_interval(knots.tobytes(), samples)
            self.times, jet_of = self._fixed.times, partial(self._fixed.jet, order=order)
        self.motion = Motion(obj, _Resampler(self.times, order, jet_of))
        self._signals: dict[tuple[Channel, int], Signal] = {}
        self._extents: dict[tuple[Channel, int], _Extent] = {}

    def close_up(self, time: float) -> "Trace":
        """A few dozen keys round a time, for reading a value that a crowded trace passes over."""
        pace = min((times[-1] - times[0]) / len(times) for times, _ in self._timelines)
        width = _KEYS_IN_CLOSE_UP * pace
        start = time // width * width
        if self._close_up is None or self._close_up[0] != start:
            obj, order = self.motion.obj, self.motion.sampler.order
            self._close_up = start, Trace(obj, start, start + width, 400, order)
        return self._close_up[1]

    def linear(self, order: int) -> Signal:
        """The position (order 0) or one of its derivatives."""
        return self._kept("position", order)

    def angular(self, order: int) -> Signal:
        """The angular velocity (order 1) or one of its derivatives."""
        return self._kept("rotation", order)

    def _kept(self, channel: Channel, order: int) -> Signal:
        """A signal that comes from one track alone is kept with it, for edits to any other."""
        if (channel, order) not in self._signals:
            track = self._only_source(channel)
            work = partial(self._signal, channel, order, track)
            if track is not None and self._fixed and isinstance(self._intervals, float):
                inputs = self._fixed, self._intervals
                work = partial(track.latest, f"{channel} signal {order}", inputs, work)
            self._signals[channel, order] = work()
        return self._signals[channel, order]

    def _only_source(self, channel: Channel) -> Track | None:
        """The track of a channel, if it plays in the world just as it is keyed."""
        obj = self.motion.obj
        return None if obj.parent or any(obj.authored.pivot) else obj.varying.get(channel)

    def bending(self) -> Signal:
        """The curvature vector, which points to the centre of the bend. Zero where it stands."""
        _, velocity, acceleration = self.motion.linear[:3]
        speed_noise, noise = self._noise("position", 1), self._noise("position", 2)
        speeds = lengths(velocity)
        speeds[speeds <= np.maximum(_CRAWL * speeds.max(), speed_noise)] = 0.0
        across = acceleration - unit(velocity) * dot(unit(velocity), acceleration)[:, None]
        uncertainty = noise + lengths(acceleration) * (1e-9 + ratio(speed_noise, speeds))
        across[lengths(across) <= uncertainty] = 0.0
        return self._with_breaks(ratio(across, speeds[:, None] ** 2), ratio(uncertainty, speeds**2))

    def _jet(self, channel: Channel) -> Jet:
        return self.motion.angular if channel == "rotation" else self.motion.linear

    def _extent(self, channel: Channel, order: int) -> "_Extent":
        if (extent := self._extents.get((channel, order))) is None:
            values = self._jet(channel)[order]
            lows, highs = np.minimum.reduce(values).tolist(), np.maximum.reduce(values).tolist()
            extent = _Extent(max(-min(lows), *highs), list(map(sub, highs, lows)))
            self._extents[channel, order] = extent
        return extent

    @cached_property
    def _intervals(self) -> Array | float:
        return _key_intervals(self.motion.obj, self.times)

    def _noise(self, channel: Channel, order: int) -> Array | float:
        """The most that rounding keys' values and times adds to a derivative, at each sample."""
        reach = np.pi if channel == "rotation" else self._extent(channel, 0).largest
        noise: Array | float = 16 * EPSILON * reach
        if order:
            latest = max(-self.times.item(0), self.times.item(-1))
            noise += EPSILON * latest * self._extent(channel, 1).largest
        for lower in range(order):
            size = self._extent(channel, lower).largest if lower else 0.0
            noise = (8 * noise + 1e-12 * size) / self._intervals
        return noise

    def _signal(self, channel: Channel, order: int, track: Track | None) -> Signal:
        """A derivative, with rounding noise levelled so that a plot never magnifies it.

        `track` is its `_only_source`.
        """
        values, noise = self._jet(channel)[order], self._noise(channel, order)
        if order:
            least, floors = (
                (noise, noise) if isinstance(noise, float) else (noise.min(), noise[:, None])
            )
            if min(widths := self._extent(channel, order).widths) <= 2 * least:
                values = np.where(np.less_equal(widths, 2 * least), values.mean(axis=0), values)
            if np.count_nonzero(faint := np.abs(values) <= floors):
                values = np.where(faint, 0.0, values)
        if order <= 2 and track is not None and track.is_seamless:
            within = track.times[0] <= self.times[0] and self.times[-1] <= track.times[-1]
            if within or track.loop:
                return Signal(values, self._joins[:0])
        return self._with_breaks(values, noise)

    def _with_breaks(self, values: Array, noise: Array | float) -> Signal:
        """The signal, with a break at each key where it changes by more than drift and noise."""
        if not len(self._joins):
            return Signal(values, self._joins)
        joins, steps, spans = self._joins, lengths(np.diff(values, axis=0)), np.diff(self.times)
        # The two samples at a join are a moment apart, in which even a smooth signal moves on.
        slopes = ratio(steps, spans)
        drift = 4 * spans[joins] * np.maximum(slopes[joins - 1], slopes[joins + 1])
        noises = np.broadcast_to(noise, len(values))
        scale = min(np.ptp(values, axis=0).max(), 2 * display_peak(lengths(values)))
        floor = drift + noises[joins] + noises[joins + 1] + TOLERANCE * scale
        return Signal(values, joins[steps[joins] > floor])


class _Extent(NamedTuple):
    """How far the components of a derivative reach over all the samples."""

    largest: float  # of any of them, whatever its sign
    widths: list[float]  # from the lowest of each to its highest


class _Resampler(Sampler):
    """Samples the tracks that have no timing in a way that gains from earlier traces."""

    def __init__(self, times: Array, order: int, jet_of: Callable[[Track], Jet]) -> None:
        super().__init__(times, order)
        self._jet_of = jet_of

    def _keyed(self, obj: EvaluatedObject, channel: Channel) -> Jet:
        track = obj.authored.track(channel)
        return self._jet_of(track) if track and not obj.warp else super()._keyed(obj, channel)


def _key_intervals(obj: EvaluatedObject, times: Array) -> Array | float:
    """For each sample, the shortest interval between keys whose rounding it can feel."""
    shortest, with_cuts = np.inf, []
    for each in obj.lineage:
        for channel, track in each.authored.tracks.items():
            if track.shortest_duration >= _CUT:
                shortest = min(shortest, track.shortest_duration)
                continue
            # One cut must not pass off the rates of all the rest as its own noise.
            key_times = each.key_jet(times, 0, "right", channel)[0]
            pieces = track.knots.locate(key_times, "right", inner_ends=True)[0]
            with_cuts.append(track.durations.take(pieces - 1, mode="clip"))
    return np.min(with_cuts, axis=0, initial=shortest) if with_cuts else shortest


def _decimated_times(
    obj: EvaluatedObject,
    span: tuple[float, float],
    samples: int,
    order: int,
    channel: Channel | None,
) -> Array:
    """Even times, and those at which a peak would slip between them."""
    found = [np.linspace(*span, samples)]
    for carrier in obj.lineage:
        for each in (channel,) if channel else POSE_CHANNELS:
            if len(carrier.authored.track(each) or ()) > samples // 3:
                found += [peak_times(carrier, each, span, k + 1) for k in range(order)]
    return np.unique(np.concatenate(found))


@lru_cache(8)
def _times_by_interval(packed_knots: bytes, samples: int) -> tuple[FixedTimes, Indices]:
    """Times within each interval, and the last sample of each interval but the last.

    They are kept, as a drag asks for the same ones at each step.
    """
    spans = np.diff(knots := np.frombuffer(packed_knots))
    # Half of the samples go by length; the rest go evenly, so that brief intervals keep a shape.
    shares = (spans / spans.sum() + 1 / len(spans)) / 2
    counts = np.clip((shares * samples).astype(np.intp), 3, max(_MOST_PER_INTERVAL, samples // 4))
    interval, places = group_ranks(counts)
    fractions, joins = places / (counts - 1)[interval], np.cumsum(counts)[:-1] - 1
    inset = np.clip(8 * EPSILON * np.abs(knots).max() / spans, _INSET, 0.25)[interval]
    times = knots[interval] + spans[interval] * np.clip(fractions, inset, 1 - inset)
    return FixedTimes(times), joins
