"""Easing a recording in before its first sample and out after its last, within a longer scene."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from ..arrays import Array, ratio
from ..curves.knots import SIDES
from ..denoising.keys import with_run_out
from ..evaluation.sampling import EvaluatedObject
from ..evaluation.scene import Scene
from ..evaluation.timed_object import counted_from
from ..scene.channels import Channel
from ..scene.objects import SceneObject, TrackId
from ..timing.settings import Pause
from .timing import scaled_timing


def with_run_outs(scene: Scene, tracks: list[TrackId]) -> Scene:
    """The scene in which these tracks come from rest and go to rest outside their own keys."""
    eased = {}
    for name, group in groupby(tracks, lambda which: which.name):
        own, played = list(group), scene.played(name)
        room = np.array([played.span[0] - scene.start, scene.stop - played.span[1]])
        # A timing that goes by distance ignores the pace of the keys, and has eases of its own.
        keyed = scene[name].pace == "keys" and not (played.warp and played.warp.loop)
        short = any(np.ptp(scene.track(which).times) < scene.duration for which in own)
        if keyed and (short or played.warp):
            eased[name] = _eased(played, [which.channel for which in own], room)
    return scene.with_objects({**scene.by_name, **eased}.values()) if eased else scene


def _eased(played: EvaluatedObject, channels: list[Channel], room: Array) -> SceneObject:
    """`room` is the seconds that the scene has before the object's motion, and after it."""
    obj, timing = played.authored, played.authored.active_timing
    # The rate of the keys' clock at each end. An ease of the timing leaves none, and needs none.
    ends = zip(np.array(played.span)[:, None], SIDES[::-1], strict=True)
    paces = np.array([abs(played.key_jet(time, 1, side)[1][1][0]) for time, side in ends])
    order = -1 if timing and timing.reverse else 1
    bounds = obj.span + (room * paces)[::order] * (-1, 1)
    for channel in channels:
        if (track := obj.track(channel)) and not track.loop:
            obj = obj.with_track(channel, with_run_out(track, *bounds))
    if timing is None or obj.span == played.authored.span:
        return obj
    added = abs(np.subtract(obj.span, played.authored.span))
    earlier, later = ratio(added[::order], paces)
    # Keys before zero would start the scene there, whenever the timing plays them.
    shift = added[0] * (obj.span[0] < 0)
    if timing.ease_in or timing.ease_out:
        timing = scaled_timing(played, 1.0)  # The pace between eases goes by the duration.
    timing = replace(
        timing,
        start=played.span[0] - earlier,
        duration=timing.duration and timing.duration + earlier + later,
        pauses=tuple(Pause(at + shift, length) for at, length in timing.pauses),
    )
    return replace(counted_from(obj, -shift), timing=timing)
