"""The one measure of change: how two scenes differ as they play, in the world.

Time is cut into cells at the keys of everything that moves an object, in both scenes, so that the
difference is smooth within each cell. Gauss-Lobatto quadrature over the cells gives the RMS. The
largest difference is found by branch and bound: a cell is split for as long as its samples bend
enough to hide a higher peak, or the object turns quickly within it.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import EPSILON, Array, Flags, dot, lengths, numbers
from ..curves.blocks import BLOCK, in_blocks
from ..curves.sampling_grids import Timeline, knots_between, subdivided
from ..evaluation.sampling import Sampler
from ..evaluation.scene import Scene
from ..rotation import quaternion
from ..runtime.jobs import stop_if_cancelled
from ..scene.objects import CHANNELS, Channel, TrackId
from .changes import changed_channels

# The five-point Gauss-Lobatto rule, from 0 to 1. It includes both ends of a cell.
_NODES = (1 + np.sqrt(3 / 7) * np.array([-np.sqrt(7 / 3), -1, 0, 1, np.sqrt(7 / 3)])) / 2
_WEIGHTS = np.array([9, 49, 64, 49, 9]) / 180
# Few keys get up to this many cells between each two, while that makes no more than so many cells.
_MOST_PARTS, _ENOUGH_CELLS = 12, 600
# The largest difference is sought until no cell could top it by this share.
_PRECISION = 0.002
# Each round cuts the most promising cells in four. Ten rounds resolve a millionth of a cell.
_ROUNDS, _MOST_SPLIT = 10, 2048
# The cosine of half of 0.3 rad. A turn wider than that between two samples may hide anything.
_WIDE_TURN = np.cos(0.15)
# The laps of a loop are cut at their keys until there are this many; later laps are sampled evenly.
_MOST_LAPPED_KEYS = 100_000
# Metres, radians or plain factors. Anything less is the rounding of two ways to the same motion.
_ROUNDING = 1e-12

# For some times: each channel's difference, and the object's quaternions in both scenes if posed.
_Samples = tuple[Array, list[Array]]
_Comparison = Callable[[Array], _Samples]
TimeMap = Callable[[Array], Array]


@dataclass(frozen=True)
class Difference:
    """How far one channel of one object differs in the world.

    Positions are in metres, and rotations and fields of view in radians. A scale or a colour
    differs by as much as its most changed component does.
    """

    name: str
    channel: Channel
    largest: float
    time: float  # when the difference is largest
    rms: float


def differences(
    before: Scene,
    after: Scene,
    names: Iterable[str] | None = None,
    *,
    channels: Collection[Channel] = CHANNELS,
    times: ArrayLike | Mapping[TrackId, Array] | None = None,
    span: tuple[float, float] | None = None,
    skipped: Callable[[str, Array], Flags] | None = None,
    retimed: TimeMap = lambda times: times,
) -> list[Difference]:
    """Every channel that plays differently, of the named objects or of all that both scenes have.

    The scenes are compared over `span`, or for as long as either lasts. With `times`, they are
    compared at those times alone: one array for everything, or one for each channel to compare.
    `skipped(name, times)` marks moments that do not count over a span, such as the instant by
    which a file's rounded times miss a jump. `retimed` gives the times at which to look at
    `after`, so that a path can be compared apart from its timing.
    """
    start, stop = span or (min(before.start, after.start), max(before.stop, after.stop))
    changed, found = changed_channels(before, after), list[Difference]()
    for name in [each.name for each in before] if names is None else dict.fromkeys(names):
        wanted = [each for each in CHANNELS if each in channels and each in changed.get(name, ())]
        compare = partial(_compared, before, after, retimed, name)
        if isinstance(times, Mapping):
            for which in (TrackId(name, each) for each in wanted if (name, each) in times):
                found += _at_times(compare, name, [which.channel], times[which])
        elif wanted and (times is not None or stop <= start):
            moments = numbers(start if times is None else times, "times").reshape(-1)
            found += _at_times(compare, name, wanted, moments)
        elif wanted:
            lines = before.played(name).world_timelines + after.played(name).world_timelines
            knots = _knots(lines, start, stop)
            figures = _over_time(partial(compare, wanted, skipped=skipped), knots)
            found += [Difference(name, c, *row) for c, row in zip(wanted, figures, strict=True)]
    return [each for each in found if each.largest > _ROUNDING]


def path_difference(before: Scene, after: Scene, name: str) -> float:
    """An upper bound on how far a new timing moves an object's path in the world.

    Places are paired by the times of the keys, or by an even stretch of time if that is closer.
    """
    old, new = before.played(name), after.played(name)
    if not (any(old.authored.pivot) or old.carried):
        return 0.0  # Timing leaves the keys alone, and nothing else has a say.

    def apart(retimed: TimeMap) -> float:
        # The very end is left out, since a loop starts again there.
        span = old.span[0], old.span[1] - 1e-6 * np.ptp(old.span)
        found = differences(
            before, after, [name], channels=["position"], span=span, retimed=retimed
        )
        return found[0].largest if found else 0.0

    return min(
        apart(lambda times: new.scene_times(old.key_jet(times, 0, "right")[0])),
        apart(lambda times: np.interp(times, old.span, new.span)),
        apart(lambda times: np.interp(times, old.span, new.span[::-1])),
    )


def worst_by_channel(found: Iterable[Difference]) -> dict[Channel, Difference]:
    """The largest difference in each channel, whichever object has it."""
    worst = {each.channel: each for each in sorted(found, key=lambda each: each.largest)}
    return {channel: worst[channel] for channel in CHANNELS if channel in worst}


def _compared(
    before: Scene,
    after: Scene,
    retimed: TimeMap,
    name: str,
    channels: Sequence[Channel],
    times: Array,
    skipped: Callable[[str, Array], Flags] | None = None,
) -> _Samples:
    stop_if_cancelled()
    both = (before, times), (after, retimed(times))
    posed = "position" in channels or "rotation" in channels
    poses = [scene.pose(name, moments) for scene, moments in both if posed]

    def apart(channel: Channel) -> Array:
        if channel == "position":
            return lengths(poses[0][0] - poses[1][0])
        if channel == "rotation":
            return quaternion.angle_between(poses[0][1], poses[1][1])
        old, new = (_values(scene, name, channel, moments) for scene, moments in both)
        return np.abs(new - old).max(axis=1)

    sizes = np.array([apart(each) for each in channels])
    if skipped:
        sizes[:, skipped(name, times)] = 0
    return sizes, [q for _, q in poses]


def _values(scene: Scene, name: str, channel: Channel, times: Array) -> Array:
    """A channel other than the pose. In the world, a scale is the signed length of each axis."""
    if channel != "scale" or scene[name].parent is None:
        return scene.played(name).jet(channel, times, 0, "right")[0]
    transform = Sampler(times, 0).transform(scene.played(name))
    return lengths(transform.matrix.mT) * transform.signs


def _at_times(
    compare: Callable[[Sequence[Channel], Array], _Samples],
    name: str,
    channels: Sequence[Channel],
    times: Array,
) -> list[Difference]:
    if not len(times):
        return []
    sizes = in_blocks(lambda block: compare(channels, block)[0].T, times).T
    return [
        Difference(name, channel, float(row.max()), float(times[row.argmax()]), float(rms))
        for channel, row, rms in zip(channels, sizes, np.sqrt((sizes**2).mean(axis=1)), strict=True)
    ]


def _knots(timelines: list[Timeline], start: float, stop: float) -> Array:
    """The times that bound the first cells."""
    found = [np.array([start, stop])]
    for times, loop in timelines:
        if loop:
            laps = 2 + _MOST_LAPPED_KEYS // len(times)
            until = min(stop, start + laps * (times[-1] - times[0]))
            lapped = knots_between([(times, loop)], start, until, (laps + 2) * len(times))
            times = times if lapped is None else lapped
        found.append(times.clip(start, stop))
    knots = np.unique(np.concatenate(found))
    parts = int(np.clip(_ENOUGH_CELLS // len(knots), 1, _MOST_PARTS))
    # A long stretch without keys still deserves its share of the samples.
    return np.union1d(subdivided(knots, parts), np.linspace(start, stop, 8 * _MOST_PARTS))


def _over_time(compare: _Comparison, knots: Array) -> list[list[float]]:
    """For each channel: the largest difference, its time, and the RMS."""
    # Samples keep this far inside their cells, or rounding could put them beyond a jump.
    inset = 1e-10 + 8 * EPSILON * np.abs(knots).max()
    starts, ends = knots[:-1], knots[1:]
    roomy = ends - starts > 2 * inset
    starts, ends = (starts[roomy] + inset, ends[roomy] - inset) if roomy.any() else (starts, ends)
    # A step at the last key shows only from then on.
    starts, ends = (np.append(each, knots[-1] + inset) for each in (starts, ends))
    duration, peaks, peak_times, squares = (ends - starts).sum(), [], [], []
    for remaining in reversed(range(_ROUNDS)):
        size = BLOCK // len(_NODES)
        parts = [
            _cells(compare, starts[first : first + size], ends[first : first + size])
            for first in range(0, len(starts), size)
        ]
        tops, moments, bounds, integrals = np.concatenate(parts, axis=2)
        peaks.append(tops.max(axis=1))
        peak_times.append(moments[np.arange(len(tops)), tops.argmax(axis=1)])
        bar = np.max(peaks, axis=0) * (1 + _PRECISION) + _ROUNDING
        promise = (bounds / bar[:, None]).max(axis=0)
        split = np.flatnonzero(promise > 1) if remaining else np.empty(0, np.intp)
        split = split[np.argsort(-promise[split])[:_MOST_SPLIT]]
        squares.append(np.delete(integrals, split, axis=1).sum(axis=1))
        if not len(split):
            break
        edges = np.linspace(starts[split], ends[split], 5, axis=1)
        starts, ends = edges[:, :-1].ravel(), edges[:, 1:].ravel()
    when = np.take_along_axis(np.array(peak_times), np.argmax(peaks, axis=0)[None], axis=0)[0]
    rms = np.sqrt(np.sum(squares, axis=0) / duration)
    return np.column_stack([np.max(peaks, axis=0), when.clip(knots[0], knots[-1]), rms]).tolist()


def _cells(compare: _Comparison, starts: Array, ends: Array) -> Array:
    """By channel and cell: the top sample, its time, what a peak could reach, and the integral."""
    times = starts + _NODES[:, None] * (ends - starts)
    sizes, rotations = compare(times.ravel())
    sizes = sizes.reshape(-1, *times.shape)
    # A parabola tops its samples by under half of how far one lies off its neighbours' chord.
    shares = ((_NODES[1:-1] - _NODES[:-2]) / (_NODES[2:] - _NODES[:-2]))[:, None]
    bends = np.abs(sizes[:, :-2] * (1 - shares) + sizes[:, 2:] * shares - sizes[:, 1:-1])
    tops = sizes.max(axis=1)
    bounds = tops + bends.max(axis=1)
    for q in (each.reshape(*times.shape, 4) for each in rotations):
        bounds[:, (np.abs(dot(q[:-1], q[1:])) < _WIDE_TURN).any(axis=0)] = np.inf
    moments = starts + _NODES[sizes.argmax(axis=1)] * (ends - starts)
    return np.array([tops, moments, bounds, _WEIGHTS @ sizes**2 * (ends - starts)])
