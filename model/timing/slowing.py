"""Slows a plan by a factor that varies smoothly along it.

A plan's speed is a quadratic B-spline in time. Each piece is made longer by the factor there, and
its control point lower by as much. So the acceleration stays continuous, and stops stay stops.
"""

import numpy as np

from ..arrays import Array, group_ranks, midpoints, running_total
from .jerk_filter import Plan
from .phases import Phases

UNSLOWED = np.ones(1)
_PIECES_PER_FACTOR = 4  # at least, so that a long cruise can follow the factors


def slowed(plan: Plan, phases: Phases, factors: Array) -> tuple[Plan, Array]:
    """A plan with its moves slowed, and the distance at which each factor counts most.

    The factors are evenly spread through the time that it moves for, and are blended smoothly.
    """
    held = phases.held[plan.phase_of]
    if len(factors) == 1 or held.all():
        durations = np.where(held, 1.0, factors[0]) * plan.durations
        return Plan(plan.phase_of, durations, plan.points), phases.distances[:1]
    shares = plan.durations * ~held / plan.durations[~held].sum()
    counts = 1 + (shares * len(factors) * _PIECES_PER_FACTOR).astype(np.intp)
    pieces, ranks = group_ranks(counts)
    first, last = ((ranks + late) / counts[pieces] for late in (0, 1))
    speeds = (3 * np.diff(plan.points).clip(0) / plan.durations[:, None])[pieces]
    # The blossom of a piece's speed gives the control point of each of its parts.
    weights = (1 - first) * (1 - last), first + last - 2 * first * last, first * last
    middles = np.einsum("kp,pk->p", weights, speeds)

    places = running_total((shares / counts)[pieces]) * (len(factors) - 1)
    held, phase_of = held[pieces], plan.phase_of[pieces]
    local = np.where(held, 1.0, _blended(factors, midpoints(places)))
    durations, middles = (plan.durations / counts)[pieces] * local, middles / local
    before, after = durations[:-1], durations[1:]
    joints = (after * middles[:-1] + before * middles[1:]) / (before + after)
    joints = np.pad(joints * (np.diff(phase_of) == 0), 1)
    speeds = np.column_stack([joints[:-1], middles, joints[1:]])
    speeds[held] = middles[held, None]

    # Each phase covers very nearly its own distance, and is scaled to cover just that.
    covered = running_total((speeds * durations[:, None] / 3).ravel())
    bounds = 3 * phase_of.searchsorted(np.arange(len(phases) + 1))
    covered = np.interp(covered, covered[bounds], phases.distances)
    points = np.column_stack([covered[:-1].reshape(-1, 3), covered[3::3]])
    centres = np.interp(np.arange(len(factors)), places, covered[::3])
    return Plan(phase_of, durations, points), centres


def _blended(factors: Array, places: Array) -> Array:
    """The geometric mean of the four factors round each place, weighted by a Hann window."""
    near = np.floor(places)[:, None] + np.arange(-1, 3)
    weights = (1 + np.cos(np.pi / 2 * (places[:, None] - near))) / 4
    return np.exp((weights * np.log(factors).take(near.astype(np.intp), mode="clip")).sum(axis=1))
