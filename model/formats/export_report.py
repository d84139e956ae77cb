"""What the reports of all exports share.

A writer reads its own file back, moves the result to the scene's clock and axes, and hands both
scenes to `analysis.difference`, the one measure of change. This file has the steps round that.
"""

from collections.abc import Collection, Iterable, Mapping
from math import degrees

import numpy as np

from ..analysis.channel_motion import POSE_CHANNELS
from ..analysis.difference import Difference, differences, world_values, worst_by_channel
from ..analysis.wording import amount_text
from ..arrays import Array
from ..evaluation.sampling import Sampler
from ..evaluation.scene import Scene
from ..rotation import quaternion
from ..scene.channels import CHANNELS, Channel
from ..scene.objects import SceneObject

_MOST_LOSSES = 10  # that get a note each


def delayed(obj: SceneObject, delay: float) -> SceneObject:
    """The object with every key later by `delay` seconds."""
    if delay == 0:
        return obj
    for channel, track in obj.tracks.items():
        rows = track.filled_rows() | {"times": track.times + delay}
        obj = obj.with_track(channel, track.with_rows(rows, track.loop))
    return obj


def turned(obj: SceneObject, turn: Array) -> SceneObject:
    """An object with no parent and no pivot, after its world makes some quarter turns."""
    if abs(turn[0]) == 1:
        return obj
    axes = quaternion.to_matrix(turn).round().T

    def moved(channel: Channel, values: Array) -> Array:
        return values @ axes if channel == "position" else quaternion.multiply(turn, values)

    for channel in POSE_CHANNELS:
        obj = obj.with_rest(channel, moved(channel, np.array(getattr(obj.rest, channel))))
        if track := obj.track(channel):
            rows = track.filled_rows() | {"values": moved(channel, track.values)}
            if "velocities" in rows:
                rows["velocities"] = track.velocities @ axes
            obj = obj.with_track(channel, track.with_rows(rows, track.loop))
    return obj


def worst_pose_error(found: Iterable[Difference]) -> tuple[float, float]:
    """The largest distance and the largest angle among some differences."""
    worst = {channel: each.largest for channel, each in worst_by_channel(found).items()}
    return worst.get("position", 0.0), worst.get("rotation", 0.0)


def pose_error_text(distance: float, angle: float) -> str:
    """Such as "0.0712 mm and 0.008°". Below a picometre there is only rounding, which reads 0."""
    millimetres, angle = (float(f"{round(x, 9):.3g}") for x in (1000 * distance, degrees(angle)))
    return f"{millimetres:.12g} mm and {angle:g}°"


def other_errors_text(found: Iterable[Difference]) -> str:
    """A sentence for each channel besides the pose, such as " The zoom is within 0.002°."."""
    return "".join(
        f" The {CHANNELS[channel].noun} is within {amount_text(channel, worst.largest)}."
        for channel, worst in worst_by_channel(found).items()
        if channel not in POSE_CHANNELS
    )


def loss_notes(scene: Scene, held: Mapping[str, Collection[Channel]]) -> list[str]:
    """A note for each channel that changes in the scene, but that a file does not hold.

    `held` has the channels that the file holds of each of its objects.
    """
    lost = [
        (name, channel)
        for name, channels in held.items()
        for channel in CHANNELS
        if channel not in channels and _is_animated(scene, name, channel)
    ]
    notes, span = [], (scene.start, scene.stop)
    for name, channel in lost[:_MOST_LOSSES]:
        (first,) = world_values(Sampler(np.array([scene.start]), 0), scene.played(name), channel)
        still = Scene((SceneObject(name).with_rest(channel, first),))
        for change in differences(scene, still, [name], channels=[channel], span=span):
            notes.append(
                f"The {CHANNELS[channel].noun} of {name!r} is lost, as the file cannot hold it."
                f" It changes by up to {amount_text(channel, change.largest)}."
            )
    if len(lost) > _MOST_LOSSES:
        notes.append(f"{len(lost) - _MOST_LOSSES:,} more tracks are lost in the same way.")
    return notes


def _is_animated(scene: Scene, name: str, channel: Channel) -> bool:
    """Whether keys change a channel. A parent's scale counts as its children's too."""
    if CHANNELS[channel].owner == "camera" and not scene[name].traits.has_lens:
        return False
    sources = scene.ancestry(name) if channel == "scale" else [scene[name]]
    return any(each.animates(channel) for each in sources)
