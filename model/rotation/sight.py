"""A line of sight that is always defined, and never jumps.

A path has no direction in a hold, and two at a corner; so has a target that is passed through.
Each such place is bridged by a short curve that meets the true direction and its rates.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..arrays import EPSILON, Array, Flags, angle_between, dot, lengths, unit
from ..curves import jets
from ..curves.jets import Jet
from ..curves.knots import Side
from ..curves.sampling_grids import refined, subdivided
from ..curves.spline import Spline
from . import quaternion

# Vectors of any length with their rates, at some times. Zero is no direction.
Directions = Callable[[Array, int, Side], Jet]

WIDEST_CELL = np.radians(8)
SMALLEST_JUMP = 1e-7  # radians; anything less is rounding
_PARTS, _BRIDGE_PARTS = 16, 2
_ROUNDS = 9


class Sight:
    """Unit directions through time, with a grid that is fine wherever they turn."""

    def __init__(self, raw: Directions, events: Array, up: Array) -> None:
        self._raw = raw
        coarse = subdivided(events, _PARTS)
        grid = refined(coarse, self._sweeps(raw), _ROUNDS)
        # In a later lap of a loop, rounding could put the time of a corner on its wrong side.
        inset = self._inset = 8 * EPSILON * np.abs(grid).max()
        firsts, lasts = raw(grid[:-1] + inset, 0, "right")[0], raw(grid[1:] - inset, 0, "left")[0]
        blind = ~(firsts.any(axis=1) & lasts.any(axis=1))
        lost = blind | (angle_between(firsts, lasts) > 2 * WIDEST_CELL)
        lost[1:] |= angle_between(lasts[:-1], firsts[1:]) > SMALLEST_JUMP
        self._bridges: Spline | None = None
        if blind.all():
            idle = quaternion.rotate(quaternion.aligning((0, 1, 0), up), (0, 0, -1))
            self._bridges, self._bridged = (
                Spline.through(events[[0, -1]], [idle, idle]),
                np.ones(1, bool),
            )
        elif lost.any():
            self._build(coarse, grid, lost, lengths(firsts) + lengths(lasts) == 0, up)
        joints = coarse if self._bridges is None else np.union1d(coarse, self._bridges.times)
        self.grid = refined(joints, self._sweeps(self.jet), _ROUNDS + 6)

    @staticmethod
    def _sweeps(directions: Directions) -> Callable[[Array, Array], Flags]:
        def too_wide(starts: Array, ends: Array) -> Flags:
            first, last = directions(starts, 0, "right")[0], directions(ends, 0, "left")[0]
            return angle_between(first, last) > WIDEST_CELL

        return too_wide

    def jet(self, times: Array, order: int, side: Side, vectors: Jet | None = None) -> Jet:
        """Unit vectors. `vectors` are the raw directions at these times, if they are known."""
        vectors = list(vectors or self._raw(times, order, side))
        if self._bridges is not None:
            segments = np.clip(
                self._bridges.times.searchsorted(times, side) - 1, 0, len(self._bridged) - 1
            )
            on_bridge = self._bridged[segments]
            vectors = [part.copy() for part in vectors]
            for k, part in enumerate(vectors):
                part[on_bridge] = self._bridges(times[on_bridge], k, side)
        # A lone instant with no direction, which no sample of the grid has met.
        vectors[0] = np.where(vectors[0].any(axis=1, keepdims=True), vectors[0], (0.0, 0.0, -1.0))
        return jets.normalised(vectors)

    def _build(self, coarse: Array, grid: Array, lost: Flags, held: Flags, up: Array) -> None:
        cells = np.zeros(len(coarse) - 1, bool)
        cells[coarse.searchsorted(grid[:-1][lost], "right") - 1] = True
        # A jump was marked on the cell after it, so a bridge reaches further back than on.
        cells = np.convolve(cells, np.ones(2 * _BRIDGE_PARTS))[_BRIDGE_PARTS:][: len(cells)] > 0
        piers = coarse[np.flatnonzero(np.diff(cells, prepend=~cells[0], append=~cells[-1]))]
        # Through a long hold it stands still, or turns from rest to rest.
        edges = np.flatnonzero(np.diff(held, prepend=False, append=False)).reshape(-1, 2)
        rests = grid[edges].ravel()
        times = np.union1d(piers, rests)
        jet = self._outside(times)
        resting = np.isin(times, rests)
        values = _filled(jet[0])
        velocities, accelerations = (np.where(resting[:, None], 0.0, part) for part in jet[1:])
        self._bridged = cells[coarse.searchsorted((times[:-1] + times[1:]) / 2) - 1]
        self._bridges = replace(
            Spline.through(times, values, "c2"),
            velocities=np.stack([velocities, velocities], axis=1),
            accelerations=accelerations,
            inner=_detours(values, up),
        )

    def _outside(self, times: Array) -> Jet:
        """The direction's jet from whichever side has one."""
        left = self._raw((times - self._inset).clip(times[0]), 2, "left")
        right = self._raw((times + self._inset).clip(None, times[-1]), 2, "right")
        jet = [
            np.where(right[0].any(axis=1, keepdims=True), b, a)
            for a, b in zip(left, right, strict=True)
        ]
        known = jet[0].any(axis=1)
        for whole, part in zip(jet, jets.normalised([each[known] for each in jet]), strict=True):
            whole[known], whole[~known] = part, 0.0
        return jet


def _filled(values: Array) -> Array:
    """Each zero takes the nearest direction that there is."""
    known = np.flatnonzero(values.any(axis=1))
    if not len(known):
        return np.tile((0.0, 0.0, -1.0), (len(values), 1))
    return values[
        known[
            np.interp(np.arange(len(values)), known, np.arange(len(known))).round().astype(np.intp)
        ]
    ]


def _detours(values: Array, up: Array) -> Array:
    """Straight across, a bridge that turns right round would pass through zero."""
    ways = values[:-1] + values[1:]
    level = np.cross(up, values[:-1])
    level = np.where(lengths(level)[:, None] > 1e-3, level, np.cross(np.roll(up, 1), values[:-1]))
    ways = unit(np.where(lengths(ways)[:, None] > 1e-3, ways, level))
    inner = np.where(dot(values[:-1], values[1:])[:, None] < -0.5, 2.6 * ways, np.nan)
    return np.vstack([inner, np.full(3, np.nan)])[:, None]
