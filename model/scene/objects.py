"""One thing in a scene, with the tracks that move it."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cache
from math import radians
from types import UnionType
from typing import Any, NamedTuple, Self, get_args

import numpy as np

from ..arrays import Array, QuaternionLike, number, read_only, vector
from ..curves import jets
from ..curves.jets import Jet
from ..curves.keying import value_to_edit
from ..curves.knots import Side
from ..curves.sampling_grids import Timeline
from ..curves.spline import Spline
from ..curves.track import Track
from ..errors import WeldlineError, check_types
from ..rotation import quaternion
from ..rotation.look_at import Aim
from ..rotation.spline import QuaternionSpline
from ..runtime.caching import cached_property, unchecked_copy
from ..runtime.jobs import stop_if_cancelled
from ..timing.settings import Limits, Pace, Timing
from .capture import Capture
from .channels import CHANNELS, TRANSFORM, Channel, Numbers
from .constraints import Axis, Follow, Shake, axis_vector
from .geometry import Asset
from .kinds import KINDS, KindTraits
from .lens import Lens
from .outline import Entry
from .source_node import SourceNode
from .stamps import Stamps

# What an object has worked out that still holds when its keys get other values.
_UNCHANGED_BY_VALUES = ("constraints", "links", "entry", "key_count", "key_counts", "key_range")


class TrackId(NamedTuple):
    """Names one track of a scene: an object, and one of its channels."""

    name: str
    channel: Channel


def as_numbers(values: QuaternionLike, count: int, what: str) -> Numbers:
    """A tuple of `count` finite floats, or an error that calls them `what`."""
    return tuple(vector(values, count, what).tolist())


@dataclass(frozen=True)
class Rest:
    """The value of each channel that has no track."""

    position: Numbers = CHANNELS["position"].default
    rotation: Numbers = CHANNELS["rotation"].default
    scale: Numbers = CHANNELS["scale"].default
    colour: Numbers = CHANNELS["colour"].default
    field_of_view: Numbers = CHANNELS["field_of_view"].default

    def __post_init__(self) -> None:
        for channel, traits in CHANNELS.items():
            value = as_numbers(getattr(self, channel), traits.width, f"the resting {channel}")
            object.__setattr__(self, channel, value)
        object.__setattr__(self, "rotation", tuple(quaternion.normalise(self.rotation).tolist()))


# Each pair of a forward and a top axis.
_FACINGS = {(a, b) for a in get_args(Axis) for b in get_args(Axis) if a[1] != b[1]}


@cache
def _facing(forward: Axis, top: Axis) -> Array:
    looking = quaternion.looking(axis_vector(forward), axis_vector(top))
    return read_only(quaternion.conjugate(looking))


_FIELD_TYPES: dict[str, type | UnionType] = {
    "parent": str | None,
    "rest": Rest,
    "asset": Asset | None,
    "source": SourceNode | None,
    "lens": Lens,
    "capture": Capture | None,
    "timing": Timing | None,
    "limits": Limits,
    "follow": Follow | None,
    "aim": Aim | None,
    "shake": Shake | None,
    "stamps": Stamps | None,
    "hidden": bool,
    "locked": bool,
}

# The fields that hold a constraint, in the order of their steps.
CONSTRAINTS = ("follow", "aim", "shake")


@dataclass(frozen=True)
class SceneObject:
    """One thing in a scene: a track for each animated channel, and its settings.

    Its transform is translation * rotation * scale, the last two about its pivot. Its methods take
    the time of its keys and know nothing of timing, constraints or parents; ask the `Scene`.
    """

    name: str
    position: Spline | None = None
    rotation: QuaternionSpline | None = None
    scale: Spline | None = None
    colour: Spline | None = None
    field_of_view: Spline | None = None
    _: KW_ONLY
    kind: str = "cube"  # a name in `KINDS`
    parent: str | None = None
    pivot: Numbers = (0.0, 0.0, 0.0)
    rest: Rest = Rest()
    asset: Asset | None = None  # its mesh or points
    source: SourceNode | None = None  # the glTF node that it was read from
    lens: Lens = field(default=Lens())  # if it is a camera
    timing: Timing | None = None
    limits: Limits = field(default=Limits())
    follow: Follow | None = None  # its position and rotation tracks add to this
    aim: Aim | None = None  # its rotation track adds to this
    shake: Shake | None = None
    forward: Axis = "-z"  # its nose, which an aim points; a camera goes by its lens instead
    top: Axis = "+y"
    stamps: Stamps | None = None  # of the recording that its keys were made from
    capture: Capture | None = None  # if it is among the cameras or points of a scan
    radius: float = 0.0  # of the ball round its origin that must stay clear, in the world
    hidden: bool = False
    locked: bool = False  # the editor leaves it alone

    def __post_init__(self) -> None:
        stop_if_cancelled()  # Readers and edits make thousands, one after another.
        if not isinstance(self.name, str) or not self.name:
            raise WeldlineError("an object needs a name")
        if not isinstance(self.kind, str) or self.kind not in KINDS:
            raise WeldlineError(f"{self.name!r}: kind must be one of {', '.join(KINDS)}")
        check_types(self, repr(self.name), **_FIELD_TYPES)
        if (axes := (str(self.forward), str(self.top))) not in _FACINGS:
            choices = f"two different axes of {', '.join(get_args(Axis))}"
            raise WeldlineError(f"{self.name!r}: forward and top must be {choices}, not {axes}")
        if self.traits.needs_file and self.asset is None:
            raise WeldlineError(f"{self.name!r}: a {self.kind} needs a file")
        object.__setattr__(self, "pivot", as_numbers(self.pivot, 3, f"the pivot of {self.name!r}"))
        if type(self.radius) is not float or self.radius:
            object.__setattr__(self, "radius", number(self.radius, f"the radius of {self.name!r}"))
            if self.radius < 0:
                raise WeldlineError(f"the radius of {self.name!r} cannot be less than zero")
        self._check_tracks()

    def _check_tracks(self) -> None:
        for channel, track in self.tracks.items():
            wanted = QuaternionSpline if channel == "rotation" else Spline
            if not isinstance(track, wanted) or not self._takes(channel, track.values.shape[1]):
                needs = f"a {wanted.__name__} with {CHANNELS[channel].width} numbers per key"
                raise WeldlineError(f"the {channel} of {self.name!r} must be {needs}")
            if isinstance(track, Spline) and track.scalar:
                object.__setattr__(self, channel, track.as_rows)

    def _takes(self, channel: Channel, width: int) -> bool:
        return width == CHANNELS[channel].width

    @property
    def traits(self) -> KindTraits:
        """What its kind can do."""
        return KINDS[self.kind]

    @property
    def has_perspective(self) -> bool:
        """Whether it is a camera with a flat picture, in which far things look smaller."""
        return self.traits.has_lens and self.lens.projection == "perspective"

    @property
    def facing(self) -> Array:
        """Multiplied on the right of a rotation that looks along -Z, it points the nose there."""
        return self.lens.to_graphics if self.traits.has_lens else _facing(self.forward, self.top)

    @cached_property
    def constraints(self) -> dict[str, Any]:
        """The settings of each constraint that it has, by the name of their field."""
        return {field: each for field in CONSTRAINTS if (each := getattr(self, field))}

    @property
    def constrained_channels(self) -> set[Channel]:
        """The channels that its constraints may change."""
        moves = self.follow or self.shake
        turns = self.aim or self.shake or (self.follow and self.follow.turns)
        return {
            channel for channel, changed in zip(TRANSFORM, (moves, turns), strict=False) if changed
        }

    @property
    def targets(self) -> dict[str, str]:
        """The object that each constraint depends on, by the name of the constraint's field."""
        if not (self.follow or self.aim):
            return {}
        targets = (
            (field, getattr(each, "target", None)) for field, each in self.constraints.items()
        )
        return {field: target for field, target in targets if target is not None}

    @cached_property
    def links(self) -> tuple[str, tuple[str, ...], bool]:
        """Its name, the names of its parent and its targets, and whether it follows one of them."""
        needs = tuple(name for name in (self.parent, *self.targets.values()) if name is not None)
        return self.name, needs, self.follow is not None

    @cached_property
    def entry(self) -> Entry:
        """Internal: what the scene's outline says of it."""
        layered = bool(self.active_timing or self.constraints or self.limits.given)
        node = (self.source.path, self.source.node) if self.source else None
        listed = self.name, self.kind, self.parent, self.hidden, self.locked, self.asset, node
        levelled = bool(self.position and self.position.up)
        moves = tuple(self.tracks), self.animated, layered, bool(self.links[1]), levelled
        return Entry(*listed, *moves, self.radius > 0, self.capture is not None, self.is_reference)

    def retargeted(self, names: Mapping[str, str]) -> Self:
        """A copy whose constraints have new targets. `names` gives them for the old ones."""
        changed = {
            field: replace(getattr(self, field), target=names[target])
            for field, target in self.targets.items()
            if target in names
        }
        return replace(self, **changed) if changed else self

    def unconstrained(self) -> Self:
        """A copy with no constraints."""
        return replace(self, **dict.fromkeys(CONSTRAINTS))  # type: ignore[arg-type]

    @property
    def is_reference(self) -> bool:
        """Whether it only shows where a scan's photographs were taken, and is never the shot."""
        return self.capture is not None and self.capture.reference

    def track(self, channel: Channel) -> Track | None:
        """The keys of a channel, or None if it has none."""
        if channel not in CHANNELS:
            raise WeldlineError(
                f"there is no channel {channel!r}; choose from {', '.join(CHANNELS)}"
            )
        return getattr(self, channel)

    def has_channel(self, channel: Channel) -> bool:
        """Whether a channel has any effect on this object. An orthographic camera has no lens."""
        owner = CHANNELS[channel].owner
        if owner == "camera":
            return self.traits.has_lens and self.lens.projection != "orthographic"
        return owner == "object" or self.traits.has_surface or self.asset is not None

    @cached_property
    def tracks(self) -> dict[Channel, Track]:
        """The channels that have keys, with their tracks. It is kept, so it must not be changed."""
        return {each: track for each in CHANNELS if (track := getattr(self, each)) is not None}

    @cached_property
    def key_count(self) -> int:
        """How many keys it has, on all its tracks."""
        return sum(self.key_counts)

    @cached_property
    def key_counts(self) -> tuple[int, ...]:
        """Internal: how many keys each of its `tracks` has."""
        return tuple(map(len, self.tracks.values()))

    @cached_property
    def key_range(self) -> tuple[float, float]:
        """The times of its earliest key and of its latest. With no keys, both are zero."""
        ends = [float(x.times[end]) for x in self.tracks.values() for end in (0, -1)] or [0.0]
        return min(ends), max(ends)

    @cached_property
    def animated(self) -> bool:
        """Whether any track has more than one key."""
        return any(len(track) > 1 for track in self.tracks.values())

    def animates(self, channel: Channel) -> bool:
        """Whether a channel has more than one key."""
        return (track := self.track(channel)) is not None and len(track.times) > 1

    @property
    def active_timing(self) -> Timing | None:
        """Its timing layer, unless it has none or that is switched off."""
        return self.timing if self.timing and self.timing.enabled else None

    @property
    def clock(self) -> int:
        """The number of the clock that it shares with others under limits, or else 0."""
        return self.timing.clock if self.timing and self.pace == "limits" and self.animated else 0

    @property
    def pace(self) -> Pace:
        """What sets its speed: its keys, unless a timing layer is on and says otherwise."""
        return timing.pace if (timing := self.active_timing) else "keys"

    @property
    def timelines(self) -> list[Timeline]:
        """The key times of each moving track, and whether it loops. Rates may jump only there."""
        return [(track.times, track.loop) for track in self.tracks.values() if len(track) > 1]

    @property
    def span(self) -> tuple[float, float]:
        """The times of the first and last keys of its moving tracks. A loop counts for one lap."""
        ends = [float(times[end]) for times, _ in self.timelines for end in (0, -1)] or [0.0]
        return min(ends), max(ends)

    def with_track(self, channel: Channel, track: Track | None) -> Self:
        """A copy with the keys of a channel replaced, or removed if `track` is None."""
        earlier = self.track(channel)
        track = track.reusing(earlier) if isinstance(track, Track) else track
        kept = _UNCHANGED_BY_VALUES if _same_keys(earlier, track) else ()
        copy = unchecked_copy(self, kept, **{channel: track})
        copy._check_tracks()  # No other field depends on them.
        return copy

    def clamped(self, channel: Channel, values: Array) -> Array:
        """The nearest values that an editor may give a channel."""
        lowest, highest = CHANNELS[channel].range
        if channel == "field_of_view" and self.lens.projection != "perspective":
            highest = radians(360)
        return values.clip(lowest, highest)

    def with_rest(self, channel: Channel, value: QuaternionLike) -> Self:
        """A copy with another value for a channel to have when it has no keys."""
        return replace(self, rest=replace(self.rest, **{channel: value}))  # type: ignore[arg-type]

    def value(self, channel: Channel, time: float) -> Array:
        """A channel's value as its editor shows it."""
        track, time = self.track(channel), number(time, "the time")
        return (
            np.array(getattr(self.rest, channel)) if track is None else value_to_edit(track, time)
        )

    def jet(self, channel: Channel, times: Array, order: int, side: Side) -> Jet:
        """A channel and its derivatives up to `order`, with a row for each time."""
        track = self.track(channel)
        if track is None:
            values = np.empty((len(times), CHANNELS[channel].width), order="F")
            values[:] = getattr(self.rest, channel)
            return jets.constant(values, order)
        return track.jet(times, order, side)


def _same_keys(before: Track | None, after: object) -> bool:
    """Whether two tracks have their keys at the very same times, and agree which way is up."""
    if before is None or not isinstance(after, Track):
        return False
    return before.times is after.times and getattr(before, "up", ()) == getattr(after, "up", ())
