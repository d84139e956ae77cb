"""What every export's report needs: the file's scene brought back beside the original, and words.

The figures themselves come from `analysis.difference`, the one measure of change.
"""

from collections.abc import Collection, Iterable, Mapping
from math import degrees

import numpy as np

from ..analysis.difference import Difference, differences, worst_by_channel
from ..analysis.wording import amount_text
from ..arrays import Array, lengths
from ..curves.track import Track
from ..evaluation.scene import Scene
from ..rotation import quaternion
from ..scene.objects import CHANNELS, Channel, SceneObject, TrackId

POSE: tuple[Channel, ...] = ("position", "rotation")
_MOST_LOSSES = 10  # that are named one by one


def delayed(obj: SceneObject, delay: float) -> SceneObject:
    """With every key later by `delay` seconds."""
    for channel, track in obj.tracks.items() if delay else ():
        obj = obj.with_track(channel, _with_columns(track, times=track.times + delay))
    return obj


def turned(obj: SceneObject, turn: Array) -> SceneObject:
    """An object with no parent and no pivot, after its world makes some quarter turns."""
    if abs(turn[0]) == 1:
        return obj
    axes = quaternion.to_matrix(turn).round().T

    def moved(channel: Channel, values: Array) -> Array:
        return values @ axes if channel == "position" else quaternion.multiply(turn, values)

    channels: tuple[Channel, ...] = ("position", "rotation")
    for channel in channels:
        obj = obj.with_rest(channel, moved(channel, np.array(getattr(obj.rest, channel))))
        if track := obj.track(channel):
            columns = {"values": moved(channel, track.values)}
            if "velocities" in track.filled_rows():
                columns["velocities"] = track.velocities @ axes
            obj = obj.with_track(channel, _with_columns(track, **columns))
    return obj


def _with_columns(track: Track, **columns: Array) -> Track:
    return track.with_rows(track.filled_rows() | columns, track.loop)


def pose_error_text(distance: float, angle: float) -> str:
    """Such as "0.0712 mm and 0.008°". Below a picometre there is only rounding, which reads 0."""
    millimetres, angle = (float(f"{round(x, 9):.3g}") for x in (1000 * distance, degrees(angle)))
    return f"{millimetres:.12g} mm and {angle:g}°"


def worst_pose_error(found: Iterable[Difference]) -> tuple[float, float]:
    """The largest distance and the largest angle among some differences."""
    worst = {channel: each.largest for channel, each in worst_by_channel(found).items()}
    return worst.get("position", 0.0), worst.get("rotation", 0.0)


def other_errors_text(found: Iterable[Difference]) -> str:
    """A sentence for each channel besides the pose, such as " The zoom is within 0.002°."."""
    return "".join(
        f" The {CHANNELS[channel].noun} is within {amount_text(channel, worst.largest)}."
        for channel, worst in worst_by_channel(found).items()
        if channel not in POSE
    )


def loss_notes(scene: Scene, held: Mapping[str, Collection[Channel]]) -> list[str]:
    """A note for each zoom, scale or colour that changes, but is not among those a file holds.

    `held` has the channels that the file holds of each object that it has.
    """
    lost = [
        TrackId(name, channel)
        for name, channels in held.items()
        for channel in CHANNELS
        if channel not in channels and _is_keyed(scene, name, channel)
    ]
    notes = []
    for name, channel in lost[:_MOST_LOSSES]:
        still = Scene((SceneObject(name).with_rest(channel, _at_start(scene, name, channel)),))
        span = scene.start, scene.stop
        for change in differences(scene, still, [name], channels=[channel], span=span):
            notes.append(
                f"The {CHANNELS[channel].noun} of {name!r} is lost, as the file cannot hold it."
                f" It changes by up to {amount_text(channel, change.largest)}."
            )
    more = len(lost) - _MOST_LOSSES
    return notes + [f"{more:,} more tracks of zoom, scale or colour are lost."] * (more > 0)


def _is_keyed(scene: Scene, name: str, channel: Channel) -> bool:
    if CHANNELS[channel].owner == "camera" and not scene[name].traits.has_lens:
        return False
    sources = scene.ancestry(name) if channel == "scale" else [scene[name]]
    return any(len(each.track(channel) or ()) > 1 for each in sources)


def _at_start(scene: Scene, name: str, channel: Channel) -> Array:
    if channel != "scale":
        return scene.played(name).value(channel, scene.start)
    frame = scene.transform(name, scene.start)
    return lengths(frame.matrix.T) * frame.signs
