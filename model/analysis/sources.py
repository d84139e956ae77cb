"""Which tracks move a channel in the world, and when their keys play."""

import numpy as np

from ..arrays import EPSILON, Array, Indices
from ..curves.jets import Jet
from ..curves.knots import Side
from ..curves.sampling_grids import Timeline
from ..evaluation.aim import analysed_motion
from ..evaluation.scene import Scene
from ..rotation import rates
from ..scene.dependencies import needs_of
from ..scene.objects import Channel, TrackId

_TRANSFORM: tuple[Channel, ...] = ("position", "rotation", "scale")


def is_aimed(scene: Scene, which: TrackId) -> bool:
    """Whether the channel is a rotation that an aim turns."""
    return which.channel == "rotation" and scene[which.name].aim is not None


def is_layered(scene: Scene, which: TrackId) -> bool:
    """Whether timing or an aim makes the channel play differently from its keys."""
    moves = len(scene[which.name].track(which.channel) or ()) > 1
    return is_aimed(scene, which) or (moves and scene.played(which.name).warp is not None)


def carriers(scene: Scene, which: TrackId) -> list[TrackId]:
    """A position or rotation, and the other channels that move it through a pivot or a parent."""
    obj, *ancestors = scene.ancestry(which.name)
    if which.channel == "rotation":
        return [TrackId(each.name, "rotation") for each in (obj, *ancestors)]
    own = [TrackId(obj.name, channel) for channel in _TRANSFORM] if any(obj.pivot) else [which]
    return own + [TrackId(each.name, channel) for each in ancestors for channel in _TRANSFORM]


def needed_by(scene: Scene, name: str) -> list[str]:
    """An object, then its parent and its target, then theirs, and so on."""
    names, seen = [name], {name}
    for each in names:
        names += [need for need in dict.fromkeys(needs_of(scene[each])) if need not in seen]
        seen.update(names[len(seen) :])
    return names


def sources(scene: Scene, which: TrackId) -> list[TrackId]:
    """The moving tracks behind a channel: its own first, then all that its aim depends on."""
    found = [which]
    if is_aimed(scene, which):
        found.append(TrackId(which.name, "position"))
        others = needed_by(scene, which.name)[1:]
        found += [TrackId(name, channel) for name in others for channel in _TRANSFORM]
    return [each for each in found if len(scene[each.name].track(each.channel) or ()) > 1]


def timelines_of(scene: Scene, which: TrackId) -> list[Timeline]:
    """The times at which the channel's own rates may jump."""
    if is_aimed(scene, which):
        return scene.played(which.name).world_timelines
    if scene.played(which.name).warp:
        return scene.played(which.name).timelines
    track = scene.track(which)
    return [(track.times, track.loop)]


def lap_of(scene: Scene, which: TrackId) -> tuple[float, float] | None:
    """The start and end of one lap, if the channel repeats."""
    played = scene.played(which.name)
    if is_layered(scene, which):
        span, repeats = played.extent(which.channel)
        return span if repeats else None
    return played.lap(which.channel)


def keys_at(scene: Scene, which: TrackId, times: Array) -> Indices:
    """The key of a track that plays at each time, in any lap, or -1 where none does."""
    track = scene.track(which)
    played = scene.played(which.name).scene_times(track.times)
    order = np.argsort(played, kind="stable")
    first, last = played[order[[0, -1]]]
    blur = 1e-11 * (last - first) + 64 * EPSILON * np.abs(times)
    if track.loop and first < last:
        outside = (times < first - blur) | (times > last + blur)
        times = np.where(outside, first + (times - first) % (last - first), times)
    nearest = order[np.interp(times, played[order], np.arange(len(order))).round().astype(np.intp)]
    return np.where(np.abs(played[nearest] - times) <= blur, nearest, -1)


def own_jet(scene: Scene, which: TrackId, times: Array, side: Side) -> Jet:
    """A channel's value, velocity and acceleration as it plays, without its parents' motion.

    An aim is set in the world, so an aimed rotation is taken there.
    """
    if is_aimed(scene, which):
        return world_jet(scene, which, times, side)
    jet = scene.played(which.name).jet(which.channel, times, 2, side)
    return [jet[0], *rates.angular_rates(jet)] if which.channel == "rotation" else jet


def resolution(values: Array) -> float:
    """The smallest move among some played values that is more than rounding.

    An aim divides by speeds that are close to zero, so rotations get the wider margin.
    """
    return 1e-7 if values.shape[1] == 4 else 1e-10 * float(np.abs(values).max())


def world_jet(scene: Scene, which: TrackId, times: Array, side: Side, order: int = 2) -> Jet:
    """The position or rotation that `sample` reports, with its rates."""
    motion = analysed_motion(scene.played(which.name), times, order, side)
    return motion.angular if which.channel == "rotation" else motion.linear
