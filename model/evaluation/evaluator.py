"""Compiles a scene's objects into what plays, and owns everything that is cached about a scene."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from operator import attrgetter, itemgetter
from typing import Any, TypeVar, cast
from weakref import finalize

import numpy as np

from ..arrays import Array, within_range
from ..curves.blocks import BLOCK, copy_columns, for_each_block
from ..curves.knots import Side
from ..errors import WeldlineError
from ..rotation.look_at import Aim
from ..runtime.caching import cached_property
from ..runtime.jobs import interruptible
from ..scene.authored import AuthoredScene, no_such_object
from ..scene.channels import TRANSFORM
from ..scene.constraints import Follow
from ..scene.dependencies import needs_of
from ..scene.objects import Rest, SceneObject
from ..scene.outline import FEW_OBJECTS, outline_of
from ..scene.relatives import Relatives, relatives_in
from ..timing.saved_plan import SavedPlan
from ..timing.settings import Timing
from ..timing.slowing import UNSLOWED
from .aim import AimConstraint
from .aim_framing import LAGS_TO_SETTLE, lag_span, lagging
from .clock_planning import Clock, Timed
from .constraint_span import aim_span, shared_lap
from .follow import Trail, follow_span, following
from .object_table import ObjectTable
from .retiming import origin_of, with_timing
from .sampling import EvaluatedObject, Sampler, Snapshot, in_dependency_order
from .shake import shaken
from .step_cache import StepCache, without
from .timed_object import Span, TimedObject, counted_from
from .transform import Transform

Result = TypeVar("Result")

# Many objects are placed about this many poses at a time, which bounds the temporary arrays.
_POSES_AT_ONCE = 500_000
_key_range = attrgetter("key_range")


class Evaluator:
    """The motion of one scene. Each object is compiled when it is first asked for.

    It takes over from `previous` whatever was made from the very same inputs, so reuse saves time
    and never changes the motion. The objects named in `draft` are the one exception: they keep the
    timing and constraints that they have in `previous`, as planning those for each step of a drag
    would be too slow.
    """

    def __init__(
        self, scene: AuthoredScene, previous: "Evaluator | None" = None, draft: Iterable[str] = ()
    ) -> None:
        # It keeps no hold on the scene itself, so that `evaluate` can tell when that is gone.
        self._authored, self._up, self._end = scene.by_name, scene.up_vector, scene.end
        self.fps, self._up_axis = scene.fps, scene.up
        self._planned: dict[str, TimedObject] = {}  # by the plans that depend on other objects
        self._saved: Mapping[str, SavedPlan] = {}  # only within `restore`
        self._objects: dict[str, EvaluatedObject] = {}
        self._stills: dict[str, EvaluatedObject] = {}
        self._results: dict[Hashable, Any] = {}
        self._outline = scene.outline if len(scene.objects) > FEW_OBJECTS else None
        self._steps = StepCache()
        self._revisions: dict[Hashable, Any] = {}  # the latest of each, from any earlier scene
        self._drafted = {name: previous[name] for name in draft} if previous else {}
        if previous:
            self._take_over(previous)

    def _take_over(self, previous: "Evaluator") -> None:
        """Keep what an earlier scene compiled for the objects that have not changed."""
        stale = [x for x, obj in previous._authored.items() if self._authored.get(x) is not obj]
        self._steps = previous._steps.without(stale)
        self._revisions = previous._revisions.copy()
        if self._drafted:
            self.last_key_time = previous.last_key_time
        if outline := self._outline:
            # Without layers, an object plays as it did unless it or an ancestor has changed.
            doubtful = {*stale, *outline.having("layered"), *previous._drafted}
            beneath = (x for name in doubtful for x in outline.children.get(name, ()))
            doubtful.update(list(outline.walk(beneath, unless=doubtful.__contains__)))
            self._objects = without(previous._objects, doubtful)

    @property
    def is_draft(self) -> bool:
        """Whether some objects play with an earlier timing or constraint, and so not exactly."""
        return bool(self._drafted)

    def __getitem__(self, name: str) -> EvaluatedObject:
        if not isinstance(name, str) or name not in self._authored:
            raise no_such_object(name, self._authored)
        if name not in self._objects:
            ready = all(map(self._objects.__contains__, self._needs(name)))
            order = (
                [name]
                if ready
                else in_dependency_order(name, self._needs, self._objects.__contains__)
            )
            for each in order:
                self._objects[each] = self._compile(self._authored[each])
        return self._objects[name]

    @cached_property
    def start(self) -> float:
        """When the scene starts: at zero, unless a key or a timing comes earlier."""
        timings = (obj.active_timing for obj in self._maybe_layered)
        starts = [timing.start_of(0.0) for timing in timings if timing]
        return min([0.0, *starts, *map(itemgetter(0), map(_key_range, self._authored.values()))])

    @cached_property
    def last_key_time(self) -> float:
        """When the last of the timed motions ends, with whatever follows it or lags behind it."""
        ends, unusual = [0.0], {obj.name: obj for obj in self._maybe_layered}
        for obj in unusual.values():
            if obj.is_reference:  # Its keys are photographs, which take no time.
                continue
            if obj.timing and (warp := self._timed(obj).warp):
                ends.append(float(warp.events[-1]))
            else:
                ends.append(obj.key_range[1])
        if self._outline:
            others = without(self._authored, [*unusual, *self._outline.having("is_reference")])
            ends += map(itemgetter(1), map(_key_range, others.values()))
        late = [name for name, x in unusual.items() if x.follow or (x.aim and x.aim.lag)]
        return max(ends + self._arrivals(late))

    @property
    def _maybe_layered(self) -> Iterable[SceneObject]:
        """Some objects, among which are all that have a timing or a constraint."""
        names = self._outline.having("layered") if self._outline else self._authored
        return map(self._authored.__getitem__, names)

    def _arrivals(self, names: list[str]) -> list[float]:
        """When each of some objects has made its last move in the world, leaving loops aside."""
        arrivals = dict[str, float]()
        for name in names:
            for each in in_dependency_order(name, self._needs, arrivals.__contains__):
                obj = self._authored[each]
                ends = [float(t[-1]) for t, loop in self._timed(obj).keyed_timelines if not loop]
                ends += [arrivals[need] for need in needs_of(obj)]
                if obj.follow:
                    ends.append(arrivals[obj.follow.target] + obj.follow.delay)
                if obj.aim and obj.aim.target:
                    ends.append(arrivals[obj.aim.target] + LAGS_TO_SETTLE * obj.aim.lag)
                arrivals[each] = max(ends, default=-np.inf)
        return [arrivals[name] for name in names]

    @property
    def stop(self) -> float:
        """When the scene ends: with its motion, unless a duration is set."""
        return self.last_key_time if self._end is None else self._end

    @property
    def duration(self) -> float:
        """The seconds from `start` to `stop`."""
        return self.stop - self.start

    def transform(self, name: str | None, time: float) -> Transform:
        """From an object's own space to the world, at one moment. None is the world itself."""
        return Snapshot(time).space(None if name is None else self[name])

    def pose(self, name: str, times: Array, side: Side = "right") -> tuple[Array, Array]:
        """One object's positions and quaternions in the world, in the shape of `times`."""
        obj, flat = self[name], times.reshape(-1)
        if not times.ndim:
            sampler = Sampler(flat, 0, side)
            return sampler.origin(obj)[0][0], sampler.orientation(obj)[0][0]
        positions, quaternions = np.empty((len(flat), 3)), np.empty((len(flat), 4))

        def fill(block: slice) -> None:
            sampler = Sampler(flat[block], 0, side)
            copy_columns(sampler.origin(obj)[0], positions[block])
            copy_columns(sampler.orientation(obj)[0], quaternions[block])

        for_each_block(fill, len(flat))
        return positions.reshape(*times.shape, 3), quaternions.reshape(*times.shape, 4)

    def poses(self, times: Array, side: Side = "right") -> tuple[Array, Array]:
        """Every object's positions and quaternions in the world, by object and then by time."""
        count = len(self._authored)
        size = int(np.clip(_POSES_AT_ONCE // max(count, 1), 1, BLOCK))
        if count and 0 < len(times) <= size:
            placed = self._table.placements(Sampler(times, 0, side))
            return placed.positions, placed.orientations
        positions, quaternions = np.empty((count, len(times), 3)), np.empty((count, len(times), 4))
        for first in range(0, len(times) if count else 0, size):
            block = slice(first, first + size)
            placed = self._table.placements(Sampler(times[block], 0, side))
            positions[:, block], quaternions[:, block] = placed.positions, placed.orientations
        return positions, quaternions

    def restore(self, plans: Mapping[str, SavedPlan]) -> None:
        """Take up the plans under limits that were made for an equal scene, by their objects.

        One that does not fit its path is left out, and is made anew when it is needed.
        """
        self._saved = plans
        try:
            for name in plans.keys() & self._authored.keys():
                with suppress(WeldlineError):
                    self._timed(self._authored[name])
        finally:
            self._saved = {}

    def cached(self, key: Hashable, work: Callable[[], Result]) -> Result:
        """Something that is worked out from this scene once, such as its list of problems."""
        if key not in self._results:
            self._results[key] = work()
        return self._results[key]

    def revised(self, key: Hashable, work: Callable[[Result | None], Result]) -> Result:
        """Like `cached`. The work is given its result for an earlier scene, if any, to build on."""
        if key not in self._results:
            self._results[key] = self._revisions[key] = work(self._revisions.get(key))
        return self._results[key]

    def each(self, names: Iterable[str]) -> list[EvaluatedObject]:
        """Some objects as they play. It is quick for very many, if most are compiled already."""
        known = self._objects.get
        return [known(name) or self[name] for name in interruptible(names)]

    def derived(self, what: str, name: str, inputs: object, work: Callable[[], Result]) -> Result:
        """Like `cached`, for one object. Later scenes reuse it while that plays as it did."""
        return self._step(what, self._authored[name], (self[name], inputs), work)

    def known(self, what: str, name: str, inputs: object) -> Any:
        """What `derived` would give with no work, or else None."""
        return self._steps.known(what, name, (self[name], inputs))

    @cached_property
    def relatives(self) -> Relatives:
        """Finds the other parts of the model that an object was read with."""
        entries = (each.entry for each in self._authored.values())
        return relatives_in(self._outline or outline_of(tuple(entries)))

    @cached_property
    def _at_zero(self) -> Snapshot:
        return Snapshot(0.0)

    @cached_property
    def _table(self) -> ObjectTable:
        return ObjectTable(self.each(self._authored))

    def _needs(self, name: str) -> list[str]:
        return needs_of(self._authored[name])

    def _compile(self, obj: SceneObject) -> EvaluatedObject:
        """Take an object through its steps. All that it depends on is compiled already."""
        parent = self._objects[obj.parent] if obj.parent else None
        if old := self._drafted.get(obj.name):
            if old.authored is obj and old.parent is parent:
                return old
            played = EvaluatedObject(obj, old.warp, old.clocks, old.horizon, parent)
            return reduce(EvaluatedObject.constrained, old.constraints, played)
        played = self._parented(obj, parent)
        played = self._following(played, obj.follow) if obj.follow else played
        played = self._aimed(played, obj.aim) if obj.aim else played
        if obj.shake is None:
            return played
        span = self._horizon()
        return self._step("shaken", obj, (played, span), partial(shaken, played, obj.shake, span))

    def _horizon(self) -> Span:
        """All that the scene plays, with any keys that a set duration cuts off."""
        return self.start, max(self.stop, self.last_key_time)

    def _timed(self, obj: SceneObject) -> TimedObject:
        if obj.timing is None or not obj.timing.enabled:
            return TimedObject(obj)
        if obj.name in self._planned:
            return self._planned[obj.name]
        clock = Clock.of(obj, self._authored) if obj.pace == "limits" and obj.animated else None
        if clock and (obj.clock or clock.needs_trial):
            inputs = clock.involved, self._up_axis, self._end
            planned = self._step("planned", clock.members[0], inputs, partial(self._plan, clock))
            # What is reused was made from equal objects, which need not be the very same.
            self._planned |= {
                name: each
                if each.authored is self._authored[name]
                else replace(each, authored=self._authored[name])
                for name, each in planned.items()
            }
            return self._planned[obj.name]
        matrix, aimed = self._transform_at_zero(obj.parent).matrix, self._aimed_in_key_time(obj)

        def plan() -> TimedObject:
            with within_range(f"the timing of {obj.name!r}"):
                return with_timing(obj, matrix, aimed, self._saved.get(obj.name))(UNSLOWED, 0.0)

        return self._step("timed", obj, (matrix.tobytes(), aimed), plan)

    def _plan(self, clock: Clock) -> Timed:
        obj = clock.members[0]
        saved = self._saved.get(obj.name)
        with within_range(f"the timing of {obj.name!r}"):
            if obj.clock:
                plan = clock.shared_plan(self._trial, saved)
            else:
                matrix = self._transform_at_zero(obj.parent).matrix
                alone = with_timing(obj, matrix, self._aimed_in_key_time(obj), saved)

                def plan(slowing: Array, wait: float, /) -> Timed:
                    return {obj.name: alone(slowing, wait)}

            return plan(UNSLOWED, 0.0) if saved else clock.within_limits(plan, self._trial)

    def _trial(self, objects: tuple[SceneObject, ...], planned: Timed) -> "Evaluator":
        trial = Evaluator(AuthoredScene(objects, up=self._up_axis, end=self._end), self)
        trial._planned = {**self._planned, **planned} if planned else {}
        return trial

    def _parented(self, obj: SceneObject, parent: EvaluatedObject | None) -> EvaluatedObject:
        timed, horizon = self._timed(obj), None
        if timed.clocks or (obj.aim and obj.rotation and shared_lap(timed)):
            horizon = self._horizon()
        make = partial(EvaluatedObject, obj, timed.warp, timed.clocks, horizon, parent)
        return self._step("parented", obj, (timed.warp, horizon, parent), make)

    def _following(self, subject: EvaluatedObject, follow: Follow) -> EvaluatedObject:
        leader = self._objects[follow.target]
        span, loop = follow_span(subject, leader, follow.delay, self._horizon)

        def make() -> EvaluatedObject:
            return following(subject, Trail(leader, follow.delay), span, loop)

        return self._step("following", subject.authored, (subject, leader, span), make)

    def _lagging(self, obj: SceneObject, aim: Aim, target: EvaluatedObject) -> EvaluatedObject:
        span, loop = lag_span(target, self._horizon())
        make = partial(lagging, target.point(aim.offset), aim.lag, span, loop)
        return self._step("lagging", obj, (target, span), make)

    def _aimed(self, subject: EvaluatedObject, aim: Aim) -> EvaluatedObject:
        target = self._objects[aim.target] if aim.target else None
        goal = target.point(aim.offset) if target else None
        if target and aim.lag and target.world_timelines:
            goal = target = self._lagging(subject.authored, aim, target)
        span, loop = aim_span(subject, goal, lambda: (self.start, self.stop))
        others = (each.world_timelines for each in (subject.parent, target) if each)
        keyed = None if any(others) else self._aimed_in_key_time(subject.authored)
        in_key_time = cast(AimConstraint, keyed.constraints[-1]) if keyed else None

        # Only banking needs these, and the scene's end can be slow to find.
        inner = (span[0] > self.start, span[1] < self.stop) if aim.banking else (False, False)

        def make() -> EvaluatedObject:
            constraint = AimConstraint(subject, goal, self._up, span, loop, in_key_time, inner)
            return subject.constrained(constraint)

        inputs = subject, target, self._up.tobytes(), span, keyed, inner
        return self._step("aimed", subject.authored, inputs, make)

    def _aimed_in_key_time(self, obj: SceneObject) -> EvaluatedObject | None:
        """An object with its aim and no timing, for limits to allow for. All else stands still.

        Its motion is given within its parent, as a timing applies the parent's matrix itself.
        """
        aim, timing = obj.aim, obj.timing
        if not (aim and timing and timing.pace == "limits" and obj.limits.given and obj.animated):
            return None
        if obj.follow:
            return None
        if aim.target is not None:
            carriers = (self._authored[each.name] for each in self._still(aim.target).lineage)
            if any(each.animated or each.constraints for each in carriers):
                return None
            point = self._transform_at_zero(aim.target).to_world(np.array(aim.offset))
            aim = replace(aim, target=None, point=tuple(point))
        aim = replace(aim, banking=0.0)
        untimed = replace(obj, timing=Timing(reverse=timing.reverse), aim=aim)

        def make() -> EvaluatedObject:
            parent = self._still(obj.parent) if obj.parent else None
            plain = EvaluatedObject(counted_from(untimed, origin_of(obj)), parent=parent)
            lap = plain.lap("position")
            aimed = AimConstraint(plain, None, self._up, lap or plain.span, bool(lap))
            return replace(plain.constrained(aimed), parent=None)

        space = self._transform_at_zero(obj.parent)
        inputs = aim.point, *(each.tobytes() for each in (self._up, space.matrix, space.origin))
        return self._step("aimed in key time", obj, inputs, make)

    def _transform_at_zero(self, name: str | None) -> Transform:
        """The space that a timing measures in. It must not depend on any other timing."""
        return self._at_zero.space(self._still(name) if name else None)

    def _still(self, name: str) -> EvaluatedObject:
        """An object and its ancestors, held as their keys have them at time zero."""
        for each in in_dependency_order(name, self._needs, self._stills.__contains__):
            if each not in self._stills:
                obj = self._authored[each]
                rest = Rest(*(tuple(obj.value(c, 0.0)) for c in TRANSFORM))
                still = SceneObject(each, pivot=obj.pivot, rest=rest)
                self._stills[each] = EvaluatedObject(
                    still, parent=self._stills.get(obj.parent or "")
                )
        return self._stills[name]

    def _step(
        self, step: str, obj: SceneObject, inputs: tuple[object, ...], make: Callable[[], Result]
    ) -> Result:
        """The known result of a step, if its inputs are the same, or else a new one."""
        return self._steps.result(step, obj.name, inputs, make)


# By the identity of each scene that is alive and has been played.
_evaluators: dict[int, Evaluator] = {}


def evaluate(scene: AuthoredScene, previous: Evaluator | None = None) -> Evaluator:
    """The evaluator that a scene's own methods use. The first call makes it, from `previous`."""
    if (evaluator := _evaluators.get(id(scene))) is None:
        evaluator = _evaluators.setdefault(id(scene), Evaluator(scene, previous))
        finalize(scene, _evaluators.pop, id(scene), None)
    return evaluator


def hand_over(before: AuthoredScene, after: AuthoredScene) -> None:
    """Let a changed scene reuse what was compiled for the one before it, if anything was."""
    if previous := _evaluators.get(id(before)):
        evaluate(after, previous)


def release(scene: AuthoredScene) -> None:
    """Free what was compiled for a scene. It is worked out again if the scene is played."""
    _evaluators.pop(id(scene), None)
    vars(scene).pop("outline", None)
