"""The aim constraint: turns an object to look at a target, at a point, or along its path."""

from weakref import ref

import numpy as np

from ..arrays import Array, dot, lengths, midpoints, within_range
from ..curves import jets
from ..curves.jets import Jet
from ..curves.knots import Knots, Side
from ..curves.modes import Mode
from ..curves.sampling_grids import knots_between
from ..curves.spline import Spline
from ..errors import WeldlineError
from ..rotation import quaternion, rates
from ..rotation.look_at import LookAtCurve
from ..runtime.caching import cached_property
from ..scene.channels import Channel
from ..scene.objects import Rest, SceneObject
from .aim_directions import TowardsTarget, along_path
from .aim_framing import framed
from .approximation import ApproximateTransform
from .constraint_span import PLANNED_EXACTLY, place_in_chain, target_timelines
from .sampling import Constraint, EvaluatedObject, Motion, Sampler
from .timed_object import Span
from .transform import Transform

GRAVITY = 9.80665
_BANK_LAG = 0.12  # seconds over which the lean is averaged, so that it is smooth
_BANK_REACH = 6  # samples to each side, at two for each of those lags
_AT_REST = 1e-6  # of the top speed
_MOST_EVENTS, _MOST_BANK_KEYS = 4_000_000, 200_000
_MOST_LAPPED_KEYS = 100_000  # A few keys in a loop can stand for any amount of work.
_MOST_SHARED_TIMES, _MOST_SHARED_SAMPLERS = 64, 8  # Each keeps all that it has sampled.

Samplers = dict[object, Sampler]


class AimConstraint:
    """Puts a look-at rotation beneath an object's own, which then adds to it.

    The direction is sampled exactly. A plan, made on first use, says how to bridge the moments
    that have no direction, or no level horizon.
    """

    channel: Channel = "rotation"

    def __init__(
        self,
        subject: EvaluatedObject,
        target: EvaluatedObject | None,
        up: Array,
        span: Span,
        loop: bool,
        in_key_time: "AimConstraint | None" = None,
        inner_ends: tuple[bool, bool] = (False, False),
    ) -> None:
        """`in_key_time` is the same aim with no timing, if limits were planned with that.

        `inner_ends` says whether the scene plays on before its span, and after it.
        """
        assert subject.authored.aim is not None
        self._subject, self._aim, self._up = subject, subject.authored.aim, up
        self.span, self.loop = span, loop
        self._in_key_time, self._inner_ends = in_key_time, inner_ends
        self.targets: tuple[EvaluatedObject, ...] = (target,) if target else ()
        self.timelines = [(np.array(span), loop), *target_timelines(subject, target)]
        self.place_in_chain = place_in_chain(subject, target)
        self.approximation: ApproximateTransform | None = None  # made by `approximate`
        if self._aim.point is not None:
            target = EvaluatedObject(SceneObject("point", rest=Rest(self._aim.point)))
        self._direction = TowardsTarget(subject, target) if target else along_path(subject)

    def apply(self, jet: Jet, sampler: Sampler) -> Jet:
        """The aimed rotation in the parent's space, given the keyed one."""
        obj, order = self._subject, sampler.order
        with within_range(f"the aim of {obj.name!r}"):
            within = self._within(sampler.times, sampler.side)
            q = self._unbanked(within, sampler)
            if self._banking is not None:
                leans = [
                    self._banking(within, k, sampler.side) * (0, 0, 1) for k in range(order + 1)
                ]
                q = rates.multiply(q, rates.from_turn(leans))
            if order and not self.loop:
                q = [q[0], *(part * (within == sampler.times)[:, None] for part in q[1:])]
            if any(self._aim.place) and obj.authored.has_perspective:
                q = framed(q, obj.authored, sampler.local(obj, "field_of_view"), self._up)
            if (facing := obj.authored.facing)[0] != 1:
                q = [quaternion.multiply(part, facing) for part in q]
            if obj.parent:
                q = sampler.transform(obj.parent).relative(q)
            return q if self._adds_nothing else rates.multiply(q, jet)

    @cached_property
    def grid(self) -> Array:
        """Times that lie close together wherever it turns."""
        if self._in_key_time and (warp := self._subject.warp):
            return np.unique(warp.times_of(self._in_key_time.grid + warp.key_origin))
        grid = self._plan.grid
        return grid[(grid >= self.span[0]) & (grid <= self.span[1])]

    def approximate(self) -> ApproximateTransform:
        """The aimed object's transform in the world, for later aims in a chain to plan with."""
        if self.approximation is None:
            aimed = self._subject.constrained(self)

            def exact(times: Array, order: int, side: Side) -> Transform:
                return _ChainSampler(self, times, order, side).transform(aimed)

            self.approximation = ApproximateTransform(exact, self.grid, self.loop)
        return self.approximation

    def _unbanked(self, within: Array, sampler: Sampler) -> Jet:
        order, side = sampler.order, sampler.side
        if (keyed := self._in_key_time) and (warp := self._subject.warp):
            # The limits hold only for the very blends that they were planned with.
            clock = self._subject.clocks.get("position", warp)
            exact, inner, side = clock.key_times(within, order, side)
            q = keyed._plan.jet(keyed._within(exact, side), 0, side)
            if order:
                in_key_time = keyed._plan.jet(keyed._within(inner[0], side), order, side)
                q += jets.compose_vectors(in_key_time, inner)[1:]
            return q
        # Outside its span the direction holds or repeats as the aim does, unless a loop runs on.
        if (
            self._outlasted
            and within is not sampler.times
            and not np.array_equal(within, sampler.times)
        ):
            sampler = Sampler(within, order, side)
        vectors = self._direction.vectors(sampler)
        return self._plan.jet(within, order, side, vectors)

    def _within(self, times: Array, side: Side) -> Array:
        if self.loop:
            return Knots(np.array(self.span), loop=True).wrapped(times, side)
        if len(times) == 1 and self.span[0] <= times[0] <= self.span[1]:
            return times
        return times.clip(*self.span)

    @cached_property
    def _adds_nothing(self) -> bool:
        """Whether the object has no turn of its own to add to the aim."""
        obj = self._subject.authored
        turned = obj.rotation or self._subject.constraint_on("rotation")
        return not turned and obj.rest.rotation == tuple(quaternion.IDENTITY)

    @cached_property
    def _outlasted(self) -> bool:
        """Whether a loop or a constraint that it depends on runs on beyond its span."""
        objects = [obj for each in (self._subject, *self.targets) for obj in each.lineage]
        tracks = [track for obj in objects for track in obj.authored.tracks.values()]
        steps = [step for obj in objects for step in obj.constraints]
        loops = [each.loop for each in tracks] + [x for step in steps for _, x in step.timelines]
        longer = any(step.loop or step.span[1] > self.span[1] for step in steps)
        return not self.loop and (any(loops) or longer)

    @cached_property
    def _plan(self) -> LookAtCurve:
        lines, name = self._direction.timelines, self._subject.name
        most = sum(len(times) for times, _ in lines) + _MOST_LAPPED_KEYS
        events = knots_between(lines, *self.span, min(most, _MOST_EVENTS))
        if events is None and most < _MOST_EVENTS and any(loop for _, loop in lines):
            raise WeldlineError(
                f"the aim of {name!r} follows loops through more than the limit of "
                f"{_MOST_LAPPED_KEYS:,} keys; shorten the scene"
            )
        events = np.linspace(*self.span, 10_000) if events is None else events

        owner = ref(self)  # A cycle would keep long tracks alive until a full search for garbage.

        def vectors(times: Array, order: int, side: Side) -> Jet:
            aim = owner()
            assert aim is not None
            return aim._direction.vectors(_ChainSampler(aim, times, order, side))

        with within_range(f"the aim of {name!r}"):
            return LookAtCurve(vectors, events, self._up, self._aim.twist, self.loop)

    @cached_property
    def _banking(self) -> Spline | None:
        """The lean that would balance its sideways acceleration, smoothed by a Gaussian filter."""
        if not self._aim.banking:
            return None
        start, stop = self.span
        count = int(np.clip((stop - start) / _BANK_LAG * 2, 16, _MOST_BANK_KEYS))
        times = np.linspace(start, stop, count + 1)
        middles = midpoints(times)
        q = self._unbanked(middles, _ChainSampler(self, middles, 0, "right"))[0]
        _, velocities, accelerations = _ChainSampler(self, middles, 2, "right").pivot(self._subject)
        leans = -np.arctan2(dot(accelerations, quaternion.rotate(q, (1, 0, 0))), GRAVITY)
        # Where the object starts from rest or comes to rest, a lean that did not would be a jolt.
        ends = _ChainSampler(self, np.array(self.span), 1, "right").pivot(self._subject)[1]
        resting = (lengths(ends) <= _AT_REST * lengths(velocities).max()) & (not self.loop)
        # A plan under limits is from rest to rest, even at the scene's ends.
        planned = any(each.warp and each.warp.planned for each in self._subject.lineage)
        resting &= (np.array(self._inner_ends) & (not self._aim.flat_peaks)) | planned
        # An `auto` key stops at a peak, and so the samples of a smooth curve would ripple there.
        modes = np.full(count + 1, Mode.AUTO if self._aim.flat_peaks else Mode.MIN_JERK, np.uint8)
        for end, within_reach in (0, slice(_BANK_REACH)), (-1, slice(-_BANK_REACH, None)):
            if resting[end]:
                modes[end] = Mode.REST
                leans[within_reach] = leans[within_reach].mean()  # The filter then rests there too.
        weights = np.exp(-(((np.arange(2 * _BANK_REACH) - _BANK_REACH + 0.5) / 2) ** 2) / 2)
        padded = np.pad(leans, _BANK_REACH, "wrap" if self.loop else "edge")
        leans = np.convolve(padded, weights / weights.sum(), "valid") * self._aim.banking
        return Spline(times, leans, modes, loop=self.loop)


class _ChainSampler(Sampler):
    """Stops at the approximations in a long chain of aims, and samples one aim exactly."""

    def __init__(self, exact: Constraint | None, times: Array, order: int, side: Side) -> None:
        super().__init__(times, order, side)
        self._exact = exact

    def _needs(self, obj: EvaluatedObject) -> list[EvaluatedObject]:
        # Until an approximation is made the search goes on, so that they are made in order.
        aim = self._approximated(obj)
        return [] if aim and aim.approximation else super()._needs(obj)

    def _world_transform(self, obj: EvaluatedObject) -> Transform:
        if aim := self._approximated(obj):
            return aim.approximate().at(self.times, self.order, self.side)
        return super()._world_transform(obj)

    def _approximated(self, obj: EvaluatedObject) -> AimConstraint | None:
        aim = obj.constraints[-1] if obj.constraints else None
        if isinstance(aim, AimConstraint) and aim is not self._exact:
            return aim if aim.place_in_chain >= PLANNED_EXACTLY else None
        return None


def analysed_motion(
    obj: EvaluatedObject, times: Array, order: int, side: Side, shared: Samplers | None = None
) -> Motion:
    """An object's motion, for work that samples every object many times, each at its own times.

    Deep in a chain of aims it is right to about ten digits, and costs no more than near the top.
    Anywhere else it is exact. `shared` keeps the last few samplers, so that objects with keys at
    the same times, such as the bones of a skeleton, sample their ancestors once between them.
    """
    sampler: Sampler = _ChainSampler(exact := obj.constraint_on("rotation"), times, order, side)
    if shared is not None and len(times) <= _MOST_SHARED_TIMES:
        if len(shared) > _MOST_SHARED_SAMPLERS:
            shared.clear()
        sampler = shared.setdefault((exact, times.tobytes(), order, side), sampler)
    return Motion(obj, sampler)
