"""The fastest motion along a course that keeps within limits, from rest to rest.

Each run between two stops is planned, and then stretched by its true worst excess, which is what
guarantees the limits.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..arrays import Array, Flags, Indices, lengths, ratio
from .course import Course
from .gauge import Gauge
from .planner import Planner
from .runs import Runs
from .settings import Timing
from .softening import Softened
from .warp import Warp


def fastest(
    gauge: Gauge, timing: Timing, stops: Array, holds: Callable[[Array], Flags], stretch: float
) -> Warp:
    """The plan, made `stretch` times as long unless the timing sets a duration.

    `stops` and `holds` are of key times: more places to stop, and which lie in a hold.
    """
    course, limits = gauge.course, gauge.limits
    standstills, corners = _breaks(course)
    runs = Runs.of(course, timing, np.concatenate([stops, standstills, corners]))
    # An aim may turn through a hold, and is then subject to its limits like any other move.
    runs = replace(runs, held=runs.held & ~gauge.turns_in(runs))
    planner = Planner(gauge, runs)
    # With a limit on jerk, longer ramps allow harder pushes. Which is quicker depends on the run.
    plans = [
        planner.plan(each) for each in ((1.0, 2.0) if any(x.order == 3 for x in limits) else (0.0,))
    ]
    count = len(runs.held)
    lasting = np.array([soft.run_durations(count) * stretches for soft, stretches in plans])
    best = lasting.argmin(axis=0)
    soft = _mixed([each for each, _ in plans], best)
    wanted = lasting.min(axis=0)
    holding = holds((runs.bounds[:-1] + runs.bounds[1:]) / 2) | planner.unlimited
    wanted = np.where(holding, np.maximum(wanted * ~planner.unlimited, runs.own_durations), wanted)
    kept = holding & (not timing.stretch_holds)
    wanted[kept] *= timing.stretch
    if timing.duration and not kept.all():
        left = timing.duration - wanted[kept].sum() - runs.waits.sum()
        stretch = max(left, timing.duration / 100) / wanted[~kept].sum()
    wanted[~kept] *= stretch
    progress, begins = soft.played(
        runs, wanted / soft.run_durations(count), timing.start_of(course.knots[0])
    )
    corners = np.setdiff1d(corners, stops)
    return Warp(
        course, progress, begins, timing.reverse, corners=corners, planned=True, stretch=stretch
    )


def _mixed(plans: list[Softened], best: Indices) -> Softened:
    kept = [best[plan.owners] == index for index, plan in enumerate(plans)]
    parts = [
        np.concatenate([getattr(plan, name)[rows] for plan, rows in zip(plans, kept, strict=True)])
        for name in ("owners", "durations", "points")
    ]
    order = np.argsort(parts[0], kind="stable")
    return Softened(*(part[order] for part in parts))


def _breaks(course: Course) -> tuple[Array, Array]:
    """The knots that it must stop at: standstills, then corners and jumps of curvature."""
    assert course.velocities is not None
    shapes = []
    for times, side in course.interval_ends():
        jet = course.jet_at(times, [np.ones(len(times)), np.zeros(len(times))], side)
        velocity, acceleration = course.velocities(jet[0], 1, side)
        shapes.append(
            (
                velocity * jet[1][:, None],
                acceleration * jet[1][:, None] ** 2 + velocity * jet[2][:, None],
            )
        )
    (leaving, bend_out), (arriving, bend_in) = (
        [part[1:] for part in shapes[0]],
        [part[:-1] for part in shapes[1]],
    )
    spans = np.diff(course.distances(course.knots))
    usual = lengths(bend_in) + lengths(bend_out) + ratio(1, np.maximum(spans[:-1], spans[1:]))
    broken = (lengths(leaving - arriving) > 1e-6) | (lengths(bend_out - bend_in) > 1e-5 * usual)
    standing = (
        course.standing[:-1, 1] | course.standing[1:, 0] | course.still[:-1] | course.still[1:]
    )
    return course.knots[1:-1][standing & ~(course.still[:-1] & course.still[1:])], course.knots[
        1:-1
    ][broken & ~standing]
