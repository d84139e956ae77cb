"""Moving and scaling keys of several tracks together in time. Times are the keys' own."""

from collections.abc import Callable, Iterable, Mapping
from typing import Self

import numpy as np

from ..arrays import Array, Flags, Indices, number
from ..curves.modes import Mode, RotationMode, WeldMode, parse_mode
from ..curves.track import Track
from ..errors import WeldlineError
from ..evaluation.sampling import EvaluatedObject
from ..evaluation.scene import Scene
from ..scene.channels import Channel
from ..scene.objects import SceneObject, TrackId
from .keys import delete_keys, set_mode
from .track_transforms import with_rates_slowed, without_drift

Group = Mapping[Channel, Indices]  # some keys of each of an object's tracks
_SAME_TIME = 1e-9
# One edit brings two moving keys at most this many times as close, unless they stay a frame apart.
MOST_SQUEEZE = 50


class KeyMove:
    """Moves each key of an object in time, by its own share of one amount."""

    def __init__(
        self,
        obj: SceneObject,
        group: Group,
        shares_of: Callable[[Array, Flags], Array],
        scaled: tuple[float, float] | None = None,
    ) -> None:
        """`shares_of` takes a track's times and its chosen keys. Rates are slowed in `scaled`."""
        self.obj, self._scaled = obj, scaled
        self.plans: list[tuple[Channel, Track, Array, Flags]] = []
        for channel, track in obj.tracks.items():
            chosen = np.zeros(len(track), bool)
            chosen[np.asarray(group.get(channel, ()), np.intp)] = True
            self.plans.append((channel, track, shares_of(track.times, chosen), chosen))

    @classmethod
    def shift(cls, obj: SceneObject, group: Group, first: float, pushing: bool) -> Self:
        """The amount is in seconds. With `pushing`, every key from the time `first` on moves."""

        def shares(times: Array, chosen: Flags) -> Array:
            return (times >= first - _SAME_TIME if pushing else chosen).astype(float)

        return cls(obj, group, shares)

    @classmethod
    def scaling(
        cls, obj: SceneObject, group: Group, about: float, span: tuple[float, float], pushing: bool
    ) -> Self:
        """The amount is the factor less one. With `pushing`, keys after the span move along."""

        def shares(times: Array, chosen: Flags) -> Array:
            taken = times >= span[0] - _SAME_TIME if pushing else chosen
            return (np.minimum(times, span[1]) - about) * taken

        return cls(obj, group, shares, span)

    def made(self, amount: float, fps: float, on_frames: bool) -> SceneObject:
        """The object with its keys moved."""
        obj, scaled = self.obj, self._scaled
        for channel, track, shares, chosen in self.plans:
            if not amount or not shares.any():
                continue
            if scaled and amount > -1:
                inside = (track.times >= scaled[0]) & (track.times <= scaled[1])
                slowed = np.flatnonzero(inside & (chosen | (shares != 0)))
                track = with_rates_slowed(track, slowed, 1 + amount)
            times = _on_frames(track.times, track.times + shares * amount, fps, on_frames)
            obj = obj.with_track(channel, track.at_times(times))
        return obj


def group_span(obj: SceneObject, group: Group) -> tuple[float, float]:
    """The times of the first and the last key of a group."""
    tracks = obj.tracks
    times = np.concatenate([[], *(tracks[each].times[keys] for each, keys in group.items())])
    if not len(times):
        raise WeldlineError("select some keys first")
    return float(times.min()), float(times.max())


def time_for_key(obj: EvaluatedObject, time: float) -> float:
    """The time of the keys for a time of the scene, for dragging a key there.

    Unlike `key_time`, it runs on past the ends of a timed motion, so that they can be moved.
    """
    if obj.warp is None or obj.authored.timing is None:
        return time
    within = float(np.clip(time, *obj.span))
    return obj.key_time(within) + (time - within) * (-1 if obj.authored.timing.reverse else 1)


def shift_group(
    scene: Scene, name: str, group: Group, seconds: float, pushing: bool = False
) -> Scene:
    """Move keys in time, stopping a frame short of other keys.

    With `pushing`, every key of the object from the group's first on moves too.
    """
    move = KeyMove.shift(scene[name], group, group_span(scene[name], group)[0], pushing)
    return _moved_in_time(scene, move, number(seconds, "the shift"))


def scale_group(
    scene: Scene,
    name: str,
    group: Group,
    about: float,
    factor: float,
    pushing: bool = False,
    on_frames: bool = False,
) -> Scene:
    """Stretch keys in time about the time `about`, with their handles, so that the shape stays.

    With `pushing`, every track is stretched over that time and later keys move along. With
    `on_frames`, keys that were on frames stay on frames if they all fit.
    """
    first, last = group_span(scene[name], group)
    if first == last:
        raise WeldlineError("select keys at two or more times to scale them")
    move = KeyMove.scaling(scene[name], group, about, (first, last), pushing)
    return _moved_in_time(scene, move, number(factor, "the factor") - 1, on_frames)


def delete_group(scene: Scene, name: str, group: Group) -> Scene:
    """Delete keys of several tracks."""
    for channel, keys in group.items():
        scene = delete_keys(scene, TrackId(name, channel), keys)
    return scene


def set_group_mode(
    scene: Scene, name: str, group: Group, mode: Mode | WeldMode | RotationMode
) -> Scene:
    """Set the mode of keys of several tracks. A track that has no such mode is left as it is."""
    mode = parse_mode(mode, tuple(Mode))
    for channel, keys in group.items():
        if mode in scene[name].tracks[channel].MODES:
            scene = set_mode(scene, TrackId(name, channel), keys, mode)
    return scene


def _moved_in_time(scene: Scene, move: KeyMove, amount: float, on_frames: bool = False) -> Scene:
    obj = move.made(within_room(scene, [(move, 1.0)], amount), scene.fps, on_frames)
    if obj is move.obj:
        return scene
    moved = scene.with_object(obj).grown_from(scene)
    moved.played(obj.name)  # A timing that cannot follow is refused here, not when it is drawn.
    return moved


def within_room(scene: Scene, moves: Iterable[tuple[KeyMove, float]], amount: float) -> float:
    """As much of an amount as keeps each track's keys apart, and after the scene's start.

    Each move comes with the gain from this amount to its own. All tracks are done as one.
    """
    columns = [(t.times, s * gain, c) for move, gain in moves for _, t, s, c in move.plans]
    if not columns:
        return amount
    times, shares, chosen = map(np.concatenate, zip(*columns, strict=True))
    firsts = np.cumsum([0, *(len(each[0]) for each in columns[:-1])])
    gaps, moving = np.diff(times, prepend=0), chosen | (shares != 0)
    least = np.where(moving & np.roll(moving, 1), gaps / MOST_SQUEEZE, gaps).clip(max=1 / scene.fps)
    rooms, closing = gaps - least, -np.diff(shares, prepend=0)
    rooms[firsts], closing[firsts] = times[firsts] - scene.start, -shares[firsts]
    closing *= np.sign(amount)
    most = (rooms[closing > 0] / closing[closing > 0]).min(initial=np.inf)
    return float(np.clip(amount, -most, most))


def _on_frames(before: Array, after: Array, fps: float, on_frames: bool) -> Array:
    """New times without drift. If asked, keys that were on frames are again, if they all fit."""
    frames = np.round(after * fps) / fps
    lay_on_frames = np.abs(before - np.round(before * fps) / fps) < _SAME_TIME
    snapped = np.where(lay_on_frames, frames, after)
    if on_frames and (np.diff(snapped) > _SAME_TIME).all():
        return snapped
    return np.where(after != before, without_drift(after, fps), after)
