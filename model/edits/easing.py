"""Edits to the pace at which keys are passed: eases, and the weights of handles."""

from numpy.typing import ArrayLike

from ..arrays import indices, number
from ..curves.key_modes import with_editable_velocity
from ..evaluation.scene import Scene
from ..scene.channels import Channel
from ..scene.objects import TrackId
from .key_groups import Group


def ease(
    scene: Scene, name: str, keys: ArrayLike, amount: float = 1.0, channel: Channel = "position"
) -> Scene:
    """Come to rest at some keys, or slow by `amount`: 0.25 passes them at 75% of their speed.

    The path's shape and the times of all keys stay. An amount of zero removes the ease.
    """
    which = TrackId(name, channel)
    eased = scene.track(which).updated(keys, eases=number(amount, "the amount of ease"))
    return scene.with_track(which, eased)


def ease_group(scene: Scene, name: str, group: Group, amount: float = 1.0) -> Scene:
    """Ease keys of several tracks."""
    for channel, keys in group.items():
        scene = ease(scene, name, keys, amount, channel)
    return scene


def set_weight(scene: Scene, which: TrackId, key: int, side: int, weight: float) -> Scene:
    """Set how far in time a key's handle reaches before it (side 0) or after it (side 1).

    A weight is from 0.1 to 2, and 1 is usual. With more, the curve keeps to the handle's slope for
    longer. The rates at the key stay, and so does its smoothness.
    """
    track = with_editable_velocity(scene.track(which), key)
    weights = track.weights[track.key_index(key)].copy()
    weights[indices(side, 2, "side")] = number(weight, "the weight")
    return scene.with_track(which, track.updated([key], weights=weights))
