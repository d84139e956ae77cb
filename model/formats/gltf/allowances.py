"""How far each track may stray, so that every pose in the world stays within the tolerances."""

from collections import defaultdict

import numpy as np

from ...arrays import Array, lengths, number
from ...errors import WeldlineError
from ...evaluation.scene import Scene
from ...scene.objects import Channel, SceneObject
from ..exchange import WriteOptions
from .rounding import inside

# The rest is for the peaks between probes, and for a player's own rounding.
_SPENT = 0.8
_COLOUR_ALLOWANCE = 0.001

Allowances = dict[str, dict[Channel, float]]


def allowances(scene: Scene, options: WriteOptions) -> Allowances:
    """Errors add up along a line of parents, so its tracks share the tolerance equally.

    An error grows with the scale above it, and in a turn or a scale with the reach below it.
    """
    distance = _SPENT * number(options.tolerance, "the tolerance")
    angle = _SPENT * number(options.angle_tolerance, "the angle tolerance")
    if min(distance, angle) <= 0:
        raise WeldlineError("the tolerances must be more than zero")
    downwards = parents_first(scene)
    stretch = {each.name: float(np.abs(extent(each, "scale")).max()) for each in scene}
    reach = {each.name: float(lengths(np.array(each.pivot))) for each in scene}
    # How many tracks can shift, and how many can turn, what lies furthest down.
    own, below = dict[str, Array](), defaultdict[str, Array](lambda: np.zeros(2))
    for each in reversed(downwards):
        name, moving = each.name, {k for k, track in each.tracks.items() if len(track) > 1}
        shifting = {"position", "rotation", "scale"} if reach[name] else {"position"}
        own[name] = np.array([len(moving & shifting), "rotation" in moving], float)
        if (parent := each.parent) is not None:
            arm = lengths(extent(each, "position") + each.pivot - scene[parent].pivot).max()
            reach[parent] = max(reach[parent], _bounded(arm + stretch[name] * reach[name]))
            below[parent] = np.maximum(below[parent], own[name] + below[name])

    gains: dict[str | None, float] = {None: 1.0}
    above: dict[str | None, Array] = {None: np.zeros(2)}
    result: Allowances = {}
    for each in downwards:
        name, gain = each.name, gains[each.parent]
        gains[name], above[name] = _bounded(gain * stretch[name]), above[each.parent] + own[name]
        shift, turn = (distance, angle) / np.maximum(above[name] + below[name], 1)
        result[name] = {
            "position": shift / gain,
            "rotation": min(turn, shift / _bounded(gains[name] * reach[name])),
            # A mesh is taken to reach a metre.
            "scale": shift / (gain * max(reach[name], 1.0)),
            "field_of_view": angle,
            "colour": _COLOUR_ALLOWANCE,
        }
    return result


def parents_first(scene: Scene) -> list[SceneObject]:
    children = defaultdict[str | None, list[SceneObject]](list)
    for each in scene:
        children[each.parent].append(each)
    ordered = children[None]
    for each in ordered:
        ordered += children[each.name]
    return ordered


def extent(holder: SceneObject, channel: Channel) -> Array:
    """Enough of a channel's values to tell how far it goes."""
    if (track := holder.track(channel)) is None:
        return np.array([getattr(holder.rest, channel)])
    between = track(inside(track.times, int(np.clip(100_000 // len(track), 1, 15))))
    return np.vstack([track.values, between])


def _bounded(factor: float) -> float:
    """Scales multiply down a long line of parents, and one may be zero."""
    return min(max(float(factor), 1e-60), 1e60)
