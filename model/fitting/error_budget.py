"""The error budget: a tolerance in the world, shared among the tracks whose errors add up.

The budget bounds what parents and pivots add. It cannot bound what an aim or a timing layer makes
of a changed path, so `tighten` measures the result as it plays, and tries again more closely.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from ..analysis.changes import POSING
from ..analysis.difference import Difference, differences
from ..arrays import Array, lengths, number
from ..curves.sampling_grids import subdivided
from ..curves.spline import is_polyline
from ..errors import WeldlineError
from ..evaluation.scene import Scene
from ..runtime.jobs import interruptible, stop_if_cancelled
from ..scene.channels import CHANNELS, Channel
from ..scene.objects import SceneObject, TrackId

# A long lever tightens an angle, or a scale, no further than this: a child may be a continent away
# from its parent. It is about what float32 can hold, and is 1 mm at 10 km.
_FINEST = 1e-7
# Scale is judged by how far it moves a point at least this far from the pivot.
_OWN_SIZE = 1.0
_LARGEST = 1e60  # Scales multiply down a long chain of parents, and must not overflow.
_MOST_VALUES = 100_000  # A long track is sampled less finely for its extent, to keep that quick.
# Makes the approximation in which these tracks have these tolerances of their own.
Approximator = Callable[[dict[TrackId, float]], Scene]

# A round tightens by a factor of 2 to 10. What a factor of 1,000 does not mend is no matter of
# precision, such as an aim along a corner that has been rounded.
_ROUNDS, _TIGHTENING = 4, (2.0, 10.0)
# Nor is an error of this many tolerances that a round has not even halved.
_HOPELESS = 10


@dataclass(frozen=True)
class Tolerance:
    """How far an approximation may be from the motion in the world, in metres and radians."""

    distance: float
    angle: float

    def __post_init__(self) -> None:
        for value, what in ((self.distance, "the tolerance"), (self.angle, "the angle tolerance")):
            if number(value, what) <= 0:
                raise WeldlineError(f"{what} must be more than zero, not {value:g}")

    def of(self, channel: Channel) -> float:
        """The tolerance in a channel's own unit."""
        allowed = CHANNELS[channel].tolerance
        if isinstance(allowed, str):
            return self.distance if allowed == "distance" else self.angle
        return allowed

    def overruns(self, found: Iterable[Difference]) -> dict[TrackId, float]:
        """The differences that are too large, as multiples of what is allowed."""
        shares = {TrackId(d.name, d.channel): d.largest / self.of(d.channel) for d in found}
        return {which: share for which, share in shares.items() if share > 1}


def track_tolerances(
    scene: Scene, fitted: Collection[TrackId], total: Tolerance
) -> dict[TrackId, float]:
    """Each track's own tolerance. The tracks that move one object take equal parts of its error.

    An error grows with the scale of the parents above it. An error of rotation or of scale also
    grows with the lever below it, which is the distance from the pivot to the farthest child.
    """
    tops = {scene.ancestry(name)[-1].name for name in {each.name for each in fitted}}
    order = scene.families(name for name in scene.outline.children.get(None, ()) if name in tops)
    sizes = {each.name: float(np.abs(channel_values(each, "scale")).max()) for each in order}

    # From the roots down: the parents' scale, and how many fitted tracks move and turn each object.
    above: dict[str | None, tuple[float, int, int]] = {None: (1.0, 0, 0)}
    moving, turning = dict[str, int](), dict[str, int]()
    for each in order:
        parent_scale, moves, turns = above[each.parent]
        posing = {channel for channel in POSING if (each.name, channel) in fitted}
        moving[each.name] = moves + len(posing if any(each.pivot) else posing & {"position"})
        turning[each.name] = turns + ("rotation" in posing)
        scale = min(parent_scale * sizes[each.name], _LARGEST)
        above[each.name] = scale, moves + len(posing), turning[each.name]

    # From the leaves up: the longest lever about each pivot, and the longest chain through it.
    levers = {each.name: float(lengths(np.array(each.pivot))) for each in interruptible(order)}
    for each in reversed(order):
        if (parent := each.parent) is not None:
            arm = lengths(channel_values(each, "position") + each.pivot - scene[parent].pivot).max()
            reach = min(arm + sizes[each.name] * levers[each.name], _LARGEST)
            levers[parent] = max(levers[parent], reach)
            moving[parent] = max(moving[parent], moving[each.name])
            turning[parent] = max(turning[parent], turning[each.name])

    def tolerance(name: str, channel: Channel) -> float:
        distance = total.distance / max(moving[name], 1) / (above[scene[name].parent][0] or 1.0)
        if channel == "rotation":
            own, lever = total.angle / turning[name], levers[name] * sizes[name]
            return min(own, max(distance / lever, _FINEST)) if lever else own
        if channel == "scale":
            # A scale that strayed across zero would mirror the object, and turn its children over.
            factors = np.abs(scene.track(TrackId(name, channel)).values)
            least = factors.min(where=factors > 0, initial=np.inf)
            needed = min(distance / max(levers[name], _OWN_SIZE), least / 2)
            return min(distance / _OWN_SIZE, max(float(needed), _FINEST))
        return distance if channel == "position" else total.of(channel)

    return {which: tolerance(*which) for which in fitted}


def carried_times(scene: Scene, which: TrackId) -> Array:
    """The times at which a track helps to place something that has a key there."""
    name, channel = which
    if channel not in POSING or not (scene.children(name) or any(scene[name].pivot)):
        return np.empty(0)
    tracks = [each.track(c) for each in scene.family(name) for c in POSING]
    return np.concatenate([[], *(track.times for track in tracks if track is not None)])


def channel_values(obj: SceneObject, channel: Channel) -> Array:
    """Enough of a channel's values, on and between its keys, to tell how far it goes."""
    stop_if_cancelled()
    if (track := obj.track(channel)) is None:
        return np.array([getattr(obj.rest, channel)])
    if is_polyline(track):
        return track.values
    parts = int(np.clip(_MOST_VALUES // len(track), 2, 16))
    return np.vstack([track.values, track(subdivided(track.times, parts))])


def tighten(
    scene: Scene,
    approximate: Approximator,
    allowed: dict[TrackId, float],
    tolerance: Tolerance,
    times: Mapping[TrackId, Array] | None = None,
) -> tuple[Scene, list[TrackId]]:
    """Approximate a scene ever more closely. Also gives the channels that are still too far off.

    With `times`, only those channels are judged, and only then.
    """
    overruns: dict[TrackId, float] = {}
    for _ in range(_ROUNDS):
        result, earlier = approximate(allowed), overruns
        overruns = tolerance.overruns(differences(scene, result, times=times))
        factors = dict.fromkeys(allowed, 1.0)
        for channel, overrun in overruns.items():
            if overrun > max(_HOPELESS, earlier.get(channel, np.inf) / 2):
                continue
            for which in sources(scene, channel, allowed):
                factors[which] = max(factors[which], float(np.clip(2 * overrun, *_TIGHTENING)))
        if max(factors.values(), default=1) == 1:
            break
        allowed = {which: own / factors[which] for which, own in allowed.items()}
    return result, list(overruns)


def sources(scene: Scene, moved: TrackId, tracks: Iterable[TrackId]) -> list[TrackId]:
    """Those of some tracks that can have a say in how a channel plays."""
    needed = scene.only([moved.name])
    return [
        each for each in tracks if each == moved or (each.name in needed and each.channel in POSING)
    ]
