"""Plans the speed along each phase of a path, within limits and with continuous acceleration.

`topp` gives the fastest speeds, and `jerk_filter` makes their acceleration continuous. Where that
breaks a limit, the limit is tightened and both run again. The constants here are empirical. They
decide how near a plan comes to the shortest time, and never whether it keeps its limits.
"""

import numpy as np

from ..arrays import Array, Indices, lengths, nearest_rows, ratio
from ..curves.sampling_grids import distinct, subdivided
from .jerk_filter import Plan, SpeedProfile, jerk_filtered
from .limit_check import Excesses, LimitCheck
from .phases import Phases
from .range_maximum import range_maximum
from .settings import Limit
from .topp import max_squared_speeds

_RAMP_SHARE = 0.04  # of the time between two slow places, for acceleration to change in
_MOST_ROUNDS = 7
_CLOSE_ENOUGH = 1.012  # A plan that needs no more stretching than this is not improved on.
# An excess counts for at most this much in one round, and is overcorrected by this power.
_MOST_TIGHTENING, _OVERCORRECTION = 1.6, 1.3
# Where no limit bears, speed and acceleration are kept finite, at these multiples of the mean speed
# and of that top speed over the phase's least time.
_FREE_SPEED, _FREE_ACCELERATION = 6, 50
# Many comparisons here are exact ties in theory, which rounding must not be left to decide.
_TIE = 1e-6


class SpeedPlanner:
    """Holds the grid of a path, and its derivatives there, for as many plans as are tried."""

    def __init__(self, check: LimitCheck, phases: Phases) -> None:
        self._check, self._phases = check, phases
        self._jerk_limits = [each for each in check.limits if each.order == 3]
        times = _nodes(np.union1d(check.path.grid, check.aim_grid), phases.bounds)
        self._distances = np.maximum.accumulate(check.path.distances(times))
        self._firsts = nearest_rows(times, phases.bounds)  # the node at each bound
        self._phase_of = np.repeat(np.arange(len(phases)), np.diff(self._firsts))  # each step's
        self._derivatives = check.derivatives(times)
        # A stop has derivatives on each side. Those of the node beside it will do for both.
        for derivative in (each for jet in self._derivatives.values() for each in jet):
            derivative[self._firsts] = 0.0
        least = np.max([self._least_times(each) for each in check.limits], axis=0)
        self.unlimited = (least <= 1e-9 * phases.keyed_durations) | phases.held
        self._least = np.where(self.unlimited, phases.keyed_durations, least)

    def plan(self, jerk_ramp: float) -> tuple[Plan, Array]:
        """The quickest plan found, and how many seconds each phase needs to keep the limits.

        Under a limit on jerk, each ramp is `jerk_ramp` times as long as that limit demands.
        """
        tightening, best = np.ones(len(self._distances)), None
        for _ in range(_MOST_ROUNDS):
            profile = self._fastest(tightening)
            ramps = self._ramps(profile, jerk_ramp)
            if len(_dips(profile)):
                profile = self._fastest(tightening, self._widened_dips(profile, ramps))
            plan = jerk_filtered(self._phases, profile, self._firsts, ramps)
            excesses = self._check.excesses(plan, self._phases, self._distances)
            needed = plan.phase_durations * np.where(self.unlimited, 1.0, excesses.worst)
            if best is None or needed.sum() < best[1].sum():
                best = plan, needed
            if needed.sum() < _CLOSE_ENOUGH * plan.durations.sum():
                break
            tightening *= self._spread(excesses, profile, ramps) ** _OVERCORRECTION
        assert best is not None
        return best

    def _step_rates(self, limit: Limit) -> Array:
        """The most that it turns or moves for a unit of distance, in each step."""
        sizes = lengths(self._derivatives[limit.motion][0])
        return np.maximum(sizes[:-1], sizes[1:])

    def _highest_in_phases(self, by_step: Array) -> Array:
        return np.maximum.reduceat(by_step, self._firsts[:-1])

    def _least_times(self, limit: Limit) -> Array:
        """Roughly the time that each phase needs on account of one limit."""
        covered = np.diff(self._distances) * self._step_rates(limit)
        return (np.bincount(self._phase_of, covered) / limit.most) ** (1 / limit.order)

    def _fastest(self, tightening: Array, more_caps: Array | float = np.inf) -> SpeedProfile:
        """The time-optimal profile, with room to play `tightening` times as fast at each node."""
        phase_lengths = np.diff(self._phases.distances)
        free_speed = _FREE_SPEED * phase_lengths / self._least
        caps, bounds = np.append(free_speed[self._phase_of], 0.0) ** 2, []
        hardest = (_FREE_ACCELERATION * free_speed / self._least)[self._phase_of]
        for limit in self._check.limits:
            jet = self._derivatives[limit.motion]
            room = ratio(limit.most, lengths(jet[limit.order - 1]), np.inf)
            caps = np.minimum(caps, room ** (2 / limit.order))
            if limit.order == 2:
                scale = (tightening**2 / limit.most)[:, None]
                bounds.append((jet[0] * scale, jet[1] * scale))
        caps /= tightening**2
        for jerk in self._jerk_limits:
            # A harder acceleration could not be built up and taken off again, before the top speed
            # or before the end of the phase.
            most = np.full(len(phase_lengths), jerk.most)
            if len(self._jerk_limits) > 1:  # Each object covers only its share of the distance.
                most /= self._highest_in_phases(self._step_rates(jerk)).clip(1e-9)
            by_speed = np.sqrt(most * np.sqrt(self._highest_in_phases(caps[:-1])))
            useful = np.minimum(by_speed, np.cbrt(most**2 * phase_lengths / 4))
            useful = np.where(self._least_times(jerk) > 0, useful, np.inf)
            hardest = np.minimum(hardest, useful[self._phase_of] / tightening[1:] ** 2)
        caps[self._firsts] = 0.0
        steps, caps = np.diff(self._distances), np.minimum(caps, more_caps)
        return SpeedProfile(self._distances, max_squared_speeds(steps, caps, bounds, hardest))

    def _ramps(self, profile: SpeedProfile, jerk_ramp: float) -> Array:
        """The seconds over which a jump of acceleration is spread, in each phase."""
        dip_counts = np.bincount(self._phase_of[_dips(profile)], minlength=len(self._phases))
        longest = _RAMP_SHARE * np.bincount(self._phase_of, profile.durations) / (1 + dip_counts)
        # A ramp need be no longer than reaching full speed takes, and each costs time.
        accelerations = np.abs(profile.accelerations)
        top_speeds = np.sqrt(self._highest_in_phases(profile.squares[:-1]))
        ramps = ratio(top_speeds, 2 * self._highest_in_phases(accelerations))
        ramps = np.clip(ramps, longest / 4, longest)
        for jerk in self._jerk_limits:
            hardest = self._highest_in_phases(accelerations * self._step_rates(jerk))
            ramps = np.maximum(ramps, jerk_ramp * hardest / jerk.most)
        return ramps

    def _widened_dips(self, profile: SpeedProfile, ramps: Array) -> Array:
        """Caps that make each dip in the speed last a whole ramp, lest the filter fill it in."""
        dips = _dips(profile)
        lows, highs = self._nodes_near(dips, profile, 0.9 * ramps)
        return -range_maximum(len(self._distances), lows, highs, -profile.squares[dips])

    def _spread(self, excesses: Excesses, profile: SpeedProfile, ramps: Array) -> Array:
        """Each excess, on all the nodes that the filter mixes into its place."""
        count = len(self._distances)
        places = np.interp(excesses.distances, self._distances, np.arange(count))
        spread, nodes = np.ones(count), np.ceil(places - 1e-3).astype(np.intp)
        np.maximum.at(spread, nodes, excesses.stretches.clip(0, _MOST_TIGHTENING))
        over = np.flatnonzero(spread > 1.002)  # A smaller excess is left at its own node.
        lows, highs = self._nodes_near(over, profile, 0.6 * ramps)
        lows, highs = np.maximum(lows - 1, 0), np.minimum(highs + 1, count)
        return np.maximum(spread, range_maximum(count, lows, highs, spread[over]))

    def _nodes_near(self, nodes: Indices, profile: SpeedProfile, seconds: Array) -> Indices:
        """The first and the end of the nodes within its phase's `seconds` of each given one."""
        reaches = np.sqrt(profile.squares[nodes]) * np.append(seconds[self._phase_of], 0)[nodes]
        return self._distances.searchsorted(self._distances[nodes] + np.outer((-1, 1), reaches))


def _nodes(grid: Array, bounds: Array) -> Array:
    """Ever closer towards each stop, as a hard start may reach full speed within a short way."""
    near = np.diff(bounds)[:, None] * 0.5 ** np.arange(4.5, 13)
    ends = (bounds[:-1, None] + near).ravel(), (bounds[1:, None] - near).ravel()
    return distinct(np.concatenate([grid, subdivided(bounds, 16), *ends]))


def _dips(profile: SpeedProfile) -> Indices:
    """The nodes at which the speed has a local minimum, other than stops."""
    before, here, after = profile.squares[:-2], profile.squares[1:-1], profile.squares[2:]
    dips = (here < before * (1 - _TIE)) & (here <= after * (1 + _TIE)) & (here > 0)
    return 1 + np.flatnonzero(dips)
