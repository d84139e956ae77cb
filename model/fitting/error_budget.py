"""The error budget: a tolerance in the world, shared among the tracks whose errors add up."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np

from ..analysis.changes import POSING
from ..analysis.difference import Difference
from ..arrays import Array, lengths, number
from ..curves.spline import Spline
from ..errors import WeldlineError
from ..evaluation.scene import Scene
from ..scene.objects import Channel, SceneObject, TrackId
from .recordings import is_polyline
from .reference import curve_times

# Half a step of eight bits.
COLOUR_TOLERANCE = 0.5 / 255
# A lever tightens an angle by at most this factor: a child may be a continent from its parent.
_MOST_TIGHTENING = 1000
# Scale is judged by how far it moves a point at least this far from the pivot.
_OWN_SIZE = 1.0


@dataclass(frozen=True)
class Tolerance:
    """How far an approximation may be from the motion in the world, in metres and radians."""

    distance: float
    angle: float
    colour: float = COLOUR_TOLERANCE

    def __post_init__(self) -> None:
        for value, what in ((self.distance, "the tolerance"), (self.angle, "the angle tolerance")):
            if number(value, what) <= 0:
                raise WeldlineError(f"{what} must be more than zero, not {value:g}")

    def of(self, channel: Channel) -> float:
        """The tolerance in a channel's own unit."""
        others = {"position": self.distance, "scale": self.distance / _OWN_SIZE}
        return {**others, "colour": self.colour}.get(channel, self.angle)

    def overruns(self, found: Iterable[Difference]) -> dict[TrackId, float]:
        """The differences that are too large, as multiples of what is allowed."""
        shares = {TrackId(d.name, d.channel): d.largest / self.of(d.channel) for d in found}
        return {which: share for which, share in shares.items() if share > 1}


def track_tolerances(
    scene: Scene, fitted: Collection[TrackId], total: Tolerance
) -> dict[TrackId, float]:
    """Each track's own tolerance. Those that move one object take equal parts of its error."""
    order = list(scene.family(None))
    sizes = {each.name: _largest(each, "scale", np.inf) for each in order}

    # From the roots down: the parents' scale, and how many fitted tracks move and turn each object.
    above: dict[str | None, tuple[float, int, int]] = {None: (1.0, 0, 0)}
    moving, turning = dict[str, int](), dict[str, int]()
    for each in order:
        parent_scale, moves, turns = above[each.parent]
        shifts, spins, grows = (
            (each.name, channel) in fitted for channel in ("position", "rotation", "scale")
        )
        moving[each.name] = moves + shifts + (spins + grows) * any(each.pivot)
        turning[each.name] = turns + spins
        parent_scale = min(parent_scale * sizes[each.name], 1e100)
        above[each.name] = (parent_scale, moves + shifts + spins + grows, turns + spins)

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
        local = total.distance / max(moving[name], 1) / (above[scene[name].parent][0] or 1.0)
        if channel == "rotation":
            own, lever = total.angle / turning[name], levers[name] * sizes[name]
            return float(np.clip(local / lever, own / _MOST_TIGHTENING, own)) if lever else own
        if channel == "scale":
            own = local / float(np.clip(levers[name], _OWN_SIZE, _OWN_SIZE * _MOST_TIGHTENING))
            # A scale that strayed across zero would mirror the object, and turn its children over.
            factors = np.abs(scene.track(TrackId(name, channel)).values)
            least = factors.min(where=factors > 0, initial=np.inf)
            return float(np.clip(least / 2, own / _MOST_TIGHTENING, own))
        return local if channel == "position" else total.of(channel)

    return {which: tolerance(*which) for which in fitted}


def carried_times(scene: Scene, which: TrackId) -> Array:
    """The times at which a track helps to place something that has a key there."""
    name, channel = which
    if channel not in POSING or not (scene.children(name) or any(scene[name].pivot)):
        return np.empty(0)
    tracks = [each.track(c) for each in scene.family(name) for c in POSING]
    return np.concatenate([[], *(track.times for track in tracks if track is not None)])


def _largest(obj: SceneObject, channel: Channel, norm: float, offset: Array | int = 0) -> float:
    track = obj.track(channel)
    values = np.array([getattr(obj.rest, channel)]) if track is None else track.values
    if isinstance(track, Spline) and not is_polyline(track):
        values = track(curve_times(track))
    return float(np.linalg.norm(values + offset, norm, axis=1).max())
