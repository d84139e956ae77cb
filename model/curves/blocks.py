"""Working through many rows a block at a time, so that the temporaries stay in the cache."""

from collections.abc import Callable, Iterator
from contextvars import copy_context

import numpy as np

from ..arrays import Array
from .jets import Jet

BLOCK = 8192  # rows, whose temporaries fit in a processor's second-level cache
_FEW_ROWS = 200  # For fewer, the number of calls counts for more than the order in memory.
_WORTH_SHARING = 16 * BLOCK  # Fewer times do not repay the start of a thread.

Sampler = Callable[[Array], Array]  # a row for each of a flat array of times


def blocks(count: int) -> Iterator[slice]:
    """Slices that cover so many rows, a block at a time."""
    return (slice(first, first + BLOCK) for first in range(0, count, BLOCK))


def in_blocks(function: Sampler, times: Array) -> Array:
    """Sample a function a block at a time. The result has the shape of `times`, plus one axis."""
    flat = times.reshape(-1)
    first = function(flat[:BLOCK])
    rows = np.empty((len(flat), first.shape[1]))
    copy_columns(first, rows[:BLOCK])
    _fill(function, flat[BLOCK:], rows[BLOCK:], BLOCK)
    return rows.reshape(*times.shape, rows.shape[1])


def jet_in_blocks(function: Callable[[Array], Jet], times: Array) -> Jet:
    """Like `in_blocks`, for a function that gives several arrays, at a flat array of times."""
    first = function(times[:BLOCK])
    if len(times) <= BLOCK:
        return first
    jet = [np.empty((len(times), part.shape[1]), order="F") for part in first]
    for block in blocks(len(times)):
        for whole, part in zip(jet, function(times[block]) if block.start else first, strict=True):
            whole[block] = part
    return jet


def _in_halves(function: Sampler, times: Array) -> Array:
    """Like `in_blocks`, with a second thread for very many times.

    numpy lets go of the interpreter only within each call, so a third thread would mostly wait,
    and so would a second among the many small calls that play a short curve.
    """
    if times.size < _WORTH_SHARING:
        return in_blocks(function, times)
    from concurrent.futures import ThreadPoolExecutor  # Slow to import.

    flat, half = times.reshape(-1), times.size // 2
    # One time goes first, so that the two threads do not both compile the curve.
    rows = np.empty((len(flat), function(flat[:1]).shape[1]))
    with ThreadPoolExecutor(1) as helper:
        late = helper.submit(
            copy_context().run, _fill, function, flat[half:], rows[half:], 2 * BLOCK
        )
        _fill(function, flat[:half], rows[:half], 2 * BLOCK)
        late.result()
    return rows.reshape(*times.shape, rows.shape[1])


def in_grouped_blocks(function: Sampler, times: Array) -> Array:
    """Like `in_blocks`, for a curve that is too long for the cache.

    Scattered times are first grouped by a bucket sort, so that each block reads one stretch of the
    curve.
    """
    flat = times.reshape(-1)
    if len(flat) <= BLOCK or (np.diff(flat[:64]) >= 0).all():
        return _in_halves(function, times)
    order = ((flat - flat.min()) / np.ptp(flat) * 255).astype(np.uint8).argsort(kind="stable")
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return _in_halves(function, flat.take(order)).take(places.reshape(times.shape), axis=0)


def _fill(function: Sampler, times: Array, rows: Array, size: int) -> None:
    for start in range(0, len(times), size):
        copy_columns(function(times[start : start + size]), rows[start : start + size])


def copy_columns(block: Array, rows: Array) -> None:
    """Copy a block column by column, which is how it lies in memory."""
    if len(block) < _FEW_ROWS:
        rows[:] = block
        return
    for column, entries in enumerate(block.T):
        rows[:, column] = entries
