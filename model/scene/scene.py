"""Everything that the user has authored, as one immutable value."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self, get_args

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, number, numbers
from ..curves.blocks import in_blocks
from ..curves.jets import MAX_JET_ORDER
from ..curves.knots import Side
from ..curves.piecewise import check_sampling
from ..curves.track import Track
from ..errors import WeldlineError
from ..runtime.caching import own_fields
from . import binding
from .capacity import MOST_KEYS, MOST_OBJECTS, check_size
from .dependencies import check_dependencies, needs_of
from .motion import Frame, Lineage, Motion
from .objects import Rest, SceneObject, TrackId
from .played import Played

UpAxis = Literal["+x", "-x", "+y", "-y", "+z", "-z"]
SLOWEST_RATE, FASTEST_RATE = 0.001, 1_000_000.0


@dataclass(frozen=True)
class Scene:
    objects: tuple[SceneObject, ...] = ()
    up: UpAxis = field(default="+y", kw_only=True)
    fps: float = field(default=30.0, kw_only=True)
    # When the scene ends, if not at its last key.
    end: float | None = field(default=None, kw_only=True)
    # The clock time, in seconds, that the scene counts as zero.
    time_origin: float = field(default=0.0, kw_only=True)
    # To add to its shortest decimal digits, as one float cannot hold a stamp in nanoseconds.
    time_origin_remainder: float = field(default=0.0, kw_only=True)
    # What the animation is called in formats that name it, such as glTF.
    clip_name: str = field(default="", kw_only=True)

    def __post_init__(self) -> None:
        if not isinstance(self.objects, Iterable):
            raise WeldlineError("a scene's objects must be given as a tuple or a list")
        object.__setattr__(self, "objects", tuple(self.objects))
        for name in ("fps", "time_origin", "time_origin_remainder", "end"):
            if name != "end" or self.end is not None:
                what = f"a scene's {name.replace('_', ' ')}"
                object.__setattr__(self, name, number(getattr(self, name), what))
        if str(self.up) not in get_args(UpAxis):
            raise WeldlineError(f"up must be one of {', '.join(get_args(UpAxis))}, not {self.up!r}")
        if not all(isinstance(each, SceneObject) for each in self.objects):
            raise WeldlineError("a scene's objects must each be a SceneObject")
        if not isinstance(self.clip_name, str):
            raise WeldlineError(f"a scene's clip name must be text, not {self.clip_name!r}")
        check_rate(self.fps)
        check_size(len(self.objects), MOST_OBJECTS, "objects")
        check_size(sum(each.key_count for each in self.objects), MOST_KEYS, "keys")
        if self.end is not None and self.end <= 0:
            raise WeldlineError(f"the duration must be more than zero, not {self.end:g}")
        self._check_family()

    __getstate__ = own_fields

    def _check_family(self) -> None:
        for index, each in enumerate(self.objects):
            if self._places[each.name] != index:
                raise WeldlineError(f"two objects are named {each.name!r}")
        check_dependencies(self.objects)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {each.name: index for index, each in enumerate(self.objects)}

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self._places

    def __iter__(self) -> Iterator[SceneObject]:
        return iter(self.objects)

    def __getitem__(self, name: str) -> SceneObject:
        if name not in self:
            names = ", ".join(repr(each.name) for each in self.objects[:10]) or "none"
            more = ", …" * (len(self.objects) > 10)
            raise WeldlineError(f"there is no object {name!r}; the scene has {names}{more}")
        return self.objects[self._places[name]]

    def with_object(self, changed: SceneObject) -> Self:
        """Replace the object of that name, or add it."""
        place = self._places.get(changed.name, len(self.objects))
        return replace(self, objects=(*self.objects[:place], changed, *self.objects[place + 1 :]))

    def only(self, names: Iterable[str]) -> Self:
        """These objects, with the parents that carry them and the targets that they look at."""
        kept, waiting = set[str](), list(names)
        while waiting:
            if (name := waiting.pop()) not in kept:
                kept.add(name)
                waiting += needs_of(self[name])
        return replace(self, objects=tuple(each for each in self if each.name in kept))

    def track(self, which: TrackId) -> Track:
        if not isinstance(which, TrackId):
            raise WeldlineError(f"a track is named by TrackId(name, channel), not by {which!r}")
        track = self[which.name].track(which.channel)
        if track is None:
            raise WeldlineError(f"{which.name!r} has no {which.channel} keys")
        return track

    def with_track(self, which: TrackId, track: Track | None) -> Self:
        return self.with_object(self[which.name].with_track(which.channel, track)).grown_from(self)

    def grown_from(self, before: "Scene") -> Self:
        """A set duration grows when keys are put beyond it, so that none is out of sight."""
        outgrown = self.end is not None and self.last_key_time > max(self.end, before.last_key_time)
        return replace(self, end=self.last_key_time) if outgrown else self

    @property
    def shown(self) -> list[SceneObject]:
        """The objects that are neither hidden nor beneath a hidden one, in the scene's order."""
        names = {each.name for each in self.family(None, unless=lambda each: each.hidden)}
        return [each for each in self if each.name in names]

    @property
    def lead(self) -> SceneObject | None:
        """The object that commands take when none is named: the first shown one that is animated.

        A hidden object is the lead only if it is the scene's one object.
        """
        candidates = self.shown if len(self.objects) > 1 else self.objects
        return next((each for each in candidates if each.animated), next(iter(candidates), None))

    @cached_property
    def last_key_time(self) -> float:
        """When the last of the timed motions ends."""
        ends = [0.0]
        for each in (binding.timed(self, each) for each in self):
            lines = (
                each.timelines
                if isinstance(each, Played)
                else [(t.times, False) for t in each.tracks.values()]
            )
            ends += [float(times[-1]) for times, _ in lines]
        return max(ends)

    @cached_property
    def start(self) -> float:
        """Zero, unless a key comes earlier."""
        starts = [each.timing.start_of(0.0) for each in self if each.timing and each.timing.enabled]
        return min(
            [0.0, *starts, *(float(t.times[0]) for each in self for t in each.tracks.values())]
        )

    @property
    def stop(self) -> float:
        return self.last_key_time if self.end is None else self.end

    @property
    def duration(self) -> float:
        return self.stop - self.start

    @property
    def up_vector(self) -> Array:
        return np.eye(3)["xyz".index(self.up[1])] * (1 if self.up[0] == "+" else -1)

    def ancestry(self, name: str | None) -> Lineage:
        """An object, its parent and so on, as they were authored."""
        chain = []
        while name is not None:
            chain.append(self[name])
            name = chain[-1].parent
        return chain

    def lineage(self, name: str | None) -> Lineage:
        """The same, as they play."""
        return [self.played(each.name) for each in self.ancestry(name)[::-1]][::-1]

    def played(self, name: str) -> SceneObject:
        """An object with its timing and its aim applied, for sampling and not for editing."""
        if name not in self._played:
            self._played[name] = binding.played(self, self[name])
        return self._played[name]

    @cached_property
    def _played(self) -> dict[str, SceneObject]:
        return {}

    def children(self, name: str | None) -> list[SceneObject]:
        """Those of None have no parent."""
        return self._children.get(name, [])

    @cached_property
    def _children(self) -> dict[str | None, list[SceneObject]]:
        children: dict[str | None, list[SceneObject]] = {}
        for each in self:
            children.setdefault(each.parent, []).append(each)
        return children

    def family(
        self, name: str | None, unless: Callable[[SceneObject], bool] = lambda _: False
    ) -> Iterator[SceneObject]:
        """An object and all beneath it, or the whole scene, each before its children."""
        waiting = self.children(None)[::-1] if name is None else [self[name]]
        while waiting:
            if not unless(each := waiting.pop()):
                yield each
                waiting += self.children(each.name)[::-1]

    def pivot_lineage(self, name: str) -> Lineage:
        """That of the object's pivot, which is the point that its welds steer."""
        pivot, lineage = self[name].pivot, self.lineage(name)
        return (
            [SceneObject("pivot", rest=Rest(position=pivot)), *lineage] if any(pivot) else lineage
        )

    def frame(self, name: str | None, time: float) -> Frame:
        return Frame.of(self.lineage(name), time)

    def motion(self, name: str, times: ArrayLike, order: int = 2, side: Side = "right") -> Motion:
        """The world pose and its derivatives, with one row per time."""
        check_sampling(order, MAX_JET_ORDER, side)
        return Motion(
            self.lineage(self[name].name), numbers(times, "times").reshape(-1), order, side
        )

    def pose(self, name: str, t: ArrayLike, side: Side = "right") -> tuple[Array, Array]:
        """The position and quaternion in the world, at a time or at an array of times."""
        holder = self.played(self[name].name)
        alone = not (holder.parent or any(holder.pivot) or isinstance(holder, Played))
        if alone and holder.position and holder.rotation:
            return holder.position(t, 0, side), holder.rotation(t, 0, side)
        check_sampling(0, MAX_JET_ORDER, side)
        lineage, times = self.lineage(name), numbers(t, "times")
        return (
            in_blocks(lambda block: Motion(lineage, block, 0, side).linear[0], times),
            in_blocks(lambda block: Motion(lineage, block, 0, side).angular[0], times),
        )


def check_rate(fps: float) -> None:
    if not SLOWEST_RATE <= (fps := number(fps, "the frame rate")) <= FASTEST_RATE:
        limits = f"from {SLOWEST_RATE:g} to {FASTEST_RATE:,.0f}"
        raise WeldlineError(f"the frame rate must be {limits} a second, not {fps:g}")
