"""The fastest motion along a path that keeps within limits, from rest to rest.

Each phase between two stops is planned, and then stretched in time by its true worst excess. That
last step is what guarantees the limits.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..arrays import Array, Flags, lengths, midpoints, ratio
from ..curves import jets
from .arc_length_path import ArcLengthPath
from .jerk_filter import Plan
from .limit_check import LimitCheck
from .phases import LEAST_MOVING_SHARE, Phases
from .settings import Timing
from .slowing import slowed
from .speed_planner import SpeedPlanner
from .time_warp import TimeWarp

# Smaller jumps are rounding: of the unit tangent, and of curvature as a share of its usual size.
_SMALLEST_CORNER, _SMALLEST_CURVATURE_JUMP = 1e-6, 1e-5

# Gives a plan with its moves so many times as long, and then `slowed` by some factors along it.
Stretchable = Callable[[float, Array], TimeWarp]


def time_optimal_warp(
    check: LimitCheck, timing: Timing, stops: Array, holds: Callable[[Array], Flags]
) -> Stretchable:
    """The fastest warp, which can be made longer unless the timing sets a duration.

    `stops` are more key times to stop at. `holds` tells which key times lie in a hold of the
    position, which lasts at least as long as it was keyed even if the object turns in it.
    """
    path, (standstills, corners) = check.path, _forced_stops(check.path)
    phases = Phases.of(path, timing, path.holds, np.concatenate([stops, standstills, corners]))
    # An aim may turn through a hold, and is then subject to its limits like any other move.
    phases = replace(phases, held=phases.held & ~check.turning_holds(phases))
    planner = SpeedPlanner(check, phases)
    # With a limit on jerk, longer ramps allow a harder acceleration. Either may be the quicker.
    jerk_ramps = (1.0, 2.0) if any(each.order == 3 for each in check.limits) else (0.0,)
    plans, needed = zip(*map(planner.plan, jerk_ramps), strict=True)
    plan, durations = Plan.combined(list(plans), np.argmin(needed, axis=0)), np.min(needed, axis=0)

    holding = holds(midpoints(phases.bounds)) | planner.unlimited
    durations[planner.unlimited] = 0.0
    durations[holding] = np.maximum(durations, phases.keyed_durations)[holding]
    kept = holding & (not timing.stretch_holds)
    durations[kept] *= timing.stretch

    def stretched(stretch: float, slowing: Array) -> TimeWarp:
        slowing = np.array(timing.slowing) if timing.slowing else slowing
        played, centres = slowed(plan, phases, slowing)
        needed = durations * (played.phase_durations / plan.phase_durations)
        if timing.duration and not kept.all():
            left = timing.duration - needed[kept].sum() - phases.pauses.sum()
            stretch = max(left, LEAST_MOVING_SHARE * timing.duration) / needed[~kept].sum()
        stretches = needed * np.where(kept, 1.0, stretch) / played.phase_durations
        progress, phase_times = played.progress(phases, stretches, timing.start_of(path.knots[0]))
        warp = TimeWarp(path, progress, phase_times, timing.reverse, planned=True, stretch=stretch)
        return replace(
            warp, corners=np.setdiff1d(corners, stops), slowing=slowing, slowed_at=centres
        )

    return stretched


def _forced_stops(path: ArcLengthPath) -> tuple[Array, Array]:
    """The knots that it must stop at: standstills, then corners and jumps of curvature."""
    assert path.velocities is not None
    by_distance = []
    for times, side in path.interval_ends():
        jet = path.jet_at(times, [np.ones(len(times)), np.zeros(len(times))], side)
        by_distance.append(
            jets.compose_vectors([jet[0], *path.velocities(jet[0], 1, side)], jet)[1:]
        )
    tangent_out, bend_out = (each[1:] for each in by_distance[0])
    tangent_in, bend_in = (each[:-1] for each in by_distance[1])
    spans = np.diff(path.distances(path.knots))
    usual = lengths(bend_in) + lengths(bend_out) + ratio(1, np.maximum(spans[:-1], spans[1:]))
    rough = lengths(tangent_out - tangent_in) > _SMALLEST_CORNER
    rough |= lengths(bend_out - bend_in) > _SMALLEST_CURVATURE_JUMP * usual
    before, after, knots = path.still[:-1], path.still[1:], path.knots[1:-1]
    standing = path.standing[:-1, 1] | path.standing[1:, 0] | before | after
    return knots[standing & ~(before & after)], knots[rough & ~standing]
