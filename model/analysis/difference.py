"""How far an edit moves the motion."""

from dataclasses import dataclass

import numpy as np

from ..curves.track import Track
from ..scene.objects import TrackId
from ..scene.scene import Scene

_SAMPLE_BUDGET = 200_000


@dataclass(frozen=True)
class Difference:
    """In metres or radians. The mean is over the whole track's time."""

    track: TrackId
    largest: float
    rms: float


def differences(before: Scene, after: Scene) -> list[Difference]:
    """One for each track that has changed between its keys."""
    return [
        Difference(TrackId(each.name, channel), *_distances(old, new))
        for each in before
        for channel, old in each.tracks.items()
        if (new := after[each.name].track(channel)) is not None and new is not old and len(old) > 1
    ]


def _distances(old: Track, new: Track) -> tuple[float, float]:
    count = int(np.clip(_SAMPLE_BUDGET // len(old), 4, 64))
    nodes, weights = np.polynomial.legendre.leggauss(count)
    times = old.times[:-1, None] + old.durations[:, None] * (nodes + 1) / 2
    apart = old.distance(old(times), new(times))
    mean_square = old.durations @ apart**2 @ weights / (2 * old.durations.sum())
    return float(apart.max()), float(np.sqrt(mean_square))
