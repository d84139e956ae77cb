"""The fastest rates along a grid of distances, by a forward and a backward pass."""

from math import sqrt

import numpy as np

from ..arrays import Array, dot, ratio


def fastest_squares(
    steps: Array, caps: Array, pushes: list[tuple[Array, Array]], hardest: Array
) -> Array:
    """The squared rate b at each node: at most its cap, and reachable from both neighbours.

    With a the rate's own rate, each pair (along, bend) in `pushes` keeps |along a + bend b| <= 1
    at the nodes, and `hardest` bounds |a| in each step.
    """
    squares = caps.copy()
    for _, bend in pushes:
        squares = np.minimum(squares, ratio(1, np.sqrt(dot(bend, bend)), np.inf))
    forms = np.array([[dot(a, a), dot(a, b), dot(b, b)] for a, b in pushes]).reshape(
        -1, 3, len(caps)
    )
    ahead = _swept(steps, squares, forms, hardest)
    return _swept(steps[::-1], ahead[::-1], forms[..., ::-1] * [[1], [-1], [1]], hardest[::-1])[
        ::-1
    ]


def _swept(steps: Array, caps: Array, forms: Array, hardest: Array) -> Array:
    squares, columns = caps.tolist(), forms.tolist()
    for node, (step, push) in enumerate(zip((2 * steps).tolist(), hardest.tolist(), strict=True)):
        here = squares[node]
        if squares[node + 1] <= here:
            continue
        for alongs, mixeds, bends in columns:
            along, mixed, bend = alongs[node], mixeds[node], bends[node]
            if along > 1e-200:
                room = (mixed * here) ** 2 - along * (bend * here * here - 1)
                push = min(push, (sqrt(max(room, 0.0)) - mixed * here) / along)
            # The limit must hold at the far node too, where the rate has grown by this very push.
            along, mixed, bend = alongs[node + 1], mixeds[node + 1], bends[node + 1]
            first = along + step * (2 * mixed + step * bend)
            if first > 1e-200:
                half = (mixed + step * bend) * here
                room = half * half - first * (bend * here * here - 1)
                push = min(push, (sqrt(max(room, 0.0)) - half) / first)
        squares[node + 1] = min(squares[node + 1], here + step * max(push, 0.0))
    return np.array(squares)
