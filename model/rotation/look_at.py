"""Orientations that point -Z along a direction, with a level horizon or with the least twist.

It is a swing-twist decomposition. In each cell of a grid, a fixed orientation is swung onto the
direction by the least turn, and then twisted about it. A level horizon fixes that twist exactly,
except near the vertical. The least twist gives a rotation-minimising (Bishop) frame.
"""

from dataclasses import dataclass
from functools import partial
from operator import mul
from typing import Literal, get_args

import numpy as np

from ..arrays import (
    Array,
    Indices,
    agreeing_signs,
    angle_between,
    dot,
    number,
    running_total,
    runs_of,
    unit,
    vector,
)
from ..curves import jets
from ..curves.jets import Jet
from ..curves.knots import SIDES, Knots, KnotSearch, Side
from ..curves.piecewise import Piecewise
from ..curves.segments import quintics
from ..errors import WeldlineError, check_types
from . import quaternion, rates
from .line_of_sight import SMALLEST_JUMP, AimDirection, Directions

Twist = Literal["level", "least"]
# Near the vertical a level horizon spins ever faster. A pass within the first angle of it rolls
# over smoothly instead, all the while that it is within the second. Both are empirical.
_TOO_STEEP, _STEEP = np.cos(np.radians([12, 35]))
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(4)
_AHEAD, _RIGHT, _BACK = np.array([(0.0, 0.0, -1.0), (1.0, 0.0, 0.0), (0.0, 0.0, 1.0)])


@dataclass(frozen=True)
class Aim:
    """Look at an object, or else at a point of the world, or else along the path."""

    target: str | None = None
    point: tuple[float, ...] | None = None
    twist: Twist = "level"
    banking: float = 0.0  # 1 leans into a bend as far as a bicycle would
    offset: tuple[float, ...] = (0.0, 0.0, 0.0)  # the point looked at, in the target's own space
    # Where a camera keeps that point in its frame: from -1 to 1, to the right and then upwards.
    place: tuple[float, ...] = (0.0, 0.0)
    lag: float = 0.0  # the seconds by which it trails a moving target, smoothly
    # The lean of version 1 files: it pauses at each peak, and only a plan under limits eases it.
    flat_peaks: bool = False

    def __post_init__(self) -> None:
        check_types(self, "an aim", target=str | None, twist=str, flat_peaks=bool)
        if self.target is not None and self.point is not None:
            raise WeldlineError("an aim has a target or a point, not both")
        if self.point is not None:
            object.__setattr__(self, "point", tuple(vector(self.point, 3, "the point").tolist()))
        offset = vector(self.offset, 3, "the offset").tolist() if self.target else [0.0] * 3
        object.__setattr__(self, "offset", tuple(offset))
        if self.twist not in get_args(Twist):
            raise WeldlineError(f"twist must be one of {', '.join(get_args(Twist))}")
        object.__setattr__(self, "banking", number(self.banking, "the banking"))
        object.__setattr__(self, "place", tuple(vector(self.place, 2, "the place").tolist()))
        object.__setattr__(self, "lag", number(self.lag, "the lag"))
        if max(map(abs, self.place)) > 1:
            raise WeldlineError("the place must be within the frame, from -1 to 1 each way")
        if self.lag < 0:
            raise WeldlineError(f"the lag cannot be less than zero, as {self.lag:g} is")

    @property
    def follows_path(self) -> bool:
        """Whether it looks the way that the object travels."""
        return self.target is None and self.point is None


class LookAtCurve:
    """The orientation that looks along some directions, from the first of `events` to the last."""

    def __init__(self, raw: Directions, events: Array, up: Array, twist: Twist, loop: bool) -> None:
        """`events` are the times at which the directions or their rates may jump."""
        start, stop = events[[0, -1]]
        if loop and _needs_blend_at_seam(raw, start, stop, up):
            # With a lap on each side, the seam is a corner like any other.
            raw, period = _repeated(raw, start, stop), stop - start
            events = np.concatenate([events[:-1] - period, events, events[1:] + period])
        self._direction, self._up = AimDirection(raw, events, up), up
        self.grid = self._direction.grid
        if twist == "least":
            self.grid = self.grid[(self.grid >= start) & (self.grid <= stop)]
        ahead = self._direction.jet(self.grid, 0, "right")[0]
        steepness = np.abs(ahead @ up)
        vertical = steepness[:, None] > 1 - 1e-9
        frames = quaternion.looking(ahead, np.where(vertical, np.roll(up, 1), up))
        self._frames = frames[:-1].copy()  # the orientation that each cell swings from
        # At each node, that orientation without its pitch, and its front and its left.
        pitches = np.arcsin((ahead @ up).clip(-1, 1))
        flat = quaternion.multiply(frames, quaternion.from_turn(np.outer(-pitches, _RIGHT)))
        sides = (quaternion.rotate(flat, axis) for axis in (_AHEAD, -_RIGHT))
        self._headings = np.ascontiguousarray(np.hstack([flat, *sides]).T)
        self._cells = KnotSearch(self.grid[1:-1])
        self._level = np.full(len(self._frames), twist == "level")
        if twist == "least":
            self._twists = self._least_twists(frames, loop)
        else:
            self._twists = self._roll_over_poles(frames, steepness)
        # q and -q are one rotation, but a signal should not flip between them.
        self._signs = np.ones(len(self._frames))
        arriving, leaving = (self.jet(self.grid[1:-1], 0, side)[0] for side in SIDES)
        self._signs = np.cumprod(np.append(1.0, agreeing_signs(arriving, leaving)))

    def jet(self, times: Array, order: int, side: Side, vectors: Jet | None = None) -> Jet:
        """The quaternion and its derivatives, at times within the grid.

        `vectors` are the raw directions at these times, if the caller has them already.
        """
        ahead = self._direction.jet(times, order, side, vectors)
        if len(times) == 1:  # Arithmetic on single numbers is several times as quick.
            cell = self._cells.search(times[0], side)
            if self._level[cell]:
                q = self._levelled(cell, [part[0] for part in ahead])
                return [part[None] * self._signs[cell] for part in q]
        cells = self._cells.search(times, side)
        if (level := self._level.take(cells)).all():
            q = self._levelled(cells, ahead)
        else:
            located = self._twists.knots.locate(times, side, inner_ends=True)
            turn = rates.from_turn([part * _BACK for part in self._twists.jet(*located, order)])
            q = rates.multiply(_swung(self._frames[cells], ahead), turn)
            if level.any():
                levelled = self._levelled(cells[level], [part[level] for part in ahead])
                for whole, part in zip(q, levelled, strict=True):
                    whole[level] = part
        signs = self._signs.take(cells)[:, None]
        return [part * signs for part in q]

    def _levelled(self, nodes: Indices | np.intp, ahead: Jet) -> Jet:
        """Orientations with a level horizon: a yaw from the heading at some nodes, and a pitch.

        Half an angle has its cosine and sine in the ratio of 1 + cos to sin of the whole.
        """
        headings = self._headings.take(nodes, axis=1).T
        flat, axes = headings[..., :4], (headings[..., 4:7], headings[..., 7:], self._up)
        on, across, up = [[dot(part, axis) for part in ahead] for axis in axes]
        times = partial(jets.product, mul)
        level = jets.power(jets.added(times(on, on), times(across, across)), 0.5)
        yaw, pitch = jets.added(level, on), [level[0] + 1, *level[1:]]
        parts = times(yaw, pitch), times(yaw, up), times(across, pitch), times(across, up)
        turns = [np.array([w, x, y, -z]).T for w, x, y, z in zip(*parts, strict=True)]
        return [quaternion.multiply(flat, part) for part in jets.normalised(turns)]

    def _roll_over_poles(self, frames: Array, steepness: Array) -> Piecewise:
        """Give each pass by the vertical one frame to swing from, and one quintic of twist."""
        passes = runs_of(np.maximum(steepness[:-1], steepness[1:]) > _STEEP)
        passes = passes[[steepness[first : last + 1].max() > _TOO_STEEP for first, last in passes]]
        times = np.union1d(self.grid[passes.ravel()], self.grid[[0, -1]])
        ends = np.zeros((len(times) - 1, 2, 3))  # by piece and end: the twist and its two rates
        for first, last in passes:
            # A pass at the start or the end of the grid has no level horizon to meet there.
            level = [node for node in (first, last) if steepness[node] <= _STEEP]
            frame = frames[level[0] if level else first]
            self._frames[first:last], self._level[first:last] = frame, False
            piece = int(times.searchsorted(self.grid[first]))
            for end, node in enumerate((first, last)):
                if node in level:
                    ends[piece, end] = self._level_twist(frame, node, SIDES[1 - end])
        return quintics(times, ends[..., None])

    def _level_twist(self, frame: Array, node: int, side: Side) -> Array:
        """The twist, with its rates, that makes a swung frame level at a node."""
        ahead = self._direction.jet(self.grid[[node]], 2, side)
        wanted = self._levelled(np.array([node]), ahead)
        twist = rates.multiply(rates.conjugate(_swung(frame[None], ahead)), wanted)
        sign = -1.0 if twist[0][0, 0] < 0 else 1.0
        return np.array([part[0, 2] for part in rates.to_turn([sign * part for part in twist])])

    def _least_twists(self, frames: Array, loop: bool) -> Piecewise:
        """The twist that undoes what the swing turns about the direction, by Gauss quadrature."""
        starts, stops, spans = self.grid[:-1], self.grid[1:], np.diff(self.grid)

        def undoing(times: Array, order: int, side: Side) -> Jet:
            ahead = self._direction.jet(times, order + 1, side)
            return jets.product(dot, rates.angular_rates(_swung(frames[:-1], ahead)), ahead[:-1])

        inside = [undoing(starts + spans * (node + 1) / 2, 0, "right")[0] for node in _NODES]
        gains = _WEIGHTS @ np.array(inside) * spans / 2
        arrivals = _swung(frames[:-1], self._direction.jet(stops, 0, "left"))[0]
        between_cells = quaternion.to_turn(quaternion.relative(frames[1:], arrivals))[:, 2]
        angles = running_total(gains + between_cells)
        ends = np.empty((len(spans), 2, 3))
        ends[:, 0] = np.column_stack([angles[:-1], *undoing(starts, 1, "right")])
        ends[:, 1] = np.column_stack([angles[:-1] + gains, *undoing(stops, 1, "left")])
        if loop:
            # A closed path seldom comes back untwisted. What is left is spread over the lap.
            drift = -((angles[-1] + np.pi) % (2 * np.pi) - np.pi) / spans.sum()
            ends[:, :, 0] += drift * (np.column_stack([starts, stops]) - starts[0])
            ends[:, :, 1] += drift
        return quintics(self.grid, ends[..., None])


def _needs_blend_at_seam(raw: Directions, start: float, stop: float, up: Array) -> bool:
    """Whether a loop closes at a corner, with no direction, or in a pass near the vertical."""
    leaving, arriving = raw(np.array([start]), 0, "right")[0], raw(np.array([stop]), 0, "left")[0]
    if not (leaving.any() and arriving.any()):
        return True
    steep = abs(unit(leaving)[0] @ up) > _STEEP
    return bool(steep or angle_between(leaving, arriving)[0] > SMALLEST_JUMP)


def _repeated(raw: Directions, start: float, stop: float) -> Directions:
    lap = Knots(np.array([start, stop]), loop=True)
    return lambda times, order, side: raw(lap.wrapped(times, side), order, side)


def _swung(frames: Array, ahead: Jet) -> Jet:
    """Orientations turned by the least angle that makes them look along `ahead`."""
    own = np.broadcast_to(quaternion.rotate(frames, _AHEAD), ahead[0].shape)
    swing = rates.aligning(jets.constant(own, len(ahead) - 1), ahead)
    return [quaternion.multiply(part, frames) for part in swing]
