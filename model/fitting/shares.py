"""Sharing tolerances in the world among the tracks whose errors add up there."""

from collections.abc import Collection

import numpy as np

from ..arrays import Array, lengths
from ..curves.spline import Spline
from ..scene.objects import Channel, SceneObject, TrackId
from ..scene.scene import Scene
from .original import curve_times, is_sampled

POSING: tuple[Channel, ...] = ("position", "rotation", "scale")
# Half a step of eight bits.
COLOUR_TOLERANCE = 0.5 / 255
# A lever tightens an angle by at most this factor: a child may be a continent from its parent.
MOST_TIGHTENING = 1000
# Scale is judged by how far it moves a point at least this far from the pivot.
_OWN_SIZE = 1.0


def tolerances(
    scene: Scene, fitted: Collection[TrackId], distance: float, angle: float
) -> dict[TrackId, float]:
    """Each track's own tolerance. Those that move one object take equal parts of its error."""
    order = list(scene.family(None))
    sizes = {each.name: _largest(each, "scale", np.inf) for each in order}

    # From the roots down: the parents' scale, and how many fitted tracks move and turn each object.
    above: dict[str | None, tuple[float, int, int]] = {None: (1.0, 0, 0)}
    moving, turning = dict[str, int](), dict[str, int]()
    for each in order:
        zoom, moves, turns = above[each.parent]
        shifts, spins, grows = ((each.name, c) in fitted for c in POSING)
        moving[each.name] = moves + shifts + (spins + grows) * any(each.pivot)
        turning[each.name] = turns + spins
        zoom = min(zoom * sizes[each.name], 1e100)
        above[each.name] = (zoom, moves + shifts + spins + grows, turns + spins)

    # From the leaves up: the longest lever about each pivot, and the longest chain through it.
    levers = {each.name: float(lengths(np.array(each.pivot))) for each in order}
    for each in reversed(order):
        if (parent := each.parent) is not None:
            offset = np.subtract(each.pivot, scene[parent].pivot)
            reach = _largest(each, "position", 2, offset) + sizes[each.name] * levers[each.name]
            levers[parent] = min(max(levers[parent], reach), 1e100)
            moving[parent] = max(moving[parent], moving[each.name])
            turning[parent] = max(turning[parent], turning[each.name])

    def tolerance(name: str, channel: Channel) -> float:
        local = distance / max(moving[name], 1) / (above[scene[name].parent][0] or 1.0)
        if channel == "rotation":
            own, lever = angle / turning[name], levers[name] * sizes[name]
            return float(np.clip(local / lever, own / MOST_TIGHTENING, own)) if lever else own
        if channel == "scale":
            own = local / float(np.clip(levers[name], _OWN_SIZE, _OWN_SIZE * MOST_TIGHTENING))
            # A scale that strayed across zero would mirror the object, and turn its children over.
            factors = np.abs(scene.track(TrackId(name, channel)).values)
            least = factors.min(where=factors > 0, initial=np.inf)
            return float(np.clip(least / 2, own / MOST_TIGHTENING, own))
        return {"position": local, "colour": COLOUR_TOLERANCE, "field_of_view": angle}[channel]

    return {which: tolerance(*which) for which in fitted}


def carried_times(scene: Scene, which: TrackId) -> Array:
    """The times at which a track helps to place something that has a key there."""
    name, channel = which
    if channel not in POSING or not (scene.children(name) or any(scene[name].pivot)):
        return np.empty(0)
    tracks = [each.track(c) for each in scene.family(name) for c in POSING]
    return np.concatenate([[], *(track.times for track in tracks if track is not None)])


def _largest(holder: SceneObject, channel: Channel, norm: float, offset: Array | int = 0) -> float:
    track = holder.track(channel)
    values = np.array([getattr(holder.rest, channel)]) if track is None else track.values
    if isinstance(track, Spline) and not is_sampled(track):
        values = track(curve_times(track))
    return float(np.linalg.norm(values + offset, norm, axis=1).max())
