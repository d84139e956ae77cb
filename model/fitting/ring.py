"""Symmetric block systems in which each key is tied only to its two neighbours."""

import numpy as np

from ..arrays import Array


def solve_ring(own: Array, links: Array, totals: Array) -> Array:
    """Solve a positive definite system by cyclic reduction: linear work in log n passes.

    `own[i]` is the block of unknown i, and `links[i]` ties it to the next. The last link leads back
    to the first unknown, and is zero for an open chain. SciPy's banded solver takes longer to
    import than most fits take to finish, and does not close rings.
    """
    count, size = own.shape[:2]
    if count == 1:
        return np.asarray(np.linalg.solve(own + links + links.mT, totals), np.float64)
    # Each odd unknown is written in terms of its even neighbours, which leaves half the ring.
    pairs = count // 2
    after = np.arange(1, pairs + 1) % (count - pairs)
    arriving, leaving = links[: 2 * pairs : 2], links[1::2]
    odd = np.linalg.solve(own[1::2], np.concatenate([arriving.mT, leaving, totals[1::2]], axis=2))
    back, forth, alone = odd[..., :size], odd[..., size : 2 * size], odd[..., 2 * size :]

    own, links, totals = own[::2].copy(), links[::2].copy(), totals[::2].copy()
    own[:pairs] -= arriving @ back
    own[after] -= leaving.mT @ forth
    links[:pairs] = -arriving @ forth
    totals[:pairs] -= arriving @ alone
    totals[after] -= leaving.mT @ alone
    even = solve_ring(own, links, totals)

    solution = np.empty((count, *totals.shape[1:]))
    solution[::2], solution[1::2] = even, alone - back @ even[:pairs] - forth @ even[after]
    return solution
