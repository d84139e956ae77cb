"""The one measure of change: how two scenes differ as they play, in the world."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from operator import itemgetter

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Flags, lengths, numbers
from ..curves.blocks import in_blocks
from ..curves.bundle import bundle_up
from ..curves.track import Track
from ..evaluation.sampling import EvaluatedObject, Sampler
from ..evaluation.scene import Scene
from ..rotation import quaternion
from ..runtime.jobs import stop_if_cancelled
from ..scene.channels import CHANNELS, Channel
from ..scene.objects import TrackId
from .changes import changed_channels
from .max_and_rms import ROUNDING, first_cells, max_and_rms
from .straight_difference import straight_figures

TimeMap = Callable[[Array], Array]
Skipped = Callable[[str, Array], Flags]
_SAME_PLACE = 1e-7  # metres. No other pairing is worth a try, as timing is hardly more exact.
_KEYS_AT_ONCE = 8000  # few enough to stay in the cache while they are compiled and compared


@dataclass(frozen=True)
class Difference:
    """How far one channel of one object differs in the world.

    Positions are in metres, and rotations and fields of view in radians. A scale or a colour
    differs by as much as its most changed component does.
    """

    name: str
    channel: Channel
    largest: float
    time: float  # when the difference is largest
    rms: float


def _same_times(times: Array) -> Array:
    return times


def differences(
    before: Scene,
    after: Scene,
    names: Iterable[str] | None = None,
    *,
    channels: Collection[Channel] = CHANNELS,
    times: ArrayLike | Mapping[TrackId, Array] | None = None,
    span: tuple[float, float] | None = None,
    skipped: Skipped | None = None,
    retimed: TimeMap = _same_times,
) -> list[Difference]:
    """Every channel that plays differently, of the named objects or of all that both scenes have.

    The scenes are compared over `span`, or for as long as either lasts. With `times`, they are
    compared at those times alone: one array for everything, or one for each channel to compare.
    `skipped(name, times)` marks moments that do not count over a span, such as the instant by
    which a file's rounded times miss a jump. `retimed` gives the times at which to look at
    `after`, so that a path can be compared apart from its timing.
    """
    span = span or (min(before.start, after.start), max(before.stop, after.stop))
    names = list(dict.fromkeys(before.by_name if names is None else names))
    changed, found = changed_channels(before, after, names), list[Difference]()
    names = [name for name in names if changed.get(name)]
    for scene in (before, after):
        bundle_up(track for name in names for track in scene[name].tracks.values())
    for name in names:
        wanted = [each for each in CHANNELS if each in channels and each in changed[name]]
        if isinstance(times, Mapping):
            for channel in (each for each in wanted if (name, each) in times):
                comparison = _Comparison(before, after, name, [channel], retimed)
                found += comparison.at_times(times[TrackId(name, channel)])
        elif wanted:
            comparison = _Comparison(before, after, name, wanted, retimed)
            if times is None:
                found += comparison.over_span(*span, skipped)
            else:
                found += comparison.at_times(numbers(times, "times").ravel())
    return found


def worst_differences(
    scene: Scene,
    copy: Scene,
    held: Mapping[str, Collection[Channel]],
    times: Array | None = None,
    skipped: Skipped | None = None,
) -> list[Difference]:
    """The largest of the `differences` in each channel, between a scene and a file's copy of it.

    `held` has the channels to compare of each object. They are compared at `times`, or else for as
    long as the scene lasts. This is quicker than listing them all, as only a difference that could
    be the largest is sought closely.
    """
    changed, worst = changed_channels(scene, copy, held), dict[Channel, Difference]()
    bundle_up(track for name in held for track in scene[name].tracks.values())
    for name in _compiled_in_turn(copy, [each for each in held if changed.get(each)]):
        if wanted := [each for each in CHANNELS if each in held[name] and each in changed[name]]:
            comparison = _Comparison(scene, copy, name, wanted)
            if times is None:
                floors = np.array([worst[x].largest if x in worst else 0.0 for x in wanted])
                found = comparison.over_span(scene.start, scene.stop, skipped, floors)
            else:
                found = comparison.at_times(times)
            worst = worst_by_channel([*worst.values(), *found])
    return list(worst.values())


def _compiled_in_turn(scene: Scene, names: list[str]) -> Iterator[str]:
    """Some names, with only the tracks of a few at a time compiled.

    With a key on every frame, all of them together would take many times the memory of the file.
    """
    passed = np.cumsum([scene[name].key_count for name in names]) // _KEYS_AT_ONCE
    compiled = dict[int, Track]()
    for _, turn in groupby(zip(passed.tolist(), names, strict=True), itemgetter(0)):
        group = [name for _, name in turn]
        objects = (obj for name in group for obj in scene.ancestry(name))
        needed = {id(track): track for obj in objects for track in obj.tracks.values()}
        for done in compiled.keys() - needed.keys():
            compiled[done].release()
        bundle_up((compiled := needed).values())
        yield from group


def path_difference(before: Scene, after: Scene, name: str) -> float:
    """An upper bound on how far a new timing moves an object's path in the world.

    Places are paired by the times of the keys, or by an even stretch of time if that is closer.
    """
    old, new = before.played(name), after.played(name)
    if not (any(old.authored.pivot) or old.carried):
        return 0.0  # Timing leaves the keys alone, and nothing else has a say.

    def apart(retimed: TimeMap) -> float:
        # The very end is left out, since a loop starts again there.
        span = old.span[0], old.span[1] - 1e-6 * np.ptp(old.span)
        found = differences(
            before, after, [name], channels=["position"], span=span, retimed=retimed
        )
        return found[0].largest if found else 0.0

    by_keys = apart(lambda times: new.scene_times(old.key_jet(times, 0, "right")[0]))
    if by_keys < _SAME_PLACE:
        return by_keys
    return min(
        by_keys,
        apart(lambda times: np.interp(times, old.span, new.span)),
        apart(lambda times: np.interp(times, old.span, new.span[::-1])),
    )


def worst_by_channel(found: Iterable[Difference]) -> dict[Channel, Difference]:
    """The largest difference in each channel, whichever object has it."""
    worst = {each.channel: each for each in sorted(found, key=lambda each: each.largest)}
    return {channel: worst[channel] for channel in CHANNELS if channel in worst}


@dataclass(frozen=True)
class _Comparison:
    """Some channels of one object in two scenes."""

    before: Scene
    after: Scene
    name: str
    channels: Sequence[Channel]
    retimed: TimeMap = _same_times

    def at_times(self, times: Array) -> list[Difference]:
        if not len(times):
            return []
        sizes = in_blocks(lambda block: self._sampled(None, block)[0].T, times).T
        rms = np.sqrt((sizes**2).mean(axis=1))
        return self._listed(np.column_stack([sizes.max(axis=1), times[sizes.argmax(axis=1)], rms]))

    def over_span(
        self, start: float, stop: float, skipped: Skipped | None, floors: Array | float = 0.0
    ) -> list[Difference]:
        if stop <= start:
            return self.at_times(np.array([start]))
        old, new = self.before.played(self.name), self.after.played(self.name)
        knots = first_cells(old.world_timelines + new.world_timelines, start, stop)
        plain = skipped is None and self.retimed is _same_times
        figures = straight_figures(old, new, self.channels, knots) if plain else None
        if figures is None:
            figures = max_and_rms(partial(self._sampled, skipped), knots, floors)
        return self._listed(figures)

    def _listed(self, figures: Array) -> list[Difference]:
        rows = zip(self.channels, figures.tolist(), strict=True)
        return [Difference(self.name, channel, *row) for channel, row in rows if row[0] > ROUNDING]

    def _sampled(self, skipped: Skipped | None, times: Array) -> tuple[Array, list[Array]]:
        stop_if_cancelled()
        scenes = (self.before, times), (self.after, self.retimed(times))
        both = [(Sampler(moments, 0), scene.played(self.name)) for scene, moments in scenes]
        posed = "position" in self.channels or "rotation" in self.channels
        orientations = [sampler.orientation(obj)[0] for sampler, obj in both if posed]

        def apart(channel: Channel) -> Array:
            if channel == "rotation":
                return quaternion.angle_between(*orientations)
            old, new = (world_values(sampler, obj, channel) for sampler, obj in both)
            return lengths(new - old) if channel == "position" else np.abs(new - old).max(axis=1)

        sizes = np.array([apart(each) for each in self.channels])
        if skipped:
            sizes[:, skipped(self.name, times)] = 0
        return sizes, orientations


def world_values(sampler: Sampler, obj: EvaluatedObject, channel: Channel) -> Array:
    """A channel other than rotation. In the world, a scale is the signed length of each axis."""
    if channel == "position":
        return sampler.origin(obj)[0]
    if channel != "scale" or obj.parent is None:
        return sampler.local(obj, channel)[0]
    transform = sampler.transform(obj)
    return lengths(transform.matrix.mT) * transform.signs
