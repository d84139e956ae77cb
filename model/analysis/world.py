"""The sizes of a child's jolts in the world, where its parents have moved and scaled them."""

from dataclasses import replace

import numpy as np

from ..arrays import Indices, angle_between, lengths
from ..curves.piecewise import SIDES
from ..rotation import quaternion
from ..scene.motion import Motion
from ..scene.objects import TrackId
from ..scene.scene import Scene
from .continuity import TOLERANCE, Continuity, continuity


def in_world(scene: Scene, which: TrackId, keys: Indices) -> Continuity:
    """The track's own verdicts, with the sizes at some keys measured through its parents."""
    track, lineage = scene.track(which), scene.pivot_lineage(which.name)
    own, turning = continuity(track), which.channel == "rotation"
    motions = (Motion(lineage, track.times[keys], 2, side) for side in SIDES)
    before, after = (each.angular if turning else each.linear for each in motions)
    jumps = [lengths(b - a) for a, b in zip(before, after, strict=True)]
    if turning:
        jumps[0] = quaternion.angle_between(before[0], after[0])
    # Where it stands still for a moment, its velocity has no direction to compare.
    speeds = lengths(np.stack([before[1], after[1]]))
    moving, angles = (
        speeds.min(axis=0) > TOLERANCE * speeds.max(axis=0),
        angle_between(before[1], after[1]),
    )
    kinks = own.kinks.copy()
    kinks[keys] = np.where(
        moving, angles * ((angles > TOLERANCE) & (own.velocity_jumps[keys] > 0)), kinks[keys]
    )
    sizes = [each.copy() for each in (own.gaps, own.velocity_jumps, own.acceleration_jumps)]
    for size, jump in zip(sizes, jumps, strict=True):
        size[keys] = np.where((size[keys] > 0) & (jump > 0), jump, size[keys])
    return replace(
        own, kinks=kinks, gaps=sizes[0], velocity_jumps=sizes[1], acceleration_jumps=sizes[2]
    )
