"""Everything that the user has authored, as one immutable value."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from itertools import islice
from operator import attrgetter
from typing import Any, Self, get_args

import numpy as np

from ..arrays import Array, nearest_index, number
from ..curves.track import Track
from ..errors import WeldlineError, check_types
from ..runtime.caching import cached_property, unchecked_copy
from ..runtime.jobs import ITEMS_AT_ONCE, interruptible
from .capacity import MOST_KEYS, MOST_OBJECTS, check_size
from .constraints import Axis, axis_vector
from .cuts import ON_CUT, Cut, sorted_cuts
from .dependencies import check_dependencies, needs_of
from .flight_space import Volume
from .geodesy import GeoOrigin
from .markers import WHOLE_SCENE, Marker, PlayRange, sorted_markers
from .objects import SceneObject, TrackId
from .outline import FEW_OBJECTS, Flag, Outline, outline_of
from .sound import Sound
from .up_directions import with_up_directions

UpAxis = Axis
# All that a scene's checks read of an object, unless some path depends on which way is up.
_as_checked = attrgetter("entry", "links", "key_count")
SLOWEST_RATE, FASTEST_RATE = 0.001, 1_000_000.0
_NUMBERS = {
    name: f"a scene's {name.replace('_', ' ')}"
    for name in ("fps", "time_origin", "time_origin_remainder", "end", "floor")
}
_FIELD_TYPES: dict[str, Any] = {
    "play_range": PlayRange,
    "sound": Sound | None,
    "geo_origin": GeoOrigin | None,
    "volume": Volume | None,
}


@dataclass(frozen=True)
class AuthoredScene:
    """Objects and settings, with nothing that is compiled from them. `Scene` adds their motion."""

    objects: tuple[SceneObject, ...] = ()
    _: KW_ONLY
    up: UpAxis = "+y"
    # Whether `up` is only the default for a table that named none. No drone is flown on that.
    up_is_guess: bool = field(default=False, compare=False)
    fps: float = 30.0
    sound: Sound | None = None
    cuts: tuple[Cut, ...] = ()  # in the order of their times
    # When the scene ends, if not at its last key.
    end: float | None = None
    # The clock time, in seconds, that the scene counts as zero.
    time_origin: float = 0.0
    # One float cannot hold a stamp in nanoseconds. The exact origin is `time_origin` as it is
    # printed in decimal, plus this.
    time_origin_remainder: float = 0.0
    geo_origin: GeoOrigin | None = None  # where on the Earth its (0, 0, 0) lies
    # What the animation is called in formats that name it, such as glTF.
    clip_name: str = ""
    markers: tuple[Marker, ...] = ()  # in the order of their times
    play_range: PlayRange = WHOLE_SCENE
    floor: float | None = None  # its height along the up axis
    volume: Volume | None = None  # that moving objects must stay within

    def __post_init__(self) -> None:
        for name, what in _NUMBERS.items():
            if (value := getattr(self, name)) is not None or name not in ("end", "floor"):
                object.__setattr__(self, name, number(value, what))
        if str(self.up) not in get_args(UpAxis):
            raise WeldlineError(f"up must be one of {', '.join(get_args(UpAxis))}, not {self.up!r}")
        if not isinstance(self.clip_name, str):
            raise WeldlineError(f"a scene's clip name must be text, not {self.clip_name!r}")
        object.__setattr__(self, "markers", sorted_markers(self.markers))
        check_types(self, "a scene", **_FIELD_TYPES)
        check_rate(self.fps)
        if self.end is not None and self.end <= 0:
            raise WeldlineError(f"the duration must be more than zero, not {self.end:g}")
        self._check_objects()

    def _check_objects(self) -> None:
        if not isinstance(self.objects, Iterable):
            raise WeldlineError("a scene's objects must be given as a tuple or a list")
        object.__setattr__(self, "objects", tuple(self.objects))
        if not all(issubclass(each, SceneObject) for each in set(map(type, self.objects))):
            raise WeldlineError("a scene's objects must each be a SceneObject")
        check_size(len(self.objects), MOST_OBJECTS, "objects")
        # A file is refused by the count of its names, before it is parsed.
        check_size(len(self.objects) + len(self.markers), MOST_OBJECTS, "objects and markers")
        check_size(sum(map(attrgetter("key_count"), self.objects)), MOST_KEYS, "keys")
        self._check_family()
        if self.cuts != ():
            object.__setattr__(self, "cuts", sorted_cuts(self.cuts, self.by_name))
        if mended := with_up_directions(self._maybe("levelled"), self.by_name, self.up_vector):
            object.__setattr__(self, "by_name", {**self.by_name, **mended})
            object.__setattr__(self, "objects", tuple(self.by_name.values()))

    @cached_property
    def by_name(self) -> Mapping[str, SceneObject]:
        """The objects by their names, in order."""
        return {obj.name: obj for obj in self.objects}

    @cached_property
    def outline(self) -> Outline:
        """Internal: what its objects are and how they nest, which most edits leave as it was."""
        return outline_of(tuple(map(attrgetter("entry"), self.objects)))

    def _maybe(self, flag: Flag) -> Sequence[SceneObject]:
        """Some objects among which are all that have a flag in the outline."""
        few = len(self.objects) <= FEW_OBJECTS
        return self.objects if few else self._named(self.outline.having(flag))

    def _named(self, names: Iterable[str]) -> list[SceneObject]:
        return list(map(self.by_name.__getitem__, names))

    def _check_family(self) -> None:
        if len(self.by_name) < len(self.objects):
            [(name, _)] = Counter(obj.name for obj in self.objects).most_common(1)
            raise WeldlineError(f"two objects are named {name!r}")
        if len(self.objects) <= FEW_OBJECTS:
            check_dependencies(self.objects, self.by_name)
            return
        # The outline holds every link but the targets, so the steps of a drag share one check.
        outline, targets = self.outline, tuple(each.links for each in self._maybe("layered"))
        if outline.checked_targets != targets:
            check_dependencies(self._maybe("linked"), self.by_name)
            outline.checked_targets = targets

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and name in self.by_name

    def __iter__(self) -> Iterator[SceneObject]:
        objects = self.objects
        return interruptible(objects) if len(objects) > ITEMS_AT_ONCE else iter(objects)

    def __getitem__(self, name: str) -> SceneObject:
        if name not in self:
            raise no_such_object(name, self.by_name)
        return self.by_name[name]

    def changed(self, **fields: Any) -> Self:
        """A copy with other values in some fields."""
        if "up" in fields:
            fields.setdefault("up_is_guess", False)
        if not fields.keys() <= {"objects", "cuts"}:
            return self._succeeded_by(replace(self, **fields))
        (copy := unchecked_copy(self, **fields))._check_objects()  # Nothing else depends on these.
        return self._succeeded_by(copy)

    def _succeeded_by(self, copy: Self) -> Self:
        """Every changed copy passes through here, so that a subclass can hand things on to it."""
        return copy

    def with_object(self, obj: SceneObject) -> Self:
        """A copy in which this replaces the object of its name, or else is added."""
        old, named = self.by_name.get(obj.name), {**self.by_name, obj.name: obj}
        if old is None or _as_checked(old) != _as_checked(obj) or self.outline.having("levelled"):
            return self.with_objects(named.values())
        copy = unchecked_copy(self, ["outline"], objects=tuple(named.values()), by_name=named)
        return self._succeeded_by(copy)

    def with_objects(self, objects: Iterable[SceneObject]) -> Self:
        """A copy that has these objects and no others. Cuts to a camera that is gone go too."""
        kept = tuple(objects)
        cameras = {each.name for each in kept if each.traits.has_lens} if self.cuts else ()
        return self.changed(objects=kept, cuts=tuple(x for x in self.cuts if x.camera in cameras))

    def with_settings(self, name: str, /, **fields: Any) -> Self:
        """A copy with other values in some fields of one object."""
        return self.with_object(replace(self[name], **fields))

    def only(self, names: Iterable[str]) -> Self:
        """These objects, with the parents that carry them and the targets that they depend on."""
        kept = self.needed_by(names)
        # Without the others on its clock, an object would be timed anew.
        while clocks := {self[name].clock for name in kept} - {0}:
            timing = self.needed_by(each.name for each in self if each.clock in clocks)
            riders = (x.name for x in self if x.limits.given and not x.animated)
            timing |= self.needed_by(x for x in riders if timing & self.needed_by([x]))
            if timing <= kept:
                break
            kept |= timing
        return self.with_objects(each for each in self if each.name in kept)

    def without_references(self) -> Self:
        """A copy without a scan's reference cameras, but for those that something else needs."""
        if not self.outline.having("is_reference"):
            return self
        return self.only(each.name for each in self if not each.is_reference)

    def in_step_with(self, name: str) -> list[str]:
        """The objects on this one's clock, itself included."""
        clock = self[name].clock
        return [each.name for each in self if each.clock == clock] if clock else [name]

    def needed_by(self, names: Iterable[str]) -> set[str]:
        """These names, and those of all the objects that their motion depends on."""
        kept, waiting = set[str](), list(names)
        while waiting:
            if (name := waiting.pop()) not in kept:
                kept.add(name)
                waiting += needs_of(self[name])
        return kept

    def track(self, which: TrackId) -> Track:
        """The track of one channel of one object, which must have keys."""
        if not isinstance(which, TrackId):
            raise WeldlineError(f"a track is named by TrackId(name, channel), not by {which!r}")
        track = self[which.name].track(which.channel)
        if track is None:
            raise WeldlineError(f"{which.name!r} has no {which.channel} keys")
        return track

    @property
    def shown(self) -> list[SceneObject]:
        """The objects, in order, but for references and what is hidden or beneath a hidden one."""
        return self._named(self.outline.shown)

    @property
    def lead(self) -> SceneObject | None:
        """The object that commands take when none is named: the first shown one that is animated.

        A hidden object is the lead only if it is the scene's one object.
        """
        names = self.outline.shown if len(self.objects) > 1 else list(self.by_name)
        animated = (obj for name in names if (obj := self.by_name[name]).animated)
        return next(animated, self.by_name[names[0]] if names else None)

    def camera_at(self, time: float) -> str | None:
        """The name of the camera that the scene is seen through at a time.

        Before the first cut that is the first shown camera. With no camera at all it is None.
        """
        passed = bisect_right(self.cuts, number(time, "the time") + ON_CUT, key=attrgetter("time"))
        return self.cuts[passed - 1].camera if passed else self._first_camera

    @cached_property
    def _first_camera(self) -> str | None:
        shown = (each.name for each in self.shown if each.traits.has_lens)
        return next(shown, self.cuts[0].camera if self.cuts else None)

    def shots(self, start: float, stop: float) -> list[tuple[float, float, str]]:
        """The start, the stop and the camera of each shot from one time to another."""
        if (first := self.camera_at(start)) is None:
            return []
        cuts = [Cut(start, first)]
        cuts += [each for each in self.cuts if start + ON_CUT < each.time <= stop + ON_CUT]
        stops = [*(each.time for each in cuts[1:]), stop]
        return [(cut.time, end, cut.camera) for cut, end in zip(cuts, stops, strict=True)]

    @property
    def up_vector(self) -> Array:
        """The unit vector along the up axis."""
        return axis_vector(self.up)

    @cached_property
    def marker_times(self) -> Array:
        """The times of the markers, in order."""
        return np.array([each.time for each in self.markers])

    def marker_near(self, time: float, reach: float = 1e-9) -> int | None:
        """The index of the marker that is nearest to a time, if it is within `reach` seconds."""
        time = number(time, "the time")
        index = nearest_index(self.marker_times, time) if self.markers else None
        return None if index is None or abs(self.markers[index].time - time) > reach else index

    def ancestry(self, name: str | None) -> list[SceneObject]:
        """An object, its parent, and so on up to the top level. None gives an empty list."""
        chain = []
        while name is not None:
            chain.append(self[name])
            name = chain[-1].parent
        return chain

    def children(self, name: str | None) -> list[SceneObject]:
        """The children of an object, or the top-level objects if `name` is None."""
        return self._named(self.outline.children.get(name, ()))

    def family(
        self, name: str | None, unless: Callable[[SceneObject], bool] = lambda _: False
    ) -> Iterator[SceneObject]:
        """An object and all beneath it, or the whole scene, each before its children."""
        tops = self.outline.children.get(None, ()) if name is None else [self[name].name]
        obj = self.by_name.__getitem__
        yield from map(obj, self.outline.walk(tops, lambda each: unless(obj(each))))

    def topmost(self, names: Iterable[str]) -> list[str]:
        """The named objects that are not beneath another of them, in the order given."""
        chosen = dict.fromkeys(names)
        return [
            name
            for name in chosen
            if not ((up := self[name].parent) and any(x.name in chosen for x in self.ancestry(up)))
        ]

    def families(self, names: Iterable[str]) -> list[SceneObject]:
        """The named objects and all beneath them, each once and before its children."""
        return self._named(self.outline.walk(self.topmost(names)))

    def outside_family(self, name: str) -> list[SceneObject]:
        """Every object but this one and those beneath it, in the scene's order."""
        family = {each.name for each in self.family(name)}
        return [each for each in self if each.name not in family]


def no_such_object(name: object, names: Iterable[str]) -> WeldlineError:
    """The error for a name that a scene lacks. It lists the first few that the scene has."""
    known = [repr(each) for each in islice(names, 11)]
    listed = ", ".join([*known[:10], "…"] if len(known) > 10 else known) or "none"
    return WeldlineError(f"there is no object {name!r}; the scene has {listed}")


def check_rate(fps: float) -> None:
    """Refuse a frame rate that is out of range."""
    if not SLOWEST_RATE <= (fps := number(fps, "the frame rate")) <= FASTEST_RATE:
        limits = f"from {SLOWEST_RATE:g} to {FASTEST_RATE:,.0f}"
        raise WeldlineError(f"the frame rate must be {limits} a second, not {fps:g}")
