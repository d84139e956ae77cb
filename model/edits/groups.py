"""Moving and scaling keys of several tracks together in time. Times are the keys' own."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from ..arrays import Array, Flags, Indices, number
from ..curves.modes import Mode
from ..curves.track import Track
from ..errors import WeldlineError
from ..evaluation.sampling import EvaluatedObject
from ..evaluation.scene import Scene
from ..rotation.spline import QuaternionSpline
from ..scene.objects import Channel, SceneObject, TrackId
from .keys import delete_keys, set_mode

Group = Mapping[Channel, Indices]  # some keys of each of an object's tracks
_SAME_TIME = 1e-9
_MOST_SQUEEZE = 50


def group_span(holder: SceneObject, group: Group) -> tuple[float, float]:
    tracks = holder.tracks
    times = np.concatenate([[], *(tracks[each].times[keys] for each, keys in group.items())])
    if not len(times):
        raise WeldlineError("select some keys first")
    return float(times.min()), float(times.max())


def time_for_key(holder: EvaluatedObject, time: float) -> float:
    """Like `key_time`, but it runs on past the ends of a timed motion, so that they can move."""
    if holder.warp is None or holder.authored.timing is None:
        return time
    within = float(np.clip(time, *holder.span))
    return holder.key_time(within) + (time - within) * (-1 if holder.authored.timing.reverse else 1)


def shift_group(
    scene: Scene, name: str, group: Group, seconds: float, pushing: bool = False
) -> Scene:
    """Stops a frame short of other keys. Pushing takes along all from the group's first key on."""
    first, _ = group_span(scene[name], group)

    def shares(times: Array, chosen: Flags) -> Array:
        return (times >= first - _SAME_TIME if pushing else chosen).astype(float)

    return _moved(scene, name, group, shares, number(seconds, "the shift"))


def scale_group(
    scene: Scene,
    name: str,
    group: Group,
    about: float,
    factor: float,
    pushing: bool = False,
    on_frames: bool = False,
) -> Scene:
    """Handles scale too, so the shape stays. Pushing scales every track and moves what follows."""
    first, last = group_span(scene[name], group)
    if first == last:
        raise WeldlineError("select keys at two or more times to scale them")

    def shares(times: Array, chosen: Flags) -> Array:
        taken = times >= first - _SAME_TIME if pushing else chosen
        return (np.minimum(times, last) - about) * taken

    amount = number(factor, "the factor") - 1
    return _moved(scene, name, group, shares, amount, (first, last), on_frames)


def delete_group(scene: Scene, name: str, group: Group) -> Scene:
    for channel, keys in group.items():
        scene = delete_keys(scene, TrackId(name, channel), keys)
    return scene


def set_group_mode(scene: Scene, name: str, group: Group, mode: Mode) -> Scene:
    """Tracks that have no such mode are left as they are."""
    for channel, keys in group.items():
        if mode in scene[name].tracks[channel].MODES:
            scene = set_mode(scene, TrackId(name, channel), keys, mode)
    return scene


def _moved(
    scene: Scene,
    name: str,
    group: Group,
    shares_of: Callable[[Array, Flags], Array],
    amount: float,
    scaled: tuple[float, float] | None = None,
    on_frames: bool = False,
) -> Scene:
    """Each key moves by its share of one amount, which is cut to what every track has room for."""
    holder, plans = scene[name], []
    for channel, track in holder.tracks.items():
        chosen = np.isin(np.arange(len(track)), group.get(channel, ()))
        shares = shares_of(track.times, chosen)
        amount = _within_room(scene, track, shares, chosen, amount)
        plans.append((channel, track, shares, chosen))
    for channel, track, shares, chosen in plans:
        if not amount or not shares.any():
            continue
        if scaled:
            inside = (track.times >= scaled[0]) & (track.times <= scaled[1])
            track = _slowed(track, np.flatnonzero(inside & (chosen | (shares != 0))), 1 + amount)
        times = _tidied(track.times, track.times + shares * amount, scene.fps, on_frames)
        holder = holder.with_track(channel, replace(track, times=times))
    if holder is scene[name]:
        return scene
    moved = scene.with_object(holder).grown_from(scene)
    moved.played(name)  # A timing that cannot follow is refused here, and not when it is drawn.
    return moved


def _within_room(scene: Scene, track: Track, shares: Array, chosen: Flags, amount: float) -> float:
    gaps, moving = track.durations, chosen | (shares != 0)
    least = np.minimum(
        np.where(moving[:-1] & moving[1:], gaps / _MOST_SQUEEZE, gaps), 1 / scene.fps
    )
    rooms = np.append(track.times[0] - scene.start, gaps - least)
    closing = -np.diff(shares, prepend=0) * np.sign(amount)
    most = (rooms[closing > 0] / closing[closing > 0]).min(initial=np.inf)
    return float(np.clip(amount, -most, most))


def _slowed(track: Track, keys: Indices, factor: float) -> Track:
    if factor <= 0:
        return track
    rates = {
        "velocities": track.velocities[keys] / factor,
        "accelerations": track.accelerations[keys] / factor**2,
    }
    if isinstance(track, QuaternionSpline):
        rates["stretches"] = track.stretches[keys] / factor
    return track.updated(keys, **rates)


def _tidied(before: Array, after: Array, fps: float, on_frames: bool) -> Array:
    """Without the drift of sums. If asked, keys that lay on frames do so again where they fit."""
    frames = np.round(after * fps) / fps
    lay_on_frames = np.abs(before - np.round(before * fps) / fps) < _SAME_TIME
    snapped = np.where(lay_on_frames, frames, after)
    if on_frames and (np.diff(snapped) > _SAME_TIME).all():
        return snapped
    return np.where((after != before) & (np.abs(after - frames) < 1e-10), frames, after)
