"""A transform in time, replaced by quintic Hermite pieces that cost the same at any depth.

Planning an aim samples its ancestors at times of its own choosing. In a long chain of aims that
would cost the square of the chain's length, so those plans sample this instead. What plays is
always sampled exactly.
"""

from collections.abc import Callable

import numpy as np

from ..arrays import Array, Flags
from ..curves.jets import Jet
from ..curves.knots import Side
from ..curves.sampling_grids import refined
from ..curves.segments import quintics
from .transform import Transform

# The error allowed, as a share of each component's size. It is small enough that switching between
# this and the exact motion is never listed as a jump in acceleration.
_TOLERANCE = 1e-10
_MOST_HALVINGS = 6
_WIDTHS = (9, 3, 4, 3)  # the matrix, the origin, the rotation and the signs


class ApproximateTransform:
    """Approximates the function `exact` from the first time of `grid` to the last.

    The grid must include every time at which a rate jumps. Outside it, the transform keeps its end
    value, or repeats if `loop` is set.
    """

    def __init__(
        self, exact: Callable[[Array, int, Side], Transform], grid: Array, loop: bool
    ) -> None:
        def ends(starts: Array, stops: Array) -> Array:
            """The exact values at both ends, indexed by piece, end, derivative and component."""
            both = [_flat(exact(starts, 2, "right")), _flat(exact(stops, 2, "left"))]
            return np.array(both).transpose(2, 0, 1, 3)

        def too_coarse(starts: Array, stops: Array) -> Flags:
            middles, steps = _flat(exact((starts + stops) / 2, 0, "right"))[0], stops - starts
            first, last = ends(starts, stops).transpose(1, 2, 0, 3)
            slopes = 5 / 32 * (first[1] - last[1]) + steps[:, None] / 64 * (first[2] + last[2])
            errors = (first[0] + last[0]) / 2 + steps[:, None] * slopes - middles
            return (np.abs(errors) > _TOLERANCE * (1 + np.abs(middles).max(axis=0))).any(axis=1)

        grid = refined(grid, too_coarse, _MOST_HALVINGS)
        self._curve = quintics(grid, ends(grid[:-1], grid[1:]), loop)

    def at(self, times: Array, order: int, side: Side) -> Transform:
        """The transform at some times, with derivatives."""
        located = self._curve.knots.locate(times, side, inner_ends=True)
        rows = (self._curve.evaluate(*located, k) for k in range(order + 1))
        parts = (np.split(each, np.cumsum(_WIDTHS[:-1]), axis=1) for each in rows)
        matrices, origins, rotations, signs = map(list, zip(*parts, strict=True))
        matrices = [each.reshape(-1, 3, 3) for each in matrices]
        return Transform(matrices, origins, rotations, np.copysign(1.0, signs[0]))


def _flat(transform: Transform) -> Jet:
    """All of a transform's numbers side by side, for each order of derivative."""
    parts = zip(transform.matrices, transform.origins, transform.rotations, strict=True)
    return [
        np.hstack(
            [
                matrix.reshape(-1, 9),
                origin,
                rotation,
                transform.signs * np.full(origin.shape, order == 0),
            ]
        )
        for order, (matrix, origin, rotation) in enumerate(parts)
    ]
