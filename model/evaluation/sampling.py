"""Objects as they play, and the sampler that works out their motion in the world.

An object's motion is a sequence of steps: its tracks through its timing, then each of its
constraints, then its parent's transform. A sampler runs each step once, in dependency order.
"""

from collections.abc import Callable, Iterable, Iterator, MutableMapping
from dataclasses import dataclass, field, replace
from typing import Protocol, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Array, number
from ..curves.jets import Jet
from ..curves.knots import Side
from ..curves.sampling_grids import Timeline
from ..curves.track import Track
from ..rotation import quaternion, rates
from ..runtime.caching import cached_property
from ..runtime.jobs import stop_if_cancelled
from ..scene.channels import Channel
from ..scene.objects import Rest, SceneObject
from ..timing.time_warp import TimeWarp
from ..timing.track_clock import fits
from .timed_object import Readings, Span, TimedObject
from .transform import WORLD, Transform

Node = TypeVar("Node")


class Constraint(Protocol):
    """A step that changes one channel of an object, in the light of other objects' motion."""

    channel: Channel  # the one that it changes
    targets: (
        "tuple[EvaluatedObject, ...]"  # the other objects whose positions it reads, at that moment
    )
    timelines: list[Timeline]  # the times at which it may make a rate jump
    span: Span  # when it is at work; outside this it holds, or repeats if it loops
    loop: bool
    place_in_chain: int  # one more than that of any constraint that it depends on

    @property
    def grid(self) -> Array:
        """Times that lie close together wherever it changes quickly."""

    def apply(self, jet: Jet, sampler: "Sampler") -> Jet:
        """The channel in the parent's space, given what it is before this step."""


@dataclass(frozen=True, eq=False, repr=False)
class EvaluatedObject(TimedObject):
    """An object as it plays, linked to all that its motion depends on. It takes scene times."""

    parent: "EvaluatedObject | None" = None
    constraints: tuple[Constraint, ...] = ()
    base: "EvaluatedObject | None" = None  # itself, before the last of its constraints
    unshaken: "EvaluatedObject | None" = None  # itself, before a shake

    @property
    def steady(self) -> "EvaluatedObject":
        """Itself, without any shake."""
        return self.unshaken or self

    def constrained(self, constraint: Constraint) -> "EvaluatedObject":
        """The same object with one more step."""
        return replace(self, constraints=(*self.constraints, constraint), base=self)

    @property
    def layered(self) -> bool:
        """Whether a timing or a constraint makes it play otherwise than its tracks."""
        return bool(self.warp or self.constraints)

    @property
    def animated(self) -> bool:
        """Whether it may move within its parent."""
        return self.layered or self.authored.animated

    @cached_property
    def varying(self) -> dict[Channel, Track | None]:
        """Each channel that has keys or a constraint, with its track if that plays as it is."""
        keyed = {name: None if self.warp else track for name, track in self.authored.tracks.items()}
        return keyed | {each.channel: None for each in self.constraints}

    @cached_property
    def scaled(self) -> bool:
        """Whether its scale may be anything but one."""
        own = self.authored
        return bool(own.scale or self.constraint_on("scale")) or own.rest.scale != (1.0, 1.0, 1.0)

    @property
    def carried(self) -> bool:
        """Whether any of its ancestors may move."""
        return any(each.animated for each in self.lineage[1:])

    @property
    def lineage(self) -> list["EvaluatedObject"]:
        """Itself, its parent, and so on up to the top level."""
        chain = [self]
        while parent := chain[-1].parent:
            chain.append(parent)
        return chain

    @property
    def timelines(self) -> list[Timeline]:
        """The times at which its rates within its parent may jump."""
        return self.keyed_timelines + [line for each in self.constraints for line in each.timelines]

    @property
    def world_timelines(self) -> list[Timeline]:
        """The times at which its rates in the world may jump."""
        # Aims can reach one track by many ways.
        lines = (line for each in self.lineage for line in each.timelines)
        return list({id(line[0]): line for line in lines}.values())

    def extent(self, channel: Channel) -> tuple[Span, bool]:
        """A stretch of the scene that shows all that a channel does, and whether it repeats."""
        track, lap = self.authored.track(channel), self.lap(channel)
        if constraint := self.constraint_on(channel):
            in_step = track is None or len(track) < 2 or (lap and fits(lap, constraint.span))
            if in_step or not constraint.loop:
                return constraint.span, constraint.loop
        elif lap or not (track and track.loop):
            return lap or self.span, bool(lap)
        return self.horizon or self.span, False

    def point(self, offset: tuple[float, ...]) -> "EvaluatedObject":
        """A point of its own space, such as its pivot, as a child that can be sampled."""
        if not any(offset):
            return self
        return EvaluatedObject(SceneObject(self.name, rest=Rest(position=offset)), parent=self)

    def parent_transform(self, time: float) -> Transform:
        """From its parent's space to the world, at one moment."""
        return Snapshot(time).space(self.parent)

    def path_transform(self, time: float) -> Transform:
        """From the space of its position keys to the world: the parent's, shifted by `shifts`."""
        parent, shift = self.parent_transform(time), self.shifts(np.array([time]))[0]
        return replace(parent, origins=[parent.to_world(shift)])

    def shifts(self, times: Array) -> Array:
        """What its constraints add to its keyed position, in its parent's space."""
        if not self.constraint_on("position"):
            return np.zeros((len(times), 3))
        return self.jet("position", times, 0)[0] - self.keyed_jet("position", times, 0, "right")[0]

    def constraint_on(self, channel: Channel) -> Constraint | None:
        """The last of its constraints that changes a channel."""
        for each in reversed(self.constraints):
            if each.channel == channel:
                return each
        return None

    def jet(self, channel: Channel, times: Array, order: int, side: Side = "right") -> Jet:
        """One of its channels in its parent's space, with derivatives."""
        return Sampler(times, order, side).local(self, channel)

    def value(self, channel: Channel, time: float) -> Array:
        """One of its channels in its parent's space, as the editor shows it."""
        return Snapshot(time).value(self, channel)

    def aim_at(self, time: float) -> Array:
        """The turn that its constraints put beneath its keyed rotation."""
        if not self.steady.constraint_on("rotation"):
            return quaternion.IDENTITY
        keyed = self.keyed_value("rotation", time)
        return quaternion.multiply(self.steady.value("rotation", time), quaternion.conjugate(keyed))

    def motion(self, times: Array, order: int, side: Side = "right") -> "Motion":
        """Its motion in the world. To sample several objects together, share a `Sampler`."""
        return Motion(self, Sampler(times, order, side))


def in_dependency_order(
    last: Node, needs: Callable[[Node], Iterable[Node]], done: Callable[[Node], bool]
) -> Iterator[Node]:
    """What `last` needs and is not done, each after its own needs, and then `last` itself.

    This is a depth-first search with its own stack, as parents can nest deeper than Python's.
    """
    seen, stack = {last}, [(last, iter(needs(last)))]
    while stack:
        need = next((each for each in stack[-1][1] if each not in seen and not done(each)), None)
        if need is None:
            yield stack.pop()[0]
        else:
            seen.add(need)
            stack.append((need, iter(needs(need))))


class Sampler:
    """Samples any objects at one array of times, and keeps each result for those that need it."""

    on_keys = False  # whether a time that is next to a key gives that key's own value

    def __init__(self, times: Array, order: int, side: Side = "right") -> None:
        stop_if_cancelled()  # Most long loops over objects make a sampler for each.
        self.times, self.order, self.side = times, order, side
        self._locals: MutableMapping[EvaluatedObject, dict[Channel, Jet]] = {}
        self._transforms: MutableMapping[EvaluatedObject, Transform] = {}
        self._readings: Readings = {}
        self._shifted: MutableMapping[object, Sampler] = {}

    def shifted(self, owner: object, times: Callable[[], Array]) -> "Sampler":
        """A sampler of other times, such as earlier ones. It is made once for each owner."""
        if owner not in self._shifted:
            self._shifted[owner] = self._at(times())
        return self._shifted[owner]

    def _at(self, times: Array) -> "Sampler":
        return Sampler(times, self.order, self.side)

    def local(self, obj: EvaluatedObject, channel: Channel) -> Jet:
        """A channel in the parent's space, after timing and constraints."""
        known = self._locals.setdefault(obj, {})
        if channel not in known:
            known[channel] = self._sample(obj, channel)
        return known[channel]

    def knows(self, obj: EvaluatedObject, channel: Channel) -> bool:
        """Whether it has sampled a channel already."""
        return channel in self._locals.get(obj, ())

    def transform(self, obj: EvaluatedObject) -> Transform:
        """From an object's own space to the world."""
        if obj not in self._transforms and not (obj.parent or obj.constraints):
            self._transforms[obj] = self._world_transform(obj)
        if obj not in self._transforms:
            for each in in_dependency_order(obj, self._needs, self._transforms.__contains__):
                self._transforms[each] = self._world_transform(each)
        return self._transforms[obj]

    def pivot(self, obj: EvaluatedObject) -> Jet:
        """The point in the world that an object turns about, and that its welds steer."""
        position = self.local(obj, "position")
        if any(obj.authored.pivot):
            position = [position[0] + obj.authored.pivot, *position[1:]]
        return self.transform(obj.parent).place(position) if obj.parent else position

    def origin(self, obj: EvaluatedObject) -> Jet:
        """An object's position in the world. Only with a pivot does its own turning matter."""
        return self.transform(obj).origins if any(obj.authored.pivot) else self.pivot(obj)

    def orientation(self, obj: EvaluatedObject) -> Jet:
        """An object's quaternion in the world, with the quaternion's own derivatives."""
        q = self.local(obj, "rotation")
        return self.transform(obj.parent).orient(q) if obj.parent else q

    def _sample(self, obj: EvaluatedObject, channel: Channel) -> Jet:
        if obj.base is None:
            return self._keyed(obj, channel)
        before, last = self.local(obj.base, channel), obj.constraints[-1]
        return last.apply(before, self) if last.channel == channel else before

    def _keyed(self, obj: EvaluatedObject, channel: Channel) -> Jet:
        return obj.keyed_jet(channel, self.times, self.order, self.side, self._readings)

    def _world_transform(self, obj: EvaluatedObject) -> Transform:
        pose = self.local(obj, "position"), self.local(obj, "rotation")
        scale = self.local(obj, "scale") if obj.scaled else None
        own = Transform.of(*pose, scale, np.array(obj.authored.pivot))
        return self._transforms[obj.parent] @ own if obj.parent else own

    def _needs(self, obj: EvaluatedObject) -> list[EvaluatedObject]:
        """The objects whose whole transforms it reads. Of a target it reads only `origin`."""
        targets = (target for each in obj.constraints for target in each.targets)
        carriers = (each if any(each.authored.pivot) else each.parent for each in targets)
        return [each for each in (obj.parent, *carriers) if each]


class Snapshot(Sampler):
    """Samples one moment as the editor shows it: on a key, that key's own value.

    It may outlive a scene. Objects that an edit leaves alone are then not sampled again.
    """

    on_keys = True

    def __init__(self, time: float) -> None:
        self.time = number(time, "the time")
        super().__init__(np.array([self.time]), 0)
        self._locals, self._transforms = WeakKeyDictionary(), WeakKeyDictionary()
        self._shifted = WeakKeyDictionary()
        self._key_times = WeakKeyDictionary[TimeWarp, float]()

    def key_time(self, obj: EvaluatedObject) -> float:
        """The time of an object's keys that plays now. Objects in step find it only once."""
        if obj.warp is None:
            return self.time
        if (time := self._key_times.get(obj.warp)) is None:
            time = self._key_times[obj.warp] = obj.key_time(self.time)
        return time

    def space(self, obj: EvaluatedObject | None) -> Transform:
        """`transform`, without its axis for the times. None stands for the world itself."""
        return self.transform(obj)[0] if obj else WORLD

    def value(self, obj: EvaluatedObject, channel: Channel) -> Array:
        """`local`, without its axes for derivatives and times."""
        return self.local(obj, channel)[0][0]

    def _at(self, times: Array) -> Sampler:
        return Snapshot(times[0]) if len(times) == 1 else Sampler(times, 0)

    def _keyed(self, obj: EvaluatedObject, channel: Channel) -> Jet:
        if channel in obj.clocks:
            return [obj.keyed_value(channel, self.time)[None]]
        return [obj.authored.value(channel, self.key_time(obj))[None]]


@dataclass(frozen=True)
class Motion:
    """An object's position and orientation in the world, with exact derivatives.

    Each list has an array for each order of derivative, and each array a row for each time.
    """

    obj: EvaluatedObject
    sampler: Sampler = field(repr=False)

    @property
    def times(self) -> Array:
        """The times of the rows."""
        return self.sampler.times

    @cached_property
    def linear(self) -> Jet:
        """Position, velocity, acceleration and jerk, as far as the order that was asked for."""
        return self.sampler.origin(self.obj)

    @cached_property
    def angular(self) -> Jet:
        """The quaternion, then angular velocity, acceleration and jerk, in the world frame."""
        return [self.rotation[0], *rates.angular_rates(self.rotation)]

    @cached_property
    def body_angular(self) -> Jet:
        """Like `angular`, but with the rates in the object's own frame, as SciPy has them."""
        return [self.rotation[0], *rates.body_rates(self.rotation)]

    @cached_property
    def rotation(self) -> Jet:
        """The quaternion and its own derivatives."""
        return self.sampler.orientation(self.obj)
