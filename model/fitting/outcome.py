"""What a fit did: keys before and after, and its worst errors, measured afresh in the world."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, lengths
from ..curves.blocks import in_blocks
from ..curves.track import Track
from ..rotation import quaternion
from ..scene.motion import Lineage, Motion
from ..scene.objects import CHANNELS, Channel, SceneObject
from ..scene.scene import Scene
from .original import curve_times, is_sampled
from .shares import POSING


@dataclass(frozen=True)
class Outcome:
    """For one channel over all objects. Positions and rotations are compared in the world."""

    channel: Channel
    keys_before: int
    keys_after: int
    error: float


def outcomes(before: Scene, after: Scene, names: list[str] | None = None) -> list[Outcome]:
    """One for each channel that the named objects animate, or that moves because of them."""
    chosen = list(before) if names is None else [before[name] for name in dict.fromkeys(names)]
    old, new = _tracks_only(before), _tracks_only(after)
    found = []
    for channel in CHANNELS:
        pairs = [
            (track, after[each.name].tracks[channel])
            for each in chosen
            if (track := each.track(channel)) is not None
        ]
        if channel in ("position", "rotation"):
            errors = [_in_world(old.lineage(e.name), new.lineage(e.name), channel) for e in old]
        else:
            errors = [_own(*pair) for pair in pairs]
        if pairs or any(errors):
            counts = (sum(len(pair[side]) for pair in pairs) for side in (0, 1))
            found.append(Outcome(channel, next(counts), next(counts), max(errors)))
    return found


def _tracks_only(scene: Scene) -> Scene:
    """Whatever is laid over the tracks is no part of a fit."""
    return Scene(
        tuple(
            SceneObject(
                each.name,
                each.position,
                each.rotation,
                each.scale,
                parent=each.parent,
                pivot=each.pivot,
                rest=each.rest,
            )
            for each in scene
        )
    )


def _own(old: Track, new: Track) -> float:
    if new is old:
        return 0.0
    times = old.times if is_sampled(old) else curve_times(old)
    return float(old.distance(old(times), new(times)).max())


def _in_world(old: Lineage, new: Lineage, channel: Channel) -> float:
    turning = channel == "rotation"
    # Nearest first, the tracks that have a say in this channel.
    pairs = [
        (track, changed.track(part))
        for depth, (each, changed) in enumerate(zip(old, new, strict=True))
        for part in (POSING if not turning and (depth or any(each.pivot)) else (channel,))
        if (track := each.track(part)) is not None and len(track) > 1
    ]
    replaced = [track for track, fitted in pairs if fitted is not track]
    if not replaced:
        return 0.0
    sampled = [track for track in replaced if is_sampled(track)]
    if sampled:
        times = sampled[0].times
    else:
        times = np.unique(np.concatenate([curve_times(track) for track in replaced]))

    def apart(block: Array) -> Array:
        a, b = (Motion(lineage, block, 0, "right") for lineage in (old, new))
        if turning:
            return quaternion.angle_between(a.angular[0], b.angular[0])[:, None]
        return lengths(a.linear[0] - b.linear[0])[:, None]

    return float(in_blocks(apart, times).max())
