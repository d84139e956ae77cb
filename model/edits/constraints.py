"""Edits that make an object follow another, shake, or face along another of its axes."""

from dataclasses import replace
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import number
from ..errors import WeldlineError
from ..evaluation.sampling import EvaluatedObject
from ..evaluation.scene import Scene
from ..scene.changes import ShakeChanges
from ..scene.channels import CHANNELS, Channel
from ..scene.constraints import Axis, Follow, Shake
from ..scene.objects import SceneObject, as_numbers


def follow(
    scene: Scene,
    name: str,
    leader: str,
    delay: float = 0.0,
    offset: ArrayLike = (0.0, 0.0, 0.0),
    turns: bool = True,
) -> Scene:
    """Make an object be where `leader` was `delay` seconds ago, and with `turns`, face as it did.

    The offset is in metres: along the leader's own axes with `turns`, and else along the world's.
    A new follower loses its own path and rotation, which would add to the leader's.
    """
    obj = scene[name]
    settings = Follow(scene[leader].name, delay, as_numbers(offset, 3, "the offset"), turns)
    if obj.follow is None:
        obj = replace(_cleared(obj, "position"), timing=None if obj.position else obj.timing)
    if turns and "rotation" not in replace(obj, shake=None).constrained_channels:
        obj = _cleared(obj, "rotation")
    return scene.with_object(replace(obj, follow=settings)).grown_from(scene)


def stop_following(scene: Scene, name: str, time: float = 0.0) -> Scene:
    """Take an object's follow away. It stays where it is at `time`, and keeps its own keys."""
    return (
        scene.with_object(without_follow(scene.played(name), time)) if scene[name].follow else scene
    )


def without_follow(follower: EvaluatedObject, time: float) -> SceneObject:
    """A follower that has no leader, and stands as it does at a time."""
    obj, played = follower.authored, follower.steady
    shift = played.shifts(np.array([number(time, "the time")]))[0]
    if path := obj.position:
        obj = replace(obj, position=path.shifted(np.arange(len(path)), shift))
    else:
        obj = obj.with_rest("position", obj.rest.position + shift)
    if not (obj.rotation or obj.aim):
        obj = obj.with_rest("rotation", played.value("rotation", time))
    return replace(obj, follow=None)


def set_shake(scene: Scene, name: str, **changes: Unpack[ShakeChanges]) -> Scene:
    """Give an object a handheld shake, or change some fields of the `Shake` that it has."""
    return scene.with_settings(name, shake=replace(scene[name].shake or Shake(), **changes))


def clear_shake(scene: Scene, name: str) -> Scene:
    """Take an object's shake away."""
    return scene.with_settings(name, shake=None)


def set_forward(scene: Scene, name: str, forward: Axis, top: Axis | None = None) -> Scene:
    """Say which of an object's own axes is its nose, and which its top, for aims and follows.

    By default the top stays, unless the nose takes its axis.
    """
    if scene[name].traits.has_lens:
        raise WeldlineError(f"{name!r} is a camera, and faces the way that its lens looks")
    if top is None:
        tops: tuple[Axis, ...] = scene[name].top, "+y", "+z"
        top = next(each for each in tops if each[1:] != str(forward)[1:])
    return scene.with_settings(name, forward=forward, top=top)


def _cleared(obj: SceneObject, channel: Channel) -> SceneObject:
    return obj.with_track(channel, None).with_rest(channel, CHANNELS[channel].default)
