"""Measures a path, and a plan for playing it, against an object's limits."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Flags, Indices, lengths
from ..curves.blocks import in_blocks
from ..curves.jets import Jet
from ..curves.knots import Side
from ..curves.monotone_curve import MonotoneCurve
from ..curves.sampling_grids import both_sides, distinct, peaks_over, subdivided
from .arc_length_path import ArcLengthPath
from .jerk_filter import Plan
from .phases import Phases
from .settings import Limit

# For a jet of key time, gives a way to get the rates in the world of a `Limit.motion`, from the
# first up.
WorldRates = Callable[[Jet, Side], Callable[[int, bool], Jet]]
Rates = dict[tuple[int, bool], Jet]
_SMALLEST_JOLT = 1e-6  # of a rate's usual size; anything less is rounding
_UNSEEN = 1e-5  # A peak that could pass the worst sample by no more than this is not looked for.


class Excesses(NamedTuple):
    """How many times as long a plan must take to keep its limits. Under 1, it has room to spare."""

    distances: Array
    stretches: Array  # at each of those distances
    worst: Array  # in each phase


@dataclass(frozen=True, eq=False)
class LimitCheck:
    """A path, the limits on it, and the way to get the rates that they bound."""

    path: ArcLengthPath
    limits: list[Limit]
    world_rates: WorldRates
    aim_grid: Array  # key times that lie close together wherever an aim turns

    def derivatives(self, times: Array) -> Rates:
        """The derivatives by distance of each limited motion, at some key times."""
        unit_speed = [np.ones(len(times)), np.zeros(len(times)), np.zeros(len(times))]
        order = max(self._orders.values())
        return self._limited_rates(self.path.jet_at(times, unit_speed[:order], "right"))

    def turning_holds(self, phases: Phases) -> Flags:
        """The holds through which an aim turns, or swings the object, against a limit."""
        if not len(self.aim_grid) or not phases.held.any():
            return np.zeros(len(phases), bool)
        times = subdivided(phases.bounds, 8)[:-1].reshape(-1, 8)[:, 1:]
        rates = sum(lengths(jet[0]) for jet in self.derivatives(times.ravel()).values())
        fastest = np.reshape(rates, times.shape).max(axis=1)
        return phases.held & (fastest * phases.keyed_durations > 1e-9)

    def jolts(self) -> Array:
        """The knots at which the rate below a limited one jumps, unless the motion stops there."""
        rates, order = [], max(self._orders.values()) - 1
        if not order:
            return np.empty(0)
        for times, side in self.path.interval_ends():
            jet = self.path.jet_at(times, [np.ones(len(times)), np.zeros(len(times))][:order], side)
            of = self.world_rates(jet, side)
            rates.append([x for motion, n in self._orders.items() for x in of(*motion)[: n - 1]])
        jumps = np.zeros(len(self.path.knots) - 2, bool)
        for leaving, arriving in zip(*rates, strict=True):
            usual = lengths(leaving[1:] + arriving[:-1]) + np.median(lengths(leaving))
            jumps |= lengths(leaving[1:] - arriving[:-1]) > _SMALLEST_JOLT * usual + 1e-9
        return self.path.knots[1:-1][jumps]

    def excesses(self, plan: Plan, phases: Phases, nodes: Array) -> Excesses:
        """Sample a plan at some distances and more, and find the true peak in each phase."""
        progress, _ = plan.progress(phases, np.ones(len(phases)), 0.0)

        def phases_at(times: Array) -> Indices:
            return phases.distances.searchsorted(progress(times)).clip(1, len(phases)) - 1

        times = distinct(np.append(subdivided(progress.times, 2), progress.inverse(nodes)))
        jumps = progress.inverse(self.path.distances(self.path.knots))
        if 3 in self._orders.values():
            # An aim swings the object, and its jerk may jump at any node of its grid.
            turns = progress.inverse(self.path.distances(self.aim_grid))
            jumps = np.concatenate([jumps, progress.times, turns])
        times, stretch_at = both_sides(times, jumps), partial(self._stretches, progress)
        stretches, owners, worst = stretch_at(times), phases_at(times), np.zeros(len(phases))
        np.maximum.at(worst, owners, stretches)
        times, stretches = peaks_over(stretch_at, times, stretches, worst[owners] * (1 + _UNSEEN))
        np.maximum.at(worst, phases_at(times), stretches)
        worst = np.where(worst == 0, 1.0, worst * (1 + _UNSEEN))
        return Excesses(progress(times), stretches, worst)

    @cached_property
    def _orders(self) -> dict[tuple[int, bool], int]:
        """The highest limited derivative of each motion."""
        return {each.motion: each.order for each in sorted(self.limits, key=lambda x: x.order)}

    def _limited_rates(self, jet: Jet) -> Rates:
        by_order = {n: self.world_rates(jet[: n + 1], "right") for n in {*self._orders.values()}}
        return {motion: by_order[order](*motion) for motion, order in self._orders.items()}

    def _stretches(self, progress: MonotoneCurve, times: Array) -> Array:
        def stretches(block: Array) -> Array:
            _, jet = self.path.key_times(progress, block, max(self._orders.values()), "right")
            rates, needed = self._limited_rates(jet), np.zeros(len(block))
            for limit in self.limits:
                sizes = lengths(rates[limit.motion][limit.order - 1])
                needed = np.maximum(needed, limit.stretch_for(sizes))
            return needed[:, None]

        return in_blocks(stretches, times)[:, 0]
