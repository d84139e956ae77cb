"""Where an aim looks: at a target, or along its path. Both give vectors in the world."""

from dataclasses import dataclass

import numpy as np

from ..arrays import EPSILON, Array, Flags, dot
from ..curves import jets
from ..curves.easing import SegmentPace, without_eases
from ..curves.jets import Jet
from ..curves.knots import Side
from ..curves.sampling_grids import Timeline
from ..runtime.caching import cached_property
from ..timing.arc_length_path import ArcLengthPath
from .constraint_span import target_timelines
from .follow import FollowConstraint, Trail
from .sampling import EvaluatedObject, Sampler

# Two points, or two times, that are nearer than this share of their size differ only by rounding.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class TowardsTarget:
    """From an object's pivot to a target's origin."""

    subject: EvaluatedObject
    target: EvaluatedObject

    @property
    def timelines(self) -> list[Timeline]:
        """The times at which the direction's rates may jump: those of the two objects."""
        return self.subject.world_timelines + target_timelines(self.subject, self.target)

    def vectors(self, sampler: Sampler) -> Jet:
        """Vectors of any length with their rates. Zero is no direction."""
        there, here = sampler.origin(self.target), sampler.pivot(self.subject)
        apart = [a - b for a, b in zip(there, here, strict=True)]
        rows = 0 if len(apart[0]) == 1 else slice(None)  # Single numbers are quicker.
        gaps, places = apart[0][rows], here[0][rows]
        apart[0][dot(gaps, gaps) <= (2 * _ROUNDING) ** 2 * dot(places, places) + 1e-60] = 0.0
        return apart


@dataclass(frozen=True)
class AlongPath:
    """The tangent of an object's path, which a pause or an ease does not take away."""

    subject: EvaluatedObject

    @property
    def timelines(self) -> list[Timeline]:
        """The times at which the tangent or its rates may jump, which include its standstills."""
        obj = self.subject
        lines = obj.keyed_timelines + (obj.parent.world_timelines if obj.parent else [])
        if (course := self._course) is None:
            return lines
        knots = self._pace.eased_times(course.knots) if self._pace else course.knots
        return [*lines, (np.sort(obj.scene_times(knots)), False)]

    def vectors(self, sampler: Sampler) -> Jet:
        """Vectors of any length with their rates. Zero is no direction."""
        obj, course, order = self.subject, self._course, sampler.order
        path, timing = obj.authored.position, obj.authored.timing
        if path is None or course is None or course.velocities is None:
            return jets.constant(np.zeros((len(sampler.times), 3)), order)
        _, inner, side = obj.key_jet(sampler.times, order, sampler.side, "position")
        lap = path.knots.wrapped(inner[0], side) if path.loop else inner[0]
        on_path = lap.clip(path.times[0], path.times[-1])
        along = [on_path, *(part * (on_path == lap) for part in inner[1:])]
        if self._pace:
            along = jets.compose(self._pace.uneased_times(on_path, order, side), along)
        tangent, moving = _tangents(course, along[0], order, side)
        tangent = jets.compose_vectors(tangent, along)
        sign = moving[:, None] * (-1.0 if timing and timing.enabled and timing.reverse else 1.0)
        ahead = [part * sign for part in tangent]
        return sampler.transform(obj.parent).turn(ahead) if obj.parent else ahead

    @property
    def _pace(self) -> SegmentPace | None:
        path = self.subject.authored.position
        return path.cached(SegmentPace) if path and path.retimed else None

    @cached_property
    def _course(self) -> ArcLengthPath | None:
        """The path without its eases, so that it has an exact tangent at an eased key."""
        keyed = self.subject.authored.position
        if keyed is None or len(keyed) < 2:
            return None
        path = without_eases(keyed)

        def velocities(times: Array, order: int, side: Side) -> Jet:
            return [path(times, k + 1, side) for k in range(order + 1)]

        return ArcLengthPath(velocities, path.times, 16 * EPSILON * np.abs(path.values).max())


@dataclass(frozen=True)
class AlongTrail:
    """The tangent of the path that a leader has taken."""

    trail: Trail
    leading: "AlongPath | AlongTrail"

    @property
    def timelines(self) -> list[Timeline]:
        """Those of the leader's path, later by the delay.

        Any others would only shorten the turn at a corner, and no slower pace could then ease it.
        """
        return [(times + self.trail.delay, loop) for times, loop in self.leading.timelines]

    def vectors(self, sampler: Sampler) -> Jet:
        """Vectors of any length with their rates. Zero is no direction."""
        return self.leading.vectors(self.trail.sampler(sampler))


def along_path(subject: EvaluatedObject) -> AlongPath | AlongTrail:
    """The direction of an object's own path, or of its leader's if it follows one."""
    for step in subject.constraints:
        if isinstance(step, FollowConstraint):
            return AlongTrail(step.trail, along_path(step.trail.leader))
    return AlongPath(subject)


def _tangents(course: ArcLengthPath, times: Array, order: int, side: Side) -> tuple[Jet, Flags]:
    """The unit direction of travel at some key times, and whether there is one."""

    def at(clear: Array, order: int) -> tuple[Jet, Flags]:
        assert course.velocities is not None
        velocity = course.velocities(clear, order, side)
        moving = ~course.still[course.intervals(clear, side)] & velocity[0].any(axis=1)
        velocity[0][~moving] = 1.0
        return jets.normalised(velocity), moving

    clear = course.clear_of_standstills(times, side)
    tangent, moving = at(clear, order)
    # Beside a standstill a Taylor series carries it on. Holding it there would make a jolt.
    near = np.flatnonzero(np.abs(times - clear) > _ROUNDING * np.abs(times).max(initial=0))
    if len(near):
        (value, rate, bend), _ = at(clear[near], 2)
        way = (times - clear)[near, None]
        carried = [value + way * (rate + way * bend / 2), rate + way * bend, bend, 0 * bend]
        for whole, part in zip(tangent, jets.normalised(carried[: order + 1]), strict=True):
            whole[near] = part
    return tangent, moving
