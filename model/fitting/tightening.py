"""Holding an approximation to its tolerance in the world: build it, measure it, tighten, repeat.

The error budget bounds what parents and pivots add. It cannot bound what an aim or a timing layer
makes of a changed path, so the result is measured as it plays.
"""

from collections.abc import Callable, Iterable, Mapping

import numpy as np

from ..analysis.changes import POSING
from ..analysis.difference import differences
from ..arrays import Array
from ..evaluation.scene import Scene
from ..scene.objects import TrackId
from .error_budget import Tolerance

# Makes the approximation in which these tracks have these tolerances of their own.
Approximator = Callable[[dict[TrackId, float]], Scene]

# A round tightens by a factor of 2 to 10. What a factor of 1,000 does not mend is no matter of
# precision, such as an aim along a corner that has been rounded.
_ROUNDS, _TIGHTENING = 4, (2.0, 10.0)
# Nor is an error of this many tolerances that a round has not even halved.
_HOPELESS = 10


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
