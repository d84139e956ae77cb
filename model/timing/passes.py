"""The fastest rates along a grid of distances, by a forward and a backward pass."""

from math import sqrt

import numpy as np

from ..arrays import Array, dot, lengths, ratio
from ..curves.blocks import blocks


def fastest_squares(
    steps: Array, caps: Array, pushes: list[tuple[Array, Array]], hardest: Array
) -> Array:
    """The squared rate b at each node: at most its cap, and reachable from both neighbours.

    With a the rate's own rate, each pair (along, bend) in `pushes` keeps |along a + bend b| <= 1
    at the nodes, and `hardest` bounds |a| in each step.
    """
    squares = caps.copy()
    for _, bend in pushes:
        squares = np.minimum(squares, ratio(1, lengths(bend), np.inf))
    forms = np.array([[dot(a, a), dot(a, b), dot(b, b)] for a, b in pushes]).reshape(
        -1, 3, len(caps)
    )
    _sweep(steps, squares, forms, hardest)
    forms[:, 1] *= -1
    _sweep(steps[::-1], squares[::-1], forms[..., ::-1], hardest[::-1])
    return squares


def _sweep(steps: Array, squares: Array, forms: Array, hardest: Array) -> None:
    """Lowers each square to what can be reached from the one before it."""
    for cells in blocks(len(steps)):
        nodes = slice(cells.start, cells.stop + 1)
        gains = _gains(2 * steps[cells], forms[..., nodes])
        _walk(squares[nodes], gains, 2 * steps[cells] * hardest[cells])


def _gains(steps: Array, forms: Array) -> Array:
    """By bound, then (p, q, r), then step: from b, a step gains at most sqrt(p b² + q) + r b."""
    near, (along, mixed, bend) = forms[..., :-1], forms[..., 1:].swapaxes(0, 1)
    # The limit must hold at the far node too, where the rate has grown by this very push.
    far = np.stack([along + steps * (2 * mixed + steps * bend), mixed + steps * bend, bend], axis=1)
    along, mixed, bend = np.concatenate([near, far]).swapaxes(0, 1)
    binding = along > 1e-200
    reach = ratio(steps, along * binding)
    p, q = (mixed * reach) ** 2 - bend * reach * steps, np.where(binding, reach * steps, np.inf)
    return np.stack([p, q, -mixed * reach], axis=1)


def _walk(squares: Array, gains: Array, most: Array) -> None:
    """Each step hangs on the last, so only those that fall short of a cap are taken one by one."""
    before, (p, q, r) = squares[:-1], gains.swapaxes(0, 1)
    at_caps = (np.sqrt(np.maximum(p * before * before + q, 0)) + r * before).min(0, initial=np.inf)
    short = np.flatnonzero(before + np.minimum(at_caps, most).clip(0) < squares[1:])
    if not len(short):
        return
    # Views give Python's floats without a list of all that are never read.
    bounds = [[np.ascontiguousarray(each).data for each in bound] for bound in gains]
    levels, mosts, node, end = squares.tolist(), most.tolist(), 0, len(most)
    for start in short.tolist():
        if start < node:
            continue
        node, here = start, levels[start]
        while node < end:
            gain = mosts[node]
            for ps, qs, rs in bounds:
                room = ps[node] * here * here + qs[node]
                allowed = (sqrt(room) if room > 0 else 0.0) + rs[node] * here
                if allowed < gain:
                    gain = allowed
            node += 1
            if gain > 0:
                here += gain
            if here >= levels[node]:
                break
            levels[node] = here
    squares[:] = levels
