"""The direction of an aim, made so that it is always defined and never jumps.

A path has no direction in a hold, and two at a corner; so has a target that is passed through.
Each such place is bridged by a quintic Hermite curve that meets the true direction and its rates.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ..arrays import (
    EPSILON,
    Array,
    Flags,
    angle_between,
    dot,
    lengths,
    midpoints,
    nearest_rows,
    runs_of,
    unit,
)
from ..curves import jets
from ..curves.jets import Jet
from ..curves.knots import Side
from ..curves.sampling_grids import refined, subdivided
from ..curves.spline import Spline, quintic_through
from . import quaternion

# Gives vectors of any length with their derivatives, at some times. Zero is no direction.
Directions = Callable[[Array, int, Side], Jet]

SMALLEST_JUMP = 1e-7  # radians; anything less is rounding
_WIDEST_CELL = np.radians(8)  # the most that the direction turns across a cell of the grid
# The time between two events is looked at in 16 parts, and a bridge reaches about 2 of them out.
_PARTS, _BRIDGE_PARTS = 16, 2
_HALVINGS = 9  # A turn that is still too wide for a cell after these counts as a jump.
_DETOUR = 2.6  # how far out a bridge's middle control point lies; it keeps the vector about 1 long


class AimDirection:
    """Unit directions through time, with a grid that is fine wherever they turn."""

    def __init__(self, raw: Directions, events: Array, up: Array) -> None:
        self._raw, coarse = raw, subdivided(events, _PARTS)
        grid = refined(coarse, partial(_turns_too_far, raw), _HALVINGS)
        # In a later lap of a loop, rounding could put the time of a corner on its wrong side.
        inset = self._inset = 8 * EPSILON * np.abs(grid).max()
        firsts, lasts = raw(grid[:-1] + inset, 0, "right")[0], raw(grid[1:] - inset, 0, "left")[0]
        undefined = ~(firsts.any(axis=1) & lasts.any(axis=1))
        broken = undefined | (angle_between(firsts, lasts) > 2 * _WIDEST_CELL)
        broken[1:] |= angle_between(lasts[:-1], firsts[1:]) > SMALLEST_JUMP
        # A loop that it depends on may turn back just as it ends. A bridge keeps to the inner side.
        broken[0] |= dot(firsts[:1], raw(grid[:1], 0, "left")[0])[0] < 0
        broken[-1] |= dot(lasts[-1:], raw(grid[-1:], 0, "right")[0])[0] < 0
        self._bridges: Spline | None = None
        self._bridged = np.ones(1, bool)  # the segments of `_bridges` that are in use
        if undefined.all():
            front = quaternion.rotate(quaternion.aligning((0, 1, 0), up), (0, 0, -1))
            self._bridges = Spline.through(events[[0, -1]], [front, front])
        elif broken.any():
            self._bridge(coarse, grid, broken, lengths(firsts) + lengths(lasts) == 0, up)
        joints = coarse if self._bridges is None else np.union1d(coarse, self._bridges.times)
        self.grid = refined(joints, partial(_turns_too_far, self.jet), _HALVINGS + 6)

    def jet(self, times: Array, order: int, side: Side, vectors: Jet | None = None) -> Jet:
        """Unit vectors with their derivatives. `vectors` are the raw ones, if they are known."""
        vectors = list(vectors or self._raw(times, order, side))
        if self._bridges is not None:
            segments = self._bridges.times.searchsorted(times, side) - 1
            on_bridge = self._bridged.take(segments, mode="clip")
            if np.count_nonzero(on_bridge):
                vectors = [part.copy() for part in vectors]
                for k, part in enumerate(vectors):
                    part[on_bridge] = self._bridges(times[on_bridge], k, side)
        # A lone instant may have no direction, though no sample of the grid has met it.
        if len(times) == 1 and np.count_nonzero(vectors[0]):  # Single numbers are quicker.
            return [part[None] for part in jets.normalised([part[0] for part in vectors])]
        if not (known := vectors[0].any(axis=1, keepdims=True)).all():
            vectors[0] = np.where(known, vectors[0], (0.0, 0.0, -1.0))
        return jets.normalised(vectors)

    def _bridge(self, coarse: Array, grid: Array, broken: Flags, held: Flags, up: Array) -> None:
        """Lay bridges over the `broken` cells of the fine grid, from nodes of the coarse one."""
        cells = np.zeros(len(coarse) - 1, bool)
        cells[coarse.searchsorted(grid[:-1][broken], "right") - 1] = True
        # A jump was marked on the cell after it, so a bridge reaches further back than on.
        cells = np.convolve(cells, np.ones(2 * _BRIDGE_PARTS))[_BRIDGE_PARTS:][: len(cells)] > 0
        ends = coarse[np.flatnonzero(np.diff(cells, prepend=~cells[0], append=~cells[-1]))]
        # Through a long hold it stands still, or turns from rest to rest.
        rests = grid[runs_of(held).ravel()]
        times = np.union1d(ends, rests)
        values, *rates = self._from_either_side(times)
        values, resting = _filled(values), np.isin(times, rests)[:, None]
        velocities, accelerations = (np.where(resting, 0.0, part) for part in rates)
        self._bridged = cells[coarse.searchsorted(midpoints(times)) - 1]
        bridges = quintic_through(times, values, velocities, accelerations)
        self._bridges = replace(bridges, inner=_detours(values, up))

    def _from_either_side(self, times: Array) -> Jet:
        """The unit direction's jet from whichever side has one, or else zeros."""
        left = self._raw((times - self._inset).clip(times[0]), 2, "left")
        right = self._raw((times + self._inset).clip(None, times[-1]), 2, "right")
        onward = lengths(right[0])[:, None] > 0
        onward[-1] &= dot(left[0], right[0])[-1] >= 0
        jet = np.where(onward, right, left)
        known = jet[0].any(axis=1)
        jet[:, known], jet[:, ~known] = jets.normalised(list(jet[:, known])), 0.0
        return list(jet)


def _turns_too_far(directions: Directions, starts: Array, ends: Array) -> Flags:
    first, last = directions(starts, 0, "right")[0], directions(ends, 0, "left")[0]
    return angle_between(first, last) > _WIDEST_CELL


def _filled(values: Array) -> Array:
    """Each zero takes the nearest direction that there is."""
    known = np.flatnonzero(values.any(axis=1))
    if not len(known):
        return np.tile((0.0, 0.0, -1.0), (len(values), 1))
    return values[known[nearest_rows(known, np.arange(len(values)))]]


def _detours(values: Array, up: Array) -> Array:
    """Control points for bridges that turn over 120°, which would else pass close to zero."""
    ways = values[:-1] + values[1:]
    level = np.cross(up, values[:-1])
    level = np.where(lengths(level)[:, None] > 1e-3, level, np.cross(np.roll(up, 1), values[:-1]))
    ways = unit(np.where(lengths(ways)[:, None] > 1e-3, ways, level))
    inner = np.where(dot(values[:-1], values[1:])[:, None] < -0.5, _DETOUR * ways, np.nan)
    return np.vstack([inner, np.full(3, np.nan)])[:, None]
