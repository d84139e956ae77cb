"""Samples of a quantity for an exported plot, with its jumps, however many keys there are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...model.analysis.decimation import extreme_rows
from ...model.analysis.trace import Signal, Trace
from ...model.arrays import Array
from ...model.curves.sampling_grids import knots_between
from ...model.evaluation.sampling import EvaluatedObject
from ...model.scene.capacity import MOST_KEYS
from ...render.quantities import Quantity

_SAMPLES = 2400  # at least two for each pixel across a plot of the usual size
_KEYS_AT_ONCE = 20_000  # which bounds the memory in use
_BREAKS_KEPT = 200  # of each batch of keys; in a crowd, the smaller ones cannot be told apart


class PlotSamples(NamedTuple):
    """A signal that is ready to draw. `jump_count` includes jumps that were thinned away."""

    times: Array
    signal: Signal
    jump_count: int


def plot_samples(
    obj: EvaluatedObject, start: float, stop: float, quantities: Sequence[Quantity]
) -> list[PlotSamples]:
    """Sample each quantity on both sides of every key, and keep what a page can show."""
    knots = knots_between(obj.world_timelines, start, stop, most=MOST_KEYS)
    knots = np.array([start, stop]) if knots is None else knots
    batches: list[list[PlotSamples]] = [[] for _ in quantities]
    for first in range(0, len(knots) - 1, _KEYS_AT_ONCE):
        # Each batch starts one key early, so that a jump at its first key lies inside it.
        batch = knots[max(first - 1, 0) : first + _KEYS_AT_ONCE + 1]
        trace = Trace(obj, batch[0], batch[-1], max(_SAMPLES, 3 * len(batch) + 3), 2)
        columns = int(_SAMPLES / 2 * (batch[-1] - batch[0]) / (stop - start)) + 1
        for parts, quantity in zip(batches, quantities, strict=True):
            parts.append(_thinned(trace.times, quantity.of(trace), columns))
    return [_joined(parts) for parts in batches]


def _thinned(times: Array, signal: Signal, columns: int) -> PlotSamples:
    """Each curve's lowest and highest sample in each column, and both sides of large jumps."""
    if len(times) <= 4 * columns:
        return PlotSamples(times, signal, len(signal.breaks))
    curves = np.vstack([signal.values.T, signal.sizes])
    extremes = extreme_rows(curves, -(-len(times) // columns))
    breaks = np.sort(signal.breaks[np.argsort(-signal.jumps, kind="stable")[:_BREAKS_KEPT]])
    kept = np.unique(np.concatenate([[0, len(times) - 1], extremes.ravel(), breaks, breaks + 1]))
    thinned = Signal(signal.values[kept], kept.searchsorted(breaks))
    return PlotSamples(times[kept], thinned, len(signal.breaks))


def _joined(parts: list[PlotSamples]) -> PlotSamples:
    """The samples of several batches of keys, one after another."""
    starts = np.cumsum([0, *(len(part.times) for part in parts[:-1])])
    breaks = [part.signal.breaks + start for part, start in zip(parts, starts, strict=True)]
    return PlotSamples(
        np.concatenate([part.times for part in parts]),
        Signal(np.vstack([part.signal.values for part in parts]), np.concatenate(breaks)),
        sum(part.jump_count for part in parts),
    )
