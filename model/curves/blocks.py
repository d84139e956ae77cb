"""Working through many rows a block at a time, so that the temporaries stay in the cache."""

from collections import deque
from collections.abc import Callable, Hashable, Iterator
from contextvars import ContextVar, copy_context
from itertools import islice
from typing import Any

import numpy as np

from ..arrays import Array
from .jets import Jet

BLOCK = 8192  # rows, whose temporaries fit in a processor's second-level cache
_FEW_ROWS = 200  # For fewer, the number of calls counts for more than the order in memory.
_WORTH_SHARING = 16 * BLOCK  # Fewer times do not repay the start of a thread.
# The rows of a block that two threads share. With longer calls they wait less for the interpreter.
# At a power of two, the rows of an array would compete for the same lines of the cache.
_SHARED = 50_000
_WORKING_MEMORY = 30_000_000  # bytes. glibc takes no note of an allocation of over 32 MiB.
_LARGEST_PRODUCT = 2**17  # multiplications. OpenBLAS starts to use threads at twice as many.
_block_size = ContextVar("block size", default=BLOCK)  # so that a shared block is not cut again
_memo = ContextVar[dict[Hashable, Any] | None]("memo", default=None)

Sampler = Callable[[Array], Array]  # a row for each of a flat array of times


def blocks(count: int) -> Iterator[slice]:
    """Slices that cover so many rows, a block at a time."""
    _keep_working_memory(count)
    return (slice(first, first + BLOCK) for first in range(0, count, BLOCK))


def in_blocks(function: Sampler, times: Array) -> Array:
    """Sample a function a block at a time. The result has the shape of `times`, plus one axis."""
    flat = times.reshape(-1)
    first = function(flat[:BLOCK])
    rows = np.empty((len(flat), first.shape[1]))
    copy_columns(first, rows[:BLOCK])
    for block in islice(blocks(len(flat)), 1, None):
        copy_columns(function(flat[block]), rows[block])
    return rows.reshape(*times.shape, rows.shape[1])


def jet_in_blocks(function: Callable[[Array], Jet], times: Array) -> Jet:
    """Like `in_blocks`, for a function that gives several arrays, at a flat array of times."""
    if len(times) <= _block_size.get():
        return function(times)
    first = function(times[:BLOCK])
    jet = [np.empty((len(times), part.shape[1]), order="F") for part in first]
    for block in blocks(len(times)):
        for whole, part in zip(jet, function(times[block]) if block.start else first, strict=True):
            whole[block] = part
    return jet


def sample_curves(function: Callable[[Array], list[Array]], times: Array, keys: int) -> list[Array]:
    """Like `in_blocks`, in the quickest way for some curves of so many keys.

    If they are too long for the cache, scattered times are first grouped by a bucket sort, so that
    each block reads one stretch of them.
    """
    flat = times.reshape(-1)
    # One time goes first, so that two threads do not both compile the curves.
    tables = [np.empty((len(flat), each.shape[1])) for each in function(flat[:1])]

    def fill(wholes: list[Array], block: slice, moments: Array) -> None:
        for whole, part in zip(wholes, function(moments), strict=True):
            copy_columns(part, whole[block])

    if keys <= BLOCK or (np.diff(flat[:64]) >= 0).all():
        for_each_block(lambda block: fill(tables, block, flat[block]), len(flat))
        return [each.reshape(*times.shape, -1) for each in tables]
    first = flat.min()
    buckets = ((flat - first) * (255 / (flat.max() - first + 1e-300))).astype(np.uint8)
    order, places = buckets.argsort(kind="stable"), np.empty(len(flat), np.intp)
    grouped = list(map(np.empty_like, tables))

    def fill_grouped(block: slice) -> None:
        places[order[block]] = np.arange(block.start, block.stop)
        fill(grouped, block, flat.take(order[block]))

    def put_in_order(block: slice) -> None:
        for source, table in zip(grouped, tables, strict=True):
            source.take(places[block], 0, table[block], "clip")

    for_each_block(fill_grouped, len(flat))
    for_each_block(put_in_order, len(flat))
    return [each.reshape(*times.shape, -1) for each in tables]


def for_each_block(work: Callable[[slice], object], count: int) -> None:
    """Work on so many rows a block at a time, with a second thread if they are very many.

    numpy lets go of the interpreter only within each call, so a third thread would mostly wait.
    """
    _keep_working_memory(count)
    size = BLOCK if count < _WORTH_SHARING else _SHARED
    waiting = deque(slice(start, min(start + size, count)) for start in range(0, count, size))
    if count < _WORTH_SHARING:
        _work_through(work, waiting.popleft, size)
        return
    from concurrent.futures import ThreadPoolExecutor  # Slow to import.

    # They work from the two ends until they meet, as one core may be slower than the other.
    with ThreadPoolExecutor(1) as helper:
        late = helper.submit(copy_context().run, _work_through, work, waiting.pop, size)
        try:
            _work_through(work, waiting.popleft, size)
        finally:
            waiting.clear()
        late.result()


def _work_through(work: Callable[[slice], object], take: Callable[[], slice], size: int) -> None:
    """Work on the blocks that `take` gives, until it has none left."""
    _keep_working_memory(size)
    size_token, memo_token = _block_size.set(size), _memo.set({})
    try:
        while True:
            try:
                block = take()
            except IndexError:
                return
            work(block)
    finally:
        _block_size.reset(size_token)
        _memo.reset(memo_token)


def block_memo() -> dict[Hashable, Any] | None:
    """Within `for_each_block`, where one curve leaves work that the next may need too."""
    return _memo.get()


def _keep_working_memory(rows: int) -> None:
    """Have the allocator keep the temporaries of one block for the next, in this thread.

    glibc gives free memory back to the kernel once it has twice as much as the largest allocation
    that it has freed so far (see mallopt(3)). In a new process, each block would then fault all its
    pages in again, which takes twice as long as the work. This array is never touched.
    """
    if rows > 2 * BLOCK:
        np.empty(_WORKING_MEMORY, np.uint8)


def widest_product(matrix: Array) -> int:
    """The most columns that a small matrix can multiply on one thread."""
    return _LARGEST_PRODUCT // matrix.size


def wide_product(matrix: Array, columns: Array) -> Array:
    """A small matrix times very many columns, as a stack of products that each stay on one thread.

    BLAS would share one large product among threads of its own, which then spin and hold the cores.
    """
    width = widest_product(matrix)
    if not (stacked := columns.shape[1] // width * width):
        return matrix @ columns
    out = np.empty((len(matrix), columns.shape[1]))
    stacks = [x[:, :stacked].reshape(len(x), -1, width).swapaxes(0, 1) for x in (columns, out)]
    np.matmul(matrix, *stacks)
    np.matmul(matrix, columns[:, stacked:], out[:, stacked:])
    return out


def copy_columns(block: Array, rows: Array) -> None:
    """Copy a block column by column, which is how it lies in memory."""
    if len(block) < _FEW_ROWS:
        rows[:] = block
        return
    for column, entries in enumerate(block.T):
        rows[:, column] = entries
