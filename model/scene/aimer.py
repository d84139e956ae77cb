"""Binds an aim to its scene: what it looks along, and when."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import EPSILON, Array, Flags, dot, lengths, within_range
from ..curves import jets
from ..curves.grids import Timeline, knots_between
from ..curves.jets import Jet
from ..curves.knots import Knots, Side
from ..curves.spline import Spline
from ..errors import WeldlineError
from ..rotation import quaternion, rates
from ..rotation.aiming import Aiming
from ..timing.course import Course
from ..timing.warp import Warp
from .motion import Frame, Lineage, Motion
from .objects import Rest, SceneObject

GRAVITY = 9.80665
_BANK_LAG = 0.12  # seconds over which the lean is averaged, so that it is smooth
_MOST_EVENTS, _MOST_BANK_KEYS = 4_000_000, 200_000
_MOST_LAPPED_KEYS = 100_000  # A few keys in a loop can stand for any amount of work.


@dataclass(frozen=True, eq=False)
class Aimer:
    holder: SceneObject  # as it plays, but not yet aimed
    ancestors: Lineage
    target: Lineage
    up: Array
    span: tuple[float, float]  # it holds outside this, unless it loops
    loop: bool
    # The same aim in the time of the keys, if a timing by limits was planned with that.
    planned: "tuple[Aimer, Warp] | None" = None

    @property
    def timelines(self) -> list[Timeline]:
        return [
            (np.array(self.span), self.loop),
            *(line for each in self.target for line in each.timelines),
        ]

    def jet(self, times: Array, order: int, side: Side) -> Jet:
        """In the parent's space."""
        with within_range(f"the aim of {self.holder.name!r}"):
            return self._jet(times, order, side)

    def _jet(self, times: Array, order: int, side: Side) -> Jet:
        within = self._within(times, side)
        times = within if self.loop else times
        q = self._unbanked(within, order, side)
        if self._banking is not None:
            leans = [self._banking(within, k, side) * (0, 0, 1) for k in range(order + 1)]
            q = rates.multiply(q, rates.from_turn(leans))
        q = [q[0], *(part * (within == times)[:, None] for part in q[1:])]
        if self.holder.kind == "camera":
            q = [quaternion.multiply(part, self.holder.lens.to_graphics) for part in q]
        if not self.ancestors:
            return q
        parent = Motion([SceneObject("child"), *self.ancestors], times, order, side).rotation
        # Through one frame and back, which turns a rotation over as the parents' mirrors do.
        frame = Frame.of(self.ancestors, self.span[0])
        there = frame.rotation_to_world(quaternion.IDENTITY)
        relative = rates.multiply(rates.conjugate(parent), q)
        return [frame.rotation_from_world(quaternion.multiply(there, part)) for part in relative]

    @cached_property
    def grid(self) -> Array:
        """Times that lie close together wherever it turns."""
        if self.planned is None:
            grid = self._aiming.grid
            return grid[(grid >= self.span[0]) & (grid <= self.span[1])]
        keyed, warp = self.planned
        return np.unique(warp.times_of(keyed.grid + warp.key_origin))

    def _unbanked(self, times: Array, order: int, side: Side) -> Jet:
        if self.planned is None:
            return self._aiming.jet(times, order, side)
        keyed, warp = self.planned
        clock = getattr(self.holder, "clocks", {}).get("position", warp)
        exact, inner, own_side = clock.key_times(times, order, side)
        q = keyed._aiming.jet(keyed._within(exact, own_side), 0, own_side)
        if order:
            keyed_jet = keyed._aiming.jet(keyed._within(inner[0], own_side), order, own_side)
            q += jets.through(keyed_jet, inner)[1:]
        return q

    def _within(self, times: Array, side: Side) -> Array:
        lap = Knots(np.array(self.span), loop=True)
        return lap.wrapped(times, side) if self.loop else times.clip(*self.span)

    @cached_property
    def _aiming(self) -> Aiming:
        aim = self.holder.aim
        assert aim is not None
        lines = [
            line for each in (self.holder, *self.ancestors, *self.target) for line in each.timelines
        ]
        if aim.follows_path and self._course is not None:
            lines.append((np.sort(self.holder.scene_times(self._course.knots)), False))
        most = sum(len(times) for times, _ in lines) + _MOST_LAPPED_KEYS
        events = knots_between(lines, *self.span, min(most, _MOST_EVENTS))
        if events is None and most < _MOST_EVENTS and any(loop for _, loop in lines):
            raise WeldlineError(
                f"the aim of {self.holder.name!r} follows loops through more than the limit of "
                f"{_MOST_LAPPED_KEYS:,} keys; shorten the scene"
            )
        events = np.linspace(*self.span, 10_000) if events is None else events
        raw = self._along_path if aim.follows_path else self._towards_target
        with within_range(f"the aim of {self.holder.name!r}"):
            return Aiming(raw, events, self.up, aim.twist, self.loop)

    @cached_property
    def _course(self) -> Course | None:
        path = self.holder.position
        if path is None or len(path) < 2:
            return None

        def velocities(times: Array, order: int, side: Side) -> Jet:
            return [path(times, k + 1, side) for k in range(order + 1)]

        return Course(velocities, path.times, 16 * EPSILON * np.abs(path.values).max())

    def _along_path(self, times: Array, order: int, side: Side) -> Jet:
        """The path's own direction, which a pause or an ease does not take away."""
        path, course = self.holder.position, self._course
        if path is None or course is None or course.velocities is None:
            return jets.constant(np.zeros((len(times), 3)), order)
        _, inner, own_side = self.holder.key_jet(times, order, side, "position")
        lap = path.knots.wrapped(inner[0], own_side) if path.loop else inner[0]
        on_path = lap.clip(path.times[0], path.times[-1])
        ahead, moving = _headings(course, on_path, order, own_side)
        heading = jets.through(ahead, [inner[0], *(part * (on_path == lap) for part in inner[1:])])
        timing = self.holder.timing
        sign = moving[:, None] * (-1.0 if timing and timing.enabled and timing.reverse else 1.0)
        return Motion(self.ancestors, times, order, side).turned([part * sign for part in heading])

    def _towards_target(self, times: Array, order: int, side: Side) -> Jet:
        assert self.holder.aim is not None
        point = self.holder.aim.point or self.holder.aim.offset
        goal = [SceneObject("point", rest=Rest(point))] * (any(point) or not self.target)
        goal += self.target
        there, here = Motion(goal, times, order, side).linear, self._place(times, order, side)
        apart = [a - b for a, b in zip(there, here, strict=True)]
        apart[0][lengths(apart[0]) <= 1e-12 * (lengths(there[0]) + lengths(here[0]) + 1e-18)] = 0.0
        return apart

    def _place(self, times: Array, order: int, side: Side) -> Jet:
        own = self.holder.jet("position", times, order, side)
        return Motion(self.ancestors, times, order, side).placed(
            [own[0] + self.holder.pivot, *own[1:]]
        )

    @cached_property
    def _banking(self) -> Spline | None:
        assert self.holder.aim is not None
        if not self.holder.aim.banking:
            return None
        start, stop = self.span
        count = int(np.clip((stop - start) / _BANK_LAG * 2, 16, _MOST_BANK_KEYS))
        times = np.linspace(start, stop, count + 1)
        middles = (times[:-1] + times[1:]) / 2
        rights = quaternion.rotate(self._unbanked(middles, 0, "right")[0], (1, 0, 0))
        leans = -np.arctan2(dot(self._place(middles, 2, "right")[2], rights), GRAVITY)
        weights = np.exp(-((np.arange(-5.5, 6) / 2) ** 2) / 2)
        padded = np.pad(leans, 6, "wrap") if self.loop else np.pad(leans, 6, "edge")
        leans = np.convolve(padded, weights / weights.sum(), "valid") * self.holder.aim.banking
        return Spline.through(times, leans, loop=self.loop)


def _headings(course: Course, times: Array, order: int, side: Side) -> tuple[Jet, Flags]:
    """The direction of travel at some key times, and whether there is one."""

    def at(clear: Array, order: int) -> tuple[Jet, Flags]:
        assert course.velocities is not None
        velocity = course.velocities(clear, order, side)
        moving = ~course.still[course.intervals(clear, side)] & velocity[0].any(axis=1)
        velocity[0][~moving] = 1.0
        return jets.normalised(velocity), moving

    clear = course.clear_of_standstills(times, side)
    ahead, moving = at(clear, order)
    # Beside a standstill it is carried on by its rates. Holding it there would make a jolt.
    if len(near := np.flatnonzero(np.abs(times - clear) > 1e-12 * np.abs(times).max(initial=0))):
        (value, rate, bend), _ = at(clear[near], 2)
        way = (times - clear)[near, None]
        carried = [value + way * (rate + way * bend / 2), rate + way * bend, bend, 0 * bend]
        for whole, part in zip(ahead, jets.normalised(carried[: order + 1]), strict=True):
            whole[near] = part
    return ahead, moving
